#pragma once

/* A browser deletes the logins that it cannot decrypt, so each profile records whose key they are under. */

#include "config/catalog.h"

typedef struct Marker {
        const BrowserType *type;    /* nullptr until a browser is known to have used the profile */
        const char *password_store; /* likewise */
} Marker;

/* Gives an empty marker if there is none, and refuses one that cannot be understood. */
int marker_read(const char *directory, Marker *ret, Error *error);
/* Replaces it atomically. An empty marker is removed. */
int marker_write(const char *directory, const Marker *marker, Error *error);
