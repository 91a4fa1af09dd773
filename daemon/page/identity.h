#pragma once

/* Judges whether an element still stands for the same thing. In doubt the answer is no. */

#include "base/text.h"

typedef struct Identity {
        const char *role, *name;
        const char *surroundings; /* as surroundings.js gives them */
        uint64_t place;           /* a hash of the document's address */
} Identity;

/* How much of a text is disregarded. */
typedef enum Leniency {
        LENIENCY_COUNTERS, /* what ticks, and small numbers that stand alone beside words */
        LENIENCY_TICKING,
        LENIENCY_NONE,
} Leniency;

/* All the elements that a document had, which show what it takes to tell one from its like. */
typedef struct Crowd {
        char **keys[LENIENCY_NONE];
        const Identity **members;
        size_t n;
} Crowd;

/* The identity must stay as it is while the crowd is in use. */
void crowd_add(Crowd *crowd, const Identity *identity);
void crowd_clear(Crowd *crowd);

bool identity_is_equal(const Identity *a, const Identity *b);

/* For one and the same node. The crowd includes the old identity. */
bool identity_is_same(Crowd *crowd, const Identity *old, const Identity *new);
/* A row that begins as it did may have a new status, or be a like record that has pushed the old one on. It is the
 * latter if the old one now stands elsewhere, which only a walk can show. */
bool identity_row_differs(const Identity *old, const Identity *new);
bool identity_has_moved(Crowd *before, Crowd *after, const Identity *old, const Identity *new);

/* Whether a node that was just pressed may have taken the new name as a toggle does, and not as another record's. */
bool identity_is_renamed(Crowd *crowd, const Identity *old, const Identity *new);

/* For what was just acted on: whether only the text nearby has answered, or, for a field, a heading echoes it. */
bool identity_is_echoed(const Identity *old, const Identity *new);

/* For another node that may replace one: equal for those that agree in all that the leniency leaves. */
uint64_t identity_hash(const Identity *identity, Leniency leniency);
