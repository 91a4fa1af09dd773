#include "browser/launcher.h"
#include "browser/profile.h"

json_t *browser_describe(const Browser *browser) {
        const Plan *plan = &browser->plan;
        const char *protocol = launcher_of(plan->type)->protocol;
        json_t *object = json_object();

        json_set_string(object, "type", plan->type->name);
        json_set_string(object, "engine", family_name(plan->type->family));
        json_set_string(object, "mode",
                        plan->mode == MODE_ATTACHED ? "attached"
                        : plan->mode == MODE_LOGIN  ? "login"
                                                    : protocol);
        /* Neither is known of a browser that somebody else has launched. */
        json_object_set_new(object, "headless", plan->endpoint ? json_null() : json_boolean(plan->headless));
        json_object_set_new(object, "sandbox", plan->mode == MODE_ATTACHED ? json_null() : json_boolean(plan->sandbox));
        json_object_set_new(object, "executable", json_text(plan->executable) ?: json_null());
        json_object_set_new(object, "profileDir", json_text(plan->profile_dir) ?: json_null());
        json_set_string(object, "profileDirectory", plan->profile_directory);
        json_set_string(object, "passwordStore", browser->marker.password_store);
        if (plan->debug_port > 0)
                json_set_integer(object, "debugPort", plan->debug_port);
        json_set_string(object, "note", plan->note ?: "");
        if (browser->engine)
                json_object_set(object, protocol, browser->engine->description);
        return object;
}

/* Somebody who has just installed or changed a browser would else wonder where their logins went. */
static void mention_other_profiles(const Browser *browser, const Config *config, Text *note) {
        BROWSER_TYPE_FOREACH(type) {
                _cleanup_free_ char *path = profile_default_path(config, type);

                if (!streq(path, browser->plan.profile_dir) && profile_has_content(path))
                        text_printf(note, " Logins do not carry over from this instance's %s profile.", type->title);
        }
}

static char *describe_logins(const Browser *browser, const Config *config, bool private) {
        Text note = {};

        if (private)
                text_add(&note, "A private context: it has no logins, and keeps nothing once the task ends.");
        else if (browser->plan.mode == MODE_ATTACHED)
                text_add(&note, "The profile of the running browser: expect whatever logins it has.");
        else if (browser->had_content)
                text_add(&note, "The profile has been used before: expect the logins that were made in it.");
        else {
                text_add(&note, "A new profile: expect no logins but those made since this launch. They are kept.");
                mention_other_profiles(browser, config, &note);
        }
        return text_take(&note);
}

void browser_fill_receipt(const Browser *browser, const Config *config, const Wish *wish, json_t *receipt) {
        bool private = wish_is_private(config, wish);
        const BrowserType *requested = wish->type, *previous = private ? nullptr : browser->previous.type;
        _cleanup_free_ char *note = describe_logins(browser, config, private);

        json_set_string(receipt, "requestedBrowser", requested ? requested->name : "auto");
        json_set_string(receipt, "effectiveBrowser", browser->plan.type->name);
        json_set_bool(receipt, "engineHonored", !requested || requested == browser->plan.type);
        json_set_bool(receipt, "profileSeenBefore", !private && browser->had_content);
        json_set_string(receipt, "profileNote", note);
        json_object_set_new(receipt, "previousBrowser", previous ? json_string(previous->name) : json_null());
        json_object_set_new(receipt, "previousEngine",
                            previous ? json_string(family_name(previous->family)) : json_null());
        json_object_set_new(receipt, "browser", browser_describe(browser));
}
