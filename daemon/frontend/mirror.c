#include "frontend/mirror.h"

#include "frontend/properties.h"
#include "schema/names.h"

#define MANAGER "org.freedesktop.DBus.ObjectManager"
#define PROPERTIES "org.freedesktop.DBus.Properties"
#define TASKS_PATH BUS_OBJECT "/task"
#define DELAY (50 * MSEC)

struct Mirror {
        Instance *instance;
        Signals *signals;
        Observer observer;
        sd_event_source *timer;
        sd_bus_slot *slots[5];
        json_t *own, *tasks; /* the properties as last told: of the instance, and of each task by its path */
};

typedef struct Change {
        const char *path, *interface;
        json_t *properties;
} Change;

static int append_changed(sd_bus_message *message, const void *userdata) {
        const Change *change = userdata;

        int r = sd_bus_message_append(message, "s", change->interface);
        if (r >= 0)
                r = properties_append(message, change->properties);
        return r < 0 ? r : sd_bus_message_append(message, "as", 0);
}

static int append_object(sd_bus_message *message, const void *userdata) {
        const Change *change = userdata;

        int r = sd_bus_message_append(message, "o", change->path);
        if (r >= 0)
                r = sd_bus_message_open_container(message, 'a', "{sa{sv}}");
        if (r >= 0)
                r = sd_bus_message_open_container(message, 'e', "sa{sv}");
        if (r >= 0)
                r = sd_bus_message_append(message, "s", change->interface);
        if (r >= 0)
                r = properties_append(message, change->properties);
        if (r >= 0)
                r = sd_bus_message_close_container(message);
        return r < 0 ? r : sd_bus_message_close_container(message);
}

static int append_removed(sd_bus_message *message, const void *path) {
        return sd_bus_message_append(message, "oas", path, 1, TASK_INTERFACE);
}

static void tell_difference(const Mirror *mirror, const Change *state, const json_t *earlier) {
        _cleanup_json_ json_t *changed = json_object();
        const char *name;
        json_t *value;

        json_object_foreach(state->properties, name, value)
                if (!json_equal(value, json_object_get(earlier, name)))
                        json_object_set(changed, name, value);
        if (json_object_size(changed) > 0)
                signals_emit(mirror->signals,
                             &(Signal){ state->path, PROPERTIES, "PropertiesChanged", append_changed,
                                        &(Change){ state->path, state->interface, changed } },
                             nullptr);
}

static void tell_tasks(const Mirror *mirror, json_t *earlier) {
        const char *path;
        json_t *properties;

        json_object_foreach(earlier, path, properties)
                if (!json_object_get(mirror->tasks, path))
                        signals_emit(mirror->signals,
                                     &(Signal){ BUS_OBJECT, MANAGER, "InterfacesRemoved", append_removed, path },
                                     nullptr);
        json_object_foreach(mirror->tasks, path, properties) {
                Change state = { path, TASK_INTERFACE, properties };

                if (json_object_get(earlier, path))
                        tell_difference(mirror, &state, json_object_get(earlier, path));
                else
                        signals_emit(mirror->signals,
                                     &(Signal){ BUS_OBJECT, MANAGER, "InterfacesAdded", append_object, &state },
                                     nullptr);
        }
}

static void update(Mirror *mirror) {
        _cleanup_json_ json_t *own = mirror->own, *tasks = mirror->tasks;
        Task *task;

        mirror->timer = sd_event_source_disable_unref(mirror->timer);
        mirror->own = properties_of_instance(mirror->instance);
        mirror->tasks = json_object();
        TAILQ_FOREACH(task, &mirror->instance->tasks, instance_link) {
                _cleanup_free_ char *path = nullptr;

                if (task->ended.code || sd_bus_path_encode(TASKS_PATH, task->id, &path) < 0)
                        continue;
                news_refresh_title(task);
                json_object_set_new(mirror->tasks, path, properties_of_task(task));
        }
        if (!own)
                return;
        tell_tasks(mirror, tasks);
        tell_difference(mirror, &(Change){ BUS_OBJECT, BUS_INTERFACE, mirror->own }, own);
}

static int on_timer(sd_event_source *source, uint64_t time, void *mirror) {
        update(mirror);
        return 0;
}

static void on_change(void *userdata) {
        Mirror *mirror = userdata;

        if (!mirror->timer && signals_are_heard(mirror->signals))
                sd_event_add_time_relative(loop_event(), &mirror->timer, CLOCK_MONOTONIC, DELAY, 10 * MSEC, on_timer,
                                           mirror);
}

/* A listener knows the task's object by the time that it hears of the task. */
static void on_news(void *userdata, const News *news) {
        Mirror *mirror = userdata;

        if (mirror->timer)
                update(mirror);
        signals_emit_event(mirror->signals, news->topic, news->task->id, news->event, news->data, nullptr);
}

int mirror_subscribe(Mirror *mirror, sd_bus_message *message) {
        update(mirror);
        return signals_subscribe(mirror->signals, message);
}

/* sd-bus would list standard interfaces too, and which ones depends on its version. A client drops an object only when
 * all that it was told of are removed. */
static int reply_objects(const Mirror *mirror, sd_bus_message *call) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = nullptr;
        const char *path;
        json_t *properties;

        int r = sd_bus_message_new_method_return(call, &reply);
        if (r >= 0)
                r = sd_bus_message_open_container(reply, 'a', "{oa{sa{sv}}}");
        json_object_foreach(mirror->tasks, path, properties) {
                if (r >= 0)
                        r = sd_bus_message_open_container(reply, 'e', "oa{sa{sv}}");
                if (r >= 0)
                        r = append_object(reply, &(Change){ path, TASK_INTERFACE, properties });
                if (r >= 0)
                        r = sd_bus_message_close_container(reply);
        }
        if (r >= 0)
                r = sd_bus_message_close_container(reply);
        return r < 0 ? r : sd_bus_send(nullptr, reply, nullptr);
}

/* Only a call has passed the bus's policy: anybody may send a signal. */
static int on_message(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        const char *below = startswith(sd_bus_message_get_path(message), BUS_OBJECT);
        bool lists = sd_bus_message_is_method_call(message, MANAGER, "GetManagedObjects") > 0 &&
                     sd_bus_message_is_empty(message) > 0;
        int r = 0;

        if (!below)
                return 0;
        if (lists || sd_bus_message_is_method_call(message, PROPERTIES, nullptr) > 0)
                r = mirror_subscribe(userdata, message);
        else if (sd_bus_message_is_method_call(message, "org.freedesktop.DBus.Introspectable", nullptr) > 0)
                update(userdata);
        if (r < 0 || !lists || *below)
                return MIN(r, 0);
        r = reply_objects(userdata, message);
        return r < 0 ? r : 1;
}

static int find_task(sd_bus *bus, const char *path, const char *interface, void *userdata, void **ret,
                     sd_bus_error *error) {
        Mirror *mirror = userdata;

        *ret = json_object_get(mirror->tasks, path);
        return !!*ret;
}

static int list_tasks(sd_bus *bus, const char *prefix, void *userdata, char ***ret, sd_bus_error *error) {
        const Mirror *mirror = userdata;
        Strv paths = {};
        const char *path;
        json_t *properties;

        json_object_foreach(mirror->tasks, path, properties)
                strv_add(&paths, path);
        *ret = paths.items;
        return 0;
}

static int get_of_task(sd_bus *bus, const char *path, const char *interface, const char *name, sd_bus_message *reply,
                       void *properties, sd_bus_error *error) {
        return property_append(reply, json_object_get(properties, name));
}

static int get_own(sd_bus *bus, const char *path, const char *interface, const char *name, sd_bus_message *reply,
                   void *userdata, sd_bus_error *error) {
        const Mirror *mirror = userdata;

        return property_append(reply, json_object_get(mirror->own, name));
}

#define PROPERTY(name, type, getter) SD_BUS_PROPERTY(name, type, getter, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

static const sd_bus_vtable own_vtable[] = {
        SD_BUS_VTABLE_START(0),
        EVENT_SIGNAL("DialogChanged"),
        EVENT_SIGNAL("DownloadChanged"),
        EVENT_SIGNAL("HandoffChanged"),
        PROPERTY("State", "s", get_own),
        PROPERTY("Browser", "s", get_own),
        PROPERTY("ProfileDirectory", "s", get_own),
        PROPERTY("TaskCount", "u", get_own),
        SD_BUS_VTABLE_END,
};

static const sd_bus_vtable task_vtable[] = {
        SD_BUS_VTABLE_START(0),
        PROPERTY("Id", "s", get_of_task),
        PROPERTY("Url", "s", get_of_task),
        PROPERTY("Title", "s", get_of_task),
        PROPERTY("Busy", "b", get_of_task),
        SD_BUS_VTABLE_END,
};

int mirror_new(Instance *instance, sd_bus *bus, Signals *signals, Mirror **ret) {
        _cleanup_(mirror_freep) Mirror *mirror = NEW(Mirror);
        sd_bus_slot **slot = mirror->slots;

        mirror->instance = instance;
        mirror->signals = signals;
        mirror->observer = (Observer){ .on_change = on_change, .on_news = on_news, .userdata = mirror };
        news_observe(instance, &mirror->observer);
        if (signals_are_heard(signals))
                update(mirror);

        int r = sd_bus_add_filter(bus, slot++, on_message, mirror);
        if (r >= 0)
                r = sd_bus_add_object_vtable(bus, slot++, BUS_OBJECT, BUS_INTERFACE, own_vtable, mirror);
        if (r >= 0)
                r = sd_bus_add_object_manager(bus, slot++, BUS_OBJECT);
        if (r >= 0)
                r = sd_bus_add_node_enumerator(bus, slot++, BUS_OBJECT, list_tasks, mirror);
        if (r >= 0)
                r = sd_bus_add_fallback_vtable(bus, slot, TASKS_PATH, TASK_INTERFACE, task_vtable, find_task, mirror);
        if (r < 0)
                return r;
        *ret = TAKE_PTR(mirror);
        return 0;
}

void mirror_free(Mirror *mirror) {
        if (!mirror)
                return;
        observer_remove(&mirror->observer);
        sd_event_source_disable_unref(mirror->timer);
        for (size_t i = 0; i < ELEMENTSOF(mirror->slots); i++)
                sd_bus_slot_unref(mirror->slots[i]);
        json_decref(mirror->own);
        json_decref(mirror->tasks);
        free(mirror);
}
