#include "browser/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

#define CHUNK ((size_t) 8 * 1024 * 1024)
#define READ_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)

static int copy_file(Copy *copy, int from, const char *name, int to, const char *new_name, off_t size, Error *error) {
        _cleanup_close_ int source = openat(from, name, READ_FLAGS);
        if (source < 0)
                return file_fail(error, "copy", name);
        _cleanup_close_ int target = openat(to, new_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (target < 0)
                return file_fail(error, "copy", name);

        copy->n_files++;
        if (ioctl(target, FICLONE, source) == 0) {
                copy->n_bytes += size;
                return 0;
        }
        while (!*copy->stop) {
                ssize_t n = sendfile(target, source, nullptr, CHUNK);
                if (n <= 0)
                        return n < 0 ? file_fail(error, "copy", name) : 0;
                copy->n_bytes += n;
        }
        return error_set(error, ERROR_CANCELLED, "The copy was stopped.");
}

static int copy_directory(Copy *copy, int from, const char *name, int to, const char *new_name,
                          const char *const *except, Error *error) {
        _cleanup_close_ int fd = openat(from, name, READ_FLAGS | O_DIRECTORY);
        _cleanup_(closedirp) DIR *source = fd < 0 ? nullptr : fdopendir(TAKE_FD(fd));
        if (!source || mkdirat(to, new_name, 0700) < 0)
                return file_fail(error, "copy", name);
        _cleanup_close_ int target = openat(to, new_name, READ_FLAGS | O_DIRECTORY);
        if (target < 0)
                return file_fail(error, "copy", name);

        for (const struct dirent *entry; errno = 0, entry = readdir(source);) {
                if (STR_IN_SET(entry->d_name, ".", "..") || (except && strv_index(except, entry->d_name) >= 0))
                        continue;

                int r = copy_entry(copy, dirfd(source), entry->d_name, target, entry->d_name, nullptr, error);
                if (r < 0)
                        return r;
        }
        return errno ? file_fail(error, "copy", name) : 0;
}

int copy_entry(Copy *copy, int from, const char *name, int to, const char *new_name, const char *const *except,
               Error *error) {
        struct stat st;

        if (fstatat(from, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
                return file_fail(error, "copy", name);
        if (S_ISDIR(st.st_mode))
                return copy_directory(copy, from, name, to, new_name, except, error);
        if (S_ISREG(st.st_mode))
                return copy_file(copy, from, name, to, new_name, st.st_size, error);
        copy->n_links += S_ISLNK(st.st_mode);
        return 0;
}
