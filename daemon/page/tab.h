#pragma once

/* The tabs of one task. They share the numbering of refs, and the news that the next reply will carry. */

#include "base/loop.h"
#include "config/config.h"
#include "engine/engine.h"

#define TABS_MAX 64
/* That the pages of a task may start from one action to the next. */
#define DOWNLOADS_MAX 500

typedef struct Tab Tab;
typedef struct RefTable RefTable;
typedef struct Outline Outline;
typedef struct Traffic Traffic;
typedef struct Journal Journal;
typedef struct Routes Routes;

/* What is known of an action's effects so far. See settle.h. */
typedef struct Watch {
        bool active;
        bool settled;        /* and no input was sent since */
        bool unsettled;      /* waiting was given up */
        bool changed;        /* the DOM did */
        bool responded;      /* the page did something that a snapshot would not show */
        bool expects_change; /* after a click or Enter */
        bool presumed;       /* a ref has been tried without asking first */
        bool raced;          /* the target changed between two checks, before any input; locating anew may help */
        bool hover_held;     /* what covers the target may be open only because of where the pointer rests */
        Frame *frame;        /* of the target, unless that is the top one */
        uint64_t document;   /* of the top frame, at the start */
        unsigned n_commits;
        uint64_t loaded; /* the document whose loading has been waited for */
        usec_t load_bound;
        uint64_t stuck; /* the document that did not answer before a navigation */
} Watch;

typedef struct TabSet {
        Engine *engine;
        const Config *config;
        char *context; /* the private context that all its tabs are in, or nullptr */
        TAILQ_HEAD(, Tab) tabs;
        Tab *current; /* stays, though closed, until the task chooses another; may be nullptr */
        unsigned last_tab_number;
        RefTable *refs;
        Journal *journal;
        Routes *routes;
        json_t *emulation;    /* see EngineOps.emulate; nullptr until the task asks for any */
        json_t *permissions;  /* the names that it has granted, by origin */
        json_t *origins;      /* the keys are those that it has visited, the latest last */
        json_t *download_log; /* an array of {download, claimed}, the latest last */
        unsigned n_downloads; /* since the last action began */
        bool used_secret;
        json_t *password_names, *password_pairs; /* see passwords.h */
        json_t *new_tabs, *downloads, *errors;   /* not yet reported */
        char *upload_dir;                        /* holds the files that clients handed over */
        sd_event_source *save_timer;
        /* If set, hears each event before its tab does. */
        void (*listener)(void *userdata, Tab *tab, const SurfaceEvent *event);
        void *userdata;
} TabSet;

struct Tab {
        unsigned n_ref;
        TabSet *set;
        Surface *surface;
        char id[16];
        char *title;      /* as last read */
        Request *request; /* the one at work on the tab; a dialog or the tab's end interrupts it */
        Traffic *traffic;
        Watch watch;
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

/* Whether there is such a tab or download to report. */
bool tab_set_has_news(const TabSet *set);
/* Whether one of them is still on its way. */
bool tab_set_news_pending(const TabSet *set);
/* Has cookies written to disk shortly, off the path of the action that may have set them. */
void tab_set_save_logins_soon(TabSet *set);
/* Sends something to each tab, and waits for those that can answer. */
int tab_set_send(Request *request, TabSet *set, Future *(*send)(Tab *tab), const char *what);
Tab *tab_set_find(const TabSet *set, const char *id);

/* Opens a tab and makes it the current one. */
int tab_open(Request *request, TabSet *set);
int tab_close(Request *request, Tab *tab);
/* Makes a surface a tab of the set, which holds the reference. */
Tab *tab_new(TabSet *set, Surface *surface);
Tab *tab_ref(Tab *tab);
void tab_unref(Tab *tab);
DEFINE_CLEANUP(Tab *, tab_unref)

/* Fails with BROWSER_GONE. */
int tab_set_check_browser(Request *request, const TabSet *set);
/* Fails if the tab is closed, or its browser is gone. */
int tab_check_open(Request *request, const Tab *tab);
/* Fails if the policy refuses its address. It then shows an error page, or one that a service worker has kept. */
int tab_check_allowed(Request *request, const Tab *tab);
/* Fails for both, and if it has crashed or shows a dialog. */
int tab_check_usable(Request *request, const Tab *tab);
json_t *tab_describe(const Tab *tab);
/* {type, message, defaultText} of the open dialog, or nullptr. */
json_t *tab_describe_dialog(const Tab *tab);

/* Takes the future of something that acts on the page, and awaits it. The request's status follows. */
int tab_act(Request *request, Tab *tab, Future *future, json_t **ret);

static inline const EngineOps *tab_ops(const Tab *tab) {
        return tab->set->engine->ops;
}
