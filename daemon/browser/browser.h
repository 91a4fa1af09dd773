#pragma once

/* One run of a browser, launched or attached to. It only moves forward through its states. Once it has been opened,
 * well or not, a fiber of its own sees it to the end, so no request that gives up can leave it half closed. */

#include "browser/marker.h"
#include "browser/plan.h"
#include "browser/process.h"
#include "engine/engine.h"

typedef enum BrowserState {
        BROWSER_STARTING,
        BROWSER_RUNNING,
        BROWSER_STOPPING,
        BROWSER_ENDED, /* no process is left, and the profile is free */
} BrowserState;

typedef struct Browser Browser;

struct Browser {
        unsigned n_ref;
        BrowserState state;
        Plan plan;
        Engine *engine; /* nullptr in a login window */
        Process *process;
        int lock;
        int lifeline[2]; /* a debugging pipe that is only there to close when the daemon dies */

        /* The profile, before this run and now. */
        bool had_content;
        Marker previous, marker;

        Request *opener; /* while starting */
        usec_t expiry;
        bool hung;
        char *failure; /* why a login window has ended badly */
        Condition changed;
        void (*on_state)(Browser *browser);
        void *userdata;
};

/* Takes the plan. */
Browser *browser_new(Plan *plan);
Browser *browser_ref(Browser *browser);
void browser_unref(Browser *browser);
DEFINE_CLEANUP(Browser *, browser_unref)

/* Leaves it running, or on failure stopping. */
int browser_open(Request *request, Browser *browser, const Config *config);

/* Begins to close it gracefully. An attached browser is only disconnected from. */
void browser_stop(Browser *browser);
/* Has it stop by itself at that time, which may be FOREVER. */
void browser_set_expiry(Browser *browser, usec_t expiry);
int browser_wait_ended(Request *request, Browser *browser, const char *what);

/* The `browser` member of a receipt. */
json_t *browser_describe(const Browser *browser);
/* Tells the caller of a start what it got. */
void browser_fill_receipt(const Browser *browser, const Config *config, const Wish *wish, json_t *receipt);
