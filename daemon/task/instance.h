#pragma once

/* One daemon: its configuration, at most one browser, and the tasks in it. */

#include "task/task.h"

struct Instance {
        Config *config;
        TAILQ_HEAD(, Task) tasks;
        /* Called after the browser or the set of tasks has changed. */
        void (*on_change)(Instance *instance);
};

/* Reads the configuration. A system instance serves callers who are other users. */
int instance_new(unsigned port, bool system, Instance **ret, Error *error);
void instance_free(Instance *instance);
DEFINE_CLEANUP(Instance *, instance_free)

/* Finds the task that the request names, or fails with TASK_NOT_FOUND. The result is borrowed. */
int instance_find_task(Request *request, Instance *instance, Task **ret);

/* Ends all tasks and closes the browser gracefully. If the daemon is exiting, later starts are refused. */
int instance_shutdown(Request *request, Instance *instance, bool exiting);

/* One line for `systemctl status`: the browser and the number of tasks. */
char *instance_status(const Instance *instance);
