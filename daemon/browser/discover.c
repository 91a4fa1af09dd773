#include "browser/discover.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "config/paths.h"

#define SNAP_ROOT "~/snap/chromium/common/browseruse"

static bool is_program(const char *path) {
        return access(path, X_OK) == 0 && !is_directory(path);
}

static char *find_program(const char *name) {
        if (name[0] == '/')
                return is_program(name) ? xstrdup(name) : nullptr;

        _cleanup_free_ char *list = xstrdup(getenv("PATH") ?: "/usr/local/bin:/usr/bin");
        for (char *rest = list, *directory; (directory = strsep(&rest, ":"));) {
                _cleanup_free_ char *path = xasprintf("%s/%s", directory, name);

                if (directory[0] == '/' && is_program(path))
                        return TAKE_PTR(path);
        }
        return nullptr;
}

static char *find(const Config *config, const BrowserType *type) {
        const char *configured = config_of(config, type)->path;

        if (configured)
                return find_program(configured);
        STRV_FOREACH(name, type->programs) {
                char *path = find_program(name);
                if (path)
                        return path;
        }
        return nullptr;
}

int browser_discover(const Config *config, const BrowserType *type, char **ret, Error *error) {
        const char *configured = config_of(config, type)->path;
        char *path = find(config, type);

        if (!path && configured)
                return error_set(error, ERROR_BROWSER_NOT_FOUND,
                                 "%s is not a program that can be run. Correct path in the [%s] section of the INI.",
                                 configured, type->name);
        if (!path)
                return error_set(error, ERROR_BROWSER_NOT_FOUND,
                                 "%s is not installed: there is no %s on PATH or in the usual places. Install it, or "
                                 "set path in the [%s] section of the INI.",
                                 type->title, type->programs[0], type->name);
        *ret = path;
        return 0;
}

bool browser_is_installed(const Config *config, const BrowserType *type) {
        _cleanup_free_ char *path = find(config, type);

        return path;
}

const BrowserType *browser_preferred(const Config *config) {
        const BrowserType *chrome = &browser_types[BROWSER_CHROME];

        return config_of(config, chrome)->path || browser_is_installed(config, chrome)
                       ? chrome
                       : &browser_types[BROWSER_CHROMIUM];
}

/* Ubuntu's /usr/bin/chromium-browser and /usr/bin/firefox are scripts that run the snap. */
bool program_is_snap(const char *path) {
        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC);
        _cleanup_free_ char *resolved = path_resolve(path);
        char start[8192] = "";

        return streq(basename(resolved), "snap") || (fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 &&
                                                     startswith(start, "#!") && strstr(start, "/snap/bin/"));
}

bool snap_can_reach(const char *directory) {
        _cleanup_free_ char *home = path_resolve(home_directory());

        /* It also has a /tmp of its own. */
        return path_is_within(directory, home) ? !startswith(directory + strlen(home), "/.")
                                               : !path_is_within(directory, "/tmp");
}

/* Profiles stay where they first were, whatever is installed later. */
void config_adapt_to_snap(Config *config) {
        _cleanup_free_ char *root = path_expand(SNAP_ROOT), *usual = xdg_config_path("browseruse/profiles");
        const BrowserType *type = config->type ?: browser_preferred(config);
        _cleanup_free_ char *program = find(config, type);
        bool is_snap = program && type->family == FAMILY_CHROMIUM && program_is_snap(program);

        if (is_directory(root) || (is_snap && !is_directory(usual)))
                config_move_directories(config, root);
}
