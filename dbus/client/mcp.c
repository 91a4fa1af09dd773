/* The protocol. Tools run one at a time, as a task's commands do anyway. While one waits for the daemon, input is
 * still read: other methods are answered at once, and further tools wait in line. */

#include "client/mcp.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/random.h"
#include "client/mcp-revision.h"

#define WAITING_MAX 256
#define HEARTBEAT_MS 1000

typedef struct Server {
        McpTask task;
        Rpc rpc; /* once its input has ended, what was asked is still answered */
        int signals;
        bool leaving; /* nobody waits for answers */

        TAILQ_HEAD(, RpcCall) waiting; /* calls of tools */
        size_t n_waiting;
        RpcCall *running; /* nullptr once it is cancelled */
        json_int_t n_reports;
        char *last_report;
        usec_t next_report;
} Server;

static RpcCall *dequeue(Server *server, RpcCall *call) {
        TAILQ_REMOVE(&server->waiting, call, link);
        server->n_waiting--;
        return call;
}

static void server_clear(Server *server) {
        closep(&server->signals);
        rpc_clear(&server->rpc);
        TAILQ_FOREACH_SAFE(call, &server->waiting, link)
                rpc_call_free(dequeue(server, call));
        free(server->last_report);
}

static json_t *progress_token(const Server *server) {
        const json_t *meta = server->running ? json_object_get(server->running->params, "_meta") : nullptr;
        json_t *token = json_object_get(meta, "progressToken");

        return json_is_string(token) || json_is_number(token) ? token : nullptr;
}

static void report(Server *server) {
        server->next_report = now() + HEARTBEAT_MS * MSEC;
        if (progress_token(server))
                rpc_notify("notifications/progress",
                           json_pack("{sO sI ss}", "progressToken", progress_token(server), "progress",
                                     ++server->n_reports, "message", server->last_report));
}

static void on_event(Client *client, const char *type, const json_t *event) {
        Server *server = client->userdata;
        const char *target = json_get_text(event, "target");
        _cleanup_free_ char *step = xasprintf("%s%s%s", json_get_text(event, "name"), *target ? " " : "", target);
        bool is_step = client->follows_steps && streq(json_get_string(event, "status"), "running");

        if (!streq(json_get_string(event, "task"), client->task) || !(is_step || streq(type, "progress")))
                return;
        replace_string(&server->last_report, is_step ? step : json_get_text(event, "message"));
        report(server);
}

/* Clients in some languages write an empty map as null. */
static json_t *arguments_of(const RpcCall *call) {
        json_t *arguments = json_object_get(call->params, "arguments");

        return json_is_null(arguments) ? nullptr : arguments;
}

/* Takes the call, unless it is refused. */
static void enqueue(Server *server, RpcCall **call) {
        const char *tool = json_get_text((*call)->params, "name");

        if (!mcp_tool_exists(tool, server->task.all_tools))
                rpc_call_refuse(*call, RPC_INVALID_PARAMS, mcp_tool_explain_absence(tool));
        else if (arguments_of(*call) && !json_is_object(arguments_of(*call)))
                rpc_call_refuse(*call, RPC_INVALID_PARAMS, "arguments must be an object.");
        else if (server->n_waiting >= WAITING_MAX)
                rpc_call_refuse(*call, RPC_INTERNAL_ERROR, "Too many calls are waiting. Await some results first.");
        else {
                TAILQ_INSERT_TAIL(&server->waiting, *call, link);
                server->n_waiting++;
                *call = nullptr;
        }
}

static void cancel(Server *server, const json_t *id) {
        if (server->running && json_equal(server->running->id, id))
                server->running = nullptr;
        TAILQ_FOREACH_SAFE(call, &server->waiting, link)
                if (json_equal(call->id, id))
                        rpc_call_free(dequeue(server, call));
}

static void on_call(RpcCall *taken, void *userdata) {
        _cleanup_(rpc_call_freep) RpcCall *call = taken;
        Server *server = userdata;

        if (!call->id) {
                if (streq(call->method, "notifications/cancelled"))
                        cancel(server, json_object_get(call->params, "requestId"));
        } else if (!mcp_knows_revision(call))
                mcp_refuse_revision(call);
        else if (streq(call->method, "server/discover"))
                mcp_answer_list(call, mcp_describe_server());
        else if (streq(call->method, "initialize") && rpc_call_is_batched(call))
                rpc_call_refuse(call, RPC_INVALID_REQUEST, "initialize cannot be part of a batch. Send it alone.");
        else if (streq(call->method, "initialize"))
                rpc_call_answer(call, mcp_greet(&server->rpc, call->params));
        else if (streq(call->method, "ping"))
                mcp_answer(call, json_object());
        else if (streq(call->method, "tools/list"))
                mcp_answer_list(call, json_pack("{so}", "tools", mcp_tools_list(server->task.all_tools)));
        else if (streq(call->method, "tools/call"))
                enqueue(server, &call);
        else
                rpc_call_refuse(call, RPC_METHOD_NOT_FOUND, "This server has only tools.");
}

/* Sleeps until the daemon, the client or a signal has something to say. */
static void await_news(Server *server) {
        sd_bus *bus = server->task.client->bus;
        struct pollfd fds[] = {
                { server->rpc.at_end ? -1 : STDIN_FILENO, POLLIN, 0 },
                { STDOUT_FILENO, 0, 0 },
                { server->signals, POLLIN, 0 },
                { bus ? sd_bus_get_fd(bus) : -1, (short) (bus ? sd_bus_get_events(bus) : 0), 0 },
        };

        poll(fds, ELEMENTSOF(fds), progress_token(server) ? HEARTBEAT_MS : -1);
        server->leaving = fds[1].revents || fds[2].revents;
        if (fds[0].revents)
                rpc_read(&server->rpc);
}

static int on_wait(Client *client) {
        Server *server = client->userdata;

        if (server->running && !server->leaving)
                await_news(server);
        /* Clients may give up on a call that is silent for long. */
        if (now() >= server->next_report)
                report(server);
        return server->running && !server->leaving ? 0 : -ECANCELED;
}

static void run_next(Server *server) {
        _cleanup_(rpc_call_freep) RpcCall *call = server->running = dequeue(server, TAILQ_FIRST(&server->waiting));
        _cleanup_json_ json_t *arguments = json_incref(arguments_of(call)) ?: json_object();
        const char *tool = json_get_string(call->params, "name");

        replace_string(&server->last_report, tool);
        server->n_reports = 0;
        server->next_report = now() + HEARTBEAT_MS * MSEC;
        server->task.client->follows_steps = progress_token(server) && streq(tool, "batch");

        _cleanup_json_ json_t *result = mcp_task_call(&server->task, tool, arguments);
        if (TAKE_PTR(server->running) && !server->leaving)
                mcp_answer(call, TAKE_PTR(result));
}

static void serve(Server *server) {
        while (!server->leaving && (!server->rpc.at_end || server->n_waiting > 0)) {
                client_catch_up(server->task.client);
                if (server->n_waiting > 0)
                        run_next(server);
                else
                        await_news(server);
        }
}

static int catch_signals() {
        sigset_t mask;

        sigemptyset(&mask);
        sigaddset(&mask, SIGTERM);
        sigaddset(&mask, SIGINT);
        sigaddset(&mask, SIGHUP);
        sigprocmask(SIG_BLOCK, &mask, nullptr);
        signal(SIGPIPE, SIG_IGN);
        return signalfd(-1, &mask, SFD_CLOEXEC);
}

int mcp_run(Client *client, const Verb *verb, json_t *params, char **reply) {
        _cleanup_(server_clear) Server server = {
                .task = { client, params, .all_tools = json_get_bool(params, "allTools") },
                .rpc = { on_call, &server },
                .signals = catch_signals(),
                .waiting = TAILQ_HEAD_INITIALIZER(server.waiting),
        };
        _cleanup_free_ char *id = xasprintf("mcp-%016llx", (unsigned long long) random_number());
        const Command *start;

        json_object_del(params, "allTools");
        server.task.is_choosy = json_object_size(params) > 0;

        int r = schema_validate("start", params, &start, &client->error);
        if (r < 0)
                return r;

        client->task = id;
        client->userdata = &server;
        client->on_event = on_event;
        client->on_wait = on_wait;
        serve(&server);
        client->on_wait = nullptr;
        mcp_task_close(&server.task);
        client->task = client->userdata = nullptr;
        return 0;
}
