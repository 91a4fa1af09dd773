#pragma once

/* What the tabs of one task have logged and requested. It keeps the latest, within a count and a size. */

#include "engine/engine.h"

/* One request, or one hop of a redirect. */
typedef struct Exchange {
        json_int_t number;
        char *id;      /* the engine's */
        json_t *facts; /* as in engine/record.h, and tabId */
        size_t weight;
        bool redirected;
        Future *bodies[2]; /* of the response and of the request; nullptr unless asked for */
        TAILQ_ENTRY(Exchange) link;
} Exchange;

typedef struct Journal {
        Engine *engine;
        json_t *messages; /* records as in engine/record.h, with id and tabId */
        json_int_t n_messages;
        TAILQ_HEAD(ExchangeList, Exchange) exchanges;
        json_int_t n_exchanges;
        json_int_t before_action; /* n_exchanges when the latest act began */
        json_t *early;            /* by id, facts that came before their request */
        json_t *passwords;        /* the latest that were typed, as keys */
        Condition changed;
} Journal;

/* The engine must outlive it. */
Journal *journal_new(Engine *engine);
void journal_free(Journal *journal);

void journal_note_password(Journal *journal, const char *text);
void journal_add_message(Journal *journal, const char *tab_id, json_t *record);
void journal_add_facts(Journal *journal, const char *tab_id, const char *id, json_t *facts);

/* The result is valid until the next wait. */
Exchange *journal_find(const Journal *journal, json_int_t number);

/* The copy of a body, or else the browser's. The value is as for read_body(). */
Future *journal_read_body(Journal *journal, const Exchange *exchange, bool posted);

static inline bool exchange_has_ended(const Exchange *exchange) {
        return json_object_get(exchange->facts, "clockAtEnd");
}
