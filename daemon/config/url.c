/* uriparser follows RFC 3986, and refuses much that browsers forgive. So the text is first tidied the way they do
 * it. Only the authority decides anything; the path and the query reach the browser as they were written. */

#include "config/url.h"

#include <ctype.h>
#include <uriparser/Uri.h>

#include "config/host.h"

#define SCHEME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

static char *tidy(const char *text) {
        const char *end = strchr(text, '\0');
        Text tidied = {};

        while (text < end && (unsigned char) text[0] <= ' ')
                text++;
        while (text < end && (unsigned char) end[-1] <= ' ')
                end--;
        for (size_t n; text < end; text += n + 1) {
                n = strcspn(text, "\t\r\n");
                text_add_bytes(&tidied, text, MIN(n, (size_t) (end - text)));
        }
        return text_take(&tidied);
}

/* The last "@" ends the user's part. */
static char *escape_authority(const char *text, size_t length) {
        const char *at = memrchr(text, '@', length);
        Text escaped = {};

        text_add(&escaped, "//");
        for (const char *c = text; c < text + length; c++) {
                bool is_escape = c[0] == '%' && isxdigit((unsigned char) c[1]) && isxdigit((unsigned char) c[2]);

                if (isalnum((unsigned char) *c) || is_escape || strchr("-._~:", *c) ||
                    ((!at || c >= at) && strchr("@[]", *c)))
                        text_add_bytes(&escaped, c, 1);
                else
                        text_printf(&escaped, "%%%02X", (unsigned char) *c);
        }
        return text_take(&escaped);
}

static char *copy_range(UriTextRangeA range) {
        return range.first < range.afterLast ? xstrndup(range.first, range.afterLast - range.first) : nullptr;
}

static bool parse_authority(const char *text, size_t length, Url *url) {
        _cleanup_free_ char *escaped = escape_authority(text, length);
        UriUriA uri;

        if (uriParseSingleUriA(&uri, escaped, nullptr) != URI_SUCCESS)
                return false;

        _cleanup_free_ char *host = copy_range(uri.hostText), *port = copy_range(uri.portText);
        _cleanup_free_ char *bracketed =
                uri.hostData.ip6 || uri.hostData.ipFuture.first ? xasprintf("[%s]", host) : nullptr;
        unsigned long number = port ? strtoul(port, nullptr, 10) : 0;

        url->userinfo = copy_range(uri.userInfo);
        url->host = host ? host_parse(bracketed ?: host) : nullptr;
        url->port = number;
        uriFreeUriMembersA(&uri);
        return url->host && (!port || (number > 0 && number <= UINT16_MAX));
}

/* As in "localhost:3000", where what looks like a scheme is a host. */
static bool is_port(const char *text) {
        size_t digits = strspn(text, "0123456789");

        return digits > 0 && strcspn(text, "/?#") == digits;
}

int url_parse(const char *text, Url *url, Error *error) {
        _cleanup_free_ char *tidied = tidy(text);
        size_t length = strspn(tidied, SCHEME_CHARACTERS);

        if (!isalpha((unsigned char) tidied[0]) || tidied[length] != ':' || is_port(tidied + length + 1))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "The URL has no scheme. Begin it with https:// or http://.");
        url->scheme = xstrndup(tidied, length);
        for (char *c = url->scheme; *c; c++)
                *c = (char) tolower(*c);

        const char *rest = tidied + length + 1;
        if (STR_IN_SET(url->scheme, "http", "https", "ws", "wss")) {
                rest += strspn(rest, "/\\");
                length = strcspn(rest, "/\\?#");
                if (!parse_authority(rest, length, url))
                        return error_set(error, ERROR_INVALID_PARAMS,
                                         "The URL's host or port is missing or not valid.");
                rest += length;
        }
        url->rest = url->host ? xasprintf("/%s", rest + (*rest == '/' || *rest == '\\')) : xstrdup(rest);
        return 0;
}

void url_clear(Url *url) {
        free(url->scheme);
        free(url->userinfo);
        free(url->host);
        free(url->rest);
        *url = (Url){};
}

char *url_format(const Url *url) {
        Text text = {};

        text_printf(&text, "%s:", url->scheme);
        if (url->host)
                text_printf(&text, "//%s%s%s", url->userinfo ?: "", url->userinfo ? "@" : "", url->host);
        if (url->port)
                text_printf(&text, ":%u", url->port);
        text_add(&text, url->rest);
        return text_take(&text);
}

char *url_origin(const char *text) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(url_clear) Url url = {};

        if (url_parse(text, &url, &error) < 0 || !STR_IN_SET(url.scheme, "http", "https"))
                return nullptr;
        if (url.port == 0 || url.port == (streq(url.scheme, "http") ? 80 : 443))
                return xasprintf("%s://%s", url.scheme, url.host);
        return xasprintf("%s://%s:%u", url.scheme, url.host, url.port);
}

char *url_to_path(const Url *url) {
        const char *host = startswith(url->rest, "//localhost") ? "//localhost" : "//";
        const char *start = url->rest + (startswith(url->rest, host) ? strlen(host) : 0);
        _cleanup_free_ char *path = xstrndup(start, strcspn(start, "?#"));

        return path[0] == '/' && percent_decode(path) ? TAKE_PTR(path) : nullptr;
}

char *url_from_path(const char *path) {
        char *url = xmalloc(sizeof("file://") + 3 * strlen(path));

        uriUnixFilenameToUriStringA(path, url);
        return url;
}
