#include "browser/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"

#define OUTPUT_MAX 16384
#define QUIT_TIMEOUT (10 * SEC)
#define HELPERS_TIMEOUT (2 * SEC)
#define FIRST_SPARE_FD 10

struct Process {
        pid_t pid; /* is reaped last of all, so that its number keeps naming our group */
        int pidfd, output_fd;
        sd_event_source *on_exit, *on_output;
        int quit_signal;
        siginfo_t exit;
        bool exited;
        bool silent; /* every process that had its standard error is gone */
        Text output;
        Condition *changed;
};

static bool sets_variable(const Strv *list, const char *entry) {
        STRV_FOREACH(other, list->items)
                if (strncmp(other, entry, strcspn(entry, "=") + 1) == 0)
                        return true;
        return false;
}

/* What systemd tells the daemon is not meant for the browser. */
static Strv make_environment(const Strv *changes) {
        Strv environment = {};

        STRV_FOREACH(entry, environ)
                if (!sets_variable(changes, entry) && !startswith(entry, "NOTIFY_SOCKET=") &&
                    !startswith(entry, "WATCHDOG_") && !startswith(entry, "LISTEN_"))
                        strv_add(&environment, entry);
        STRV_FOREACH(entry, changes->items)
                strv_add(&environment, entry);
        return environment;
}

/* Between fork() and exec, where only system calls are safe. posix_spawn() cannot set a death signal. */
static _Noreturn void become(const Spawn *spawn, char **environment, int output_fd, pid_t parent) {
        int null = open("/dev/null", O_RDWR | O_CLOEXEC), n = spawn->channel ? 5 : 3;
        int fds[] = { null, null, output_fd, spawn->channel ? spawn->channel[0] : -1,
                      spawn->channel ? spawn->channel[1] : -1 };
        sigset_t none;

        setpgid(0, 0);
        for (int i = 1; i < SIGRTMIN; i++)
                signal(i, SIG_DFL);
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        if (spawn->tied && (prctl(PR_SET_PDEATHSIG, spawn->quit_signal) < 0 || getppid() != parent))
                _exit(EXIT_FAILURE);

        for (int i = 0; i < n; i++)
                fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, FIRST_SPARE_FD);
        for (int i = 0; i < n; i++)
                dup2(fds[i], i);
        closefrom(n);
        execve(spawn->arguments->items[0], spawn->arguments->items, environment);

        const char *reason = strerrordesc_np(errno);
        _exit(write(STDERR_FILENO, reason, strlen(reason)) < 0 ? 126 : 127);
}

static int on_output(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Process *process = userdata;
        char buffer[OUTPUT_MAX];
        ssize_t n = read(fd, buffer, sizeof(buffer));

        if (n > 0 && process->output.length < OUTPUT_MAX)
                text_add_bytes(&process->output, buffer, n);
        process->silent = n == 0 || (n < 0 && errno != EAGAIN);
        condition_signal(process->changed);
        return process->silent ? sd_event_source_set_enabled(source, SD_EVENT_OFF) : 0;
}

static int on_exited(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Process *process = userdata;

        waitid(P_PID, process->pid, &process->exit, WEXITED | WNOWAIT | WNOHANG);
        process->exited = true;
        /* Its last words must be there when a waiter asks why. */
        on_output(process->on_output, process->output_fd, 0, process);
        return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static bool watch(Process *process) {
        setpgid(process->pid, 0);
        process->pidfd = (int) syscall(SYS_pidfd_open, process->pid, 0);
        return process->pidfd >= 0 && fcntl(process->output_fd, F_SETFL, O_NONBLOCK) == 0 &&
               sd_event_add_io(loop_event(), &process->on_exit, process->pidfd, EPOLLIN, on_exited, process) >= 0 &&
               sd_event_add_io(loop_event(), &process->on_output, process->output_fd, EPOLLIN, on_output, process) >= 0;
}

int process_spawn(const Spawn *spawn, Process **ret, Error *error) {
        _cleanup_(strv_clear) Strv environment = make_environment(spawn->environment);
        pid_t parent = getpid();
        int output[2];

        if (pipe2(output, O_CLOEXEC) < 0)
                return error_set(error, ERROR_LIMIT_EXCEEDED, "Cannot make a pipe for the browser: %m.");

        Process *process = NEW(Process);
        *process = (Process){ .pid = fork(),
                              .pidfd = -1,
                              .output_fd = output[0],
                              .quit_signal = spawn->quit_signal,
                              .changed = spawn->changed };
        if (process->pid == 0)
                become(spawn, environment.items, output[1], parent);
        closep(&output[1]);
        if (process->pid < 0 || !watch(process)) {
                error_format(error, ERROR_LIMIT_EXCEEDED, "Cannot start %s: %m.", spawn->arguments->items[0]);
                process_free(process);
                return -ERROR_LIMIT_EXCEEDED;
        }
        *ret = process;
        return 0;
}

void process_free(Process *process) {
        if (!process)
                return;
        if (process->pid > 0) {
                kill(-process->pid, SIGKILL);
                kill(process->pid, SIGKILL);
                waitpid(process->pid, NULL, 0);
        }
        sd_event_source_disable_unref(process->on_exit);
        sd_event_source_disable_unref(process->on_output);
        closep(&process->pidfd);
        closep(&process->output_fd);
        text_clear(&process->output);
        free(process);
}

bool process_has_exited(const Process *process) {
        return process->exited;
}

bool process_has_failed(const Process *process) {
        return process->exited && (process->exit.si_code != CLD_EXITED || process->exit.si_status != 0);
}

const char *process_output(const Process *process) {
        return text_string(&process->output);
}

char *process_describe_exit(const Process *process) {
        return process->exit.si_code == CLD_EXITED
                       ? xasprintf("exited with status %d", process->exit.si_status)
                       : xasprintf("was killed by SIG%s", sigabbrev_np(process->exit.si_status) ?: "NAL");
}

static bool await(Process *process, const bool *flag, usec_t timeout) {
        for (usec_t until = now() + timeout; !*flag && now() < until;)
                condition_wait(process->changed, until);
        return *flag;
}

void process_finish(Process *process, usec_t grace) {
        if (!await(process, &process->exited, grace))
                kill(process->pid, process->quit_signal);
        if (!await(process, &process->exited, QUIT_TIMEOUT)) {
                log_warning("The browser does not exit, and is killed.");
                kill(process->pid, SIGKILL);
        }
        /* It is a helper that writes the cookies, and that may take a moment longer. */
        await(process, &process->silent, HELPERS_TIMEOUT);
        kill(-process->pid, SIGKILL);
        await(process, &process->silent, HELPERS_TIMEOUT);
        await(process, &process->exited, QUIT_TIMEOUT);
}
