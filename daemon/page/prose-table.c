/* Lays the cells of a table out on a grid. */

#include "page/prose.h"

#define COLUMNS_MAX 256
/* A longer text is not repeated in the places that its cell spans. */
#define REPEATED_MAX 1000

typedef struct Grid {
        const Outline *outline;
        bool markdown;
        size_t width, room;
        json_t *empty;
        /* For each column, how many more rows a cell from above covers, and what those show. */
        unsigned covered[COLUMNS_MAX];
        json_t *cover[COLUMNS_MAX];
} Grid;

static void grid_clear(Grid *grid) {
        json_decref(grid->empty);
        for (size_t i = 0; i < COLUMNS_MAX; i++)
                json_decref(grid->cover[i]);
}

static void fill(Grid *grid, json_t *row, json_t *text) {
        grid->room -= MIN(sizeof(json_t *) + json_string_length(text), grid->room);
        json_array_append(row, text);
}

static void add_covered(Grid *grid, json_t *row) {
        for (size_t i; (i = json_array_size(row)) < COLUMNS_MAX && grid->covered[i] > 0; grid->covered[i]--)
                fill(grid, row, grid->cover[i]);
}

static void add_cell(Grid *grid, json_t *row, size_t index) {
        const Node *cell = &grid->outline->nodes[index];
        _cleanup_free_ char *text = prose_phrase(grid->outline, index, grid->markdown);
        _cleanup_json_ json_t *repeated = json_string(grid->markdown || strlen(text) > REPEATED_MAX ? "" : text);
        size_t first = json_array_size(row), end = MIN(first + MAX(prose_state(cell, "columns="), 1), COLUMNS_MAX);

        for (size_t i = first; i < end; i++) {
                if (i == first)
                        json_array_append_new(row, json_string(text));
                else
                        fill(grid, row, repeated);
                json_decref(grid->cover[i]);
                grid->cover[i] = json_incref(repeated);
                grid->covered[i] = MAX(prose_state(cell, "rows="), 1) - 1;
        }
}

/* Returns whether most of its cells are headers. */
static bool fill_row(Grid *grid, json_t *row, size_t index) {
        const Outline *outline = grid->outline;
        int votes = 0;

        add_covered(grid, row);
        for (size_t i = index + 1, end = outline_subtree_end(outline, index); i < end; i++)
                if (streq(outline->nodes[i].role, "cell")) {
                        add_cell(grid, row, i);
                        add_covered(grid, row);
                        votes += prose_state(&outline->nodes[i], "header=") ? 1 : -1;
                }
        for (size_t i = json_array_size(row); i < grid->width; i++) {
                fill(grid, row, grid->covered[i] ? grid->cover[i] : grid->empty);
                grid->covered[i] -= grid->covered[i] > 0;
        }
        grid->width = json_array_size(row);
        return votes > 0;
}

json_t *prose_table(const Outline *outline, size_t index, bool markdown, size_t *room, bool *ret_has_header) {
        _cleanup_(grid_clear) Grid grid = {
                .outline = outline, .markdown = markdown, .room = *room, .empty = json_string("")
        };
        _cleanup_json_ json_t *rows = json_array();

        *ret_has_header = false;
        for (size_t i = index + 1, end = outline_subtree_end(outline, index); i < end && grid.room > 0; i++) {
                if (!streq(outline->nodes[i].role, "row"))
                        continue;

                json_t *row = json_array();
                bool is_header = fill_row(&grid, row, i);
                *ret_has_header |= is_header && json_array_size(rows) == 0;
                json_array_append_new(rows, row);
                i = outline_subtree_end(outline, i) - 1;
        }
        JSON_FOREACH(row, rows)
                while (json_array_size(row) < grid.width && grid.room > 0)
                        fill(&grid, row, grid.empty);
        *room = grid.room;
        return grid.room > 0 ? TAKE_PTR(rows) : nullptr;
}
