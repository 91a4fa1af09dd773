#pragma once

/* What the clients of libwebsockets share. */

#include <libwebsockets.h>

#include "wire/wire.h"

/* A vhost for connections out, made on first use. The slots are the caller's, for plain text and for TLS. */
struct lws_vhost *dial_vhost(struct lws_vhost *slots[2], const struct lws_protocols *protocols, bool tls);

/* Tries each IP address of the host, for as long as the attempt fails with BROWSER_GONE. It is given all that
 * libwebsockets needs but the vhost and the user's data. */
typedef int (*DialAttempt)(Request *request, const WireAddress *address, struct lws_client_connect_info *info,
                           void *ret);
int dial(Request *request, const WireAddress *address, DialAttempt attempt, void *ret);

/* For LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER. The credentials may be nullptr. */
int dial_authorize(struct lws *wsi, const char *credentials, void *in, size_t length);
