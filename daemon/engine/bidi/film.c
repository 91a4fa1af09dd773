/* BiDi has no stream of pictures, nor news that a tab has drawn, so screenshots are taken in a row. "filming" in the
 * notes of the top frame says that a fiber is at it. */

#include "engine/film.h"
#include "engine/bidi/bidi.h"

#define PAUSE (100 * MSEC)
#define PATIENCE (5 * SEC)

static void take_picture(Request *film, Surface *surface) {
        _cleanup_(request_freep) Request *request = request_new_step(film, nullptr);
        _cleanup_json_ json_t *place = nullptr, *shot = nullptr;

        request_set_timeout(request, PATIENCE);
        if (future_await(request, bidi_call_script(surface->top, "place", json_array()), "the page", &place) < 0 ||
            LIST_EMPTY(&surface->spectators))
                return;

        double width = json_get_number(place, "width"), height = json_get_number(place, "height");
        json_t *params = json_pack("{s{ss sf} s{ss si si sf sf}}", "format", "type", "image/jpeg", "quality",
                                   FILM_QUALITY / 100.0, "clip", "type", "box", "x", 0, "y", 0, "width", width,
                                   "height", height);
        if (future_await(request, bidi_send_to(surface->top, "browsingContext.captureScreenshot", params), "a picture",
                         &shot) >= 0)
                surface_show_picture(surface, json_object_get(shot, "data"), width, height);
}

static int film(Request *request, void *userdata) {
        _cleanup_(surface_unrefp) Surface *surface = userdata;

        request->deadline = FOREVER;
        while (surface->engine && !LIST_EMPTY(&surface->spectators)) {
                if (!surface->dialog.type)
                        take_picture(request, surface);
                for (usec_t until = now() + PAUSE; surface->engine && now() < until;)
                        condition_wait(&surface->changed, until);
        }
        json_object_del(surface->top->notes, "filming");
        return 0;
}

void bidi_film(Surface *surface, bool on) {
        if (!on || json_get_bool(surface->top->notes, "filming"))
                return;
        json_set_bool(surface->top->notes, "filming", true);
        request_spawn(PATIENCE, film, surface_ref(surface));
}
