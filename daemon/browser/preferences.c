#include "browser/preferences.h"

#include "base/files.h"
#include "config/paths.h"

#define CONTINUE_WHERE_LEFT_OFF 1

static json_t *wanted_preferences(const Plan *plan, const Config *config) {
        _cleanup_free_ char *ours = path_resolve(config->profiles_dir);
        /* --restore-last-session is not enough: the session cookies would still go whenever the last window closes. */
        json_t *wanted = json_pack("{s{si}}", "session", "restore_on_startup", CONTINUE_WHERE_LEFT_OFF);

        /* The dialog of print() holds up its page until a person closes it. No menu turns printing on again, so a
         * profile from elsewhere keeps it. */
        if (path_is_within(plan->profile_dir, ours))
                json_object_set_new(wanted, "printing",
                                    json_pack("{sb}", "enabled", plan->mode == MODE_LOGIN || plan->headless));
        return wanted;
}

static int merge(const char *directory, json_t *wanted, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/Preferences", directory);
        _cleanup_json_ json_t *found =
                directory_has(directory, "Preferences") ? json_load_file(path, JSON_ALLOW_NUL, nullptr) : json_object();
        _cleanup_json_ json_t *merged = json_deep_copy(found);

        /* What cannot be read is left for the browser to deal with. */
        if (json_object_update_recursive(merged, wanted) < 0 || json_equal(merged, found))
                return 0;

        int r = directory_make(directory, error);
        return r < 0 ? r : json_save(path, merged, error);
}

int preferences_apply(const Plan *plan, const Config *config, Error *error) {
        _cleanup_free_ char *directory = xasprintf("%s/%s", plan->profile_dir, plan->profile_directory);
        _cleanup_free_ char *tabs = xasprintf("%s/Sessions", directory);
        _cleanup_json_ json_t *wanted = wanted_preferences(plan, config);

        /* A login window would restore the tabs that were open last, which are an agent's: loading them again could
         * repeat what it did. */
        if (plan->mode == MODE_LOGIN)
                directory_remove(tabs);
        return merge(directory, wanted, error);
}
