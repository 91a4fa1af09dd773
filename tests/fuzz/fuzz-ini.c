/* The input is a configuration file, in any encoding. */

#include "config/rules.h"
#include "fuzz.h"

void fuzz_set_up() {
        setenv("XDG_CONFIG_HOME", scratch_directory(), true);
        setenv("HOME", "/home/user", true);
}

static Config *load(const char *bytes, size_t n) {
        _cleanup_free_ char *path = scratch_write("browseruse/browseruse.conf", bytes, n);
        _cleanup_(error_clear) Error error = {};
        Config *config = nullptr;

        int r = config_load(10049, false, &config, &error);
        require_explained(r, &error);
        require(r >= 0 || startswith(error.message, path) || startswith(error.message, "[secret "));
        return config;
}

/* Whether the text means itself without quotes. */
static bool is_plain(const char *text) {
        return !strpbrk(text, "\"'\\;#,? \t\v\f") && !strstr(text, "***@");
}

/* Returns false for what would need quotes. */
static bool write_value(Text *file, json_t *value, const char *key) {
        const char *text = json_string_value(value);
        bool plain = !text || is_plain(text);

        JSON_FOREACH(item, value) {
                plain &= json_string_length(item) > 0 && write_value(file, item, key);
                text_add(file, " ");
        }
        if (text)
                text_add(file, text);
        else if (!json_is_array(value))
                text_add_json(file, value);
        return plain && !(text && streq(key, "fileDirs") && strchr(text, ':'));
}

/* What get_config shows can be written back, and then means the same. */
static void check_shown(const Config *config) {
        _cleanup_(text_clear) Text file = {};
        _cleanup_json_ json_t *written = json_object();
        const char *name;
        json_t *setting;

        json_object_foreach(config->settings, name, setting) {
                const char *key = strchr(name, '.') + 1;
                size_t before = file.length;

                require(json_object_get(setting, "value") && json_is_clean(setting));
                if (streq(json_get_string(setting, "origin"), "default"))
                        continue;
                text_printf(&file, "[%.*s]\n%s = ", (int) (key - 1 - name), name, key);
                if (write_value(&file, json_object_get(setting, "value"), key))
                        json_object_set(written, name, json_object_get(setting, "value"));
                else
                        text_truncate(&file, before);
                text_add(&file, "\n");
        }

        _cleanup_(config_freep) Config *again = load(text_string(&file), file.length);
        require(again);
        json_object_foreach(written, name, setting)
                require(json_equal(setting, json_object_get(json_object_get(again->settings, name), "value")));
}

/* No value breaks out of its place in what the browsers are told. */
static void check_rules(const Config *config) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(text_clear) Text preferences = {};
        _cleanup_(strv_clear) Strv switches = {};
        size_t n_quotes = 0;

        rules_add_preferences(&preferences, config);
        require(text_is_one_line(preferences.data) && !strchr(preferences.data, '\\'));
        for (const char *p = strstr(preferences.data, "data:,"); *p != ')'; p++)
                n_quotes += *p == '\'';
        require(n_quotes == 1);
        for (size_t i = 0; i < N_BROWSERS; i++)
                if (config->browsers[i].extra_args.n > 0)
                        require_explained(
                                rules_add_switches(&switches, config, &config->browsers[i].extra_args, &error), &error);
}

void fuzz_one(char *input, size_t size) {
        _cleanup_(config_freep) Config *config = load(input, size);

        if (!config)
                return;
        require(config->profiles_dir[0] == '/' && config->download_dir[0] == '/');
        STRV_FOREACH(directory, config->file_dirs.items)
                require(directory[0] == '/');
        for (const BrowserConfig *browser = config->browsers; browser < config->browsers + N_BROWSERS; browser++)
                require(browser->debug_port == DEBUG_PORT_OFF || browser->debug_port == DEBUG_PORT_AUTO ||
                        (browser->debug_port >= DEBUG_PORT_MIN && browser->debug_port <= UINT16_MAX));
        require(json_is_clean(config->secrets));
        check_shown(config);
        check_rules(config);
}
