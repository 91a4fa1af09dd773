#pragma once

#include "client/verb.h"

/* Explains a verb, or with nullptr the program. */
void help_print(const Verb *verb);
/* The same by name, which may also be the first of two words. */
int help_explain(const char *subject, Error *error);

/* The pieces of the help, from which the manual page and the completions are made too. */

typedef struct HelpRow {
        const char *term, *meaning;
} HelpRow;

extern const HelpRow help_general_options[]; /* up to one without a term */
extern const char *const help_headings[];    /* up to nullptr */

const char *help_heading(const Verb *verb);
char *help_synopsis(const Verb *verb);
/* Such as "--[no-]settle" or "--max-chars N". */
char *help_option(const Param *param);
