#include "page/routes.h"

#include "config/url.h"
#include "page/expect.h"

#define ORIGINS_MAX 100
#define HEADERS_BYTES_MAX 32768
#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

Routes *routes_new() {
        Routes *routes = NEW(Routes);

        *routes = (Routes){ .rules = json_array(), .headers = json_object(), .credentials = json_object() };
        return routes;
}

void routes_free(Routes *routes) {
        json_decref(routes->rules);
        json_decref(routes->headers);
        json_decref(routes->credentials);
        free(routes);
}

static json_t *make_interception(const Routes *routes) {
        _cleanup_json_ json_t *patterns = json_array(), *origins = json_array();
        const char *origin;
        json_t *value;

        JSON_FOREACH(rule, routes->rules)
                json_array_append(patterns, json_object_get(rule, "url"));
        if (json_object_size(routes->headers) > 0) /* a redirect can lead anywhere */
                json_array_append_new(patterns, json_string(""));
        json_object_foreach(routes->credentials, origin, value)
                json_array_append_new(origins, json_string(origin));
        if (json_array_size(patterns) + json_array_size(origins) == 0)
                return nullptr;
        return json_pack("{sO sO sb}", "patterns", patterns, "origins", origins, "uncached",
                         json_array_size(patterns) > 0);
}

static Future *intercept(Tab *tab) {
        Surface *surface = tab->surface;
        _cleanup_json_ json_t *before = surface->interception;

        surface->interception = make_interception(tab->set->routes);
        return before || surface->interception ? tab_ops(tab)->intercept(surface) : future_new();
}

void routes_adopt_tab(Tab *tab) {
        future_unref(intercept(tab));
}

int routes_apply(Request *request, TabSet *set) {
        request->status = ACTION_COMPLETED;
        return tab_set_send(request, set, intercept, "the tabs to take the change");
}

int routes_set_for_origin(Request *request, TabSet *set, json_t *table, const char *origin, json_t *value) {
        _cleanup_json_ json_t *taken = value;

        if (taken && !json_object_get(table, origin) && json_object_size(table) >= ORIGINS_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A task may set this for %d origins. Take it back for some.", ORIGINS_MAX);
        if (taken)
                json_object_set(table, origin, taken);
        else
                json_object_del(table, origin);
        return routes_apply(request, set);
}

int headers_check(Request *request, json_t *headers) {
        const char *name;
        json_t *value;
        size_t size = 0;

        json_object_foreach(headers, name, value) {
                _cleanup_free_ char *quoted = quote(name);

                if (isempty(name) || name[strspn(name, TOKEN_CHARACTERS)])
                        return request_fail(request, ERROR_INVALID_PARAMS, "%s cannot be the name of a header.",
                                            quoted);
                if (!json_is_string(value) || strpbrk(json_string_value(value), "\r\n"))
                        return request_fail(request, ERROR_INVALID_PARAMS,
                                            "The value of the header %s must be a string of one line.", quoted);
                size += strlen(name) + json_string_length(value);
        }
        if (size > HEADERS_BYTES_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "Headers may have %d bytes in all.",
                                    HEADERS_BYTES_MAX);
        return 0;
}

static json_t *for_origin_of(const json_t *table, const char *text) {
        _cleanup_free_ char *origin = url_origin(text);

        return origin ? json_object_get(table, origin) : nullptr;
}

/* Removes the headers that have one of the others' names, or only those that also have its value. */
static void remove_headers(json_t *headers, json_t *others, bool only_equal) {
        const char *name;
        json_t *value;
        void *next;

        json_object_foreach_safe(headers, next, name, value) {
                const char *other = headers_get(others, name);

                if (other && (!only_equal || streq(other, json_string_value(value))))
                        json_object_del(headers, name);
        }
}

static void override_headers(json_t *headers, json_t *others) {
        remove_headers(headers, others, false);
        json_object_update(headers, others);
}

/* A redirect can carry along what was added for another origin. */
static void add_headers(const Routes *routes, const SurfaceEvent *event) {
        json_t *given = json_object_get(event->record, "headers"), *added;
        _cleanup_json_ json_t *headers = json_copy(given);
        const char *origin;

        json_object_foreach(routes->headers, origin, added)
                remove_headers(headers, added, true);
        override_headers(headers, for_origin_of(routes->headers, event->url));
        if (!json_equal(headers, given))
                json_object_set(event->verdict, "headers", headers);
}

/* Whoever mocks a request means the page to get the answer, so CORS allows it. */
static void mock(const SurfaceEvent *event, const json_t *rule, bool preflight) {
        json_t *given = json_object_get(event->record, "headers"), *headers = json_object();

        if (headers_get(given, "Origin")) {
                json_set_string(headers, "Access-Control-Allow-Origin", headers_get(given, "Origin"));
                json_set_string(headers, "Access-Control-Allow-Credentials", "true");
        }
        if (preflight) {
                json_set_string(headers, "Access-Control-Allow-Methods",
                                headers_get(given, "Access-Control-Request-Method"));
                json_set_string(headers, "Access-Control-Allow-Headers",
                                headers_get(given, "Access-Control-Request-Headers"));
        } else {
                json_set_string(headers, "Content-Type", json_get_string(rule, "contentType"));
                override_headers(headers, json_object_get(rule, "headers"));
                json_object_set(event->verdict, "body", json_object_get(rule, "body"));
        }
        json_set_integer(event->verdict, "status", preflight ? 204 : json_get_integer(rule, "status"));
        json_object_set_new(event->verdict, "headers", headers);
}

static json_t *find_rule(const Routes *routes, const char *url, const char *method) {
        json_t *found = nullptr;

        JSON_FOREACH(rule, routes->rules)
                if (pattern_matches(json_get_text(rule, "url"), url) &&
                    strcasecmp(json_get_string(rule, "method") ?: method, method) == 0 &&
                    (!json_object_get(rule, "times") ||
                     json_get_integer(rule, "hits") < json_get_integer(rule, "times")))
                        found = rule;
        return found;
}

void routes_judge_request(Routes *routes, const SurfaceEvent *event) {
        const char *announced = headers_get(json_object_get(event->record, "headers"), "Access-Control-Request-Method");
        json_t *rule = find_rule(routes, event->url, announced ?: json_get_text(event->record, "method"));
        bool blocks = streq(json_get_string(rule, "action"), "block");

        if (!rule)
                add_headers(routes, event);
        else if (blocks)
                json_set_bool(event->verdict, "block", true);
        else
                mock(event, rule, announced);
        if (rule && (blocks || !announced))
                json_set_integer(rule, "hits", json_get_integer(rule, "hits") + 1);
}

void routes_judge_challenge(const Routes *routes, const SurfaceEvent *event) {
        json_object_update(event->verdict, for_origin_of(routes->credentials, event->url));
}
