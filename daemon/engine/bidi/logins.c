/* Firefox writes lasting cookies as they come. Session cookies it writes only with its session: after a tab has
 * changed, and once it is idle, which busy tasks never let it be. So they are read out, and handed over. */

#include "engine/bidi/bidi.h"

/* Firefox lists all its cookies or none, so the pause grows with their number. */
#define PAUSE (500 * MSEC)
#define PAUSE_PER_COOKIE (MSEC / 2)

/* Returns their number. */
static size_t hand_over_cookies(Engine *engine) {
        _cleanup_future_ Future *future = bidi_get_unpartitioned_cookies(engine, nullptr);

        while (!future_is_done(future))
                condition_wait(&future->changed, FOREVER);

        json_t *cookies = json_object_get(future->value, "cookies");
        if (cookies && !engine->gone && engine->options.on_cookies)
                engine->options.on_cookies(engine->options.userdata, cookies);
        return json_array_size(cookies);
}

static void save_while_changing(void *userdata) {
        _cleanup_(engine_unrefp) Engine *engine = userdata;
        Bidi *bidi = userdata;

        while (TAKE(bidi->logins_changed, false)) {
                size_t n = hand_over_cookies(engine);

                if (!engine->gone)
                        condition_wait(&engine->ended, now() + PAUSE + n * PAUSE_PER_COOKIE);
        }
        bidi->saving_logins = false;
}

void bidi_save_logins(Surface *surface) {
        Bidi *bidi = (Bidi *) surface->engine;

        if (!bidi)
                return;
        bidi->logins_changed = true;
        if (!TAKE(bidi->saving_logins, true))
                fiber_spawn(save_while_changing, engine_ref(&bidi->engine));
}
