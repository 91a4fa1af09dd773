#include "engine/bidi/bidi.h"

typedef struct Pending {
        Errand errand;
        const Engine *engine;
} Pending;

json_t *bidi_message(const char *method, json_t *params) {
        return json_pack("{ss so}", "method", method, "params", params ?: json_object());
}

void bidi_post(Engine *engine, const char *method, json_t *params) {
        wire_send(engine ? engine->wire : nullptr, bidi_message(method, params), nullptr, nullptr, nullptr);
}

Future *bidi_send(Engine *engine, const char *method, json_t *params) {
        Future *future = future_new();

        engine_send(engine, bidi_message(method, params), nullptr, future, nullptr);
        return future;
}

Future *bidi_send_to(Frame *frame, const char *method, json_t *params) {
        params = params ?: json_object();
        json_set_string(params, "context", frame ? frame->id : nullptr);
        return bidi_send(engine_of(frame), method, params);
}

static void on_reply(void *userdata, json_t *reply) {
        _cleanup_free_ Pending *pending = userdata;
        const Errand *errand = &pending->errand;

        if (json_object_get(reply, WIRE_UNREADABLE))
                reject_excess(errand->future, json_get_text(reply, WIRE_UNREADABLE));
        else if (reply)
                errand->sequel(errand, reply);
        else
                reject_gone(errand->future, pending->engine);
        frame_unref(errand->frame);
        free(errand->data);
}

void bidi_send_errand(const char *method, json_t *params, Errand errand) {
        Engine *engine = engine_of(errand.frame);
        Pending *pending = NEW(Pending);

        *pending = (Pending){ errand, engine };
        frame_ref(errand.frame);
        future_expect(errand.future);
        wire_send(engine ? engine->wire : nullptr, bidi_message(method, params), nullptr, on_reply, pending);
}

bool bidi_lost_document(const json_t *reply) {
        return STR_IN_SET(json_get_string(reply, "error"), "no such frame", "no such node");
}
