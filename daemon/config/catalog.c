#include "config/catalog.h"

#include "base/strv.h"
#include "base/suggest.h"
#include "config/paths.h"

const BrowserType browser_types[N_BROWSERS] = {
        [BROWSER_CHROME] = {
                .name = "chrome",
                .alias = "google-chrome",
                .title = "Google Chrome",
                .programs = STRV("google-chrome-stable", "google-chrome", "/opt/google/chrome/google-chrome"),
                .data_dirs = STRV("google-chrome", "google-chrome-beta", "google-chrome-unstable"),
                .profile_stem = "shared",
                .first_profile = "shared-default",
                .keyring_name = "chrome",
        },
        [BROWSER_CHROMIUM] = {
                .name = "chromium",
                .alias = "bundled",
                .title = "Chromium",
                .programs = STRV("chromium", "chromium-browser", "/usr/bin/chromium", "/snap/bin/chromium"),
                .data_dirs = STRV("chromium", "~/snap/chromium/common/chromium"),
                .keyring_name = "chromium",
        },
        [BROWSER_EDGE] = {
                .name = "edge",
                .alias = "msedge",
                .title = "Microsoft Edge",
                .programs = STRV("microsoft-edge-stable", "microsoft-edge", "/opt/microsoft/msedge/microsoft-edge"),
                .data_dirs = STRV("microsoft-edge", "microsoft-edge-beta", "microsoft-edge-dev"),
                .first_profile = "edge",
                .shuns_pipe = true,
        },
        [BROWSER_QQ] = {
                .name = "qq",
                .alias = "qqbrowser",
                .title = "QQ Browser",
                .programs = STRV("qqbrowser-browser-stable", "qqbrowser-browser", "qqbrowser",
                                 "/opt/apps/qqbrowser-browser-stable/files/qqbrowser-browser"),
                .data_dirs = STRV("qqbrowser"),
        },
        [BROWSER_BRAVE] = {
                .name = "brave",
                .title = "Brave",
                .programs = STRV("brave-browser-stable", "brave-browser", "brave", "/opt/brave.com/brave/brave-browser"),
                .data_dirs = STRV("BraveSoftware/Brave-Browser"),
                .keyring_name = "brave",
        },
        [BROWSER_FIREFOX] = {
                .name = "firefox",
                .alias = "ff",
                .title = "Firefox",
                .family = FAMILY_FIREFOX,
                .programs = STRV("firefox", "firefox-esr", "/opt/firefox/firefox", "/snap/bin/firefox"),
                .data_dirs = STRV("mozilla/firefox", "~/.mozilla/firefox", "~/snap/firefox/common/.mozilla/firefox"),
        },
};

static const struct {
        const char *name;
        const char *telltale; /* a file at the top of each of its profiles */
} families[N_FAMILIES] = {
        [FAMILY_CHROMIUM] = { "chromium", "Local State" },
        [FAMILY_FIREFOX] = { "firefox", "compatibility.ini" },
};

const BrowserType *browser_type_find(const char *name) {
        BROWSER_TYPE_FOREACH(type)
                if (strcasecmp(name, type->name) == 0 || (type->alias && strcasecmp(name, type->alias) == 0))
                        return type;
        return nullptr;
}

int browser_type_parse(const char *name, const BrowserType **ret, Error *error) {
        const char *names[N_BROWSERS + 2] = { "auto" };
        const BrowserType *type = browser_type_find(name);

        if (type || strcasecmp(name, "auto") == 0) {
                *ret = type;
                return 0;
        }
        for (size_t i = 0; i < N_BROWSERS; i++)
                names[i + 1] = browser_types[i].name;

        _cleanup_free_ char *quoted = quote(name), *hint = suggest(name, names);
        return error_set(error, ERROR_INVALID_PARAMS, "Unknown browser %s. %s", quoted, hint);
}

char *browser_data_path(const char *entry) {
        return entry[0] == '~' ? path_expand(entry) : xdg_config_path(entry);
}

const BrowserType *browser_type_owning(const char *directory) {
        BROWSER_TYPE_FOREACH(type)
                STRV_FOREACH(entry, type->data_dirs) {
                        _cleanup_free_ char *path = browser_data_path(entry), *resolved = path_resolve(path);

                        if (streq(directory, resolved))
                                return type;
                }
        return nullptr;
}

const char *family_name(Family family) {
        return families[family].name;
}

int family_of_profile(const char *directory) {
        for (int family = 0; family < N_FAMILIES; family++)
                if (directory_has(directory, families[family].telltale))
                        return family;
        return -1;
}

const char *password_store_find(const char *name) {
        static const char *const stores[] = { PASSWORD_STORE_BASIC, PASSWORD_STORE_SECRET_SERVICE, "kwallet5",
                                              "kwallet6", nullptr };

        STRV_FOREACH(store, stores)
                if (strcasecmp(name, store) == 0)
                        return store;
        return nullptr;
}
