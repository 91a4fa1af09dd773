#include "client/program.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/print.h"

char *program_daemon_path() {
        _cleanup_free_ char *self = realpath("/proc/self/exe", nullptr);

        return self ? xasprintf("%s/browserused", dirname(self)) : xstrdup("browserused");
}

/* The child keeps nothing of ours, or a shell would wait for the daemon to close its pipes. */
static int spawn(Client *client, const Run *run, int output, short flags, pid_t *ret) {
        posix_spawn_file_actions_t actions;
        posix_spawnattr_t attributes;
        sigset_t none;

        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
        posix_spawn_file_actions_adddup2(&actions, run->drops_stderr ? STDIN_FILENO : STDOUT_FILENO, STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
        posix_spawn_file_actions_addchdir_np(&actions, "/");
        sigemptyset(&none);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, (short) (flags | POSIX_SPAWN_SETSIGMASK));

        int r = posix_spawnp(ret, run->argv[0], &actions, &attributes, (char *const *) run->argv, environ);
        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
        return r ? client_fail(client, ERROR_NO_INSTANCE, "Cannot run %s: %s.", run->argv[0], strerror(r)) : 0;
}

int program_detach(Client *client, const char *const *argv, const char *log_path, pid_t *ret) {
        _cleanup_close_ int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);

        if (log < 0)
                return client_fail(client, ERROR_NO_INSTANCE, "Cannot write %s: %m.", log_path);
        return spawn(client, &(Run){ .argv = argv }, log, POSIX_SPAWN_SETSID, ret);
}

static void read_lines(FILE *file, bool echoes, Text *output) {
        _cleanup_free_ char *line = nullptr;

        for (size_t size = 0; getline(&line, &size, file) > 0;)
                if (echoes)
                        print_now(stdout, line);
                else
                        text_add(output, line);
        if (output->length > 0 && output->data[output->length - 1] == '\n')
                text_truncate(output, output->length - 1);
}

int program_run(Client *client, const Run *run, Text *output) {
        int ends[2], status = 0;
        pid_t pid = 0;

        if (pipe2(ends, O_CLOEXEC) < 0)
                return client_fail(client, ERROR_INTERNAL_ERROR, "Cannot make a pipe: %m.");

        int r = spawn(client, run, ends[1], 0, &pid);
        close(ends[1]);

        FILE *file = fdopen(ends[0], "r");
        if (!file)
                abort();
        read_lines(file, run->echoes, output);
        fclose(file);
        if (r < 0)
                return r;
        waitpid(pid, &status, 0);
        return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
