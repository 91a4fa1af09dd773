#pragma once

/* HTTP on 127.0.0.1:PORT, or on the socket that systemd passes. */

#include "task/instance.h"

typedef struct HttpServer HttpServer;

/* Cannot fail: the instance is left with either an http_token or an http_problem. */
HttpServer *http_server_new(Instance *instance);

/* Takes no more requests, and cancels those under way. */
void http_server_stop(HttpServer *server);

/* Sends of the last replies what the sockets take at once. */
void http_server_free(HttpServer *server);
DEFINE_CLEANUP(HttpServer *, http_server_free)
