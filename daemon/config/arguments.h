#pragma once

#include "base/error.h"

/* Splits extraArgs into a Strv as a shell would, without expansion. Refuses the switches that other settings own. */
int arguments_parse(const char *text, void *list, Error *error);
