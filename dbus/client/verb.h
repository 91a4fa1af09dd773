#pragma once

/* A verb is a row of the command table, or one of the client's own, which are listed in verb.c. Both are described
 * in the same terms, so that parsing and help exist once. */

#include "client/client.h"
#include "schema/schema.h"

typedef struct Verb Verb;

struct Verb {
        const char *name;
        const char *summary;
        const char *const *positional;
        const Param *params;         /* up to one without a name; may be nullptr */
        const char *const *borrowed; /* the commands whose parameters it also takes */
        const Command *command;      /* nullptr for the client's own */

        /* Returns 0 with an envelope to print in *reply, or without one if it has done its own printing. */
        int (*run)(Client *client, const Verb *verb, json_t *params, char **reply);
};

/* Gives the client's own verbs, then those of the table; false after the last. */
bool verb_at(size_t index, Verb *ret);

/* Accepts - for _. */
int verb_find(const char *word, Verb *ret, Error *error);

/* All that it takes, own and borrowed, in a new list that ends with a parameter without a name. */
[[gnu::returns_nonnull]] Param *verb_params(const Verb *verb);
const Param *param_find(const Param *params, const char *name);

/* Opens a file for the next call, and adds its {name, fd} to a list. */
int verb_hand_over_file(Client *client, const char *path, json_t *files);
