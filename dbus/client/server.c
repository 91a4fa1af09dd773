#include "client/server.h"

#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/strv.h"
#include "base/suggest.h"
#include "client/activation.h"
#include "client/launch.h"
#include "client/probe.h"
#include "client/program.h"
#include "client/unit.h"

/* As TimeoutStopSec in the unit. */
#define STOP_TIMEOUT_MS 30000
#define LINES_DEFAULT 100
#define LINES_MAX 1'000'000

const Param server_params[] = {
        { "action", PARAM_STRING, "What to do with the instance", .required = true,
          .values = STRV("start", "stop", "restart", "reload", "status", "enable", "disable", "logs") },
        { "now", PARAM_BOOLEAN, .summary = "With enable, also start; with disable, also stop" },
        { "lines", PARAM_INTEGER, "With logs, how many of the latest", .fallback = "100", .min = 1, .max = LINES_MAX },
        { "follow", PARAM_BOOLEAN, .summary = "With logs, go on printing new lines" },
        {},
};

static int fail_remote(Client *client, const char *action) {
        return client_fail(client, ERROR_UNSUPPORTED,
                           "%s needs the files of that machine. Run there: browserusectl --system --port %u server %s",
                           action, client->port, action);
}

static int start(Client *client, json_t *params, json_t *data) {
        return launch_and_connect(client);
}

static bool has_ended(int process, int patience_ms) {
        return poll(&(struct pollfd){ .fd = process, .events = POLLIN }, 1, patience_ms) > 0;
}

/* The daemon closes its browser gracefully, which keeps the logins. SIGCONT goes first, since a late one would hang
 * a sanitized build's leak check. */
static int terminate(Client *client, int process) {
        syscall(SYS_pidfd_send_signal, process, SIGCONT, nullptr, 0);
        if (syscall(SYS_pidfd_send_signal, process, SIGTERM, nullptr, 0) < 0 && !has_ended(process, 0))
                return client_fail(client, ERROR_ACTION_FAILED, "Cannot stop instance %u: %m.", client->port);
        if (has_ended(process, STOP_TIMEOUT_MS))
                return 0;
        syscall(SYS_pidfd_send_signal, process, SIGKILL, nullptr, 0);
        return has_ended(process, STOP_TIMEOUT_MS)
                       ? 0
                       : client_fail(client, ERROR_TIMEOUT, "Instance %u outlives SIGKILL. Check its disks.",
                                     client->port);
}

/* A daemon can run outside its unit even where there is one. */
static int stop(Client *client, json_t *params, json_t *data) {
        pid_t pid = probe_pid(client);
        _cleanup_close_ int process = pid > 0 && !client->host ? (int) syscall(SYS_pidfd_open, pid, 0) : -1;

        int r = unit_control(client, "stop");
        if (r < 0)
                return r;
        if (process >= 0)
                return has_ended(process, 0) ? 0 : terminate(client, process);
        if (pid != 0 && probe_pid(client) != 0)
                return client_fail(client, ERROR_ACTION_FAILED,
                                   "Instance %u runs outside systemd, in a process that cannot be reached from here. "
                                   "Send SIGTERM to its browserused.",
                                   client->port);
        return 0;
}

static int restart(Client *client, json_t *params, json_t *data) {
        int r = stop(client, params, data);

        return r < 0 ? r : start(client, params, data);
}

static int status(Client *client, json_t *params, json_t *data) {
        _cleanup_json_ json_t *instance = nullptr, *unit = nullptr;

        int r = probe_one(client, &instance);
        if (r >= 0)
                r = unit_query(client, "service", &unit);
        if (r < 0)
                return r;

        const char *state = json_get_string(instance, "state"), *active = json_get_string(unit, "ActiveState");
        json_object_update(data, instance);
        if (json_object_get(instance, "tasks"))
                json_set_integer(data, "tasks", (json_int_t) json_array_size(json_object_get(instance, "tasks")));
        json_set_string(data, "unit", json_get_string(unit, "Id"));
        json_set_string(data, "unitState", active);
        if (streq(active, "failed"))
                json_set_string(data, "problem", unit_failure(unit));
        json_set_bool(data, "enabled", unit_is_enabled(unit));
        json_set_bool(data, "activatable", activation_is_known(client));
        if (streq(state, "running"))
                return 0;

        _cleanup_free_ char *options = client_options(client);
        bool stopped = streq(state, "stopped");
        client->evidence = json_incref(data);
        return client_fail(client, ERROR_NO_INSTANCE, "Instance %u does not %s. Run: browserusectl %s server %s",
                           client->port, stopped ? "run" : "answer", options, stopped ? "start" : "restart");
}

/* Returns whether there is a unit. */
static int switch_unit(Client *client, const char *action) {
        _cleanup_json_ json_t *unit = nullptr;

        int r = client->host ? fail_remote(client, action) : unit_query(client, "service", &unit);
        return r < 0 || !unit ? r : unit_control(client, action);
}

static int enable(Client *client, json_t *params, json_t *data) {
        int r = switch_unit(client, "enable");
        if (r < 0)
                return r;
        if (r == 0 && client->system)
                return client_fail(
                        client, ERROR_UNSUPPORTED,
                        "systemd has no system unit browseruse@.service. Install browseruse for the system.");
        if (r == 0)
                json_set_string(data, "note",
                                "systemd has no unit browseruse@.service here, so the instance does not start with "
                                "your session. A session bus starts it at the first call.");
        r = activation_add(client);
        return r >= 0 && json_get_bool(params, "now") ? start(client, params, data) : r;
}

static int disable(Client *client, json_t *params, json_t *data) {
        int r = switch_unit(client, "disable");
        if (r >= 0)
                r = activation_remove(client);
        if (r >= 0 && activation_is_known(client))
                json_set_string(data, "note",
                                "A call on the bus still starts it, by the file that came with browseruse. systemctl "
                                "mask prevents that.");
        return r >= 0 && json_get_bool(params, "now") ? stop(client, params, data) : r;
}

/* The journal has the log, unless the daemon was spawned: it runs outside its unit, or has left a file and no unit. */
static int choose_reader(Client *client, Strv *argv) {
        _cleanup_free_ char *root = client->system ? nullptr : client_runtime_root();
        _cleanup_free_ char *file = root ? xasprintf("%s/%u/" LAUNCH_LOG, root, client->port) : nullptr;
        _cleanup_json_ json_t *unit = nullptr;

        int r = unit_query(client, "service", &unit);
        if (r < 0)
                return r;

        bool is_spawned = !unit || (streq(json_get_string(unit, "MainPID"), "0") && probe_pid(client) != 0);
        if (is_spawned && file && access(file, F_OK) == 0) {
                strv_add(argv, "tail");
                strv_add(argv, file);
                return 0;
        }
        if (is_spawned)
                return client_fail(client, ERROR_NO_INSTANCE,
                                   "Neither systemd nor browserusectl has started instance %u, so they have no log of "
                                   "it. A browserused that is started by hand writes to its stderr.",
                                   client->port);
        STRV_FOREACH(word, STRV("journalctl", "--quiet", client->system ? "--unit" : "--user-unit"))
                strv_add(argv, word);
        strv_take(argv, unit_name(client, "service"));
        return 0;
}

static int logs(Client *client, json_t *params, json_t *data) {
        const json_t *given = json_object_get(params, "lines");
        double lines = given ? json_number_value(given) : LINES_DEFAULT;
        _cleanup_(strv_clear) Strv argv = {};
        _cleanup_(text_clear) Text output = {};

        if (lines < 1 || lines > LINES_MAX)
                return client_fail(client, ERROR_INVALID_PARAMS, "--lines must be from 1 to %d.", LINES_MAX);
        if (client->json && json_get_bool(params, "follow"))
                return client_fail(client, ERROR_INVALID_PARAMS, "--json prints one envelope, so it cannot --follow.");

        int r = client->host ? fail_remote(client, "logs") : choose_reader(client, &argv);
        if (r < 0)
                return r;
        strv_take(&argv, xasprintf("--lines=%d", (int) lines));
        if (json_get_bool(params, "follow"))
                strv_add(&argv, "--follow");

        r = program_run(client, &(Run){ strv_view(&argv), .echoes = !client->json }, &output);
        if (r > 0)
                return client_fail(client, ERROR_ACTION_FAILED,
                                   "%s failed. The system's journal is open to root and the group systemd-journal. %s",
                                   argv.items[0], text_string(&output));
        if (client->json)
                json_set_string(data, "text", text_string(&output));
        return r;
}

static int fail_action(Client *client, const char *action) {
        _cleanup_free_ char *quoted = quote(action ?: ""), *hint = suggest(action ?: "", server_params[0].values);

        return action ? client_fail(client, ERROR_INVALID_PARAMS, "Unknown action %s. %s", quoted, hint)
                      : client_fail(client, ERROR_INVALID_PARAMS, "server needs an action. %s", hint);
}

int server_run(Client *client, const Verb *verb, json_t *params, char **reply) {
        static const struct {
                const char *name;
                int (*run)(Client *client, json_t *params, json_t *data);
        } actions[] = {
                { "start", start },   { "stop", stop },       { "restart", restart }, { "status", status },
                { "enable", enable }, { "disable", disable }, { "logs", logs },
        };
        const char *action = json_get_string(params, "action");
        _cleanup_json_ json_t *data = json_object();

        /* Unlike the signal that systemd sends, the call tells whether the files were good. */
        if (streq(action, "reload"))
                return client_call(client, "reload_config", nullptr, reply);
        for (size_t i = 0; i < ELEMENTSOF(actions); i++)
                if (streq(action, actions[i].name)) {
                        int r = actions[i].run(client, params, data);

                        *reply = reply_of(data);
                        return MIN(r, 0);
                }
        return fail_action(client, action);
}
