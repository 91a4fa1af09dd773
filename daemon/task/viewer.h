#pragma once

/* One open viewer page, without its connection. It sends objects whose "type" is:
 *
 *     watch     task, tab: what to show; without a tab, the agent's current one; without a task, nothing
 *     seen      the last picture is on the screen, and the next may follow
 *     take      takes over the task; "give" hands it back; both name the task
 *     answer    task, handoff, done: answers a handoff
 *     deed      task, tab and what page/person.h lists
 *
 * It gets "state" when that changes, "picture" and "steps". All are made when they can be sent, so nothing piles up
 * for a slow page. */

#include "task/instance.h"

typedef struct Viewer Viewer;

/* on_news says that viewer_next() may have something. */
Viewer *viewer_new(Instance *instance, void (*on_news)(void *userdata), void *userdata);
/* Hands back whatever it has taken over. */
void viewer_free(Viewer *viewer);

/* Returns false for what no viewer page sends. */
bool viewer_receive(Viewer *viewer, json_t *message);
/* The next message for the page, or nullptr. */
json_t *viewer_next(Viewer *viewer);
