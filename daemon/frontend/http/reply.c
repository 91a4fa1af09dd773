#include "frontend/http/reply.h"

#include <inttypes.h>
#include <libwebsockets.h>
#include <time.h>

#define STATUS_UNPROCESSABLE 422

static unsigned status_of(ErrorCode code) {
        switch (code) {
        case ERROR_NONE:
                return HTTP_STATUS_OK;
        case ERROR_INVALID_PARAMS:
                return HTTP_STATUS_BAD_REQUEST;
        case ERROR_POLICY_DENIED:
                return HTTP_STATUS_FORBIDDEN;
        case ERROR_TASK_NOT_FOUND:
        case ERROR_TAB_NOT_FOUND:
        case ERROR_BROWSER_NOT_FOUND:
        case ERROR_PROFILE_NOT_FOUND:
        case ERROR_ELEMENT_NOT_FOUND:
                return HTTP_STATUS_NOT_FOUND;
        case ERROR_LIMIT_EXCEEDED:
                return HTTP_STATUS_REQ_ENTITY_TOO_LARGE;
        case ERROR_SCRIPT_ERROR:
        case ERROR_ACTION_FAILED:
                return STATUS_UNPROCESSABLE;
        case ERROR_INTERNAL_ERROR:
                return HTTP_STATUS_INTERNAL_SERVER_ERROR;
        case ERROR_UNSUPPORTED:
                return HTTP_STATUS_NOT_IMPLEMENTED;
        case ERROR_NETWORK_ERROR:
                return HTTP_STATUS_BAD_GATEWAY;
        case ERROR_BROWSER_GONE:
        case ERROR_KEYRING_UNAVAILABLE:
                return HTTP_STATUS_SERVICE_UNAVAILABLE;
        case ERROR_TIMEOUT:
                return HTTP_STATUS_GATEWAY_TIMEOUT;
        default: /* the task, the browser or the page is in no state for it */
                return HTTP_STATUS_CONFLICT;
        }
}

static void add_date(Text *out) {
        char line[64];

        strftime(line, sizeof(line), "Date: %a, %d %b %Y %T GMT\r\n",
                 gmtime_r(&(time_t){ time(nullptr) }, &(struct tm){}));
        text_add(out, line);
}

/* Without the empty line that ends it. */
static void add_head(Text *out, const HttpPeer *peer, unsigned status, const char *headers) {
        text_printf(out, "HTTP/1.1 %u %s\r\n%sCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n", status,
                    status == HTTP_STATUS_OK ? "OK" : "Failed", headers);
        add_date(out);
        if (status == HTTP_STATUS_UNAUTHORIZED)
                text_add(out, "WWW-Authenticate: Bearer\r\n");
        if (status == HTTP_STATUS_METHOD_NOT_ALLOWED)
                text_printf(out, "Allow: %s\r\n", peer->route->methods);
        if (peer->origin)
                text_printf(out, "Access-Control-Allow-Origin: %s\r\n", peer->origin);
        if (peer->closes)
                text_add(out, "Connection: close\r\n");
}

void http_reply(HttpPeer *peer, unsigned status, const char *headers, const char *bytes, size_t n) {
        _cleanup_(text_clear) Text out = {};

        add_head(&out, peer, status, headers);
        text_printf(&out, "Content-Length: %zu\r\n\r\n", n + peer->file_rest);
        if (peer->head_only)
                peer->file_rest = 0;
        else
                text_add_bytes(&out, bytes, n);
        http_peer_send(peer, out.data, out.length);
        http_peer_finish(peer);
}

void http_reply_json(HttpPeer *peer, unsigned status, const json_t *value) {
        _cleanup_(text_clear) Text body = {};

        text_add_json(&body, value);
        text_add(&body, "\n");
        http_reply(peer, status, "Content-Type: application/json\r\n", body.data, body.length);
}

void http_reply_file(HttpPeer *peer, const char *headers, int fd, size_t size) {
        peer->file = fd;
        peer->file_rest = size;
        http_reply(peer, HTTP_STATUS_OK, headers, "", 0);
}

void http_reply_envelope(HttpPeer *peer, const Request *request) {
        _cleanup_json_ json_t *envelope = request_envelope(request);

        http_reply_json(peer, status_of(request->error.code), envelope);
}

void http_reply_error(HttpPeer *peer, unsigned status, ErrorCode code, const char *format, ...) {
        va_list arguments;

        va_start(arguments, format);
        _cleanup_free_ char *message = xvasprintf(format, arguments);
        va_end(arguments);

        _cleanup_json_ json_t *envelope = request_envelope(&(Request){ .error = { code, utf8_repair(message) } });
        http_reply_json(peer, status, envelope);
}

void http_stream_begin(HttpPeer *peer) {
        _cleanup_(text_clear) Text out = {};

        peer->closes = true;
        peer->state = HTTP_STREAMING;
        add_head(&out, peer, HTTP_STATUS_OK, "Content-Type: text/event-stream\r\n");
        text_add(&out, "\r\n");
        http_peer_send(peer, out.data, out.length);
}

void http_stream_send(HttpPeer *peer, uint64_t id, const char *type, const json_t *data) {
        _cleanup_(text_clear) Text out = {};

        if (id > 0)
                text_printf(&out, "id: %" PRIu64 "\n", id);
        text_printf(&out, "event: %s\ndata: ", type);
        text_add_json(&out, data);
        text_add(&out, "\n\n");
        http_peer_send(peer, out.data, out.length);
}
