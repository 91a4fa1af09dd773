/* What stands within a line: text, links, images, emphasis and code. The page's text never turns into markup. */

#include <ctype.h>

#include "base/strv.h"
#include "page/prose.h"

static bool wants_space(const Text *line) {
        return line->length == 0 || !strchr(" \n", line->data[line->length - 1]);
}

static bool is_plain(unsigned char c) {
        return isalnum(c) || c >= 0x80;
}

/* Whether the character would mean something where it is, in a line that has the given start. */
static bool is_markup(const Text *line, const char *p) {
        size_t start = line->length;

        if (is_plain(*p))
                return false;
        if (strchr("\\`*[]<~|", *p))
                return true;
        if (*p == '_')
                return start == 0 || !isalnum((unsigned char) line->data[start - 1]) || !isalnum((unsigned char) p[1]);
        if (*p == '&')
                return p[1] == '#' || (p[1] && p[1] != ' ' && p[strcspn(p, "; ")] == ';');

        bool after_number = strchr(".)", *p) && (p[1] == ' ' || !p[1]);
        while (after_number && start > 0 && isdigit((unsigned char) line->data[start - 1]))
                start--;
        while (start > 0 && line->data[start - 1] == ' ')
                start--;
        return (start == 0 || line->data[start - 1] == '\n') && (after_number || strchr("#>+-=", *p));
}

static void add_words(Text *line, const char *words, bool markdown) {
        for (const char *p = words; *p;) {
                bool space = *p == ' ' || *p == '\n';
                size_t n = 1;

                if (markdown && !space && is_markup(line, p))
                        text_add(line, "\\");
                while (!space && is_plain(p[n]))
                        n++;
                if (!space || wants_space(line))
                        text_add_bytes(line, space ? " " : p, n);
                p += n;
        }
}

static void add_children(Text *line, const Outline *outline, size_t index, bool markdown) {
        for (size_t i = index + 1, end = outline_subtree_end(outline, index); i < end;
             i = outline_subtree_end(outline, i))
                prose_add_inline(line, outline, i, markdown);
        for (char *p = line->data; p && (p = strchr(p, '\n'));)
                *p = ' ';
}

static char *trimmed(const Text *line) {
        const char *start = text_string(line) + strspn(text_string(line), " ");
        size_t n = strlen(start);

        while (n > 0 && start[n - 1] == ' ')
                n--;
        return xstrndup(start, n);
}

char *prose_phrase(const Outline *outline, size_t index, bool markdown) {
        _cleanup_(text_clear) Text line = {};

        add_children(&line, outline, index, markdown);
        return trimmed(&line);
}

char *prose_fence(const char *code, size_t least) {
        size_t n = least;

        for (const char *p = code; (p = strchr(p, '`')); p += strspn(p, "`"))
                n = MAX(n, strspn(p, "`") + 1);
        return memset(xcalloc(n + 1, 1), '`', n);
}

static void add_code(Text *line, const char *code) {
        _cleanup_free_ char *fence = prose_fence(code, 1);
        const char *padding = fence[1] ? " " : "";

        /* Two fences that touch would be one, and what follows no code. */
        if (line->length > 0 && line->data[line->length - 1] == '`')
                text_add(line, " ");
        text_printf(line, "%s%s%s%s%s", fence, padding, code, padding, fence);
}

static bool may_stand_in_address(unsigned char c) {
        return is_plain(c) || (ispunct(c) && !strchr("()<>\\|`", c));
}

static void add_link(Text *line, const char *opening, const char *label, const char *url) {
        /* An exclamation mark before a link would make it an image. */
        if (line->length > 0 && line->data[line->length - 1] == '!') {
                text_truncate(line, line->length - 1);
                text_add(line, "\\!");
        }
        STRV_FOREACH(part, STRV(opening, label, "]("))
                text_add(line, part);
        for (const char *p = url; *p;) {
                const char *start = p;

                while (may_stand_in_address(*p))
                        p++;
                text_add_bytes(line, start, p - start);
                if (*p)
                        text_printf(line, "%%%02X", *p++);
        }
        text_add(line, ")");
}

static void add_marked(Text *line, const Node *node, const char *content) {
        static const char *const marks[] = { "", "**", "*", "~~" };
        const char *mark = marks[1 + strv_index(STRV("strong", "emphasis", "deletion"), node->role)];

        if (node->url[0])
                add_link(line, streq(node->role, "image") ? "![" : "[", content, node->url);
        else if (STR_IN_SET(node->role, "code", "pre"))
                add_code(line, content);
        else
                text_printf(line, "%s%s%s", mark, content, mark);
}

/* Spaces at the ends go outside the marks, where Markdown wants them. */
static void add_element(Text *line, const Outline *outline, size_t index, bool markdown) {
        const Node *node = &outline->nodes[index];
        bool is_code = STR_IN_SET(node->role, "code", "pre");
        _cleanup_(text_clear) Text inner = {};

        add_children(&inner, outline, index, markdown && !is_code);
        if (!is_code && !text_string(&inner)[strspn(text_string(&inner), " ")])
                add_words(&inner, node->name, markdown);

        _cleanup_free_ char *content = trimmed(&inner);
        add_words(line, startswith(inner.data, " ") ? " " : "", false);
        if (markdown && content[0])
                add_marked(line, node, content);
        else
                text_add(line, content);
        add_words(line, inner.length > 0 && !wants_space(&inner) ? " " : "", false);
}

static void add_block(Text *line, const Outline *outline, size_t index, bool markdown) {
        add_words(line, " ", false);
        add_element(line, outline, index, markdown);
        add_words(line, " ", false);
}

void prose_add_inline(Text *line, const Outline *outline, size_t index, bool markdown) {
        const Node *node = &outline->nodes[index];

        if (node_is_text(node))
                add_words(line, node->name, markdown);
        else if (streq(node->role, "break"))
                text_add(line, "\n");
        else if (STR_IN_SET(node->role, "link", "image", "code", "strong", "emphasis", "deletion"))
                add_element(line, outline, index, markdown);
        else
                add_block(line, outline, index, markdown);
}

unsigned prose_state(const Node *node, const char *key) {
        const char *found = strstr(node->states, key);

        return found ? strtoul(found + strlen(key), nullptr, 10) : 0;
}
