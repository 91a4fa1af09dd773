#include "client/client.h"

#include <errno.h>
#include <libgen.h>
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
        json_decref(TAKE_PTR(client->evidence));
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
                r = sd_bus_process(client->bus, nullptr);
        if (r < 0)
                client_disconnect(client);
}

json_t *client_failure(const Client *client) {
        return json_pack("{sb s{ss ss ss} sO*}", "ok", false, "error", "code", error_code_name(client->error.code),
                         "message", client->error.message, "actionStatus",
                         client->outcome_unknown ? "unknown" : "not-started", "data", client->evidence);
}

static int fail_absent(Client *client) {
        _cleanup_free_ char *options = client_options(client);

        if (client->system)
                return client_fail(client, ERROR_NO_INSTANCE,
                                   "No system instance runs on port %u. Start it with: browserusectl %s server start",
                                   client->port, options);
        return client_fail(client, ERROR_NO_INSTANCE,
                           "No instance runs on port %u. Start it with: browserusectl %s open URL", client->port,
                           options);
}

char *client_options(const Client *client) {
        if (client->host)
                return xasprintf("-H %s --port %u", client->host, client->port);
        return xasprintf("%s--port %u", client->system ? "--system " : "", client->port);
}

char *client_runtime_root() {
        _cleanup_(error_clear) Error error = {};
        struct sockaddr_un address;

        if (runtime_socket_address(PORT_DEFAULT, false, &address, &error) < 0)
                return nullptr;
        return xstrdup(dirname(dirname(address.sun_path)));
}

static int dial(Client *client, int flags) {
        _cleanup_close_ int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
        struct sockaddr_un address;

        int r = runtime_socket_address(client->port, false, &address, &client->error);
        if (r < 0)
                return r;
        if (fd < 0 || connect(fd, (struct sockaddr *) &address, sizeof(address)) < 0) {
                ErrorCode code = errno == EAGAIN ? ERROR_BROWSER_BUSY : ERROR_NO_INSTANCE;

                return errno == ENOENT || errno == ECONNREFUSED
                               ? fail_absent(client)
                               : client_fail(client, code, "Cannot connect to %s: %m.", address.sun_path);
        }
        if (!runtime_peer_is_self(fd))
                return client_fail(client, ERROR_POLICY_DENIED,
                                   "Another user listens on %s. Set XDG_RUNTIME_DIR to a directory of your own.",
                                   address.sun_path);
        return TAKE_FD(fd);
}

int client_knock(Client *client) {
        return dial(client, SOCK_NONBLOCK);
}

int client_greet(Client *client, int fd) {
        int r = sd_bus_new(&client->bus);
        if (r >= 0)
                r = sd_bus_set_fd(client->bus, fd, fd);
        if (r >= 0)
                r = sd_bus_start(client->bus);
        else
                closep(&fd);
        return r < 0 ? client_fail(client, ERROR_NO_INSTANCE, "Cannot greet the instance: %s.", strerror(-r)) : 0;
}

/* The bus's greeting is awaited, so that a failure of ssh is not taken for a call with an unknown outcome. */
static int connect_remotely(Client *client) {
        const char *name;

        int r = sd_bus_open_system_remote(&client->bus, client->host);
        if (r >= 0)
                r = sd_bus_get_unique_name(client->bus, &name);
        if (r >= 0)
                return 0;
        client_disconnect(client);
        return client_fail(client, ERROR_NO_INSTANCE,
                           "Cannot reach the system bus of %s: %s. Check that ssh can log in there and run "
                           "systemd-stdio-bridge.",
                           client->host, strerror(-r));
}

int client_connect(Client *client) {
        if (client->bus)
                return 0;
        if (client->host)
                return connect_remotely(client);
        if (!client->system) {
                int fd = dial(client, 0);
                return fd < 0 ? fd : client_greet(client, fd);
        }

        int r = sd_bus_open_system(&client->bus);
        return r < 0 ? client_fail(client, ERROR_NO_INSTANCE, "Cannot reach the system bus: %s.", strerror(-r)) : 0;
}

static int make_call(Client *client, const char *envelope, sd_bus_message **ret) {
        _cleanup_free_ char *name = client->system ? bus_name(client->port) : nullptr;

        int r = sd_bus_message_new_method_call(client->bus, ret, name, BUS_OBJECT, BUS_INTERFACE, "CallWithFiles");
        if (r >= 0)
                r = sd_bus_message_append(*ret, "s", envelope);
        if (r >= 0)
                r = sd_bus_message_open_container(*ret, SD_BUS_TYPE_ARRAY, "h");
        for (size_t i = 0; i < client->n_files && r >= 0; i++)
                r = sd_bus_message_append(*ret, "h", client->files[i]);
        return r < 0 ? r : sd_bus_message_close_container(*ret);
}

/* The bus's own refusals come before the instance has seen anything. */
static bool was_undelivered(const sd_bus_error *error) {
        return sd_bus_error_has_names(error, SD_BUS_ERROR_SERVICE_UNKNOWN, SD_BUS_ERROR_NAME_HAS_NO_OWNER,
                                      SD_BUS_ERROR_ACCESS_DENIED) ||
               startswith(error->name, "org.freedesktop.DBus.Error.Spawn.") ||
               startswith(error->name, "org.freedesktop.systemd1.");
}

int client_explain(Client *client, const sd_bus_error *error, int r) {
        _cleanup_free_ char *options = client_options(client);

        if (sd_bus_error_has_name(error, SD_BUS_ERROR_SERVICE_UNKNOWN))
                return fail_absent(client);
        if (sd_bus_error_has_name(error, SD_BUS_ERROR_ACCESS_DENIED))
                return client_fail(client, ERROR_POLICY_DENIED,
                                   "The bus lets only root and the group browseruse call a system instance. Join that "
                                   "group, and log in again.");
        return client_fail(client, ERROR_NO_INSTANCE,
                           "Instance %u did not answer: %s. See: browserusectl %s server status", client->port,
                           error->message ?: strerror(-r), options);
}

static void print_progress(Client *client, const char *type, const json_t *event) {
        _cleanup_(text_clear) Text line = {};

        print_message(&line, json_get_text(event, "message"));
        fputs(text_string(&line), stderr);
}

static int on_message(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        _cleanup_(descriptors_clear) Descriptors descriptors = {};
        _cleanup_(error_clear) Error problem = {};
        _cleanup_json_ json_t *event = nullptr;
        Client *client = userdata;
        const char *type;

        if (sd_bus_message_is_signal(message, BUS_INTERFACE, "Progress") > 0 &&
            sd_bus_message_read(message, "ss", nullptr, &type) > 0 &&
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
        _cleanup_(sd_bus_slot_unrefp) sd_bus_slot *filter = nullptr, *pending = nullptr;
        sd_bus *bus = client->bus;

        int r = sd_bus_add_filter(bus, &filter, on_message, client);
        if (r >= 0 && client->follows_steps)
                r = sd_bus_call_method_async(bus, nullptr, sd_bus_message_get_destination(call), BUS_OBJECT,
                                             BUS_INTERFACE, "Subscribe", nullptr, nullptr, nullptr);
        if (r >= 0)
                r = sd_bus_call_async(bus, &pending, call, on_reply, ret, NO_TIMEOUT);
        while (r >= 0 && !*ret) {
                r = sd_bus_process(bus, nullptr);
                if (r == 0)
                        r = client->on_wait ? client->on_wait(client) : sd_bus_wait(bus, NO_TIMEOUT);
        }
        return *ret ? sd_bus_error_copy(error, sd_bus_message_get_error(*ret)) : r;
}

int client_call(Client *client, const char *method, json_t *params, char **reply) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = nullptr, *response = nullptr;
        _cleanup_json_ json_t *envelope =
                json_pack("{ss ss sO*}", "id", client->task, "method", method, "params", params);
        /* Escaped, since D-Bus forbids some characters. */
        _cleanup_free_ char *text = json_dumps(envelope, JSON_COMPACT | JSON_ENSURE_ASCII);
        const char *answer = nullptr;

        if (!text)
                return client_fail(client, ERROR_INVALID_PARAMS, "The task's id is not valid UTF-8.");
        if (client->host && client->n_files > 0)
                return client_fail(client, ERROR_UNSUPPORTED,
                                   "Open files cannot be handed to %s through ssh. Run this command there, and copy "
                                   "the file with scp.",
                                   client->host);

        int r = client_connect(client);
        if (r < 0)
                return r;
        r = make_call(client, text, &call);
        if (r >= 0)
                r = await_reply(client, call, &error, &response);
        if (r >= 0)
                r = sd_bus_message_read(response, "s", &answer);
        if (r < 0) {
                client->outcome_unknown = !was_undelivered(&error);
                return client_explain(client, &error, r);
        }
        replace_string(reply, answer);
        return 0;
}

char *reply_of(json_t *data) {
        _cleanup_json_ json_t *envelope = json_pack("{sb sO}", "ok", true, "data", data);

        return json_dumps(envelope, JSON_COMPACT);
}

bool reply_is_ok(const char *reply) {
        return startswith(reply, "{\"ok\":true");
}

bool reply_is_refusal(const char *reply, ErrorCode code) {
        _cleanup_json_ json_t *envelope = reply_is_ok(reply) ? nullptr : json_loads(reply, 0, nullptr);
        const json_t *error = json_object_get(envelope, "error");

        return streq(json_get_string(error, "code"), error_code_name(code)) &&
               streq(json_get_string(error, "actionStatus"), "not-started");
}
