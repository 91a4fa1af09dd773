#pragma once

/* Blocking work, such as copying files, on a thread of its own while the request's fiber waits. */

#include <stdatomic.h>

#include "base/request.h"

typedef struct Worker {
        /* Runs on the thread. It touches only its userdata, and returns soon after stop is set. */
        int (*work)(struct Worker *worker, Error *error);
        /* Optional. Runs on the fiber a few times a second, to report progress. */
        void (*tick)(Request *request, struct Worker *worker);
        void *userdata;
        atomic_bool stop;
} Worker;

/* Returns only when the thread has ended, also after a timeout or cancellation. */
int worker_run(Request *request, Worker *worker, const char *what);
