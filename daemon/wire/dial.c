#include "wire/dial.h"

#include <netdb.h>

#include "base/loop.h"
#include "base/worker.h"

struct lws_vhost *dial_vhost(struct lws_vhost *slots[2], const struct lws_protocols *protocols, bool tls) {
        struct lws_context_creation_info info = {
                .vhost_name = tls ? "client-tls" : "client",
                .port = CONTEXT_PORT_NO_LISTEN,
                .protocols = protocols,
                .options = tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
                .http_proxy_address = "", /* else $http_proxy would get to see the session */
        };

        if (!slots[tls])
                slots[tls] = lws_create_vhost(loop_websockets(), &info);
        return slots[tls];
}

int dial_authorize(struct lws *wsi, const char *credentials, void *in, size_t length) {
        unsigned char **position = in;

        if (!credentials)
                return 0;

        int n = (int) strlen(credentials), size = 2 * n + 8;
        _cleanup_free_ char *encoded = xmalloc(size);
        lws_b64_encode_string(credentials, n, encoded, size);

        _cleanup_free_ char *value = xasprintf("Basic %s", encoded);
        return lws_add_http_header_by_token(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, (unsigned char *) value,
                                            (int) strlen(value), position, *position + length);
}

typedef struct Lookup {
        const char *host;
        struct addrinfo *result;
} Lookup;

static int look_up(Worker *worker, Error *error) {
        Lookup *lookup = worker->userdata;

        int r = getaddrinfo(lookup->host, nullptr, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &lookup->result);
        return r == 0 ? 0
                      : error_set(error, ERROR_BROWSER_GONE, "Cannot find the host %s: %s.", lookup->host,
                                  gai_strerror(r));
}

/* libwebsockets would look the name up on the loop, and block it. */
int dial(Request *request, const WireAddress *address, DialAttempt attempt, void *ret) {
        _cleanup_free_ char *host =
                xasprintf(strchr(address->host, ':') ? "[%s]:%u" : "%s:%u", address->host, address->port);
        Lookup lookup = { .host = address->host };

        int r = worker_run(request, &(Worker){ .work = look_up, .userdata = &lookup }, "the browser's address");
        if (r < 0)
                return r;

        for (const struct addrinfo *found = lookup.result; found; found = found->ai_next) {
                char ip[NI_MAXHOST] = "";
                struct lws_client_connect_info info = {
                        .context = loop_websockets(),
                        .address = ip,
                        .port = (int) address->port,
                        .host = host,
                        .path = address->path,
                        .ssl_connection = (address->tls ? LCCSCF_USE_SSL : 0) | LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
                        .alpn = "http/1.1",
                };

                getnameinfo(found->ai_addr, found->ai_addrlen, ip, sizeof(ip), nullptr, 0, NI_NUMERICHOST);
                error_clear(&request->error);
                r = attempt(request, address, &info, ret);
                if (r != -ERROR_BROWSER_GONE)
                        break;
        }
        freeaddrinfo(lookup.result);
        return r;
}
