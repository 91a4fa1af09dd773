#include "client/unit.h"

#include <libgen.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/strv.h"
#include "client/program.h"

#define SYSTEMCTL_NO_SUCH_UNIT 5

char *unit_name(const Client *client, const char *suffix) {
        return xasprintf("browseruse@%u.%s", client->port, suffix);
}

bool unit_has_manager(const Client *client) {
        if (client->system)
                return client->host || sd_booted() > 0;

        _cleanup_free_ char *root = client_runtime_root();
        const char *session = root ? dirname(root) : "";
        _cleanup_free_ char *manager = xasprintf("%s/systemd/private", session);

        if (!root || access(manager, F_OK) < 0)
                return false;
        /* systemctl needs it, and our own environment may have been stripped of it. */
        setenv("XDG_RUNTIME_DIR", session, true);
        return true;
}

static int systemctl(Client *client, const char *const *words, const char *suffix, Text *output) {
        _cleanup_(strv_clear) Strv argv = {};

        STRV_FOREACH(word, STRV("systemctl", client->system ? "--system" : "--user", "--no-ask-password", "--quiet"))
                strv_add(&argv, word);
        if (client->host)
                strv_take(&argv, xasprintf("--host=%s", client->host));
        STRV_FOREACH(word, words)
                strv_add(&argv, word);
        if (suffix)
                strv_take(&argv, unit_name(client, suffix));
        return program_run(client, &(Run){ .argv = strv_view(&argv) }, output);
}

/* Overwrites the text. */
static json_t *parse_assignments(char *text) {
        json_t *object = json_object();

        for (char *line; (line = strsep(&text, "\n"));) {
                const char *name = strsep(&line, "=");

                json_set_string(object, name, line);
        }
        return object;
}

int unit_query(Client *client, const char *suffix, json_t **ret) {
        static const char wanted[] = "--property=Id,LoadState,ActiveState,UnitFileState,MainPID,StatusText,Result";
        _cleanup_(text_clear) Text output = {};

        int r = unit_has_manager(client) ? systemctl(client, STRV("show", wanted), suffix, &output) : 0;
        if (r != 0)
                return r < 0 ? r
                             : client_fail(client, client->host ? ERROR_NO_INSTANCE : ERROR_ACTION_FAILED,
                                           "systemd does not answer: %s", text_string(&output));

        _cleanup_json_ json_t *properties = parse_assignments(output.data);
        *ret = STR_IN_SET(json_get_text(properties, "LoadState"), "", "not-found") ? nullptr : TAKE_PTR(properties);
        return 0;
}

json_t *unit_environment(Client *client) {
        _cleanup_(text_clear) Text output = {};

        return systemctl(client, STRV("show-environment"), nullptr, &output) == 0 ? parse_assignments(output.data)
                                                                                  : nullptr;
}

int unit_control(Client *client, const char *verb) {
        ErrorCode code = streq(verb, "start") ? ERROR_NO_INSTANCE : ERROR_ACTION_FAILED;
        _cleanup_(text_clear) Text output = {};

        if (!unit_has_manager(client))
                return 0;

        int r = systemctl(client, STRV(verb), "service", &output);
        if (r <= 0 || r == SYSTEMCTL_NO_SUCH_UNIT)
                return r < 0 ? r : r == 0;

        bool lacks_root = client->system && !client->host && geteuid() != 0;
        if (streq(verb, "start") && !lacks_root) {
                text_add(&output, output.length > 0 ? "\n" : "");
                systemctl(client, STRV("status", "--full", "--lines=5"), "service", &output);
        }
        if (lacks_root || client->host)
                text_printf(&output, "\nAs root, run: browserusectl --system --port %u server %s", client->port, verb);
        return client_fail(client, code, "systemd did not %s instance %u:\n%s", verb, client->port,
                           text_string(&output));
}

bool unit_is_enabled(const json_t *unit) {
        return startswith(json_get_string(unit, "UnitFileState"), "enabled");
}

const char *unit_failure(const json_t *unit) {
        const char *result = json_get_text(unit, "Result"), *status = json_get_text(unit, "StatusText");

        return streq(result, "exit-code") && !isempty(status) ? status : result;
}
