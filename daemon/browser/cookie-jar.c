#include "browser/cookie-jar.h"

#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"

static int stop_at_first(void *userdata, int n, char **values, char **names) {
        return 1;
}

static bool holds_cookies(const char *path) {
        sqlite3 *database = nullptr;
        bool found =
                sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, nullptr) == SQLITE_OK &&
                sqlite3_exec(database, "SELECT 1 FROM moz_cookies", stop_at_first, nullptr, nullptr) == SQLITE_ABORT;

        sqlite3_close(database);
        return found;
}

int cookie_jar_recover(const char *profile_dir, Error *error) {
        _cleanup_free_ char *jar = xasprintf("%s/cookies.sqlite", profile_dir), *aside = xasprintf("%s.bak", jar);
        _cleanup_free_ char *journal = xasprintf("%s-wal", jar), *outdated = xasprintf("%s.old", jar);

        if (access(aside, F_OK) < 0)
                return 0;
        /* Left in place, it would one day undo a sign-out. */
        if (holds_cookies(jar))
                return rename(aside, outdated) < 0 ? file_fail(error, "rename", aside) : 0;

        log_warning("Firefox could not save its cookies, so the earlier ones are put back.");
        unlink(journal);
        return rename(aside, jar) < 0 ? file_fail(error, "restore", jar) : 0;
}
