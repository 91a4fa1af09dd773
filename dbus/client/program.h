#pragma once

/* Other programs. None gets the client's stdin, descriptors or signal mask. */

#include <sys/types.h>

#include "client/client.h"

/* The browserused that lies beside this program. */
char *program_daemon_path();

/* Starts a program that outlives this one. Its output replaces the file at log_path. */
int program_detach(Client *client, const char *const *argv, const char *log_path, pid_t *ret);

typedef struct Run {
        const char *const *argv;
        bool drops_stderr; /* else it is mixed into the output */
        bool echoes;       /* prints each line as it comes, escaped, instead of keeping it */
} Run;

/* Runs a program to its end, and adds its output, less the last line end. Returns its exit status, or 1 after a
 * signal. */
int program_run(Client *client, const Run *run, Text *output);
