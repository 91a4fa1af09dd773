/* Launches Firefox.
 *
 * Left to itself, a Firefox with a debugging port adopts a hundred preferences that are meant for tests. They turn off
 * safe browsing and the updates of certificate lists, and stay in the profile after a crash. So it is told not to, and
 * gets the few that are needed as defaults, through its environment: those are never written to the profile. */

#include <signal.h>

#include "base/log.h"
#include "browser/cookie-jar.h"
#include "browser/endpoint.h"
#include "browser/launcher.h"
#include "browser/lock.h"
#include "browser/session-store.h"
#include "config/policy.h"
#include "config/rules.h"

#define PREF(name, value) "pref(\"" name "\", " #value ");\n"

/* clang-format off */
static const char common_preferences[] =
        /* Session cookies are restored, and saved soon after they change. */
        PREF("browser.startup.page", 3)
        PREF("browser.sessionstore.interval", 1000)
        PREF("browser.sessionstore.interval.idle", 1000)
        PREF("browser.sessionstore.resume_from_crash", false)
        PREF("toolkit.startup.max_resumed_crashes", -1)
        /* No greetings and no questions. */
        PREF("browser.startup.homepage_override.mstone", "ignore")
        PREF("browser.aboutwelcome.enabled", false)
        PREF("browser.shell.checkDefaultBrowser", false)
        PREF("datareporting.policy.dataSubmissionEnabled", false)
        PREF("termsofuse.bypassNotification", true);

static const char driven_preferences[] =
        PREF("remote.prefs.recommended", false)
        /* Else input and scripts are sent again to the document that follows. */
        PREF("remote.retry-on-abort", false)
        PREF("remote.bidi.dismiss_file_pickers.enabled", true)
        /* The bodies that are kept for `network` would else take up to 200 MB. */
        PREF("remote.network.maxTotalDataSize", 33554432)
        /* A page that returns from this cache is not announced. */
        PREF("browser.sessionhistory.max_total_viewers", 0)
        /* A popup does not hide its opener, and what is hidden all the same keeps running. */
        PREF("browser.link.open_newwindow", 2)
        PREF("layout.testing.top-level-always-active", true)
        PREF("dom.min_background_timeout_value", 4)
        PREF("dom.min_background_timeout_value_without_budget_throttling", 4)
        PREF("dom.timeout.enable_budget_timer_throttling", false)
        PREF("dom.ipc.processPriorityManager.enabled", false)
        PREF("browser.tabs.unloadOnLowMemory", false)
        /* No command stops a script, and a page that loops holds up its own tab and all that share its process. */
        PREF("dom.always_stop_slow_scripts", true)
        PREF("dom.max_script_run_time", 20)
        PREF("dom.max_script_run_time.require_critical_input", false)
        PREF("dom.ipc.processCount.webIsolated", 32)
        /* Windows take the focus from each other, but not from the person at the desktop. */
        PREF("focusmanager.testmode", true)
        /* Input counts from a page's first moment, and a wheel scrolls at once and as far as it is told. */
        PREF("dom.input_events.security.minNumTicks", 0)
        PREF("dom.input_events.security.minTimeElapsedInMS", 0)
        PREF("general.smoothScroll", false)
        PREF("mousewheel.allow_scrolling_more_than_one_page", true)
        PREF("dom.successive_dialog_time_limit", 0)
        PREF("dom.file.createInChild", true)
        PREF("permissions.isolateBy.userContext", true)
        /* The browser's own pages and panels, which cannot be read and would cover the page. */
        PREF("browser.http.blank_page_with_error_response.enabled", true)
        PREF("devtools.jsonview.enabled", false)
        PREF("browser.newtab.preload", false)
        PREF("browser.newtabpage.enabled", false)
        PREF("browser.download.alwaysOpenPanel", false)
        PREF("browser.download.panel.shown", true)
        PREF("browser.translations.automaticallyPopup", false)
        PREF("dom.confirm_repost.testing.always_accept", true)
        PREF("print.enabled", false)
        PREF("signon.rememberSignons", false)
        PREF("browser.warnOnQuit", false);
/* clang-format on */

static bool has_proxy(const Plan *plan) {
        STRV_FOREACH(name, STRV("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"))
                if (plan_getenv(plan, name))
                        return true;
        return false;
}

/* The rules take the place of a proxy. Without lists, the user's proxy matters more: it is what connects. */
static char *policy_preferences(const Plan *plan, const Config *config) {
        Text preferences = {};

        if (config->insecure_hosts.n > 0)
                log_warning("Firefox ignores insecureHosts, and accepts no certificate that does not verify.");
        if (policy_lists_hosts(config) || config->proxy.host || !has_proxy(plan))
                rules_add_preferences(&preferences, config);
        else
                log_warning("Firefox leaves it to the proxy to keep pages from link-local addresses.");
        return text_take(&preferences);
}

static void set_environment(Plan *plan, const Config *config) {
        _cleanup_free_ char *policy = plan->mode == MODE_DRIVEN ? policy_preferences(plan, config) : nullptr;

        strv_take(&plan->environment, xasprintf("MOZ_DEFAULT_PREFS=%s%s%s%s", common_preferences,
                                                plan->mode == MODE_DRIVEN ? driven_preferences : "",
                                                getenv("MOZ_DEFAULT_PREFS") ?: "", policy ?: ""));
        strv_add(&plan->environment, "MOZ_CRASHREPORTER_DISABLE=1"); /* its window would outlive the browser */
        if (!plan->sandbox)
                strv_add(&plan->environment, "MOZ_DISABLE_CONTENT_SANDBOX=1");
}

static Strv make_arguments(const Plan *plan, const Config *config) {
        Strv list = {};

        STRV_FOREACH(argument, STRV(plan->executable, "--no-remote", "--profile", plan->profile_dir))
                strv_add(&list, argument);
        if (plan->headless)
                strv_add(&list, "--headless");
        if (plan->mode == MODE_DRIVEN)
                strv_take(&list, xasprintf("--remote-debugging-port=%d", MAX(plan->debug_port, 0)));
        STRV_FOREACH(argument, config_of(config, plan->type)->extra_args.items)
                strv_add(&list, argument);
        strv_add(&list, plan->url ?: "about:blank");
        return list;
}

static int spawn(Browser *browser, const Config *config, Error *error) {
        _cleanup_(strv_clear) Strv arguments = make_arguments(&browser->plan, config);
        _cleanup_free_ char *pid_link = xasprintf("%s/" FIREFOX_LINK, browser->plan.profile_dir);

        set_environment(&browser->plan, config);
        return process_spawn(
                &(Spawn){
                        .arguments = &arguments,
                        .environment = &browser->plan.environment,
                        .quit_signal = SIGTERM,
                        .pid_link = pid_link,
                        .tied = true,
                        .file_bytes_max = DOWNLOAD_BYTES_MAX, /* BiDi cannot stop a download */
                        .changed = &browser->changed,
                },
                &browser->process, error);
}

/* A browser that is on its way out saves its session itself. */
static void on_cookies(void *userdata, json_t *cookies) {
        const Browser *browser = userdata;
        _cleanup_(error_clear) Error error = {};

        if (browser->state == BROWSER_RUNNING && session_store_back_up(browser->plan.profile_dir, cookies, &error) < 0)
                log_debug("%s", error.message);
}

/* The port asks for no password, but admits one session in the browser's life. Without that one, the start fails. */
static int connect_engine(Request *request, Browser *browser, const Config *config) {
        EngineOptions options = browser_engine_options(browser, config);
        _cleanup_free_ char *address = nullptr;
        Wire *wire;

        int r = browser_await_output(request, browser, "WebDriver BiDi listening on ws://", &address);
        if (r < 0)
                return r;

        _cleanup_free_ char *endpoint = xasprintf("ws://%s/session", address);
        r = endpoint_connect(request, endpoint, &wire);
        if (r < 0)
                return r;
        browser->plan.debug_port = (int) strtol(strrchr(endpoint, ':') + 1, nullptr, 10);
        options.on_cookies = on_cookies;
        return engine_new_bidi(request, wire, &options, &browser->engine);
}

static int launch(Request *request, Browser *browser, const Config *config) {
        int r = browser_claim_profile(browser, nullptr, &request->error);

        if (r >= 0)
                r = cookie_jar_recover(browser->plan.profile_dir, &request->error);
        if (r >= 0)
                r = session_store_keep_cookies(browser->plan.profile_dir, &request->error);
        if (r >= 0)
                r = spawn(browser, config, &request->error);
        if (r < 0 || browser->plan.mode == MODE_LOGIN)
                return r;
        return connect_engine(request, browser, config) < 0 ? browser_explain_failure(request, browser) : 0;
}

const Launcher firefox_launcher = { "bidi", launch, nullptr };
