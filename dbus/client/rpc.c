#include "client/rpc.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "client/print.h"

#define LINE_MAX_BYTES ((size_t) 16 << 20)
#define READ_SIZE ((size_t) 64 << 10)
#define BATCH_MAX 256

struct RpcLine {
        unsigned n_refs;
        json_t *content; /* owns what its calls point to */
        bool is_batch;
        json_t *answers;
};

static void send_line(const json_t *content) {
        _cleanup_(text_clear) Text line = {};

        text_add_json(&line, content);
        text_add(&line, "\n");
        print_now(stdout, line.data);
        clearerr(stdout); /* if the client has left, the next poll tells */
}

void rpc_notify(const char *method, json_t *params) {
        _cleanup_json_ json_t *message = json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "params", params);

        send_line(message);
}

static void line_unref(RpcLine *line) {
        if (--line->n_refs > 0)
                return;
        if (json_array_size(line->answers) > 0)
                send_line(line->is_batch ? line->answers : json_array_get(line->answers, 0));
        json_decref(line->answers);
        json_decref(line->content);
        free(line);
}
DEFINE_CLEANUP(RpcLine *, line_unref)

/* Returns the error, which is the line's. */
static json_t *add_error(RpcLine *line, json_t *id, int code, const char *text) {
        json_t *error = json_pack("{si ss}", "code", code, "message", text);

        json_array_append_new(line->answers, json_pack("{ss sO* so}", "jsonrpc", "2.0", "id", id, "error", error));
        return error;
}

bool rpc_call_is_batched(const RpcCall *call) {
        return call->line->is_batch;
}

void rpc_call_answer(RpcCall *call, json_t *result) {
        json_array_append_new(call->line->answers,
                              json_pack("{ss sO so}", "jsonrpc", "2.0", "id", call->id, "result", result));
}

void rpc_call_refuse(RpcCall *call, int code, const char *text) {
        add_error(call->line, call->id, code, text);
}

void rpc_call_refuse_with(RpcCall *call, int code, const char *text, json_t *data) {
        json_object_set_new(add_error(call->line, call->id, code, text), "data", data);
}

void rpc_call_free(RpcCall *call) {
        line_unref(call->line);
        free(call);
}

static json_t *unknown_id(const Rpc *rpc) {
        return rpc->omits_unknown_id ? nullptr : json_null();
}

static void receive(Rpc *rpc, RpcLine *line, const json_t *message) {
        const char *method = json_get_string(message, "method");
        json_t *id = json_object_get(message, "id");
        bool has_id = json_is_string(id) || json_is_number(id);

        /* An answer to an answer could go on for ever. */
        if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
                return;
        if (!method || (id && !has_id)) {
                add_error(line, has_id ? id : unknown_id(rpc), RPC_INVALID_REQUEST,
                          "A request is an object with a method, and a string or a number as its id.");
                return;
        }

        RpcCall *call = NEW(RpcCall);
        *call = (RpcCall){ .method = method, .id = id, .params = json_object_get(message, "params"), .line = line };
        line->n_refs++;
        rpc->on_call(call, rpc->userdata);
}

static void end_line(Rpc *rpc) {
        _cleanup_(text_clear) Text text = TAKE(rpc->input, (Text){});
        bool is_too_long = TAKE(rpc->skipping, false);

        if (!is_too_long && strspn(text_string(&text), " \t\r") == text.length)
                return;

        json_t *content = is_too_long ? nullptr : json_parse_repairing(text.data, text.length, nullptr);
        size_t n = json_array_size(content);
        _cleanup_(line_unrefp) RpcLine *line = NEW(RpcLine);

        *line = (RpcLine){ 1, content, .is_batch = n > 0 && n <= BATCH_MAX, .answers = json_array() };
        if (is_too_long)
                add_error(line, unknown_id(rpc), RPC_INVALID_REQUEST, "The line is too long. A call may have 8 MiB.");
        else if (!content)
                add_error(line, unknown_id(rpc), RPC_PARSE_ERROR, "The line is not JSON.");
        else if (n > BATCH_MAX)
                add_error(line, unknown_id(rpc), RPC_INVALID_REQUEST, "A batch may have 256 messages. Split it.");
        else
                for (size_t i = 0; i < MAX(n, 1); i++)
                        receive(rpc, line, line->is_batch ? json_array_get(content, i) : content);
}

void rpc_read(Rpc *rpc) {
        _cleanup_free_ char *bytes = xmalloc(READ_SIZE);
        ssize_t n = read(STDIN_FILENO, bytes, READ_SIZE);

        rpc->at_end = n == 0 || (n < 0 && errno != EAGAIN);
        if (rpc->at_end)
                end_line(rpc);
        for (ssize_t done = 0; done < n; done++) {
                const char *end = memchr(bytes + done, '\n', n - done);
                ssize_t length = (end ?: bytes + n) - (bytes + done);

                rpc->skipping |= rpc->input.length + length > LINE_MAX_BYTES;
                if (!rpc->skipping)
                        text_add_bytes(&rpc->input, bytes + done, length);
                if (end)
                        end_line(rpc);
                done += length;
        }
}

void rpc_clear(Rpc *rpc) {
        text_clear(&rpc->input);
}
