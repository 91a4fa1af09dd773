#include "base/files.h"
#include "base/log.h"
#include "browser/guard.h"
#include "browser/launcher.h"
#include "browser/lock.h"
#include "browser/profile.h"

/* Together they leave a caller on a bus time to hear of the end. */
#define QUIT_GRACE (10 * SEC)
#define QUIT_PATIENCE (8 * SEC)

static const Viewport headless_viewport = { 1280, 720 };

const Launcher *launcher_of(const BrowserType *type) {
        static const Launcher *const launchers[N_FAMILIES] = {
                [FAMILY_CHROMIUM] = &chromium_launcher,
                [FAMILY_FIREFOX] = &firefox_launcher,
        };

        return launchers[type->family];
}

Browser *browser_new(Plan *plan) {
        Browser *browser = NEW(Browser);

        *browser = (Browser){
                .n_ref = 1,
                .plan = TAKE(*plan, (Plan){}),
                .lock = -1,
                .lifeline = { -1, -1 },
                .expiry = FOREVER,
        };
        return browser;
}

Browser *browser_ref(Browser *browser) {
        browser->n_ref++;
        return browser;
}

void browser_unref(Browser *browser) {
        if (!browser || --browser->n_ref > 0)
                return;
        engine_unref(browser->engine);
        plan_clear(&browser->plan);
        free(browser->failure);
        free(browser);
}

static void set_state(Browser *browser, BrowserState state) {
        browser->state = state;
        condition_signal(&browser->changed);
        if (browser->on_state)
                browser->on_state(browser);
}

void browser_stop(Browser *browser) {
        if (browser->state == BROWSER_STARTING)
                request_interrupt(browser->opener, ERROR_CANCELLED, "The browser was closed while it was starting.");
        else if (browser->state == BROWSER_RUNNING)
                set_state(browser, BROWSER_STOPPING);
}

void browser_set_expiry(Browser *browser, usec_t expiry) {
        browser->expiry = expiry;
        condition_signal(&browser->changed);
}

int browser_wait_ended(Request *request, Browser *browser, const char *what) {
        while (browser->state != BROWSER_ENDED) {
                int r = request_wait(request, &browser->changed, FOREVER, what);
                if (r < 0)
                        return r;
        }
        return 0;
}

static bool is_lost(const Browser *browser) {
        return (browser->engine && browser->engine->gone) || (browser->process && process_has_exited(browser->process));
}

static void cut_lifeline(Browser *browser) {
        closep(&browser->lifeline[0]);
        closep(&browser->lifeline[1]);
}

/* A signal in the middle of an orderly exit cuts that short, so it is kept for a browser that cannot be asked. */
static void end_process(Browser *browser) {
        if (browser->engine && !browser->engine->gone)
                browser->engine->ops->quit(browser->engine);
        else
                cut_lifeline(browser);
        if (browser->hung)
                process_finish(browser->process, LAST_GRACE, 0);
        else
                process_finish(browser->process, browser->engine ? QUIT_GRACE : 0, QUIT_PATIENCE);

        _cleanup_free_ char *how = process_describe_exit(browser->process);
        log_info("%s %s.", browser->plan.type->title, how);
        process_free(TAKE_PTR(browser->process));
        if (launcher_of(browser->plan.type)->tidy_up)
                launcher_of(browser->plan.type)->tidy_up(&browser->plan);
}

/* A browser that never came up has no claim to a profile that was empty. */
static void withdraw_claim(const Browser *browser) {
        const Plan *plan = &browser->plan;

        if (!browser->marker.type || browser->previous.type || browser->had_content)
                return;
        if (plan->type->family == FAMILY_CHROMIUM) {
                _cleanup_free_ char *person = xasprintf("%s/%s", plan->profile_dir, plan->profile_directory);
                directory_remove(person);
        }
        marker_write(plan->profile_dir, &(Marker){}, nullptr);
}

static void supervise(void *userdata) {
        _cleanup_(browser_unrefp) Browser *browser = userdata;

        while (browser->state == BROWSER_RUNNING && !is_lost(browser) && now() < browser->expiry)
                condition_wait(&browser->changed, browser->expiry);
        if (browser->plan.mode == MODE_LOGIN && browser->process && process_has_failed(browser->process))
                browser->failure = browser_describe_failure(browser, nullptr);
        browser_stop(browser);

        if (browser->process)
                end_process(browser);
        if (browser->engine)
                engine_disconnect(browser->engine);
        else if (browser->plan.mode == MODE_DRIVEN)
                withdraw_claim(browser);
        cut_lifeline(browser);
        profile_unlock(&browser->lock);
        set_state(browser, BROWSER_ENDED);
}

static void on_engine_gone(void *userdata) {
        Browser *browser = userdata;

        condition_signal(&browser->changed);
}

static void on_silent(void *userdata) {
        Browser *browser = userdata;

        if (browser->state != BROWSER_RUNNING)
                return;
        log_warning("%s has not answered for %d s, and is given up.", browser->plan.type->title, WIRE_SILENCE_SECONDS);
        browser->hung = true;
        browser_stop(browser);
}

/* Provides for the browser hanging, and for the daemon dying. */
static void take_precautions(Browser *browser) {
        const Farewell *farewell = wire_farewell(browser->engine->wire);

        wire_watch(browser->engine->wire, on_silent, browser);
        if (farewell && browser->process)
                process_set_farewell(browser->process, farewell);
}

EngineOptions browser_engine_options(Browser *browser, const Config *config) {
        bool attached = browser->plan.mode == MODE_ATTACHED;
        Viewport viewport = { config->viewport.width, config->viewport.height };

        return (EngineOptions){
                .download_dir = attached ? nullptr : config->download_dir,
                .viewport = viewport.width == 0 && browser->plan.headless ? headless_viewport : viewport,
                .attached = attached,
                .guard = guard_make(config, attached),
                .proxy_user = config->proxy.user,
                .proxy_password = config->proxy.password,
                .on_gone = on_engine_gone,
                .userdata = browser,
        };
}

int browser_claim_profile(Browser *browser, const char *password_store, Error *error) {
        browser->marker = (Marker){ browser->plan.type, password_store };
        if (browser->previous.type && streq(browser->previous.password_store, password_store))
                return 0;
        return marker_write(browser->plan.profile_dir, &browser->marker, error);
}

static int take_profile(Request *request, Browser *browser, const Config *config) {
        const Plan *plan = &browser->plan;

        STRV_FOREACH(directory, STRV(plan->profile_dir, config->download_dir, config->cache_dir)) {
                int r = directory_make(directory, &request->error);
                if (r < 0)
                        return r;
        }
        if (disk_is_nearly_full(plan->profile_dir))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "The disk of the profile %s has less than %d MiB left, so the browser could not "
                                    "keep its logins. Free some space there.",
                                    plan->profile_dir, DISK_RESERVE_MIB);

        int r = profile_lock(request, plan->profile_dir, config->port);
        if (r < 0)
                return r;
        browser->lock = r;
        browser->had_content = profile_has_content(plan->profile_dir);
        r = marker_read(plan->profile_dir, &browser->previous, &request->error);
        if (r < 0)
                return r;

        const BrowserType *owner = browser->previous.type;
        int family = family_of_profile(plan->profile_dir);
        if (owner ? owner != plan->type : family >= 0 && family != (int) plan->type->family)
                return request_fail(request, ERROR_BROWSER_CONFLICT,
                                    "The profile %s belongs to %s, and %s could destroy its logins. Start with that "
                                    "browser, or use another profile.",
                                    plan->profile_dir, owner ? owner->name : family_name(family), plan->type->name);
        return 0;
}

static int launch(Request *request, Browser *browser, const Config *config) {
        int r = take_profile(request, browser, config);
        if (r < 0)
                return r;
        return launcher_of(browser->plan.type)->launch(request, browser, config);
}

int browser_open(Request *request, Browser *browser, const Config *config) {
        browser->opener = request;

        int r = browser->plan.mode == MODE_ATTACHED ? browser_attach(request, browser, config)
                                                    : launch(request, browser, config);
        /* The last wait may have ended well just as a stop came in. */
        if (r >= 0)
                r = request_sleep(request, 0, "the browser to start");
        if (r >= 0)
                log_info("%s is %s. %s", browser->plan.type->title,
                         browser->plan.mode == MODE_ATTACHED ? "attached" : "running", browser->plan.note ?: "");
        if (r >= 0 && browser->engine)
                take_precautions(browser);
        browser->opener = nullptr;
        fiber_spawn(supervise, browser_ref(browser));
        set_state(browser, r < 0 ? BROWSER_STOPPING : BROWSER_RUNNING);
        return r;
}
