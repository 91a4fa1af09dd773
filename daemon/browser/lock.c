#include "browser/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/strv.h"

#define FIREFOX_LOCK ".parentlock"
#define INSTANCE_HOLDER "the browseruse instance on port "
#define STAT_FIELD_STATE 3
#define STAT_FIELD_START 22
#define CLOCK_SLACK_SECONDS 60
#define ORPHAN_TIMEOUT (10 * SEC)
#define ORPHAN_INTERVAL (20 * MSEC)

static char *read_line(int directory, const char *name) {
        _cleanup_close_ int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        char buffer[1024];
        ssize_t n = fd < 0 ? 0 : read(fd, buffer, sizeof(buffer));

        return n > 0 ? xstrndup(buffer, buffer[n - 1] == '\n' ? n - 1 : n) : nullptr;
}

/* The name of a living process, unless it began after the given time: then its number has been given out again. */
static char *process_name(long pid, time_t before) {
        _cleanup_free_ char *path = xasprintf("/proc/%ld/stat", pid), *line = read_line(AT_FDCWD, path);
        char *name = line ? strchr(line, '(') : nullptr, *end = line ? strrchr(line, ')') : nullptr;
        struct timespec uptime;

        if (!name || !end || strchr("ZX", end[2]))
                return nullptr;

        const char *field = end + 1;
        for (int i = STAT_FIELD_STATE; i < STAT_FIELD_START && *field; i++)
                field = strchrnul(field + 1, ' ');
        clock_gettime(CLOCK_BOOTTIME, &uptime);

        time_t began = time(nullptr) - uptime.tv_sec + strtol(field, nullptr, 10) / sysconf(_SC_CLK_TCK);
        return began > before + CLOCK_SLACK_SECONDS ? nullptr : xstrndup(name + 1, end - name - 1);
}

/* Firefox holds a lock that ends with it. */
static char *find_firefox(int directory) {
        _cleanup_close_ int fd = openat(directory, FIREFOX_LOCK, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        struct flock lock = { .l_type = F_WRLCK };

        return fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK
                       ? xasprintf("Firefox, process %d", lock.l_pid)
                       : nullptr;
}

/* Chromium's link reads HOST-PID. A container's host name changes from run to run, but if the lock is known to
 * come from one of our browsers, that cannot have outlived its daemon for long. */
static char *find_browser(int fd, bool ours) {
        char target[PATH_MAX] = "", host[HOST_NAME_MAX + 1] = "";
        struct stat st;

        if (readlinkat(fd, CHROMIUM_LOCK, target, sizeof(target) - 1) < 0 || !strchr(target, '-') ||
            fstatat(fd, CHROMIUM_LOCK, &st, AT_SYMLINK_NOFOLLOW) < 0)
                return find_firefox(fd);

        char *dash = strrchr(target, '-');
        long pid = strtol(dash + 1, nullptr, 10);
        *dash = '\0';
        gethostname(host, sizeof(host) - 1);
        if (!streq(target, host))
                return ours ? nullptr
                            : xasprintf("process %ld on the host %s (if that has ended, remove " CHROMIUM_LOCK ")", pid,
                                        target);

        _cleanup_free_ char *name = process_name(pid, st.st_mtime);
        return name ? xasprintf("%s, process %ld", name, pid) : nullptr;
}

static bool was_ours(int fd) {
        return faccessat(fd, PROFILE_HOLDER_FILE, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static char *take(int fd, int operation) {
        if (flock(fd, operation | LOCK_NB) < 0 && errno == EWOULDBLOCK)
                return read_line(fd, PROFILE_HOLDER_FILE) ?: xstrdup("a clone or a deletion that is under way");
        return nullptr;
}

static int open_directory(const char *directory, Error *error) {
        int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

        return fd >= 0 ? fd : error_set(error, ERROR_PROFILE_NOT_FOUND, "Cannot open the profile %s: %m.", directory);
}

static int fail_in_use(Error *error, const char *directory, const char *holder) {
        const char *port = startswith(holder, INSTANCE_HOLDER);

        /* An instance's browser may have no window to close. */
        if (port)
                return error_set(error, ERROR_PROFILE_IN_USE,
                                 "The profile %s is in use by %s. Use another profile, or close that browser with: "
                                 "browserusectl --port %ld close --close-browser",
                                 directory, holder, strtol(port, nullptr, 10));
        return error_set(error, ERROR_PROFILE_IN_USE,
                         "The profile %s is in use by %s. Close that browser, or use another profile.", directory,
                         holder);
}

int profile_lock_passive(const char *directory, bool exclusive, Error *error) {
        _cleanup_close_ int fd = open_directory(directory, error);
        if (fd < 0)
                return fd;

        _cleanup_free_ char *holder = take(fd, exclusive ? LOCK_EX : LOCK_SH) ?: find_browser(fd, was_ours(fd));
        return holder ? fail_in_use(error, directory, holder) : TAKE_FD(fd);
}

char *profile_holder(const char *directory) {
        _cleanup_close_ int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

        return fd < 0 ? nullptr : take(fd, LOCK_SH) ?: find_browser(fd, was_ours(fd));
}

/* The browser of a daemon that was killed is saving its state and about to exit. It is no child of ours. */
static int outwait_browser(Request *request, int fd, const char *directory) {
        bool orphaned = was_ours(fd);

        for (usec_t until = now() + ORPHAN_TIMEOUT;;) {
                _cleanup_free_ char *holder = find_browser(fd, orphaned);

                if (!holder)
                        return 0;
                if (!orphaned || now() > until)
                        return fail_in_use(&request->error, directory, holder);

                int r = request_sleep(request, ORPHAN_INTERVAL, "the profile's previous browser to exit");
                if (r < 0)
                        return r;
        }
}

int profile_lock(Request *request, const char *directory, unsigned port) {
        _cleanup_close_ int fd = open_directory(directory, &request->error);
        if (fd < 0)
                return fd;

        _cleanup_free_ char *holder = take(fd, LOCK_EX);
        if (holder)
                return fail_in_use(&request->error, directory, holder);

        int r = outwait_browser(request, fd, directory);
        if (r < 0)
                return r;
        STRV_FOREACH(name, STRV(CHROMIUM_LOCK, "SingletonSocket", "SingletonCookie"))
                unlinkat(fd, name, 0);

        _cleanup_close_ int note =
                openat(fd, PROFILE_HOLDER_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (note >= 0 && dprintf(note, INSTANCE_HOLDER "%u (process %d)\n", port, getpid()) > 0)
                return TAKE_FD(fd);
        r = file_fail(&request->error, "write to the profile", directory);
        profile_unlock(&fd);
        return r;
}

void profile_unlock(int *fd) {
        if (*fd >= 0)
                unlinkat(*fd, PROFILE_HOLDER_FILE, 0);
        closep(fd);
}
