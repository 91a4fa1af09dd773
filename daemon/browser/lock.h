#pragma once

/* Who has a profile. Instances exclude each other by flock() on the directory, which needs no writing and ends with
 * its holder. Browsers that people start are known by their own lock, a link that names a process. */

#include "base/request.h"

/* Links that a browser keeps in its profile. Their targets end with its process id. */
#define CHROMIUM_LOCK "SingletonLock"
#define FIREFOX_LINK "lock"

#define PROFILE_HOLDER_FILE "browseruse.holder"

/* For a browser of ours. Clears what a dead browser has left, and returns the descriptor that holds the lock. */
int profile_lock(Request *request, const char *directory, unsigned port);
void profile_unlock(int *fd);

/* For copying or deleting: writes nothing, and is undone by close(). Fails with PROFILE_IN_USE, naming the holder. */
int profile_lock_passive(const char *directory, bool exclusive, Error *error);

/* Names who has the profile, or returns nullptr. */
char *profile_holder(const char *directory);
