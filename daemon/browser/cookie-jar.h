#pragma once

#include "base/error.h"

/* Firefox takes any failure to write its lasting cookies for corruption: it sets their database aside and begins
 * another. On a full disk that stays empty, and all logins would be lost. This puts the old one back. */
int cookie_jar_recover(const char *profile_dir, Error *error);
