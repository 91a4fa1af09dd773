#pragma once

/* JSON messages to and from a browser: commands that are answered by id, and events. Sending never blocks, and all
 * that is sent in one turn of the loop goes out together. */

#include "base/future.h"

/* Past either, a command gets a reply with WIRE_UNREADABLE, an event is dropped, and the connection goes on. */
#define WIRE_MESSAGE_MAX ((size_t) 64 << 20) /* from the browser */
#define WIRE_BACKLOG_MAX ((size_t) 64 << 20) /* that it has not read yet */

typedef struct Wire Wire;

/* Neither may free the wire. */
typedef struct WireHandlers {
        void (*event)(void *userdata, json_t *message);
        void (*closed)(void *userdata);
} WireHandlers;

/* Messages end with NUL. Takes both descriptors. */
Wire *wire_new_pipe(int read_fd, int write_fd);

/* Connects to a WebSocket and waits for the handshake. The host may be a name. Fails with BROWSER_GONE, or with
 * POLICY_DENIED if the server answers 403. */
typedef struct WireAddress {
        const char *host;
        unsigned port;
        const char *path; /* with the query */
        bool tls;
        const char *credentials; /* USER:PASSWORD for basic authentication, or nullptr */
} WireAddress;

int wire_connect(Request *request, const WireAddress *address, Wire **ret);

/* GETs a small document, which is nullptr unless it is JSON. A status other than 200 is NETWORK_ERROR. */
int wire_fetch(Request *request, const WireAddress *address, json_t **ret);

void wire_free(Wire *wire);
DEFINE_CLEANUP(Wire *, wire_free)

void wire_set_handlers(Wire *wire, const WireHandlers *handlers, void *userdata);

/* Gets the reply, or nullptr if none will come. */
typedef void (*WireReply)(void *userdata, json_t *reply);

/* Takes the message and gives it an id. The callback, if any, is called exactly once; at once if the wire is closed.
 * The owner is any pointer, for wire_abandon(). */
void wire_send(Wire *wire, json_t *message, const void *owner, WireReply callback, void *userdata);

/* Stops waiting for the replies to an owner's messages. */
void wire_abandon(Wire *wire, const void *owner);

/* From now on, calls back if the browser owes a reply and then says nothing for so long, not even to a probe. */
#define WIRE_SILENCE_SECONDS 15
void wire_watch(Wire *wire, void (*on_silent)(void *userdata), void *userdata);

/* What another process can write to the connection, should this one die, to have the browser exit gracefully. */
typedef struct Farewell {
        int fd;
        Text bytes;
} Farewell;

/* For a browser that does not take the end of the connection for that. Takes the message, which must be short. */
void wire_set_farewell(Wire *wire, json_t *message);
/* nullptr if there is none. */
const Farewell *wire_farewell(const Wire *wire);

/* A reply that cannot be had arrives as an object with this member, which says why. */
#define WIRE_UNREADABLE "unreadable"
