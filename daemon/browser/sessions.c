#include "browser/sessions.h"

#include "base/files.h"
#include "config/paths.h"

#define CONTINUE_WHERE_LEFT_OFF 1

/* --restore-last-session is not enough: the cookies would still go whenever the last window closes. */
int sessions_keep_cookies(const char *directory, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/Preferences", directory);
        _cleanup_json_ json_t *preferences =
                directory_has(directory, "Preferences") ? json_load_file(path, JSON_ALLOW_NUL, NULL) : json_object();
        json_t *session = json_object_get(preferences, "session");

        /* What cannot be read is left for the browser to deal with. */
        if (!json_is_object(preferences) || json_get_integer(session, "restore_on_startup") == CONTINUE_WHERE_LEFT_OFF)
                return 0;
        if (!json_is_object(session))
                json_object_set_new(preferences, "session", session = json_object());
        json_set_integer(session, "restore_on_startup", CONTINUE_WHERE_LEFT_OFF);

        int r = directory_make(directory, error);
        return r < 0 ? r : json_save(path, preferences, error);
}

void sessions_forget_tabs(const char *directory) {
        _cleanup_free_ char *path = xasprintf("%s/Sessions", directory);

        directory_remove(path);
}
