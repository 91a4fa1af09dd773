/* console and network: reading the task's journal. */

#include "page/journal.h"

#include "base/redact.h"
#include "commands/handlers.h"
#include "commands/output.h"
#include "page/exchange.h"
#include "page/expect.h"
#include "page/mask.h"
#include "page/passwords.h"

/* For a body that is still arriving, or that a busy page is slow to hand over. */
#define BODY_WAIT (5 * SEC)
#define HAR_BODIES_MAX ((size_t) 32 * 1024 * 1024)

/* Takes the value. The configuration's secrets are never revealed, nor left for a cut to split. */
static json_t *present(const Request *request, const TabSet *set, json_t *value) {
        _cleanup_json_ json_t *plain = redact_json(value);

        if (json_get_bool(request->params, "reveal"))
                return TAKE_PTR(plain);
        plain = passwords_mask_json(set, plain);
        return mask_json(plain, set->journal->passwords);
}

static bool is_in_scope(const json_t *params, json_int_t id, const json_t *record) {
        const char *tab_id = json_get_string(params, "tabId");

        return id > json_get_integer(params, "since") && (!tab_id || streq(tab_id, json_get_string(record, "tabId")));
}

/* Replies with the latest of those found, and says how many others there were. Of all that were ever recorded, the
 * journal still has n_kept. */
static void reply_list(Request *request, const TabSet *set, const char *key, const json_t *found, json_int_t last,
                       json_int_t n_kept) {
        json_int_t n = (json_int_t) json_array_size(found), omitted = n - json_get_integer(request->params, "limit");
        json_int_t dropped = last - n_kept - json_get_integer(request->params, "since");
        json_t *list = json_array();

        for (json_int_t i = MAX(omitted, 0); i < n; i++)
                json_array_append_new(list, present(request, set, json_incref(json_array_get(found, i))));
        json_object_set_new(request->data, key, list);
        json_set_integer(request->data, "last", last);
        if (omitted > 0)
                json_set_integer(request->data, "omitted", omitted);
        if (dropped > 0)
                json_set_integer(request->data, "dropped", dropped);
}

static int rank_of(const json_t *object) {
        return strv_index(STRV("debug", "log", "info", "warning", "error"), json_get_text(object, "level"));
}

int command_console(Request *request, Task *task) {
        const Journal *journal = task->tabs->journal;
        const json_t *params = request->params;
        _cleanup_json_ json_t *found = json_array();

        JSON_FOREACH(message, journal->messages)
                if (is_in_scope(params, json_get_integer(message, "id"), message) &&
                    rank_of(message) >= rank_of(params) &&
                    pattern_matches(json_get_text(params, "find"), json_get_text(message, "text")))
                        json_array_append(found, message);
        reply_list(request, task->tabs, "entries", found, journal->n_messages,
                   (json_int_t) json_array_size(journal->messages));
        return 0;
}

static bool has_type(const json_t *facts, json_t *types) {
        JSON_FOREACH(type, types)
                if (json_equal(type, json_object_get(facts, "type")))
                        return true;
        return json_array_size(types) == 0;
}

static bool is_wanted(const json_t *params, const Exchange *exchange) {
        const json_t *facts = exchange->facts;
        const char *method = json_get_string(params, "method");
        json_int_t status = json_get_integer(facts, "status");

        return is_in_scope(params, exchange->number, facts) && has_type(facts, json_object_get(params, "types")) &&
               pattern_matches(json_get_text(params, "url"), json_get_text(facts, "url")) &&
               (!method || strcasecmp(method, json_get_text(facts, "method")) == 0) &&
               (json_get_integer(params, "status") ?: status) == status &&
               (!json_get_bool(params, "failed") || status >= 400 || json_object_get(facts, "failure"));
}

static int list_requests(Request *request, const TabSet *set) {
        const Journal *journal = set->journal;
        _cleanup_json_ json_t *found = json_array();
        const Exchange *exchange;
        json_int_t n_kept = 0;

        TAILQ_FOREACH(exchange, &journal->exchanges, link) {
                n_kept++;
                if (is_wanted(request->params, exchange))
                        json_array_append_new(found, exchange_summarize(exchange));
        }
        reply_list(request, set, "requests", found, journal->n_exchanges, n_kept);
        return 0;
}

/* A body that the browser no longer has is left out. */
static int add_body(Request *request, json_t *description, Future *body, bool posted, usec_t until) {
        int r = future_wait_until(request, body, until, "a request's body");

        if (r == -ERROR_STALE_ELEMENT)
                request_recover(request);
        else if (r < 0)
                return r;
        exchange_add_body(description, body->value, posted);
        return 0;
}

static int describe(Request *request, TabSet *set, const Exchange *exchange, usec_t until, json_t **ret) {
        _cleanup_json_ json_t *description = exchange_describe(exchange);
        _cleanup_future_ Future *posted = journal_read_body(set->journal, exchange, true);
        _cleanup_future_ Future *received = journal_read_body(set->journal, exchange, false);

        int r = add_body(request, description, posted, true, until);
        if (r >= 0)
                r = add_body(request, description, received, false, until);
        if (r < 0)
                return r;
        *ret = present(request, set, TAKE_PTR(description));
        return 0;
}

static void cut_body(json_t *description, const char *key, size_t n_chars) {
        bool cut;
        _cleanup_json_ json_t *start = redact_prefix(json_get_text(description, key), n_chars, &cut);

        if (n_chars == 0 || !cut)
                return;
        json_object_set(description, key, start);
        json_set_bool(description, "truncated", true);
}

static int show_request(Request *request, TabSet *set, json_int_t number) {
        const Exchange *exchange = journal_find(set->journal, number);
        _cleanup_json_ json_t *description = nullptr;

        if (!exchange)
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "There is no request %lld, or it has made room for later ones. List them with "
                                    "network.",
                                    number);

        int r = describe(request, set, exchange, request_bound(request, now() + BODY_WAIT), &description);
        if (r < 0)
                return r;
        STRV_FOREACH(key, STRV("requestBody", "responseBody"))
                cut_body(description, key, json_get_integer(request->params, "maxChars"));
        json_object_update(request->data, description);
        return 0;
}

static json_int_t find_answered(const json_t *params, const Journal *journal) {
        json_int_t after = json_object_get(params, "since") ? 0 : journal->before_action;
        const Exchange *exchange;

        TAILQ_FOREACH(exchange, &journal->exchanges, link)
                if (exchange->number > after && is_wanted(params, exchange) &&
                    (json_object_get(exchange->facts, "status") || exchange_has_ended(exchange)))
                        return exchange->number;
        return 0;
}

static int await_response(Request *request, TabSet *set) {
        Journal *journal = set->journal;
        const Exchange *exchange;
        json_int_t number;
        int r = 1;

        while (!(number = find_answered(request->params, journal))) {
                r = request_wait(request, &journal->changed, FOREVER, "a response that matches");
                if (r < 0)
                        return r;
        }

        usec_t until = request_bound(request, now() + BODY_WAIT);
        while (r > 0 && (exchange = journal_find(journal, number)) && !exchange_has_ended(exchange))
                r = request_wait(request, &journal->changed, until, "the end of the response");
        return r < 0 ? r : show_request(request, set, number);
}

static int export_har(Request *request, TabSet *set) {
        _cleanup_json_ json_t *numbers = json_array(), *descriptions = json_array();
        usec_t until = request_bound(request, now() + BODY_WAIT);
        const Exchange *exchange;
        size_t size = 0;

        TAILQ_FOREACH(exchange, &set->journal->exchanges, link)
                if (is_wanted(request->params, exchange))
                        json_array_append_new(numbers, json_integer(exchange->number));
        JSON_FOREACH(number, numbers) {
                json_t *description = nullptr;

                exchange = journal_find(set->journal, json_integer_value(number));
                int r = exchange ? describe(request, set, exchange, until, &description) : 0;
                if (r < 0)
                        return r;
                size += json_string_length(json_object_get(description, "responseBody"));
                json_array_append_new(descriptions, description);
                if (size > HAR_BODIES_MAX)
                        return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                            "The bodies come to more than 32 MB. Narrow the choice with url, types or "
                                            "since.");
        }

        _cleanup_json_ json_t *har = redact_json(har_make(descriptions));
        _cleanup_(text_clear) Text text = {};
        text_add_json(&text, har);
        json_set_integer(request->data, "count", (json_int_t) json_array_size(descriptions));
        return output_save(request, set->config, "network.har", text.data, text.length);
}

int command_network(Request *request, Task *task) {
        TabSet *set = task->tabs;
        json_int_t number = json_get_integer(request->params, "request");
        bool wait = json_get_bool(request->params, "wait");
        bool har = json_get_bool(request->params, "har") || json_object_get(request->params, "fd");

        if (!!number + wait + har > 1)
                return request_fail(request, ERROR_INVALID_PARAMS, "Give only one of request, wait and har.");
        if (har)
                return export_har(request, set);
        if (number)
                return show_request(request, set, number);
        return wait ? await_response(request, set) : list_requests(request, set);
}
