#include "client/client.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

#include "client/print.h"
#include "config/runtime.h"
#include "schema/names.h"
#include "schema/variant.h"

/* Every request has a deadline in the daemon, which knows better what it is waiting for. */
#define NO_TIMEOUT UINT64_MAX

void client_reset(Client *client) {
        for (; client->n_files > 0; client->n_files--)
                closep(&client->files[client->n_files - 1]);
        free(TAKE_PTR(client->files));
        error_clear(&client->error);
        client->outcome_unknown = false;
}

void client_disconnect(Client *client) {
        client->bus = sd_bus_close_unref(client->bus);
}

void client_clear(Client *client) {
        client_disconnect(client);
        client_reset(client);
}

void client_catch_up(Client *client) {
        int r = client->bus ? 1 : 0;

        while (r > 0)
                r = sd_bus_process(client->bus, NULL);
        if (r < 0)
                client_disconnect(client);
}

json_t *client_failure(const Client *client) {
        return json_pack("{sb s{ss ss ss}}", "ok", false, "error", "code", error_code_name(client->error.code),
                         "message", client->error.message, "actionStatus",
                         client->outcome_unknown ? "unknown" : "not-started");
}

static int fail_absent(Client *client) {
        if (client->system)
                return client_fail(client, ERROR_NO_INSTANCE,
                                   "No system instance runs on port %u. Start browserused --system --port %u.",
                                   client->port, client->port);
        return client_fail(client, ERROR_NO_INSTANCE,
                           "No instance runs on port %u. Start it with: browserusectl --port %u open URL", client->port,
                           client->port);
}

static int connect_privately(Client *client) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        struct sockaddr_un address;

        int r = runtime_socket_address(client->port, false, &address, &client->error);
        if (r < 0)
                return r;
        if (fd < 0 || connect(fd, (struct sockaddr *) &address, sizeof(address)) < 0)
                return errno == ENOENT || errno == ECONNREFUSED
                               ? fail_absent(client)
                               : client_fail(client, ERROR_NO_INSTANCE, "Cannot connect to %s: %m.", address.sun_path);
        if (!runtime_peer_is_self(fd))
                return client_fail(client, ERROR_POLICY_DENIED,
                                   "Another user listens on %s. Set XDG_RUNTIME_DIR to a directory of your own.",
                                   address.sun_path);

        r = sd_bus_new(&client->bus);
        if (r >= 0)
                r = sd_bus_set_fd(client->bus, fd, fd);
        if (r >= 0) {
                TAKE_FD(fd);
                r = sd_bus_start(client->bus);
        }
        return r < 0 ? client_fail(client, ERROR_NO_INSTANCE, "Cannot greet the instance: %s.", strerror(-r)) : 0;
}

int client_connect(Client *client) {
        if (client->bus)
                return 0;
        if (!client->system)
                return connect_privately(client);

        int r = sd_bus_open_system(&client->bus);
        return r < 0 ? client_fail(client, ERROR_NO_INSTANCE, "Cannot reach the system bus: %s.", strerror(-r)) : 0;
}

static int make_call(Client *client, const char *envelope, sd_bus_message **ret) {
        _cleanup_free_ char *name = client->system ? bus_name(client->port) : NULL;

        int r = sd_bus_message_new_method_call(client->bus, ret, name, BUS_OBJECT, BUS_INTERFACE, "CallWithFiles");
        if (r >= 0)
                r = sd_bus_message_append(*ret, "s", envelope);
        if (r >= 0)
                r = sd_bus_message_open_container(*ret, SD_BUS_TYPE_ARRAY, "h");
        for (size_t i = 0; i < client->n_files && r >= 0; i++)
                r = sd_bus_message_append(*ret, "h", client->files[i]);
        return r < 0 ? r : sd_bus_message_close_container(*ret);
}

static int fail_call(Client *client, const sd_bus_error *error, int r) {
        if (sd_bus_error_has_name(error, SD_BUS_ERROR_SERVICE_UNKNOWN))
                return fail_absent(client);
        if (sd_bus_error_has_name(error, SD_BUS_ERROR_ACCESS_DENIED))
                return client_fail(client, ERROR_POLICY_DENIED,
                                   "The bus lets only root and the group browseruse call a system instance.");
        client->outcome_unknown = true;
        return client_fail(client, ERROR_NO_INSTANCE, "Instance %u did not answer: %s. Check whether it still runs.",
                           client->port, error->message ?: strerror(-r));
}

static void print_progress(Client *client, const char *type, const json_t *event) {
        _cleanup_(text_clear) Text line = {};

        print_text(&line, json_get_text(event, "message"));
        fprintf(stderr, "%s\n", text_string(&line));
}

static int on_message(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        _cleanup_(descriptors_clear) Descriptors descriptors = {};
        _cleanup_(error_clear) Error problem = {};
        _cleanup_json_ json_t *event = NULL;
        Client *client = userdata;
        const char *type;

        if (sd_bus_message_is_signal(message, BUS_INTERFACE, "Progress") > 0 &&
            sd_bus_message_read(message, "ss", NULL, &type) > 0 &&
            variant_read(message, SIZE_MAX, &descriptors, &event, &problem) >= 0)
                (client->on_event ?: print_progress)(client, type, event);
        return 0;
}

static int on_reply(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        *(sd_bus_message **) userdata = sd_bus_message_ref(message);
        return 1;
}

/* Like sd_bus_call(), which would hold back the reports of progress until the end. */
static int await_reply(Client *client, sd_bus_message *call, sd_bus_error *error, sd_bus_message **ret) {
        _cleanup_(sd_bus_slot_unrefp) sd_bus_slot *filter = NULL, *pending = NULL;
        sd_bus *bus = client->bus;

        int r = sd_bus_add_filter(bus, &filter, on_message, client);
        if (r >= 0 && client->follows_steps)
                r = sd_bus_call_method_async(bus, NULL, sd_bus_message_get_destination(call), BUS_OBJECT, BUS_INTERFACE,
                                             "Subscribe", NULL, NULL, NULL);
        if (r >= 0)
                r = sd_bus_call_async(bus, &pending, call, on_reply, ret, NO_TIMEOUT);
        while (r >= 0 && !*ret) {
                r = sd_bus_process(bus, NULL);
                if (r == 0)
                        r = client->on_wait ? client->on_wait(client) : sd_bus_wait(bus, NO_TIMEOUT);
        }
        return *ret ? sd_bus_error_copy(error, sd_bus_message_get_error(*ret)) : r;
}

int client_call(Client *client, const char *method, json_t *params, char **reply) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = NULL, *response = NULL;
        _cleanup_json_ json_t *envelope =
                json_pack("{ss ss sO*}", "id", client->task, "method", method, "params", params);
        /* Escaped, since D-Bus forbids some characters. */
        _cleanup_free_ char *text = json_dumps(envelope, JSON_COMPACT | JSON_ENSURE_ASCII);
        const char *answer = NULL;

        if (!text)
                return client_fail(client, ERROR_INVALID_PARAMS, "The task's id is not valid UTF-8.");

        int r = client_connect(client);
        if (r < 0)
                return r;
        r = make_call(client, text, &call);
        if (r >= 0)
                r = await_reply(client, call, &error, &response);
        if (r >= 0)
                r = sd_bus_message_read(response, "s", &answer);
        if (r < 0)
                return fail_call(client, &error, r);
        replace_string(reply, answer);
        return 0;
}

bool reply_is_ok(const char *reply) {
        return startswith(reply, "{\"ok\":true");
}

bool reply_is_refusal(const char *reply, ErrorCode code) {
        _cleanup_json_ json_t *envelope = reply_is_ok(reply) ? NULL : json_loads(reply, 0, NULL);
        const json_t *error = json_object_get(envelope, "error");

        return streq(json_get_string(error, "code"), error_code_name(code)) &&
               streq(json_get_string(error, "actionStatus"), "not-started");
}
