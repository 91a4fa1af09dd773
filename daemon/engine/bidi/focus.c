/* Only the page that has the focus gets focus events. Windows take it from each other, and a Tab at the end of a page
 * takes it into the toolbar, from where no input brings it back. */

#include "engine/bidi/bidi.h"

/* The pauses between looks at the focus, which moves through other processes in its own time. */
#define PAUSE_MIN (20 * MSEC)
#define PAUSE_MAX SEC
#define PATIENCE (30 * SEC)

static bool is_in_front(const Surface *surface) {
        return surface->engine && streq(((Bidi *) surface->engine)->front, surface->id);
}

static bool lacks_focus(Request *request, Surface *surface) {
        _cleanup_json_ json_t *reply = nullptr;
        json_t *params = bidi_sandbox_params(surface->top, "!document.hasFocus()");

        future_await(request, bidi_send(surface->engine, "script.evaluate", params), "the page to answer", &reply);
        return json_get_bool(json_object_get(reply, "result"), "value");
}

/* Firefox lets a sandbox do this where there is no opener, and then only as if for the user. */
static void take_back(Request *request, Surface *surface) {
        json_t *params = bidi_sandbox_params(surface->top, "focus()");

        json_set_bool(params, "userActivation", true);
        future_await(request, bidi_send(surface->engine, "script.evaluate", params), "the page to answer", nullptr);
        if (surface->engine && !is_in_front(surface)) /* it may have come after another tab's turn */
                replace_string(&((Bidi *) surface->engine)->front, nullptr);
}

/* On its way out of a frame the focus is nowhere for a moment, so it must be missed twice. */
static int watch(Request *request, void *userdata) {
        _cleanup_(surface_unrefp) Surface *surface = userdata;
        unsigned n_misses = 0;

        for (usec_t pause = PAUSE_MIN; pause < PAUSE_MAX && n_misses < 2; pause *= n_misses ? 1 : 2) {
                if (request_sleep(request, pause, "the focus to move") < 0 || !is_in_front(surface))
                        return 0;
                n_misses = lacks_focus(request, surface) ? n_misses + 1 : 0;
        }
        if (n_misses == 2 && is_in_front(surface))
                take_back(request, surface);
        return 0;
}

void bidi_keep_focus(Surface *surface) {
        request_spawn(PATIENCE, watch, surface_ref(surface));
}

void bidi_claim_focus(Surface *surface) {
        if (!is_in_front(surface))
                future_unref(bidi_activate_tab(surface));
}
