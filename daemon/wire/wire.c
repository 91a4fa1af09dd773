#include "base/log.h"
#include "wire/transport.h"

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
        TAILQ_FOREACH_SAFE(pending, &wire->pending, link)
                finish(wire, pending, NULL);
}

void wire_abandon(Wire *wire, const void *owner) {
        if (wire)
                TAILQ_FOREACH_SAFE(pending, &wire->pending, link)
                        if (pending->owner == owner)
                                finish(wire, pending, NULL);
}

void wire_free(Wire *wire) {
        if (!wire)
                return;
        abandon_all(wire);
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

void wire_send(Wire *wire, json_t *message, const void *owner, WireReply callback, void *userdata) {
        _cleanup_json_ json_t *owned = message;

        if (!wire || wire->closed) {
                if (callback)
                        callback(userdata, NULL);
                return;
        }

        json_set_integer(owned, "id", ++wire->last_id);
        if (callback) {
                Pending *pending = NEW(Pending);

                *pending = (Pending){ .id = wire->last_id, .owner = owner, .callback = callback, .userdata = userdata };
                TAILQ_INSERT_TAIL(&wire->pending, pending, link);
        }
        wire->transport->send(wire, owned);
}

/* Such as a result that is nested too deeply. Both protocols put the id of a reply ahead of any nested object. */
static json_t *stand_in(const char *bytes, size_t n, const char *reason) {
        _cleanup_free_ char *head = xstrndup(bytes, MIN(n, 64));

        *strchrnul(head + !!head[0], '{') = '\0';

        const char *id = strstr(head, "\"id\":");
        if (!id) {
                log_debug("Dropped an event from the browser that cannot be parsed.");
                return NULL;
        }
        return json_pack("{sI so}", "id", strtoll(id + 5, NULL, 10), WIRE_UNREADABLE, json_text(reason));
}

void wire_receive(Wire *wire, char *bytes, size_t n) {
        json_error_t error;
        _cleanup_json_ json_t *message = json_parse_repairing(bytes, n, &error) ?: stand_in(bytes, n, error.text);
        json_int_t id = json_get_integer(message, "id");
        Pending *pending;

        if (id == 0) {
                if (message && wire->handlers && !wire->closed)
                        wire->handlers->event(wire->userdata, message);
                return;
        }
        TAILQ_FOREACH(pending, &wire->pending, link)
                if (pending->id == id) {
                        finish(wire, pending, message);
                        return;
                }
}
