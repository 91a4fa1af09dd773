#pragma once

/* From what a caller wishes, and the configuration, to exactly what will be run. Nothing here changes anything. */

#include "base/request.h"
#include "config/config.h"

/* What a caller asked for explicitly; the rest is zero. The strings are borrowed. */
typedef struct Wish {
        const BrowserType *type;
        Tristate headless;
        const char *profile, *user_data_dir, *profile_directory, *endpoint;

        bool login; /* an ordinary window for a person, with no debugging */
        const char *url;
        const Strv *environment; /* that names the person's display */
} Wish;

typedef enum BrowserMode {
        MODE_DRIVEN,
        MODE_ATTACHED,
        MODE_LOGIN,
} BrowserMode;

typedef struct Plan {
        BrowserMode mode;
        const BrowserType *type; /* of an endpoint, known once it has answered */
        bool type_is_guess;      /* neither the caller, the INI nor the profile named it */
        char *note;

        char *endpoint; /* may hold a token; nullptr when attaching to the user's own browser */
        char *executable;
        char *profile_dir;
        char *profile_directory; /* within it */
        bool headless, sandbox;
        int debug_port;
        Strv environment;
        char *url;
} Plan;

/* Learns what plan_make() needs to know of the session, so that it never has to wait. */
int plan_prepare(Request *request, const Config *config, const Wish *wish);
int plan_make(const Config *config, const Wish *wish, Plan *plan, Error *error);
void plan_clear(Plan *plan);

/* Whether a running browser is what was wished for. Fails with BROWSER_CONFLICT, or as plan_make() would. */
int plan_check_wish(const Plan *plan, const Config *config, const Wish *wish, Error *error);

/* Whether the task gets a private context, away from the profile. */
bool wish_is_private(const Config *config, const Wish *wish);

/* The value of a variable in the environment that the browser gets, or nullptr if it is empty. */
const char *plan_getenv(const Plan *plan, const char *name);
