/* Writes the command table out as the documented introspection XML, or as the reference page. `make reference` runs
 * this, and a test checks that the committed files are current. */

#include <stdio.h>

#include "members.h"
#include "schema/describe.h"
#include "schema/names.h"

#define NOTICE "<!-- Written by `make reference` from daemon/schema/table/. -->\n"
#define TARGET_RULE "A target is given in one way: ref; role and name, with nth; selector; or x and y."

#define FOREACH_COMMAND(command) for (const Command *command = commands; (command) < commands + n_commands; (command)++)

static bool same_param(const Param *a, const Param *b) {
        return b && streq(a->summary, b->summary);
}

static bool is_common_to_acts(const Param *param) {
        FOREACH_COMMAND(command)
                if (command->scope == SCOPE_ACT && !same_param(param, command_find_param(command, param->name)))
                        return false;
        return true;
}

static bool takes_target(const Command *command) {
        return command_find_param(command, "nth");
}

/* All but a command's own parameters are listed once. */
typedef enum Section {
        SECTION_OWN,
        SECTION_TARGET,
        SECTION_ALL_ACTS,
        SECTION_ALL_COMMANDS,
} Section;

static Section section_of(const Command *command, const Param *param) {
        if (same_param(param, command_find_param(commands, "timeoutMs")))
                return SECTION_ALL_COMMANDS;
        if (takes_target(command) && STR_IN_SET(param->name, "ref", "role", "name", "nth", "selector", "x", "y"))
                return SECTION_TARGET;
        return command->scope == SCOPE_ACT && is_common_to_acts(param) ? SECTION_ALL_ACTS : SECTION_OWN;
}

/* What would be markup, in XML or in a Markdown table, becomes a character reference. A comment may hold no "--". */
static void put_escaped(const char *text) {
        for (const char *p = text; *p; p++)
                if (strchr("<&|*", *p) || (p[0] == '-' && p[1] == '-'))
                        printf("&#%d;", *p);
                else
                        putchar(*p);
}

static void put_params(const Command *command, Section section, bool markdown) {
        const char *header = markdown ? "\n| Parameter | Type | Meaning |\n|---|---|---|\n" : "";

        for (const Param *param = command->params; param->name; param++) {
                _cleanup_free_ char *meaning = param_describe(param);

                if (section_of(command, param) != section)
                        continue;
                fputs(TAKE(header, ""), stdout);
                printf(markdown ? "| `%s` | %s | " : "        %s (%s): ", param->name, param_type_name(param->type));
                put_escaped(meaning);
                puts(markdown ? " |" : "");
        }
}

static void put_command(const Command *command, bool markdown) {
        printf(markdown ? "\n### %s\n\n" : "      %s: ", command->name);
        put_escaped(command->summary);
        puts(!takes_target(command) ? "." : markdown ? ". Takes a [target](#targets)." : ". Takes a target.");
        put_params(command, SECTION_OWN, markdown);
}

static void put_acts(bool markdown) {
        printf("%sActs on the task's current tab. The parameter kind says how. Every kind takes:\n",
               markdown ? "" : "      ");
        put_params(command_find_kind("click"), SECTION_ALL_ACTS, markdown);
        FOREACH_COMMAND(command)
                if (command->scope == SCOPE_ACT)
                        put_command(command, markdown);
}

static void put_markdown() {
        puts(NOTICE
             "\n# Commands\n\n"
             "The same commands are reached over [D-Bus](dbus.md) and [HTTP](http.md), and by [browserusectl](cli.md); "
             "[MCP](mcp.md#tools) offers those for pages. Each of them takes:");
        put_params(commands, SECTION_ALL_COMMANDS, true);
        puts("\n## Targets\n\n" TARGET_RULE);
        put_params(command_find_kind("click"), SECTION_TARGET, true);
        puts("\n## Task commands");
        FOREACH_COMMAND(command)
                if (command->scope != SCOPE_ACT && command->scope != SCOPE_INSTANCE)
                        put_command(command, true);
        puts("\n## act\n");
        put_acts(true);
        puts("\n## Instance commands");
        FOREACH_COMMAND(command)
                if (command->scope == SCOPE_INSTANCE)
                        put_command(command, true);
}

#define ARG(name, type, direction) "      <arg name=\"" name "\" type=\"" type "\" direction=\"" direction "\"/>\n"

/* Ends the comment that documents it. */
static void put_method(const char *name, const char *arguments) {
        _cleanup_free_ char *member = name_to_camel(name);

        printf("    -->\n    <method name=\"%s\">\n%s    </method>\n", member, arguments);
}

static void put_xml() {
        static const char task_arguments[] =
                ARG("task", "s", "in") ARG("params", "a{sv}", "in") ARG("data", "a{sv}", "out");

        puts("<!DOCTYPE node PUBLIC \"-//freedesktop//DTD D-BUS Object Introspection 1.0//EN\"\n"
             " \"http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd\">\n" NOTICE "<node name=\"" BUS_OBJECT
             "\">\n  <!--\n"
             "      One instance: a browser and the tasks in it. Errors are org.browseruse.Error.StaleElement and so\n"
             "      on, and their message opens with [not-started], [completed] or [unknown]. Every command takes:");
        put_params(commands, SECTION_ALL_COMMANDS, false);
        puts("      " TARGET_RULE);
        put_params(command_find_kind("click"), SECTION_TARGET, false);
        puts("  -->\n  <interface name=\"" BUS_INTERFACE "\">");

        puts("    <!--\n      Runs any command. Takes {id, method, params} and gives {ok, data} or {ok, error}, in "
             "JSON.");
        put_method("call", ARG("request", "s", "in") ARG("reply", "s", "out"));
        puts("    <!--\n      The same as Call, with open files, to which the parameters refer by position.");
        put_method("call_with_files", ARG("request", "s", "in") ARG("files", "ah", "in") ARG("reply", "s", "out"));
        puts("    <!--");
        put_acts(false);
        put_method("act", task_arguments);
        FOREACH_COMMAND(command)
                if (command->scope != SCOPE_ACT) {
                        puts("    <!--");
                        put_command(command, false);
                        put_method(command->name, command->scope == SCOPE_INSTANCE ? ARG("params", "a{sv}", "in")
                                                                                             ARG("data", "a{sv}", "out")
                                                                                   : task_arguments);
                }
        puts(xml_ending);
}

int main(int argc, char **argv) {
        if (argc != 2 || !STR_IN_SET(argv[1], "xml", "markdown")) {
                fputs("Usage: reference xml|markdown\n", stderr);
                return EXIT_FAILURE;
        }
        if (streq(argv[1], "xml"))
                put_xml();
        else
                put_markdown();
        return EXIT_SUCCESS;
}
