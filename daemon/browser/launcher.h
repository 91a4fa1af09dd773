#pragma once

/* What each family of browsers supplies, and what it may use. */

#include "browser/browser.h"

typedef struct Launcher {
        const char *protocol; /* the receipt's mode */
        /* Runs the plan on its profile, which is locked and belongs to the browser. Calls browser_claim_profile(),
         * then sets browser->process and, unless it is for a login, browser->engine. */
        int (*launch)(Request *request, Browser *browser, const Config *config);
        /* Optional. The process has ended, and the profile is still locked. */
        void (*tidy_up)(const Plan *plan);
} Launcher;

extern const Launcher chromium_launcher, firefox_launcher;

const Launcher *launcher_of(const BrowserType *type);

/* Sets browser->engine, and what the plan left open. */
int browser_attach(Request *request, Browser *browser, const Config *config);

/* Records in the profile that it is this browser's. The store may be nullptr. */
int browser_claim_profile(Browser *browser, const char *password_store, Error *error);

EngineOptions browser_engine_options(Browser *browser, const Config *config);

/* Waits for a line of the browser's output that holds the prefix, and gives what follows that. */
int browser_await_output(Request *request, Browser *browser, const char *prefix, char **ret);

/* How the process ended, or `otherwise` if it has not; then what it said, and what to try. */
char *browser_describe_failure(const Browser *browser, const char *otherwise);
/* Turns the request's failure to connect into one that gives the browser's own reason. */
int browser_explain_failure(Request *request, Browser *browser);
