#include "engine/incoming.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"

/* "report.pdf" is written as "report.K4CkjFIt.pdf.part". */
static bool is_part_of(const char *file, const char *name) {
        size_t infix = strlen(".K4CkjFIt"), same = 0;

        if (strlen(file) != strlen(name) + infix + strlen(".part"))
                return false;
        while (name[same] && name[same] != '.' && name[same] == file[same])
                same++;
        return file[same] == '.' && (!name[same] || name[same] == '.') &&
               streq(startswith(file + same + infix, name + same), ".part");
}

/* A whole file is here only if it could not be moved, and then it stays. */
static bool is_unfinished(int fd, const char *file) {
        struct stat st;

        return fnmatch("*.part", file, 0) == 0 || fnmatch("*.crdownload", file, 0) == 0 ||
               (fstatat(fd, file, &st, AT_SYMLINK_NOFOLLOW) == 0 && st.st_size == 0);
}

/* Those of one download, or with nullptr of all. */
static void remove_unfinished(int fd, const char *name) {
        _cleanup_free_ struct dirent **entries = nullptr;

        for (int i = scandirat(fd, ".", &entries, nullptr, nullptr); i-- > 0;) {
                _cleanup_free_ struct dirent *entry = entries[i];
                const char *file = entry->d_name;

                if ((!name || streq(file, name) || is_part_of(file, name)) && is_unfinished(fd, file))
                        unlinkat(fd, file, 0);
        }
}

static void sweep_if_alone(int fd) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
                remove_unfinished(fd, nullptr);
}

Incoming incoming_open(const char *download_dir) {
        if (!download_dir)
                return (Incoming){ .fd = -1 };

        char *path = xasprintf("%s/.incoming", download_dir);
        mkdir(path, 0700);

        int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        sweep_if_alone(fd);
        flock(fd, LOCK_SH); /* waits at most for the sweep of another */
        return (Incoming){ .path = path, .fd = fd };
}

void incoming_close(Incoming *incoming) {
        _cleanup_close_ int fd = TAKE_FD(incoming->fd);

        incoming->watch = sd_event_source_disable_unref(incoming->watch);
        sweep_if_alone(fd);
        flock(fd, LOCK_UN); /* a forked child may still have the descriptor */
        free(TAKE_PTR(incoming->path));
}

void incoming_discard(const Incoming *incoming, const char *name) {
        remove_unfinished(incoming->fd, name);
}

bool incoming_has_begun(const Incoming *incoming, const char *id) {
        _cleanup_free_ char *file = xasprintf("%s.crdownload", id);

        return faccessat(incoming->fd, file, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* Firefox does not always append, and then it goes on. So the file keeps its name, to be emptied again and again. */
static void choke(int directory, const char *file, uint64_t size) {
        _cleanup_close_ int fd = openat(directory, file, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);

        if (fd < 0 || ftruncate(fd, 0) < 0 || ftruncate(fd, (off_t) size) < 0)
                log_debug("Cannot stop a download: %m.");
}

void incoming_choke(const Incoming *incoming, const char *name, uint64_t size) {
        _cleanup_free_ struct dirent **entries = nullptr;

        for (int i = scandirat(incoming->fd, ".", &entries, nullptr, nullptr); i-- > 0;) {
                _cleanup_free_ struct dirent *entry = entries[i];

                if (is_part_of(entry->d_name, name))
                        choke(incoming->fd, entry->d_name, size);
        }
}
