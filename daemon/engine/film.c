#include "engine/film.h"

static void leave(Spectator *spectator) {
        _cleanup_(surface_unrefp) Surface *surface = TAKE_PTR(spectator->surface);

        LIST_REMOVE(spectator, link);
        if (!LIST_EMPTY(&surface->spectators))
                return;
        json_decref(TAKE_PTR(surface->picture));
        if (surface->engine)
                surface->engine->ops->film(surface, false);
}

void spectator_watch(Spectator *spectator, Surface *surface) {
        if (spectator->surface == surface)
                return;
        if (spectator->surface)
                leave(spectator);
        if (!surface)
                return;

        bool first = LIST_EMPTY(&surface->spectators);
        spectator->surface = surface_ref(surface);
        LIST_INSERT_HEAD(&surface->spectators, spectator, link);
        if (first && surface->engine)
                surface->engine->ops->film(surface, true);
        else if (surface->picture)
                spectator->on_picture(spectator);
}

void surface_show_picture(Surface *surface, json_t *jpeg, double width, double height) {
        json_t *picture = json_pack("{sO sf sf}", "jpeg", jpeg, "width", width, "height", height);
        Spectator *spectator;

        if (!picture || LIST_EMPTY(&surface->spectators) || json_equal(picture, surface->picture)) {
                json_decref(picture);
                return;
        }
        json_decref(surface->picture);
        surface->picture = picture;
        LIST_FOREACH(spectator, &surface->spectators, link)
                spectator->on_picture(spectator);
}
