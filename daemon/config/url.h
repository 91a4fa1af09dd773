#pragma once

/* URLs as a browser reads them (the URL Standard), as far as it takes to know where they lead. */

#include "base/error.h"

typedef struct Url {
        char *scheme;   /* in lower case */
        char *userinfo; /* escaped; nullptr if there is none */
        char *host;     /* as host_parse() gives it; nullptr unless the scheme is http, https, ws or wss */
        unsigned port;  /* 0 if none is given */
        char *rest;     /* what follows the port, or else the scheme's colon */
} Url;

/* Fails with INVALID_PARAMS. The message does not repeat the text, which may hold a password. */
int url_parse(const char *text, Url *url, Error *error);
void url_clear(Url *url);

/* Spells it so that every parser finds the same scheme, host and port. */
char *url_format(const Url *url);

/* The origin of an http or https address as a browser spells it, such as "https://example.com"; else nullptr. */
char *url_origin(const char *text);

/* The path of a file: URL, or nullptr if it is on another machine or malformed. */
char *url_to_path(const Url *url);
char *url_from_path(const char *path);
