#pragma once

/* A task is a set of tabs and a queue: its commands run one at a time, in the order of their arrival. */

#include "page/tab.h"

#define TASK_QUEUE_MAX 256

typedef struct Instance Instance;
typedef struct Takeover Takeover;
typedef struct Handoff Handoff;

typedef struct Task {
        unsigned n_ref;
        Instance *instance;
        char *id;
        TabSet *tabs;                 /* nullptr while the task is starting, and after it has ended */
        TAILQ_HEAD(, Request) queue;  /* the first one is running */
        TAILQ_HEAD(, Request) urgent; /* running beside the queue */
        size_t n_queued;
        unsigned n_acting;  /* commands and steps that a person who takes over must wait for */
        Takeover *takeover; /* see takeover.h */
        Handoff *handoff;
        bool title_is_stale, title_is_due; /* see news_refresh_title() */
        Request *reader;                   /* of the title; no command, so it neither counts as use nor is cancelled */
        Error ended;                       /* what commands fail with from now on */
        Condition changed;
        usec_t last_used;
        bool listed; /* by its instance */
        TAILQ_ENTRY(Task) instance_link;
} Task;

Task *task_new(Instance *instance, const char *id);
Task *task_ref(Task *task);
void task_unref(Task *task);
DEFINE_CLEANUP(Task *, task_unref)

/* Waits for the request's turn, unless it is urgent. After success, task_leave() must follow. */
int task_enter(Request *request, Task *task, bool urgent);
/* Gives the first turn of a new task to the call that opens it, so that commands wait for it and cancel reaches it. */
void task_occupy(Task *task, Request *request);
void task_leave(Task *task, Request *request, bool urgent);

/* Interrupts the running command. Returns whether there was one. */
bool task_cancel(Task *task);

/* Makes all its commands fail, now and later: those under way with the given error. */
void task_end(Task *task, ErrorCode code, const char *message);
/* After task_end(): waits until they have all returned, which is prompt. Then the tabs may be freed. */
void task_drain(Task *task);
