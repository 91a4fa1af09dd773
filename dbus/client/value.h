#pragma once

/* From a word of the command line to the value of a parameter. */

#include "schema/schema.h"

/* Sets the parameter, or adds to it if it is a list of strings. JSON is read from stdin if the word is "-". */
int value_set(json_t *params, const Param *param, const char *word, Error *error);

bool value_is_ref(const char *word);

/* Completes an address as a browser's address bar would: example.org, localhost:3000. */
char *value_infer_scheme(const char *address);
