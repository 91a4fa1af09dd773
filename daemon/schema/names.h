#pragma once

/* How the table's names, and an instance, are spelt on D-Bus and on the command line. */

#include "base/error.h"

#define PORT_DEFAULT 10049

#define BUS_OBJECT "/org/browseruse/Instance1"
#define BUS_INTERFACE "org.browseruse.Instance1"

int port_parse(const char *text, unsigned *ret, Error *error);

char *bus_name(unsigned port);
char *bus_error_name(ErrorCode code);

char *name_to_camel(const char *name); /* get_config: GetConfig */
char *name_to_kebab(const char *name); /* get_config: get-config; timeoutMs: timeout-ms */
char *name_to_snake(const char *name); /* GetConfig, get-config: get_config */
