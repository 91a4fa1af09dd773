#pragma once

/* The table as JSON Schema, for OpenAPI and MCP. */

#include "schema/schema.h"

/* Its type, values, bounds, default and summary. */
json_t *json_schema_of_param(const Param *param);

/* The object of all its parameters. That of a kind of act includes "kind". */
json_t *json_schema_of_command(const Command *command);
