/* A warden is a fork of a daemon that may have threads, so it makes only system calls. */

#include "browser/warden.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_SPARE_FD 10

enum {
        DAEMON_FD,
        OUTPUT_FD,
        FAREWELL_FD
};

void keep_descriptors(int *fds, int n) {
        for (int i = 0; i < n; i++)
                fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
        for (int i = 0; i < n; i++)
                dup2(fds[i], i);
        closefrom(n);
}

/* A wrapper script would not pass the signal on, and the browser's helpers would die of it with their work unsaved. */
void ward_ask_to_quit(const Ward *ward) {
        char target[PATH_MAX] = "";
        ssize_t n = readlink(ward->pid_link, target, sizeof(target) - 1);

        while (n > 0 && isdigit((unsigned char) target[n - 1]))
                n--;

        pid_t pid = (pid_t) strtol(target + MAX(n, 0), nullptr, 10);
        kill(pid > 0 && getpgid(pid) == ward->group ? pid : ward->group, ward->quit_signal);
}

static bool await_input(int fd, int timeout_ms) {
        return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

static void await_silence(usec_t until) {
        char buffer[4096];

        for (usec_t time = now(); time < until; time = now())
                if (await_input(OUTPUT_FD, (int) ((until - time) / MSEC) + 1) &&
                    read(OUTPUT_FD, buffer, sizeof(buffer)) == 0)
                        return;
}

[[noreturn]] static void keep_watch(const Ward *ward, const Farewell *farewell, bool signals, int daemon_fd) {
        int fds[] = { daemon_fd, ward->output_fd, farewell ? farewell->fd : daemon_fd, ward->tether_fd };
        sigset_t all;

        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, nullptr);
        setsid();
        prctl(PR_SET_NAME, "browser-warden");
        keep_descriptors(fds, ELEMENTSOF(fds));
        while (!await_input(DAEMON_FD, -1))
                continue;

        kill(-ward->group, SIGCONT);
        if (farewell ? write(FAREWELL_FD, farewell->bytes.data, farewell->bytes.length) < 0 : signals)
                ward_ask_to_quit(ward);
        await_silence(now() + LAST_GRACE);
        kill(-ward->group, SIGKILL);
        _exit(EXIT_SUCCESS);
}

pid_t warden_post(const Ward *ward, const Farewell *farewell, bool signals) {
        _cleanup_close_ int daemon_fd = (int) syscall(SYS_pidfd_open, getpid(), 0);
        pid_t pid = daemon_fd < 0 ? -1 : fork();

        if (pid == 0)
                keep_watch(ward, farewell, signals, daemon_fd);
        return pid;
}

void warden_dismiss(pid_t warden) {
        if (warden > 0 && kill(warden, SIGKILL) == 0)
                waitpid(warden, nullptr, 0);
}
