/* route and set_credentials. */

#include "commands/handlers.h"
#include "commands/site.h"
#include "page/routes.h"

#define RULES_MAX 100
#define FIELD_MAX 4096

static int check_lengths(Request *request, const char *const *keys, size_t max) {
        STRV_FOREACH(key, keys)
                if (json_string_length(json_object_get(request->params, key)) > max)
                        return request_fail(request, ERROR_LIMIT_EXCEEDED, "%s may have %zu bytes.", key, max);
        return 0;
}

static int check_route(Request *request, const char *action) {
        json_t *params = request->params;
        bool needs_url = !STR_IN_SET(action, "list", "clear");

        if (needs_url == isempty(json_get_string(params, "url")))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "url goes with the actions block, mock and remove, and each needs it.");
        STRV_FOREACH(key, STRV("status", "headers", "body"))
                if (json_object_get(params, key) && !streq(action, "mock"))
                        return request_fail(request, ERROR_INVALID_PARAMS, "%s is only for the action mock.", key);

        int r = check_lengths(request, STRV("url", "method"), FIELD_MAX);
        if (r >= 0)
                r = check_lengths(request, STRV("body"), (size_t) BODY_MAX);
        return r < 0 ? r : headers_check(request, json_object_get(params, "headers"));
}

static const char *guess_type(const char *body) {
        _cleanup_json_ json_t *parsed = json_loads(body, 0, nullptr);

        return parsed ? "application/json" : *body == '<' ? "text/html; charset=utf-8" : "text/plain; charset=utf-8";
}

static json_t *make_rule(const json_t *params) {
        json_t *rule = json_object();

        STRV_FOREACH(key, STRV("action", "url", "method", "times", "headers", "body"))
                if (json_object_get(params, key))
                        json_object_set(rule, key, json_object_get(params, key));
        if (streq(json_get_string(params, "action"), "mock")) {
                json_set_integer(rule, "status", json_get_integer(params, "status") ?: 200);
                json_set_string(rule, "contentType", guess_type(json_get_text(params, "body")));
        }
        json_set_integer(rule, "hits", 0);
        return rule;
}

static size_t remove_rules(json_t *rules, const json_t *params, bool of_any_method) {
        size_t n = json_array_size(rules);

        for (size_t i = n; i-- > 0;) {
                const json_t *rule = json_array_get(rules, i);

                if (streq(json_get_string(rule, "url"), json_get_string(params, "url")) &&
                    (of_any_method || strcasecmp(json_get_text(rule, "method"), json_get_text(params, "method")) == 0))
                        json_array_remove(rules, i);
        }
        return n - json_array_size(rules);
}

static int change_rules(Request *request, json_t *rules, const char *action) {
        const json_t *params = request->params;

        if (streq(action, "clear"))
                return json_array_clear(rules);
        if (streq(action, "remove")) {
                if (remove_rules(rules, params, !json_object_get(params, "method")) > 0)
                        return 0;
                return request_fail(request, ERROR_INVALID_PARAMS, "No route has this pattern. List them with route.");
        }
        remove_rules(rules, params, false);
        if (json_array_size(rules) >= RULES_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "A task may have %d routes. Remove some.",
                                    RULES_MAX);
        return json_array_append_new(rules, make_rule(params));
}

static json_t *describe_rules(json_t *rules) {
        json_t *list = json_array();

        JSON_FOREACH(rule, rules) {
                json_t *brief = json_copy(rule);

                STRV_FOREACH(key, STRV("headers", "contentType", "body"))
                        json_object_del(brief, key);
                json_array_append_new(list, brief);
        }
        return list;
}

int command_route(Request *request, Task *task) {
        const char *action = json_get_text(request->params, "action");
        json_t *rules = task->tabs->routes->rules;

        /* A mock can be a script, and the hits of a pattern can spell out an address. */
        if (task->tabs->used_secret && STR_IN_SET(action, "mock", "block"))
                return request_fail(request, ERROR_POLICY_DENIED,
                                    "A task that has typed a secret cannot add routes. Use another task.");

        int r = check_route(request, action);
        if (r >= 0 && !streq(action, "list")) {
                r = change_rules(request, rules, action);
                task->tabs->routes->mocked |= r >= 0 && streq(action, "mock");
                if (r >= 0)
                        r = routes_apply(request, task->tabs);
        }
        if (r >= 0)
                json_object_set_new(request->data, "routes", describe_rules(rules));
        return r;
}

int command_set_credentials(Request *request, Task *task) {
        const char *user = json_get_string(request->params, "username");
        const char *password = json_get_string(request->params, "password");
        TabSet *set = task->tabs;
        _cleanup_free_ char *origin = nullptr;

        if (!user != !password)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "Give both username and password, or neither to take them back.");

        int r = check_lengths(request, STRV("username", "password"), FIELD_MAX);
        if (r >= 0)
                r = site_origin(request, set, json_get_string(request->params, "origin"), "origin", &origin);
        if (r >= 0)
                r = routes_set_for_origin(request, set, set->routes->credentials, origin,
                                          user ? json_pack("{ss ss}", "username", user, "password", password)
                                               : nullptr);
        if (r < 0)
                return r;
        json_set_string(request->data, "origin", origin);
        if (!set->context)
                json_set_string(request->data, "note",
                                "Once the origin has accepted them, the browser sends them there for every task in "
                                "this profile, until it closes.");
        return 0;
}
