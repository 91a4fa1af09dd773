#pragma once

/* The refs of one task. A ref is bound to a node of one document, and to what that node stood for when the task last
 * saw it. Its number is never given out again. */

#include "page/identity.h"
#include "page/outline.h"
#include "page/tab.h"

typedef struct RefDocument RefDocument;

typedef struct Ref {
        unsigned number;
        unsigned node;
        RefDocument *document;
        Identity identity;
        char *strings;     /* that the identity points into */
        char *former_name; /* of a toggle, which may return to it */
        bool retired;      /* its node came to stand for something else */
        unsigned seen_in;  /* the latest walk that showed it */
        unsigned horizon;  /* the newest node of that walk; a replacement must be newer */
} Ref;

struct RefDocument {
        Frame *frame;
        uint64_t serial;
        Ref **refs; /* by rising number */
        size_t n_refs;
        Ref **by_node;
        size_t n_nodes;
        unsigned n_walks;
        Future *unanswered; /* a walk that the frame has kept us waiting for */
        bool painted;       /* see paint.h */
        TAILQ_ENTRY(RefDocument) link;
};

RefTable *ref_table_new();
void ref_table_free(RefTable *table);

/* The refs of the frame's present document. Those of documents that are gone are freed on the way, so nothing from
 * this table may be held across a wait. */
RefDocument *ref_table_document(RefTable *table, Frame *frame);

/* Fails unless the ref is of a present document, and has not been retired. */
int ref_table_find(Request *request, RefTable *table, const char *text, Ref **ret);

/* Whether the ref's node, as it is now, still is what the ref means. If not, the ref is retired. */
bool ref_confirm(RefTable *table, Ref *ref, const Identity *identity);
/* The ref, or 0, whose node may rename itself. */
void ref_table_set_pressed(RefTable *table, unsigned number);
/* The ref whose surroundings may echo an action, until it is next looked at. */
void ref_table_set_acted_on(RefTable *table, unsigned number);

/* Gives each operable node its ref. The nodes are those of one walk of the document. */
void ref_table_assign(RefTable *table, RefDocument *document, Node *nodes, size_t n, uint64_t place, bool whole);

/* Binds a ref to another node. */
void ref_rebind(Ref *ref, unsigned node, const Identity *identity);
Ref *ref_document_find(const RefDocument *document, unsigned number);

static inline Ref *ref_of_node(const RefDocument *document, unsigned node) {
        return node < document->n_nodes ? document->by_node[node] : nullptr;
}

static inline Identity node_identity(const Node *node, uint64_t place) {
        return (Identity) { node->role, node->name, node->surroundings, place };
}
