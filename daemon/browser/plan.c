#include "browser/plan.h"

#include <unistd.h>

#include "browser/discover.h"
#include "browser/display.h"
#include "browser/marker.h"
#include "browser/profile.h"
#include "config/paths.h"

void plan_clear(Plan *plan) {
        free(plan->note);
        free(plan->endpoint);
        free(plan->executable);
        free(plan->profile_dir);
        free(plan->profile_directory);
        strv_clear(&plan->environment);
        free(plan->url);
        *plan = (Plan){};
}

const char *plan_getenv(const Plan *plan, const char *name) {
        const char *value = getenv(name);

        STRV_FOREACH(entry, plan->environment.items)
                value = startswith(startswith(entry, name), "=") ?: value;
        return isempty(value) ? nullptr : value;
}

static void add_note(Plan *plan, const char *sentence) {
        _cleanup_free_ char *earlier = plan->note;

        plan->note = earlier ? xasprintf("%s %s", earlier, sentence) : xstrdup(sentence);
}

/* The caller's choice of profile, else the configured one. nullptr where a directory or an endpoint takes its place. */
static const char *profile_of(const Config *config, const Wish *wish) {
        return wish->profile ?: wish->user_data_dir || wish->endpoint ? nullptr : config->profile;
}

bool wish_is_private(const Config *config, const Wish *wish) {
        return streq(profile_of(config, wish), PROFILE_SANDBOX);
}

/* A private context needs a browser around it, which runs on the profile that it would have had anyway. */
static const char *base_profile_of(const Config *config, const Wish *wish) {
        if (!wish_is_private(config, wish))
                return profile_of(config, wish);
        return streq(config->profile, PROFILE_SANDBOX) ? PROFILE_DEFAULT : config->profile;
}

static int check_wish(const Config *config, const Wish *wish, Error *error) {
        bool names_profile = wish->profile && !(wish->endpoint && streq(wish->profile, PROFILE_SANDBOX));

        if (names_profile + !!wish->user_data_dir + !!wish->endpoint > 1)
                return error_set(error, ERROR_INVALID_PARAMS, "Give only one of profile, userDataDir and endpoint.");
        if (wish->profile_directory && !wish->user_data_dir)
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "profileDirectory names a directory within userDataDir. Give that too.");
        if (config->system && !config->allow_endpoint && (wish->endpoint || streq(wish->profile, PROFILE_USER)))
                return error_set(error, ERROR_POLICY_DENIED,
                                 "A system instance attaches to a browser only with allowEndpoint = true in [policy].");
        if (wish->login && (wish_is_private(config, wish) || streq(profile_of(config, wish), PROFILE_USER)))
                return error_set(
                        error, ERROR_INVALID_PARAMS,
                        "login is for a profile that this instance keeps. Give profile \"default\" or a name.");
        return 0;
}

static int locate_profile(const Config *config, const Wish *wish, const BrowserType *type, char **ret, Error *error) {
        const char *name = base_profile_of(config, wish);

        if (wish->user_data_dir)
                return profile_find_given(config, "userDataDir", wish->user_data_dir, ret, error);
        if (!streq(name, PROFILE_DEFAULT))
                return profile_find_named(config, name, ret, error);
        *ret = profile_default_path(config, type);
        return 0;
}

static int follow_profile(Plan *plan, Error *error) {
        Marker marker;

        int r = marker_read(plan->profile_dir, &marker, error);
        if (r < 0)
                return r;
        if (!marker.type && family_of_profile(plan->profile_dir) == FAMILY_FIREFOX)
                marker.type = &browser_types[BROWSER_FIREFOX];

        plan->type_is_guess = !marker.type;
        if (marker.type && marker.type != plan->type)
                plan->note = xasprintf("auto chose %s, which the profile belongs to.", marker.type->title);
        else
                add_note(plan, plan->type == &browser_types[BROWSER_CHROME]
                                       ? "auto chose Google Chrome."
                                       : "auto chose Chromium, since Google Chrome is not installed.");
        plan->type = marker.type ?: plan->type;
        return 0;
}

static int choose_profile(const Config *config, const Wish *wish, Plan *plan, Error *error) {
        plan->type = wish->type ?: config->type ?: browser_preferred(config);

        int r = locate_profile(config, wish, plan->type, &plan->profile_dir, error);
        if (r < 0)
                return r;

        const BrowserType *owner = browser_type_owning(plan->profile_dir);
        if (owner)
                return error_set(error, ERROR_POLICY_DENIED,
                                 "%s is the default data directory of %s, which is not opened for automation. Copy it "
                                 "with clone_profile, or attach to the running browser with profile \"user\".",
                                 plan->profile_dir, owner->title);
        r = profile_choose_person(plan->profile_dir, wish->profile_directory, &plan->profile_directory, error);
        if (r < 0)
                return r;
        return wish->type || config->type ? 0 : follow_profile(plan, error);
}

static Tristate headless_of(const Config *config, const Wish *wish) {
        return wish->login ? TRISTATE_FALSE : wish->headless ?: config->headless;
}

int plan_prepare(Request *request, const Config *config, const Wish *wish) {
        return headless_of(config, wish) == TRISTATE_TRUE ? 0 : display_refresh(request);
}

static int choose_window(const Config *config, const Wish *wish, Plan *plan, Error *error) {
        Tristate headless = headless_of(config, wish);

        if (headless != TRISTATE_TRUE && plan->environment.n == 0)
                display_add_changes(&plan->environment);

        bool has_display = plan_getenv(plan, "DISPLAY") || plan_getenv(plan, "WAYLAND_DISPLAY");
        if (headless == TRISTATE_FALSE && !has_display)
                return error_set(error, ERROR_UNSUPPORTED,
                                 "A window is asked for, but there is no display: neither DISPLAY nor WAYLAND_DISPLAY "
                                 "is set. %s",
                                 wish->login ? "Run this in a desktop session, or open a task and sign in through the "
                                               "viewer: browserusectl view"
                                 : display_is_under_manager()
                                         ? "Start headless, or in a desktop session run: systemctl --user "
                                           "import-environment DISPLAY WAYLAND_DISPLAY XAUTHORITY"
                                         : "Start headless, or run the instance in a desktop session.");
        plan->headless = headless == TRISTATE_TRUE || !has_display;
        return 0;
}

static int choose_sandbox(const BrowserConfig *own, Plan *plan, Error *error) {
        bool argued_off = strv_index(strv_view(&own->extra_args), "--no-sandbox") >= 0;
        bool refused = geteuid() == 0 && plan->type->family == FAMILY_CHROMIUM;

        if (own->sandbox == TRISTATE_TRUE && (argued_off || refused))
                return error_set(error, ERROR_POLICY_DENIED,
                                 "The INI says sandbox = true, but %s, or set sandbox = auto.",
                                 argued_off ? "extraArgs has --no-sandbox. Remove that"
                                            : "Chromium refuses its sandbox to root. Run as another user");
        plan->sandbox = own->sandbox != TRISTATE_FALSE && !argued_off && !refused;
        if (!plan->sandbox)
                add_note(plan, refused ? "The sandbox is off, since Chromium refuses it to root."
                                       : "The sandbox is off, as the INI says.");
        return 0;
}

static int plan_launch(const Config *config, const Wish *wish, Plan *plan, Error *error) {
        int r = choose_profile(config, wish, plan, error);
        if (r < 0)
                return r;
        r = browser_discover(config, plan->type, &plan->executable, error);
        if (r < 0)
                return r;
        if (program_is_snap(plan->executable) && !snap_can_reach(plan->profile_dir))
                return error_set(error, ERROR_UNSUPPORTED,
                                 "%s is a snap, which cannot use %s. Set profilesDir and downloadDir in [browser] to "
                                 "directories in the home that are not hidden.",
                                 plan->executable, plan->profile_dir);
        r = choose_window(config, wish, plan, error);
        if (r < 0)
                return r;
        plan->debug_port = wish->login ? DEBUG_PORT_OFF : config_of(config, plan->type)->debug_port;
        return choose_sandbox(config_of(config, plan->type), plan, error);
}

int plan_make(const Config *config, const Wish *wish, Plan *plan, Error *error) {
        int r = check_wish(config, wish, error);
        if (r < 0)
                return r;

        if (wish->endpoint || streq(base_profile_of(config, wish), PROFILE_USER)) {
                *plan = (Plan){ MODE_ATTACHED, wish->type ?: config->type, .endpoint = xstrdup(wish->endpoint) };
                add_note(plan, "Attached to a running browser, which is never closed. Its window, sandbox and "
                               "downloads stay as its owner has them.");
                return 0;
        }
        *plan = (Plan){ wish->login ? MODE_LOGIN : MODE_DRIVEN, .url = xstrdup(wish->url) };
        STRV_FOREACH(entry, wish->environment ? wish->environment->items : nullptr)
                strv_add(&plan->environment, entry);
        return plan_launch(config, wish, plan, error);
}

static int fail_conflict(const Plan *plan, const char *wanted, Error *error) {
        _cleanup_free_ char *running =
                plan->mode == MODE_ATTACHED
                        ? xasprintf("is attached to %s",
                                    plan->endpoint ? "a browser by its endpoint" : "the user's browser")
                        : xasprintf("runs %s %s, on the profile %s (%s)", plan->type->title,
                                    plan->headless ? "headless" : "with a window", plan->profile_dir,
                                    plan->profile_directory);

        return error_set(error, ERROR_BROWSER_CONFLICT,
                         "This instance %s, and the start asks for %s. Run close --close-browser (closeBrowser) first, "
                         "or use another port.",
                         running, wanted);
}

static int check_same_profile(const Plan *plan, const Config *config, const Wish *wish, Error *error) {
        _cleanup_free_ char *directory = nullptr;

        if (wish->endpoint)
                return streq(wish->endpoint, plan->endpoint) ? 0 : fail_conflict(plan, "another endpoint", error);
        if (streq(wish->profile, PROFILE_USER))
                return plan->mode == MODE_ATTACHED && !plan->endpoint
                               ? 0
                               : fail_conflict(plan, "the user's browser", error);
        if (!wish->user_data_dir && (!wish->profile || streq(wish->profile, PROFILE_SANDBOX)))
                return 0;

        int r = locate_profile(config, wish, plan->type, &directory, error);
        if (r < 0)
                return r;
        if (plan->mode == MODE_ATTACHED || !streq(directory, plan->profile_dir) ||
            (wish->profile_directory && !streq(wish->profile_directory, plan->profile_directory)))
                return fail_conflict(plan, "another profile", error);
        return 0;
}

int plan_check_wish(const Plan *plan, const Config *config, const Wish *wish, Error *error) {
        int r = check_wish(config, wish, error);
        if (r < 0)
                return r;
        /* An endpoint does not say which brand it is; the receipt tells the caller so. */
        if (wish->type && wish->type != plan->type && !wish->endpoint)
                return fail_conflict(plan, wish->type->title, error);
        if (wish->headless && plan->mode != MODE_ATTACHED && (wish->headless == TRISTATE_TRUE) != plan->headless)
                return fail_conflict(plan, plan->headless ? "a window" : "no window", error);
        return check_same_profile(plan, config, wish, error);
}
