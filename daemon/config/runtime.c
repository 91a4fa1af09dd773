#include "config/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

static const char *getenv_path(const char *name) {
        const char *value = getenv(name);

        return startswith(value, "/") ? value : nullptr;
}

static bool is_private(const char *path) {
        struct stat st;

        return lstat(path, &st) == 0 && S_ISDIR(st.st_mode) && st.st_uid == geteuid() && !(st.st_mode & 022);
}

/* Holds the directories of all the user's instances. */
static char *root_path() {
        _cleanup_free_ char *usual = xasprintf("/run/user/%u", geteuid());
        const char *base = getenv_path("XDG_RUNTIME_DIR");

        /* cron and MCP clients strip the environment, and must still find the session's instances. */
        if (base || is_private(usual))
                return xasprintf("%s/browseruse", base ?: usual);
        return xasprintf("%s/browseruse-%u", getenv_path("TMPDIR") ?: "/tmp", geteuid());
}

/* What systemd made for a system instance, or nullptr. */
static const char *given_path(bool system) {
        return system ? getenv_path("RUNTIME_DIRECTORY") : nullptr;
}

static char *directory_path(unsigned port, bool system) {
        _cleanup_free_ char *root = root_path();

        return xstrdup(given_path(system)) ?: xasprintf("%s/%u", root, port);
}

static int make_private(const char *path, Error *error) {
        int r = directory_make(path, error);
        if (r < 0)
                return r;
        if (!is_private(path))
                return error_set(error, ERROR_POLICY_DENIED,
                                 "%s is not a directory that only this user can write to. Remove it, or set "
                                 "XDG_RUNTIME_DIR.",
                                 path);
        return 0;
}

int runtime_directory(unsigned port, bool system, char **ret, Error *error) {
        _cleanup_free_ char *root = root_path();
        _cleanup_free_ char *path = directory_path(port, system);

        int r = given_path(system) ? 0 : make_private(root, error);
        if (r < 0)
                return r;
        r = make_private(path, error);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(path);
        return 0;
}

int runtime_socket_address(unsigned port, bool system, struct sockaddr_un *ret, Error *error) {
        _cleanup_free_ char *directory = directory_path(port, system);
        struct sockaddr_un address = { .sun_family = AF_UNIX };

        if ((size_t) snprintf(address.sun_path, sizeof(address.sun_path), "%s/bus", directory) >=
            sizeof(address.sun_path))
                return error_set(error, ERROR_LIMIT_EXCEEDED,
                                 "The path %s is too long for a socket. Set XDG_RUNTIME_DIR to a shorter one.",
                                 directory);
        *ret = address;
        return 0;
}

bool runtime_peer_is_self(int fd) {
        struct ucred peer;
        socklen_t size = sizeof(peer);

        return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

int runtime_lock(const char *directory, const char *name, bool wait, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/%s", directory, name);
        _cleanup_close_ int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

        if (fd < 0 || flock(fd, LOCK_EX | (wait ? 0 : LOCK_NB)) < 0)
                return error_set(error, errno == EWOULDBLOCK ? ERROR_BROWSER_BUSY : ERROR_INTERNAL_ERROR,
                                 "Cannot lock %s: %m.", path);
        return TAKE_FD(fd);
}
