#include "client/doctor.h"

#include <arpa/inet.h>
#include <errno.h>

#include "base/findings.h"
#include "client/print.h"
#include "client/program.h"
#include "config/runtime.h"

static void doctor_clear(Doctor *doctor) {
        free(doctor->command);
        json_decref(doctor->findings);
        json_decref(doctor->checkup);
        json_decref(doctor->instance);
        json_decref(doctor->service);
        json_decref(doctor->socket);
}

/* A system instance has a home of its own, so the caller's INI files are none of its. */
static void check_by_daemon(Doctor *doctor) {
        Client *client = doctor->client;
        _cleanup_free_ char *program = program_daemon_path(), *port = xasprintf("%u", client->port);
        _cleanup_(text_clear) Text output = {};

        if (client->system)
                setenv("XDG_CONFIG_HOME", "/nonexistent", true);

        int r = program_run(client,
                            &(Run){ STRV(program, "--check", "--port", port, client->system ? "--system" : nullptr),
                                    .drops_stderr = true },
                            &output);
        doctor->checkup = r == 0 ? json_loads(text_string(&output), 0, nullptr) : nullptr;
        if (r < 0)
                found_problem(doctor->findings, "daemon", "Install browseruse again.", "%s", client->error.message);
        else if (!doctor->checkup)
                found_problem(doctor->findings, "daemon", "Run that to see why, or install browseruse again.",
                              "%s --check has failed.", program);
        json_array_extend(doctor->findings, json_object_get(doctor->checkup, "checks"));
}

static bool is_in_state(const Doctor *doctor, const char *state) {
        return streq(json_get_string(doctor->instance, "state"), state);
}

static void check_instance(Doctor *doctor) {
        Client *client = doctor->client;
        _cleanup_free_ char *fix = xasprintf("Run: %s server restart", doctor->command), *directory = nullptr;
        const char *problem = json_get_string(doctor->instance, "problem");
        struct sockaddr_un address;

        if (!client->system && (runtime_socket_address(client->port, false, &address, &client->error) < 0 ||
                                runtime_directory(client->port, false, &directory, &client->error) < 0))
                found_failure(doctor->findings, "instance", client->error.message);
        else if (is_in_state(doctor, "unresponsive"))
                found_problem(doctor->findings, "instance", fix, "Instance %u does not answer.", client->port);
        else if (client->system && problem)
                found_failure(doctor->findings, "instance", problem);
        else if (doctor->instance)
                found_ok(doctor->findings, "instance", "Instance %u is %s.", client->port,
                         json_get_text(doctor->instance, "state"));
}

/* Returns the errno with which listening on it would fail. */
static int try_port(unsigned port) {
        _cleanup_close_ int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) }, {} };

        return fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
                               bind(fd, (struct sockaddr *) &address, sizeof(address)) < 0
                       ? errno
                       : 0;
}

static void check_port_free(Doctor *doctor, const char *use, unsigned port, const char *alternative) {
        int cause = try_port(port);
        _cleanup_free_ char *fix =
                cause == EADDRINUSE
                        ? xasprintf("Stop the program that `ss -ltnp sport = %u` shows, or choose another %s.", port,
                                    alternative)
                        : xasprintf("Choose another %s.", alternative);

        if (cause)
                found_problem(doctor->findings, "port", fix, "Port %u cannot be used for %s: %s.", port, use,
                              strerror(cause));
        else
                found_ok(doctor->findings, "port", "Port %u is free for %s.", port, use);
}

static void check_ports(Doctor *doctor) {
        _cleanup_free_ char *fix = xasprintf("Free the port, then run: %s server restart", doctor->command);
        const char *problem = json_get_string(doctor->instance, "httpProblem");
        unsigned port = doctor->client->port, debug_port = json_get_integer(doctor->checkup, "debugPort");

        /* An instance that cannot be asked may hold them itself. */
        if (!doctor->instance || is_in_state(doctor, "unresponsive"))
                return;
        /* A running instance keeps its port, whatever the INI has come to say. */
        if (json_is_false(json_object_get(doctor->checkup, "http")) && (problem || !is_in_state(doctor, "running")))
                found_ok(doctor->findings, "port", "HTTP is off, as the INI says.");
        else if (problem)
                found_problem(doctor->findings, "port", fix, "HTTP is off: %s.", problem);
        else if (is_in_state(doctor, "running") || streq(json_get_string(doctor->socket, "ActiveState"), "active"))
                found_ok(doctor->findings, "port", "The instance has port %u for HTTP.", port);
        else
                check_port_free(doctor, "HTTP", port, "--port");
        if (debug_port && !json_get_bool(doctor->instance, "browserRunning"))
                check_port_free(doctor, "debugging", debug_port, "debugPort in the INI");
}

static void print_findings(json_t *findings) {
        _cleanup_(text_clear) Text out = {};

        JSON_FOREACH(finding, findings) {
                text_printf(&out, "%-7s  %-13s  ", json_get_text(finding, "status"), json_get_text(finding, "check"));
                print_message(&out, json_get_text(finding, "message"));
                if (json_get_string(finding, "fix")) {
                        text_printf(&out, "%24sFix: ", "");
                        print_message(&out, json_get_text(finding, "fix"));
                }
        }
        fputs(text_string(&out), stdout);
}

static int conclude(Client *client, json_t *findings, char **reply) {
        _cleanup_json_ json_t *data = client->json ? json_pack("{sO}", "checks", findings) : json_object();
        size_t n = 0;

        if (!client->json)
                print_findings(findings);
        JSON_FOREACH(finding, findings)
                n += streq(json_get_string(finding, "status"), "problem");
        if (n == 0) {
                *reply = reply_of(data);
                return 0;
        }
        client->evidence = TAKE_PTR(data);
        return client_fail(client, ERROR_ACTION_FAILED, "Found %zu problem%s.", n, n == 1 ? "" : "s");
}

int doctor_run(Client *client, const Verb *verb, json_t *params, char **reply) {
        _cleanup_free_ char *options = client_options(client);
        _cleanup_(doctor_clear) Doctor doctor = { client, xasprintf("browserusectl %s", options),
                                                  .findings = json_array() };

        if (client->host)
                return client_fail(client, ERROR_UNSUPPORTED,
                                   "doctor looks at the machine that it runs on. Run there: browserusectl --system "
                                   "--port %u doctor",
                                   client->port);
        check_by_daemon(&doctor);
        doctor_check_bus(&doctor);
        doctor_check_units(&doctor);
        doctor_check_lingering(&doctor);
        doctor_check_display(&doctor);
        check_instance(&doctor);
        check_ports(&doctor);
        return conclude(client, doctor.findings, reply);
}
