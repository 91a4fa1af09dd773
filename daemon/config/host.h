#pragma once

/* Hosts, spelled the one way in which a browser ends up seeing them (the URL Standard's host parser): names in
 * lower-case ASCII, IPv4 addresses as four decimals, IPv6 addresses compressed and in brackets. */

#include "base/strv.h"

/* In place. Fails if the result holds a NUL. */
bool percent_decode(char *text);

/* Returns nullptr for what a browser would not take as a host. */
char *host_parse(const char *text);

/* The rest take parsed hosts. They see through a trailing dot, and through IPv4 addresses mapped into IPv6. */
bool host_is_link_local(const char *host);

/* A pattern is a host, "*.DOMAIN" for a domain and all below it, or "*". Returns nullptr for any other text. */
char *host_pattern_parse(const char *text);
bool host_matches(const char *host, const Strv *patterns);
