/* The screencast: Chromium sends a picture whenever the tab has drawn. */

#include "engine/film.h"
#include "engine/cdp/cdp.h"

#define SIDE_MAX 2560

static double zoom_of(const Surface *surface) {
        return json_get_number(surface->top->notes, "zoom") ?: 1;
}

static void on_metrics(void *userdata, json_t *reply) {
        Surface *surface = reply ? ((Session *) userdata)->surface : nullptr;

        if (!surface || reply_error(reply))
                return;

        const json_t *picture = surface->picture;
        double change = zoom_of(surface) / cdp_zoom(reply);
        json_object_set_new(surface->top->notes, "zoom", json_real(cdp_zoom(reply)));
        surface_show_picture(surface, json_object_get(picture, "jpeg"), json_get_number(picture, "width") * change,
                             json_get_number(picture, "height") * change);
}

/* A picture does not say how its page is zoomed, and a person's clicks must be in the page's pixels. */
static void ask_for_zoom(Session *session, json_t *params) {
        if (session && !session->parent && !LIST_EMPTY(&session->surface->spectators) &&
            !json_get_string(json_object_get(params, "frame"), "parentId"))
                cdp_send_raw(session, "Page.getLayoutMetrics", nullptr, on_metrics, session);
}

void cdp_film(Surface *surface, bool on) {
        ask_for_zoom(surface->top->link, nullptr);
        if (on)
                cdp_post(surface->top->link, "Page.startScreencast",
                         json_pack("{ss si si si sb}", "format", "jpeg", "quality", FILM_QUALITY, "maxWidth", SIDE_MAX,
                                   "maxHeight", SIDE_MAX, "sendLastFrame", true));
        else
                cdp_post(surface->top->link, "Page.stopScreencast", nullptr);
}

/* Acknowledged at once, however slow the spectators are: Chromium drops what it draws while it waits for that. */
static void on_picture(Session *session, json_t *params) {
        const json_t *metadata = json_object_get(params, "metadata");
        double zoom = zoom_of(session->surface);

        cdp_post(session, "Page.screencastFrameAck",
                 json_pack("{sI}", "sessionId", json_get_integer(params, "sessionId")));
        surface_show_picture(session->surface, json_object_get(params, "data"),
                             json_get_number(metadata, "deviceWidth") / zoom,
                             json_get_number(metadata, "deviceHeight") / zoom);
}

const EventHandler cdp_film_events[] = {
        { "Page.screencastFrame", on_picture },
        { "Page.frameResized", ask_for_zoom },
        { "Page.frameNavigated", ask_for_zoom },
        {},
};
