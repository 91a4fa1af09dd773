/* Running code in a page, and handing the page script nodes that it cannot reach by itself. */

#include "engine/cdp/cdp.h"

/* Handles are made in this group, and released with it. */
#define GROUP "handles"

/* Gives the remote object of a successful call. Else it rejects the future, as the given code if the call could not
 * even run. */
static json_t *returned_object(Future *future, json_t *reply, ErrorCode code) {
        json_t *result = json_object_get(reply, "result"), *exception = json_object_get(result, "exceptionDetails");
        _cleanup_free_ char *reason = exception ? cdp_describe_exception(exception) : xstrdup(reply_error(reply));

        if (json_object_get(result, "result") && !reason)
                return json_object_get(result, "result");
        if (code == ERROR_STALE_ELEMENT && json_object_get(reply, "error"))
                reject_gone(future, nullptr);
        else if (strstr(reply_error(reply) ?: "", "stack limit exceeded"))
                reject_excess(future, reason);
        else
                reject_script(future, reason);
        return nullptr;
}

static void resolve_with_value(Future *future, json_t *object) {
        if (object)
                future_resolve(future, json_incref(json_object_get(object, "value") ?: json_object_get(object, "unserializableValue") ?: json_null()));
}

static void decode_call(Future *future, json_t *reply) {
        resolve_with_value(future, returned_object(future, reply, ERROR_STALE_ELEMENT));
}

/* The protocol has one error code for a value that cannot be returned and for a document that went away. */
static void decode_evaluation(Future *future, json_t *reply) {
        const char *message = reply_error(reply) ?: "";
        bool gone = strstr(message, "navigated or closed") || strstr(message, "context");

        resolve_with_value(future, returned_object(future, reply, gone ? ERROR_STALE_ELEMENT : ERROR_SCRIPT_ERROR));
}

static void decode_handle(Future *future, json_t *reply) {
        json_t *object = returned_object(future, reply, ERROR_STALE_ELEMENT);

        if (object)
                future_resolve(future, json_incref(object));
}

/* Takes the arguments, each a CallArgument, and the further parameters. */
static Future *call_function(Frame *frame, const char *function, json_t *arguments, json_t *params, Decoder decoder) {
        _cleanup_free_ char *declaration = xasprintf("(...args) => browseruse.%s(...args)", function);

        json_set_string(params, "functionDeclaration", declaration);
        json_object_set(params, "uniqueContextId",
                        json_object_get(json_object_get(frame->notes, "context"), "uniqueId"));
        json_object_set_new(params, "arguments", arguments);
        return cdp_send(frame->document ? frame->link : nullptr, "Runtime.callFunctionOn", params, decoder);
}

Future *cdp_call_script(Frame *frame, const char *function, json_t *arguments) {
        _cleanup_json_ json_t *values = arguments;
        json_t *wrapped = json_array();

        JSON_FOREACH(value, values)
                json_array_append_new(wrapped, json_pack("{sO}", "value", value));
        return call_function(frame, function, wrapped,
                             json_pack("{sb sb}", "returnByValue", true, "awaitPromise", true), decode_call);
}

static void release_handles(Frame *frame) {
        cdp_post(frame->link, "Runtime.releaseObjectGroup", json_pack("{ss}", "objectGroup", GROUP));
}

Future *cdp_evaluate(Frame *frame, const char *source, json_t *handle) {
        json_t *params = json_pack("{sb sb}", "returnByValue", true, "awaitPromise", true);

        if (!handle) {
                json_set_string(params, "expression", source);
                json_set_string(params, "uniqueContextId",
                                frame->parent ? json_get_text(frame->notes, "ownWorld") : nullptr);
                return cdp_send(frame->link, "Runtime.evaluate", params, decode_evaluation);
        }

        json_set_string(params, "functionDeclaration", source);
        json_object_update(params, handle);
        json_object_set_new(params, "arguments", json_pack("[O]", handle));

        Future *future = cdp_send(frame->link, "Runtime.callFunctionOn", params, decode_evaluation);
        release_handles(frame);
        return future;
}

/* With no script running, the termination would hit the next one; so the next one is ours. */
void cdp_abort_script(Frame *frame) {
        cdp_post(frame->link, "Runtime.terminateExecution", nullptr);
        cdp_post(frame->link, "Runtime.evaluate", json_pack("{ss}", "expression", "0"));
}

static Future *resolve_node(Frame *frame, json_int_t node) {
        return cdp_send(frame->link, "DOM.resolveNode",
                        json_pack("{sI sI ss}", "backendNodeId", node, "executionContextId",
                                  json_get_integer(json_object_get(frame->notes, "context"), "id"), "objectGroup",
                                  GROUP),
                        nullptr);
}

/* Takes the future of resolve_node(), and calls the function with the node. */
static int hand_over(Request *request, Frame *frame, Future *resolving, const char *function, json_t **ret) {
        _cleanup_json_ json_t *result = nullptr;

        int r = future_await(request, resolving, "the page to answer", &result);
        if (r < 0)
                return r;

        const char *handle = json_get_text(json_object_get(result, "object"), "objectId");
        return future_await(
                request,
                call_function(frame, function, json_pack("[{ss}]", "objectId", handle), json_object(), decode_call),
                "the page to answer", ret);
}

int cdp_link_frame(Request *request, Frame *frame) {
        _cleanup_json_ json_t *owner = nullptr, *number = nullptr;
        Frame *parent = frame->parent;

        int r = cdp_call(request, parent->link, "DOM.getFrameOwner", json_pack("{ss}", "frameId", frame->id), &owner);
        if (r < 0)
                return r;
        r = hand_over(request, parent, resolve_node(parent, json_get_integer(owner, "backendNodeId")), "linkFrame",
                      &number);
        release_handles(parent);
        frame->owner = json_integer_value(number);
        return r;
}

static void decode_roots(Future *future, json_t *reply) {
        json_t *object = returned_object(future, reply, ERROR_STALE_ELEMENT);

        if (!object)
                return;

        json_t *roots = json_array();
        JSON_FOREACH(host, json_object_get(json_object_get(object, "deepSerializedValue"), "value")) {
                json_t *root = json_object_get(json_object_get(json_object_get(host, "value"), "shadowRoot"), "value");

                if (streq(json_get_string(root, "mode"), "closed"))
                        json_array_append(roots, json_object_get(root, "backendNodeId"));
        }
        future_resolve(future, roots);
}

/* Deep serialization is the one way to ask about many nodes in one message. */
Future *cdp_find_roots(Frame *frame) {
        Future *future = call_function(frame, "suspectedHosts", json_array(),
                                       json_pack("{ss s{ss si}}", "objectGroup", GROUP, "serializationOptions",
                                                 "serialization", "deep", "maxDepth", 1),
                                       decode_roots);

        release_handles(frame);
        return future;
}

int cdp_expose_roots(Request *request, Frame *frame, json_t *roots) {
        size_t n = json_array_size(roots);
        _cleanup_free_ Future **resolving = xcalloc(n, sizeof(Future *));
        int r = 0;

        for (size_t i = 0; i < n; i++)
                resolving[i] = resolve_node(frame, json_integer_value(json_array_get(roots, i)));
        for (size_t i = 0; i < n; i++)
                if (r < 0)
                        future_unref(resolving[i]);
                else
                        r = hand_over(request, frame, resolving[i], "adoptRoot", nullptr);
        release_handles(frame);
        return r;
}

/* Gives {objectId}, in the world of the page script. */
static int find_element(Request *request, Frame *frame, unsigned node, json_t **ret) {
        _cleanup_json_ json_t *element = nullptr;

        int r = future_await(request,
                             call_function(frame, "element", json_pack("[{si}]", "value", node),
                                           json_pack("{ss}", "objectGroup", GROUP), decode_handle),
                             "the page to answer", &element);
        if (r >= 0)
                *ret = json_pack("{ss}", "objectId", json_get_text(element, "objectId"));
        return r;
}

int cdp_set_files(Request *request, Frame *frame, unsigned node, json_t *paths) {
        json_t *input;

        int r = find_element(request, frame, node, &input);
        if (r < 0)
                return r;
        json_object_set(input, "files", paths);
        r = cdp_call(request, frame->link, "DOM.setFileInputFiles", input, nullptr);
        release_handles(frame);
        return r;
}

/* Without a context, a node resolves in the page's own world. */
int cdp_share_node(Request *request, Frame *frame, unsigned node, json_t **ret) {
        _cleanup_json_ json_t *described = nullptr, *resolved = nullptr;
        json_t *element;

        int r = find_element(request, frame, node, &element);
        if (r >= 0)
                r = cdp_call(request, frame->link, "DOM.describeNode", element, &described);
        if (r >= 0)
                r = cdp_call(request, frame->link, "DOM.resolveNode",
                             json_pack("{sI ss}", "backendNodeId",
                                       json_get_integer(json_object_get(described, "node"), "backendNodeId"),
                                       "objectGroup", GROUP),
                             &resolved);
        if (r >= 0)
                *ret = json_pack("{ss}", "objectId", json_get_text(json_object_get(resolved, "object"), "objectId"));
        return r;
}

static void decode_listeners(Future *future, json_t *reply) {
        if (reply_error(reply)) {
                reject_gone(future, nullptr);
                return;
        }

        json_t *listeners = json_array();
        JSON_FOREACH(each, json_object_get(json_object_get(reply, "result"), "listeners"))
                json_array_append_new(listeners,
                                      json_pack("{ss sb sb sb sI}", "type", json_get_text(each, "type"), "capture",
                                                json_get_bool(each, "useCapture"), "once", json_get_bool(each, "once"),
                                                "passive", json_get_bool(each, "passive"), "line",
                                                json_get_integer(each, "lineNumber") + 1));
        future_resolve(future, listeners);
}

Future *cdp_list_listeners(Frame *frame, json_t *handle) {
        Future *future = cdp_send(frame->link, "DOMDebugger.getEventListeners", json_incref(handle), decode_listeners);

        release_handles(frame);
        return future;
}
