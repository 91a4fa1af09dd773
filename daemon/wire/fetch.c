#include "wire/dial.h"

#define PROTOCOL "fetch"
#define BODY_MAX 65536

typedef struct Fetch {
        const WireAddress *address;
        struct lws *wsi;
        unsigned status;
        Text body, failure;
        bool done;
        Condition changed;
} Fetch;

static int read_body(struct lws *wsi) {
        char buffer[LWS_PRE + 4096], *start = buffer + LWS_PRE;
        int size = sizeof(buffer) - LWS_PRE;

        return lws_http_client_read(wsi, &start, &size) < 0 ? -1 : 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length) {
        Fetch *fetch = wsi ? lws_get_opaque_user_data(wsi) : nullptr;

        if (!fetch)
                return 0;
        switch (reason) {
        case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
                return dial_authorize(wsi, fetch->address->credentials, in, length);
        case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
                fetch->status = lws_http_client_http_response(wsi);
                return fetch->status == HTTP_STATUS_OK ? 0 : -1;
        case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
                return read_body(wsi);
        case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
                text_add_bytes(&fetch->body, in, length);
                return fetch->body.length > BODY_MAX ? -1 : 0;
        case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
                text_add(&fetch->failure, in ?: "");
                [[fallthrough]];
        case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
        case LWS_CALLBACK_WSI_DESTROY:
                lws_set_opaque_user_data(wsi, nullptr);
                fetch->wsi = nullptr;
                [[fallthrough]];
        case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
                fetch->done = true;
                condition_signal(&fetch->changed);
                return 0;
        default:
                return 0;
        }
}

static void fetch_clear(Fetch *fetch) {
        if (fetch->wsi) {
                lws_set_opaque_user_data(fetch->wsi, nullptr);
                lws_set_timeout(fetch->wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
        }
        text_clear(&fetch->body);
        text_clear(&fetch->failure);
}

static int fetch_from(Request *request, const WireAddress *address, struct lws_client_connect_info *info, void *ret) {
        static const struct lws_protocols protocols[] = { { .name = PROTOCOL, .callback = on_event }, {} };
        static struct lws_vhost *vhosts[2];
        _cleanup_(fetch_clear) Fetch fetch = { .address = address };

        info->vhost = dial_vhost(vhosts, protocols, address->tls);
        info->method = "GET";
        info->local_protocol_name = PROTOCOL;
        info->opaque_user_data = &fetch;
        fetch.wsi = lws_client_connect_via_info(info);
        while (fetch.wsi && !fetch.done) {
                int r = request_wait(request, &fetch.changed, FOREVER, "the endpoint to answer");
                if (r < 0)
                        return r;
        }
        if (fetch.status == 0)
                return request_fail(request, ERROR_BROWSER_GONE, "Cannot connect to the browser at %s: %s.", info->host,
                                    fetch.failure.length ? fetch.failure.data : "the connection was closed");
        if (fetch.status != HTTP_STATUS_OK)
                return request_fail(request, ERROR_NETWORK_ERROR, "%s answered with HTTP status %u.", info->host,
                                    fetch.status);
        *(json_t **) ret =
                fetch.body.length ? json_parse_repairing(fetch.body.data, fetch.body.length, nullptr) : nullptr;
        return 0;
}

int wire_fetch(Request *request, const WireAddress *address, json_t **ret) {
        return dial(request, address, fetch_from, ret);
}
