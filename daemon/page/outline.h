#pragma once

/* A page as a tree, kept flat: its nodes in reading order, each with its depth. */

#include "engine/engine.h"

/* The strings are never nullptr. A node without a role is text, which is in its name. */
typedef struct Node {
        const char *role, *name, *states, *surroundings, *value, *url;
        Frame *frame;
        unsigned depth;
        unsigned number; /* by which the page script of its frame knows it, or 0 */
        bool operable;
        unsigned ref; /* if it is operable */
        unsigned nth; /* once outline_count_namesakes() has run */
} Node;

typedef struct Outline {
        Node *nodes;
        size_t n_nodes;
        bool partial;      /* the walk stopped before the end */
        bool counted;      /* the nodes have their nth */
        uint64_t document; /* of the top frame */
        json_t *place;     /* url, title, and for a viewport above and below */
        char *scope;       /* tells parts of a page apart; nullptr for the whole */
        size_t limit;      /* that it was walked with */

        /* What the nodes point into. */
        char **buffers;
        size_t n_buffers;
        Frame **frames;
        size_t n_frames;
} Outline;

Outline *outline_new();
void outline_free(Outline *outline);
DEFINE_CLEANUP(Outline *, outline_free)

/* Parses what records.js writes into a new array of nodes, whose strings the outline keeps. The frame is optional. */
Node *outline_parse(Outline *outline, Frame *frame, const char *records, size_t *ret_n);

/* Drops the nodes that say nothing, and the last of a partial outline, of which that cannot be told. */
void outline_prune(Outline *outline);
void outline_count_namesakes(Outline *outline);
/* For a part of the page: takes each nth from the node with the same ref. */
void outline_copy_namesakes(Outline *outline, const Outline *counted);

/* The index after a node's last descendant. */
size_t outline_subtree_end(const Outline *outline, size_t index);

/* Whether the page shows the text, in exactly this case, maybe across several nodes. */
bool outline_shows(const Outline *outline, const char *text);

static inline bool node_is_text(const Node *node) {
        return node->role[0] == '\0';
}
