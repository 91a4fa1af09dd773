#pragma once

/* After a re-render, finds the node that has taken the place of a ref's own. */

#include "page/refs.h"

typedef struct Heir {
        unsigned ref, old_node;
        const Node *node;
} Heir;

/* The nodes are those of a walk of the whole document. An heir is the only one of its kind in that walk, as the ref
 * was in its own, and did not exist then. It may inherit only if the old node is gone, and not merely hidden. */
Heir *heirs_find(const RefDocument *document, const Node *nodes, size_t n, uint64_t place, size_t *ret_n);
