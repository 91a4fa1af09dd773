#include "client/list.h"

#include "client/print.h"
#include "client/probe.h"

#define ROW "%-5s  %-12s  %-16s  %-5s  "

static void add_task(Text *out, const json_t *task) {
        text_add(out, "  ");
        print_inline(out, json_object_get(task, "id"), " \t\n\"");
        for (const char *const *key = STRV("state", "url", "title"); *key; key++)
                if (!isempty(json_get_string(task, *key))) {
                        text_add(out, "  ");
                        print_inline(out, json_object_get(task, *key), " \t\n\"");
                }
        text_add(out, "\n");
}

static const char *remark_on_browser(const json_t *instance) {
        if (json_get_bool(instance, "loginWindow"))
                return " (login)";
        return json_get_bool(instance, "browserRunning") ? "" : " (off)";
}

static void add_instance(Text *out, const json_t *instance) {
        json_t *tasks = json_object_get(instance, "tasks"), *profile = json_object_get(instance, "profileDir");
        const char *type = json_get_string(instance, "browser");
        _cleanup_free_ char *port = xasprintf("%lld", json_get_integer(instance, "port"));
        _cleanup_free_ char *count = tasks ? xasprintf("%zu", json_array_size(tasks)) : xstrdup("-");
        _cleanup_free_ char *browser = xasprintf("%s%s", type ?: "-", type ? remark_on_browser(instance) : "");
        _cleanup_free_ char *row = xasprintf(ROW, port, json_get_text(instance, "state"), browser, count);

        print_text(out, row);
        if (profile)
                print_inline(out, profile, "\n");
        text_add(out, profile ? "\n" : "-\n");
        JSON_FOREACH(task, tasks)
                add_task(out, task);
}

int list_run(Client *client, const Verb *verb, json_t *params, char **reply) {
        _cleanup_json_ json_t *instances = nullptr;
        _cleanup_(text_clear) Text out = {};

        int r = probe_all(client, &instances);
        if (r < 0)
                return r;
        if (client->json) {
                _cleanup_json_ json_t *data = json_pack("{sO}", "instances", instances);

                *reply = reply_of(data);
                return 0;
        }

        if (json_array_size(instances) > 0)
                text_printf(&out, ROW "PROFILE\n", "PORT", "STATE", "BROWSER", "TASKS");
        JSON_FOREACH(instance, instances)
                add_instance(&out, instance);
        fputs(out.data ?: client->system ? "No system instance runs.\n" : "No instance runs.\n", stdout);
        return 0;
}
