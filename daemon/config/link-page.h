#pragma once

#include "base/error.h"

/* Every user can read a command line, so a browser is given a private file that leads on to the viewer's link. This
 * writes it into the instance's runtime directory, and gives its path. */
int link_page_write(const char *directory, const char *link, char **ret, Error *error);
