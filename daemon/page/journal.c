#include "page/journal.h"

#include "base/redact.h"

#define MESSAGES_MAX 1000
#define MESSAGE_CHARS_MAX 2000
#define EXCHANGES_MAX 1000
#define URL_CHARS_MAX 4000
#define EARLY_MAX 64
#define PASSWORDS_MAX 16
/* A shorter one would be found all over. */
#define PASSWORD_BYTES_MIN 4
#define PASSWORD_BYTES_MAX 256
#define WEIGHT_MAX ((size_t) 16 * 1024 * 1024)
/* What a JSON value takes beyond its text, roughly. */
#define VALUE_WEIGHT 100

Journal *journal_new(Engine *engine) {
        Journal *journal = NEW(Journal);

        journal->engine = engine;
        journal->messages = json_array();
        journal->early = json_object();
        journal->passwords = json_object();
        TAILQ_INIT(&journal->exchanges);
        return journal;
}

static void drop(Journal *journal, Exchange *exchange) {
        TAILQ_REMOVE(&journal->exchanges, exchange, link);
        future_unref(exchange->bodies[0]);
        future_unref(exchange->bodies[1]);
        json_decref(exchange->facts);
        free(exchange->id);
        free(exchange);
}

void journal_free(Journal *journal) {
        TAILQ_FOREACH_SAFE(exchange, &journal->exchanges, link)
                drop(journal, exchange);
        json_decref(journal->messages);
        json_decref(journal->early);
        json_decref(journal->passwords);
        free(journal);
}

void journal_note_password(Journal *journal, const char *text) {
        if (strlen(text) >= PASSWORD_BYTES_MIN && strlen(text) <= PASSWORD_BYTES_MAX)
                json_set_bounded(journal->passwords, text, json_true(), PASSWORDS_MAX);
}

static void shorten(json_t *object, const char *key, size_t n_chars) {
        bool cut;
        _cleanup_json_ json_t *start = redact_prefix(json_get_text(object, key), n_chars, &cut);

        if (json_object_get(object, key)) /* also if it is short, or a filter could guess at a secret */
                json_object_set_new(object, key, json_sprintf("%s%s", json_string_value(start), cut ? "…" : ""));
}

void journal_add_message(Journal *journal, const char *tab_id, json_t *record) {
        json_t *message = json_pack("{sI ss}", "id", ++journal->n_messages, "tabId", tab_id);

        json_object_update(message, record);
        shorten(message, "text", MESSAGE_CHARS_MAX);
        shorten(message, "stack", MESSAGE_CHARS_MAX);
        if (json_array_size(journal->messages) == MESSAGES_MAX)
                json_array_remove(journal->messages, 0);
        json_array_append_new(journal->messages, message);
}

static size_t weigh(json_t *value) {
        size_t weight = VALUE_WEIGHT + json_string_length(value);
        const char *key;
        json_t *member;

        json_object_foreach(value, key, member)
                weight += strlen(key) + weigh(member);
        return weight;
}

static size_t weigh_body(const Future *body) {
        return body ? json_string_length(json_object_get(body->value, "text")) : 0;
}

/* Bodies arrive unannounced, so the sum is taken anew. */
static void trim(Journal *journal) {
        size_t weight = 0, n = 0;

        for (Exchange *exchange = TAILQ_LAST(&journal->exchanges, ExchangeList), *older; exchange; exchange = older) {
                older = TAILQ_PREV(exchange, ExchangeList, link);
                weight += exchange->weight + weigh_body(exchange->bodies[0]) + weigh_body(exchange->bodies[1]);
                if (++n > EXCHANGES_MAX || weight > WEIGHT_MAX)
                        drop(journal, exchange);
        }
}

static Exchange *find_latest(const Journal *journal, const char *id) {
        Exchange *exchange;

        TAILQ_FOREACH_REVERSE(exchange, &journal->exchanges, ExchangeList, link)
                if (streq(exchange->id, id))
                        break;
        return exchange;
}

static Exchange *find_lacking(const Journal *journal, const char *id, const char *key) {
        Exchange *exchange;

        TAILQ_FOREACH(exchange, &journal->exchanges, link)
                if (streq(exchange->id, id) && !json_object_get(exchange->facts, key))
                        break;
        return exchange;
}

static Exchange *begin(Journal *journal, const char *tab_id, const char *id) {
        Exchange *exchange = NEW(Exchange), *previous = find_latest(journal, id);

        if (previous)
                previous->redirected = true;
        exchange->number = ++journal->n_exchanges;
        exchange->id = xstrdup(id);
        exchange->facts = json_incref(json_object_get(journal->early, id)) ?: json_object();
        exchange->weight = weigh(exchange->facts);
        json_object_del(journal->early, id);
        json_set_string(exchange->facts, "tabId", tab_id);
        TAILQ_INSERT_TAIL(&journal->exchanges, exchange, link);
        return exchange;
}

static void keep_early(Journal *journal, const char *id, json_t *facts) {
        if (!json_object_get(journal->early, id))
                json_set_bounded(journal->early, id, json_object(), EARLY_MAX);
        json_object_update(json_object_get(journal->early, id), facts);
}

Future *journal_read_body(Journal *journal, const Exchange *exchange, bool posted) {
        const char *given = posted ? json_get_string(exchange->facts, "requestBody") : nullptr;
        bool exists = posted ? json_get_bool(exchange->facts, "hasBody")
                             : json_get_integer(exchange->facts, "status") / 100 != 3 && exchange_has_ended(exchange);

        if (exchange->bodies[posted]) {
                exchange->bodies[posted]->n_ref++;
                return exchange->bodies[posted];
        }
        if (!given && exists && !exchange->redirected)
                return journal->engine->ops->read_body(journal->engine, exchange->id, exchange->facts, posted);

        Future *future = future_new();
        future->value = given ? record_body(given, false) : nullptr;
        return future;
}

/* A browser drops these with the document, and unlike a script or an image they cannot be had again. */
static void copy_bodies(Journal *journal, Exchange *exchange) {
        if (!STR_IN_SET(json_get_string(exchange->facts, "type"), "xhr", "fetch"))
                return;
        for (size_t posted = 0; posted < ELEMENTSOF(exchange->bodies); posted++)
                if (!exchange->bodies[posted])
                        exchange->bodies[posted] = journal_read_body(journal, exchange, posted);
}

/* Chromium says that a fetch was aborted if its response has no body. */
static bool is_complete_without_body(const json_t *facts) {
        json_int_t status = json_get_integer(facts, "status");

        return status == 204 || status == 205 || (status > 0 && streq(json_get_string(facts, "method"), "HEAD"));
}

void journal_add_facts(Journal *journal, const char *tab_id, const char *id, json_t *facts) {
        const char *first = json_object_iter_key(json_object_iter(facts)), *url = json_get_string(facts, "url");
        bool from_wire = STR_IN_SET(first, "sent", "received");

        if (startswith(url, "data:"))
                return;

        Exchange *exchange = url         ? begin(journal, tab_id, id)
                             : from_wire ? find_lacking(journal, id, first)
                                         : find_latest(journal, id);
        if (!exchange) {
                if (from_wire)
                        keep_early(journal, id, facts);
                return;
        }

        if (url)
                shorten(facts, "url", URL_CHARS_MAX);
        json_object_update(exchange->facts, facts);
        if (is_complete_without_body(exchange->facts))
                json_object_del(exchange->facts, "failure");
        exchange->weight += weigh(facts);
        if (json_object_get(facts, "clockAtEnd"))
                copy_bodies(journal, exchange);
        if (url || json_object_get(facts, "clockAtEnd"))
                trim(journal);
        condition_signal(&journal->changed);
}

Exchange *journal_find(const Journal *journal, json_int_t number) {
        Exchange *exchange;

        TAILQ_FOREACH(exchange, &journal->exchanges, link)
                if (exchange->number == number)
                        break;
        return exchange;
}
