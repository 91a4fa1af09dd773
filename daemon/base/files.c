#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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

int json_save(const char *path, const json_t *value, Error *error) {
        _cleanup_free_ char *draft = xasprintf("%s.new", path);
        _cleanup_(text_clear) Text text = {};
        _cleanup_close_ int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

        text_add_json(&text, value);
        errno = fd < 0 ? errno : ENOSPC; /* the reason for a short write */
        if (fd >= 0 && write(fd, text.data, text.length) == (ssize_t) text.length && fdatasync(fd) == 0 &&
            rename(draft, path) == 0)
                return 0;
        error_format(error, ERROR_INTERNAL_ERROR, "Cannot write %s: %m.", path);
        unlink(draft);
        return -ERROR_INTERNAL_ERROR;
}
