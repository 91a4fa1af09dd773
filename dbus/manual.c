/* Writes the options and verbs of browserusectl(1), in roff. */

#include <stdio.h>

#include "client/help.h"
#include "schema/describe.h"

/* Whatever the text holds stays text, and what a reader copies from it is ASCII. */
static void put_line(const char *text) {
        static const char special[] = "\\-'`^~\"";
        static const char *const escapes[] = { "\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti", "\\(dq" };

        fputs("\\&", stdout);
        for (const char *p = text; *p; p++) {
                const char *found = strchr(special, *p);

                if (found)
                        fputs(escapes[found - special], stdout);
                else
                        putchar(*p);
        }
        putchar('\n');
}

static void put_item(const char *term, const char *meaning) {
        fputs(".TP\n.B ", stdout);
        put_line(term);
        put_line(meaning);
}

static void put_param(const Param *param) {
        _cleanup_free_ char *option = help_option(param), *meaning = param_describe(param);

        put_item(option, meaning);
}

static bool verb_takes(const Verb *verb, const Param *param) {
        _cleanup_free_ Param *params = verb_params(verb);
        const Param *own = param_find(params, param->name);

        return own && streq(own->summary, param->summary);
}

/* Whether all verbs under a heading take it. Those are listed once. */
static bool is_shared(const char *heading, const Param *param) {
        Verb verb;

        for (size_t i = 0; verb_at(i, &verb); i++)
                if (streq(help_heading(&verb), heading) && !verb_takes(&verb, param))
                        return false;
        return true;
}

static void put_params(const Verb *verb, bool shared) {
        _cleanup_free_ Param *params = verb_params(verb);
        const char *opening = shared ? "Each of these verbs takes:\n.RS\n" : ".RS\n";

        for (const Param *param = params; param->name; param++)
                if (is_shared(help_heading(verb), param) == shared) {
                        fputs(TAKE(opening, ""), stdout);
                        put_param(param);
                }
        if (isempty(opening))
                puts(".RE");
}

static void put_verb(const Verb *verb) {
        _cleanup_free_ char *synopsis = help_synopsis(verb), *summary = xasprintf("%s.", verb->summary);

        put_item(synopsis, summary);
        put_params(verb, false);
}

static void put_section(const char *heading) {
        bool is_first = true;
        Verb verb;

        printf(".SS %s\n", heading);
        for (size_t i = 0; verb_at(i, &verb); i++) {
                if (!streq(help_heading(&verb), heading))
                        continue;
                if (TAKE(is_first, false))
                        put_params(&verb, true);
                put_verb(&verb);
        }
}

int main() {
        puts(".SH OPTIONS");
        for (const HelpRow *row = help_general_options; row->term; row++)
                put_item(row->term, row->meaning);
        puts(".SH COMMANDS");
        for (const char *const *heading = help_headings; *heading; heading++)
                put_section(*heading);
        return EXIT_SUCCESS;
}
