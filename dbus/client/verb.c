#include "client/verb.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/strv.h"
#include "base/suggest.h"
#include "client/doctor.h"
#include "client/help.h"
#include "client/launch.h"
#include "client/list.h"
#include "client/mcp.h"
#include "client/output.h"
#include "client/server.h"
#include "client/state.h"
#include "client/view.h"
#include "schema/names.h"

/* Linux passes at most 253 descriptors in one message. */
#define FILES_MAX 250

/* Finds wrong usage before anything is started or sent. */
static int check(Client *client, const char *method, json_t *params) {
        _cleanup_json_ json_t *copy = json_copy(params);
        const Command *command;

        return schema_validate(method, copy, &command, &client->error);
}

int verb_hand_over_file(Client *client, const char *path, json_t *files) {
        /* Without O_NONBLOCK, opening a named pipe would hang. */
        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0)
                return client_fail(client, ERROR_INVALID_PARAMS, "Cannot read %s: %m.", path);
        if (!S_ISREG(st.st_mode))
                return client_fail(client, ERROR_INVALID_PARAMS, "%s is not a regular file.", path);
        json_array_append_new(files, json_pack("{ss sI}", "name", basename(path), "fd", (json_int_t) client->n_files));
        *ARRAY_APPEND(client->files, client->n_files) = TAKE_FD(fd);
        return 0;
}

/* Whoever names a file here can read it, which the daemon could not tell from a path. */
static int hand_over_files(Client *client, json_t *params) {
        _cleanup_json_ json_t *files = json_array();
        json_t *paths = json_object_get(params, "paths");

        if (json_array_size(paths) > FILES_MAX)
                return client_fail(client, ERROR_INVALID_PARAMS, "One call takes at most %d files.", FILES_MAX);
        JSON_FOREACH(path, paths) {
                int r = verb_hand_over_file(client, json_string_value(path), files);
                if (r < 0)
                        return r;
        }
        if (json_object_del(params, "paths") == 0)
                json_object_set(params, "files", files);
        return 0;
}

/* Takes the option out of the parameters. A picture is in the format that its name says. */
static char *take_output(const Command *command, json_t *params) {
        char *path = xstrdup(json_get_string(params, "output"));
        const char *extension = path ? strrchr(path, '.') : nullptr;

        json_object_del(params, "output");
        if (streq(command->name, "screenshot") && extension &&
            (strcasecmp(extension, ".jpg") == 0 || strcasecmp(extension, ".jpeg") == 0) &&
            !json_object_get(params, "format"))
                json_set_string(params, "format", "jpeg");
        return path;
}

static int run_command(Client *client, const Verb *verb, json_t *params, char **reply) {
        const char *method = verb->command->scope == SCOPE_ACT ? "act" : verb->command->name;
        _cleanup_free_ char *output = take_output(verb->command, params);

        if (verb->command->scope == SCOPE_ACT)
                json_set_string(params, "kind", verb->name);

        int r = check(client, method, params);
        if (r >= 0 && command_find_param(verb->command, "files"))
                r = hand_over_files(client, params);
        if (r < 0)
                return r;
        return output ? output_call(client, method, params, output, reply) : client_call(client, method, params, reply);
}

/* Profiles are looked after before any page is opened, when no instance may be running yet. */
static int run_launching(Client *client, const Verb *verb, json_t *params, char **reply) {
        if (check(client, verb->command->name, params) < 0)
                return -ERROR_INVALID_PARAMS;

        int r = launch_and_connect(client);
        return r < 0 ? r : run_command(client, verb, params, reply);
}

/* The window belongs on the caller's screen, of which the daemon may know nothing. */
static int run_login(Client *client, const Verb *verb, json_t *params, char **reply) {
        if (!json_object_get(params, "environment") && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY"))) {
                json_t *environment = json_array();

                STRV_FOREACH(name, STRV("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"))
                        json_array_append_new(environment, json_sprintf("%s=%s", name, getenv(name) ?: ""));
                json_object_set_new(params, "environment", environment);
        }
        return run_launching(client, verb, params, reply);
}

/* Takes a member out of a good reply, for a script to use bare. With --json, or after a failure, the reply stays. */
static char *take_member(const Client *client, char **reply, const char *key) {
        if (client->json || !reply_is_ok(*reply))
                return nullptr;

        _cleanup_json_ json_t *envelope = json_loads(*reply, 0, nullptr);
        free(TAKE_PTR(*reply));
        return xstrdup(json_get_text(json_object_get(envelope, "data"), key));
}

/* The daemon is asked, since only it knows whether the port is its own. */
static int run_token(Client *client, const Verb *verb, json_t *params, char **reply) {
        int r = run_launching(client, verb, params, reply);
        _cleanup_free_ char *token = r < 0 ? nullptr : take_member(client, reply, "token");

        if (token)
                puts(token);
        return r;
}

static int run_view(Client *client, const Verb *verb, json_t *params, char **reply) {
        int r = run_launching(client, verb, params, reply);
        _cleanup_free_ char *link = r < 0 ? nullptr : take_member(client, reply, "url");

        if (link) {
                view_open(client, link);
                puts(link);
        }
        return r;
}

static int run_storage(Client *client, const Verb *verb, json_t *params, char **reply) {
        const char *action = json_get_string(params, "action");
        bool imports = streq(action, "import"), exports = streq(action, "export");
        _cleanup_free_ char *path = imports || exports ? xstrdup(json_get_string(params, "key")) : nullptr;

        if (path)
                json_object_del(params, "key");

        int r = imports && path ? state_load(client, path, params) : 0;
        if (r >= 0)
                r = run_command(client, verb, params, reply);
        return r >= 0 && exports ? state_save(client, path, reply) : r;
}

static int run_call(Client *client, const Verb *verb, json_t *params, char **reply) {
        if (!json_get_string(params, "method"))
                return client_fail(client, ERROR_INVALID_PARAMS, "call needs a method, such as: call list_tasks");
        return client_call(client, json_get_string(params, "method"), json_object_get(params, "params"), reply);
}

/* The parameters that one command takes. */
static json_t *pick(json_t *params, const char *method) {
        json_t *picked = json_object(), *value;
        const char *key;

        json_object_foreach(params, key, value)
                if (command_find_param(command_find(method), key))
                        json_object_set(picked, key, value);
        return picked;
}

static int run_open(Client *client, const Verb *verb, json_t *params, char **reply) {
        _cleanup_json_ json_t *start = pick(params, "start"), *snapshot = pick(params, "snapshot");
        bool has_choices = json_object_size(start) > !!json_object_get(start, "timeoutMs");

        if (check(client, "start", start) < 0 || check(client, "snapshot", snapshot) < 0)
                return -ERROR_INVALID_PARAMS;

        int r = launch_and_connect(client);
        if (r < 0)
                return r;

        /* The task usually exists, and then this is the only call. */
        if (!has_choices) {
                r = client_call(client, "snapshot", snapshot, reply);
                if (r < 0 ||
                    !(reply_is_refusal(*reply, ERROR_TASK_NOT_FOUND) || reply_is_refusal(*reply, ERROR_BROWSER_GONE)))
                        return r;
        }

        r = client_call(client, "start", start, reply);
        if (r < 0 || !(reply_is_ok(*reply) || reply_is_refusal(*reply, ERROR_TASK_EXISTS)))
                return r;
        if (has_choices && !reply_is_ok(*reply))
                fputs("The task is already open, so the options for starting it had no effect.\n", stderr);
        return client_call(client, "snapshot", snapshot, reply);
}

static int run_help(Client *client, const Verb *verb, json_t *params, char **reply) {
        _cleanup_(text_clear) Text subject = {};

        JSON_FOREACH(word, json_object_get(params, "verb"))
                text_printf(&subject, "%s%s", subject.length ? " " : "", json_string_value(word));
        return help_explain(subject.data, &client->error);
}

static const Verb own_verbs[] = {
        {
                .name = "open",
                .summary = "Go to an address and show its snapshot, starting the instance and the task if need be",
                .positional = STRV("url"),
                .borrowed = STRV("start", "snapshot"),
                .run = run_open,
        },
        {
                .name = "call",
                .summary = "Call any method with its parameters in JSON",
                .positional = STRV("method", "params"),
                .params = (const Param[]){ { "method", PARAM_STRING, "Such as act or snapshot", .required = true },
                                           { "params", PARAM_OBJECT, .summary = "Its parameters" },
                                           {} },
                .run = run_call,
        },
        {
                .name = "mcp",
                .summary = "Serve the Model Context Protocol on stdin and stdout, with a task of its own",
                .params = (const Param[]){ { "allTools", PARAM_BOOLEAN, .summary = "Offer every task command" }, {} },
                .borrowed = STRV("start"),
                .run = mcp_run,
        },
        {
                .name = "list",
                .summary = "Show all running instances, with their browsers, profiles and tasks",
                .run = list_run,
        },
        {
                .name = "server",
                .summary = "Start, stop or look at the instance, through systemd where its unit is installed",
                .positional = STRV("action"),
                .params = server_params,
                .run = server_run,
        },
        {
                .name = "doctor",
                .summary = "Check all that the instance needs, and name the fix for each problem",
                .run = doctor_run,
        },
        {
                .name = "help",
                .summary = "List the verbs, or explain one",
                .positional = STRV("verb"),
                .params = (const Param[]){ { "verb", PARAM_STRINGS, .summary = "The verb to explain" }, {} },
                .run = run_help,
        },
};

/* Commands of the table that go by another name here, or need more than the call. */
static const struct {
        const char *method, *name;
        int (*run)(Client *client, const Verb *verb, json_t *params, char **reply);
} adapted[] = {
        { "login", "login", run_login },
        { "storage", "storage", run_storage },
        { "get_token", "token", run_token },
        { "view", "view", run_view },
        { "list_profiles", "profiles", run_launching },
        { "clone_profile", "profile clone", run_launching },
        { "delete_profile", "profile delete", run_launching },
};

bool verb_at(size_t index, Verb *ret) {
        if (index >= ELEMENTSOF(own_verbs) + n_commands)
                return false;
        if (index < ELEMENTSOF(own_verbs)) {
                *ret = own_verbs[index];
                return true;
        }

        const Command *command = &commands[index - ELEMENTSOF(own_verbs)];
        *ret = (Verb){ command->name, command->summary, command->positional, command->params,
                       nullptr,       command,          run_command };
        for (size_t i = 0; i < ELEMENTSOF(adapted); i++)
                if (streq(command->name, adapted[i].method)) {
                        ret->name = adapted[i].name;
                        ret->run = adapted[i].run;
                }
        return true;
}

static int fail_unknown(const char *word, Error *error) {
        _cleanup_free_ char *quoted = quote(word), *name = name_to_kebab(word);
        _cleanup_(strv_clear) Strv names = {};
        Verb verb;

        if (streq(word, "profile") || startswith(word, "profile "))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "profile needs list, clone or delete after it. See browserusectl profile --help.");
        if (strv_index(server_params[0].values, word) >= 0)
                return error_set(error, ERROR_INVALID_PARAMS, "Unknown verb %s. Did you mean server %s?", quoted, word);
        for (size_t i = 0; verb_at(i, &verb); i++)
                strv_take(&names, name_to_kebab(verb.name));

        _cleanup_free_ char *hint = suggest(name, strv_view(&names));
        return error_set(error, ERROR_INVALID_PARAMS, "Unknown verb %s. %s", quoted, hint);
}

int verb_find(const char *word, Verb *ret, Error *error) {
        _cleanup_free_ char *name = name_to_snake(streq(word, "profile list") ? "profiles" : word);

        for (size_t i = 0; verb_at(i, ret); i++)
                if (streq(ret->name, name) || (ret->command && streq(ret->command->name, name)))
                        return 0;
        return fail_unknown(word, error);
}

const Param *param_find(const Param *params, const char *name) {
        for (; params && params->name; params++)
                if (streq(params->name, name))
                        return params;
        return nullptr;
}

static void add_params(Param **list, size_t *n, const Param *params) {
        static const Param output = { "output", PARAM_STRING, .summary = "Write to this file; also -o FILE" };

        for (; params && params->name; params++)
                if (!param_find(*list, params->name)) {
                        (*list)[*n - 1] = streq(params->name, "fd") ? output : *params;
                        *ARRAY_APPEND(*list, *n) = (Param){};
                }
}

Param *verb_params(const Verb *verb) {
        Param *list = nullptr;
        size_t n = 0;

        *ARRAY_APPEND(list, n) = (Param){};
        add_params(&list, &n, verb->params);
        STRV_FOREACH(method, verb->borrowed)
                add_params(&list, &n, command_find(method)->params);
        return list;
}
