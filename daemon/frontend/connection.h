#pragma once

/* The instance's object on one D-Bus connection, to a bus or to a peer. */

#include "frontend/notifier.h"
#include "frontend/object.h"

typedef struct Connections {
        Instance *instance;
        void (*on_lost)(void *userdata); /* the other side has ended one of them, which is freed */
        void *userdata;
        TAILQ_HEAD(ConnectionList, Connection) list;
} Connections;

typedef struct Connection {
        Connections *owner;
        sd_bus *bus;
        Object *object;
        Notifier *notifier;
        sd_bus_slot *connected, *disconnected;
        sd_event_source *backlog;
        sd_event_source *dismissal; /* of a surplus peer */
        TAILQ_ENTRY(Connection) link;
} Connection;

void connections_init(Connections *connections, Instance *instance, void (*on_lost)(void *userdata), void *userdata);
/* Adds a connection at the end of the list. Returns a negative errno. */
int connections_serve(Connections *connections, sd_bus *bus);
/* Takes no more calls. Those under way are still answered. */
void connections_stop(Connections *connections);
/* Sends what is queued, up to the given time, and frees them all. */
void connections_close(Connections *connections, usec_t until);

void connection_free(Connection *connection);
