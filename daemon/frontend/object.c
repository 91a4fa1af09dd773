#include "frontend/object.h"

#include "base/log.h"
#include "commands/dispatch.h"
#include "frontend/envelope.h"
#include "frontend/mirror.h"
#include "schema/names.h"
#include "schema/variant.h"

/* Callers on a bus give up after 25 s. */
#define TIMEOUT_BUS_MS 24000

/* The system bus carries 32 MiB in a message, and D-Bus itself 64 MiB in an array. */
#define REPLY_SIZE_MAX_BUS ((size_t) 30 << 20)
#define REPLY_SIZE_MAX_PEER ((size_t) 60 << 20)

/* sd-bus would keep any number of replies for a peer that does not read. Beyond this, only short ones are made. */
#define UNREAD_MAX ((size_t) 64 << 20)
#define REPLY_SIZE_MAX_UNREAD 1024

typedef struct Call {
        sd_bus_message *message;
        bool typed; /* else it carries envelopes */
        Request *request;
        sd_bus_track *caller;
        Object *object; /* nullptr once that is gone */
        LIST_ENTRY(Call) link;
} Call;

struct Object {
        Instance *instance;
        sd_bus_slot *slot, *stray_slot;
        Signals *signals;
        Mirror *mirror;
        const char *refusal;
        size_t n_unread; /* bytes of the replies that had to queue up behind another */
        EventListener listener;
        sd_bus_vtable *vtable;
        json_t *members; /* owns the vtable's method names */
        LIST_HEAD(, Call) calls;
};

static bool is_through_bus(const Call *call) {
        return sd_bus_is_bus_client(sd_bus_message_get_bus(call->message)) > 0;
}

static bool is_clogged(const Call *call) {
        return call->object && call->object->n_unread > UNREAD_MAX;
}

static size_t reply_size_max(const Call *call) {
        if (is_clogged(call))
                return REPLY_SIZE_MAX_UNREAD;
        return is_through_bus(call) ? REPLY_SIZE_MAX_BUS : REPLY_SIZE_MAX_PEER;
}

static void count_unread(Object *object, const Call *call) {
        uint64_t n_queued;

        if (sd_bus_get_n_queued_write(sd_bus_message_get_bus(call->message), &n_queued) < 0 || n_queued == 0)
                object->n_unread = 0;
        else if (!is_clogged(call))
                object->n_unread += json_dumpb(call->request->data, nullptr, 0, JSON_COMPACT);
}

static void fail_too_large(Call *call) {
        Error *error = &call->request->error;

        if (is_clogged(call))
                error_format(error, ERROR_LIMIT_EXCEEDED, "Earlier replies have not been read yet. Read them first.");
        else
                error_format(error, ERROR_LIMIT_EXCEEDED,
                             "The result is larger than the %zu MiB that one call carries. Ask for less.",
                             reply_size_max(call) >> 20);
}

static int reply_error(Call *call) {
        const Request *request = call->request;
        _cleanup_free_ char *name = bus_error_name(request->error.code);

        return sd_bus_reply_method_errorf(call->message, name, "[%s] %s", action_status_name(request->status),
                                          request->error.message);
}

static int reply_typed(Call *call) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = nullptr;
        Request *request = call->request;

        if (request->error.code)
                return reply_error(call);

        int r = sd_bus_message_new_method_return(call->message, &reply);
        if (r < 0)
                return r;
        if (variant_append(reply, reply_size_max(call), request->data, &request->error) < 0) {
                request->status = ACTION_COMPLETED;
                if (is_clogged(call))
                        fail_too_large(call);
                return reply_error(call);
        }
        return sd_bus_send(nullptr, reply, nullptr);
}

static int reply_envelope(Call *call) {
        Request *request = call->request;
        _cleanup_json_ json_t *envelope = request_envelope(request);
        _cleanup_(text_clear) Text text = {};

        text_add_json(&text, envelope);
        if (text.length <= reply_size_max(call))
                return sd_bus_reply_method_return(call->message, "s", text.data);

        if (!request->error.code)
                request->status = ACTION_COMPLETED;
        fail_too_large(call);
        json_object_clear(request->data);
        return reply_envelope(call);
}

static void call_finish(Request *request) {
        _cleanup_free_ Call *call = request->userdata;

        if (call->object)
                count_unread(call->object, call);

        int r = call->typed ? reply_typed(call) : reply_envelope(call);
        if (r < 0)
                log_debug("Cannot reply: %s.", strerror(-r));
        if (call->object)
                LIST_REMOVE(call, link);
        sd_bus_track_unref(call->caller);
        sd_bus_message_unref(call->message);
}

/* Whoever wants no reply need not stay for it. */
static void call_abandon(Call *call, const char *reason) {
        if (sd_bus_message_get_expect_reply(call->message) > 0)
                request_interrupt(call->request, ERROR_CANCELLED, reason);
}

static int on_caller_gone(sd_bus_track *track, void *userdata) {
        call_abandon(userdata, "The caller has left.");
        return 1;
}

static void call_follow_caller(Call *call) {
        if (sd_bus_track_new(sd_bus_message_get_bus(call->message), &call->caller, on_caller_gone, call) < 0 ||
            sd_bus_track_add_sender(call->caller, call->message) < 0)
                on_caller_gone(nullptr, call);
}

static int read_typed(Call *call, char **ret_method) {
        Request *request = call->request;
        const char *task = nullptr;
        json_t *params;

        if (sd_bus_message_has_signature(call->message, "sa{sv}") > 0)
                sd_bus_message_read(call->message, "s", &task);
        request->task_id = isempty(task) ? nullptr : xstrdup(task);

        int r = variant_read(call->message, REQUEST_SIZE_MAX, &request->descriptors, &params, &request->error);
        if (r < 0)
                return r;
        json_decref(request->params);
        request->params = params;
        *ret_method = name_to_snake(sd_bus_message_get_member(call->message));
        return 0;
}

static int read_envelope(Call *call, char **ret_method) {
        _cleanup_json_ json_t *positions = nullptr;
        Request *request = call->request;
        const char *text;

        if (sd_bus_message_read(call->message, "s", &text) < 0)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "The request holds characters that D-Bus forbids. Write them as \\u escapes.");
        if (sd_bus_message_has_signature(call->message, "sah") > 0) {
                int r = variant_read(call->message, REQUEST_SIZE_MAX, &request->descriptors, &positions,
                                     &request->error);
                if (r < 0)
                        return r;
        }
        return envelope_parse(request, text, ret_method);
}

static int call_begin(Object *object, sd_bus_message *message, bool typed) {
        _cleanup_free_ char *method = nullptr;
        Request *request = request_new(nullptr, nullptr);
        Call *call = request->userdata = NEW(Call);

        *call = (Call){ .message = sd_bus_message_ref(message), .typed = typed, .request = request, .object = object };
        LIST_INSERT_HEAD(&object->calls, call, link);

        int r = object->refusal ? request_fail(request, ERROR_LIMIT_EXCEEDED, "%s", object->refusal)
                : typed         ? read_typed(call, &method)
                                : read_envelope(call, &method);
        if (r < 0) {
                call_finish(request);
                request_free(request);
                return 1;
        }

        if (is_through_bus(call))
                call_follow_caller(call);
        dispatch(object->instance, method, request, is_through_bus(call) ? TIMEOUT_BUS_MS : TIMEOUT_DEFAULT_MS,
                 call_finish);
        return 1;
}

static int on_typed(sd_bus_message *message, void *object, sd_bus_error *error) {
        return call_begin(object, message, true);
}

static int on_envelope(sd_bus_message *message, void *object, sd_bus_error *error) {
        return call_begin(object, message, false);
}

static int on_subscribe(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        const Object *object = userdata;

        int r = mirror_subscribe(object->mirror, message);
        return r < 0 ? r : sd_bus_reply_method_return(message, nullptr);
}

static sd_bus_message *find_message(const Object *object, const Request *source) {
        const Call *call;

        LIST_FOREACH(call, &object->calls, link)
                if (call->request == request_root(source))
                        return call->message;
        return nullptr;
}

/* Whoever waits for long work hears how it goes without asking. */
static void on_event(EventListener *listener, const Event *event, const Request *source) {
        const Object *object = listener->userdata;

        signals_emit_event(object->signals, "Progress", json_get_text(event->data, "task"), event->type, event->data,
                           source && streq(event->type, "progress") ? find_message(object, source) : nullptr);
}

/* Who may call is for the bus's policy, or the socket, to say. */
#define METHOD(member, in, in_names, out, out_name, handler)                                                           \
        ((sd_bus_vtable) SD_BUS_METHOD_WITH_NAMES(member, in, in_names, out, out_name "\0", handler,                   \
                                                  SD_BUS_VTABLE_UNPRIVILEGED | SD_BUS_VTABLE_SENSITIVE))

static sd_bus_vtable typed_method(Object *object, const char *name, bool names_task) {
        _cleanup_free_ char *camel = name_to_camel(name);
        json_t *kept = json_string(camel);

        json_array_append_new(object->members, kept);
        if (names_task)
                return METHOD(json_string_value(kept), "sa{sv}", "task\0params\0", "a{sv}", "data", on_typed);
        return METHOD(json_string_value(kept), "a{sv}", "params\0", "a{sv}", "data", on_typed);
}

static void make_vtable(Object *object) {
        sd_bus_vtable *row = object->vtable = xcalloc(n_commands + 7, sizeof(*row));

        *row++ = (sd_bus_vtable) SD_BUS_VTABLE_START(0);
        *row++ = METHOD("Call", "s", "request\0", "s", "reply", on_envelope);
        *row++ = METHOD("CallWithFiles", "sah", "request\0files\0", "s", "reply", on_envelope);
        *row++ = typed_method(object, "act", true);
        for (const Command *command = commands; command < commands + n_commands; command++)
                if (command->scope != SCOPE_ACT)
                        *row++ = typed_method(object, command->name, command->scope != SCOPE_INSTANCE);
        *row++ = (sd_bus_vtable) SD_BUS_METHOD("Subscribe", "", "", on_subscribe, SD_BUS_VTABLE_UNPRIVILEGED);
        *row++ = (sd_bus_vtable) EVENT_SIGNAL("Progress");
        *row = (sd_bus_vtable) SD_BUS_VTABLE_END;
}

/* A call may leave out the interface, as those of dbus-python do by default. sd-bus finds no method for it. */
static int on_stray(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        const Object *object = userdata;

        if (sd_bus_message_get_interface(message))
                return 0;
        for (const sd_bus_vtable *row = object->vtable + 1; row->type == _SD_BUS_VTABLE_METHOD; row++) {
                if (!streq(row->x.method.member, sd_bus_message_get_member(message)))
                        continue;
                if (sd_bus_message_has_signature(message, row->x.method.signature) <= 0)
                        return sd_bus_error_setf(error, SD_BUS_ERROR_INVALID_ARGS, "%s takes the arguments '%s'.",
                                                 row->x.method.member, row->x.method.signature);
                sd_bus_message_sensitive(message);
                return row->x.method.handler(message, userdata, error) ?: 1;
        }
        return 0;
}

int object_new(Instance *instance, sd_bus *bus, Object **ret) {
        Object *object = NEW(Object);

        object->instance = instance;
        object->members = json_array();
        object->signals = signals_new(bus, instance->config->system);
        object->listener = (EventListener){ .on_event = on_event, .userdata = object };
        event_log_listen(&instance->events, &object->listener);
        make_vtable(object);

        int r = sd_bus_add_object_vtable(bus, &object->slot, BUS_OBJECT, BUS_INTERFACE, object->vtable, object);
        if (r >= 0)
                r = sd_bus_add_object(bus, &object->stray_slot, BUS_OBJECT, on_stray, object);
        if (r >= 0)
                r = mirror_new(instance, bus, object->signals, &object->mirror);
        if (r < 0) {
                object_free(object);
                return r;
        }
        *ret = object;
        return 0;
}

void object_refuse(Object *object, const char *reason) {
        object->refusal = reason;
}

void object_free(Object *object) {
        Call *call;

        if (!object)
                return;
        LIST_FOREACH(call, &object->calls, link) {
                call->object = nullptr;
                call_abandon(call, "The connection is closing.");
        }
        event_listener_remove(&object->listener);
        mirror_free(object->mirror);
        signals_free(object->signals);
        sd_bus_slot_unref(object->slot);
        sd_bus_slot_unref(object->stray_slot);
        free(object->vtable);
        json_decref(object->members);
        free(object);
}
