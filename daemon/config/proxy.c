/* The value of `proxy`. It may hold a password, so no message repeats it. */

#include "config/host.h"
#include "config/keys.h"
#include "config/url.h"

static bool take_credentials(Proxy *proxy, const char *userinfo) {
        const char *colon = strchrnul(userinfo, ':');

        proxy->user = xstrndup(userinfo, colon - userinfo);
        proxy->password = xstrdup(*colon ? colon + 1 : "");
        return percent_decode(proxy->user) && percent_decode(proxy->password);
}

static int parse_proxy(const char *text, void *field, Error *error) {
        _cleanup_(url_clear) Url url = {};
        Proxy *proxy = field;

        if (isempty(text))
                return 0;
        if (url_parse(text, &url, error) < 0 || !streq(url.scheme, "http") || !streq(url.rest, "/") ||
            (url.userinfo && !take_credentials(proxy, url.userinfo)))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "Expected http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with / ? # and %% in "
                                 "the password percent-encoded.");
        proxy->host = TAKE_PTR(url.host);
        proxy->port = url.port ?: 80;
        return 0;
}

static json_t *show_proxy(const void *field) {
        const Proxy *proxy = field;

        return proxy->host ? json_sprintf("http://%s%s:%u", proxy->user ? "***@" : "", proxy->host, proxy->port)
                           : json_string("");
}

static void clear_proxy(void *field) {
        Proxy *proxy = field;

        free(proxy->host);
        free(proxy->user);
        free(proxy->password);
        *proxy = (Proxy){};
}

const ValueType value_proxy = { .parse = parse_proxy, .show = show_proxy, .clear = clear_proxy };
