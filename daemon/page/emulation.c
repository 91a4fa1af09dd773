#include "page/emulation.h"

#define GRANTED_ORIGINS_MAX 100

Future *emulation_send(Tab *tab) {
        return tab->set->emulation ? tab_ops(tab)->emulate(tab->surface, tab->set->emulation) : future_new();
}

int emulation_change(Request *request, TabSet *set, json_t *settings) {
        _cleanup_json_ json_t *before = set->emulation ?: json_object();
        Tab *tab;

        set->emulation = json_incref(settings);
        int r = tab_set_send(request, set, emulation_send, "the tabs to take the settings");
        if (r >= 0)
                return 0;

        json_decref(set->emulation);
        set->emulation = json_incref(before);
        TAILQ_FOREACH(tab, &set->tabs, set_link)
                future_unref(emulation_send(tab));
        return r;
}

static Future *permit(TabSet *set, const char *origin, const json_t *name, bool granted) {
        return set->engine->ops->permit(set->engine, set->context, origin, json_string_value(name), granted);
}

int permissions_grant(Request *request, TabSet *set, const char *origin, json_t *names) {
        _cleanup_json_ json_t *before = json_incref(json_object_get(set->permissions, origin));
        _cleanup_json_ json_t *granted = json_array();
        int r = 0;

        if (!before && json_object_size(set->permissions) >= GRANTED_ORIGINS_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A task may grant permissions to %d origins. Take them back with reset.",
                                    GRANTED_ORIGINS_MAX);
        json_object_set(set->permissions, origin, granted);
        JSON_FOREACH(name, before)
                future_unref(permit(set, origin, name, false));
        JSON_FOREACH(name, names)
                if (r >= 0 &&
                    (r = future_await(request, permit(set, origin, name, true), "the browser to answer", nullptr)) >= 0)
                        json_array_append(granted, name);
        if (json_array_size(granted) == 0)
                json_object_del(set->permissions, origin);
        return MIN(r, 0);
}

void permissions_revoke(TabSet *set) {
        const char *origin;
        json_t *names;

        json_object_foreach(set->permissions, origin, names)
                JSON_FOREACH(name, names)
                        future_unref(permit(set, origin, name, false));
        json_object_clear(set->permissions);
}
