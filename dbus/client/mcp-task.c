/* The server's task, which comes to be with the first call, and again if it was lost. */

#include <unistd.h>

#include "base/files.h"
#include "client/launch.h"
#include "client/mcp.h"
#include "client/output.h"

#define CLOSE_TIMEOUT_MS 5000

static const char lost_notice[] = "The browser was closed or the task lay unused for long, so this ran in a new tab. "
                                  "Earlier refs are void: take a snapshot with a url.";

/* Some clients start their servers in /, which is nobody's project. */
static bool is_project_file(const char *path) {
        _cleanup_free_ char *here = realpath(".", nullptr);

        return here && !streq(here, "/") && path_is_within(path, here) && !strstr(path + strlen(here), "/.");
}

/* A page can talk a model into naming any file. What is not the project's is left to the daemon's policy. */
static int hand_over_files(Client *client, json_t *params) {
        _cleanup_json_ json_t *files = json_array(), *others = json_array();

        JSON_FOREACH(given, json_object_get(params, "paths")) {
                _cleanup_free_ char *path = realpath(json_string_value(given), nullptr);

                if (!path || !is_project_file(path))
                        json_array_append_new(others, path ? json_text(path) : json_incref(given));
                else if (verb_hand_over_file(client, path, files) < 0)
                        return -ERROR_INVALID_PARAMS;
        }
        json_object_set(params, "paths", others);
        json_object_set(params, "files", files);
        return 0;
}

static int prepare(McpTask *task, const char *tool, json_t *params) {
        Client *client = task->client;
        const Command *command;

        int r = schema_validate(tool, params, &command, &client->error);
        if (r < 0)
                return r;
        if (!mcp_tool_exists(tool, task->all_tools))
                return client_fail(client, ERROR_POLICY_DENIED, "%s is not among this server's tools.", tool);
        if (command == command_find_kind("upload"))
                return hand_over_files(client, params);
        /* Only a system instance itself can read its files. */
        if (client->system && !client->host && streq(tool, "screenshot"))
                return output_offer(client, params);
        return 0;
}

/* A step that is not well-formed is left for the daemon to explain. */
static int prepare_steps(McpTask *task, json_t *steps) {
        Error *error = &task->client->error;

        for (size_t i = 0; i < json_array_size(steps); i++) {
                json_t *step = json_array_get(steps, i), *params = json_object_get(step, "params");
                const char *method = json_get_string(step, "method");

                if (!params || json_is_null(params))
                        json_object_set_new(step, "params", json_object());
                if (method && prepare(task, method, json_object_get(step, "params")) < 0)
                        return error_set(error, error->code, "Step %zu: %s", i + 1, error->message);
        }
        return 0;
}

static bool is_missing(const char *reply) {
        return reply_is_refusal(reply, ERROR_TASK_NOT_FOUND) || reply_is_refusal(reply, ERROR_BROWSER_GONE);
}

static int call(McpTask *task, const char *tool, json_t *arguments, char **reply, bool *ret_was_lost) {
        Client *client = task->client;
        /* A snapshot would open a missing task by itself, without the user's choices. */
        bool assumes_task = task->started && !(task->is_choosy && streq(tool, "snapshot"));

        int r = launch_and_connect(client);
        if (r >= 0 && assumes_task)
                r = client_call(client, tool, arguments, reply);
        if (r < 0 || (assumes_task && !is_missing(*reply)))
                return r;

        /* A start that was cancelled may have got through. */
        task->attempted = true;
        r = client_call(client, "start", task->choices, reply);
        if (r < 0 || !(reply_is_ok(*reply) || reply_is_refusal(*reply, ERROR_TASK_EXISTS)))
                return r;
        *ret_was_lost = TAKE(task->started, true) && reply_is_ok(*reply);
        return client_call(client, tool, arguments, reply);
}

json_t *mcp_task_call(McpTask *task, const char *tool, json_t *arguments) {
        Client *client = task->client;
        _cleanup_free_ char *reply = nullptr;
        bool was_lost = false;

        int r = prepare(task, tool, arguments);
        if (r >= 0 && streq(tool, "batch"))
                r = prepare_steps(task, json_object_get(arguments, "steps"));
        if (r >= 0)
                r = call(task, tool, arguments, &reply, &was_lost);

        _cleanup_json_ json_t *envelope =
                r < 0 ? client_failure(client) : json_parse_repairing(reply, strlen(reply), nullptr);
        /* The daemon cancels the call of a caller that leaves, and no other. */
        if (client->outcome_unknown)
                client_disconnect(client);
        was_lost |= json_get_bool(json_object_get(envelope, "data"), "opened");

        json_t *result = mcp_result_new(client, tool, arguments, envelope, was_lost ? lost_notice : nullptr);
        client_reset(client);
        return result;
}

void mcp_task_close(McpTask *task) {
        _cleanup_json_ json_t *params = json_pack("{si}", "timeoutMs", CLOSE_TIMEOUT_MS);
        _cleanup_free_ char *reply = nullptr;

        if (task->attempted)
                client_call(task->client, "close", params, &reply);
}
