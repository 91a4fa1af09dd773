#include "client/activation.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/strv.h"
#include "client/program.h"
#include "client/unit.h"
#include "config/paths.h"
#include "schema/names.h"

/* Of the directories that every system bus reads, the one that is the administrator's. */
#define SYSTEM_SERVICES "/usr/local/share/dbus-1/system-services"

static char *file_path(const Client *client) {
        _cleanup_free_ char *name = bus_name(client->port);
        _cleanup_free_ char *user = xdg_path("XDG_DATA_HOME", ".local/share", "dbus-1/services");

        return xasprintf("%s/%s.service", client->system ? SYSTEM_SERVICES : user, name);
}

static sd_bus *open_bus(Client *client) {
        sd_bus *bus = nullptr;

        if (client->system)
                return client_connect(client) < 0 ? nullptr : sd_bus_ref(client->bus);
        return sd_bus_open_user(&bus) < 0 ? nullptr : bus;
}

/* Where no bus runs, the next one reads the files anyway. */
static void tell_bus(Client *client) {
        _cleanup_(sd_bus_unrefp) sd_bus *bus = open_bus(client);

        if (bus)
                sd_bus_call_method(bus, BUS_DRIVER, "ReloadConfig", nullptr, nullptr, nullptr);
}

/* The bus undoes the escapes of a desktop file, and then splits the line as a shell would. */
static void add_program(Text *text) {
        _cleanup_free_ char *program = program_daemon_path();

        text_add(text, "\"");
        for (const char *p = program; *p; p++)
                if (*p == '\n' || *p == '\\')
                        text_add(text, *p == '\n' ? "\\n" : "\\\\\\\\");
                else
                        text_printf(text, "%s%c", strchr("\"$`", *p) ? "\\\\" : "", *p);
        text_add(text, "\"");
}

static char *file_text(const Client *client) {
        _cleanup_free_ char *name = bus_name(client->port), *unit = unit_name(client, "service");
        Text text = {};

        text_printf(&text, "[D-BUS Service]\nName=%s\nExec=", name);
        /* Only its unit confines a system instance, so the bus never starts one by itself. */
        if (client->system)
                text_add(&text, "/bin/false\nUser=browseruse\n");
        else {
                add_program(&text);
                text_printf(&text, " --port %u\n", client->port);
        }
        text_printf(&text, "SystemdService=%s\n", unit);
        return text_take(&text);
}

/* The system bus runs as a user of its own, which must be able to read the file. */
static void make_system_directories() {
        STRV_FOREACH(path, STRV("/usr/local/share", "/usr/local/share/dbus-1", SYSTEM_SERVICES))
                if (mkdir(path, 0755) == 0)
                        chmod(path, 0755);
}

int activation_add(Client *client) {
        _cleanup_free_ char *path = file_path(client), *directory = xstrdup(path), *text = file_text(client);

        if (client->system)
                make_system_directories();
        else if (directory_make(dirname(directory), &client->error) < 0)
                return -(int) client->error.code;

        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
        if (fd < 0 || fchmod(fd, 0644) < 0 || dprintf(fd, "%s", text) < 0)
                return client_fail(client, ERROR_ACTION_FAILED, "Cannot write %s: %m.", path);
        tell_bus(client);
        return 0;
}

int activation_remove(Client *client) {
        _cleanup_free_ char *path = file_path(client);

        if (unlink(path) < 0 && errno != ENOENT)
                return client_fail(client, ERROR_ACTION_FAILED, "Cannot remove %s: %m.", path);
        tell_bus(client);
        return 0;
}

bool activation_is_known(Client *client) {
        _cleanup_(sd_bus_unrefp) sd_bus *bus = open_bus(client);
        _cleanup_free_ char *name = bus_name(client->port);
        _cleanup_(strv_clear) Strv names = {};

        if (!bus || sd_bus_list_names(bus, nullptr, &names.items) < 0)
                return false;
        while (names.items && names.items[names.n])
                names.n++;
        return strv_index(strv_view(&names), name) >= 0;
}
