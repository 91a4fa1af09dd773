/* Firefox writes lasting cookies as they come. Session cookies it writes only with its session: after a tab has
 * changed, and once it is idle, which busy tasks never let it be. So they are also read out, and handed over. */

#include "engine/bidi/bidi.h"

#define SAVE_INTERVAL (500 * MSEC)

/* The first tab is no task's, so a change to it shows nowhere. */
static void prompt_session_save(Bidi *bidi) {
        if (bidi->home)
                bidi_post(&bidi->engine, "script.evaluate",
                          json_pack("{ss s{ss} sb}", "expression", "location.replace('about:blank#' + Date.now())",
                                    "target", "context", bidi->home, "awaitPromise", false));
}

static void hand_over_cookies(Engine *engine) {
        _cleanup_future_ Future *cookies = bidi_get_unpartitioned_cookies(engine, NULL);

        while (!future_is_done(cookies))
                condition_wait(&cookies->changed, FOREVER);
        if (!cookies->error.code && !engine->gone)
                engine->options.on_cookies(engine->options.userdata, json_object_get(cookies->value, "cookies"));
}

static void save_while_changing(void *userdata) {
        _cleanup_(engine_unrefp) Engine *engine = userdata;
        Bidi *bidi = userdata;

        while (TAKE(bidi->logins_changed, false) && !engine->gone) {
                usec_t next = now() + SAVE_INTERVAL;

                if (engine->options.on_cookies)
                        hand_over_cookies(engine);
                prompt_session_save(bidi);
                if (!engine->gone)
                        condition_wait(&engine->ended, next);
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
