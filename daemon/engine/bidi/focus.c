/* Only the page that has the focus gets focus events. Windows take it from each other, and a Tab at the end of a page
 * takes it into the toolbar, from where no input brings it back. */

#include "engine/bidi/bidi.h"

/* On its way into or out of a frame of another process, the focus is nowhere for a moment. */
#define TRANSIT (50 * MSEC)
#define PATIENCE (30 * SEC)

static bool is_in_front(const Surface *surface) {
        return surface->engine && streq(((Bidi *) surface->engine)->front, surface->id);
}

/* Firefox lets a sandbox do this where there is no opener, and then only as if for the user. */
static int take_back(Request *request, void *userdata) {
        _cleanup_(surface_unrefp) Surface *surface = userdata;

        if (request_sleep(request, TRANSIT, "the focus to move") < 0 || !is_in_front(surface))
                return 0;

        json_t *params = bidi_sandbox_params(surface->top, "document.hasFocus() || focus()");
        json_set_bool(params, "userActivation", true);
        bidi_post(surface->engine, "script.evaluate", params);
        return 0;
}

void bidi_keep_focus(Surface *surface) {
        request_spawn(PATIENCE, take_back, surface_ref(surface));
}

void bidi_claim_focus(Surface *surface) {
        if (!is_in_front(surface))
                future_unref(bidi_activate_tab(surface));
}
