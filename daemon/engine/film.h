#pragma once

/* Live pictures of a tab. The browser makes them only while the tab has a spectator. */

#include "engine/engine.h"

struct Spectator {
        Surface *surface;
        /* Called when surface->picture is new. It must not change what anybody watches. */
        void (*on_picture)(Spectator *spectator);
        LIST_ENTRY(Spectator) link;
};

/* Turns to a surface, and holds a reference to it; nullptr is none. */
void spectator_watch(Spectator *spectator, Surface *surface);

/* For engines. */
#define FILM_QUALITY 80
void surface_show_picture(Surface *surface, json_t *jpeg, double width, double height);
