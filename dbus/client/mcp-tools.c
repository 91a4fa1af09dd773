/* The command table as tools. A model reads this list in every conversation, so it is kept short. */

#include "client/mcp.h"
#include "schema/json-schema.h"

static const char *const usual_tools[] = {
        "snapshot",          "act",     "batch",      "evaluate",  "read",    "screenshot",
        "get_browser_state", "new_tab", "switch_tab", "close_tab", "handoff", nullptr,
};

/* They stand for descriptors, which a model has none of. */
static const char *const unusable_params[] = { "fd", "files", nullptr };

/* The usual list leaves them out, though they work. */
static const char *const rare_params[] = { "refs", "depth", "settle", "quality", "clip", "index", nullptr };

/* The same, but for act. */
static const char *const act_only_params[] = { "role",     "name",           "nth",  "x", "y", "waitUntil",
                                               "expectJs", "expectSelector", nullptr };

/* The server looks after its task, and the instance is not one client's to manage. */
static bool is_offered(const Command *command, bool all) {
        return (command->scope == SCOPE_TASK || command->scope == SCOPE_PAGE) &&
               (all || strv_index(usual_tools, command->name) >= 0);
}

bool mcp_tool_exists(const char *name, bool all) {
        const Command *command = command_find(name);

        return command ? is_offered(command, all) : streq(name, "act");
}

const char *mcp_tool_explain_absence(const char *name) {
        if (command_find_kind(name))
                return "There is no such tool. Call act, with this name as its kind.";
        if (mcp_tool_exists(name, true))
                return "There is no such tool, unless the server is started with --all-tools.";
        if (command_find(name))
                return "There is no such tool: the server looks after its task, and the user after the instance.";
        return "There is no such tool. tools/list names them.";
}

static bool is_listed(const Param *param, bool all) {
        return strv_index(unusable_params, param->name) < 0 && (all || strv_index(rare_params, param->name) < 0);
}

/* Bounds are left to the daemon, whose refusal names them. */
static json_t *property_new(const Param *param) {
        json_t *property = json_schema_of_param(param);

        json_object_del(property, "minimum");
        json_object_del(property, "maximum");
        if (streq(param->name, "steps"))
                json_set_string(json_object_get(property, "items"), "type", "object");
        if (streq(param->name, "timeoutMs"))
                json_object_del(property, "description");
        return property;
}

static json_t *tool_new(const char *name, const char *description, json_t *properties, json_t *required) {
        if (json_array_size(required) == 0)
                json_decref(TAKE_PTR(required));
        return json_pack("{ss ss s{ss so so*}}", "name", name, "description", description, "inputSchema", "type",
                         "object", "properties", properties, "required", required);
}

static json_t *tool_of_command(const Command *command, bool all) {
        json_t *properties = json_object(), *required = json_array();

        for (const Param *param = command->params; param->name; param++) {
                if (is_listed(param, all) && (all || strv_index(act_only_params, param->name) < 0))
                        json_object_set_new(properties, param->name, property_new(param));
                if (param->required)
                        json_array_append_new(required, json_string(param->name));
        }
        return tool_new(command->name, command->summary, properties, required);
}

/* What the parameter means to each kind that takes it, if there is only one or they disagree; else nullptr. */
static char *describe_by_kind(const Param *param) {
        _cleanup_(text_clear) Text text = {};
        size_t n_kinds = 0;
        bool same = true;

        for (const Command *kind = commands; kind < commands + n_commands; kind++) {
                const Param *own = kind->scope == SCOPE_ACT ? command_find_param(kind, param->name) : nullptr;

                if (own && streq(own->summary, param->summary) && n_kinds++ > 0)
                        continue;
                if (own)
                        text_printf(&text, "%s%s: %s", text.length ? ". " : "", kind->name, own->summary);
                same &= !own || streq(own->summary, param->summary);
        }
        return !same || n_kinds == 1 ? text_take(&text) : nullptr;
}

static json_t *act_property_new(const Param *param) {
        _cleanup_free_ char *description = describe_by_kind(param);
        json_t *property = property_new(param);

        json_set_string(property, "description", description);
        /* A client that fills in defaults would send them to kinds that refuse them. */
        json_object_del(property, "default");
        return property;
}

/* One flat schema for all kinds, since many clients cannot take alternatives. */
static json_t *tool_of_acts(bool all) {
        json_t *kinds = json_array(), *properties = json_pack("{s{ss so}}", "kind", "type", "string", "enum", kinds);

        for (const Command *kind = commands; kind < commands + n_commands; kind++) {
                if (kind->scope != SCOPE_ACT)
                        continue;
                json_array_append_new(kinds, json_string(kind->name));
                for (const Param *param = kind->params; param->name; param++)
                        if (is_listed(param, all) && !json_object_get(properties, param->name))
                                json_object_set_new(properties, param->name, act_property_new(param));
        }
        json_set_string(json_object_get(properties, "paths"), "description",
                        "upload: Files under the working directory, or downloads");
        return tool_new("act",
                        "Act on the page, usually on a ref from a snapshot. Waits until the page settles, and returns "
                        "the snapshot lines that changed. fill replaces a field's text; type adds to it",
                        properties, json_pack("[s]", "kind"));
}

json_t *mcp_tools_list(bool all) {
        json_t *tools = json_pack("[o]", tool_of_acts(all));

        for (const Command *command = commands; command < commands + n_commands; command++)
                if (is_offered(command, all))
                        json_array_append_new(tools, tool_of_command(command, all));
        return tools;
}
