#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/text.h"

int file_fail(Error *error, const char *verb, const char *path) {
        if (errno == ENOSPC || errno == EDQUOT)
                return error_set(error, ERROR_LIMIT_EXCEEDED, "Cannot %s %s: %m. Free some space there.", verb, path);
        return error_set(error, ERROR_INTERNAL_ERROR, "Cannot %s %s: %m.", verb, path);
}

typedef struct Disk {
        uint64_t size, free;
} Disk;

/* Some file systems state no size at all. */
static Disk measure_disk(const char *path) {
        struct statvfs disk;

        if (statvfs(path, &disk) < 0 || disk.f_blocks == 0)
                return (Disk){ UINT64_MAX, UINT64_MAX };
        return (Disk){ disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize };
}

bool disk_is_nearly_full(const char *path) {
        return measure_disk(path).free >> 20 < DISK_RESERVE_MIB;
}

bool disk_can_spare(const char *path, uint64_t bytes) {
        Disk disk = measure_disk(path);

        return disk.free >= bytes + MIN((uint64_t) DISK_MARGIN_MIB << 20, disk.size / 10);
}

bool write_all(int fd, const void *bytes, size_t n) {
        for (size_t done = 0; done < n;) {
                ssize_t written = write(fd, (const char *) bytes + done, n - done);
                if (written < 0)
                        return false;
                done += written;
        }
        return true;
}

int directory_make(const char *path, Error *error) {
        for (const char *end = path; *end;) {
                end = strchrnul(end + 1, '/');

                _cleanup_free_ char *prefix = xstrndup(path, end - path);
                if (mkdir(prefix, 0700) < 0 && errno != EEXIST)
                        return file_fail(error, "create the directory", prefix);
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

static int replace(const char *path, const void *bytes, size_t n, bool sync, Error *error) {
        _cleanup_free_ char *draft = xasprintf("%s.new", path);
        _cleanup_close_ int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

        if (fd >= 0 && write_all(fd, bytes, n) && (!sync || fdatasync(fd) == 0) && rename(draft, path) == 0)
                return 0;

        int r = file_fail(error, "write", path);
        unlink(draft);
        return r;
}

int file_save(const char *path, const void *bytes, size_t n, Error *error) {
        return replace(path, bytes, n, true, error);
}

int file_save_unsynced(const char *path, const void *bytes, size_t n, Error *error) {
        return replace(path, bytes, n, false, error);
}

int json_save(const char *path, const json_t *value, Error *error) {
        _cleanup_(text_clear) Text text = {};

        text_add_json(&text, value);
        return file_save(path, text.data, text.length, error);
}
