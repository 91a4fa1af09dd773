#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "base/log.h"
#include "base/loop.h"
#include "base/version.h"
#include "browser/checkup.h"
#include "browser/display.h"
#include "browser/sweep.h"
#include "commands/dispatch.h"
#include "config/runtime.h"
#include "frontend/bus.h"
#include "frontend/http/server.h"
#include "schema/names.h"

/* Below TimeoutStopSec in the unit. */
#define STOP_TIMEOUT (25 * SEC)

/* The unit does not restart after these two, since nothing would change. */
#define EXIT_USAGE 2
#define EXIT_CONFIG 6

static const char usage[] = "Usage: browserused [--port N] [--system] [--check | --sweep]\n"
                            "\n"
                            "Serves a browser over D-Bus and HTTP. systemd or `browserusectl open` starts it for you.\n"
                            "\n"
                            "  --port N    The instance's number (default 10049)\n"
                            "  --system    Serve the system bus instead of the session bus\n"
                            "  --check     Try the INI and the browser for `browserusectl doctor`, and exit\n"
                            "  --sweep     End what is left in the instance's unit; systemd runs this last\n"
                            "  --version   Show the version\n"
                            "  --help      Show this text\n";

typedef struct Daemon {
        unsigned port;
        bool system, check, sweep;
        int lock;
        Instance *instance;
        BusServer *server;
        HttpServer *http;
        bool stopping;
} Daemon;

static void daemon_clear(Daemon *daemon) {
        http_server_freep(&daemon->http);
        bus_server_freep(&daemon->server);
        instance_freep(&daemon->instance);
        loop_close();
        closep(&daemon->lock);
}

/* Returns 0 if there is nothing more to do. */
static int parse_arguments(Daemon *daemon, int argc, char **argv, Error *error) {
        static const struct option options[] = {
                { "port", required_argument, nullptr, 'p' },
                { "system", no_argument, nullptr, 's' },
                { "check", no_argument, nullptr, 'c' },
                { "version", no_argument, nullptr, 'v' },
                { "help", no_argument, nullptr, 'h' },
                { "sweep", no_argument, nullptr, 'w' },
                {},
        };
        int c;

        while ((c = getopt_long(argc, argv, "h", options, nullptr)) >= 0 && c != '?') {
                if (c == 'h' || c == 'v') {
                        fputs(c == 'h' ? usage : "browserused " VERSION "\n", stdout);
                        return 0;
                }
                daemon->system |= c == 's';
                daemon->check |= c == 'c';
                daemon->sweep |= c == 'w';
                if (c == 'p' && port_parse(optarg, &daemon->port, error) < 0)
                        return -ERROR_INVALID_PARAMS;
        }
        if (c == '?' || optind < argc)
                return error_set(error, ERROR_INVALID_PARAMS, "Wrong arguments. See browserused --help.");
        return 1;
}

static int stop(Request *request, void *userdata) {
        Daemon *daemon = userdata;

        int r = instance_shutdown(request, daemon->instance, true);
        bus_server_stop(daemon->server);
        http_server_stop(daemon->http);
        dispatch_drain();
        sd_event_exit(loop_event(), r < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
        return r;
}

static void on_reloaded(Request *request) {
        if (request->error.code)
                log_error("%s", request->error.message);
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *userdata) {
        Daemon *daemon = userdata;

        if (daemon->stopping)
                return 0;
        if (info->ssi_signo == SIGHUP) {
                dispatch(daemon->instance, "reload_config", request_new(nullptr, nullptr), TIMEOUT_DEFAULT_MS,
                         on_reloaded);
                return 0;
        }
        daemon->stopping = true;
        log_info("Stopping.");
        sd_notify(false, "STOPPING=1");
        request_spawn(STOP_TIMEOUT, stop, daemon);
        return 0;
}

static int open_loop(Daemon *daemon, Error *error) {
        static const int signals[] = { SIGTERM, SIGINT, SIGHUP };
        sigset_t mask;

        sigemptyset(&mask);
        int r = loop_open();
        for (size_t i = 0; i < ELEMENTSOF(signals) && r >= 0; i++) {
                sigaddset(&mask, signals[i]);
                sigprocmask(SIG_BLOCK, &mask, nullptr);
                r = sd_event_add_signal(loop_event(), nullptr, signals[i], on_signal, daemon);
        }
        if (r >= 0)
                r = sd_event_set_watchdog(loop_event(), true);
        return r < 0 ? error_set(error, ERROR_INTERNAL_ERROR, "Cannot set up the event loop: %s.", strerror(-r)) : 0;
}

static int take_port(Daemon *daemon, Error *error) {
        _cleanup_free_ char *directory = nullptr;

        int r = runtime_directory(daemon->port, daemon->system, &directory, error);
        if (r < 0)
                return r;
        r = runtime_lock(directory, "daemon.lock", false, error);
        if (r == -ERROR_BROWSER_BUSY)
                return error_set(error, ERROR_BROWSER_BUSY,
                                 "Instance %u is already running. Use it, or choose another --port.", daemon->port);
        if (r < 0)
                return r;
        daemon->lock = r;
        return 0;
}

/* A line break, as in the name of a file, would begin another assignment. */
static void send_status(const char *status) {
        sd_notifyf(false, "STATUS=%.*s", (int) strcspn(status, "\n"), status);
}

static void notify_status(Instance *instance) {
        _cleanup_free_ char *status = instance_status(instance);

        send_status(status);
}

/* Returns the exit status. */
static int run(Daemon *daemon, Error *error) {
        if (daemon->check)
                return checkup_run(daemon->port, daemon->system);
        if (daemon->sweep)
                return sweep_unit(daemon->port, error) < 0 ? EXIT_USAGE : EXIT_SUCCESS;
        if (open_loop(daemon, error) < 0 || take_port(daemon, error) < 0)
                return EXIT_FAILURE;
        if (instance_new(daemon->port, daemon->system, &daemon->instance, error) < 0)
                return EXIT_CONFIG;
        display_init(daemon->system);
        if (bus_server_new(daemon->instance, daemon->port, daemon->system, &daemon->server, error) < 0)
                return EXIT_FAILURE;
        daemon->http = http_server_new(daemon->instance);

        daemon->instance->on_change = notify_status;
        notify_status(daemon->instance);
        log_info("Instance %u is ready.", daemon->port);
        sd_notify(false, "READY=1");

        int r = loop_run();
        if (r < 0)
                error_format(error, ERROR_INTERNAL_ERROR, "The event loop failed: %s.", strerror(-r));
        return r < 0 ? EXIT_FAILURE : r;
}

int main(int argc, char **argv) {
        _cleanup_(daemon_clear) Daemon daemon = { .port = PORT_DEFAULT, .lock = -1 };
        _cleanup_(error_clear) Error error = {};

        umask(077);
        signal(SIGPIPE, SIG_IGN);
        json_set_alloc_funcs(xmalloc, free);

        int r = parse_arguments(&daemon, argc, argv, &error);
        log_open(daemon.port);

        int status = r > 0 ? run(&daemon, &error) : r < 0 ? EXIT_USAGE : EXIT_SUCCESS;
        if (error.code) {
                log_error("%s", error.message);
                send_status(error.message);
        }
        return status;
}
