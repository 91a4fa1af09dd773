#pragma once

/* The way to an instance: the private socket, or the system bus. Failures are left in client->error. */

#include <systemd/sd-bus.h>

#include "base/error.h"
#include "base/json.h"

typedef struct Client Client;

struct Client {
        unsigned port;
        const char *task;
        bool system;
        bool json; /* print envelopes */

        sd_bus *bus;
        int *files; /* handed over with each call */
        size_t n_files;

        Error error;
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

/* Replaces *reply with the envelope as text, which spares --json from parsing a large snapshot. */
int client_call(Client *client, const char *method, json_t *params, char **reply);

bool reply_is_ok(const char *reply);
/* Whether it failed with this code, and before anything was done. */
bool reply_is_refusal(const char *reply, ErrorCode code);
