#pragma once

/* Chromium encrypts cookies and passwords with a key from its password store, and deletes those that it cannot
 * decrypt. So the store is settled, and found to be in working order, before the browser sees the profile. */

#include "base/request.h"
#include "browser/marker.h"

/* Whether the profile holds logins that only a keyring's key opens. It blocks, and writes nothing. */
bool profile_needs_keyring(const char *directory);

/* The keyring that Chromium picks by itself on this desktop. */
const char *keyring_of_desktop();

typedef struct StoreChoice {
        const char *directory;
        const BrowserType *type;
        const char *recorded;  /* in the marker */
        const char *preferred; /* for a profile without content; nullptr for a keyring if one is open */
        bool is_new;

        const char *store;
        bool has_sealed_logins;
        char *bus_address; /* where the keyring answered */
} StoreChoice;

/* Fills in the second half. Fails with KEYRING_UNAVAILABLE. */
int keyring_choose(Request *request, StoreChoice *choice);
