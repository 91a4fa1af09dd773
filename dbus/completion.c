/* Writes the table from which the shells complete browserusectl. packaging/completion/offers.awk reads it.
 *
 * A row is a verb, a place, a word that may stand there, and its meaning, between tabs. The verb is empty for what
 * needs none. The place is an operand's number, "*" for any operand, "-" for an option, or the option whose value it
 * is. The word "/" stands for the names of files, and an empty word for free text. */

#include <stdio.h>

#include "base/strv.h"
#include "client/help.h"
#include "schema/names.h"

static void put_row(const char *verb, const char *place, const char *word, const char *meaning) {
        printf("%s\t%s\t%s\t%s\n", verb, place, word, meaning);
}

static void put_name(const char *verb, const char *place, const Verb *named) {
        _cleanup_free_ char *name = name_to_kebab(named->name);

        name[strcspn(name, " ")] = '\0';
        put_row(verb, place, name, strchr(named->name, ' ') ? "" : named->summary);
}

static void put_values(const char *verb, const char *place, const Param *param) {
        bool is_path = STR_IN_SET(param->name, "output", "paths", "userDataDir", "sourceUserDataDir");
        Verb other;

        put_row(verb, place, is_path ? "/" : "", "");
        STRV_FOREACH(value, streq(param->name, "accept") ? STRV("accept", "dismiss") : param->values)
                put_row(verb, place, value, "");
        for (size_t i = 0; streq(param->name, "verb") && verb_at(i, &other); i++)
                put_name(verb, place, &other);
}

static void put_option(const char *verb, const Param *param) {
        _cleanup_free_ char *name = name_to_kebab(param->name);
        _cleanup_free_ char *option = xasprintf("--%s", name), *negation = xasprintf("--no-%s", name);

        put_row(verb, "-", option, param->summary);
        if (param->type == PARAM_BOOLEAN)
                put_row(verb, "-", negation, "");
        else
                put_values(verb, option, param);
        if (streq(name, "headless"))
                put_row(verb, "-", "--headful", "The same as --no-headless");
        if (streq(name, "output"))
                put_values(verb, "-o", param);
}

static void put_verb(const Verb *verb) {
        _cleanup_free_ Param *params = verb_params(verb);
        _cleanup_free_ char *name = name_to_kebab(verb->name);
        const char *space = strchr(name, ' ');
        _cleanup_free_ char *first_word = space ? xstrndup(name, space - name) : nullptr;

        put_name("", "1", verb);
        if (space)
                put_row(first_word, "1", space + 1, verb->summary);
        for (const Param *param = params; param->name; param++)
                put_option(name, param);
        for (size_t i = 0; verb->positional && verb->positional[i]; i++) {
                const Param *param = param_find(params, verb->positional[i]);
                _cleanup_free_ char *number = xasprintf("%zu", i + 1);

                if (param)
                        put_values(name, param->type == PARAM_STRINGS ? "*" : number, param);
        }
}

/* Its term is as in "-H, --host HOST". */
static void put_general_option(const HelpRow *row) {
        _cleanup_free_ char *term = xstrdup(row->term);
        bool takes_value = strchr(strstr(term, "--"), ' ');

        for (const char *word = strtok(term, ", "); startswith(word, "-"); word = strtok(nullptr, ", ")) {
                put_row("", "-", word, row->meaning);
                if (takes_value)
                        put_row("", word, "", "");
        }
}

int main() {
        Verb verb;

        for (const HelpRow *row = help_general_options; row->term; row++)
                put_general_option(row);
        for (size_t i = 0; verb_at(i, &verb); i++)
                put_verb(&verb);
        return EXIT_SUCCESS;
}
