/* The blocks of a document: paragraphs, headings, lists, quotes, code and tables. */

#include "page/prose.h"

/* Deeper lists and quotes are not indented further. */
#define MARGIN_MAX 80

typedef struct Writer {
        Text *text;
        const Outline *outline;
        bool markdown;
        Text line;         /* the paragraph so far */
        Text margin;       /* of each line: indentation, and the marks of quotes and of items yet to begin */
        size_t blank_at;   /* how much of the margin has been written, and so belongs on an empty line too */
        bool tight;        /* no empty line is due before the next block */
        bool rule_due;     /* the main content has ended */
        unsigned in_items; /* how many list items are open */
        size_t table_room;
} Writer;

static void write_blocks(Writer *writer, size_t start, size_t end);

static void write_line(Writer *writer, size_t margin, const char *line, size_t n) {
        while (n == 0 && margin > 0 && writer->margin.data[margin - 1] == ' ')
                margin--;
        text_add_bytes(writer->text, text_string(&writer->margin), margin);
        text_add_bytes(writer->text, line, n);
        text_add(writer->text, "\n");
        for (size_t i = 0; i < margin; i++)
                if (writer->margin.data[i] != '>')
                        writer->margin.data[i] = ' ';
}

static void write_block(Writer *writer, const char *block) {
        if (!block[0])
                return;
        if (TAKE(writer->rule_due, false) && writer->text->length > 0 && writer->markdown)
                text_add(writer->text, "\n---\n");
        if (!TAKE(writer->tight, false) && writer->text->length > 0)
                write_line(writer, writer->blank_at, "", 0);
        for (const char *end; *block; block = end + (*end != '\0')) {
                end = strchrnul(block, '\n');
                write_line(writer, writer->margin.length, block, end - block);
        }
        writer->blank_at = writer->margin.length;
}

/* Two spaces at the end of a line keep its break. */
static void end_paragraph(Writer *writer) {
        _cleanup_(text_clear) Text paragraph = {};

        for (const char *start = text_string(&writer->line); *(start += strspn(start, " \n"));) {
                size_t n = strcspn(start, "\n");

                while (start[n - 1] == ' ')
                        n--;
                text_add(&paragraph, paragraph.length == 0 ? "" : writer->markdown ? "  \n" : "\n");
                text_add_bytes(&paragraph, start, n);
                start += n;
        }
        write_block(writer, text_string(&paragraph));
        text_truncate(&writer->line, 0);
}

static void write_within(Writer *writer, size_t index, const char *mark) {
        size_t length = writer->margin.length;

        text_add(&writer->margin, length < MARGIN_MAX ? mark : "");
        write_blocks(writer, index + 1, outline_subtree_end(writer->outline, index));
        text_truncate(&writer->margin, length);
        writer->blank_at = MIN(writer->blank_at, length);
}

static void write_quote(Writer *writer, size_t index) {
        write_within(writer, index, writer->markdown ? "> " : "");
}

static void write_frame(Writer *writer, size_t index) {
        const char *states = writer->outline->nodes[index].states;
        _cleanup_free_ char *note = states[0] ? xasprintf("[frame:%s]", states) : nullptr;

        write_block(writer, note ?: "");
        write_within(writer, index, "");
}

static void write_item(Writer *writer, size_t index, const char *mark) {
        size_t before = writer->text->length;

        writer->in_items++;
        write_within(writer, index, mark);
        writer->in_items--;
        writer->tight |= writer->text->length > before;
}

static void write_list(Writer *writer, size_t index) {
        const Outline *outline = writer->outline;
        unsigned number = prose_state(&outline->nodes[index], "start=");

        writer->tight |= writer->in_items > 0;
        for (size_t i = index + 1, next, end = outline_subtree_end(outline, index); i < end; i = next) {
                next = outline_subtree_end(outline, i);
                if (streq(outline->nodes[i].role, "listitem")) {
                        if (number)
                                number = prose_state(&outline->nodes[i], "start=") ?: number;

                        _cleanup_free_ char *mark = number ? xasprintf("%u. ", number++) : xstrdup("- ");

                        write_item(writer, i, mark);
                        continue;
                }
                while (next < end && !streq(outline->nodes[next].role, "listitem"))
                        next = outline_subtree_end(outline, next);
                write_blocks(writer, i, next);
        }
        writer->tight = false;
}

static void write_heading(Writer *writer, size_t index) {
        int level = (int) MIN(prose_state(&writer->outline->nodes[index], "level="), 6);
        _cleanup_free_ char *title = prose_phrase(writer->outline, index, writer->markdown);
        _cleanup_free_ char *marked = xasprintf("%.*s %s", level, "######", title);

        write_block(writer, writer->markdown && title[0] ? marked : title);
}

static void write_code(Writer *writer, size_t index) {
        const Node *node = &writer->outline->nodes[index];
        const char *code = outline_subtree_end(writer->outline, index) > index + 1 ? node[1].name : "";
        _cleanup_free_ char *fence = prose_fence(code, 3);
        _cleanup_free_ char *fenced = xasprintf("%s%s\n%s%s%s", fence, node->name, code,
                                                code[0] && strchr(code, '\0')[-1] == '\n' ? "" : "\n", fence);

        write_block(writer, writer->markdown && code[0] ? fenced : code);
}

/* Even in code a bar ends the cell, unless it is escaped. */
static void add_cell(Text *table, const char *cell) {
        text_add(table, " ");
        for (const char *p = cell; *p; p++) {
                text_add(table, *p == '|' && (p == cell || p[-1] != '\\') ? "\\" : "");
                text_add_bytes(table, p, 1);
        }
        text_add(table, " |");
}

/* With a filler, that stands for each cell. */
static void add_row(Text *table, json_t *row, bool markdown, const char *filler) {
        text_add(table, markdown ? "|" : "");
        for (size_t i = 0; i < json_array_size(row); i++) {
                const char *cell = filler ?: json_string_value(json_array_get(row, i));

                if (markdown)
                        add_cell(table, cell ?: "");
                else
                        text_printf(table, "%s%s", i > 0 ? "\t" : "", cell);
        }
        text_add(table, "\n");
}

/* Such as a caption. */
static void write_beside_rows(Writer *writer, size_t index) {
        const Outline *outline = writer->outline;

        for (size_t i = index + 1, end = outline_subtree_end(outline, index); i < end;
             i = outline_subtree_end(outline, i))
                if (!streq(outline->nodes[i].role, "row"))
                        prose_add_inline(&writer->line, outline, i, writer->markdown);
        end_paragraph(writer);
}

static void write_table(Writer *writer, size_t index) {
        bool has_header, markdown = writer->markdown;
        _cleanup_json_ json_t *rows = prose_table(writer->outline, index, markdown, &writer->table_room, &has_header);
        _cleanup_(text_clear) Text table = {};
        json_t *first = json_array_get(rows, 0);

        write_beside_rows(writer, index);
        if (!rows)
                write_block(writer, "[table: too large to lay out]");
        if (json_array_size(first) == 0)
                return;
        if (markdown) {
                add_row(&table, first, true, has_header ? nullptr : "");
                add_row(&table, first, true, "---");
        }
        for (size_t i = markdown && has_header; i < json_array_size(rows); i++)
                add_row(&table, json_array_get(rows, i), markdown, nullptr);
        write_block(writer, text_string(&table));
}

static void write_separator(Writer *writer, size_t index) {
        write_block(writer, writer->markdown ? "---" : "");
}

static void write_rest(Writer *writer, size_t index) {
        writer->rule_due = true;
}

static void write_plain(Writer *writer, size_t index) {
        write_within(writer, index, "");
}

typedef void (*BlockWriter)(Writer *writer, size_t index);

/* An inline element around a heading or more, as a link around a card, is still one line. */
static BlockWriter find_block_writer(const Node *node) {
        static const struct {
                const char *role;
                BlockWriter write;
        } blocks[] = {
                { "block", write_plain },    { "heading", write_heading },     { "list", write_list },
                { "listitem", write_plain }, { "quote", write_quote },         { "pre", write_code },
                { "table", write_table },    { "separator", write_separator }, { "iframe", write_frame },
                { "rest", write_rest },
        };

        for (size_t i = 0; i < ELEMENTSOF(blocks) && !node_is_text(node); i++)
                if (streq(blocks[i].role, node->role))
                        return blocks[i].write;
        return nullptr;
}

static void write_blocks(Writer *writer, size_t start, size_t end) {
        for (size_t i = start; i < end; i = outline_subtree_end(writer->outline, i)) {
                BlockWriter write = find_block_writer(&writer->outline->nodes[i]);

                if (write) {
                        end_paragraph(writer);
                        write(writer, i);
                } else
                        prose_add_inline(&writer->line, writer->outline, i, writer->markdown);
        }
        end_paragraph(writer);
}

void prose_render(Text *text, const Outline *outline, bool markdown) {
        Writer writer = { .text = text, .outline = outline, .markdown = markdown, .table_room = TABLE_FILLING_MAX };

        text_add(text, "");
        text_add(&writer.line, "");
        text_add(&writer.margin, "");
        write_blocks(&writer, 0, outline->n_nodes);
        text_clear(&writer.line);
        text_clear(&writer.margin);
}
