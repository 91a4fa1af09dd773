#pragma once

/* Files that commands make. */

#include "base/request.h"
#include "config/config.h"

/* Writes to the descriptor of OUTPUT_PARAM, or else to a new file in the instance's directory, whose oldest files
 * make room. Puts bytes and, for a new file, its path into the reply. The name is a pattern such as "page.pdf". */
int output_save(Request *request, const Config *config, const char *name, const char *bytes, size_t n);

/* Fails if fd is given and cannot be written to as a file. */
int output_check(Request *request);
/* Copies a file to the descriptor, which has been checked. */
int output_copy(Request *request, const char *path);
