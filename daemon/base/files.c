#include "base/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"

int directory_make(const char *path, Error *error) {
        for (const char *end = path; *end;) {
                end = strchrnul(end + 1, '/');

                _cleanup_free_ char *prefix = xstrndup(path, end - path);
                if (mkdir(prefix, 0700) < 0 && errno != EEXIST)
                        return error_set(error, ERROR_INTERNAL_ERROR, "Cannot create the directory %s: %m.", prefix);
        }
        return 0;
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *position) {
        return remove(path);
}

int directory_remove(const char *path) {
        return nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) < 0 ? -errno : 0;
}

bool path_is_within(const char *path, const char *directory) {
        const char *rest = startswith(path, directory);

        return rest && (rest[0] == '\0' || rest[0] == '/' || streq(directory, "/"));
}
