#include "page/refs.h"

/* Refs that no walk shows are kept in case their nodes return, until there are this many. */
#define UNSEEN_MAX 20000
/* After the walk of a part, most of those are merely elsewhere on the page. */
#define ELSEWHERE_MAX 200'000
/* No honest page script gets this far. */
#define NODE_MAX (1U << 26)

struct RefTable {
        unsigned last_number;
        unsigned pressed, acted_on;
        TAILQ_HEAD(, RefDocument) documents;
};

RefTable *ref_table_new() {
        RefTable *table = NEW(RefTable);

        TAILQ_INIT(&table->documents);
        return table;
}

static void ref_free(Ref *ref) {
        free(ref->strings);
        free(ref->former_name);
        free(ref);
}

static void document_free(RefTable *table, RefDocument *document) {
        TAILQ_REMOVE(&table->documents, document, link);
        for (size_t i = 0; i < document->n_refs; i++)
                ref_free(document->refs[i]);
        free(document->refs);
        free(document->by_node);
        future_unref(document->unanswered);
        frame_unref(document->frame);
        free(document);
}

void ref_table_free(RefTable *table) {
        TAILQ_FOREACH_SAFE(document, &table->documents, link)
                document_free(table, document);
        free(table);
}

static void drop_gone_documents(RefTable *table) {
        TAILQ_FOREACH_SAFE(document, &table->documents, link)
                if (document->serial != document->frame->document)
                        document_free(table, document);
}

RefDocument *ref_table_document(RefTable *table, Frame *frame) {
        RefDocument *document;

        drop_gone_documents(table);
        TAILQ_FOREACH(document, &table->documents, link)
                if (document->frame == frame)
                        return document;

        document = NEW(RefDocument);
        document->frame = frame_ref(frame);
        document->serial = frame->document;
        TAILQ_INSERT_TAIL(&table->documents, document, link);
        return document;
}

static int compare_number(const void *number, const void *ref) {
        unsigned a = *(const unsigned *) number, b = (*(Ref *const *) ref)->number;

        return (a > b) - (a < b);
}

Ref *ref_document_find(const RefDocument *document, unsigned number) {
        Ref **found = document->n_refs
                              ? bsearch(&number, document->refs, document->n_refs, sizeof(Ref *), compare_number)
                              : nullptr;

        return found ? *found : nullptr;
}

int ref_table_find(Request *request, RefTable *table, const char *text, Ref **ret) {
        const char *digits = startswith(text + (text[0] == '@'), "e");
        unsigned long number =
                digits && digits[strspn(digits, "0123456789")] == '\0' ? strtoul(digits, nullptr, 10) : 0;
        RefDocument *document;

        if (number == 0) {
                _cleanup_free_ char *quoted = quote(text);
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "%s is not a ref. Refs look like e12; take one from a snapshot.", quoted);
        }
        if (number > table->last_number)
                return request_fail(request, ERROR_ELEMENT_NOT_FOUND,
                                    "No snapshot of this task has shown e%lu. Take a snapshot.", number);

        drop_gone_documents(table);
        TAILQ_FOREACH(document, &table->documents, link) {
                Ref *ref = ref_document_find(document, number);

                if (ref && ref->retired)
                        return request_fail(request, ERROR_STALE_ELEMENT,
                                            "e%lu now stands for something else. Take a new snapshot.", number);
                if (ref) {
                        *ret = ref;
                        return 0;
                }
        }
        return request_fail(request, ERROR_STALE_ELEMENT,
                            "e%lu is from a page that is no longer there. Take a new snapshot.", number);
}

static void set_identity(Ref *ref, const Identity *identity) {
        char *strings = xmalloc(strlen(identity->role) + strlen(identity->name) + strlen(identity->surroundings) + 3);
        char *name = stpcpy(strings, identity->role) + 1, *surroundings = stpcpy(name, identity->name) + 1;

        stpcpy(surroundings, identity->surroundings);
        free(ref->strings);
        ref->strings = strings;
        ref->identity = (Identity){ strings, name, surroundings, identity->place };
}

static void unbind(Ref *ref) {
        if (ref_of_node(ref->document, ref->node) == ref)
                ref->document->by_node[ref->node] = nullptr;
}

/* Where several refs have come to mean one node, snapshots show the one that they showed last. */
void ref_rebind(Ref *ref, unsigned node, const Identity *identity) {
        RefDocument *document = ref->document;

        if (node >= NODE_MAX)
                return;
        unbind(ref);
        while (document->n_nodes <= node)
                ARRAY_APPEND(document->by_node, document->n_nodes);
        if (!document->by_node[node] || document->by_node[node]->seen_in < ref->seen_in)
                document->by_node[node] = ref;
        ref->node = node;
        ref->horizon = MAX(ref->horizon, node);
        set_identity(ref, identity);
}

static Ref *ref_new(RefTable *table, RefDocument *document, unsigned node, const Identity *identity) {
        Ref *ref = *ARRAY_APPEND(document->refs, document->n_refs) = NEW(Ref);

        ref->number = ++table->last_number;
        ref->document = document;
        ref_rebind(ref, MIN(node, NODE_MAX - 1), identity);
        return ref;
}

/* The crowd is gathered when the first difference shows, and no identity changes until all are judged. */
static bool judge(const RefTable *table, Crowd *crowd, Ref *ref, const Identity *identity) {
        const RefDocument *document = ref->document;
        Identity returned = *identity;

        if (identity_is_equal(&ref->identity, identity) ||
            (ref->number == table->acted_on && identity_is_echoed(&ref->identity, identity)))
                return true;
        if (crowd->n == 0)
                for (size_t i = 0; i < document->n_refs; i++) {
                        const Ref *other = document->refs[i];

                        if (other == ref || (!other->retired && other->seen_in >= ref->seen_in &&
                                             ref_of_node(document, other->node) == other))
                                crowd_add(crowd, &other->identity);
                }

        if (streq(identity->name, ref->former_name))
                returned.name = ref->identity.name;
        if (!identity_is_same(crowd, &ref->identity, &returned) &&
            !(ref->number == table->pressed && identity_is_renamed(crowd, &ref->identity, identity)))
                return false;
        if (!streq(identity->name, ref->identity.name) && (ref->former_name || ref->number == table->pressed))
                replace_string(&ref->former_name, ref->identity.name);
        return true;
}

static void conclude(Ref *ref, const Identity *identity, bool same) {
        if (!same) {
                ref->retired = true;
                unbind(ref);
        } else if (!identity_is_equal(&ref->identity, identity))
                set_identity(ref, identity);
}

bool ref_confirm(RefTable *table, Ref *ref, const Identity *identity) {
        _cleanup_(crowd_clear) Crowd crowd = {};
        bool same = judge(table, &crowd, ref, identity);

        conclude(ref, identity, same);
        if (table->acted_on == ref->number)
                table->acted_on = 0;
        return same;
}

void ref_table_set_pressed(RefTable *table, unsigned number) {
        table->pressed = table->acted_on = number;
}

void ref_table_set_acted_on(RefTable *table, unsigned number) {
        table->acted_on = number;
}

static void drop_unseen(RefDocument *document) {
        Ref **refs = TAKE_PTR(document->refs);

        for (size_t i = 0, n = TAKE(document->n_refs, 0); i < n; i++)
                if (refs[i]->seen_in == document->n_walks)
                        *ARRAY_APPEND(document->refs, document->n_refs) = refs[i];
                else {
                        unbind(refs[i]);
                        ref_free(refs[i]);
                }
        free(refs);
}

void ref_table_assign(RefTable *table, RefDocument *document, Node *nodes, size_t n, uint64_t place, bool whole) {
        _cleanup_(crowd_clear) Crowd crowd = {};
        _cleanup_(crowd_clear) Crowd walked = {};
        _cleanup_free_ Identity *identities = xcalloc(n, sizeof(Identity));
        _cleanup_free_ bool *same = xcalloc(n, sizeof(bool));
        unsigned horizon = document->n_nodes > 0 ? document->n_nodes - 1 : 0;

        for (size_t i = 0; i < n; i++)
                if (nodes[i].operable) {
                        identities[i] = node_identity(&nodes[i], place);
                        crowd_add(&walked, &identities[i]);
                }

        for (size_t i = 0; i < n; i++) {
                Ref *ref = nodes[i].operable ? ref_of_node(document, nodes[i].number) : nullptr;

                same[i] = ref && (identity_is_equal(&ref->identity, &identities[i]) ||
                                  (judge(table, &crowd, ref, &identities[i]) &&
                                   !identity_has_moved(&crowd, &walked, &ref->identity, &identities[i])));
                horizon = MAX(horizon, nodes[i].number);
        }

        document->n_walks++;
        for (size_t i = 0; i < n; i++) {
                if (!nodes[i].operable)
                        continue;

                Ref *ref = ref_of_node(document, nodes[i].number);
                if (ref)
                        conclude(ref, &identities[i], same[i]);
                if (!ref || ref->retired)
                        ref = ref_new(table, document, nodes[i].number, &identities[i]);
                ref->seen_in = document->n_walks;
                ref->horizon = horizon;
                nodes[i].ref = ref->number;
        }
        if (ref_document_find(document, table->acted_on))
                table->acted_on = 0;
        if (document->n_refs > n + (whole ? UNSEEN_MAX : ELSEWHERE_MAX))
                drop_unseen(document);
}
