/* Running code in a page, and handing the page script nodes that it cannot reach by itself. */

#include "engine/bidi/bidi.h"

/* Goes to the frame, since Firefox finds a realm by asking every frame of every tab. The token makes sure of the
 * document, and a symbol says that it is another. */
#define IN_DOCUMENT(expression)                                                                                        \
        "(token, name, json, ...nodes) => !globalThis.herald?.serves?.(token) ? Symbol() : " expression
#define CALL_SCRIPT                                                                                                    \
        IN_DOCUMENT(                                                                                                   \
                "nodes.length ? nodes.map((node) => browseruse[name](node)) : browseruse[name](...JSON.parse(json))")
#define CALL_HERALD IN_DOCUMENT("herald[name](...JSON.parse(json))")

static json_t *installation(bool asked) {
        json_t *declaration = json_sprintf("(send) => {\n%s;\n%sstartHerald(send, %s);\n}", page_script, herald_script,
                                           asked ? "true" : "false");

        return json_pack("{so s[{ss s{ss}}]}", "functionDeclaration", declaration, "arguments", "type", "channel",
                         "value", "channel", "herald");
}

static json_t *aim_at_sandbox(json_t *params, const Frame *frame) {
        json_set_bool(params, "awaitPromise", true);
        json_object_set_new(params, "target", json_pack("{ss ss}", "context", frame->id, "sandbox", BIDI_SANDBOX));
        return params;
}

json_t *bidi_sandbox_params(const Frame *frame, const char *expression) {
        return aim_at_sandbox(json_pack("{ss}", "expression", expression), frame);
}

Future *bidi_preload_scripts(Engine *engine) {
        json_t *params = installation(false);

        json_set_string(params, "sandbox", BIDI_SANDBOX);
        return bidi_send(engine, "script.addPreloadScript", params);
}

void bidi_install_scripts(Frame *frame) {
        bidi_post(engine_of(frame), "script.callFunction", aim_at_sandbox(installation(true), frame));
}

/* Gives the RemoteValue of a successful call. Else it rejects the future. */
static json_t *returned_value(Future *future, json_t *reply) {
        json_t *result = json_object_get(reply, "result"), *value = json_object_get(result, "result");

        if (value)
                return value;
        if (bidi_lost_document(reply))
                reject_gone(future, nullptr);
        else
                reject_script(future, json_get_string(json_object_get(result, "exceptionDetails"), "text")
                                              ?: reply_error(reply));
        return nullptr;
}

static json_t *returned_by_script(Future *future, json_t *reply) {
        json_t *value = returned_value(future, reply);

        if (!streq(json_get_string(value, "type"), "symbol"))
                return value;
        reject_gone(future, nullptr);
        return nullptr;
}

static void resolve_unwrapped(Future *future, json_t *remote) {
        size_t room = WIRE_MESSAGE_MAX;
        json_t *value = remote ? bidi_unwrap(remote, &room) : nullptr;

        if (value)
                future_resolve(future, value);
        else if (room == 0)
                reject_excess(future, "it repeats its parts too often");
        else if (remote)
                reject_script(future, "Its result contains itself");
}

void bidi_decode_value(Future *future, json_t *reply) {
        resolve_unwrapped(future, returned_by_script(future, reply));
}

static void decode_evaluation(Future *future, json_t *reply) {
        resolve_unwrapped(future, returned_value(future, reply));
}

static void decode_node(Future *future, json_t *reply) {
        json_t *node = returned_by_script(future, reply);

        if (node)
                future_resolve(future, json_pack("{ss}", "sharedId", json_get_text(node, "sharedId")));
}

static json_t *call_params(const Frame *frame, const char *declaration, const char *function, json_t *arguments) {
        _cleanup_json_ json_t *values = arguments;
        _cleanup_(text_clear) Text json = {};

        text_add_json(&json, values);
        return aim_at_sandbox(json_pack("{ss s[{ss ss} {ss ss} {ss ss}]}", "functionDeclaration", declaration,
                                        "arguments", "type", "string", "value", json_get_text(frame->notes, "token"),
                                        "type", "string", "value", function, "type", "string", "value",
                                        text_string(&json)),
                              frame);
}

json_t *bidi_call_params(const Frame *frame, const char *function, json_t *arguments) {
        return call_params(frame, CALL_SCRIPT, function, arguments);
}

static Future *send_script(Frame *frame, const char *method, json_t *params, Decoder decoder) {
        Future *future = future_new();

        engine_send(engine_of(frame), bidi_message(method, params), frame, future, decoder);
        return future;
}

static Future *send_call(Frame *frame, json_t *params, Decoder decoder) {
        return send_script(frame, "script.callFunction", params, decoder);
}

Future *bidi_call_script(Frame *frame, const char *function, json_t *arguments) {
        return send_call(frame, bidi_call_params(frame, function, arguments), bidi_decode_value);
}

Future *bidi_call_herald(Frame *frame, const char *function, json_t *arguments) {
        return send_call(frame, call_params(frame, CALL_HERALD, function, arguments), decode_anyhow);
}

Future *bidi_evaluate(Frame *frame, const char *source, json_t *handle) {
        json_t *params = json_pack("{ss sb s{ss}}", handle ? "functionDeclaration" : "expression", source,
                                   "awaitPromise", true, "target", "context", frame->id);

        if (handle)
                json_object_set_new(params, "arguments", json_pack("[O]", handle));
        return send_script(frame, handle ? "script.callFunction" : "script.evaluate", params, decode_evaluation);
}

int bidi_share_node(Request *request, Frame *frame, unsigned node, json_t **ret) {
        return future_await(request,
                            send_call(frame, bidi_call_params(frame, "element", json_pack("[i]", node)), decode_node),
                            "the page to answer", ret);
}

Future *bidi_list_listeners(Frame *frame, json_t *handle) {
        return future_new_failed(ERROR_UNSUPPORTED, "Firefox does not tell of listeners. Chromium browsers do.");
}

/* Calls the function with each of the nodes, and gives the array of its results. */
static int hand_over(Request *request, Frame *frame, const json_t *nodes, const char *function, json_t **ret) {
        json_t *params = bidi_call_params(frame, function, json_array());

        JSON_FOREACH(node, (json_t *) nodes)
                json_array_append_new(json_object_get(params, "arguments"),
                                      json_pack("{ss}", "sharedId", json_get_text(node, "sharedId")));
        return future_await(request, send_call(frame, params, bidi_decode_value), "the page to answer", ret);
}

int bidi_link_frame(Request *request, Frame *frame) {
        _cleanup_json_ json_t *found = nullptr, *numbers = nullptr;
        json_t *params = json_pack("{s{ss s{ss}}}", "locator", "type", "context", "value", "context", frame->id);

        int r = future_await(request, bidi_send_to(frame->parent, "browsingContext.locateNodes", params),
                             "the page to answer", &found);
        if (r >= 0 && json_array_size(json_object_get(found, "nodes")) > 0)
                r = hand_over(request, frame->parent, json_object_get(found, "nodes"), "linkFrame", &numbers);
        frame->owner = json_integer_value(json_array_get(numbers, 0));
        return r;
}

static void decode_roots(Future *future, json_t *reply) {
        json_t *hosts = returned_by_script(future, reply);

        if (!hosts)
                return;

        json_t *roots = json_array();
        JSON_FOREACH(host, json_object_get(hosts, "value")) {
                json_t *root = json_object_get(json_object_get(host, "value"), "shadowRoot");

                if (streq(json_get_string(json_object_get(root, "value"), "mode"), "closed"))
                        json_array_append(roots, root);
        }
        future_resolve(future, roots);
}

/* A node is serialized with its shadow root, closed or not. */
Future *bidi_find_roots(Frame *frame) {
        return send_call(frame, bidi_call_params(frame, "suspectedHosts", json_array()), decode_roots);
}

int bidi_expose_roots(Request *request, Frame *frame, json_t *roots) {
        return hand_over(request, frame, roots, "adoptRoot", nullptr);
}

/* Firefox takes files of the same names and sizes for those that the input has, and ignores them. */
Future *bidi_replace_files(Frame *frame, const json_t *input, json_t *paths) {
        _cleanup_json_ json_t *element = json_pack("{ss}", "sharedId", json_get_text(input, "sharedId"));

        if (frame)
                bidi_post(engine_of(frame), "script.callFunction",
                          aim_at_sandbox(json_pack("{ss s[O]}", "functionDeclaration",
                                                   "(input) => { input.value = '' }", "arguments", element),
                                         frame));
        return bidi_send_to(frame, "input.setFiles", json_pack("{sO sO}", "files", paths, "element", element));
}

int bidi_set_files(Request *request, Frame *frame, unsigned node, json_t *paths) {
        _cleanup_json_ json_t *input = nullptr;

        int r = bidi_share_node(request, frame, node, &input);
        if (r < 0)
                return r;
        return future_await(request, bidi_replace_files(frame, input, paths), "the page to take the files", nullptr);
}
