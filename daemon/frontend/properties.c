#include "frontend/properties.h"

#include "base/redact.h"
#include "commands/report.h"

#define TEXT_CHARS_MAX 2000

static const char *state_of(const Browser *browser) {
        if (!browser)
                return "none";
        if (browser->state == BROWSER_RUNNING)
                return browser->plan.mode == MODE_LOGIN ? "login" : "running";
        return browser->state == BROWSER_STARTING ? "starting" : "stopping";
}

json_t *properties_of_instance(const Instance *instance) {
        const Plan *plan = instance->browser ? &instance->browser->plan : &(Plan){};
        bool has_profile = plan->profile_dir && plan->mode != MODE_ATTACHED;

        return json_pack("{ss ss so sI}", "State", state_of(instance->browser), "Browser",
                         plan->type ? plan->type->name : "", "ProfileDirectory",
                         json_text(has_profile ? plan->profile_dir : ""), "TaskCount",
                         (json_int_t) instance_count_tasks(instance, nullptr));
}

json_t *properties_of_task(const Task *task) {
        const Tab *tab = task->tabs ? task->tabs->current : nullptr;
        bool is_open = tab && tab->surface->engine;
        _cleanup_free_ char *url = is_open ? report_redact_url(tab->surface->top->url ?: "about:blank") : nullptr;

        return json_pack("{ss so so sb}", "Id", task->id, "Url", redact_prefix(url ?: "", TEXT_CHARS_MAX, nullptr),
                         "Title", redact_prefix(is_open && tab->title ? tab->title : "", TEXT_CHARS_MAX, nullptr),
                         "Busy", task->n_queued > 0);
}

static const char *signature_of(const json_t *value) {
        return json_is_string(value) ? "s" : json_is_boolean(value) ? "b" : "u";
}

int property_append(sd_bus_message *message, const json_t *value) {
        if (json_is_string(value))
                return sd_bus_message_append(message, "s", json_string_value(value));
        return sd_bus_message_append(message, signature_of(value),
                                     json_is_true(value) ? 1 : (uint32_t) json_integer_value(value));
}

static int append_entry(sd_bus_message *message, const char *name, const json_t *value) {
        int r = sd_bus_message_open_container(message, 'e', "sv");
        if (r >= 0)
                r = sd_bus_message_append(message, "s", name);
        if (r >= 0)
                r = sd_bus_message_open_container(message, 'v', signature_of(value));
        if (r >= 0)
                r = property_append(message, value);
        if (r >= 0)
                r = sd_bus_message_close_container(message);
        return r < 0 ? r : sd_bus_message_close_container(message);
}

int properties_append(sd_bus_message *message, json_t *properties) {
        const char *name;
        json_t *value;

        int r = sd_bus_message_open_container(message, 'a', "{sv}");
        json_object_foreach(properties, name, value)
                if (r >= 0)
                        r = append_entry(message, name, value);
        return r < 0 ? r : sd_bus_message_close_container(message);
}
