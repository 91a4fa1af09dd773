/* The screencast: Chromium sends a picture whenever the tab has drawn. */

#include "engine/film.h"
#include "engine/cdp/cdp.h"

#define SIDE_MAX 2560

void cdp_film(Surface *surface, bool on) {
        if (on)
                cdp_post(surface->top->link, "Page.startScreencast",
                         json_pack("{ss si si si sb}", "format", "jpeg", "quality", FILM_QUALITY, "maxWidth", SIDE_MAX,
                                   "maxHeight", SIDE_MAX, "sendLastFrame", true));
        else
                cdp_post(surface->top->link, "Page.stopScreencast", NULL);
}

/* Acknowledged at once, however slow the spectators are: Chromium drops what it draws while it waits for that. */
static void on_picture(Session *session, json_t *params) {
        const json_t *metadata = json_object_get(params, "metadata");

        cdp_post(session, "Page.screencastFrameAck",
                 json_pack("{sI}", "sessionId", json_get_integer(params, "sessionId")));
        surface_show_picture(session->surface, json_object_get(params, "data"),
                             json_get_number(metadata, "deviceWidth"), json_get_number(metadata, "deviceHeight"));
}

const EventHandler cdp_film_events[] = {
        { "Page.screencastFrame", on_picture },
        {},
};
