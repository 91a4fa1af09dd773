#include "browser/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/loop.h"

#define OUTPUT_MAX 16384
#define HELPERS_TIMEOUT (2 * SEC)
#define KILL_TIMEOUT (5 * SEC)

struct Process {
        Ward ward; /* the group's head is reaped last of all, so that its number keeps naming our group */
        pid_t warden;
        int pidfd;
        sd_event_source *on_exit, *on_output;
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

/* Has the kernel kill the group once the pipe's other end is closed: when the daemon and the warden are both gone. A
 * milder signal would end the helpers that do the saving all the same, and leave Chromium waiting for them. */
static void tie(int tether_fd) {
        fcntl(tether_fd, F_SETOWN, -getpid());
        fcntl(tether_fd, F_SETSIG, SIGKILL);
        fcntl(tether_fd, F_SETFL, O_ASYNC | O_NONBLOCK);
}

/* A lower limit that is already in force stays. */
static void limit_files(uint64_t bytes) {
        struct rlimit limit;

        signal(SIGXFSZ, SIG_IGN);
        if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes < limit.rlim_cur)
                setrlimit(RLIMIT_FSIZE, &(struct rlimit){ bytes, limit.rlim_max });
}

/* Between fork() and exec, where only system calls are safe. */
[[noreturn]] static void become(const Spawn *spawn, char **environment, int output_fd, int tether_fd) {
        int null = open("/dev/null", O_RDWR | O_CLOEXEC);
        int fds[] = { spawn->tied ? tether_fd : null, null, output_fd, spawn->channel ? spawn->channel[0] : -1,
                      spawn->channel ? spawn->channel[1] : -1 };
        sigset_t none;

        /* In our session, a stopped group would get SIGHUP when the daemon dies, which kills its helpers. */
        setsid();
        for (int i = 1; i < SIGRTMIN; i++)
                signal(i, SIG_DFL);
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        if (spawn->file_bytes_max > 0)
                limit_files(spawn->file_bytes_max);
        if (spawn->tied)
                tie(tether_fd);
        keep_descriptors(fds, spawn->channel ? 5 : 3);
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

        waitid(P_PID, process->ward.group, &process->exit, WEXITED | WNOWAIT | WNOHANG);
        process->exited = true;
        /* Its last words must be there when a waiter asks why. */
        on_output(process->on_output, process->ward.output_fd, 0, process);
        return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static bool watch(Process *process, bool tied) {
        const Ward *ward = &process->ward;

        process->warden = warden_post(ward, nullptr, tied);
        process->pidfd = (int) syscall(SYS_pidfd_open, ward->group, 0);
        return process->warden > 0 && process->pidfd >= 0 && fcntl(ward->output_fd, F_SETFL, O_NONBLOCK) == 0 &&
               sd_event_add_io(loop_event(), &process->on_exit, process->pidfd, EPOLLIN, on_exited, process) >= 0 &&
               sd_event_add_io(loop_event(), &process->on_output, ward->output_fd, EPOLLIN, on_output, process) >= 0;
}

int process_spawn(const Spawn *spawn, Process **ret, Error *error) {
        _cleanup_(strv_clear) Strv environment = make_environment(spawn->environment);
        int output[2] = { -1, -1 }, tether[2] = { -1, -1 };
        pid_t pid = pipe2(output, O_CLOEXEC) < 0 || pipe2(tether, O_CLOEXEC) < 0 ? -1 : fork();
        _cleanup_close_ int its_output = output[1], its_tether = tether[0];

        if (pid == 0)
                become(spawn, environment.items, its_output, its_tether);

        Process *process = NEW(Process);
        *process = (Process){
                .ward = { pid, output[0], tether[1], spawn->quit_signal, xstrdup(spawn->pid_link) },
                .pidfd = -1,
                .changed = spawn->changed,
        };
        if (pid < 0 || !watch(process, spawn->tied)) {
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

        Ward *ward = &process->ward;
        if (ward->group > 0) {
                kill(-ward->group, SIGKILL);
                kill(ward->group, SIGKILL);
                /* One that has been waited for in vain is stuck in the kernel, and must not hold up the loop. */
                waitpid(ward->group, nullptr, process->on_output ? WNOHANG : 0);
        }
        warden_dismiss(process->warden);
        sd_event_source_disable_unref(process->on_exit);
        sd_event_source_disable_unref(process->on_output);
        closep(&process->pidfd);
        closep(&ward->output_fd);
        closep(&ward->tether_fd);
        free(ward->pid_link);
        text_clear(&process->output);
        free(process);
}

void process_set_farewell(Process *process, const Farewell *farewell) {
        pid_t relief = warden_post(&process->ward, farewell, true);

        if (relief > 0)
                warden_dismiss(TAKE(process->warden, relief));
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

void process_finish(Process *process, usec_t grace, usec_t patience) {
        pid_t group = process->ward.group;

        /* A browser that is merely stopped can still save its logins. */
        kill(-group, SIGCONT);
        if (!await(process, &process->exited, grace))
                ward_ask_to_quit(&process->ward);
        /* It is a helper that writes the cookies, and that may take a moment longer. */
        if (await(process, &process->exited, patience))
                await(process, &process->silent, HELPERS_TIMEOUT);
        else {
                log_warning("The browser does not exit, and is killed.");
                kill(group, SIGKILL);
        }
        kill(-group, SIGKILL);
        await(process, &process->silent, HELPERS_TIMEOUT);
        await(process, &process->exited, KILL_TIMEOUT);
}
