#include "config/paths.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

const char *home_directory() {
        const char *home = getenv("HOME");

        if (startswith(home, "/"))
                return home;

        const struct passwd *user = getpwuid(geteuid());
        return user ? user->pw_dir : "/";
}

char *xdg_path(const char *variable, const char *usual, const char *below) {
        const char *base = getenv(variable);

        return startswith(base, "/") ? xasprintf("%s/%s", base, below)
                                     : xasprintf("%s/%s/%s", home_directory(), usual, below);
}

char *path_expand(const char *path) {
        bool at_home = streq(path, "~") || startswith(path, "~/");
        char *expanded = at_home ? xasprintf("%s%s", home_directory(), path + 1) : xasprintf("%s", path);

        for (size_t n = strlen(expanded); n > 1 && expanded[n - 1] == '/'; n--)
                expanded[n - 1] = '\0';
        return expanded;
}

char *path_resolve(const char *path) {
        for (const char *end = strchr(path, '\0'); end && end > path; end = memrchr(path, '/', end - path)) {
                _cleanup_free_ char *head = xstrndup(path, end - path);
                _cleanup_free_ char *resolved = realpath(head, nullptr);

                if (resolved)
                        return xasprintf("%s%s", resolved, end);
        }
        return xstrdup(path);
}

bool directory_has(const char *directory, const char *name) {
        _cleanup_free_ char *path = xasprintf("%s/%s", directory, name);
        struct stat st;

        return lstat(path, &st) == 0;
}

bool is_directory(const char *path) {
        struct stat st;

        return stat(path, &st) == 0 && S_ISDIR(st.st_mode);
}
