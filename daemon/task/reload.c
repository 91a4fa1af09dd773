#include "task/reload.h"

#include "base/log.h"
#include "config/keys.h"
#include "task/instance.h"

#define RETIRED_MAX 256

void reloads_clear(Reloads *reloads) {
        while (reloads->n_retired > 0)
                config_free(reloads->retired[--reloads->n_retired]);
        free(reloads->retired);
        free(reloads->download_dir);
        strv_clear(&reloads->file_dirs);
        json_decref(reloads->first_settings);
        free(reloads->failure);
}

/* The browser goes on saving where it was told to, and one that began without fileDirs does not guard files. */
static void hold_back(Reloads *reloads, Config *config) {
        free(reloads->download_dir);
        reloads->download_dir = TAKE(config->download_dir, xstrdup(reloads->launch->download_dir));
        strv_clear(&reloads->file_dirs);
        if (reloads->launch->file_dirs.n == 0)
                reloads->file_dirs = TAKE(config->file_dirs, (Strv){});
}

void reload_release(Instance *instance) {
        Reloads *reloads = &instance->reloads;
        Config *config = instance->config;

        if (!TAKE_PTR(reloads->launch))
                return;
        free(config->download_dir);
        config->download_dir = TAKE_PTR(reloads->download_dir);
        if (reloads->file_dirs.n > 0) {
                strv_clear(&config->file_dirs);
                config->file_dirs = TAKE(reloads->file_dirs, (Strv){});
        }
}

void reload_drop_retired(Instance *instance) {
        Reloads *reloads = &instance->reloads;
        size_t n = 0;

        for (size_t i = 0; i < reloads->n_retired; i++)
                if (reloads->retired[i] == reloads->launch)
                        reloads->retired[n++] = reloads->retired[i];
                else
                        config_free(reloads->retired[i]);
        reloads->n_retired = n;
}

/* Takes the new configuration. */
static void adopt(Instance *instance, Config *fresh) {
        Reloads *reloads = &instance->reloads;
        Config *old = fresh;

        *old = TAKE(*instance->config, *fresh);
        reloads->retired = xreallocarray(reloads->retired, reloads->n_retired + 1, sizeof(Config *));
        reloads->retired[reloads->n_retired++] = old;
        if (!instance->browser)
                return;
        reloads->launch = reloads->launch ?: old;
        hold_back(reloads, instance->config);
        browser_set_expiry(instance->browser, FOREVER); /* to be counted anew */
}

static int load(Request *request, Instance *instance) {
        Config *fresh;

        /* Half of each configuration could send one proxy's password to another. */
        while (instance->browser && instance->browser->state == BROWSER_STARTING) {
                int r = request_wait(request, &instance->changed, FOREVER, "the browser to finish starting");
                if (r < 0)
                        return r;
        }
        if (instance->reloads.n_retired >= RETIRED_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "There have been %d reloads since the instance was last idle. Let its calls end.",
                                    RETIRED_MAX);

        int r = instance_load_config(instance->config->port, instance->config->system, &fresh, &request->error);
        if (r < 0)
                return r;
        adopt(instance, fresh);
        return 0;
}

int reload_config(Request *request, Instance *instance) {
        int r = load(request, instance);

        replace_string(&instance->reloads.failure, r < 0 ? request->error.message : nullptr);
        instance_notify(instance);
        if (r < 0) {
                error_format(&request->error, request->error.code, "%s The old settings stay.", request->error.message);
                return r;
        }

        _cleanup_free_ char *waiting = reload_describe_waiting(instance, nullptr);
        log_info("Reloaded the configuration. %s", waiting ?: "");
        return 0;
}

static bool differs(const json_t *before, const json_t *after, const char *name) {
        return !json_equal(json_object_get(json_object_get(before, name), "value"),
                           json_object_get(json_object_get(after, name), "value"));
}

static bool is_waiting(const Instance *instance, const ConfigKey *key, const char *name) {
        const Config *launch = instance->reloads.launch, *config = instance->config;

        if (key->effect == EFFECT_RESTART)
                return differs(instance->reloads.first_settings, config->settings, name);
        if (!launch)
                return false;
        if (key->type == &value_directories)
                return instance->reloads.file_dirs.n > 0;
        /* The settings do not show them. */
        if (key->type == &value_proxy &&
            !(streq(launch->proxy.user, config->proxy.user) && streq(launch->proxy.password, config->proxy.password)))
                return true;
        return differs(launch->settings, config->settings, name);
}

/* Returns the names with commas between them, or nullptr. */
static char *list_waiting(const Instance *instance, Effect effect, json_t *names) {
        const BrowserType *type = instance->browser ? instance->browser->plan.type : nullptr;
        Text list = {};

        for (const ConfigKey *key = config_keys; key->name; key++) {
                const char *section = key->section ?: type ? type->name : nullptr;
                _cleanup_free_ char *name =
                        key->effect == effect && section ? xasprintf("%s.%s", section, key->name) : nullptr;

                if (!name || !is_waiting(instance, key, name))
                        continue;
                text_printf(&list, "%s%s", list.length ? ", " : "", name);
                json_array_append_new(names, json_string(name));
        }
        return list.data;
}

char *reload_describe_waiting(const Instance *instance, json_t *names) {
        _cleanup_free_ char *browser = list_waiting(instance, EFFECT_NEXT_BROWSER, names);
        _cleanup_free_ char *restart = list_waiting(instance, EFFECT_RESTART, names);
        Text text = {};

        if (browser)
                text_printf(&text, "Waiting for the next browser: %s. Close this one with shutdown.", browser);
        if (restart)
                text_printf(&text, "%sWaiting for a restart of the instance: %s.", browser ? " " : "", restart);
        return text.data;
}
