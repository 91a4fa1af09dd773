#pragma once

/* Between the wire and what carries it. A transport's own structure begins with a Wire. */

#include "wire/wire.h"

typedef struct Transport {
        void (*send)(Wire *wire, const json_t *message);
        void (*free)(Wire *wire);
} Transport;

struct Wire {
        const Transport *transport;
        const WireHandlers *handlers;
        void *userdata;
        json_int_t last_id;
        bool closed;
        TAILQ_HEAD(, Pending) pending;
};

void wire_init(Wire *wire, const Transport *transport);
/* Overwrites the bytes. */
void wire_receive(Wire *wire, char *bytes, size_t n);
void wire_lost(Wire *wire);
