#pragma once

/* What a desktop wants to know of an instance, beyond the course of its calls. Whoever may call the instance may hear
 * it, so it holds no secret and no text of a dialog, which often repeats what was typed. */

#include "task/task.h"

typedef struct News {
        Task *task;
        const char *topic; /* DialogChanged, DownloadChanged or HandoffChanged */
        const char *event;
        json_t *data;
} News;

typedef struct Observer {
        /* Both are optional. Neither may suspend, or remove an observer. */
        void (*on_change)(void *userdata); /* the browser, the tasks or one of them may look different now */
        void (*on_news)(void *userdata, const News *news);
        void *userdata;
        LIST_ENTRY(Observer) link;
} Observer;

void news_observe(Instance *instance, Observer *observer);
void observer_remove(Observer *observer);

void news_of_change(Instance *instance);
/* Takes the data. */
void news_publish(Task *task, const char *topic, const char *event, json_t *data);

/* Has the tabs of a new task report here. */
void news_follow_tabs(Task *task);

/* If the page has gone elsewhere by itself, asks it for its title, whose arrival is a change. */
void news_refresh_title(Task *task);
