#include "commands/handlers.h"
#include "config/policy.h"

/* Some clients fill in every parameter, with "" for those that they do not mean. */
static const char *get_given(const json_t *params, const char *name) {
        const char *value = json_get_string(params, name);

        return isempty(value) ? nullptr : value;
}

static int read_wish(Request *request, Wish *wish) {
        const json_t *params = request->params, *headless = json_object_get(params, "headless");

        *wish = (Wish){
                .headless = !headless                ? TRISTATE_AUTO
                            : json_is_true(headless) ? TRISTATE_TRUE
                                                     : TRISTATE_FALSE,
                .profile = get_given(params, "profile"),
                .user_data_dir = get_given(params, "userDataDir"),
                .profile_directory = get_given(params, "profileDirectory"),
                .endpoint = get_given(params, "endpoint"),
        };
        return browser_type_parse(get_given(params, "browser") ?: "auto", &wish->type, &request->error);
}

int command_start(Request *request, Instance *instance) {
        Wish wish;

        int r = read_wish(request, &wish);
        return r < 0 ? r : instance_start_task(request, instance, &wish);
}

int command_close(Request *request, Instance *instance) {
        bool with_browser = json_get_bool(request->params, "closeBrowser");
        Task *task = nullptr;

        int r = instance_find_task(request, instance, &task);
        if (r < 0 && !with_browser)
                return r;
        request_recover(request);
        json_set_string(request->data, "id", task ? task->id : nullptr);
        r = instance_close_task(request, instance, task, with_browser);
        if (r < 0)
                json_object_clear(request->data);
        return r;
}

int command_cancel(Request *request, Instance *instance) {
        Task *task;

        int r = instance_find_task(request, instance, &task);
        if (r < 0)
                return r;
        json_set_bool(request->data, "cancelled", task_cancel(task));
        return 0;
}

int command_shutdown(Request *request, Instance *instance) {
        return instance_shutdown(request, instance, false);
}

static int read_environment(Request *request, Strv *environment) {
        JSON_FOREACH(item, json_object_get(request->params, "environment")) {
                const char *entry = json_string_value(item);

                if (!startswith(entry, "DISPLAY=") && !startswith(entry, "WAYLAND_DISPLAY=") &&
                    !startswith(entry, "XAUTHORITY="))
                        return request_fail(request, ERROR_INVALID_PARAMS,
                                            "environment takes only DISPLAY=, WAYLAND_DISPLAY= and XAUTHORITY=.");
                strv_add(environment, entry);
        }
        return 0;
}

int command_login(Request *request, Instance *instance) {
        const char *given = get_given(request->params, "url");
        _cleanup_(strv_clear) Strv environment = {};
        _cleanup_free_ char *url = nullptr;
        Wish wish;

        /* Whoever sits at an ordinary window can read every file that the service can. */
        if (instance->config->system)
                return request_fail(request, ERROR_POLICY_DENIED,
                                    "A system instance opens no window for its callers. Sign in through a task.");
        if (read_wish(request, &wish) < 0 || read_environment(request, &environment) < 0 ||
            (given && policy_check_url(instance->config, given, &url, &request->error) < 0))
                return -(int) request->error.code;
        wish.login = true;
        wish.url = url;
        wish.environment = &environment;
        return instance_login(request, instance, &wish);
}
