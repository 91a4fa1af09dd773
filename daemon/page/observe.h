#pragma once

/* What a task sees of a tab: snapshots, and the difference to what it saw before. */

#include "page/capture.h"
#include "page/render.h"

typedef struct View {
        CaptureOptions capture; /* without a limit, which follows from the budget */
        RenderOptions render;
        bool markdown; /* for prose, which is else plain text */
        size_t offset, budget;
} View;

/* Puts url, title and text into the reply, and truncated with nextOffset after a cut. */
int observe_snapshot(Request *request, Tab *tab, const View *view);

/* The same for a view that captures prose. Later differences take no account of it. */
int observe_prose(Request *request, Tab *tab, const View *view);

/* Puts the view's part of a text into the reply. The command, if any, is the one that continues it. */
void observe_excerpt(Request *request, const View *view, const char *text, const char *key, const char *command);

/* Puts url, title and changed into the reply, and the difference under the given key. After a navigation that is the
 * new page, and navigated is true. */
int observe_diff(Request *request, Tab *tab, const View *view, const char *key);

/* Before an action whose difference will be asked for: reads what the task has not seen, so that it is not reported as
 * the action's work. */
int observe_baseline(Request *request, Tab *tab);

/* Puts url and title alone into the reply, from what is known without asking the page. */
void observe_place(Request *request, const Tab *tab);
