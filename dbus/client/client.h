#pragma once

/* The way to an instance: the private socket, or the system bus. Failures are left in client->error. */

#include <systemd/sd-bus.h>

#include "base/error.h"
#include "base/json.h"

typedef struct Client {
        unsigned port;
        const char *task;
        bool system;
        bool json; /* print envelopes */

        sd_bus *bus;
        int *files; /* handed over with each call */
        size_t n_files;

        Error error;
        bool outcome_unknown; /* the instance left in the middle of a call */
} Client;

void client_clear(Client *client);

#define client_fail(client, code, ...) error_set(&(client)->error, code, __VA_ARGS__)

/* Does nothing if it is connected already. Fails with NO_INSTANCE if nobody listens. */
int client_connect(Client *client);

/* Replaces *reply with the envelope as text, which spares --json from parsing a large snapshot. */
int client_call(Client *client, const char *method, json_t *params, char **reply);

/* The data of the signal Progress, or NULL for any other message. */
json_t *client_read_event(sd_bus_message *message, const char **ret_type);

bool reply_is_ok(const char *reply);
/* Whether it failed with this code, and before anything was done. */
bool reply_is_refusal(const char *reply, ErrorCode code);
