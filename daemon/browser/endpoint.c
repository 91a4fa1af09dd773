#include "browser/endpoint.h"

#include "config/host.h"
#include "config/url.h"

static int parse(const char *endpoint, Url *url, Error *error) {
        if (url_parse(endpoint, url, error) < 0 || !url->host)
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "endpoint must be a ws, wss, http or https address, such as http://127.0.0.1:9222.");
        if (host_is_link_local(url->host))
                return error_set(error, ERROR_POLICY_DENIED, "%s is a link-local address, which is refused.",
                                 url->host);
        return 0;
}

int endpoint_connect(Request *request, const char *endpoint, Wire **ret) {
        _cleanup_(url_clear) Url url = {};

        int r = parse(endpoint, &url, &request->error);
        if (r < 0)
                return r;

        bool tls = STR_IN_SET(url.scheme, "wss", "https"), bracketed = url.host[0] == '[';
        _cleanup_free_ char *host = xstrndup(url.host + bracketed, strlen(url.host) - (bracketed ? 2 : 0));
        WireAddress address = { host, url.port ?: tls ? 443 : 80, url.rest, tls };

        return wire_connect(request, &address, ret);
}
