/* Firefox keeps an entry for each request for as long as a collector of bodies that saw it lasts, and goes through all
 * entries for each response. So two collectors overlap, and the older gives way to a new one every so often. */

#include "engine/bidi/bidi.h"

#define REQUESTS_PER_TURN 5000

void bidi_collect_bodies(Engine *engine) {
        Bidi *bidi = (Bidi *) engine;
        _cleanup_future_ Future *oldest = bidi->collectors[0];
        const char *id = oldest ? json_get_string(oldest->value, "collector") : nullptr;

        if (id)
                bidi_post(engine, "network.removeDataCollector", json_pack("{ss}", "collector", id));
        bidi->collectors[0] = bidi->collectors[1];
        bidi->collectors[1] =
                bidi_send(engine, "network.addDataCollector",
                          json_pack("{s[ss] si}", "dataTypes", "request", "response", "maxEncodedDataSize", BODY_MAX));
}

void bidi_count_body(Engine *engine) {
        if (++((Bidi *) engine)->n_requests % REQUESTS_PER_TURN == 0)
                bidi_collect_bodies(engine);
}

static void decode_body(Future *future, json_t *reply) {
        const json_t *bytes = json_object_get(json_object_get(reply, "result"), "bytes");

        future_resolve(future, bytes ? record_body(json_get_text(bytes, "value"),
                                                   streq(json_get_string(bytes, "type"), "base64"))
                                     : nullptr);
}

Future *bidi_read_body(Engine *engine, const char *id, const json_t *facts, bool posted) {
        Future *future = future_new();
        json_t *params = json_pack("{ss ss}", "request", id, "dataType", posted ? "request" : "response");

        engine_send(engine, bidi_message("network.getData", params), nullptr, future, decode_body);
        return future;
}
