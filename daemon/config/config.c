#include "config/config.h"

#include "base/suggest.h"
#include "config/ini.h"
#include "config/keys.h"
#include "config/paths.h"
#include "config/secrets.h"

#define ORIGIN_DEFAULT "default"

/* One key in one section, with the text that the files have given it so far. */
typedef struct Slot {
        const char *section;
        const ConfigKey *key;
        void *field;
        char *text, *origin;
} Slot;

typedef struct Slots {
        Config *config;
        Slot *items;
        size_t n;
} Slots;

static Slots slots_of(Config *config) {
        Slots slots = { .config = config };

        for (const ConfigKey *key = config_keys; key->name; key++)
                if (key->section)
                        *ARRAY_APPEND(slots.items, slots.n) =
                                (Slot){ key->section, key, .field = (char *) config + key->offset };
        for (size_t i = 0; i < N_BROWSERS; i++)
                for (const ConfigKey *key = config_keys; key->name; key++)
                        if (!key->section)
                                *ARRAY_APPEND(slots.items, slots.n) =
                                        (Slot){ browser_types[i].name, key,
                                                .field = (char *) &config->browsers[i] + key->offset };
        return slots;
}

static void slots_clear(Slots *slots) {
        for (size_t i = 0; i < slots->n; i++) {
                free(slots->items[i].text);
                free(slots->items[i].origin);
        }
        free(slots->items);
}

static Slot *slots_find(const Slots *slots, const char *section, const char *name) {
        for (Slot *slot = slots->items; slot < slots->items + slots->n; slot++)
                if (strcasecmp(slot->section, section) == 0 && strcasecmp(slot->key->name, name) == 0)
                        return slot;
        return nullptr;
}

static int slot_parse(const Slot *slot, const char *text, Error *error) {
        if (slot->key->type->clear)
                slot->key->type->clear(slot->field);
        return slot->key->type->parse(text ?: slot->key->fallback, slot->field, error);
}

static int fail_unknown(const Slots *slots, const char *section, const char *name, Error *error) {
        _cleanup_(strv_clear) Strv sections = {}, keys = {};
        const char *home = nullptr;

        for (const Slot *slot = slots->items; slot < slots->items + slots->n; slot++) {
                if (slot == slots->items || !streq(slot->section, slot[-1].section))
                        strv_add(&sections, slot->section);
                if (strcasecmp(slot->section, section) == 0)
                        strv_add(&keys, slot->key->name);
                if (!home && strcasecmp(slot->key->name, name) == 0)
                        home = slot->key->section ?: "chromium";
        }
        if (home && (keys.n || isempty(section)))
                return error_set(error, ERROR_INVALID_PARAMS, "%s belongs in a section such as [%s].", name, home);

        const char *word = keys.n ? name : section;
        _cleanup_free_ char *quoted = quote(word);
        _cleanup_free_ char *hint = suggest(word, (const char *const *) (keys.n ? keys.items : sections.items));
        return error_set(error, ERROR_INVALID_PARAMS, "Unknown %s %s. %s", keys.n ? "key" : "section", quoted, hint);
}

/* An empty value takes back what earlier lines have set. */
static int on_entry(void *userdata, const IniEntry *entry, Error *error) {
        _cleanup_free_ char *section = unquote(entry->section, strlen(entry->section));
        const BrowserType *type = browser_type_find(section);

        int r = secrets_declare(((Slots *) userdata)->config, section, entry, error);
        if (r != 0)
                return MIN(r, 0);

        Slot *slot = slots_find(userdata, type ? type->name : section, entry->name);
        if (!slot)
                return fail_unknown(userdata, type ? type->name : section, entry->name, error);

        _cleanup_free_ char *bare = unquote(entry->value, strlen(entry->value));
        replace_string(&slot->text, isempty(bare) ? nullptr : slot->key->type->keeps_quotes ? entry->value : bare);
        replace_string(&slot->origin, slot->text ? entry->origin : nullptr);
        if (slot_parse(slot, slot->text, error) < 0)
                return error_set(error, ERROR_INVALID_PARAMS, "%s: %s", slot->key->name, error->message);
        return 0;
}

static int read_layers(Config *config, Slots *slots, Error *error) {
        _cleanup_free_ char *user = xdg_config_path("browseruse");
        _cleanup_free_ char *own = xasprintf("%u", config->port);
        const char *const directories[] = { "/etc/browseruse", user }, *const names[] = { "browseruse", own };

        /* The home of a system instance is its writable state, where no policy may be lifted. */
        for (size_t i = 0; i < (config->system ? 2 : 4); i++) {
                _cleanup_free_ char *path = xasprintf("%s/%s.conf", directories[i / 2], names[i % 2]);

                int r = ini_read(path, on_entry, slots, error);
                if (r < 0)
                        return r;
                if (r > 0)
                        strv_add(&config->files, path);
        }
        return 0;
}

/* Gives each key that no file has set its inherited or default value, and records where each value came from. */
static int complete(Config *config, const Slots *slots, Error *error) {
        for (const Slot *slot = slots->items; slot < slots->items + slots->n; slot++) {
                _cleanup_free_ char *name = xasprintf("%s.%s", slot->section, slot->key->name);
                bool inherits = !slot->text && !slot->key->section;
                const Slot *source = (inherits ? slots_find(slots, "browser", slot->key->name) : nullptr) ?: slot;

                int r = slot_parse(slot, source->text, error);
                if (r < 0)
                        return r;
                json_object_set_new(config->settings, name,
                                    json_pack("{so so}", "value", slot->key->type->show(slot->field), "origin",
                                              json_text(source->origin ?: ORIGIN_DEFAULT)));
        }
        return 0;
}

/* Takes the path. */
static void offer_directory(Config *config, const char *name, char **field, char *path) {
        json_t *setting = json_object_get(config->settings, name);

        if (streq(json_get_string(setting, "origin"), ORIGIN_DEFAULT)) {
                replace_string(field, path);
                json_set_string(setting, "value", path);
        }
        free(path);
}

/* Takes the roots. */
static void place_directories(Config *config, char *profiles, char *data, char *cache) {
        offer_directory(config, "browser.profilesDir", &config->profiles_dir, xasprintf("%s/profiles", profiles));
        offer_directory(config, "browser.downloadDir", &config->download_dir,
                        xasprintf("%s/downloads/%u", data, config->port));
        free(config->cache_dir);
        config->cache_dir = xasprintf("%s/%u", cache, config->port);
        free(profiles);
        free(data);
        free(cache);
}

void config_move_directories(Config *config, const char *root) {
        place_directories(config, xstrdup(root), xstrdup(root), xasprintf("%s/cache", root));
}

int config_load(unsigned port, bool system, Config **ret, Error *error) {
        _cleanup_(config_freep) Config *config = NEW(Config);
        _cleanup_(slots_clear) Slots slots = slots_of(config);

        *config = (Config){ .port = port, .system = system, .secrets = json_object(), .settings = json_object() };

        int r = read_layers(config, &slots, error);
        if (r >= 0)
                r = secrets_check(config, error);
        if (r < 0)
                return r;
        r = complete(config, &slots, error);
        if (r < 0)
                return r;
        place_directories(config, xdg_config_path("browseruse"),
                          xdg_path("XDG_DATA_HOME", ".local/share", "browseruse"),
                          xdg_path("XDG_CACHE_HOME", ".cache", "browseruse"));
        *ret = TAKE_PTR(config);
        return 0;
}

void config_free(Config *config) {
        if (!config)
                return;

        _cleanup_(slots_clear) Slots slots = slots_of(config);
        for (const Slot *slot = slots.items; slot < slots.items + slots.n; slot++)
                if (slot->key->type->clear)
                        slot->key->type->clear(slot->field);
        json_decref(config->settings);
        json_decref(config->secrets);
        strv_clear(&config->files);
        free(config->runtime_dir);
        free(config->cache_dir);
        free(config);
}
