#include "config/host.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <idn2.h>
#include <uriparser/Uri.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-._~!$&'()+,;="

static bool read_ipv6(const char *host, struct in6_addr *address) {
        size_t length = strlen(host);

        if (host[0] != '[' || host[length - 1] != ']')
                return false;

        _cleanup_free_ char *inner = xstrndup(host + 1, length - 2);
        return inet_pton(AF_INET6, inner, address) == 1;
}

static char *format_ipv4(const void *address) {
        char buffer[INET_ADDRSTRLEN];

        return xstrdup(inet_ntop(AF_INET, address, buffer, sizeof(buffer)));
}

static char *without_final_dot(const char *host) {
        size_t length = strlen(host);

        return xstrndup(host, length > 0 && host[length - 1] == '.' ? length - 1 : length);
}

/* A name whose last label is a number is an IPv4 address, or nothing. */
static bool ends_in_number(const char *name) {
        const char *dot = strrchr(name, '.'), *label = dot ? dot + 1 : name, *hex = startswith(label, "0x");

        return hex ? !hex[strspn(hex, "0123456789abcdef")] : *label && !label[strspn(label, "0123456789")];
}

/* Browsers follow UTS 46, which also admits the symbols that libidn2 knows only in its transitional mode. */
static char *to_ascii(const char *name) {
        bool plain = true;
        char *ascii;

        for (const char *c = name; *c; c++)
                plain = plain && isascii(*c);
        if (!plain) {
                if (idn2_to_ascii_8z(name, &ascii, IDN2_NONTRANSITIONAL) != IDN2_OK &&
                    idn2_to_ascii_8z(name, &ascii, IDN2_TRANSITIONAL) != IDN2_OK)
                        return nullptr;
                return ascii;
        }
        ascii = xstrdup(name);
        for (char *c = ascii; *c; c++)
                *c = (char) tolower(*c);
        return ascii;
}

bool percent_decode(char *text) {
        const char *end = uriUnescapeInPlaceA(text);

        return end == strchr(text, '\0');
}

char *host_parse(const char *text) {
        char buffer[INET6_ADDRSTRLEN];
        struct in6_addr ipv6;
        struct in_addr ipv4;

        if (read_ipv6(text, &ipv6))
                return xasprintf("[%s]", inet_ntop(AF_INET6, &ipv6, buffer, sizeof(buffer)));

        _cleanup_free_ char *decoded = xstrdup(text);
        if (!percent_decode(decoded))
                return nullptr;

        _cleanup_free_ char *name = to_ascii(decoded);
        if (isempty(name) || name[strspn(name, NAME_CHARACTERS)] || name[0] == '.' || strstr(name, ".."))
                return nullptr;

        _cleanup_free_ char *bare = without_final_dot(name);
        if (!ends_in_number(bare))
                return TAKE_PTR(name);
        return inet_aton(bare, &ipv4) ? format_ipv4(&ipv4) : nullptr;
}

/* The one name for all the spellings that reach the same machine. */
static char *identify(const char *host) {
        struct in6_addr address;

        if (read_ipv6(host, &address) && IN6_IS_ADDR_V4MAPPED(&address))
                return format_ipv4(&address.s6_addr[12]);
        return without_final_dot(host);
}

bool host_is_link_local(const char *host) {
        _cleanup_free_ char *identity = identify(host);
        struct in6_addr ipv6;
        uint8_t ipv4[4];

        if (inet_pton(AF_INET, identity, ipv4) == 1)
                return ipv4[0] == 169 && ipv4[1] == 254;
        return read_ipv6(identity, &ipv6) && IN6_IS_ADDR_LINKLOCAL(&ipv6);
}

char *host_pattern_parse(const char *text) {
        const char *domain = startswith(text, "*.");

        if (streq(text, "*"))
                return xstrdup(text);

        _cleanup_free_ char *bracketed = strchr(text, ':') && text[0] != '[' ? xasprintf("[%s]", text) : nullptr;
        _cleanup_free_ char *host = strchr(text, ';') ? nullptr : host_parse(bracketed ?: domain ?: text);
        if (!host || (domain && (host[0] == '[' || ends_in_number(host))))
                return nullptr;

        _cleanup_free_ char *identity = identify(host);
        return xasprintf("%s%s", domain ? "*." : "", identity);
}

static bool is_within_domain(const char *host, const char *domain) {
        size_t n_host = strlen(host), n_domain = strlen(domain);

        return streq(host, domain) ||
               (n_host > n_domain && host[n_host - n_domain - 1] == '.' && streq(host + n_host - n_domain, domain));
}

bool host_matches(const char *host, const Strv *patterns) {
        _cleanup_free_ char *identity = identify(host);

        STRV_FOREACH(pattern, patterns->items) {
                const char *domain = startswith(pattern, "*.");

                if (domain ? is_within_domain(identity, domain) : streq(pattern, "*") || streq(pattern, identity))
                        return true;
        }
        return false;
}
