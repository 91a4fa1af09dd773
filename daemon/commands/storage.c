#include "page/storage.h"

#include "commands/handlers.h"
#include "commands/site.h"
#include "commands/storage-state.h"

/* A value is given whole or not at all. */
static void report_items(Request *request, json_t *items) {
        const char *key = json_get_string(request->params, "key");
        size_t room = (size_t) json_get_integer(request->params, "maxChars") ?: SIZE_MAX;
        json_t *listed = json_array();

        JSON_FOREACH(item, items) {
                const char *name = json_get_text(item, "name"), *value = json_get_text(item, "value");
                size_t length = utf8_count(value, strlen(value)), label = utf8_count(name, strlen(name)) + 1;

                if (key && !streq(key, name))
                        continue;
                if (label + length > room) {
                        json_set_bool(request->data, "truncated", true);
                        json_object_del(item, "value");
                        json_set_integer(item, "length", (json_int_t) TAKE(length, 0));
                }
                if (label <= room) {
                        json_array_append(listed, item);
                        room -= label + length;
                }
        }
        json_object_set_new(request->data, "items", listed);
}

static int make_order(Request *request, const char *action, json_t *order) {
        const char *key = json_get_string(request->params, "key"), *value = json_get_string(request->params, "value");

        json_set_bool(order, "session", streq(json_get_string(request->params, "area"), "session"));
        if (streq(action, "set")) {
                if (!key || !value)
                        return request_fail(request, ERROR_INVALID_PARAMS, "set needs key and value.");
                json_object_set_new(order, "set", json_pack("[{ss ss}]", "name", key, "value", value));
                return 0;
        }
        if (streq(action, "get"))
                json_set_bool(order, "read", true);
        else if (key)
                json_set_string(order, "remove", key);
        else
                json_set_bool(order, "clear", true);
        return refuse_parameters(request, STRV("value"));
}

static int use_items(Request *request, TabSet *set, const char *action) {
        _cleanup_(storage_visit_clear) StorageVisit visit = { .set = set };
        _cleanup_json_ json_t *order = json_object(), *items = nullptr;
        _cleanup_free_ char *origin = nullptr;

        int r = refuse_parameters(request, STRV("state", "origins"));
        if (r >= 0)
                r = make_order(request, action, order);
        if (r >= 0)
                r = site_origin(request, set, json_get_string(request->params, "origin"), "origin", &origin);
        if (r >= 0)
                r = storage_use(request, &visit, origin, order, &items);
        if (r < 0)
                return r;
        json_set_string(request->data, "origin", origin);
        if (streq(action, "get"))
                report_items(request, items);
        return 0;
}

int command_storage(Request *request, Task *task) {
        const char *action = json_get_string(request->params, "action");
        bool exports = streq(action, "export");

        if (!exports && !streq(action, "import"))
                return use_items(request, task->tabs, action);
        if (!streq(json_get_string(request->params, "area"), "local"))
                return request_fail(request, ERROR_INVALID_PARAMS, "A storage state holds no sessionStorage.");

        int r = refuse_parameters(request, STRV("key", "value", "origin", exports ? "state" : "origins"));
        if (r < 0)
                return r;
        return exports ? storage_state_export(request, task->tabs) : storage_state_import(request, task->tabs);
}
