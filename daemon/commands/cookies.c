#include "page/cookies.h"

#include "base/strv.h"
#include "commands/handlers.h"
#include "commands/site.h"
#include "config/host.h"
#include "config/url.h"

#define LISTED_MAX 500

/* The host whose cookies are meant, or the domain; nullptr for all. */
static int read_scope(Request *request, const TabSet *set, char **ret) {
        const char *domain = json_get_string(request->params, "domain");
        _cleanup_free_ char *origin = nullptr;
        _cleanup_(url_clear) Url url = {};

        if (json_get_bool(request->params, "all"))
                return 0;
        if (domain) {
                *ret = host_parse(cookie_domain(request->params));
                return *ret ? 0
                            : request_fail(request, ERROR_INVALID_PARAMS, "domain must be a name such as example.com.");
        }

        int r = site_origin(request, set, json_get_string(request->params, "url"), "url", &origin);
        if (r >= 0)
                r = url_parse(origin, &url, &request->error);
        *ret = TAKE_PTR(url.host);
        return r;
}

static bool is_chosen(const json_t *params, const char *scope, const json_t *cookie) {
        STRV_FOREACH(key, STRV("name", "path"))
                if (json_get_string(params, key) && !streq(json_get_string(params, key), json_get_string(cookie, key)))
                        return false;
        if (!scope)
                return true;
        return json_get_string(params, "domain") ? host_is_within(cookie_domain(cookie), scope)
                                                 : cookie_reaches(cookie, scope);
}

static int choose(Request *request, TabSet *set, json_t *chosen) {
        _cleanup_free_ char *scope = nullptr;
        _cleanup_json_ json_t *all = nullptr;

        int r = refuse_parameters(request, STRV("value", "expires", "httpOnly", "secure", "sameSite"));
        if (r >= 0)
                r = read_scope(request, set, &scope);
        if (r >= 0)
                r = cookies_read(request, set, &all);
        JSON_FOREACH(cookie, all)
                if (is_chosen(request->params, scope, cookie))
                        json_array_append(chosen, cookie);
        return r;
}

static int set_cookie(Request *request, TabSet *set) {
        _cleanup_json_ json_t *given = json_copy(request->params), *cookie = nullptr, *skipped = json_array();
        _cleanup_free_ char *origin = nullptr;

        int r = refuse_parameters(request, STRV("all"));
        if (r >= 0 && !json_get_string(given, "domain"))
                r = site_origin(request, set, json_get_string(given, "url"), "url", &origin);
        json_set_string(given, "url", origin);
        if (r >= 0)
                r = cookie_parse(given, &cookie, &request->error);
        if (r < 0)
                return r;
        if (streq(json_get_string(given, "sameSite"), "None") && !json_get_bool(cookie, "secure"))
                return request_fail(request, ERROR_INVALID_PARAMS, "sameSite None needs secure.");

        _cleanup_json_ json_t *list = json_pack("[O]", cookie);
        r = cookies_write(request, set, list, skipped);
        if (r == 0)
                return request_fail(request, ERROR_INVALID_PARAMS, "%s", json_string_value(json_array_get(skipped, 0)));
        json_set_integer(request->data, "stored", MAX(r, 0));
        return MIN(r, 0);
}

int command_cookies(Request *request, Task *task) {
        const json_t *params = request->params;
        const char *action = json_get_string(params, "action");
        _cleanup_json_ json_t *chosen = json_array();

        if (json_get_bool(params, "all") + !!json_object_get(params, "url") + !!json_object_get(params, "domain") > 1)
                return request_fail(request, ERROR_INVALID_PARAMS, "Give only one of url, domain and all.");
        if (streq(action, "set"))
                return set_cookie(request, task->tabs);

        int r = choose(request, task->tabs, chosen);
        if (r < 0)
                return r;
        if (streq(action, "clear")) {
                r = cookies_delete(request, task->tabs, chosen);
                if (r >= 0)
                        json_set_integer(request->data, "cleared", (json_int_t) json_array_size(chosen));
                return r;
        }

        json_object_set(request->data, "cookies", chosen);
        if (json_array_size(chosen) > LISTED_MAX)
                json_set_bool(request->data, "truncated", true);
        while (json_array_size(chosen) > LISTED_MAX)
                json_array_remove(chosen, json_array_size(chosen) - 1);
        return 0;
}
