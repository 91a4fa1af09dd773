#include "client/launch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "client/program.h"
#include "client/unit.h"
#include "config/runtime.h"
#include "schema/names.h"

#define READY_TIMEOUT_MS 60000
#define RIVAL_INTERVAL_MS 20

static int fail_with_log(Client *client, const char *path) {
        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC);
        char log[4096];
        ssize_t n = fd < 0 ? 0 : read(fd, log, sizeof(log));

        while (n > 0 && log[n - 1] == '\n')
                n--;
        return client_fail(client, ERROR_NO_INSTANCE, "Instance %u did not start:\n%.*s", client->port, (int) MAX(n, 0),
                           log);
}

/* Opens a socket on which the daemon reports as it would to systemd. */
static int open_notify_socket(Client *client) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        struct sockaddr_un address = { .sun_family = AF_UNIX };
        socklen_t size = sizeof(address);

        /* Binding to no name has the kernel choose an abstract one. */
        if (fd < 0 || bind(fd, (struct sockaddr *) &address, sizeof(sa_family_t)) < 0 ||
            getsockname(fd, (struct sockaddr *) &address, &size) < 0)
                return client_fail(client, ERROR_NO_INSTANCE, "Cannot open a socket: %m.");
        address.sun_path[0] = '@';
        setenv("NOTIFY_SOCKET", address.sun_path, true);
        return TAKE_FD(fd);
}

static bool becomes_ready(int notifications, pid_t pid) {
        _cleanup_close_ int process = (int) syscall(SYS_pidfd_open, pid, 0);
        struct pollfd fds[] = { { .fd = notifications, .events = POLLIN }, { .fd = process, .events = POLLIN } };

        while (poll(fds, ELEMENTSOF(fds), READY_TIMEOUT_MS) > 0 && !fds[1].revents) {
                char message[64] = "";

                if (recv(notifications, message, sizeof(message) - 1, 0) > 0 && streq(message, "READY=1"))
                        return true;
        }
        return false;
}

static int start_daemon(Client *client, const char *directory) {
        _cleanup_free_ char *program = program_daemon_path(), *port = xasprintf("%u", client->port);
        _cleanup_free_ char *log = xasprintf("%s/" LAUNCH_LOG, directory);
        _cleanup_close_ int notifications = open_notify_socket(client);
        pid_t pid = 0;

        if (notifications < 0)
                return notifications;

        int r = program_detach(client, STRV(program, "--port", port), log, &pid);
        unsetenv("NOTIFY_SOCKET");
        if (r < 0)
                return r;
        return becomes_ready(notifications, pid) ? 0 : fail_with_log(client, log);
}

static bool is_port_locked(const char *directory) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_close_ int lock = runtime_lock(directory, "daemon.lock", false, &error);

        return lock == -ERROR_BROWSER_BUSY;
}

/* A daemon that holds the port without listening is on its way up, as after a bus has activated it, or down. Returns
 * whether there is a connection once that is over. */
static bool outwait_rival(Client *client, const char *directory) {
        _cleanup_(error_clear) Error earlier = TAKE(client->error, (Error){});
        usec_t until = now() + READY_TIMEOUT_MS * MSEC;

        while (client_connect(client) < 0 && is_port_locked(directory) && now() < until)
                poll(nullptr, 0, RIVAL_INTERVAL_MS);
        error_clear(&client->error);
        client->error = TAKE(earlier, (Error){});
        return client->bus;
}

static int launch_for_user(Client *client) {
        _cleanup_free_ char *directory = nullptr;

        int r = runtime_directory(client->port, false, &directory, &client->error);
        if (r < 0)
                return r;

        /* Of several clients that find nobody, one starts the instance and the others wait here. */
        _cleanup_close_ int lock = runtime_lock(directory, "launch.lock", true, &client->error);
        if (lock < 0)
                return lock;
        if (outwait_rival(client, directory))
                return 0;

        r = unit_control(client, "start");
        if (r == 0)
                r = start_daemon(client, directory);
        if (r < 0)
                return outwait_rival(client, directory) ? 0 : r;
        return client_connect(client);
}

/* A ping has the bus start an activatable instance, for which the caller need not be root. Root asks systemd, which
 * unlike the bus tells at once of a failure, and why. */
static int ping(Client *client, sd_bus_error *error) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = nullptr;
        _cleanup_free_ char *name = bus_name(client->port);

        /* The bridge at the far end of ssh would answer Peer.Ping, and reading properties subscribes to all events. */
        int r = sd_bus_message_new_method_call(client->bus, &call, name, BUS_OBJECT,
                                               "org.freedesktop.DBus.Introspectable", "Introspect");
        if (r >= 0)
                r = sd_bus_message_set_auto_start(call, client->host || geteuid() != 0);
        return r < 0 ? r : sd_bus_call(client->bus, call, 0, error, nullptr);
}

static int launch_for_system(Client *client) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;

        int r = ping(client, &error);
        if (r >= 0)
                return 0;
        if (!sd_bus_error_has_names(&error, SD_BUS_ERROR_SERVICE_UNKNOWN, SD_BUS_ERROR_NAME_HAS_NO_OWNER))
                return client_explain(client, &error, r);
        r = unit_control(client, "start");
        return r != 0 ? MIN(r, 0)
                      : client_fail(client, ERROR_NO_INSTANCE,
                                    "No system instance runs on port %u, and systemd has no unit for one. Install "
                                    "browseruse for the system, or run browserused --system --port %u.",
                                    client->port, client->port);
}

int launch_and_connect(Client *client) {
        int r = client_connect(client);

        if (client->system)
                return r < 0 ? r : launch_for_system(client);
        return r == -ERROR_NO_INSTANCE ? launch_for_user(client) : r;
}
