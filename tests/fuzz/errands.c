#include "errands.h"

#include "fuzz.h"

static json_t *literal(const char *text) {
        json_t *value = json_loads(text, 0, nullptr);

        require(value);
        return value;
}

static Future *press(Frame *frame) {
        static const InputEvent events[] = {
                { .type = INPUT_MOVE },
                { .type = INPUT_DOWN, .buttons = 1, .clicks = 1 },
                { .type = INPUT_UP, .clicks = 1 },
                { .type = INPUT_KEY_DOWN, .key = { "a", "KeyA", 'A', "a" } },
                { .type = INPUT_KEY_UP, .key = { "a", "KeyA", 'A', "a" } },
                { .type = INPUT_TEXT, .text = "é" },
        };

        return frame->surface->engine->ops->input(frame, events, ELEMENTSOF(events));
}

static Future *intercept(Surface *surface) {
        json_t *wanted = surface->interception ? nullptr : literal("{\"patterns\": [\"a?\"], \"uncached\": true}");

        json_decref(surface->interception);
        surface->interception = wanted;
        return surface->engine->ops->intercept(surface);
}

static Future *read_body(Engine *engine) {
        _cleanup_json_ json_t *facts = literal("{\"session\": \"S1\"}");

        return engine->ops->read_body(engine, "R1", facts, false);
}

static Future *emulate(Surface *surface) {
        _cleanup_json_ json_t *settings = literal("{\"locale\": \"de\", \"offline\": true}");

        return surface->engine->ops->emulate(surface, settings);
}

#define ON(wanted, expression)                                                                                         \
        if (streq(name, wanted))                                                                                       \
        return expression

static Future *begin(const char *name, Frame *frame) {
        Surface *surface = frame->surface;
        Engine *engine = surface->engine;
        const EngineOps *ops = engine->ops;

        ON("navigate", ops->navigate(surface, "https://a.test/"));
        ON("reload", ops->reload(surface));
        ON("call", ops->call(frame, "walk", json_array()));
        ON("evaluate", ops->evaluate(frame, "1", nullptr));
        ON("cookies", ops->get_cookies(engine, nullptr));
        ON("screenshot", ops->screenshot(surface, &(Shot){}));
        ON("dialog", ops->answer_dialog(surface, true, nullptr));
        ON("close", ops->try_closing(engine, surface->id));
        ON("press", press(frame));
        ON("grip", ops->input(frame, &(InputEvent){ .type = INPUT_DOWN, .buttons = 1, .unaimed = true }, 1));
        ON("drop", ops->input(frame, &(InputEvent){ .type = INPUT_UP, .unaimed = true }, 1));
        ON("insert", ops->input(frame, &(InputEvent){ .type = INPUT_TEXT, .text = "é" }, 1));
        ON("intercept", intercept(surface));
        ON("body", read_body(engine));
        ON("emulate", emulate(surface));
        return future_new();
}

/* Takes the future. */
static int await(Request *request, Future *future, json_t **ret) {
        _cleanup_json_ json_t *value = nullptr;

        int r = future_await(request, future, "the browser", &value);
        require(json_is_clean(value));
        if (ret)
                *ret = TAKE_PTR(value);
        return r;
}

static int uncover_roots(Request *request, const EngineOps *ops, Frame *frame) {
        _cleanup_json_ json_t *roots = nullptr;

        int r = await(request, ops->find_roots(frame), &roots);
        return r < 0 ? r : ops->expose_roots(request, frame, roots);
}

static int list_listeners(Request *request, const EngineOps *ops, Frame *frame) {
        _cleanup_json_ json_t *handle = nullptr;

        int r = ops->share_node(request, frame, 1, &handle);
        return r < 0 ? r : await(request, ops->list_listeners(frame, handle), nullptr);
}

static int upload(Request *request, const EngineOps *ops, Frame *frame) {
        _cleanup_(surface_unrefp) Surface *surface = surface_ref(frame->surface);
        _cleanup_json_ json_t *chooser = nullptr, *paths = literal("[\"/file\"]");

        int r = await(request, ops->catch_chooser(surface, true), &chooser);
        if (r >= 0 && chooser)
                r = await(request, ops->answer_chooser(surface, chooser, paths), nullptr);
        return r < 0 ? r : ops->set_files(request, frame, 1, paths);
}

int errand_run(Request *request, const char *name, Frame *frame, Surface **ret_opened) {
        Engine *engine = frame->surface->engine;
        const EngineOps *ops = engine->ops;
        _cleanup_free_ char *context = nullptr;

        ON("open", ops->open_tab(request, engine, nullptr, ret_opened));
        ON("context", ops->open_context(request, engine, &context));
        ON("back", ops->traverse(request, frame->surface, -1));
        ON("link", frame->parent ? ops->link_frame(request, frame) : 0);
        ON("roots", uncover_roots(request, ops, frame));
        ON("listeners", list_listeners(request, ops, frame));
        ON("upload", upload(request, ops, frame));
        ON("release", (ops->release_tab(frame->surface), 0));
        return await(request, begin(name, frame), nullptr);
}
