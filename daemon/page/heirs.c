#include "page/heirs.h"

#include <limits.h>

/* A ref as it was last seen, or a node of the new walk, which sorts last. */
typedef struct Entry {
        uint64_t hash;
        unsigned walk;
        const Ref *ref;
        const Node *node;
        bool orphan; /* a ref whose node the new walk does not show, and which has no heir yet */
} Entry;

static int compare_entries(const void *left, const void *right) {
        const Entry *a = left, *b = right;

        return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash)
                                  : (a->walk > b->walk) - (a->walk < b->walk);
}

static bool is_alone(const Entry *entries, size_t n, size_t i) {
        return (i == 0 || compare_entries(&entries[i - 1], &entries[i]) != 0) &&
               (i + 1 == n || compare_entries(&entries[i + 1], &entries[i]) != 0);
}

static void match(Entry *entries, size_t n, Heir **heirs, size_t *n_heirs) {
        qsort(entries, n, sizeof(Entry), compare_entries);
        for (size_t i = 0; i < n; i++) {
                if (!entries[i].node || !is_alone(entries, n, i))
                        continue;
                for (size_t j = i; j-- > 0 && entries[j].hash == entries[i].hash;)
                        if (entries[j].orphan && is_alone(entries, n, j) &&
                            entries[i].node->number > entries[j].ref->horizon) {
                                *ARRAY_APPEND(*heirs, *n_heirs) =
                                        (Heir){ entries[j].ref->number, entries[j].ref->node, entries[i].node };
                                entries[j].orphan = false;
                        }
        }
}

/* A cheap filter: all that could be taken for an orphan begins like it. */
static uint8_t bucket_of(const char *role, const char *name) {
        size_t letters = 0;

        while (letters < 3 && (name[letters] | 0x20) >= 'a' && (name[letters] | 0x20) <= 'z')
                letters++;
        return hash_bytes(role, strlen(role)) ^ hash_bytes(name, letters);
}

static size_t gather(const RefDocument *document, const Node *nodes, size_t n, Entry *entries) {
        _cleanup_free_ bool *shown = xcalloc(document->n_nodes, sizeof(bool));
        bool wanted[UINT8_MAX + 1] = {};
        unsigned newest = 0;
        size_t n_entries = 0;

        for (const Node *node = nodes; node < nodes + n; node++) {
                newest = MAX(newest, node->operable ? node->number : 0);
                if (node->number < document->n_nodes)
                        shown[node->number] = true;
        }
        for (Ref **ref = document->refs; ref < document->refs + document->n_refs; ref++)
                if (!(*ref)->retired && !shown[(*ref)->node] && (*ref)->horizon < newest)
                        wanted[bucket_of((*ref)->identity.role, (*ref)->identity.name)] = true;

        for (Ref **ref = document->refs; ref < document->refs + document->n_refs; ref++)
                if (!(*ref)->retired && wanted[bucket_of((*ref)->identity.role, (*ref)->identity.name)])
                        entries[n_entries++] =
                                (Entry){ .walk = (*ref)->seen_in, .ref = *ref, .orphan = !shown[(*ref)->node] };
        for (const Node *node = nodes; node < nodes + n; node++)
                if (node->operable && wanted[bucket_of(node->role, node->name)])
                        entries[n_entries++] = (Entry){ .walk = UINT_MAX, .node = node };
        return n_entries;
}

Heir *heirs_find(const RefDocument *document, const Node *nodes, size_t n, uint64_t place, size_t *ret_n) {
        static const Leniency strictest_first[] = { LENIENCY_NONE, LENIENCY_TICKING, LENIENCY_COUNTERS };
        Heir *heirs = nullptr;

        *ret_n = 0;
        if (document->n_refs == 0 || n == 0)
                return nullptr;

        _cleanup_free_ Entry *entries = xreallocarray(nullptr, document->n_refs + n, sizeof(Entry));
        size_t n_entries = gather(document, nodes, n, entries);
        for (size_t i = 0; i < ELEMENTSOF(strictest_first); i++) {
                for (Entry *entry = entries; entry < entries + n_entries; entry++) {
                        Identity identity = entry->ref ? entry->ref->identity : node_identity(entry->node, place);

                        entry->hash = identity_hash(&identity, strictest_first[i]);
                }
                match(entries, n_entries, &heirs, ret_n);
        }
        return heirs;
}
