#pragma once

/* The tabs of one task. They share the numbering of refs, and the news that the next reply will carry. */

#include "base/loop.h"
#include "config/config.h"
#include "engine/engine.h"

#define TABS_MAX 64

typedef struct Tab Tab;
typedef struct RefTable RefTable;
typedef struct Outline Outline;
typedef struct Traffic Traffic;

typedef struct TabSet {
        Engine *engine;
        const Config *config;
        char *context; /* the private context that all its tabs are in, or NULL */
        TAILQ_HEAD(, Tab) tabs;
        Tab *current; /* stays, though closed, until the task chooses another; may be NULL */
        unsigned last_tab_number;
        RefTable *refs;
        json_t *new_tabs, *downloads, *errors; /* not yet reported */
        char *upload_dir;                      /* holds the files that clients handed over */
        sd_event_source *save_timer;
} TabSet;

struct Tab {
        unsigned n_ref;
        TabSet *set;
        Surface *surface;
        char id[16];
        char *title;      /* as last read */
        Request *request; /* the one at work on the tab; a dialog or the tab's end interrupts it */
        Traffic *traffic;
        Outline *seen, *seen_part; /* what the task last saw of the whole page, and of a part */
        Point pointer;
        unsigned buttons;
        TAILQ_ENTRY(Tab) set_link;
};

/* Makes the set with its first tab. The configuration must outlive it. */
int tab_set_new(Request *request, Engine *engine, const Config *config, bool private, TabSet **ret);
/* Closes the tabs that are left, without waiting. No request may be at work on them. */
void tab_set_free(TabSet *set);
DEFINE_CLEANUP(TabSet *, tab_set_free)
/* Closes all tabs and the private context, and waits a moment for the browser to confirm. Cannot fail. */
void tab_set_close(Request *request, TabSet *set);
/* Lets go of all tabs and leaves them open. Returns an array of the ids that the engine closes them by. */
json_t *tab_set_release(TabSet *set);
/* An array of {id, index, url, title, current}, from what is known without asking the pages. */
json_t *tab_set_describe(const TabSet *set);
/* Moves newTabs, downloads and errors, where there are any, into a reply. */
void tab_set_report(TabSet *set, json_t *data);

/* Opens a tab and makes it the current one. */
int tab_open(Request *request, TabSet *set);
int tab_close(Request *request, Tab *tab);
Tab *tab_ref(Tab *tab);
void tab_unref(Tab *tab);
DEFINE_CLEANUP(Tab *, tab_unref)

/* Fails if the tab is closed, or its browser is gone. */
int tab_check_open(Request *request, const Tab *tab);
/* Also fails if it has crashed or shows a dialog. */
int tab_check_usable(Request *request, const Tab *tab);
/* {type, message, defaultText} of the open dialog, or NULL. */
json_t *tab_describe_dialog(const Tab *tab);

static inline const EngineOps *tab_ops(const Tab *tab) {
        return tab->set->engine->ops;
}
