#include "config/keys.h"

#define KEY(section, name, type, field, fallback, effect)                                                              \
        { section, name, &value_##type, offsetof(Config, field), fallback, EFFECT_##effect }
#define BROWSER_KEY(name, type, field, fallback)                                                                       \
        { nullptr, name, &value_##type, offsetof(BrowserConfig, field), fallback, EFFECT_NEXT_BROWSER }

const ConfigKey config_keys[] = {
        KEY("browser", "type", browser, type, "auto", NEXT_BROWSER),
        KEY("browser", "headless", tristate, headless, "auto", NEXT_BROWSER),
        KEY("browser", "sandbox", tristate, common.sandbox, "auto", NEXT_BROWSER),
        KEY("browser", "debugPort", debug_port, common.debug_port, "off", NEXT_BROWSER),
        KEY("browser", "viewport", viewport, viewport, "window", NEXT_BROWSER),
        KEY("browser", "profile", profile, profile, "default", NEXT_BROWSER),
        KEY("browser", "profileDir", directory, common.profile_dir, "", NEXT_BROWSER),
        KEY("browser", "profilesDir", directory, profiles_dir, "", NEXT_BROWSER),
        KEY("browser", "downloadDir", directory, download_dir, "", NEXT_BROWSER),
        KEY("browser", "passwordStore", password_store, password_store, "auto", NEXT_BROWSER),
        KEY("browser", "idleMinutes", minutes, idle_timeout, "30", AT_ONCE),
        KEY("browser", "taskIdleMinutes", minutes, task_timeout, "1440", AT_ONCE),
        KEY("browser", "proxy", proxy, proxy, "", NEXT_BROWSER),

        BROWSER_KEY("path", program, path, ""),
        BROWSER_KEY("extraArgs", arguments, extra_args, ""),
        BROWSER_KEY("sandbox", tristate, sandbox, "auto"),
        BROWSER_KEY("debugPort", debug_port, debug_port, "off"),
        BROWSER_KEY("profileDir", directory, profile_dir, ""),

        KEY("policy", "allowHosts", hosts, allow_hosts, "", NEXT_BROWSER),
        KEY("policy", "denyHosts", hosts, deny_hosts, "", NEXT_BROWSER),
        KEY("policy", "insecureHosts", hosts, insecure_hosts, "", NEXT_BROWSER),
        KEY("policy", "fileDirs", directories, file_dirs, "", NEXT_BROWSER),
        KEY("policy", "allowEndpoint", boolean, allow_endpoint, "false", NEXT_BROWSER),
        KEY("policy", "allowUserDataDir", boolean, allow_user_data_dir, "false", NEXT_BROWSER),

        KEY("http", "enabled", boolean, http_enabled, "true", RESTART),
        KEY("http", "origins", origins, http_origins, "", AT_ONCE),
        {},
};
