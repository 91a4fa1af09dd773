#include "browser/checkup.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/findings.h"
#include "base/loop.h"
#include "browser/browser.h"
#include "browser/discover.h"
#include "browser/lock.h"
#include "config/paths.h"

#define LAUNCH_TIMEOUT (60 * SEC)

typedef struct Checkup {
        unsigned port;
        bool system;
        json_t *report, *findings;
        Config *config;
        Plan plan;
} Checkup;

static void checkup_clear(Checkup *checkup) {
        json_decref(checkup->report);
        json_decref(checkup->findings);
        config_free(checkup->config);
        plan_clear(&checkup->plan);
}

static bool check_configuration(Checkup *checkup) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(text_clear) Text files = {};

        if (config_load(checkup->port, checkup->system, &checkup->config, &error) < 0) {
                found_problem(checkup->findings, "configuration",
                              "Correct that file. Until then the instance does not start or reload.", "%s",
                              error.message);
                return false;
        }
        config_adapt_to_snap(checkup->config);
        STRV_FOREACH(path, checkup->config->files.items)
                text_printf(&files, "%s%s", files.length ? ", " : "Read ", path);
        found_ok(checkup->findings, "configuration", "%s.", files.data ?: "There is no INI file, so defaults apply");
        json_set_bool(checkup->report, "http", checkup->config->http_enabled);
        json_set_bool(checkup->report, "needsWindow", checkup->config->headless == TRISTATE_FALSE);
        json_set_bool(checkup->report, "headless", checkup->config->headless == TRISTATE_TRUE);
        return true;
}

static void list_browsers(Checkup *checkup) {
        BROWSER_TYPE_FOREACH(type) {
                _cleanup_(error_clear) Error error = {};
                _cleanup_free_ char *path = nullptr;

                if (type == checkup->plan.type)
                        continue;
                if (browser_discover(checkup->config, type, &path, &error) >= 0)
                        found_ok(checkup->findings, "browser", "%s is installed too: %s.", type->title, path);
                else if (config_of(checkup->config, type)->path)
                        found_failure(checkup->findings, "browser", error.message);
        }
}

/* Returns whether there is a browser to launch. The display is the client's to check. */
static bool check_plan(Checkup *checkup) {
        _cleanup_(error_clear) Error error = {};
        Plan *plan = &checkup->plan;

        int r = plan_make(checkup->config, &(Wish){ .headless = TRISTATE_TRUE }, plan, &error);
        if (r == -ERROR_BROWSER_NOT_FOUND)
                found_failure(checkup->findings, "browser", error.message);
        else if (r < 0)
                found_failure(checkup->findings, plan->executable && r == -ERROR_POLICY_DENIED ? "sandbox" : "profile",
                              error.message);
        else if (plan->mode == MODE_ATTACHED)
                found_ok(checkup->findings, "browser", "The instance attaches to your own browser, and launches none.");
        else if (plan->debug_port > 0)
                json_set_integer(checkup->report, "debugPort", plan->debug_port);
        return r >= 0 && plan->mode != MODE_ATTACHED;
}

/* Of the directory, or of the one that it would be made in. */
static bool is_writable(const char *directory) {
        _cleanup_free_ char *path = xstrdup(directory);

        for (char *slash; access(path, F_OK) < 0 && errno == ENOENT && (slash = strrchr(path, '/'));)
                slash[slash == path] = '\0';
        return is_directory(path) && access(path, W_OK | X_OK) == 0;
}

static void check_profile(Checkup *checkup) {
        const Plan *plan = &checkup->plan;
        _cleanup_free_ char *holder = profile_holder(plan->profile_dir);
        _cleanup_free_ char *own = xasprintf("instance on port %u ", checkup->port);
        _cleanup_(error_clear) Error error = {};
        Marker marker;

        if (holder && !strstr(holder, own))
                found_problem(checkup->findings, "profile", "Close that browser, or set another profileDir in the INI.",
                              "%s is in use by %s.", plan->profile_dir, holder);
        else if (!is_writable(plan->profile_dir))
                found_problem(checkup->findings, "profile",
                              "Make it a directory of this user's, or set another profileDir in the INI.",
                              "%s cannot be written to.", plan->profile_dir);
        else if (marker_read(plan->profile_dir, &marker, &error) < 0)
                found_failure(checkup->findings, "profile", error.message);
        else if (marker.type && marker.type != plan->type)
                found_problem(checkup->findings, "profile", "Set type to auto, or another profileDir, in the INI.",
                              "%s belongs to %s, and %s could destroy its logins.", plan->profile_dir,
                              marker.type->title, plan->type->title);
        else
                found_ok(checkup->findings, "profile", "%s is %s.", plan->profile_dir,
                         holder ? "in use by this instance" : "free");
}

static void judge_sandbox(Checkup *checkup, const Plan *plan) {
        if (plan->sandbox)
                found_ok(checkup->findings, "sandbox", "%s starts with its sandbox on.", plan->type->title);
        else if (geteuid() != 0 || plan->type->family != FAMILY_CHROMIUM)
                found_warning(checkup->findings, "sandbox",
                              "Set sandbox = auto, and take --no-sandbox out of extraArgs.",
                              "The sandbox is off, as the INI says.");
        else if (checkup->system)
                found_warning(checkup->findings, "sandbox", "Run this check as another user.",
                              "The sandbox was not tried, since Chromium refuses it to root.");
        else
                found_warning(checkup->findings, "sandbox", "Run the instance as another user.",
                              "The sandbox is off, since Chromium refuses it to root.");
}

/* All that the browser writes goes to the directory, and it stays away from the keyring and from fixed ports. */
static void confine(Checkup *checkup, const char *directory) {
        Config *config = checkup->config;

        free(checkup->plan.profile_dir);
        checkup->plan.profile_dir = xasprintf("%s/profile", directory);
        checkup->plan.debug_port = MIN(checkup->plan.debug_port, DEBUG_PORT_AUTO);
        replace_string(&config->download_dir, directory);
        replace_string(&config->cache_dir, directory);
        config->password_store = PASSWORD_STORE_BASIC;
}

static void try_browser(Request *request, Checkup *checkup) {
        _cleanup_(browser_unrefp) Browser *browser = browser_new(&checkup->plan);
        const Plan *plan = &browser->plan;

        if (browser_open(request, browser, checkup->config) < 0)
                found_failure(checkup->findings,
                              strstr(request->error.message, "sandbox = false") ? "sandbox" : "browser",
                              request->error.message);
        else {
                found_ok(checkup->findings, "browser", "%s starts and answers: %s.", plan->type->title,
                         plan->executable);
                judge_sandbox(checkup, plan);
        }
        browser_stop(browser);
        request_recover(request);
        request_set_timeout(request, LAUNCH_TIMEOUT);
        browser_wait_ended(request, browser, "the browser to close");
}

static void check_launch(Request *request, Checkup *checkup) {
        _cleanup_free_ char *directory = xasprintf("%s/check-XXXXXX", checkup->config->cache_dir);

        if (directory_make(checkup->config->cache_dir, &request->error) < 0 || !mkdtemp(directory)) {
                found_problem(checkup->findings, "browser", "Make room for it, or set XDG_CACHE_HOME.",
                              "Cannot write to %s: %m.", checkup->config->cache_dir);
                return;
        }
        confine(checkup, directory);
        try_browser(request, checkup);
        directory_remove(directory);
}

static int check_all(Request *request, void *userdata) {
        Checkup *checkup = userdata;

        if (check_configuration(checkup)) {
                bool launches = check_plan(checkup);

                /* Those of a system instance are in a directory that only it can read. */
                if (launches && !checkup->system)
                        check_profile(checkup);
                list_browsers(checkup);
                if (launches)
                        check_launch(request, checkup);
        }
        return sd_event_exit(loop_event(), EXIT_SUCCESS);
}

int checkup_run(unsigned port, bool system) {
        _cleanup_(checkup_clear) Checkup checkup = { port, system, json_object(), .findings = json_array() };

        if (loop_open() < 0)
                return EXIT_FAILURE;
        request_spawn(LAUNCH_TIMEOUT, check_all, &checkup);
        if (loop_run() < 0)
                return EXIT_FAILURE;
        json_object_set(checkup.report, "checks", checkup.findings);
        return json_dumpf(checkup.report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII) < 0 || puts("") < 0;
}
