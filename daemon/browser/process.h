#pragma once

/* A browser's process, at the head of a process group that holds all that it starts. */

#include "base/request.h"
#include "base/strv.h"
#include "browser/warden.h"

typedef struct Spawn {
        const Strv *arguments;   /* the program first, by its path */
        const Strv *environment; /* NAME=value, on top of our own */
        const int *channel;      /* if set, two descriptors that become its 3 and 4 */
        int quit_signal;         /* asks it to exit gracefully */
        const char *pid_link;    /* see Ward */
        bool tied;               /* it gets that signal when the daemon dies */
        uint64_t file_bytes_max; /* if set, its writes beyond that size of a file fail */
        Condition *changed;      /* signalled when it writes and when it exits */
} Spawn;

typedef struct Process Process;

int process_spawn(const Spawn *spawn, Process **ret, Error *error);
/* Kills whatever is left of the group. */
void process_free(Process *process);

/* Should the daemon die, this is said to the browser in place of the quit signal. */
void process_set_farewell(Process *process, const Farewell *farewell);

bool process_has_exited(const Process *process);
bool process_has_failed(const Process *process);
/* The beginning of what it has written to its standard error. */
const char *process_output(const Process *process);
/* "exited with status 1", "was killed by SIGSEGV" */
char *process_describe_exit(const Process *process);

/* Suspends until all of the group is gone. After the grace comes the quit signal, and after the patience SIGKILL. */
void process_finish(Process *process, usec_t grace, usec_t patience);
