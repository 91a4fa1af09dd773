#pragma once

/* What a task sees of a tab: snapshots, and the difference to what it saw before. */

#include "page/capture.h"
#include "page/render.h"

typedef struct View {
        CaptureOptions capture; /* without a limit, which follows from the budget */
        RenderOptions render;
        size_t offset, budget;
} View;

/* Puts url, title and text into the reply, and truncated with nextOffset after a cut. */
int observe_snapshot(Request *request, Tab *tab, const View *view);

/* Puts url, title and changed into the reply, and the difference under the given key. After a navigation that is the
 * new page, and navigated is true. */
int observe_diff(Request *request, Tab *tab, const View *view, const char *key);

/* Before an action whose difference will be asked for: reads what the task has not seen, so that it is not reported as
 * the action's work. */
int observe_baseline(Request *request, Tab *tab);

/* Puts url and title alone into the reply, from what is known without asking the page. */
void observe_place(Request *request, const Tab *tab);
