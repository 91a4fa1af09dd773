#include "config/keys.h"

#define KEY(section, name, type, field, fallback)                                                                      \
        { section, name, &value_##type, offsetof(Config, field), fallback, false }
#define LIVE_KEY(section, name, type, field, fallback)                                                                 \
        { section, name, &value_##type, offsetof(Config, field), fallback, true }
#define BROWSER_KEY(name, type, field, fallback)                                                                       \
        { NULL, name, &value_##type, offsetof(BrowserConfig, field), fallback, false }

const ConfigKey config_keys[] = {
        KEY("browser", "type", browser, type, "auto"),
        KEY("browser", "headless", tristate, headless, "auto"),
        KEY("browser", "sandbox", tristate, common.sandbox, "auto"),
        KEY("browser", "debugPort", debug_port, common.debug_port, "off"),
        KEY("browser", "viewport", viewport, viewport, "window"),
        KEY("browser", "profile", profile, profile, "default"),
        KEY("browser", "profileDir", directory, common.profile_dir, ""),
        KEY("browser", "profilesDir", directory, profiles_dir, ""),
        KEY("browser", "downloadDir", directory, download_dir, ""),
        KEY("browser", "passwordStore", password_store, password_store, "auto"),
        LIVE_KEY("browser", "idleMinutes", minutes, idle_timeout, "30"),
        LIVE_KEY("browser", "taskIdleMinutes", minutes, task_timeout, "1440"),
        KEY("browser", "proxy", proxy, proxy, ""),

        BROWSER_KEY("path", program, path, ""),
        BROWSER_KEY("extraArgs", arguments, extra_args, ""),
        BROWSER_KEY("sandbox", tristate, sandbox, "auto"),
        BROWSER_KEY("debugPort", debug_port, debug_port, "off"),
        BROWSER_KEY("profileDir", directory, profile_dir, ""),

        KEY("policy", "allowHosts", hosts, allow_hosts, ""),
        KEY("policy", "denyHosts", hosts, deny_hosts, ""),
        KEY("policy", "insecureHosts", hosts, insecure_hosts, ""),
        KEY("policy", "fileDirs", directories, file_dirs, ""),
        KEY("policy", "allowEndpoint", boolean, allow_endpoint, "false"),
        KEY("policy", "allowUserDataDir", boolean, allow_user_data_dir, "false"),

        KEY("http", "enabled", boolean, http_enabled, "true"),
        LIVE_KEY("http", "origins", origins, http_origins, ""),
        {},
};
