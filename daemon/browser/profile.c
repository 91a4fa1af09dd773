#include "browser/profile.h"

#include <dirent.h>
#include <limits.h>

#include "base/suggest.h"
#include "browser/lock.h"
#include "browser/marker.h"
#include "config/paths.h"

#define FIRST_PORT 10049
#define PROFILE_NAME_MAX 100

Strv list_subdirectories(const char *directory) {
        _cleanup_free_ struct dirent **entries = nullptr;
        int n = scandir(directory, &entries, nullptr, alphasort);
        Strv names = {};

        for (int i = 0; i < n; i++) {
                _cleanup_free_ struct dirent *entry = entries[i];
                _cleanup_free_ char *path = xasprintf("%s/%s", directory, entry->d_name);

                if (entry->d_name[0] != '.' && is_directory(path))
                        strv_add(&names, entry->d_name);
        }
        return names;
}

bool profile_has_content(const char *directory) {
        DIR *stream = opendir(directory);
        const struct dirent *entry;

        if (!stream)
                return false;
        do
                entry = readdir(stream);
        while (entry && (STR_IN_SET(entry->d_name, ".", "..") || startswith(entry->d_name, "browseruse.")));

        bool found = entry;
        closedir(stream);
        return found;
}

char *profile_default_path(const Config *config, const BrowserType *type) {
        _cleanup_free_ char *path = xstrdup(config_of(config, type)->profile_dir);

        if (!path && config->port == FIRST_PORT && type->first_profile)
                path = xasprintf("%s/%s", config->profiles_dir, type->first_profile);
        if (!path)
                path = xasprintf("%s/%s-%u", config->profiles_dir, type->profile_stem ?: type->name, config->port);
        return path_resolve(path);
}

static bool is_plain_name(const char *name) {
        for (const char *c = name; *c; c++)
                if ((unsigned char) *c < ' ' || *c == '/' || *c == '\x7f')
                        return false;
        return name[0] && name[0] != '.' && strlen(name) <= PROFILE_NAME_MAX;
}

int profile_named_path(const Config *config, const char *name, char **ret, Error *error) {
        _cleanup_free_ char *quoted = quote(name), *root = path_resolve(config->profiles_dir);

        if (STR_IN_SET(name, PROFILE_DEFAULT, PROFILE_SANDBOX, PROFILE_USER))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "%s has a meaning of its own, so it is no named profile. Give another name.", quoted);
        if (!is_plain_name(name))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "%s cannot name a profile. Use 1 to %d bytes, with no slash and no leading dot; a "
                                 "directory goes in userDataDir.",
                                 quoted, PROFILE_NAME_MAX);
        *ret = xasprintf("%s/named/%s", root, name);
        return 0;
}

int profile_find_named(const Config *config, const char *name, char **ret, Error *error) {
        _cleanup_free_ char *path = nullptr;

        int r = profile_named_path(config, name, &path, error);
        if (r < 0)
                return r;
        if (is_directory(path)) {
                *ret = path_resolve(path);
                return 0;
        }

        _cleanup_free_ char *parent = xstrndup(path, strrchr(path, '/') - path);
        _cleanup_(strv_clear) Strv names = list_subdirectories(parent);
        _cleanup_free_ char *quoted = quote(name), *hint = suggest(name, strv_view(&names));
        return error_set(error, ERROR_PROFILE_NOT_FOUND,
                         "There is no profile named %s. %s clone_profile copies one; for an empty one, make the "
                         "directory %s.",
                         quoted, hint, path);
}

static int fail_not_profile(const char *parameter, const char *path, Error *error) {
        _cleanup_free_ char *parent = xstrndup(path, strrchr(path, '/') - path);

        if (family_of_profile(parent) == FAMILY_CHROMIUM)
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "%s is one profile within a data directory. Give %s as %s, and \"%s\" as the profile "
                                 "directory.",
                                 path, parent, parameter, basename(path));
        return error_set(error, ERROR_INVALID_PARAMS,
                         "%s is neither empty nor a browser's data directory. list_profiles shows those.", path);
}

int profile_find_given(const Config *config, const char *parameter, const char *path, char **ret, Error *error) {
        _cleanup_free_ char *expanded = path_expand(path), *quoted = quote(path);

        if (config->system && !config->allow_user_data_dir)
                return error_set(error, ERROR_POLICY_DENIED,
                                 "A system instance takes %s only with allowUserDataDir = true in [policy].",
                                 parameter);
        if (expanded[0] != '/')
                return error_set(error, ERROR_INVALID_PARAMS, "%s must be an absolute path, not %s.", parameter,
                                 quoted);
        if (!is_directory(expanded))
                return error_set(error, ERROR_PROFILE_NOT_FOUND,
                                 "There is no directory %s. list_profiles shows the profiles that exist.", quoted);

        _cleanup_free_ char *resolved = path_resolve(expanded);
        if (profile_has_content(resolved) && family_of_profile(resolved) < 0 &&
            !directory_has(resolved, PROFILE_MARKER) && !directory_has(resolved, "Default/Preferences") &&
            !directory_has(resolved, "SingletonLock"))
                return fail_not_profile(parameter, resolved, error);
        *ret = TAKE_PTR(resolved);
        return 0;
}

json_t *profile_read_state(const char *directory) {
        _cleanup_free_ char *path = xasprintf("%s/Local State", directory);

        return json_load_file(path, JSON_ALLOW_NUL, nullptr);
}

static Strv list_people(const char *directory) {
        _cleanup_(strv_clear) Strv names = list_subdirectories(directory);
        Strv people = {};

        STRV_FOREACH(name, names.items) {
                _cleanup_free_ char *preferences = xasprintf("%s/Preferences", name);

                if (directory_has(directory, preferences) && !STR_IN_SET(name, "System Profile", "Guest Profile"))
                        strv_add(&people, name);
        }
        return people;
}

int profile_choose_person(const char *directory, const char *wanted, char **ret, Error *error) {
        _cleanup_(strv_clear) Strv people = list_people(directory);

        if (!wanted) {
                _cleanup_json_ json_t *state = people.n > 1 ? profile_read_state(directory) : nullptr;
                const char *last = json_get_string(json_object_get(state, "profile"), "last_used");

                *ret = xstrdup(strv_index(strv_view(&people), last) >= 0 ? last
                               : people.n                                ? people.items[0]
                                                                         : "Default");
                return 0;
        }
        if (strv_index(strv_view(&people), wanted) < 0 && !(people.n == 0 && streq(wanted, "Default"))) {
                _cleanup_free_ char *quoted = quote(wanted), *hint = suggest(wanted, strv_view(&people));
                return error_set(error, ERROR_PROFILE_NOT_FOUND, "%s has no profile directory %s. %s", directory,
                                 quoted, hint);
        }
        *ret = xstrdup(wanted);
        return 0;
}

static json_t *add_entry(json_t *list, const char *kind, const char *name, const char *path, const BrowserType *type) {
        _cleanup_free_ char *holder = profile_holder(path);
        json_t *entry = json_object();

        json_set_string(entry, "kind", kind);
        json_set_string(entry, "name", name);
        json_set_string(entry, "displayName", name);
        json_set_string(entry, "browser", type ? type->name : nullptr);
        json_set_string(entry, "userDataDir", path);
        json_set_bool(entry, "inUse", holder);
        json_set_string(entry, "holder", holder);
        json_array_append_new(list, entry);
        return entry;
}

static void add_ours(json_t *list, const char *kind, const char *root) {
        _cleanup_(strv_clear) Strv names = list_subdirectories(root);

        STRV_FOREACH(name, names.items) {
                _cleanup_free_ char *path = xasprintf("%s/%s", root, name);
                _cleanup_(error_clear) Error error = {};
                Marker marker = {};

                if (streq(kind, "managed") && streq(name, "named"))
                        continue;
                marker_read(path, &marker, &error);

                json_t *entry = add_entry(list, kind, name, path, marker.type);
                json_set_string(entry, "passwordStore", marker.password_store);
                json_set_string(entry, "problem", error.message);
        }
}

static void add_installed(json_t *list, const BrowserType *type, const char *path) {
        _cleanup_(strv_clear) Strv people = list_people(path);
        _cleanup_json_ json_t *state = profile_read_state(path);
        const json_t *cache = json_object_get(json_object_get(state, "profile"), "info_cache");

        STRV_FOREACH(person, people.items) {
                json_t *entry = add_entry(list, "installed", person, path, type);

                json_set_string(entry, "displayName", json_get_string(json_object_get(cache, person), "name"));
                json_set_string(entry, "profileDirectory", person);
        }
}

json_t *profiles_describe(const Config *config) {
        _cleanup_free_ char *root = path_resolve(config->profiles_dir), *named = xasprintf("%s/named", root);
        json_t *list = json_array();

        add_ours(list, "managed", root);
        add_ours(list, "named", named);
        BROWSER_TYPE_FOREACH(type)
                STRV_FOREACH(entry, type->data_dirs) {
                        _cleanup_free_ char *path = browser_data_path(entry);

                        add_installed(list, type, path);
                }
        return list;
}
