#pragma once

/* One daemon: its configuration, at most one browser, and the tasks in it. */

#include "browser/browser.h"
#include "task/events.h"
#include "task/news.h"
#include "task/reload.h"
#include "task/task.h"

#define TASKS_MAX 256

struct Instance {
        Config *config;
        Reloads reloads;
        Browser *browser; /* from the moment that it is planned until it has ended */
        TAILQ_HEAD(, Task) tasks;
        json_t *kept_tabs;   /* the ids of those that the last task has left open */
        unsigned n_closings; /* under way, of the browser; starts wait for them */
        bool exiting;
        bool choices_lost; /* see choices.h: one could not be recorded */
        Condition changed;
        EventLog events;
        LIST_HEAD(, Observer) observers;
        sd_event_source *expiry_timer;
        json_t *expired;    /* the keys are the ids of tasks */
        char *http_token;   /* nullptr while HTTP is off */
        char *http_problem; /* why it is, as a clause */
        json_t *tickets;    /* see ticket.h */
        /* Called after the browser or the set of tasks has changed. */
        void (*on_change)(Instance *instance);
};

/* Reads the configuration. A system instance serves callers who are other users. */
int instance_new(unsigned port, bool system, Instance **ret, Error *error);
void instance_free(Instance *instance);
DEFINE_CLEANUP(Instance *, instance_free)

/* Finds the task that the request names, or fails with TASK_NOT_FOUND. The result is borrowed. */
int instance_find_task(Request *request, Instance *instance, Task **ret);

/* Opens the task that the request names, or one with a new id, and the browser if need be. Fills in the receipt. */
int instance_start_task(Request *request, Instance *instance, const Wish *wish);
/* Ends a task, which may be nullptr if the browser is to be closed. Fails with BROWSER_BUSY before it does anything. */
int instance_close_task(Request *request, Instance *instance, Task *task, bool close_browser);

/* Lends the profile to a person in an ordinary window, and waits until that closes. */
int instance_login(Request *request, Instance *instance, const Wish *wish);

/* Ends all tasks and closes the browser gracefully. If the daemon is exiting, later starts are refused. */
int instance_shutdown(Request *request, Instance *instance, bool exiting);

/* One line for `systemctl status`: the browser, the number of tasks, and whatever is amiss. */
char *instance_status(const Instance *instance);

/* For the files of this folder. */
int instance_load_config(unsigned port, bool system, Config **ret, Error *error);
Task *instance_lookup_task(const Instance *instance, const char *id);
/* Counts the tasks that have not lost their browser, but for one, which may be nullptr. */
size_t instance_count_tasks(const Instance *instance, const Task *except);
void instance_notify(Instance *instance);
/* Takes the task off the list and fails its commands. The list's reference becomes the caller's. */
void instance_remove_task(Instance *instance, Task *task, ErrorCode code, const char *message);
