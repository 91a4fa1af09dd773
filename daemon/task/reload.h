#pragma once

/* Reading the INI files again. The instance's Config stays where it is and gets new contents, so all that holds it
 * follows at once. The old contents are kept for as long as a call or a browser may point into them. */

#include "base/request.h"
#include "config/config.h"

typedef struct Instance Instance;

typedef struct Reloads {
        Config **retired;
        size_t n_retired;
        const Config *launch; /* the one that the running browser began with, if that is retired */
        char *download_dir;   /* these two are held back for the next browser */
        Strv file_dirs;
        json_t *first_settings; /* that the daemon started with */
        char *failure;          /* of the latest reload */
} Reloads;

void reloads_clear(Reloads *reloads);

/* A failure changes no setting. */
int reload_config(Request *request, Instance *instance);

/* Adds the names of the settings that are not yet in full effect. Returns a sentence about them, or nullptr. */
char *reload_describe_waiting(const Instance *instance, json_t *names);

/* For when there is no browser. */
void reload_release(Instance *instance);
/* For when no call is under way. */
void reload_drop_retired(Instance *instance);
