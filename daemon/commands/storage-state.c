#include "commands/storage-state.h"

#include "base/redact.h"
#include "base/strv.h"
#include "commands/site.h"
#include "config/policy.h"
#include "config/url.h"
#include "page/cookies.h"
#include "page/storage.h"

#define COOKIES_MAX 10000
#define EXPORT_BYTES_MAX ((size_t) 7 << 20) /* what one request can bring back */
#define SKIPPED_MAX 50

static void report_skipped(Request *request, json_t *skipped) {
        size_t n = json_array_size(skipped);

        while (json_array_size(skipped) > SKIPPED_MAX)
                json_array_remove(skipped, json_array_size(skipped) - 1);
        if (n > SKIPPED_MAX)
                json_array_append_new(skipped, json_sprintf("And %zu more.", n - SKIPPED_MAX));
        if (n > 0)
                json_object_set(request->data, "skipped", skipped);
}

static bool is_allowed(const TabSet *set, const char *origin) {
        _cleanup_(error_clear) Error refusal = {};

        return policy_check_request(set->config, origin, &refusal) >= 0;
}

static int check_count(Request *request, const json_t *list, size_t most, const char *what) {
        if (json_array_size(list) <= most)
                return 0;
        return request_fail(request, ERROR_LIMIT_EXCEEDED, "One call takes at most %zu %s. Split it.", most, what);
}

static int choose_origins(Request *request, TabSet *set, Strv *origins) {
        json_t *given = json_object_get(request->params, "origins"), *value;
        int r = check_count(request, given, STORAGE_ORIGINS_MAX, "origins");
        const char *key;
        Tab *tab;

        JSON_FOREACH(url, given) {
                _cleanup_free_ char *origin = nullptr;

                if (r >= 0)
                        r = site_origin(request, set, json_string_value(url), "Each of origins", &origin);
                if (r >= 0 && strv_index(strv_view(origins), origin) < 0)
                        strv_add(origins, origin);
        }
        if (given)
                return r;
        TAILQ_FOREACH(tab, &set->tabs, set_link)
                storage_note_visit(set, tab->surface->top->url);
        json_object_foreach(set->origins, key, value)
                if (is_allowed(set, key))
                        strv_add(origins, key);
        return 0;
}

static json_t *cookies_of(json_t *cookies, const Strv *origins) {
        _cleanup_(strv_clear) Strv hosts = {};
        json_t *chosen = json_array();

        STRV_FOREACH(origin, origins->items) {
                _cleanup_(error_clear) Error error = {};
                _cleanup_(url_clear) Url url = {};

                if (url_parse(origin, &url, &error) >= 0)
                        strv_add(&hosts, url.host);
        }
        JSON_FOREACH(cookie, cookies)
                STRV_FOREACH(host, hosts.items)
                        if (cookie_reaches(cookie, host)) {
                                json_array_append(chosen, cookie);
                                break;
                        }
        return chosen;
}

/* Why a cookie or an item would be changed on its way out, or nullptr. Without its partition, a cookie would be
 * imported as the site's own, and could replace a login. */
static const char *find_flaw(json_t *entry) {
        _cleanup_json_ json_t *redacted = redact_json(json_incref(entry));

        if (json_get_bool(entry, "altered"))
                return "is not valid text";
        if (json_get_bool(entry, "partitioned"))
                return "is in a partition that Firefox does not name";
        return json_equal(redacted, entry) ? nullptr : "holds a secret";
}

static json_t *exportable(json_t *list, const char *origin, json_t *skipped) {
        json_t *whole = json_array();

        JSON_FOREACH(each, list) {
                _cleanup_free_ char *name = quote(json_get_text(each, "name"));
                const char *flaw = find_flaw(each);

                if (flaw)
                        json_array_append_new(skipped, json_sprintf("The %s %s of %s %s.", origin ? "item" : "cookie",
                                                                    name, origin ?: cookie_domain(each), flaw));
                else
                        json_array_append(whole, each);
        }
        return whole;
}

/* Returns the size of what it adds. */
static size_t add_origin(json_t *entries, const char *origin, json_t *items, json_t *skipped) {
        _cleanup_json_ json_t *whole = exportable(items, origin, skipped);
        size_t size = 0;

        JSON_FOREACH(item, whole)
                size += strlen(json_get_text(item, "name")) + strlen(json_get_text(item, "value"));
        if (json_array_size(whole) > 0)
                json_array_append_new(entries, json_pack("{ss sO}", "origin", origin, "localStorage", whole));
        return size;
}

static int export_origins(Request *request, TabSet *set, const Strv *origins, json_t *entries, json_t *skipped) {
        _cleanup_(storage_visit_clear) StorageVisit visit = { .set = set };
        _cleanup_json_ json_t *order = json_pack("{sb}", "read", true);
        size_t size = 0;

        STRV_FOREACH(origin, origins->items) {
                _cleanup_json_ json_t *items = nullptr;

                int r = storage_use(request, &visit, origin, order, &items);
                if (r == -ERROR_ACTION_FAILED) {
                        json_array_append_new(skipped, json_text(request->error.message));
                        request_recover(request);
                } else if (r < 0)
                        return r;
                size += add_origin(entries, origin, items, skipped);
                if (size > EXPORT_BYTES_MAX)
                        return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                            "The storage holds more than %zu MiB. Export fewer origins at a time.",
                                            EXPORT_BYTES_MAX >> 20);
        }
        return 0;
}

int storage_state_export(Request *request, TabSet *set) {
        _cleanup_json_ json_t *cookies = nullptr, *entries = json_array(), *skipped = json_array();
        _cleanup_(strv_clear) Strv origins = {};

        int r = choose_origins(request, set, &origins);
        if (r >= 0)
                r = cookies_read(request, set, &cookies);
        if (r >= 0)
                r = export_origins(request, set, &origins, entries, skipped);
        if (r < 0)
                return r;

        _cleanup_json_ json_t *chosen =
                json_object_get(request->params, "origins") ? cookies_of(cookies, &origins) : json_incref(cookies);
        json_object_set_new(request->data, "state",
                            json_pack("{so sO}", "cookies", exportable(chosen, nullptr, skipped), "origins", entries));
        report_skipped(request, skipped);
        return 0;
}

static bool is_list_or_absent(const json_t *value) {
        return !value || json_is_null(value) || json_is_array(value);
}

static int check_origin(const json_t *entry, Error *error) {
        _cleanup_free_ char *origin = url_origin(json_get_text(entry, "origin"));
        json_t *items = json_object_get(entry, "localStorage");
        bool valid = is_list_or_absent(items);

        if (!origin)
                return error_set(error, ERROR_INVALID_PARAMS, "origin must be an http or https address.");
        JSON_FOREACH(item, items)
                valid &= json_get_string(item, "name") && json_get_string(item, "value");
        return valid ? 0
                     : error_set(error, ERROR_INVALID_PARAMS,
                                 "localStorage must be a list of {name, value}, both strings.");
}

static int parse_state(Request *request, const json_t *state, json_t *parsed) {
        json_t *cookies = json_object_get(state, "cookies"), *origins = json_object_get(state, "origins");
        Error *error = &request->error;

        if ((!cookies && !origins) || !is_list_or_absent(cookies) || !is_list_or_absent(origins))
                return request_fail(
                        request, ERROR_INVALID_PARAMS,
                        "import needs a state with the lists cookies and origins, as export or Playwright writes it.");
        if (check_count(request, cookies, COOKIES_MAX, "cookies") < 0 ||
            check_count(request, origins, STORAGE_ORIGINS_MAX, "origins") < 0)
                return -ERROR_LIMIT_EXCEEDED;
        for (size_t i = 0; i < json_array_size(cookies); i++) {
                json_t *cookie;

                if (cookie_parse(json_array_get(cookies, i), &cookie, error) < 0)
                        return request_fail(request, ERROR_INVALID_PARAMS, "Cookie %zu: %s", i + 1, error->message);
                json_array_append_new(parsed, cookie);
        }
        for (size_t i = 0; i < json_array_size(origins); i++)
                if (check_origin(json_array_get(origins, i), error) < 0)
                        return request_fail(request, ERROR_INVALID_PARAMS, "Origin %zu: %s", i + 1, error->message);
        return 0;
}

/* Returns how many items it stored. */
static int import_origin(Request *request, StorageVisit *visit, const json_t *entry, json_t *skipped) {
        _cleanup_free_ char *origin = url_origin(json_get_text(entry, "origin"));
        json_t *items = json_object_get(entry, "localStorage");
        _cleanup_json_ json_t *order = json_pack("{sO*}", "set", items);

        STRV_FOREACH(kind, STRV("indexedDB", "sessionStorage"))
                if (json_array_size(json_object_get(entry, kind)) > 0)
                        json_array_append_new(skipped, json_sprintf("The %s of %s is not imported.", kind, origin));
        if (!is_allowed(visit->set, origin)) {
                json_array_append_new(skipped, json_sprintf("The policy refuses %s.", origin));
                return 0;
        }

        int r = json_array_size(items) > 0 ? storage_use(request, visit, origin, order, nullptr) : 0;
        return r < 0 ? r : (int) json_array_size(items);
}

int storage_state_import(Request *request, TabSet *set) {
        const json_t *state = json_object_get(request->params, "state");
        _cleanup_json_ json_t *cookies = json_array(), *skipped = json_array();
        _cleanup_(storage_visit_clear) StorageVisit visit = { .set = set };
        json_int_t n_items = 0;

        int r = parse_state(request, state, cookies);
        if (r >= 0)
                r = cookies_write(request, set, cookies, skipped);
        if (r < 0)
                return r;
        json_set_integer(request->data, "cookies", r);

        JSON_FOREACH(entry, json_object_get(state, "origins")) {
                r = import_origin(request, &visit, entry, skipped);
                if (r < 0)
                        return r;
                n_items += r;
        }
        json_set_integer(request->data, "items", n_items);
        report_skipped(request, skipped);
        return 0;
}
