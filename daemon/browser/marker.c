#include "browser/marker.h"

#include <unistd.h>

#include "base/files.h"
#include "config/paths.h"

#define MARKER_VERSION 1

int marker_read(const char *directory, Marker *ret, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/" PROFILE_MARKER, directory);
        _cleanup_json_ json_t *root = json_load_file(path, 0, nullptr);
        const char *browser = json_get_string(root, "browser"), *store = json_get_string(root, "passwordStore");
        Marker marker = { browser ? browser_type_find(browser) : nullptr,
                          store ? password_store_find(store) : nullptr };
        bool understood = json_get_integer(root, "version") == MARKER_VERSION && !browser == !marker.type &&
                          !store == !marker.password_store;

        if (!understood && directory_has(directory, PROFILE_MARKER))
                return error_set(error, ERROR_BROWSER_CONFLICT,
                                 "%s is damaged or from a newer version, so it is not known which browser can open the "
                                 "profile without destroying its logins. Upgrade, or remove the file and name the "
                                 "browser in start.",
                                 path);
        *ret = marker;
        return 0;
}

int marker_write(const char *directory, const Marker *marker, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/" PROFILE_MARKER, directory);

        if (!marker->type && !marker->password_store) {
                unlink(path);
                return 0;
        }

        _cleanup_json_ json_t *root =
                json_pack("{si ss* ss*}", "version", MARKER_VERSION, "browser",
                          marker->type ? marker->type->name : nullptr, "passwordStore", marker->password_store);
        return json_save(path, root, error);
}
