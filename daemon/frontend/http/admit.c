#include "frontend/http/admit.h"

#include <libwebsockets.h>

#include "config/url.h"
#include "frontend/envelope.h"
#include "frontend/http/reply.h"
#include "frontend/http/routes.h"

/* nullptr if the request has none. */
static char *header(const HttpPeer *peer, enum lws_token_indexes name) {
        int length = lws_hdr_total_length(peer->wsi, name);
        char *value = length > 0 ? xcalloc(length + 2, 1) : nullptr;

        if (value)
                lws_hdr_copy(peer->wsi, value, length + 2, name);
        return value;
}

static bool header_is(const HttpPeer *peer, enum lws_token_indexes name, const char *wanted) {
        _cleanup_free_ char *value = header(peer, name);

        return value && strcasecmp(value, wanted) == 0;
}

#define refuse(peer, ...) (http_reply_error(peer, __VA_ARGS__), false)

/* A page of any site can reach us under a name of its own that resolves to loopback. The port does not matter. */
static bool is_loopback(const char *authority) {
        _cleanup_free_ char *text = xasprintf("http://%s", authority);
        _cleanup_(error_clear) Error error = {};
        _cleanup_(url_clear) Url url = {};

        return url_parse(text, &url, &error) >= 0 && !url.userinfo && streq(url.rest, "/") &&
               STR_IN_SET(url.host, "127.0.0.1", "localhost", "[::1]");
}

static bool check_site(HttpPeer *peer) {
        _cleanup_free_ char *host = header(peer, WSI_TOKEN_HOST), *origin = header(peer, WSI_TOKEN_ORIGIN);

        if (!host || strpbrk(host, ", "))
                return refuse(peer, HTTP_STATUS_BAD_REQUEST, ERROR_INVALID_PARAMS, "Send exactly one Host header.");
        if (!is_loopback(host))
                return refuse(peer, HTTP_STATUS_FORBIDDEN, ERROR_POLICY_DENIED,
                              "The Host header is foreign. Call 127.0.0.1 or localhost.");
        if (!origin || streq(startswith(origin, "http://"), host))
                return true;
        if (strv_index(strv_view(&peer->instance->config->http_origins), origin) < 0)
                return refuse(peer, HTTP_STATUS_FORBIDDEN, ERROR_POLICY_DENIED,
                              "Pages of this origin may not call. Add it to origins in the section [http].");
        peer->origin = TAKE_PTR(origin);
        return true;
}

static bool is_token(const HttpPeer *peer, const char *text) {
        const char *token = peer->instance->http_token;

        return strcspn(text, ", ") == strlen(token) && lws_timingsafe_bcmp(text, token, strlen(token)) == 0;
}

static bool shows_token(const HttpPeer *peer) {
        _cleanup_free_ char *authorization = header(peer, WSI_TOKEN_HTTP_AUTHORIZATION);
        _cleanup_free_ char *subprotocols = header(peer, WSI_TOKEN_PROTOCOL);
        const char *offer = strstr(subprotocols ?: "", "bearer.");

        if (authorization && strncasecmp(authorization, "Bearer ", strlen("Bearer ")) == 0) {
                const char *rest = authorization + strlen("Bearer ");

                return is_token(peer, rest + strspn(rest, " "));
        }
        return offer && is_token(peer, offer + strlen("bearer."));
}

static bool check_route(HttpPeer *peer, const char *method, const char *upgrade) {
        const HttpRoute *route = peer->route = http_route_find(peer->path);

        peer->authorized = shows_token(peer);
        if (!peer->authorized && !(route && route->is_public))
                return refuse(peer, HTTP_STATUS_UNAUTHORIZED, ERROR_POLICY_DENIED,
                              "The token is missing or wrong. Send \"Authorization: Bearer TOKEN\", with what "
                              "`browserusectl token` prints.");
        if (!route)
                return refuse(peer, HTTP_STATUS_NOT_FOUND, ERROR_INVALID_PARAMS,
                              "There is no such path. GET /openapi.json lists them.");
        if (!method || !strstr(route->methods, method))
                return refuse(peer, HTTP_STATUS_METHOD_NOT_ALLOWED, ERROR_INVALID_PARAMS, "This path takes only %s.",
                              route->methods);
        if (route->on_message ? strcasecmp(upgrade ?: "", "websocket") != 0 : !!upgrade)
                return refuse(peer, HTTP_STATUS_BAD_REQUEST, ERROR_INVALID_PARAMS, "This path takes only %s.",
                              route->on_message ? "a WebSocket" : "HTTP/1.1, without an Upgrade header");
        return true;
}

static bool check_crowd(HttpPeer *peer) {
        const HttpPeer *other;
        size_t n = 0;

        TAILQ_FOREACH(other, peer->list, link)
                n += other->authorized;
        if (!peer->authorized || n <= HTTP_REQUESTS_MAX)
                return true;
        peer->authorized = false;
        return refuse(peer, HTTP_STATUS_REQ_ENTITY_TOO_LARGE, ERROR_LIMIT_EXCEEDED,
                      "%d requests and streams are open already. Wait for replies, or close some.", HTTP_REQUESTS_MAX);
}

void http_refuse_size(HttpPeer *peer) {
        http_reply_error(peer, HTTP_STATUS_REQ_ENTITY_TOO_LARGE, ERROR_LIMIT_EXCEEDED,
                         "A body may have at most %zu MiB, and only POST takes one.", REQUEST_SIZE_MAX >> 20);
}

/* Without a length that both sides read alike, nobody can tell where the next request begins. */
static bool check_framing(HttpPeer *peer) {
        _cleanup_free_ char *length = header(peer, WSI_TOKEN_HTTP_CONTENT_LENGTH);
        size_t n_digits = strspn(length ?: "", "0123456789");

        if (!length || (n_digits > 0 && !length[n_digits + strspn(length + n_digits, " \t")]))
                return true;
        peer->closes = true;
        return refuse(peer, HTTP_STATUS_BAD_REQUEST, ERROR_INVALID_PARAMS, "Content-Length must be one number.");
}

static bool check_length(HttpPeer *peer, size_t *ret) {
        _cleanup_free_ char *length = header(peer, WSI_TOKEN_HTTP_CONTENT_LENGTH);
        _cleanup_free_ char *coding = header(peer, WSI_TOKEN_HTTP_TRANSFER_ENCODING);
        bool takes_body = streq(peer->route->methods, "POST");

        *ret = strtoull(length ?: "0", nullptr, 10);
        peer->chunked = coding && takes_body && !length && strcasecmp(coding, "chunked") == 0;
        if (!peer->chunked && (coding || (takes_body && !length)))
                return refuse(peer, HTTP_STATUS_LENGTH_REQUIRED, ERROR_INVALID_PARAMS,
                              "Send the body either with a Content-Length or chunked, and in no other coding.");
        if (*ret <= (takes_body ? REQUEST_SIZE_MAX : 0))
                return true;
        http_refuse_size(peer);
        return false;
}

/* The weight that an Accept header gives to a type by its name: 0 if it does not name it. */
static double weight_of(const char *accept, const char *type) {
        const char *item = strcasestr(accept ?: "", type), *weight = item ? strcasestr(item, "q=") : nullptr;

        return weight && weight < strchrnul(item, ',') ? strtod(weight + strlen("q="), nullptr) : !!item;
}

static void read_wishes(HttpPeer *peer) {
        static const char name[] = "last-event-id:", proceed[] = "HTTP/1.1 100 Continue\r\n\r\n";
        _cleanup_free_ char *accept = header(peer, WSI_TOKEN_HTTP_ACCEPT);
        double events = weight_of(accept, "text/event-stream");
        char id[32];

        peer->wants_events = events > 0 && events >= weight_of(accept, "application/json");
        peer->last_event_id = lws_hdr_custom_copy(peer->wsi, id, sizeof(id), name, strlen(name)) > 0
                                      ? strtoull(id, nullptr, 10)
                                      : UINT64_MAX;
        if (header_is(peer, WSI_TOKEN_HTTP_EXPECT, "100-continue") && !header_is(peer, WSI_TOKEN_HTTP, "HTTP/1.0"))
                http_peer_send(peer, proceed, strlen(proceed));
}

bool http_admit(HttpPeer *peer, const char *upgrade, size_t *ret_body_length) {
        char *path = nullptr;
        int length = 0, verb = lws_http_get_uri_and_method(peer->wsi, &path, &length);
        const char *method = verb == LWSHUMETH_GET    ? "GET"
                             : verb == LWSHUMETH_HEAD ? "HEAD"
                             : verb == LWSHUMETH_POST ? "POST"
                                                      : nullptr;

        peer->path = xstrndup(path ?: "", length);
        peer->head_only = verb == LWSHUMETH_HEAD;
        /* libwebsockets cannot tell where such a body ends, and the next request begins. */
        peer->closes |= lws_hdr_total_length(peer->wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0;
        if (!check_framing(peer) || !check_site(peer))
                return false;
        if (verb == LWSHUMETH_OPTIONS && peer->origin) {
                http_reply(peer, HTTP_STATUS_OK,
                           "Access-Control-Allow-Methods: GET, POST\r\n"
                           "Access-Control-Allow-Headers: Authorization, Content-Type, Last-Event-ID\r\n",
                           "", 0);
                return false;
        }
        if (!check_route(peer, method, upgrade) || !check_crowd(peer) || !check_length(peer, ret_body_length))
                return false;
        read_wishes(peer);
        return true;
}
