/* Each line of the input is an address, or with "+" or "-" before it a pattern for allowHosts or denyHosts. "$D"
 * stands for a directory with open/ in fileDirs, a profile and a link within that, and closed/ beside it. Addresses
 * are only judged: nothing is looked up or loaded. */

#include <arpa/inet.h>
#include <unistd.h>
#include <uriparser/Uri.h>

#include "config/host.h"
#include "config/policy.h"
#include "config/url.h"
#include "fuzz.h"

static char *opened;

void fuzz_set_up() {
        STRV_FOREACH(name, STRV("open/page.html", "open/a b%/é", "closed/secret"))
                free(scratch_write(name, "", 0));
        free(scratch_write("open/profile/" PROFILE_MARKER, "", 0));
        opened = xasprintf("%s/open", scratch_directory());

        _cleanup_free_ char *link = xasprintf("%s/link", opened);
        require(symlink("../closed", link) == 0);
}

/* A host as the C library reads it, which knows every spelling of a number. nullptr for a name. */
static const uint8_t *address_of(const char *host, struct in6_addr *address) {
        _cleanup_free_ char *bare = xstrndup(host + (host[0] == '['), strcspn(host + (host[0] == '['), "]"));

        if (host[0] == '[') {
                require(inet_pton(AF_INET6, bare, address) == 1);
                return IN6_IS_ADDR_V4MAPPED(address) ? &address->s6_addr[12] : nullptr;
        }
        if (strchr(bare, '\0')[-1] == '.')
                strchr(bare, '\0')[-1] = '\0';
        return inet_aton(bare, (struct in_addr *) address) ? address->s6_addr : nullptr;
}

static bool is_listed(const char *name, const Strv *patterns) {
        _cleanup_free_ char *dotted = xasprintf(".%s", name);

        for (const char *suffix = dotted; suffix; suffix = strchr(suffix + 1, '.'))
                STRV_FOREACH(pattern, patterns->items)
                        if (streq(pattern, "*") || streq(pattern, name) || streq(startswith(pattern, "*"), suffix))
                                return true;
        return false;
}

static void check_host(const Config *config, const char *host) {
        struct in6_addr address = {};
        const uint8_t *ipv4 = address_of(host, &address);
        _cleanup_free_ char *name = ipv4 ? xasprintf("%u.%u.%u.%u", ipv4[0], ipv4[1], ipv4[2], ipv4[3])
                                         : xstrndup(host, strlen(host) - (strchr(host, '\0')[-1] == '.'));

        require(ipv4 ? ipv4[0] != 169 || ipv4[1] != 254 : !IN6_IS_ADDR_LINKLOCAL(&address));
        require(!is_listed(name, &config->deny_hosts));
        require(config->allow_hosts.n == 0 || is_listed(name, &config->allow_hosts));
}

/* A browser ends the authority at any of these, and RFC 3986 must find the same host in it. */
static void check_authority(const Config *config, const char *url) {
        const char *authority = strstr(url, "//") + 2;
        _cleanup_free_ char *start = xstrndup(url, authority - url + strcspn(authority, "/\\?#"));
        UriUriA uri;

        require(uriParseSingleUriA(&uri, start, nullptr) == URI_SUCCESS);

        bool brackets = uri.hostData.ip6;
        _cleanup_free_ char *host =
                xstrndup(uri.hostText.first - brackets, uri.hostText.afterLast - uri.hostText.first + 2 * brackets);
        _cleanup_free_ char *again = host_parse(host);
        uriFreeUriMembersA(&uri);
        require(streq(again, host));
        check_host(config, host);
}

static void check_file(const char *url) {
        _cleanup_free_ char *path = xstrndup(url + strlen("file://"), strcspn(url, "?#") - strlen("file://"));

        uriUnescapeInPlaceA(path);

        _cleanup_free_ char *real = realpath(path, nullptr);
        const char *below = startswith(real, opened);
        require(below && (!below[0] || below[0] == '/') && !startswith(below, "/profile"));
}

static void check_address(const Config *config, const char *text) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_free_ char *url = nullptr, *again = nullptr, *origin = url_origin(text);
        _cleanup_free_ char *same_origin = origin ? url_origin(origin) : nullptr;

        int r = policy_check_url(config, text, &url, &error);
        require_explained(r, &error);
        require(streq(origin, same_origin));
        /* What a caller may not open, a page may not lead to. */
        if (r >= 0 || origin)
                require(policy_check_request(config, text, &error) == r);
        if (r < 0)
                return;

        require(text_is_clean(url));
        require(policy_check_url(config, url, &again, &error) == 0 && streq(again, url));
        if (startswith(url, "http://") || startswith(url, "https://"))
                check_authority(config, url);
        else if (startswith(url, "file:///"))
                check_file(url);
        else
                require(startswith(url, "data:") || startswith(url, "about:blank"));
}

static void add_pattern(Strv *patterns, const char *text) {
        char *pattern = host_pattern_parse(text);
        _cleanup_free_ char *again = pattern ? host_pattern_parse(pattern) : nullptr;

        require(streq(again, pattern));
        if (pattern)
                strv_take(patterns, pattern);
}

void fuzz_one(char *input, size_t size) {
        Config config = { .download_dir = "/nonexistent", .file_dirs = { (char *[]){ opened, nullptr }, 1 } };

        utf8_repair(input);
        for (char *line; (line = strsep(&input, "\n"));) {
                const char *mark = strstr(line, "$D");
                _cleanup_free_ char *placed =
                        mark ? xasprintf("%.*s%s%s", (int) (mark - line), line, scratch_directory(), mark + 2)
                             : nullptr;

                if (line[0] == '+' || line[0] == '-')
                        add_pattern(line[0] == '+' ? &config.allow_hosts : &config.deny_hosts, line + 1);
                else
                        check_address(&config, placed ?: line);
        }
        strv_clear(&config.allow_hosts);
        strv_clear(&config.deny_hosts);
}
