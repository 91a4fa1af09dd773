#include "browser/display.h"

#include <systemd/sd-bus.h>
#include <unistd.h>

#include "base/clock.h"

/* The loop stands still meanwhile. An answer takes about a millisecond. */
#define PATIENCE (3 * SEC)

static bool under_manager, pinned;

static int await_ready(sd_bus *bus) {
        usec_t until = now() + PATIENCE;
        int r = 0;

        for (usec_t time = now(); r >= 0 && sd_bus_is_ready(bus) <= 0; time = now())
                if (time >= until)
                        return -1;
                else if ((r = sd_bus_process(bus, NULL)) == 0)
                        r = sd_bus_wait(bus, until - time);
        return r;
}

static bool ask_manager(Strv *environment) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;

        if (sd_bus_open_user(&bus) < 0 || await_ready(bus) < 0 || sd_bus_set_method_call_timeout(bus, PATIENCE) < 0 ||
            sd_bus_get_property_strv(bus, "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                                     "org.freedesktop.systemd1.Manager", "Environment", NULL, &environment->items) < 0)
                return false;
        while (environment->items && environment->items[environment->n])
                environment->n++;
        return true;
}

static const char *value_in(const Strv *environment, const char *name) {
        STRV_FOREACH(entry, environment->items) {
                const char *value = startswith(startswith(entry, name), "=");

                if (value)
                        return value;
        }
        return NULL;
}

void display_init(bool system) {
        _cleanup_(strv_clear) Strv manager = {};
        _cleanup_free_ char *pid = xasprintf("%d", getpid());

        under_manager = !system && streq(getenv("SYSTEMD_EXEC_PID"), pid);
        if (!under_manager || !(getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")) || !ask_manager(&manager))
                return;
        STRV_FOREACH(name, STRV("DISPLAY", "WAYLAND_DISPLAY"))
                pinned |= getenv(name) && !streq(getenv(name), value_in(&manager, name));
}

bool display_is_under_manager(void) {
        return under_manager;
}

void display_add_changes(Strv *environment) {
        _cleanup_(strv_clear) Strv manager = {};

        if (!under_manager || pinned || !ask_manager(&manager))
                return;
        STRV_FOREACH(name, STRV("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP"))
                if (!streq(getenv(name), value_in(&manager, name)))
                        strv_take(environment, xasprintf("%s=%s", name, value_in(&manager, name) ?: ""));
}
