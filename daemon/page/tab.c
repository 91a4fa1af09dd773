#include "page/tab.h"

#include <stdio.h>

#include "base/redact.h"
#include "config/policy.h"
#include "page/emulation.h"
#include "page/journal.h"
#include "page/mask.h"
#include "page/outline.h"
#include "page/passwords.h"
#include "page/routes.h"
#include "page/traffic.h"

#define ERRORS_MAX 10
#define NEWS_MAX 100
#define DOWNLOAD_LOG_MAX 200

static void interrupt(Tab *tab) {
        _cleanup_(request_freep) Request *scratch = request_new(nullptr, nullptr);

        if (tab->request && tab_check_usable(scratch, tab) < 0)
                request_interrupt(tab->request, scratch->error.code, scratch->error.message);
}

static void on_popup(Tab *opener, Surface *surface) {
        TabSet *set = opener->set;
        size_t n = 0;
        Tab *tab;

        TAILQ_FOREACH(tab, &set->tabs, set_link)
                n++;
        if (n >= TABS_MAX) {
                future_unref(engine_close_tab(set->engine, surface->id));
                return;
        }
        tab = tab_new(set, surface);
        future_unref(emulation_send(tab));
        if (json_array_size(set->new_tabs) < NEWS_MAX)
                json_array_append_new(set->new_tabs, json_string(tab->id));
}

static void on_download(TabSet *set, const Download *download) {
        if (json_object_size(set->downloads) < NEWS_MAX || json_object_get(set->downloads, download->id))
                json_object_set(set->downloads, download->id, download->facts);
        if (!streq(json_get_string(download->facts, "state"), "running"))
                return;
        if (++set->n_downloads > DOWNLOADS_MAX)
                json_set_bool(download->facts, "refused", true);
        if (json_array_size(set->download_log) >= DOWNLOAD_LOG_MAX)
                json_array_remove(set->download_log, 0);
        json_array_append_new(set->download_log, json_pack("{sO}", "download", download->facts));
}

/* Masked as in the console, and before a cut can split a password. */
static void on_page_error(TabSet *set, const char *text) {
        _cleanup_json_ json_t *plain = passwords_mask_json(set, redact_json(json_text(text))),
                              *masked = mask_json(plain, set->journal->passwords);

        json_array_append_new(set->errors, redact_prefix(json_string_value(masked), 500, nullptr));
}

static void on_exchange(Tab *tab, const char *id, json_t *facts) {
        if (streq(json_get_string(facts, "type"), "document"))
                passwords_note_address(tab->set, json_get_text(facts, "url"));
        journal_add_facts(tab->set->journal, tab->id, id, facts);
}

static void on_untrusted(Tab *tab, const char *url, const char *reason) {
        _cleanup_free_ char *masked = passwords_mask_address(tab->set, url), *quoted = quote(masked);
        _cleanup_free_ char *message = xasprintf(
                "Cannot load %s: %s. Its certificate does not verify, and its host is not among insecureHosts in "
                "[policy].",
                quoted, reason);

        request_interrupt(tab->request, ERROR_NETWORK_ERROR, message);
}

static void on_event(void *userdata, const SurfaceEvent *event) {
        Tab *tab = userdata;

        if (tab->set->listener)
                tab->set->listener(tab->set->userdata, tab, event);
        switch (event->type) {
        case SURFACE_COMMITTED:
        case SURFACE_DIALOG_CLOSING:
                break;
        case SURFACE_CLOSED:
                TAILQ_REMOVE(&tab->set->tabs, tab, set_link);
                interrupt(tab);
                tab->surface->listener = nullptr;
                tab_unref(tab);
                break;
        case SURFACE_CRASHED:
        case SURFACE_DIALOG_OPENED:
                interrupt(tab);
                break;
        case SURFACE_POPUP:
                on_popup(tab, event->popup);
                break;
        case SURFACE_REQUEST_STARTED:
                traffic_start(tab->traffic, event->id, event->url, tab->surface->top->document);
                break;
        case SURFACE_REQUEST_ENDED:
                traffic_end(tab->traffic, event->id);
                break;
        case SURFACE_REQUEST_OPEN_ENDED:
                traffic_doubt(tab->traffic, event->id);
                break;
        case SURFACE_REQUEST_DATA:
                traffic_note_data(tab->traffic, event->id);
                break;
        case SURFACE_CONSOLE:
                journal_add_message(tab->set->journal, tab->id, event->record);
                break;
        case SURFACE_EXCHANGE:
                on_exchange(tab, event->id, event->record);
                break;
        case SURFACE_HELD:
                routes_judge_request(tab->set->routes, event);
                break;
        case SURFACE_CHALLENGE:
                routes_judge_challenge(tab->set->routes, event);
                break;
        case SURFACE_DOWNLOAD:
                on_download(tab->set, event->download);
                break;
        case SURFACE_UNTRUSTED:
                if (tab->request)
                        on_untrusted(tab, event->url, event->text);
                break;
        case SURFACE_PAGE_ERROR:
                if (tab->request && json_array_size(tab->set->errors) < ERRORS_MAX)
                        on_page_error(tab->set, event->text);
                break;
        }
}

Tab *tab_new(TabSet *set, Surface *surface) {
        Tab *tab = NEW(Tab);

        tab->n_ref = 1;
        tab->set = set;
        tab->surface = surface_ref(surface);
        tab->traffic = traffic_new();
        snprintf(tab->id, sizeof(tab->id), "t%u", ++set->last_tab_number);
        surface->listener = on_event;
        surface->userdata = tab;
        TAILQ_INSERT_TAIL(&set->tabs, tab, set_link);
        routes_adopt_tab(tab);
        return tab;
}

Tab *tab_ref(Tab *tab) {
        tab->n_ref++;
        return tab;
}

void tab_unref(Tab *tab) {
        if (!tab || --tab->n_ref > 0)
                return;
        frame_unref(tab->watch.frame);
        surface_unref(tab->surface);
        traffic_free(tab->traffic);
        outline_free(tab->seen);
        outline_free(tab->seen_part);
        free(tab->title);
        free(tab);
}

int tab_close(Request *request, Tab *closing) {
        _cleanup_(tab_unrefp) Tab *tab = tab_ref(closing);

        int r = tab_act(request, tab, engine_close_tab(tab->set->engine, tab->surface->id), nullptr);
        while (r >= 0 && tab->surface->engine)
                r = request_wait(request, &tab->surface->changed, FOREVER, "the tab to close");
        return tab->surface->engine ? r : 0;
}

int tab_set_check_browser(Request *request, const TabSet *set) {
        if (!set->engine->gone)
                return 0;
        return request_fail(request, ERROR_BROWSER_GONE, "The browser is gone. Close the task and start again.");
}

int tab_check_open(Request *request, const Tab *tab) {
        if (tab_set_check_browser(request, tab->set) < 0)
                return -ERROR_BROWSER_GONE;
        if (!tab->surface->engine)
                return request_fail(request, ERROR_TAB_NOT_FOUND,
                                    "The tab %s is closed. Choose another with switch_tab (get_browser_state lists "
                                    "them), or open one with new_tab.",
                                    tab->id);
        return 0;
}

static bool is_refused(const Tab *tab, Error *error) {
        const char *url = tab->surface->top->url;

        return url && !startswith(url, "data:") && /* which can be long */
               policy_check_request(tab->set->config, url, error) == -ERROR_POLICY_DENIED;
}

int tab_check_allowed(Request *request, const Tab *tab) {
        _cleanup_(error_clear) Error refusal = {};

        if (!is_refused(tab, &refusal))
                return 0;
        return request_fail(request, ERROR_POLICY_DENIED,
                            "The tab was led to an address that is refused. %s Go back, or navigate elsewhere.",
                            refusal.message);
}

int tab_check_usable(Request *request, const Tab *tab) {
        const Dialog *dialog = &tab->surface->dialog;

        int r = tab_check_open(request, tab);
        if (r < 0)
                return r;
        if (tab->surface->crashed)
                return request_fail(request, ERROR_TAB_NOT_FOUND,
                                    "The page in tab %s has crashed. Reload it, or navigate.", tab->id);
        if (!dialog->type)
                return tab_check_allowed(request, tab);

        _cleanup_free_ char *message = quote(dialog->message);
        return request_fail(
                request, ERROR_DIALOG_OPEN,
                "The page shows a dialog: %s %s. Answer it with act, kind dialog, and accept true or false.",
                dialog->type, message);
}

json_t *tab_describe_dialog(const Tab *tab) {
        const Dialog *dialog = &tab->surface->dialog;

        if (!dialog->type)
                return nullptr;
        return json_pack("{ss ss ss*}", "type", dialog->type, "message", dialog->message, "defaultText",
                         streq(dialog->type, "prompt") ? dialog->default_text : nullptr);
}

json_t *tab_describe(const Tab *tab) {
        _cleanup_(error_clear) Error refusal = {};
        _cleanup_free_ char *url = passwords_mask_address(tab->set, tab->surface->top->url);
        int index = 0;

        for (const Tab *other = TAILQ_FIRST(&tab->set->tabs); other && other != tab;
             other = TAILQ_NEXT(other, set_link))
                index++;
        return json_pack("{ss si ss ss sb so* so*}", "id", tab->id, "index", index, "url", url, "title",
                         tab->title ?: "", "current", tab == tab->set->current, "dialog", tab_describe_dialog(tab),
                         "refused", json_text(is_refused(tab, &refusal) ? refusal.message : nullptr));
}

int tab_act(Request *request, Tab *tab, Future *future, json_t **ret) {
        request->status = ACTION_UNKNOWN;
        tab->watch.settled = false;

        int r = future_await(request, future, "the page to take the action", ret);
        if (r >= 0)
                request->status = ACTION_COMPLETED;
        return r;
}
