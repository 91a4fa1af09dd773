#include "client/help.h"

#include <ctype.h>
#include <stdio.h>

#include "schema/describe.h"
#include "schema/names.h"

static const char introduction[] = "Usage: browserusectl [OPTIONS] VERB [ARGUMENTS]\n"
                                   "\n"
                                   "Drives a real browser: open a page, pick a ref from its snapshot, act on it.\n"
                                   "\n"
                                   "  browserusectl open example.org\n"
                                   "  browserusectl click e2\n";

const HelpRow help_general_options[] = {
        { "--port N", "The instance (default: $BROWSERUSE_PORT, or 10049)" },
        { "--id TASK", "The task (default: $BROWSERUSE_ID, or \"default\")" },
        { "--json", "Print the reply as a JSON envelope" },
        { "--system", "Call a system instance, on the system bus" },
        { "-H, --host HOST", "Call a system instance on [USER@]HOST, through ssh" },
        { "--help", "Explain the program, or after a verb that verb" },
        { "--version", "Show the version" },
        {},
};

const char *const help_headings[] = { "Verbs", "Tasks and pages", "Acting", "The instance", nullptr };

#define TERM_WIDTH 28
#define LINE_WIDTH 100

/* Prints a term, and beside it its meaning, broken into lines between words. */
static void print_row(const char *term, const char *meaning) {
        int column = printf("  %-*s", TERM_WIDTH, term), margin = 2 + TERM_WIDTH;

        for (const char *word = meaning; *word; word += strspn(word, " ")) {
                int length = (int) strcspn(word, " ");

                if (column + 1 + length > LINE_WIDTH || (word == meaning && column > margin))
                        column = printf("\n%*s", margin, "") - 1;
                column += printf(" %.*s", length, word);
                word += length;
        }
        putchar('\n');
}

static void add_place(Text *text, const Param *params, const char *const *place) {
        const Param *param = param_find(params, *place);
        bool optional = !param || !param->required;
        _cleanup_free_ char *name = name_to_kebab(*place);

        for (char *p = name; *p; p++)
                *p = (char) toupper(*p);
        text_printf(text, " %s%s%s%s", optional ? "[" : "", streq(*place, "accept") ? "accept|dismiss" : name,
                    param && param->type == PARAM_STRINGS ? "..." : "", optional ? "]" : "");
}

char *help_synopsis(const Verb *verb) {
        _cleanup_free_ Param *params = verb_params(verb);
        _cleanup_free_ char *name = name_to_kebab(verb->name);
        Text text = {};

        text_add(&text, name);
        for (const char *const *place = verb->positional; place && *place; place++)
                add_place(&text, params, place);
        return text_take(&text);
}

const char *help_heading(const Verb *verb) {
        if (!verb->command)
                return "Verbs";
        if (verb->command->scope == SCOPE_ACT)
                return "Acting";
        return verb->command->scope == SCOPE_INSTANCE ? "The instance" : "Tasks and pages";
}

static void print_summary(const Verb *verb) {
        _cleanup_free_ char *line = help_synopsis(verb);

        print_row(line, verb->summary);
}

static void print_verbs() {
        Verb verb;

        for (const char *const *heading = help_headings; *heading; heading++) {
                printf("\n%s:\n", *heading);
                for (size_t i = 0; verb_at(i, &verb); i++)
                        if (streq(help_heading(&verb), *heading))
                                print_summary(&verb);
        }
}

static void print_profile_verbs() {
        Verb verb;

        puts("Verbs for profiles:");
        for (size_t i = 0; verb_at(i, &verb); i++)
                if (startswith(verb.name, "profile") || streq(verb.name, "login"))
                        print_summary(&verb);
        puts("\nprofile list is the same as profiles. To use a named profile: browserusectl open URL --profile NAME");
}

char *help_option(const Param *param) {
        static const char *const placeholders[] = {
                [PARAM_STRING] = " TEXT",  [PARAM_BOOLEAN] = "",     [PARAM_INTEGER] = " N", [PARAM_NUMBER] = " N",
                [PARAM_STRINGS] = " TEXT", [PARAM_OBJECT] = " JSON", [PARAM_LIST] = " JSON",
        };
        _cleanup_free_ char *name = name_to_kebab(param->name);

        return xasprintf("--%s%s%s", param->type == PARAM_BOOLEAN ? "[no-]" : "", name, placeholders[param->type]);
}

static void print_option(const Param *param) {
        _cleanup_free_ char *option = help_option(param), *meaning = param_describe(param);
        _cleanup_free_ char *text = xasprintf("%s%s", meaning, param->type == PARAM_STRINGS ? " Can be repeated." : "");

        print_row(option, text);
        if (streq(param->name, "headless"))
                print_row("--headful", "The same as --no-headless.");
}

static void print_verb(const Verb *verb) {
        _cleanup_free_ Param *params = verb_params(verb);
        _cleanup_free_ char *line = help_synopsis(verb);

        printf("Usage: browserusectl %s [OPTIONS]\n\n%s.\n", line, verb->summary);
        if (strv_index(verb->positional, "target") >= 0)
                puts("TARGET is a ref from a snapshot, such as e12, or else a CSS selector.");
        puts("\nOptions:");
        for (const Param *param = params; param->name; param++)
                print_option(param);
        puts("\nFor --port, --id and --json, see browserusectl --help.");
}

void help_print(const Verb *verb) {
        if (verb) {
                print_verb(verb);
                return;
        }
        fputs(introduction, stdout);
        print_verbs();
        puts("\nOptions:");
        for (const HelpRow *row = help_general_options; row->term; row++)
                print_row(row->term, row->meaning);
        puts("\nExit status: 0 done, 1 the command failed, 2 wrong usage, 3 no instance.");
}

int help_explain(const char *subject, Error *error) {
        Verb verb;

        if (!subject || streq(subject, "act"))
                help_print(nullptr);
        else if (streq(subject, "profile"))
                print_profile_verbs();
        else if (verb_find(subject, &verb, error) >= 0)
                help_print(&verb);
        else
                return -ERROR_INVALID_PARAMS;
        return 0;
}
