#include "browser/preferences.h"

#include "base/files.h"
#include "base/log.h"
#include "config/paths.h"

#define CONTINUE_WHERE_LEFT_OFF 1

/* The dialog of print() holds up its page until a person closes it. Without a window, a switch does instead. */
static bool forbids_printing(const Plan *plan) {
        return plan->mode == MODE_DRIVEN && !plan->headless;
}

/* The preferences that are to change. Printing is turned on again only where it was we who turned it off, which a
 * preference of our own says. That holds at the next launch too, for a daemon that was killed. */
static json_t *changes_to(const json_t *found, bool prints) {
        bool forbidden_by_us = json_get_bool(json_object_get(found, "browseruse"), "forbade_printing");
        bool forbidden = json_is_false(json_object_get(json_object_get(found, "printing"), "enabled"));
        json_t *changes = (prints ? forbidden_by_us : !forbidden)
                                  ? json_pack("{s{sb} s{sb}}", "printing", "enabled", prints, "browseruse",
                                              "forbade_printing", !prints)
                                  : json_object();

        /* --restore-last-session is not enough: the session cookies would still go whenever the last window closes. */
        if (json_get_integer(json_object_get(found, "session"), "restore_on_startup") != CONTINUE_WHERE_LEFT_OFF)
                json_object_set_new(changes, "session",
                                    json_pack("{si}", "restore_on_startup", CONTINUE_WHERE_LEFT_OFF));
        return changes;
}

static int update(const Plan *plan, bool prints, Error *error) {
        _cleanup_free_ char *directory = xasprintf("%s/%s", plan->profile_dir, plan->profile_directory);
        _cleanup_free_ char *path = xasprintf("%s/Preferences", directory);
        _cleanup_json_ json_t *preferences =
                directory_has(directory, "Preferences") ? json_load_file(path, JSON_ALLOW_NUL, nullptr) : json_object();
        _cleanup_json_ json_t *changes = changes_to(preferences, prints);

        /* What cannot be read is left for the browser to deal with. */
        if (json_object_size(changes) == 0 || json_object_update_recursive(preferences, changes) < 0)
                return 0;

        int r = directory_make(directory, error);
        return r < 0 ? r : json_save(path, preferences, error);
}

int preferences_apply(const Plan *plan, Error *error) {
        _cleanup_free_ char *tabs = xasprintf("%s/%s/Sessions", plan->profile_dir, plan->profile_directory);

        /* A login window would restore the tabs that were open last, which are an agent's: loading them again could
         * repeat what it did. */
        if (plan->mode == MODE_LOGIN)
                directory_remove(tabs);
        return update(plan, !forbids_printing(plan), error);
}

void preferences_restore(const Plan *plan) {
        _cleanup_(error_clear) Error error = {};

        if (forbids_printing(plan) && update(plan, true, &error) < 0)
                log_warning("Printing stays off in the profile. %s", error.message);
}
