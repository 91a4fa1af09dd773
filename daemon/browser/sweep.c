#include "browser/sweep.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "browser/warden.h"

/* A browser with a window may have left the unit, so its warden must get to its last step. */
#define WARDEN_TIME (LAST_GRACE + 500 * MSEC)
#define KILL_TIMEOUT (5 * SEC)

/* Anywhere else than in the unit, the other processes would be somebody's session. */
static char *find_process_list(unsigned port) {
        _cleanup_free_ char *unit = xasprintf("/browseruse@%u.service\n", port), *line = nullptr;
        FILE *file = fopen("/proc/self/cgroup", "re");
        char *path = nullptr;
        size_t size = 0;

        if (!file)
                return nullptr;
        while (!path && getline(&line, &size, file) > 0) {
                const char *group = startswith(line, "0::");

                if (group && strstr(group, unit))
                        path = xasprintf("/sys/fs/cgroup%.*s/cgroup.procs", (int) strlen(group) - 1, group);
        }
        fclose(file);
        return path;
}

/* Sends a signal, which may be 0, to all on the list but us. Returns one of them, or 0. */
static pid_t signal_others(const char *list, int signal) {
        FILE *file = fopen(list, "re");
        pid_t other = 0;
        char line[32];

        if (!file)
                return 0;
        while (fgets(line, sizeof(line), file)) {
                pid_t pid = (pid_t) strtol(line, nullptr, 10);

                if (pid > 0 && pid != getpid() && kill(pid, signal) == 0)
                        other = pid;
        }
        fclose(file);
        return other;
}

static void outlast_others(const char *list, int signal, usec_t timeout) {
        usec_t until = now() + timeout;
        pid_t other;

        for (usec_t time = now(); time < until && (other = signal_others(list, signal)) > 0; time = now()) {
                _cleanup_close_ int fd = (int) syscall(SYS_pidfd_open, other, 0);

                if (fd >= 0)
                        poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, (int) ((until - time) / MSEC) + 1);
        }
}

int sweep_unit(unsigned port, Error *error) {
        _cleanup_free_ char *list = find_process_list(port);
        const char *result = getenv("SERVICE_RESULT");

        if (!list || !result)
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "--sweep is for ExecStopPost= of browseruse@%u.service, with cgroup v2.", port);
        if (!streq(result, "success"))
                outlast_others(list, 0, WARDEN_TIME);
        outlast_others(list, SIGKILL, KILL_TIMEOUT);
        return 0;
}
