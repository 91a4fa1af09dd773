#pragma once

/* The settings of one instance, from its INI files. A new setting is a field here and a row in keys.c. */

#include "base/clock.h"
#include "base/json.h"
#include "base/strv.h"
#include "config/catalog.h"

#define DEBUG_PORT_OFF (-1)
#define DEBUG_PORT_AUTO 0
#define DEBUG_PORT_MIN 10000

/* Values of `profile` that name no directory. */
#define PROFILE_DEFAULT "default"
#define PROFILE_SANDBOX "sandbox"
#define PROFILE_USER "user"

/* Below the cache directory: the copies of files that clients have handed over. */
#define UPLOADS_DIRECTORY "uploads"

typedef enum Tristate {
        TRISTATE_AUTO,
        TRISTATE_FALSE,
        TRISTATE_TRUE,
} Tristate;

typedef struct Size {
        unsigned width, height;
} Size;

typedef struct Proxy {
        char *host; /* nullptr if there is none */
        unsigned port;
        char *user, *password; /* both or neither */
} Proxy;

/* What each browser has a section for. */
typedef struct BrowserConfig {
        char *path;
        Strv extra_args;
        Tristate sandbox;
        int debug_port;
        char *profile_dir;
} BrowserConfig;

typedef struct Config {
        unsigned port;
        bool system;        /* callers are other users */
        char *runtime_dir;  /* private; gone at logout */
        char *cache_dir;    /* private, on disk */
        char *download_dir; /* the instance's own */

        const BrowserType *type; /* nullptr for auto */
        Tristate headless;
        Size viewport; /* both 0: follow the window */
        char *profile;
        char *profiles_dir;
        const char *password_store; /* of new profiles; nullptr for auto */
        usec_t idle_timeout;        /* 0 for never */
        usec_t task_timeout;        /* the same */
        Proxy proxy;
        BrowserConfig common; /* as given in [browser] */
        BrowserConfig browsers[N_BROWSERS];

        Strv allow_hosts, deny_hosts, insecure_hosts; /* patterns, as in config/host.h */
        Strv file_dirs;
        bool allow_endpoint, allow_user_data_dir; /* from the callers of a system instance */
        json_t *secrets;                          /* by name: {origins, file, credential} */

        bool http_enabled;
        Strv http_origins; /* whose pages may call, spelt as in an Origin header */

        /* Each effective setting, by "section.key": {value, origin}. The origin is FILE:LINE or "default". */
        json_t *settings;
        Strv files; /* that were read, in order */
} Config;

/* Reads the layers, and touches nothing on disk. The runtime directory is left for the caller to fill in. */
int config_load(unsigned port, bool system, Config **ret, Error *error);
void config_free(Config *config);
DEFINE_CLEANUP(Config *, config_free)

/* Moves the directories that no file has set to below another root. */
void config_move_directories(Config *config, const char *root);

static inline const BrowserConfig *config_of(const Config *config, const BrowserType *type) {
        return &config->browsers[type - browser_types];
}
