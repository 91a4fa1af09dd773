#pragma once

#include "client/verb.h"

/* Explains a verb, or with NULL the program. */
void help_print(const Verb *verb);
