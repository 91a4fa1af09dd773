#pragma once

/* The browsers that we know. A new one is a row in catalog.c and a value of start's `browser` parameter. */

#include "base/error.h"

/* Browsers of one family share an engine, a launcher and a profile format. */
typedef enum Family {
        FAMILY_CHROMIUM,
        FAMILY_FIREFOX,
        N_FAMILIES,
} Family;

typedef enum BrowserId {
        BROWSER_CHROME,
        BROWSER_CHROMIUM,
        BROWSER_EDGE,
        BROWSER_QQ,
        BROWSER_BRAVE,
        BROWSER_FIREFOX,
        N_BROWSERS,
} BrowserId;

typedef struct BrowserType {
        const char *name, *alias, *title;
        Family family;
        const char *const *programs;  /* names on PATH, then the vendor's usual places */
        const char *const *data_dirs; /* its own profiles: below the XDG configuration directory, or "~/" */
        const char *profile_stem;     /* the managed profile is STEM-PORT; by default the name */
        const char *first_profile;    /* the one on the default port, if that is named otherwise */
        const char *keyring_name;     /* the "application" of its key in the Secret Service, where known */
        bool shuns_pipe;              /* may exit at once when given both its sandbox and a debugging pipe */
} BrowserType;

extern const BrowserType browser_types[N_BROWSERS];

#define BROWSER_TYPE_FOREACH(type)                                                                                     \
        for (const BrowserType *type = browser_types; (type) < browser_types + N_BROWSERS; (type)++)

/* By name or alias, in any case. */
const BrowserType *browser_type_find(const char *name);
/* The same, with nullptr for "auto", and an error that lists the valid names. */
int browser_type_parse(const char *name, const BrowserType **ret, Error *error);
/* The browser whose own data directory this resolved path is, or nullptr. */
const BrowserType *browser_type_owning(const char *directory);
/* Makes an entry of data_dirs absolute. */
char *browser_data_path(const char *entry);

const char *family_name(Family family);
/* The family that has used the directory as its profile, or -1. */
int family_of_profile(const char *directory);

/* Records, in each profile that we have used, whose it is. */
#define PROFILE_MARKER "browseruse.json"

/* Where a Chromium keeps the key to its cookies and passwords. The basic store has a fixed key. */
#define PASSWORD_STORE_BASIC "basic"
#define PASSWORD_STORE_SECRET_SERVICE "gnome-libsecret"

/* The static spelling of a store's name, or nullptr if there is no such store. */
const char *password_store_find(const char *name);
