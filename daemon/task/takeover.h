#pragma once

/* A task is driven by its agent or by one person, never by both. While a person has it, the agent's commands wait.
 * A handoff is the agent's plea for that. */

#include "task/task.h"

struct Takeover {
        Task *task;
        const void *person; /* any pointer that tells people apart; nullptr once they have handed back */
        bool ready;         /* the agent's last command has returned */
        json_t *deeds;      /* not yet done */
        char *problem;      /* why the latest one failed, until the person is told */
};

/* Also from another person. The command under way gets a moment to finish, and is then cancelled. */
void takeover_begin(Task *task, const void *person);
/* Does nothing unless the task is taken over. What the person has sent is still done. */
void takeover_end(Task *task);
bool takeover_is_by(const Task *task, const void *person);

/* Queues a deed of page/person.h, whose "tab" is a tab's id. Returns false if too many are waiting. */
bool takeover_add_deed(Task *task, json_t *deed);

int takeover_await_end(Request *request, Task *task);

typedef enum HandoffAnswer {
        HANDOFF_OPEN,
        HANDOFF_DONE,
        HANDOFF_DECLINED,
} HandoffAnswer;

struct Handoff {
        unsigned number; /* never used twice, so that a late answer cannot meet the next handoff */
        const char *message;
        HandoffAnswer answer;
        Request *waiter; /* interrupted by the answer */
};

/* Announces the handoff, or with nullptr its end. */
void handoff_set(Task *task, Handoff *handoff);
/* Also ends a takeover. Does nothing unless the handoff with this number is open. */
void handoff_answer(Task *task, unsigned number, HandoffAnswer answer);
