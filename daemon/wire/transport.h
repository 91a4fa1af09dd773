#pragma once

/* Between the wire and what carries it. A transport's own structure begins with a Wire. */

#include "base/loop.h"
#include "wire/wire.h"

typedef struct Transport {
        void (*send)(Wire *wire, const json_t *message);
        void (*free)(Wire *wire);
        /* Optional. Gives the bytes that sending the message would write, and where to. */
        void (*draft)(Wire *wire, const json_t *message, Farewell *ret);
} Transport;

struct Wire {
        const Transport *transport;
        const WireHandlers *handlers;
        void *userdata;
        json_int_t last_id;
        bool closed;
        TAILQ_HEAD(, Pending) pending;
        size_t backlog; /* bytes; the transport keeps count */
        Farewell farewell;

        sd_event_source *tick;   /* while it is watched and a reply is owed */
        unsigned n_silent_ticks; /* the transport resets it when any bytes arrive */
        void (*on_silent)(void *userdata);
        void *watcher;
};

void wire_init(Wire *wire, const Transport *transport);
/* Overwrites the bytes. */
void wire_receive(Wire *wire, char *bytes, size_t n);
/* In place of that, for the beginning of a message that is too large. The transport skips the rest. */
void wire_reject(Wire *wire, const char *bytes, size_t n);
void wire_lost(Wire *wire);
