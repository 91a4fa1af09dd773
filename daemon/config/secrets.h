#pragma once

/* Secrets are declared in sections [secret NAME]. Their values are never part of the configuration: they are read when
 * they are needed, and base/redact.h learns them. */

#include "config/config.h"
#include "config/ini.h"

/* Takes an entry of such a section. Returns 0 if it is of another. */
int secrets_declare(Config *config, const char *section, const IniEntry *entry, Error *error);
/* After the last entry. */
int secrets_check(const Config *config, Error *error);
/* Reads those that can be read, so that they are masked before their first use. */
void secrets_learn(const Config *config);

/* Fails with INVALID_PARAMS if there is none of that name. */
int secret_check_name(const Config *config, const char *name, Error *error);
/* The value, for a document of this origin; else POLICY_DENIED. */
int secret_read(const Config *config, const char *name, const char *origin, char **ret, Error *error);
