#include "page/outline.h"

#include <ctype.h>

/* A wrapper around more than this many bytes always has its line. Whether it has one then never depends on what comes
 * much later, so the outline of a walk that stopped early is the exact start of the whole one. */
#define BULK_MIN 1000

Outline *outline_new() {
        return NEW(Outline);
}

void outline_free(Outline *outline) {
        if (!outline)
                return;
        for (size_t i = 0; i < outline->n_buffers; i++)
                free(outline->buffers[i]);
        for (size_t i = 0; i < outline->n_frames; i++)
                frame_unref(outline->frames[i]);
        free(outline->buffers);
        free(outline->frames);
        free(outline->nodes);
        free(outline->scope);
        json_decref(outline->place);
        free(outline);
}

/* Past the record's last field, all are empty. */
static char *next_field(char **cursor) {
        char *field = *cursor, *end = strchrnul(field, '\t');

        *cursor = *end ? end + 1 : end;
        *end = '\0';
        return field;
}

static char *with_line_breaks(char *field) {
        for (char *p = field; (p = strchr(p, '\r'));)
                *p = '\n';
        return field;
}

/* Roles and states are printed unquoted, so they are held to their alphabet even if the renderer is not honest. */
static const char *plain(const char *field, bool is_list, const char *fallback) {
        for (const char *p = field; *p; p++)
                if (!((*p >= 'a' && *p <= 'z') || *p == '-' || (is_list && strchr("0123456789 =", *p))))
                        return fallback;
        return field;
}

static void parse_record(char *record, Node *node, const Node *previous, const char **surroundings) {
        unsigned long depth = strtoul(next_field(&record), nullptr, 10);

        node->depth = MIN(depth, previous ? previous->depth + 1 : 0);
        node->role = plain(next_field(&record), false, "generic");
        node->name = with_line_breaks(next_field(&record));

        const char *number = next_field(&record);
        node->number = strtoul(number + (number[0] == '-'), nullptr, 10);
        node->operable = number[0] != '-' && node->number > 0 && !node_is_text(node);
        node->states = plain(next_field(&record), true, "");

        const char *given = next_field(&record);
        if (node->operable && !streq(given, "="))
                *surroundings = given;
        node->surroundings = node->operable ? *surroundings : "";
        node->value = with_line_breaks(next_field(&record));
        node->url = next_field(&record);
}

Node *outline_parse(Outline *outline, Frame *frame, const char *records, size_t *ret_n) {
        char *buffer = *ARRAY_APPEND(outline->buffers, outline->n_buffers) = xstrdup(records);
        const char *surroundings = "";
        Node *nodes = nullptr;
        size_t n = 0;

        if (frame)
                *ARRAY_APPEND(outline->frames, outline->n_frames) = frame_ref(frame);
        for (char *end; (end = strchr(buffer, '\n')); buffer = end + 1) {
                Node *node = ARRAY_APPEND(nodes, n);

                *end = '\0';
                node->frame = frame;
                parse_record(buffer, node, n > 1 ? node - 1 : nullptr, &surroundings);
        }
        *ret_n = n;
        return nodes;
}

size_t outline_subtree_end(const Outline *outline, size_t index) {
        size_t end = index + 1;

        while (end < outline->n_nodes && outline->nodes[end].depth > outline->nodes[index].depth)
                end++;
        return end;
}

/* Such as a label beside its field, or the text of a button that is named after it. */
static bool repeats_a_name(const Outline *outline, size_t i) {
        const Node *node = &outline->nodes[i];
        const Node *previous = i > 0 ? node - 1 : nullptr, *next = i + 1 < outline->n_nodes ? node + 1 : nullptr;

        if (previous && previous->depth < node->depth && streq(previous->name, node->name))
                return true;
        for (const Node *other = previous; other || next; other = TAKE_PTR(next))
                if (other && (other->operable || other->value[0]) && other->depth == node->depth &&
                    streq(other->name, node->name) && !STR_IN_SET(other->role, "link", "button", "generic"))
                        return true;
        return false;
}

static bool is_bare(const Node *node) {
        return !node->operable && !node->name[0] && !node->states[0] && !node->value[0] && !node_is_text(node);
}

/* Whether a node is worth a line, given how many of its children have one. */
static bool says_something(const Outline *outline, size_t i, size_t n_children) {
        const Node *node = &outline->nodes[i];

        if (node_is_text(node))
                return !repeats_a_name(outline, i);
        if (!is_bare(node) || streq(node->role, "iframe"))
                return true;
        /* An empty cell keeps the columns in line. */
        if (STR_IN_SET(node->role, "cell", "gridcell"))
                return n_children != 1;
        return n_children > (STR_IN_SET(node->role, "listitem", "list", "group", "generic", "figure") ? 1 : 0);
}

static size_t bulk_of(const Node *node) {
        return strlen(node->name) + strlen(node->value) + (node->operable ? strlen(node->role) : 0);
}

/* Backwards, so that a node's children are judged before it is. */
static void choose_nodes(const Outline *outline, bool *keep) {
        _cleanup_free_ size_t *kept_at_depth = xcalloc(outline->n_nodes + 2, sizeof(size_t));
        _cleanup_free_ size_t *bulk_at_depth = xcalloc(outline->n_nodes + 2, sizeof(size_t));

        for (size_t i = outline->n_nodes; i-- > 0;) {
                unsigned depth = outline->nodes[i].depth;
                size_t n_children = TAKE(kept_at_depth[depth + 1], 0), bulk = TAKE(bulk_at_depth[depth + 1], 0);

                keep[i] = bulk > BULK_MIN || says_something(outline, i, n_children);
                kept_at_depth[depth] += keep[i] ? 1 : n_children;
                bulk_at_depth[depth] += bulk + bulk_of(&outline->nodes[i]);
        }
}

/* How many nodes are judged as they would be in the whole outline. */
static size_t count_certain(const Outline *outline) {
        size_t n = outline->n_nodes;

        for (size_t bulk = 0; outline->partial && n > 0 && bulk <= BULK_MIN;)
                bulk += bulk_of(&outline->nodes[--n]);
        return n;
}

/* `alert` over `"Saved"` reads better as `alert "Saved"`. */
static bool absorbs(const Outline *outline, size_t i, const bool *keep) {
        const Node *node = &outline->nodes[i];

        return is_bare(node) && i + 1 < outline->n_nodes && keep[i + 1] && node_is_text(node + 1) &&
               node[1].depth > node->depth && bulk_of(node + 1) <= BULK_MIN &&
               (i + 2 == outline->n_nodes || node[2].depth <= node->depth) &&
               STR_IN_SET(node->role, "alert", "status", "columnheader", "rowheader", "timer", "log", "note");
}

void outline_prune(Outline *outline) {
        _cleanup_free_ bool *keep = xcalloc(outline->n_nodes, sizeof(bool));
        _cleanup_free_ unsigned *new_depth = xcalloc(outline->n_nodes + 2, sizeof(unsigned));
        size_t n = 0, n_certain = count_certain(outline);

        choose_nodes(outline, keep);
        for (size_t i = 0; i < n_certain; i++) {
                Node node = outline->nodes[i];

                new_depth[node.depth + 1] = new_depth[node.depth] + keep[i];
                if (!keep[i])
                        continue;
                if (absorbs(outline, i, keep))
                        node.name = outline->nodes[++i].name;
                node.depth = new_depth[node.depth];
                outline->nodes[n++] = node;
        }
        outline->n_nodes = n;
}

void outline_count_namesakes(Outline *outline) {
        _cleanup_json_ json_t *counts = json_object();

        for (Node *node = outline->nodes; node < outline->nodes + outline->n_nodes; node++)
                if (node->operable) {
                        _cleanup_free_ char *key = xasprintf("%s %s", node->role, node->name);

                        node->nth = json_get_integer(counts, key);
                        json_set_integer(counts, key, node->nth + 1);
                }
        outline->counted = true;
}

void outline_copy_namesakes(Outline *outline, const Outline *counted) {
        for (size_t i = 0, j = 0; i < outline->n_nodes; i++)
                for (size_t k = j; outline->nodes[i].operable && k < counted->n_nodes; k++)
                        if (counted->nodes[k].ref == outline->nodes[i].ref) {
                                outline->nodes[i].nth = counted->nodes[k].nth;
                                j = k;
                                break;
                        }
        outline->counted = true;
}

/* Where one node ends and the next begins there may or may not be a space on the page, so none counts. */
static void add_unspaced(Text *text, const char *string) {
        char *out = text_reserve(text, strlen(string));

        for (; *string; string++)
                if (startswith(string, "\u00a0"))
                        string++;
                else if (!isspace((unsigned char) *string))
                        *out++ = *string;
        text_truncate(text, out - text->data);
}

bool outline_shows(const Outline *outline, const char *text) {
        _cleanup_(text_clear) Text page = {};
        _cleanup_(text_clear) Text wanted = {};

        for (const Node *node = outline->nodes; node < outline->nodes + outline->n_nodes; node++) {
                add_unspaced(&page, node->name);
                add_unspaced(&page, node->value);
        }
        add_unspaced(&wanted, text);
        return strstr(text_string(&page), text_string(&wanted));
}
