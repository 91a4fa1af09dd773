#include "client/launch.h"

#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/runtime.h"

#define READY_TIMEOUT_MS 60000
#define SYSTEMCTL_NO_SUCH_UNIT 5

typedef struct Launch {
        Client *client;
        char *directory;
        char *log_path; /* takes the output of what is spawned */
} Launch;

static void launch_clear(Launch *launch) {
        free(launch->directory);
        free(launch->log_path);
}

/* The child keeps nothing of ours, or a shell would wait for the daemon to close its pipes. */
static int spawn(Launch *launch, const char *const *argv, pid_t *ret) {
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;

        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, launch->log_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
        posix_spawn_file_actions_addchdir_np(&actions, "/");
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

        int r = posix_spawnp(ret, argv[0], &actions, &attributes, (char *const *) argv, environ);
        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
        return r ? client_fail(launch->client, ERROR_NO_INSTANCE, "Cannot run %s: %s.", argv[0], strerror(r)) : 0;
}

int launch_detached(Client *client, const char *const *argv) {
        pid_t pid;

        return spawn(&(Launch){ .client = client, .log_path = "/dev/null" }, argv, &pid);
}

static int fail_with_log(Launch *launch) {
        _cleanup_close_ int fd = open(launch->log_path, O_RDONLY | O_CLOEXEC);
        char log[4096];
        ssize_t n = fd < 0 ? 0 : read(fd, log, sizeof(log));

        while (n > 0 && log[n - 1] == '\n')
                n--;
        return client_fail(launch->client, ERROR_NO_INSTANCE, "Instance %u did not start:\n%.*s", launch->client->port,
                           (int) MAX(n, 0), log);
}

/* Returns its exit status, which is 1 after a signal. */
static int run(Launch *launch, const char *const *argv) {
        int status = 0;
        pid_t pid;

        int r = spawn(launch, argv, &pid);
        if (r < 0)
                return r;
        waitpid(pid, &status, 0);
        return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

/* Returns 0 if there is no user manager, or if it does not know the unit. */
static int start_unit(Launch *launch) {
        _cleanup_free_ char *unit = xasprintf("browseruse@%u.service", launch->client->port);
        _cleanup_free_ char *copy = xstrdup(launch->directory);
        const char *session = dirname(dirname(copy));
        _cleanup_free_ char *manager = xasprintf("%s/systemd/private", session);

        if (access(manager, F_OK) < 0)
                return 0;
        /* Our own environment may have been stripped of it. */
        setenv("XDG_RUNTIME_DIR", session, true);

        int r = run(launch, STRV("systemctl", "--user", "start", unit));
        if (r <= 0 || r == SYSTEMCTL_NO_SUCH_UNIT)
                return r < 0 ? r : r == 0;
        run(launch, STRV("systemctl", "--user", "status", "--full", "--lines=5", unit));
        return fail_with_log(launch);
}

/* Opens a socket on which the daemon reports as it would to systemd. */
static int open_notify_socket(Launch *launch) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        struct sockaddr_un address = { .sun_family = AF_UNIX };
        socklen_t size = sizeof(address);

        /* Binding to no name has the kernel choose an abstract one. */
        if (fd < 0 || bind(fd, (struct sockaddr *) &address, sizeof(sa_family_t)) < 0 ||
            getsockname(fd, (struct sockaddr *) &address, &size) < 0)
                return client_fail(launch->client, ERROR_NO_INSTANCE, "Cannot open a socket: %m.");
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

static int start_daemon(Launch *launch) {
        _cleanup_free_ char *self = realpath("/proc/self/exe", NULL);
        _cleanup_free_ char *program = self ? xasprintf("%s/browserused", dirname(self)) : xstrdup("browserused");
        _cleanup_free_ char *port = xasprintf("%u", launch->client->port);
        _cleanup_close_ int notifications = open_notify_socket(launch);
        pid_t pid;

        if (notifications < 0)
                return notifications;

        int r = spawn(launch, STRV(program, "--port", port), &pid);
        if (r < 0)
                return r;
        return becomes_ready(notifications, pid) ? 0 : fail_with_log(launch);
}

int launch_and_connect(Client *client) {
        _cleanup_(launch_clear) Launch launch = { .client = client };

        int r = client_connect(client);
        if (r != -ERROR_NO_INSTANCE || client->system)
                return r;
        r = runtime_directory(client->port, false, &launch.directory, &client->error);
        if (r < 0)
                return r;
        launch.log_path = xasprintf("%s/daemon.log", launch.directory);

        /* Of several clients that find nobody, one starts the instance and the others wait here. */
        _cleanup_close_ int lock = runtime_lock(launch.directory, "launch.lock", true, &client->error);
        if (lock < 0)
                return lock;
        if (client_connect(client) >= 0)
                return 0;

        r = start_unit(&launch);
        if (r == 0)
                r = start_daemon(&launch);
        return r < 0 ? r : client_connect(client);
}
