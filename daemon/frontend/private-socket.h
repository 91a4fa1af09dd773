#pragma once

/* The socket on which the daemon's own user reaches the instance's object without a bus. */

#include "frontend/connection.h"

typedef struct PrivateSocket {
        Connections peers;
        char *path; /* while it listens */
        sd_event_source *listener;
} PrivateSocket;

/* The peers are to be closed also after a failure. */
int private_socket_open(PrivateSocket *server, Instance *instance, Error *error);
/* Takes no more peers, and no more calls. */
void private_socket_stop(PrivateSocket *server);
