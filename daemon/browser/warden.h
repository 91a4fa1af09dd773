#pragma once

/* A warden is a small process beside a browser that sleeps until the daemon dies. Then it has the browser exit
 * gracefully, and kills whatever is left of its group a few seconds later. */

#include <sys/types.h>

#include "wire/wire.h"

/* How long a browser that nobody can wait for gets to save its state. */
#define LAST_GRACE (4 * SEC)

/* A process group with a browser in it, which a wrapper script at its head may have started. */
typedef struct Ward {
        pid_t group;
        int output_fd;   /* ends once all of the group has exited */
        int tether_fd;   /* held open for as long as somebody looks after the group */
        int quit_signal; /* asks the browser to exit gracefully */
        char *pid_link;  /* a symbolic link that the browser makes, whose target ends with its process id */
} Ward;

void ward_ask_to_quit(const Ward *ward);

/* The warden says the farewell, if there is one; else it sends the quit signal, if it is told to. Returns its process
 * id, or -1 with errno set. */
pid_t warden_post(const Ward *ward, const Farewell *farewell, bool signals);
void warden_dismiss(pid_t warden);

/* For a child of fork(): makes these its descriptors from 0 on, and closes all others. */
void keep_descriptors(int *fds, int n);
