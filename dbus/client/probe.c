#include "client/probe.h"

#include <dirent.h>
#include <sys/socket.h>
#include <systemd/sd-event.h>

#include "base/clock.h"
#include "base/strv.h"
#include "schema/names.h"

/* For all instances together. The two questions wait for no browser, so a sound daemon answers in a millisecond. */
#define ANSWER_TIMEOUT (3 * SEC)

typedef struct Question {
        sd_bus_slot *slot;
        sd_bus_message *answer;
} Question;

typedef struct Probe {
        Client client;
        pid_t pid;
        bool present;
        Question tasks, config;
} Probe;

typedef struct Probes {
        Probe *items;
        size_t n;
} Probes;

static void question_clear(Question *question) {
        sd_bus_slot_unref(question->slot);
        sd_bus_message_unref(question->answer);
}

static void probe_clear(Probe *probe) {
        question_clear(&probe->tasks);
        question_clear(&probe->config);
        /* The system bus is the caller's, and stays open. */
        if (probe->client.system)
                probe->client.bus = sd_bus_unref(probe->client.bus);
        client_clear(&probe->client);
}

static void probes_clear(Probes *probes) {
        for (size_t i = 0; i < probes->n; i++)
                probe_clear(&probes->items[i]);
        free(probes->items);
}

static void find_privately(Probe *probe) {
        struct ucred peer = {};
        int fd = client_knock(&probe->client);

        probe->present = fd >= 0 || fd == -ERROR_BROWSER_BUSY;
        if (fd < 0)
                return;
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
        probe->pid = peer.pid;
        client_greet(&probe->client, fd);
}

static void find_on_bus(Probe *probe) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = nullptr;
        _cleanup_free_ char *name = bus_name(probe->client.port);
        uint32_t pid = 0;

        probe->present = sd_bus_call_method(probe->client.bus, BUS_DRIVER, "GetConnectionUnixProcessID", nullptr,
                                            &reply, "s", name) >= 0 &&
                         sd_bus_message_read(reply, "u", &pid) >= 0;
        probe->pid = (pid_t) pid;
}

static Probe probe_find(const Client *client, unsigned port) {
        Probe probe = { .client = { .port = port, .system = client->system, .host = client->host } };

        if (client->system) {
                probe.client.bus = sd_bus_ref(client->bus);
                find_on_bus(&probe);
        } else
                find_privately(&probe);
        return probe;
}

static int on_answer(sd_bus_message *message, void *userdata, sd_bus_error *error) {
        Question *question = userdata;

        question->answer = sd_bus_message_ref(message);
        question->slot = sd_bus_slot_unref(question->slot);
        return 1;
}

static void ask(const Client *client, const char *envelope, Question *question) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = nullptr;
        _cleanup_free_ char *name = client->system ? bus_name(client->port) : nullptr;

        if (sd_bus_message_new_method_call(client->bus, &call, name, BUS_OBJECT, BUS_INTERFACE, "Call") >= 0 &&
            sd_bus_message_set_auto_start(call, false) >= 0 && sd_bus_message_append(call, "s", envelope) >= 0)
                sd_bus_call_async(client->bus, &question->slot, call, on_answer, question, 0);
}

static bool is_pending(const Probes *probes) {
        for (size_t i = 0; i < probes->n; i++)
                if (probes->items[i].tasks.slot || probes->items[i].config.slot)
                        return true;
        return false;
}

static void ask_all(Probes *probes) {
        _cleanup_(sd_event_unrefp) sd_event *event = nullptr;
        usec_t until = now() + ANSWER_TIMEOUT;

        if (sd_event_new(&event) < 0)
                return;
        for (Probe *probe = probes->items; probe < probes->items + probes->n; probe++)
                if (probe->present && probe->client.bus) {
                        sd_bus_attach_event(probe->client.bus, event, SD_EVENT_PRIORITY_NORMAL);
                        ask(&probe->client, "{\"method\":\"list_tasks\"}", &probe->tasks);
                        ask(&probe->client, "{\"method\":\"get_config\"}", &probe->config);
                }
        for (usec_t time = now(); time < until && is_pending(probes); time = now())
                if (sd_event_run(event, until - time) < 0)
                        break;
        for (size_t i = 0; i < probes->n; i++)
                if (probes->items[i].client.bus)
                        sd_bus_detach_event(probes->items[i].client.bus);
}

static json_t *data_of(const Question *question) {
        const char *text = nullptr;

        if (!question->answer || sd_bus_message_is_method_error(question->answer, nullptr) > 0 ||
            sd_bus_message_read(question->answer, "s", &text) <= 0)
                return nullptr;

        _cleanup_json_ json_t *envelope = json_loads(text, 0, nullptr);
        return json_incref(json_object_get(envelope, "data"));
}

static json_t *describe(const Probe *probe) {
        _cleanup_json_ json_t *tasks = data_of(&probe->tasks), *config = data_of(&probe->config);
        json_t *instance = json_pack("{sI ss}", "port", (json_int_t) probe->client.port, "state",
                                     !probe->present ? "stopped"
                                     : tasks         ? "running"
                                                     : "unresponsive");

        if (probe->pid > 0)
                json_set_integer(instance, "pid", probe->pid);
        if (!tasks)
                return instance;
        json_set_string(instance, "browser", json_get_string(config, "effectiveType"));
        json_set_bool(instance, "browserRunning", json_is_object(json_object_get(tasks, "browser")));
        if (streq(json_get_string(json_object_get(tasks, "browser"), "mode"), "login"))
                json_set_bool(instance, "loginWindow", true);
        STRV_FOREACH(key, STRV("profileDir", "problem", "httpProblem"))
                json_set_string(instance, key, json_get_string(config, key));
        json_object_set(instance, "tasks", json_object_get(tasks, "tasks"));
        return instance;
}

static int describe_all(Client *client, Probes *probes, json_t **ret) {
        _cleanup_json_ json_t *instances = json_array();

        ask_all(probes);
        for (const Probe *probe = probes->items; probe < probes->items + probes->n; probe++) {
                const sd_bus_error *error =
                        probe->tasks.answer ? sd_bus_message_get_error(probe->tasks.answer) : nullptr;

                if (sd_bus_error_has_name(error, SD_BUS_ERROR_ACCESS_DENIED))
                        return client_explain(client, error, 0);
                json_array_append_new(instances, describe(probe));
        }
        *ret = TAKE_PTR(instances);
        return 0;
}

static void consider(Client *client, const char *word, Probes *probes) {
        _cleanup_(error_clear) Error error = {};
        unsigned port = 0;

        if (!word || port_parse(word, &port, &error) < 0)
                return;

        Probe probe = probe_find(client, port);
        if (probe.present)
                *ARRAY_APPEND(probes->items, probes->n) = probe;
        else
                probe_clear(&probe);
}

static void find_all_privately(Client *client, Probes *probes) {
        _cleanup_free_ char *root = client_runtime_root();
        DIR *directory = root ? opendir(root) : nullptr;

        if (!directory)
                return;
        for (const struct dirent *entry; (entry = readdir(directory));)
                consider(client, entry->d_name, probes);
        closedir(directory);
}

static int find_all_on_bus(Client *client, Probes *probes) {
        _cleanup_(strv_clear) Strv names = {};

        int r = client_connect(client);
        if (r < 0)
                return r;
        r = sd_bus_list_names(client->bus, &names.items, nullptr);
        if (r < 0)
                return client_fail(client, ERROR_NO_INSTANCE, "Cannot list the names on the bus: %s.", strerror(-r));
        for (; names.items && names.items[names.n]; names.n++)
                consider(client, startswith(names.items[names.n], "org.browseruse.Port"), probes);
        return 0;
}

static int compare_ports(const void *a, const void *b) {
        return (int) ((const Probe *) a)->client.port - (int) ((const Probe *) b)->client.port;
}

int probe_all(Client *client, json_t **ret) {
        _cleanup_(probes_clear) Probes probes = {};

        if (!client->system)
                find_all_privately(client, &probes);
        else if (find_all_on_bus(client, &probes) < 0)
                return -(int) client->error.code;
        if (probes.n > 0)
                qsort(probes.items, probes.n, sizeof(Probe), compare_ports);
        return describe_all(client, &probes, ret);
}

int probe_one(Client *client, json_t **ret) {
        _cleanup_(probes_clear) Probes probes = {};
        _cleanup_json_ json_t *instances = nullptr;

        int r = client->system ? client_connect(client) : 0;
        if (r < 0)
                return r;
        *ARRAY_APPEND(probes.items, probes.n) = probe_find(client, client->port);
        r = describe_all(client, &probes, &instances);
        if (r < 0)
                return r;
        *ret = json_incref(json_array_get(instances, 0));
        return 0;
}

pid_t probe_pid(Client *client) {
        if (client->system && client_connect(client) < 0)
                return 0;

        _cleanup_(probe_clear) Probe probe = probe_find(client, client->port);
        return probe.present && probe.pid == 0 ? -1 : probe.pid;
}
