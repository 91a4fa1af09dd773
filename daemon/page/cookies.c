#include "page/cookies.h"

#include <time.h>

#include "base/strv.h"
#include "config/host.h"
#include "config/policy.h"
#include "config/url.h"

/* The end of the year 9999. A date of today in milliseconds is beyond it. */
#define EXPIRES_MAX 253402300799.0
#define COOKIE_BYTES_MAX 4096

#define invalid(error, ...) error_set(error, ERROR_INVALID_PARAMS, __VA_ARGS__)

static json_t *member(const json_t *object, const char *key) {
        json_t *value = json_object_get(object, key);

        return json_is_null(value) ? nullptr : value;
}

static int check_types(const json_t *given, Error *error) {
        if (!json_get_string(given, "name") || !json_get_string(given, "value"))
                return invalid(error, "A cookie needs a name and a value, both strings.");
        STRV_FOREACH(key, STRV("domain", "url", "path", "sameSite"))
                if (member(given, key) && !json_get_string(given, key))
                        return invalid(error, "%s must be a string.", key);
        STRV_FOREACH(key, STRV("httpOnly", "secure"))
                if (member(given, key) && !json_is_boolean(member(given, key)))
                        return invalid(error, "%s must be true or false.", key);
        return 0;
}

static int parse_place(const json_t *given, json_t *cookie, Error *error) {
        const char *domain = json_get_string(given, "domain"), *path = json_get_text(given, "path");
        _cleanup_free_ char *host = isempty(domain) ? nullptr : host_parse(cookie_domain(given));
        _cleanup_(url_clear) Url url = {};

        if (isempty(domain) ? url_parse(json_get_text(given, "url"), &url, error) < 0 || !url.host : !host)
                return invalid(error, "A cookie needs a domain such as example.com, or an http or https url.");
        if (path[0] && path[0] != '/')
                return invalid(error, "path must begin with a slash.");
        json_object_set_new(cookie, "domain",
                            json_sprintf("%s%s", startswith(domain, ".") ? "." : "", host ?: url.host));
        json_set_string(cookie, "path", path[0] ? path : "/");
        json_set_bool(cookie, "secure",
                      member(given, "secure") ? json_get_bool(given, "secure") : streq(url.scheme, "https"));
        return 0;
}

static int parse_expiry(const json_t *given, json_t *cookie, Error *error) {
        const json_t *expires = member(given, "expires") ?: member(given, "expirationDate") ?: member(given, "expiry");

        if (expires && (!json_is_number(expires) || json_number_value(expires) > EXPIRES_MAX))
                return invalid(error, "expires must be a number of seconds since 1970, or -1 for the session.");
        json_set_integer(cookie, "expires", expires ? (json_int_t) MAX(json_number_value(expires), -1.0) : -1);
        return 0;
}

/* Firefox used to report None where a site had said nothing, and browsers refuse that unless it is secure. */
static int parse_same_site(const json_t *given, json_t *cookie, Error *error) {
        static const char *const spellings[][2] = {
                { "strict", "Strict" },       { "lax", "Lax" },           { "none", "None" },
                { "no_restriction", "None" }, { "unspecified", nullptr }, { "", nullptr },
        };

        for (size_t i = 0; i < ELEMENTSOF(spellings); i++)
                if (strcasecmp(spellings[i][0], json_get_text(given, "sameSite")) == 0) {
                        if (!streq(spellings[i][1], "None") || json_get_bool(cookie, "secure"))
                                json_set_string(cookie, "sameSite", spellings[i][1]);
                        return 0;
                }
        return invalid(error, "sameSite must be Strict, Lax or None.");
}

int cookie_parse(const json_t *given, json_t **ret, Error *error) {
        _cleanup_json_ json_t *cookie = json_object();

        if (check_types(given, error) < 0 || parse_place(given, cookie, error) < 0 ||
            parse_expiry(given, cookie, error) < 0 || parse_same_site(given, cookie, error) < 0)
                return -ERROR_INVALID_PARAMS;
        STRV_FOREACH(key, STRV("name", "value", "partitionKey"))
                json_set_string(cookie, key, json_get_string(given, key));
        json_set_bool(cookie, "httpOnly", json_get_bool(given, "httpOnly"));
        json_object_set(cookie, "_crHasCrossSiteAncestor", member(given, "_crHasCrossSiteAncestor"));
        *ret = TAKE_PTR(cookie);
        return 0;
}

const char *cookie_domain(const json_t *cookie) {
        const char *domain = json_get_text(cookie, "domain");

        return startswith(domain, ".") ?: domain;
}

bool host_is_within(const char *host, const char *domain) {
        size_t n = strlen(host), m = strlen(domain);

        return n >= m && streq(host + n - m, domain) && (n == m || host[n - m - 1] == '.');
}

bool cookie_reaches(const json_t *cookie, const char *host) {
        const char *domain = json_get_text(cookie, "domain");

        return domain[0] == '.' ? host_is_within(host, domain + 1) : streq(host, domain);
}

static bool is_allowed(const TabSet *set, const json_t *cookie) {
        _cleanup_(error_clear) Error refusal = {};

        if (policy_check_host(set->config, cookie_domain(cookie), &refusal) >= 0)
                return true;
        /* The login of an allowed www.example.com is often kept for all of example.com. */
        STRV_FOREACH(pattern, set->config->allow_hosts.items) {
                const char *host = startswith(pattern, "*.") ?: pattern;

                if (cookie_reaches(cookie, host) && policy_check_host(set->config, host, &refusal) >= 0)
                        return true;
        }
        return false;
}

int cookies_read(Request *request, TabSet *set, json_t **ret) {
        _cleanup_json_ json_t *all = nullptr;

        int r = future_await(request, set->engine->ops->get_cookies(set->engine, set->context), "the cookies", &all);
        if (r < 0)
                return r;
        *ret = json_array();
        JSON_FOREACH(cookie, all)
                if (is_allowed(set, cookie))
                        json_array_append(*ret, cookie);
        return 0;
}

static void skip(json_t *skipped, const json_t *cookie, const char *reason) {
        _cleanup_free_ char *name = quote(json_get_text(cookie, "name"));

        json_array_append_new(skipped, json_sprintf("The cookie %s of %s %s.", name, cookie_domain(cookie), reason));
}

static char *fingerprint(const json_t *cookie) {
        return xasprintf("%s;%s;%s;%s", cookie_domain(cookie), json_get_text(cookie, "path"),
                         json_get_text(cookie, "name"), json_get_text(cookie, "value"));
}

/* A browser drops some cookies without a word. */
static int count_stored(Request *request, TabSet *set, json_t *sent, json_t *skipped) {
        _cleanup_json_ json_t *all = nullptr, *present = json_object();
        int n = 0;

        int r = cookies_read(request, set, &all);
        if (r < 0)
                return r;
        JSON_FOREACH(cookie, all) {
                _cleanup_free_ char *key = fingerprint(cookie);

                json_set_bool(present, key, true);
        }
        JSON_FOREACH(cookie, sent) {
                _cleanup_free_ char *key = fingerprint(cookie);

                if (json_object_get(present, key))
                        n++;
                else
                        skip(skipped, cookie, "was refused by the browser");
        }
        return n;
}

static int change(Request *request, TabSet *set, Future *future) {
        request->status = ACTION_UNKNOWN;

        int r = future_await(request, future, "the browser to change the cookies", nullptr);
        tab_set_save_logins_soon(set);
        if (r >= 0)
                request->status = ACTION_COMPLETED;
        return r;
}

/* Firefox would store some that no site could have set. */
static const char *find_flaw(const json_t *cookie) {
        const char *name = json_get_text(cookie, "name"), *value = json_get_text(cookie, "value");
        bool bound = startswith(name, "__Host-");
        json_int_t expires = json_get_integer(cookie, "expires");

        if (expires >= 0 && expires <= time(nullptr)) /* it would delete its successor */
                return "has expired";
        if (strlen(name) + strlen(value) > COOKIE_BYTES_MAX)
                return "is too large";
        if (strpbrk(name, "=;\r\n") || strpbrk(value, ";\r\n"))
                return "holds a character that would end its name or value";
        if ((bound || startswith(name, "__Secure-")) && !json_get_bool(cookie, "secure"))
                return "must be secure, by its name";
        if (bound && (json_get_text(cookie, "domain")[0] == '.' || !streq(json_get_string(cookie, "path"), "/")))
                return "must be for one host and the path /, by its name";
        return nullptr;
}

int cookies_write(Request *request, TabSet *set, json_t *cookies, json_t *skipped) {
        _cleanup_json_ json_t *sent = json_array();

        JSON_FOREACH(cookie, cookies) {
                const char *flaw =
                        is_allowed(set, cookie) ? find_flaw(cookie) : "belongs to a host that the policy refuses";

                if (flaw)
                        skip(skipped, cookie, flaw);
                else
                        json_array_append(sent, cookie);
        }
        if (json_array_size(sent) == 0)
                return 0;

        int r = change(request, set, set->engine->ops->set_cookies(set->engine, set->context, sent));
        return r < 0 ? r : count_stored(request, set, sent, skipped);
}

int cookies_delete(Request *request, TabSet *set, json_t *cookies) {
        return change(request, set, set->engine->ops->delete_cookies(set->engine, set->context, cookies));
}
