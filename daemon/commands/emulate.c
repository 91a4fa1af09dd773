
#include <fnmatch.h>

#include "base/regex.h"
#include "base/strv.h"
#include "commands/handlers.h"
#include "commands/site.h"
#include "page/emulation.h"
#include "page/routes.h"

#define ACCURACY_DEFAULT 10.0

/* Chromium takes any text for a locale. */
static Regex language_tag = { .source = "^[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8}){0,8}$" };

static int read_settings(Request *request, json_t *settings) {
        json_t *params = request->params;
        json_t *latitude = json_object_get(params, "latitude"), *longitude = json_object_get(params, "longitude");
        json_t *accuracy = json_object_get(params, "accuracy");

        if (!latitude != !longitude || (accuracy && !latitude))
                return request_fail(request, ERROR_INVALID_PARAMS, "A position needs both latitude and longitude.");
        if (!regex_finds(&language_tag, json_get_string(params, "locale") ?: "en"))
                return request_fail(request, ERROR_INVALID_PARAMS, "locale must be a language tag, such as de-DE.");

        STRV_FOREACH(key, STRV("deviceScaleFactor", "touch", "colorScheme", "reducedMotion", "locale", "timezone",
                               "offline"))
                if (json_object_get(params, key))
                        json_object_set(settings, key, json_object_get(params, key));
        if (latitude)
                json_object_set_new(settings, "geolocation",
                                    json_pack("{sO sO sf}", "latitude", latitude, "longitude", longitude, "accuracy",
                                              accuracy ? json_number_value(accuracy) : ACCURACY_DEFAULT));
        return 0;
}

static int change_headers(Request *request, TabSet *set, const char *origin, json_t *headers, bool reset) {
        if (reset)
                json_object_clear(set->routes->headers);
        if (!headers)
                return reset ? routes_apply(request, set) : 0;
        return routes_set_for_origin(request, set, set->routes->headers, origin,
                                     json_object_size(headers) > 0 ? json_incref(headers) : nullptr);
}

/* Only their names, since the values are often keys. */
static void report_headers(Request *request, const TabSet *set) {
        _cleanup_json_ json_t *origins = json_object();
        const char *origin, *name;
        json_t *headers, *value;

        json_object_foreach(set->routes->headers, origin, headers) {
                json_t *names = json_array();

                json_object_foreach(headers, name, value)
                        json_array_append_new(names, json_string(name));
                json_object_set_new(origins, origin, names);
        }
        if (json_object_size(origins) > 0)
                json_object_set(request->data, "headers", origins);
}

static void report(Request *request, const TabSet *set) {
        report_headers(request, set);
        json_object_set(request->data, "settings", set->emulation);
        if (json_object_size(set->permissions) == 0)
                return;
        json_object_set_new(request->data, "permissions", json_copy(set->permissions));
        if (set->context)
                return;
        json_object_set_new(request->data, "shared", json_pack("[s]", "permissions"));
        json_set_string(request->data, "note",
                        "Permissions hold for every task in this profile, until this task resets them or closes.");
}

/* Chromium would leave a request with one of these waiting for ever. */
static int check_request_headers(Request *request, json_t *headers) {
        const char *name;
        json_t *value;

        int r = headers_check(request, headers);
        if (r < 0)
                return r;
        json_object_foreach(headers, name, value)
                STRV_FOREACH(own, STRV("Host", "Connection", "Content-Length", "Cookie2", "Keep-Alive", "Proxy-*",
                                       "Set-Cookie", "TE", "Trailer", "Transfer-Encoding", "Upgrade"))
                        if (fnmatch(own, name, FNM_CASEFOLD) == 0)
                                return request_fail(request, ERROR_INVALID_PARAMS,
                                                    "Only the browser may set the header %s. Leave it out.", name);
        return 0;
}

/* Of the settings, only the time zone is left for the browser to judge. */
static int change_settings(Request *request, TabSet *set, json_t *settings) {
        int r = emulation_change(request, set, settings);

        if (r != -ERROR_INVALID_PARAMS || !json_object_get(request->params, "timezone"))
                return r;
        return request_fail(request, ERROR_INVALID_PARAMS, "%s timezone takes an IANA name, such as Europe/Berlin.",
                            request->error.message);
}

int command_emulate(Request *request, Task *task) {
        TabSet *set = task->tabs;
        bool reset = json_get_bool(request->params, "reset");
        json_t *permissions = json_object_get(request->params, "permissions");
        json_t *headers = json_object_get(request->params, "headers");
        _cleanup_json_ json_t *settings = set->emulation && !reset ? json_copy(set->emulation) : json_object();
        _cleanup_free_ char *origin = nullptr;

        int r = read_settings(request, settings);
        if (r >= 0)
                r = check_request_headers(request, headers);
        if (r >= 0 && (permissions || headers))
                r = site_origin(request, set, json_get_string(request->params, "origin"), "origin", &origin);
        if (r >= 0)
                r = change_settings(request, set, settings);
        if (r < 0)
                return r;

        request->status = ACTION_COMPLETED;
        if (reset)
                permissions_revoke(set);
        r = permissions ? permissions_grant(request, set, origin, permissions) : 0;
        if (r >= 0)
                r = change_headers(request, set, origin, headers, reset);
        if (r >= 0)
                report(request, set);
        return r;
}
