#pragma once

/* What a caller may make the browser reach. Refusals are POLICY_DENIED, and malformed input is INVALID_PARAMS. */

#include "config/config.h"

/* Checks an address to navigate to. The result is the address to give the browser: exactly what was checked. */
int policy_check_url(const Config *config, const char *url, char **ret, Error *error);

/* Checks an address that the browser is about to load, wherever it came from. */
int policy_check_request(const Config *config, const char *url, Error *error);

/* Checks a file to upload. The result is its path with links resolved. */
int policy_check_upload(const Config *config, const char *path, char **ret, Error *error);
/* The same for a file that a client has handed over, which may lie anywhere but in a profile. */
int policy_check_descriptor(const Config *config, int fd, Error *error);

/* Checks a host, as host_parse() or a browser spells it, against the link-local ranges, denyHosts and allowHosts. */
int policy_check_host(const Config *config, const char *host, Error *error);
/* Whether allowHosts or denyHosts is set. */
bool policy_lists_hosts(const Config *config);
/* Whether the host's certificate is accepted though it does not verify. */
bool policy_trusts_host(const Config *config, const char *host);
