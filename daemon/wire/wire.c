#include "base/log.h"
#include "wire/transport.h"

#define PROBE_AFTER_SECONDS 2

typedef struct Pending {
        json_int_t id;
        const void *owner;
        WireReply callback;
        void *userdata;
        TAILQ_ENTRY(Pending) link;
} Pending;

void wire_init(Wire *wire, const Transport *transport) {
        wire->transport = transport;
        TAILQ_INIT(&wire->pending);
}

void wire_set_handlers(Wire *wire, const WireHandlers *handlers, void *userdata) {
        wire->handlers = handlers;
        wire->userdata = userdata;
}

static void finish(Wire *wire, Pending *pending, json_t *reply) {
        TAILQ_REMOVE(&wire->pending, pending, link);
        pending->callback(pending->userdata, reply);
        free(pending);
}

static void abandon_all(Wire *wire) {
        wire->closed = true;
        wire->tick = sd_event_source_disable_unref(wire->tick);
        TAILQ_FOREACH_SAFE(pending, &wire->pending, link)
                finish(wire, pending, nullptr);
}

void wire_abandon(Wire *wire, const void *owner) {
        if (wire)
                TAILQ_FOREACH_SAFE(pending, &wire->pending, link)
                        if (pending->owner == owner)
                                finish(wire, pending, nullptr);
}

void wire_free(Wire *wire) {
        if (!wire)
                return;
        abandon_all(wire);
        text_clear(&wire->farewell.bytes);
        wire->transport->free(wire);
}

void wire_lost(Wire *wire) {
        if (wire->closed)
                return;
        wire->closed = true;
        if (wire->handlers)
                wire->handlers->closed(wire->userdata);
        abandon_all(wire);
}

static void schedule_tick(Wire *wire);

/* Ticks are counted, not time, so a pause of the whole machine is no silence. Neither protocol knows the probe's
 * method, so the browser's main thread refuses it at once, whatever its pages are doing. */
static int on_tick(sd_event_source *source, uint64_t time, void *userdata) {
        Wire *wire = userdata;

        wire->tick = sd_event_source_disable_unref(wire->tick);
        if (TAILQ_EMPTY(&wire->pending) && wire->n_silent_ticks < PROBE_AFTER_SECONDS)
                return 0;
        if (++wire->n_silent_ticks == PROBE_AFTER_SECONDS)
                wire_send(wire, json_pack("{ss s{}}", "method", "probe.probe", "params"), nullptr, nullptr, nullptr);
        if (wire->n_silent_ticks == WIRE_SILENCE_SECONDS)
                wire->on_silent(wire->watcher);
        schedule_tick(wire);
        return 0;
}

static void schedule_tick(Wire *wire) {
        if (wire->on_silent && !wire->tick)
                sd_event_add_time_relative(loop_event(), &wire->tick, CLOCK_MONOTONIC, SEC, 10 * MSEC, on_tick, wire);
}

void wire_watch(Wire *wire, void (*on_silent)(void *userdata), void *userdata) {
        wire->on_silent = on_silent;
        wire->watcher = userdata;
}

/* Chromium does not answer a command whose id needs more than 31 bits. */
static void give_id(Wire *wire, json_t *message) {
        wire->last_id = wire->last_id % INT32_MAX + 1;
        json_set_integer(message, "id", wire->last_id);
}

void wire_set_farewell(Wire *wire, json_t *message) {
        _cleanup_json_ json_t *owned = message;

        give_id(wire, owned);
        if (!wire->closed && wire->transport->draft)
                wire->transport->draft(wire, owned, &wire->farewell);
}

const Farewell *wire_farewell(const Wire *wire) {
        return !wire->closed && wire->farewell.bytes.length > 0 ? &wire->farewell : nullptr;
}

static json_t *limit_reply(json_int_t id, const char *format, size_t limit) {
        return json_pack("{sI so}", "id", id, WIRE_UNREADABLE, json_sprintf(format, limit >> 20));
}

void wire_send(Wire *wire, json_t *message, const void *owner, WireReply callback, void *userdata) {
        _cleanup_json_ json_t *owned = message;

        if (!wire || wire->closed) {
                if (callback)
                        callback(userdata, nullptr);
                return;
        }

        give_id(wire, owned);
        if (callback && wire->backlog > WIRE_BACKLOG_MAX) {
                _cleanup_json_ json_t *reply = limit_reply(
                        wire->last_id, "the browser has yet to read %zu MiB of earlier commands", WIRE_BACKLOG_MAX);
                callback(userdata, reply);
                return;
        }
        if (callback) {
                Pending *pending = NEW(Pending);

                *pending = (Pending){ .id = wire->last_id, .owner = owner, .callback = callback, .userdata = userdata };
                TAILQ_INSERT_TAIL(&wire->pending, pending, link);
                schedule_tick(wire);
        }
        wire->transport->send(wire, owned);
}

/* 0 for an event. Both protocols put the id of a reply ahead of any nested object. */
static json_int_t peek_id(const char *bytes, size_t n) {
        _cleanup_free_ char *head = xstrndup(bytes, MIN(n, 64));

        *strchrnul(head + !!head[0], '{') = '\0';

        const char *id = strstr(head, "\"id\":");
        if (!id)
                log_debug("Dropped an event from the browser that cannot be read.");
        return id ? strtoll(id + 5, nullptr, 10) : 0;
}

static void deliver_reply(Wire *wire, json_t *reply) {
        json_int_t id = json_get_integer(reply, "id");
        Pending *pending;

        TAILQ_FOREACH(pending, &wire->pending, link)
                if (pending->id == id) {
                        finish(wire, pending, reply);
                        return;
                }
}

void wire_reject(Wire *wire, const char *bytes, size_t n) {
        _cleanup_json_ json_t *reply = limit_reply(peek_id(bytes, n), "more than %zu MiB", WIRE_MESSAGE_MAX);

        deliver_reply(wire, reply);
}

void wire_receive(Wire *wire, char *bytes, size_t n) {
        json_error_t error;
        _cleanup_json_ json_t *message = json_parse_repairing(bytes, n, &error);

        if (!message) { /* such as a result that is nested too deeply */
                message = json_pack("{sI so}", "id", peek_id(bytes, n), WIRE_UNREADABLE, json_text(error.text));
                deliver_reply(wire, message);
        } else if (json_get_integer(message, "id") != 0)
                deliver_reply(wire, message);
        else if (json_get_string(message, "method") && wire->handlers && !wire->closed)
                wire->handlers->event(wire->userdata, message);
}
