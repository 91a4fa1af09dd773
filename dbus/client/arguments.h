#pragma once

#include "client/verb.h"

typedef struct Arguments {
        Verb verb; /* without a name if none was given */
        json_t *params;
        bool help, version;
} Arguments;

void arguments_clear(Arguments *arguments);

/* Reads the environment and the command line, after the program's name. The general options go into the client, and
 * may stand before or after the verb. */
int arguments_parse(Arguments *arguments, Client *client, char **words);
