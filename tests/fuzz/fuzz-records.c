/* The input is a line of text to find, and the records of a walk (script/records.js, writing.js). After an empty line
 * may come those of a later walk. Each is read both as a snapshot and as prose. */

#include "fuzz.h"
#include "page/budget.h"
#include "page/diff.h"
#include "page/prose.h"
#include "page/refs.h"
#include "page/render.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz-"
#define COMPARED_MAX 6
#define _cleanup_outline_ _cleanup_(outline_freep)

void fuzz_set_up() {
}

static Outline *parse(const char *records) {
        Outline *outline = outline_new();

        outline->nodes = outline_parse(outline, nullptr, records, &outline->n_nodes);
        for (size_t i = 0; i < outline->n_nodes; i++)
                outline->nodes[i].ref = outline->nodes[i].number;
        return outline;
}

static void check_tree(const Outline *outline) {
        for (size_t i = 0; i < outline->n_nodes; i++)
                require(outline->nodes[i].depth <= (i > 0 ? outline->nodes[i - 1].depth + 1 : 0));
}

static char *render(const Outline *outline, RenderOptions options) {
        Text text = {};

        render_outline(&text, outline, &options);
        return text_take(&text);
}

/* Returns what follows the label and the quoted value. */
static const char *expect_quoted(const char *line, const char *label, const char *value) {
        json_error_t error;

        line = startswith(line, label);
        require(line);

        _cleanup_json_ json_t *string = json_loads(line, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
        require(streq(json_string_value(string), value));
        return line + error.position;
}

/* A reader gets back what the node held, and the page has no say outside the quotes. */
static void check_line(const char *line, const Node *node) {
        _cleanup_free_ char *ref = xasprintf(" [e%u]", node->ref);

        require(text_is_one_line(line) && !node->role[strspn(node->role, LETTERS)]);
        line = startswith(line + strspn(line, " "), node->role);
        if (node->name[0] || node->operable)
                line = expect_quoted(line, node_is_text(node) ? "" : " ", node->name);
        if (node->operable)
                line = startswith(line, ref);
        if (node->value[0] && (node->role[0] || node->name[0]))
                line = expect_quoted(line, " value=", node->value);
        else if (node->value[0])
                line = expect_quoted(line, "value=", node->value);
        require(line && !line[strspn(line, LETTERS "0123456789 =")]);
}

static void check_lines(const Outline *outline, const char *snapshot) {
        _cleanup_free_ char *copy = xstrdup(snapshot);
        char *rest = copy;

        for (size_t i = 0; i < outline->n_nodes; i++) {
                require(rest);
                check_line(strsep(&rest, "\n"), &outline->nodes[i]);
        }
        require(streq(rest, ""));
}

/* Whether the lines are among those of the whole, in order, however they are indented. */
static bool is_part(const char *lines, const char *whole) {
        for (size_t n; *lines && *whole; whole += n) {
                const char *line = lines + strspn(lines, " ");

                whole += strspn(whole, " ");
                n = strcspn(whole, "\n") + 1;
                if (strncmp(line, whole, n) == 0)
                        lines = line + n;
        }
        return !*lines;
}

static void check_filters(Outline *outline, const char *snapshot, const char *find) {
        const RenderOptions filters[] = { { .interactive = true }, { .depth = 2 }, { .find = find } };

        for (size_t i = 0; i < ELEMENTSOF(filters); i++) {
                _cleanup_free_ char *part = render(outline, filters[i]);

                require(is_part(part, snapshot));
                for (size_t j = 0; filters[i].find && j < outline->n_nodes; j++)
                        require(!strstr(outline->nodes[j].name, find) || part[0]);
        }
        outline_count_namesakes(outline);
        free(render(outline, (RenderOptions){ .nth = true, .urls = true }));
        require(outline->n_nodes == 0 || outline_shows(outline, outline->nodes[outline->n_nodes / 2].name));
}

static void check_paging(const char *text, size_t budget) {
        _cleanup_(text_clear) Text joined = {};
        size_t offset = 0;

        do {
                Excerpt part = budget_excerpt(text, offset, budget);
                _cleanup_free_ char *marked = budget_mark(&part, "snapshot");

                require(text_is_clean(marked) && utf8_count(marked, strlen(marked)) <= budget);
                require(!part.next || part.next > offset);
                text_add_bytes(&joined, part.start, part.length);
                text_add_bytes(&joined, "\n", part.next ? part.next - offset - utf8_count(part.start, part.length) : 0);
                offset = part.next;
        } while (offset > 0);
        require(STR_IN_SET(startswith(text, joined.data), "", "\n"));
}

static char *check_snapshot(const char *records, const char *find) {
        _cleanup_outline_ Outline *outline = parse(records);
        size_t n_operable = 0;

        check_tree(outline);
        for (size_t i = 0; i < outline->n_nodes; i++)
                n_operable += outline->nodes[i].operable;
        outline_prune(outline);
        check_tree(outline);
        for (size_t i = 0; i < outline->n_nodes; i++)
                n_operable -= outline->nodes[i].operable;
        require(n_operable == 0);

        char *snapshot = render(outline, (RenderOptions){});
        check_lines(outline, snapshot);
        check_filters(outline, snapshot, find);
        check_paging(snapshot, 1 + strlen(records) / 4);
        return snapshot;
}

/* Paging relies on it: a walk that stops early gives the exact start of the whole snapshot. */
static void check_early_stop(const char *records, const char *snapshot) {
        _cleanup_outline_ Outline *outline = parse(records);

        outline->n_nodes -= outline->n_nodes / 4;
        outline->partial = true;
        outline_prune(outline);

        _cleanup_free_ char *start = render(outline, (RenderOptions){});
        require(startswith(snapshot, start));
}

/* The sum of the lines that begin with the prefix, in any order. */
static uint64_t sum_lines(const char *text, const char *prefix) {
        uint64_t sum = 0;

        for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
                const char *line = startswith(text, prefix);

                if (line)
                        sum += hash_bytes(line + strspn(line, " "), end - line - strspn(line, " "));
        }
        return sum;
}

static void check_diff(const char *old, const char *new) {
        _cleanup_(text_clear) Text diff = {}, added = {}, none = {};

        diff_lines(&diff, old, new, 0);
        require(sum_lines(old, "") - sum_lines(diff.data, "- ") + sum_lines(diff.data, "+ ") == sum_lines(new, ""));
        diff_lines(&added, old, new, DIFF_ADDED_ONLY | DIFF_OPEN_ENDED);
        require(sum_lines(added.data, "- ") == 0);
        diff_lines(&none, new, new, 0);
        require(none.length == 0);
}

/* Outside code, every bracket of the page is escaped: it cannot add a tag, nor a link that it does not have. */
static void check_markup(const Outline *outline, const char *markdown) {
        bool has_links = false;

        for (const Node *node = outline->nodes; node < outline->nodes + outline->n_nodes; node++) {
                if (STR_IN_SET(node->role, "code", "pre"))
                        return;
                has_links |= node->url[0] || streq(node->role, "iframe");
        }
        for (const char *p = markdown; *p; p += 1 + (*p == '\\' && p[1]))
                require(*p != '<' && (has_links || *p != '['));
}

static void check_table(const Outline *outline, size_t index) {
        bool has_header;
        _cleanup_json_ json_t *rows = prose_table(outline, index, false, &(size_t){ 65536 }, &has_header);

        require(!rows || !has_header || json_array_size(rows) > 0);
        JSON_FOREACH(row, rows)
                require(json_array_size(row) == json_array_size(json_array_get(rows, 0)));
}

static void check_prose(const char *records) {
        _cleanup_outline_ Outline *outline = parse(records);
        _cleanup_(text_clear) Text plain = {}, markdown = {};

        prose_render(&plain, outline, false);
        prose_render(&markdown, outline, true);
        require(text_is_clean(plain.data) && text_is_clean(markdown.data));
        check_markup(outline, markdown.data);
        for (size_t i = 0; i < outline->n_nodes; i++)
                if (streq(outline->nodes[i].role, "table"))
                        check_table(outline, i);
}

static void gather(Crowd *crowd, Identity identities[COMPARED_MAX], const Outline *outline) {
        for (size_t i = 0; i < outline->n_nodes && crowd->n < COMPARED_MAX; i++)
                if (outline->nodes[i].operable) {
                        identities[crowd->n] = node_identity(&outline->nodes[i], 0);
                        crowd_add(crowd, &identities[crowd->n]);
                }
}

/* The surroundings, as refs judge them. */
static void check_identities(const char *old_records, const char *new_records) {
        _cleanup_outline_ Outline *old_outline = parse(old_records), *new_outline = parse(new_records);
        _cleanup_(crowd_clear) Crowd before = {}, after = {};
        Identity old[COMPARED_MAX], new[COMPARED_MAX];

        gather(&before, old, old_outline);
        gather(&after, new, new_outline);
        for (size_t i = 0; i < MIN(before.n, after.n); i++) {
                bool same = identity_is_same(&before, &old[i], &new[i]);
                bool renamed = identity_is_renamed(&before, &old[i], &new[i]);
                bool echoed = identity_is_echoed(&old[i], &new[i]);
                bool moved = identity_has_moved(&before, &after, &old[i], &new[i]);

                require(streq(old[i].role, new[i].role) || !(same || renamed || echoed));
                if (identity_is_equal(&old[i], &new[i]))
                        require(!moved && !identity_row_differs(&old[i], &new[i]) &&
                                identity_hash(&old[i], LENIENCY_COUNTERS) == identity_hash(&new[i], LENIENCY_COUNTERS));
        }
}

void fuzz_one(char *input, size_t size) {
        char *old = utf8_repair(input);
        const char *find = strsep(&old, "\n");

        if (!old)
                return;

        char *gap = strstr(old, "\n\n");
        const char *new = gap ? gap + 2 : "";
        if (gap)
                gap[1] = '\0';

        _cleanup_free_ char *before = check_snapshot(old, find), *after = check_snapshot(new, find);
        check_early_stop(old, before);
        check_diff(before, after);
        check_prose(old);
        check_identities(old, new[0] ? new : old);
}
