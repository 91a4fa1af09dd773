#pragma once

/* The table in words, for help and for the reference. */

#include "schema/schema.h"

const char *param_type_name(ParamType type);

/* Its summary, values and default, in whole sentences. */
char *param_describe(const Param *param);
