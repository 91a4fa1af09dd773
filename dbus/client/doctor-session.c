/* What the session or the system must give an instance: a display, a bus, units, and leave to stay. */

#include <pwd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/findings.h"
#include "client/activation.h"
#include "client/doctor.h"
#include "client/probe.h"
#include "client/unit.h"
#include "config/paths.h"

#define LINGER_DIRECTORY "/var/lib/systemd/linger"

/* A path that opens with @ is an abstract name. */
static bool is_listening(const char *path) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        struct sockaddr_un address = { .sun_family = AF_UNIX };
        size_t length = strnlen(path, sizeof(address.sun_path));

        memcpy(address.sun_path, path, length);
        if (path[0] == '@')
                address.sun_path[0] = '\0';
        return fd >= 0 &&
               connect(fd, (struct sockaddr *) &address, offsetof(struct sockaddr_un, sun_path) + length) == 0;
}

/* One on another host, as ssh forwards it, is taken on trust. */
static bool x11_answers(const char *display) {
        const char *number = startswith(startswith(display, "unix") ?: display, ":");
        _cleanup_free_ char *path = xasprintf("@/tmp/.X11-unix/X%ld", strtol(number ?: "", nullptr, 10));

        return !number || is_listening(path) || is_listening(path + 1);
}

static bool wayland_answers(const char *display) {
        _cleanup_free_ char *path = xasprintf("%s/%s", getenv("XDG_RUNTIME_DIR") ?: "", display);

        return is_listening(display[0] == '/' ? display : path);
}

/* That of the manager where there is a unit, since that is where the daemon looks. */
static json_t *display_variables(Doctor *doctor) {
        if (doctor->client->system)
                return nullptr;
        if (doctor->service)
                return unit_environment(doctor->client);

        json_t *variables = json_object();
        json_set_string(variables, "DISPLAY", getenv("DISPLAY"));
        json_set_string(variables, "WAYLAND_DISPLAY", getenv("WAYLAND_DISPLAY"));
        return variables;
}

static void report_no_display(Doctor *doctor) {
        bool needed = json_get_bool(doctor->checkup, "needsWindow");
        bool in_session =
                !doctor->client->system && !(isempty(getenv("DISPLAY")) && isempty(getenv("WAYLAND_DISPLAY")));

        if (json_get_bool(doctor->checkup, "headless"))
                found_ok(doctor->findings, "display", "None is needed, since the INI says headless = true.");
        else if (in_session)
                findings_add(doctor->findings, "display", needed ? "problem" : "warning",
                             "Run: systemctl --user import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY",
                             "systemd does not know of this session's display, so the browser gets no window.");
        else if (needed)
                found_problem(doctor->findings, "display", "Run it in a desktop session, or set headless = auto.",
                              "The INI says headless = false, but there is no display.");
        else
                found_ok(doctor->findings, "display", "There is none, so the browser runs headless.");
}

/* Where the browser opens no window, or has another display to choose, a dead one may do no harm. */
static void check_display(Doctor *doctor, const char *name, const char *display, bool answers, bool is_needed) {
        _cleanup_free_ char *fix = xasprintf("Correct it, or run: %s %s",
                                             doctor->service ? "systemctl --user unset-environment" : "unset", name);

        if (answers)
                found_ok(doctor->findings, "display", "%s is %s.", name, display);
        else if (!isempty(display))
                findings_add(doctor->findings, "display", is_needed ? "problem" : "warning", fix,
                             "%s is %s, where no display answers.", name, display);
}

void doctor_check_display(Doctor *doctor) {
        _cleanup_json_ json_t *variables = display_variables(doctor);
        const char *x11 = json_get_text(variables, "DISPLAY"), *wayland = json_get_text(variables, "WAYLAND_DISPLAY");
        bool has_x11 = *x11 && x11_answers(x11), has_wayland = *wayland && wayland_answers(wayland);
        bool is_needed = !json_get_bool(doctor->checkup, "headless") && !has_x11 && !has_wayland;

        if (!*x11 && !*wayland)
                report_no_display(doctor);
        check_display(doctor, "DISPLAY", x11, has_x11, is_needed);
        check_display(doctor, "WAYLAND_DISPLAY", wayland, has_wayland, is_needed);
}

static void report_bus(Doctor *doctor) {
        const char *kind = doctor->client->system ? "system" : "session";

        if (activation_is_known(doctor->client))
                found_ok(doctor->findings, "bus", "The %s bus answers, and a call starts the instance.", kind);
        else
                found_ok(doctor->findings, "bus",
                         "The %s bus answers. A call starts the instance only after: %s server enable", kind,
                         doctor->command);
}

static void check_session_bus(Doctor *doctor) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = nullptr;
        const char *name;

        int r = sd_bus_open_user(&bus);
        if (r >= 0)
                r = sd_bus_get_unique_name(bus, &name);
        if (r >= 0)
                report_bus(doctor);
        else
                found_warning(doctor->findings, "bus",
                              "For busctl and gdbus, install dbus-user-session and log in again, or correct "
                              "DBUS_SESSION_BUS_ADDRESS.",
                              "There is no session bus (%s). browserusectl, HTTP and MCP need none.", strerror(-r));
}

void doctor_check_bus(Doctor *doctor) {
        Client *client = doctor->client;

        int r = probe_one(client, &doctor->instance);
        if (!client->system)
                check_session_bus(doctor);
        else if (r == -ERROR_POLICY_DENIED)
                found_failure(doctor->findings, "bus", client->error.message);
        else if (r < 0)
                found_problem(doctor->findings, "bus", "Install dbus, and start dbus.service.", "%s",
                              client->error.message);
        else
                report_bus(doctor);
}

static void check_unit(Doctor *doctor, const json_t *unit) {
        const char *name = json_get_text(unit, "Id"), *load = json_get_text(unit, "LoadState");
        const char *state = json_get_text(unit, "ActiveState"), *scope = doctor->client->system ? "" : " --user";
        _cleanup_free_ char *fix = nullptr;

        if (!streq(load, "loaded")) {
                fix = xasprintf("Run: systemctl%s %s %s", scope, streq(load, "masked") ? "unmask" : "status", name);
                found_problem(doctor->findings, "units", fix, "%s cannot be loaded: %s.", name, load);
        } else if (streq(state, "failed")) {
                fix = xasprintf("Remove the cause, which `journalctl%s -u %s` shows, then run: systemctl%s restart %s",
                                scope, name, scope, name);
                found_problem(doctor->findings, "units", fix, "%s has failed: %s", name, unit_failure(unit));
        } else
                found_ok(doctor->findings, "units", "%s is %s and %s.", name, state,
                         json_get_text(unit, "UnitFileState"));
}

static void report_no_unit(Doctor *doctor) {
        Client *client = doctor->client;
        bool managed = unit_has_manager(client);

        findings_add(doctor->findings, "units", client->system ? "problem" : "warning",
                     !managed         ? "Use a machine and a session that systemd manages."
                     : client->system ? "Install the package, or run `make install`."
                                      : "Install the package, or run `make install-user`.",
                     "%s, so nothing restarts the daemon.%s",
                     managed ? "browseruse@.service is not installed" : "systemd does not run here",
                     client->system ? "" : " `open` spawns it.");
}

void doctor_check_units(Doctor *doctor) {
        Client *client = doctor->client;
        _cleanup_free_ char *fix = xasprintf("Run: %s server restart", doctor->command);

        if (unit_query(client, "service", &doctor->service) < 0 || unit_query(client, "socket", &doctor->socket) < 0) {
                found_problem(doctor->findings, "units", "Log in again, or check XDG_RUNTIME_DIR.", "%s",
                              client->error.message);
                return;
        }
        if (!doctor->service) {
                report_no_unit(doctor);
                return;
        }
        check_unit(doctor, doctor->service);
        if (unit_is_enabled(doctor->socket) || streq(json_get_string(doctor->socket, "ActiveState"), "failed"))
                check_unit(doctor, doctor->socket);
        if (json_object_get(doctor->instance, "pid") && streq(json_get_string(doctor->service, "MainPID"), "0"))
                found_warning(doctor->findings, "units", fix, "The daemon runs outside its unit.");
}

void doctor_check_lingering(Doctor *doctor) {
        const struct passwd *user = getpwuid(geteuid());

        if (doctor->client->system || !doctor->service || !user)
                return;

        _cleanup_free_ char *fix = xasprintf("Run: loginctl enable-linger %s", user->pw_name);
        if (directory_has(LINGER_DIRECTORY, user->pw_name))
                found_ok(doctor->findings, "lingering", "On: the instance outlasts your sessions.");
        else if (unit_is_enabled(doctor->service) || unit_is_enabled(doctor->socket))
                found_warning(doctor->findings, "lingering", fix,
                              "Off: the instance is enabled, but runs only while you are logged in.");
        else
                found_ok(doctor->findings, "lingering", "Off: the instance stops when you log out.");
}
