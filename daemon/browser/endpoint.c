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

/* Only the path is taken from the answer. Behind a proxy or in a container, a browser does not know its own address,
 * and the endpoint's credentials must not go to any other. */
static int find_socket(Request *request, const WireAddress *base, char **ret_path) {
        int length = (int) strcspn(base->path, "?");
        const char *query = base->path + length, *whole = strstr(base->path, "/json/version");
        _cleanup_(url_clear) Url socket = {};
        _cleanup_json_ json_t *version = nullptr;
        WireAddress address = *base;

        length = whole && whole < query ? (int) (whole - base->path) : length - (query[-1] == '/');
        _cleanup_free_ char *path = xasprintf("%.*s/json/version%s", length, base->path, query);
        address.path = path;

        int r = wire_fetch(request, &address, &version);
        if (r < 0 && r != -ERROR_NETWORK_ERROR)
                return r;
        if (r < 0 || url_parse(json_get_text(version, "webSocketDebuggerUrl"), &socket, &request->error) < 0 ||
            !socket.host)
                return request_fail(request, ERROR_BROWSER_NOT_FOUND,
                                    "The endpoint's /json/version names no browser. %s%sCheck the address, or give the "
                                    "ws:// one; for the user's own browser use profile \"user\".",
                                    r < 0 ? request->error.message : "", r < 0 ? " " : "");
        *ret_path = xasprintf("%s%s", socket.rest, strchr(socket.rest, '?') ? "" : query);
        return 0;
}

int endpoint_connect(Request *request, const char *endpoint, Wire **ret) {
        _cleanup_(url_clear) Url url = {};

        int r = parse(endpoint, &url, &request->error);
        if (r < 0)
                return r;

        bool tls = STR_IN_SET(url.scheme, "wss", "https"), bracketed = url.host[0] == '[';
        _cleanup_free_ char *host = xstrndup(url.host + bracketed, strlen(url.host) - (bracketed ? 2 : 0));
        _cleanup_free_ char *path = nullptr;
        WireAddress address = { host, url.port ?: tls ? 443 : 80, url.rest, tls, url.userinfo };

        url.rest[strcspn(url.rest, "#")] = '\0';
        if (url.userinfo)
                percent_decode(url.userinfo);
        r = startswith(url.scheme, "http") ? find_socket(request, &address, &path) : 0;
        if (r < 0)
                return r;
        address.path = path ?: url.rest;
        return wire_connect(request, &address, ret);
}
