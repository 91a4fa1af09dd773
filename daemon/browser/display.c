#include "browser/display.h"

#include <systemd/sd-bus.h>
#include <unistd.h>

#include "base/worker.h"

/* An answer takes about a millisecond. */
#define PATIENCE (3 * SEC)
#define STOP_INTERVAL (50 * MSEC)

static bool under_manager, pinned;
static Strv latest; /* the manager's environment; empty if it has never answered */

static int on_answer(sd_bus_message *reply, void *userdata, sd_bus_error *error) {
        *(sd_bus_message **) userdata = sd_bus_message_ref(reply);
        return 0;
}

/* sd_bus_call() would wait without a bound for a bus that does not greet. */
static sd_bus_message *await_answer(sd_bus *bus, const Worker *worker) {
        sd_bus_message *reply = nullptr;

        int r = sd_bus_call_method_async(bus, nullptr, "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                                         "org.freedesktop.DBus.Properties", "Get", on_answer, &reply, "ss",
                                         "org.freedesktop.systemd1.Manager", "Environment");
        for (usec_t until = now() + PATIENCE; r >= 0 && !reply && !worker->stop && now() < until;)
                if ((r = sd_bus_process(bus, nullptr)) == 0)
                        r = sd_bus_wait(bus, STOP_INTERVAL);
        return reply;
}

/* Adds nothing to the environment in userdata if the manager does not answer. */
static int ask_manager(Worker *worker, Error *error) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = nullptr;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply =
                sd_bus_open_user(&bus) < 0 ? nullptr : await_answer(bus, worker);
        const char *entry;

        if (reply && sd_bus_message_enter_container(reply, 'v', "as") > 0 &&
            sd_bus_message_enter_container(reply, 'a', "s") > 0)
                while (sd_bus_message_read(reply, "s", &entry) > 0)
                        strv_add(worker->userdata, entry);
        return worker->stop ? error_set(error, ERROR_CANCELLED, "The user manager was not waited for.") : 0;
}

static const char *value_in(const Strv *environment, const char *name) {
        STRV_FOREACH(entry, environment->items) {
                const char *value = startswith(startswith(entry, name), "=");

                if (value)
                        return value;
        }
        return nullptr;
}

void display_init(bool system) {
        _cleanup_(strv_clear) Strv manager = {};
        _cleanup_free_ char *pid = xasprintf("%d", getpid());

        under_manager = !system && streq(getenv("SYSTEMD_EXEC_PID"), pid);
        if (!under_manager || !(getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
                return;
        /* Nobody is served yet, so this may block. */
        ask_manager(&(Worker){ .userdata = &manager }, nullptr);
        STRV_FOREACH(name, STRV("DISPLAY", "WAYLAND_DISPLAY"))
                pinned |= manager.n > 0 && getenv(name) && !streq(getenv(name), value_in(&manager, name));
}

bool display_is_under_manager() {
        return under_manager;
}

int display_refresh(Request *request) {
        _cleanup_(strv_clear) Strv answer = {};

        if (!under_manager || pinned)
                return 0;

        int r = worker_run(request, &(Worker){ .work = ask_manager, .userdata = &answer }, "the user manager");
        if (answer.n > 0)
                answer = TAKE(latest, answer);
        return r;
}

void display_add_changes(Strv *environment) {
        if (latest.n == 0)
                return;
        STRV_FOREACH(name, STRV("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP"))
                if (!streq(getenv(name), value_in(&latest, name)))
                        strv_take(environment, xasprintf("%s=%s", name, value_in(&latest, name) ?: ""));
}
