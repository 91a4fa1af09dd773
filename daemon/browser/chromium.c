/* Launches Chromium and the browsers built on it. */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "browser/discover.h"
#include "browser/endpoint.h"
#include "browser/keyring.h"
#include "browser/launcher.h"
#include "browser/lock.h"
#include "browser/preferences.h"
#include "config/rules.h"

/* Parts of the toolbar, which get a renderer of their own at each start even where nobody can see them. */
#define UNSEEN_FEATURES "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI"

static int check_port_free(const Plan *plan, Error *error) {
        _cleanup_close_ int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        struct sockaddr_in address = { AF_INET, htons(plan->debug_port), { htonl(INADDR_LOOPBACK) }, {} };

        if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
            bind(fd, (struct sockaddr *) &address, sizeof(address)) < 0)
                return error_set(error, ERROR_BROWSER_CONFLICT,
                                 "debugPort %d is already taken (%m). Set another port, auto or off in the INI.",
                                 plan->debug_port);
        return 0;
}

static bool has_rival(const Config *config, const BrowserType *chosen) {
        BROWSER_TYPE_FOREACH(type)
                if (type != chosen && type->family == FAMILY_CHROMIUM && browser_is_installed(config, type))
                        return true;
        return false;
}

static int settle_store(Request *request, Browser *browser, const Config *config) {
        Plan *plan = &browser->plan;
        StoreChoice choice = { plan->profile_dir, plan->type, browser->previous.password_store, config->password_store,
                               .is_new = !browser->had_content };

        int r = keyring_choose(request, &choice);
        _cleanup_free_ char *bus_address = choice.bus_address;
        if (choice.has_sealed_logins && plan->type_is_guess && has_rival(config, plan->type))
                return request_fail(request, ERROR_BROWSER_CONFLICT,
                                    "The logins in %s open only with the key of the browser that made them, and any "
                                    "other would delete them. Name that browser in start.",
                                    plan->profile_dir);
        if (r < 0)
                return r;

        /* Given a session bus, Chromium moves itself out of the unit's cgroup. */
        bool basic = streq(choice.store, PASSWORD_STORE_BASIC);
        if (!basic || plan->headless)
                strv_take(&plan->environment,
                          xasprintf("DBUS_SESSION_BUS_ADDRESS=%s", basic ? "disabled:" : bus_address));
        return browser_claim_profile(browser, choice.store, &request->error);
}

/* Chromium exits gracefully when its pipe closes, so it gets one even if it is driven through a port. */
static bool has_pipe(const Plan *plan) {
        return plan->mode == MODE_DRIVEN && (plan->debug_port == DEBUG_PORT_OFF || !plan->type->shuns_pipe);
}

static Strv make_arguments(const Browser *browser, const Config *config) {
        const Plan *plan = &browser->plan;
        Strv list = {};

        strv_add(&list, plan->executable);
        strv_take(&list, xasprintf("--user-data-dir=%s", plan->profile_dir));
        strv_take(&list, xasprintf("--profile-directory=%s", plan->profile_directory));
        strv_take(&list, xasprintf("--password-store=%s", browser->marker.password_store));
        strv_add(&list, "--restore-last-session"); /* else it erases the session cookies */
        strv_add(&list, "--no-first-run");
        strv_add(&list, "--no-default-browser-check");
        strv_add(&list, "--hide-crash-restore-bubble");
        if (plan->mode == MODE_DRIVEN) {
                strv_add(&list, "--no-startup-window");
                strv_add(&list, "--allow-pre-commit-input"); /* else a window drops input until its page has painted */
        }
        if (has_pipe(plan))
                strv_add(&list, "--remote-debugging-pipe");
        if (plan->debug_port != DEBUG_PORT_OFF)
                strv_take(&list, xasprintf("--remote-debugging-port=%d", plan->debug_port));
        if (plan->headless) {
                strv_add(&list, "--headless=new");
                strv_add(&list, "--disable-features=" UNSEEN_FEATURES);
                strv_add(&list, "--disable-print-preview"); /* else a page's print() never ends, and `pdf` fails */
        } else if (!plan_getenv(plan, "DISPLAY"))
                strv_add(&list, "--ozone-platform=wayland");
        if (!plan->sandbox)
                strv_add(&list, "--no-sandbox");
        STRV_FOREACH(argument, config_of(config, plan->type)->extra_args.items)
                strv_add(&list, argument);
        if (plan->url)
                strv_add(&list, plan->url);
        return list;
}

static int spawn(Browser *browser, const Config *config, Error *error) {
        _cleanup_(strv_clear) Strv arguments = make_arguments(browser, config);
        _cleanup_free_ char *pid_link = xasprintf("%s/" CHROMIUM_LOCK, browser->plan.profile_dir);
        const Strv *extra_args = &config_of(config, browser->plan.type)->extra_args;

        /* A login window is a person's, and as a start-up window it would warn of the switches. */
        int r = browser->plan.mode == MODE_DRIVEN ? rules_add_switches(&arguments, config, extra_args, error) : 0;
        if (r < 0)
                return r;

        int commands[2] = { -1, -1 }, replies[2] = { -1, -1 };
        bool piped = has_pipe(&browser->plan);
        bool failed = piped && (pipe2(commands, O_CLOEXEC) < 0 || pipe2(replies, O_CLOEXEC) < 0);
        _cleanup_close_ int its_input = commands[0], its_output = replies[1];

        /* Else crash dumps, which hold cookies, go to the data directory of the user's own browser. */
        strv_take(&browser->plan.environment, xasprintf("BREAKPAD_DUMP_LOCATION=%s/crashes", config->cache_dir));
        browser->lifeline[0] = replies[0];
        browser->lifeline[1] = commands[1];
        if (failed)
                return error_set(error, ERROR_LIMIT_EXCEEDED, "Cannot make a pipe for the browser: %m.");
        return process_spawn(
                &(Spawn){
                        .arguments = &arguments,
                        .environment = &browser->plan.environment,
                        .channel = piped ? (int[]){ its_input, its_output } : nullptr,
                        .quit_signal = SIGHUP, /* SIGTERM makes it hurry, and lose recent cookies */
                        .pid_link = pid_link,
                        .tied = !piped,
                        .changed = &browser->changed,
                },
                &browser->process, error);
}

static int connect_engine(Request *request, Browser *browser, const Config *config) {
        EngineOptions options = browser_engine_options(browser, config);
        _cleanup_free_ char *address = nullptr;
        Wire *wire = nullptr;

        if (browser->plan.debug_port == DEBUG_PORT_OFF)
                wire = wire_new_pipe(TAKE_FD(browser->lifeline[0]), TAKE_FD(browser->lifeline[1]));
        else if (browser_await_output(request, browser, "DevTools listening on ", &address) < 0 ||
                 endpoint_connect(request, address, &wire) < 0)
                return -(int) request->error.code;
        else
                browser->plan.debug_port = (int) strtol(strrchr(address, ':') + 1, nullptr, 10);
        return engine_new_cdp(request, wire, &options, &browser->engine);
}

static int launch(Request *request, Browser *browser, const Config *config) {
        int r = browser->plan.debug_port > 0 ? check_port_free(&browser->plan, &request->error) : 0;
        if (r < 0)
                return r;
        r = settle_store(request, browser, config);
        if (r < 0)
                return r;
        r = preferences_apply(&browser->plan, &request->error);
        if (r < 0)
                return r;
        r = spawn(browser, config, &request->error);
        if (r < 0 || browser->plan.mode == MODE_LOGIN)
                return r;
        return connect_engine(request, browser, config) < 0 ? browser_explain_failure(request, browser) : 0;
}

const Launcher chromium_launcher = { "cdp", launch, preferences_restore };
