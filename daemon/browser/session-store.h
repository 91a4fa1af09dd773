#pragma once

/* Firefox keeps session cookies only in its session store, and restores them only together with the tabs that were
 * open. Those are an agent's, and loading them again could repeat what it did. */

#include "base/error.h"
#include "base/json.h"

/* Leaves of the last session of a profile, however that ended, only its cookies and one blank tab. */
int session_store_keep_cookies(const char *profile_dir, Error *error);

/* Writes down the session cookies among those that BiDi lists. The above prefers them to a session that is older. */
int session_store_back_up(const char *profile_dir, json_t *cookies, Error *error);
