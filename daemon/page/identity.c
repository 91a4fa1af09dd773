/* An element's key is its role, its name and the fragments of its row, less what ticks. A row is identified by the
 * shortest start of the key that has words in it and that no other element shares. So the status in a later cell may
 * change, while a first cell that all rows have in common, or a time that is all that tells them apart, is not
 * taken for more or less than it is. */

#include "page/identity.h"

#include "page/ticking.h"

#define COUNTER_DIGITS_MAX 3

typedef enum Part {
        PART_ROW,
        PART_ABOVE,
        PART_NEAR,
        PART_CAPTION
} Part;

typedef struct Span {
        const char *start, *end;
} Span;

static Span part_of(const Identity *identity, Part part) {
        const char *start = identity->surroundings;

        for (Part i = 0; i < part; i++) {
                start = strchrnul(start, '\f');
                start += *start != '\0';
        }
        return (Span){ start, strchrnul(start, '\f') };
}

static bool has_letters(const char *start, const char *end) {
        for (const char *p = start; p < end; p++)
                if ((unsigned char) *p >= 0xc3 ? (unsigned char) *p != 0xe2 : (*p | 0x20) >= 'a' && (*p | 0x20) <= 'z')
                        return true; /* 0xe2 begins punctuation, arrows and other symbols */
        return false;
}

/* Each fragment that is left ends with \r. */
static void add_part(Text *key, const Identity *identity, Part part, Leniency leniency) {
        Span span = part_of(identity, part);
        bool drop_counters = leniency == LENIENCY_COUNTERS && (part != PART_ROW || has_letters(span.start, span.end));

        text_add(key, "");
        for (const char *p = span.start, *end; p < span.end; p = end + 1) {
                size_t before = key->length;

                end = memchr(p, '\r', span.end - p) ?: span.end;
                if (leniency == LENIENCY_NONE)
                        text_add_bytes(key, p, end - p);
                else if (!drop_counters || end - p > COUNTER_DIGITS_MAX ||
                         strspn(p, "0123456789-") < (size_t) (end - p))
                        text_add_steady(key, p, end - p);
                if (key->length > before)
                        text_add(key, "\r");
        }
}

static void add_head(Text *key, const Identity *identity, Leniency leniency) {
        text_add(key, identity->role);
        text_add(key, "\t");
        if (leniency == LENIENCY_NONE)
                text_add(key, identity->name);
        else
                text_add_steady(key, identity->name, strlen(identity->name));
        text_add(key, "\f");
}

static char *key_of(const Identity *identity, Leniency leniency) {
        Text key = {};

        add_head(&key, identity, leniency);
        add_part(&key, identity, PART_ROW, leniency);
        return text_take(&key);
}

static bool parts_agree(const Identity *a, const Identity *b, Part part, Leniency leniency) {
        _cleanup_(text_clear) Text left = {};
        _cleanup_(text_clear) Text right = {};

        add_part(&left, a, part, leniency);
        add_part(&right, b, part, leniency);
        return streq(left.data, right.data);
}

void crowd_add(Crowd *crowd, const Identity *identity) {
        *ARRAY_APPEND(crowd->members, crowd->n) = identity;
}

void crowd_clear(Crowd *crowd) {
        for (Leniency leniency = 0; leniency < LENIENCY_NONE; leniency++) {
                for (size_t i = 0; crowd->keys[leniency] && i < crowd->n; i++)
                        free(crowd->keys[leniency][i]);
                free(crowd->keys[leniency]);
        }
        free(crowd->members);
        *crowd = (Crowd){};
}

static int compare_keys(const void *a, const void *b) {
        return strcmp(*(char *const *) a, *(char *const *) b);
}

static char **sorted_keys(Crowd *crowd, Leniency leniency) {
        if (!crowd->keys[leniency]) {
                crowd->keys[leniency] = xcalloc(crowd->n, sizeof(char *));
                for (size_t i = 0; i < crowd->n; i++)
                        crowd->keys[leniency][i] = key_of(crowd->members[i], leniency);
                qsort(crowd->keys[leniency], crowd->n, sizeof(char *), compare_keys);
        }
        return crowd->keys[leniency];
}

static size_t common_length(const char *a, const char *b) {
        size_t n = 0;

        while (a[n] && a[n] == b[n])
                n++;
        return n;
}

/* How much of a member's key identifies it, or 0 if another member has the very same. */
static size_t identifying_length(Crowd *crowd, const char *key, Leniency leniency) {
        char **keys = sorted_keys(crowd, leniency),
             **found = bsearch(&key, keys, crowd->n, sizeof(char *), compare_keys);
        size_t shared = 0;

        if (!found)
                return 0;
        /* In sorted order, those that share the most are next to it. */
        for (char **other = found > keys ? found - 1 : found; other <= found + 1 && other < keys + crowd->n; other++)
                if (other != found) {
                        if (strcmp(*other, key) == 0)
                                return 0;
                        shared = MAX(shared, common_length(*other, key));
                }

        const char *row = strrchr(key, '\f') + 1, *end = row; /* a name may hold one too, but no row */
        while (*end && (end <= key + shared || !has_letters(row, end)))
                end = strchr(end, '\r') + 1;
        /* Where the whole key is needed, so is its end. */
        return end - key + (end == row || end <= key + shared);
}

static bool rows_agree(Crowd *crowd, const Identity *old, const Identity *new) {
        if (streq(old->name, new->name) && parts_agree(old, new, PART_ROW, LENIENCY_NONE))
                return true;
        for (Leniency leniency = 0; leniency < LENIENCY_NONE; leniency++) {
                _cleanup_free_ char *old_key = key_of(old, leniency), *new_key = key_of(new, leniency);
                size_t length = identifying_length(crowd, old_key, leniency);

                if (length > 0)
                        return strncmp(old_key, new_key, length) == 0;
        }
        return false;
}

bool identity_is_equal(const Identity *a, const Identity *b) {
        return a->place == b->place && streq(a->name, b->name) && streq(a->surroundings, b->surroundings) &&
               streq(a->role, b->role);
}

/* A message may have appeared before it. */
static bool keeps_caption(const Identity *old, const Identity *new) {
        _cleanup_(text_clear) Text caption = {}, near = {};

        text_add(&caption, "\r");
        text_add(&near, "\r");
        add_part(&caption, old, PART_CAPTION, LENIENCY_COUNTERS);
        add_part(&near, new, PART_NEAR, LENIENCY_COUNTERS);
        return strstr(near.data, caption.data);
}

/* Text that is merely near changes all the time, as a status does. With a new address it is another record's. */
bool identity_is_same(Crowd *crowd, const Identity *old, const Identity *new) {
        bool moved = old->place != new->place;

        return streq(old->role, new->role) && keeps_caption(old, new) &&
               parts_agree(old, new, PART_ABOVE, moved ? LENIENCY_TICKING : LENIENCY_COUNTERS) &&
               (!moved || parts_agree(old, new, PART_NEAR, LENIENCY_TICKING)) && rows_agree(crowd, old, new);
}

bool identity_is_echoed(const Identity *old, const Identity *new) {
        bool field = STR_IN_SET(old->role, "textbox", "searchbox", "combobox", "spinbutton");

        return old->place == new->place && streq(old->role, new->role) && streq(old->name, new->name) &&
               parts_agree(old, new, PART_ROW, LENIENCY_NONE) &&
               (field || parts_agree(old, new, PART_ABOVE, LENIENCY_NONE));
}

bool identity_row_differs(const Identity *old, const Identity *new) {
        return !parts_agree(old, new, PART_ROW, LENIENCY_COUNTERS);
}

bool identity_has_moved(Crowd *before, Crowd *after, const Identity *old, const Identity *new) {
        for (Leniency leniency = 0; leniency < LENIENCY_NONE; leniency++) {
                _cleanup_free_ char *key = key_of(old, leniency);

                if (!parts_agree(old, new, PART_ROW, leniency) && identifying_length(before, key, leniency) > 0 &&
                    bsearch(&key, sorted_keys(after, leniency), after->n, sizeof(char *), compare_keys))
                        return true;
        }
        return false;
}

bool identity_is_renamed(Crowd *crowd, const Identity *old, const Identity *new) {
        Identity unrenamed = *new;
        size_t verb = strcspn(old->name, " ") + 1;
        Span row = part_of(old, PART_ROW);

        unrenamed.name = old->name;
        if (!identity_is_same(crowd, old, &unrenamed))
                return false;
        /* "Remove alpha" that now reads "Remove beta" has moved on, as has whatever took a neighbour's name. */
        for (size_t i = 0; i < crowd->n; i++) {
                const Identity *other = crowd->members[i];

                if (other == old || !streq(other->role, old->role) || streq(other->name, old->name))
                        continue;
                if (streq(other->name, new->name) &&
                    (row.start == row.end || parts_agree(old, other, PART_ROW, LENIENCY_NONE)))
                        return false;
                if (strncmp(old->name, new->name, verb) == 0 && strncmp(old->name, other->name, verb) == 0)
                        return false;
        }
        return true;
}

uint64_t identity_hash(const Identity *identity, Leniency leniency) {
        _cleanup_(text_clear) Text key = {};

        add_head(&key, identity, leniency);
        for (Part part = PART_ROW; part <= PART_NEAR; part++) {
                add_part(&key, identity, part, leniency);
                text_add(&key, "\f");
        }
        return hash_bytes(key.data, key.length) ^ identity->place;
}
