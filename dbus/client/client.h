#pragma once

/* The way to an instance: the private socket, or the system bus of this or another machine. Failures
 * are left in client->error. */

#include <systemd/sd-bus.h>

#include "base/error.h"
#include "base/json.h"

/* The destination, object and interface of the bus itself. */
#define BUS_DRIVER "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus"

typedef struct Client Client;

struct Client {
        unsigned port;
        const char *task;
        bool system;
        const char *host; /* [USER@]HOST, reached by ssh; implies system */
        bool json;        /* print envelopes */

        sd_bus *bus;
        int *files; /* handed over with each call */
        size_t n_files;

        Error error;
        json_t *evidence;     /* what a verb found out before it failed: the data of its envelope */
        bool outcome_unknown; /* the instance left in the middle of a call */

        bool follows_steps; /* hears all events during a call, not only those of its progress */
        /* Optional. The first is instead of printing progress. The second sleeps until the bus has news, or returns a
         * negative errno to give the call up. */
        void (*on_event)(Client *client, const char *type, const json_t *event);
        int (*on_wait)(Client *client);
        void *userdata;
};

/* Forgets the files and the failure of a call. */
void client_reset(Client *client);
void client_disconnect(Client *client);
void client_clear(Client *client);

/* Between calls: discards what has arrived, and disconnects if the instance has left. */
void client_catch_up(Client *client);

/* The client's own failure, as an envelope like the daemon's. */
json_t *client_failure(const Client *client);

#define client_fail(client, code, ...) error_set(&(client)->error, code, __VA_ARGS__)

/* Does nothing if it is connected already. Fails with NO_INSTANCE if nobody listens. */
int client_connect(Client *client);

/* The options that name this instance, for a command line in a message. */
char *client_options(const Client *client);

/* The directory that holds those of the user's instances, or nullptr if its name is too long for their sockets. */
char *client_runtime_root();

/* Connects to the private socket without ever waiting, and returns the descriptor. BROWSER_BUSY means that so many
 * callers have given up on the instance that its backlog is full. */
int client_knock(Client *client);
/* Makes a connection of that descriptor, which it takes. */
int client_greet(Client *client, int fd);

/* Puts the failure of a D-Bus call into words. */
int client_explain(Client *client, const sd_bus_error *error, int r);

/* Replaces *reply with the envelope as text, which spares --json from parsing a large snapshot. */
int client_call(Client *client, const char *method, json_t *params, char **reply);

/* The envelope of a verb that the client carries out itself. */
char *reply_of(json_t *data);
bool reply_is_ok(const char *reply);
/* Whether it failed with this code, and before anything was done. */
bool reply_is_refusal(const char *reply, ErrorCode code);
