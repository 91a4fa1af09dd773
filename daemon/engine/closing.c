/* Both browsers can accept a close and then drop it: Chromium when a navigation commits meanwhile, Firefox when the
 * window is still opening. So a close is repeated until the browser no longer knows the tab. */

#include "engine/engine.h"

/* Chromium gives a page 500 ms to unload, counted anew from each close. */
#define PAUSE (600 * MSEC)
#define PATIENCE (30 * SEC)

typedef struct Closing {
        Engine *engine;
        char id[];
} Closing;

static int repeat(Request *request, Engine *engine, const char *id) {
        while (!engine->gone) {
                _cleanup_json_ json_t *gone = nullptr;

                int r = request_wait(request, &engine->ended, now() + PAUSE, "a tab to close");
                if (r >= 0)
                        r = future_await(request, engine->ops->try_closing(engine, id), "a tab to close", &gone);
                if (r < 0 || json_is_true(gone))
                        return engine->gone ? 0 : r;
        }
        return 0;
}

static int insist(Request *request, void *userdata) {
        _cleanup_free_ Closing *closing = userdata;
        _cleanup_(engine_unrefp) Engine *engine = closing->engine;

        int r = repeat(request, engine, closing->id);
        json_object_del(engine->closing, closing->id);
        return r;
}

Future *engine_close_tab(Engine *engine, const char *id) {
        if (json_object_get(engine->closing, id)) /* another close would cut the pause short */
                return future_new();
        json_set_bool(engine->closing, id, true);

        Closing *closing = xmalloc(sizeof(Closing) + strlen(id) + 1);
        closing->engine = engine_ref(engine);
        memcpy(closing->id, id, strlen(id) + 1);
        request_spawn(PATIENCE, insist, closing);
        return engine->ops->try_closing(engine, id);
}
