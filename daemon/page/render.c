#include "page/render.h"

#include <locale.h>
#include <wctype.h>

/* A match brings its whole row along, if that is no longer than this. */
#define ROW_CONTEXT_MAX 12
#define INDENT_MAX 40

static void add_number(Text *text, unsigned number) {
        char digits[10], *start = digits + sizeof(digits);

        do
                *--start = (char) ('0' + number % 10);
        while ((number /= 10) > 0);
        text_add_bytes(text, start, digits + sizeof(digits) - start);
}

static void add_attribute(Text *text, const char *label, const char *value) {
        if (!value[0])
                return;
        text_add(text, label);
        text_add_quoted(text, value);
}

static void add_line(Text *text, const Node *node, unsigned depth, const RenderOptions *options) {
        size_t indent = (size_t) 2 * MIN(depth, INDENT_MAX);

        memset(text_reserve(text, indent), ' ', indent);
        text->length += indent;
        text_add(text, node->role);
        if (node->name[0] || node->operable) {
                text_add_bytes(text, " ", !node_is_text(node));
                text_add_quoted(text, node->name);
        }
        if (node->operable) {
                text_add(text, options->nth ? " nth=" : " [e");
                add_number(text, options->nth ? node->nth : node->ref);
                text_add_bytes(text, "]", !options->nth);
        }
        add_attribute(text, " value=", node->value);
        text_add(text, node->states);
        if (options->urls)
                add_attribute(text, " url=", node->url);
        text_add_bytes(text, "\n", 1);
}

/* As code points in lower case, which can be searched like bytes. */
static void add_folded(Text *text, const char *string) {
        static locale_t locale;

        if (!locale)
                locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr) ?: newlocale(LC_CTYPE_MASK, "C", nullptr);
        for (const char *end = string + strlen(string); string < end;) {
                uint32_t c = 0xfffd;
                size_t n = utf8_decode(string, end - string, &c);

                string += MAX(n, 1);
                c = 0xff000000 | towlower_l(c == 0xa0 || c == '\n' ? ' ' : c, locale);
                text_add_bytes(text, (const char *) &c, sizeof(c));
        }
}

static bool node_matches(const Node *node, const Text *wanted, Text *scratch) {
        text_truncate(scratch, 0);
        add_folded(scratch, node->role);
        add_folded(scratch, " ");
        add_folded(scratch, node->name);
        add_folded(scratch, " ");
        add_folded(scratch, node->value);
        return memmem(scratch->data, scratch->length, text_string(wanted), wanted->length);
}

/* The context of a match: its ancestors, and its row or else its neighbours. */
static void show_match(const Outline *outline, size_t match, const size_t *ancestors, bool *shown) {
        unsigned depth = outline->nodes[match].depth;
        size_t start = match > 0 ? match - 1 : 0, end = MIN(match + 2, outline->n_nodes);

        for (unsigned level = depth; level-- > 0;) {
                size_t ancestor = ancestors[level];

                shown[ancestor] = true;
                if (match - ancestor < ROW_CONTEXT_MAX && level + 2 >= depth &&
                    STR_IN_SET(outline->nodes[ancestor].role, "row", "listitem", "article")) {
                        size_t row_end = outline_subtree_end(outline, ancestor);

                        start = ancestor;
                        end = MAX(match + 1, MIN(row_end, ancestor + ROW_CONTEXT_MAX));
                }
        }
        for (size_t i = start; i < end; i++)
                shown[i] |= outline->nodes[i].depth + 1 >= depth || i <= match;
}

static void show_matches(const Outline *outline, const char *find, bool *shown) {
        _cleanup_free_ size_t *ancestors = xcalloc(outline->n_nodes, sizeof(size_t));
        _cleanup_(text_clear) Text wanted = {};
        _cleanup_(text_clear) Text scratch = {};

        add_folded(&wanted, find);
        for (size_t i = 0; i < outline->n_nodes; i++) {
                ancestors[outline->nodes[i].depth] = i;
                if (node_matches(&outline->nodes[i], &wanted, &scratch))
                        show_match(outline, i, ancestors, shown);
        }
}

void render_outline(Text *text, const Outline *outline, const RenderOptions *options) {
        _cleanup_free_ bool *found = options->find ? xcalloc(outline->n_nodes, sizeof(bool)) : nullptr;
        _cleanup_free_ unsigned *indents = xcalloc(outline->n_nodes + 1, sizeof(unsigned));

        text_add(text, "");
        if (found)
                show_matches(outline, options->find, found);
        for (size_t i = 0; i < outline->n_nodes; i++) {
                const Node *node = &outline->nodes[i];
                unsigned indent = indents[node->depth];
                bool shown = (!found || found[i]) && (!options->interactive || node->operable) &&
                             (!options->depth || indent < options->depth);

                indents[node->depth + 1] = indent + shown;
                if (shown)
                        add_line(text, node, indent, options);
        }
}

char *render_label(const char *role, const char *name, unsigned ref) {
        _cleanup_free_ char *quoted = quote(name);
        Text text = {};

        text_add(&text, role);
        if (name[0] || ref)
                text_printf(&text, " %s", quoted);
        if (ref)
                text_printf(&text, " [e%u]", ref);
        return text_take(&text);
}
