/* Myers' algorithm, on what is left once the lines that only one side has are set aside. On real pages little is. */

#include "page/diff.h"

/* Bounds the square that the search costs. Past it, all between the common start and end counts as changed. */
#define EDITS_MAX 1500

typedef struct Line {
        const char *start;
        size_t indent, length; /* the length includes both the indentation and the line break */
        uint64_t hash;
        bool kept;
} Line;

typedef struct Side {
        Line *lines;
        size_t n;
        Line **candidates; /* those that the other side has too */
        int n_candidates;
} Side;

static void side_clear(Side *side) {
        free(side->lines);
        free(side->candidates);
}

static void split(Side *side, const char *text) {
        for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
                size_t indent = strspn(text, " ");

                *ARRAY_APPEND(side->lines, side->n) =
                        (Line){ text, indent, end + 1 - text, hash_bytes(text + indent, end - text - indent), false };
        }
}

static int compare_hashes(const void *left, const void *right) {
        uint64_t a = *(const uint64_t *) left, b = *(const uint64_t *) right;

        return (a > b) - (a < b);
}

static void choose_candidates(Side *side, const Side *other) {
        _cleanup_free_ uint64_t *hashes = xcalloc(other->n, sizeof(uint64_t));
        size_t n = 0;

        for (size_t i = 0; i < other->n; i++)
                if (!other->lines[i].kept)
                        hashes[n++] = other->lines[i].hash;
        qsort(hashes, n, sizeof(uint64_t), compare_hashes);

        side->candidates = xcalloc(side->n, sizeof(Line *));
        for (size_t i = 0; i < side->n; i++)
                if (!side->lines[i].kept && bsearch(&side->lines[i].hash, hashes, n, sizeof(uint64_t), compare_hashes))
                        side->candidates[side->n_candidates++] = &side->lines[i];
}

static void keep_common_ends(Side *old, Side *new) {
        size_t n = MIN(old->n, new->n), head = 0;

        for (; head < n && old->lines[head].hash == new->lines[head].hash; head++)
                old->lines[head].kept = new->lines[head].kept = true;
        for (size_t i = 1; i <= n - head && old->lines[old->n - i].hash == new->lines[new->n - i].hash; i++)
                old->lines[old->n - i].kept = new->lines[new->n - i].kept = true;
}

/* How far along the old side a path of d edits gets on diagonal k, for k in -d, -d + 2, ..., d. */
static int *reach(int *trace, int d, int k) {
        return &trace[d * (d + 1) / 2 + (k + d) / 2];
}

static bool comes_from_above(int *trace, int d, int k) {
        return k == -d || (k != d && *reach(trace, d - 1, k - 1) < *reach(trace, d - 1, k + 1));
}

static int path_start(int *trace, int d, int k) {
        if (d == 0)
                return 0;
        return comes_from_above(trace, d, k) ? *reach(trace, d - 1, k + 1) : *reach(trace, d - 1, k - 1) + 1;
}

static void keep_path(Side *old, Side *new, int *trace, int d, int k) {
        for (;; k += comes_from_above(trace, d, k) ? 1 : -1, d--) {
                for (int x = path_start(trace, d, k); x < *reach(trace, d, k); x++)
                        old->candidates[x]->kept = new->candidates[x - k]->kept = true;
                if (d == 0)
                        return;
        }
}

static void keep_common_candidates(Side *old, Side *new) {
        int n = old->n_candidates, m = new->n_candidates, most = MIN(n + m, EDITS_MAX);
        _cleanup_free_ int *trace = xreallocarray(nullptr, (size_t) (most + 1) * (most + 2) / 2, sizeof(int));

        for (int d = 0; d <= most; d++)
                for (int k = -d; k <= d; k += 2) {
                        int x = path_start(trace, d, k);

                        while (x < n && x - k < m && old->candidates[x]->hash == new->candidates[x - k]->hash)
                                x++;
                        *reach(trace, d, k) = x;
                        if (x >= n && x - k >= m) {
                                keep_path(old, new, trace, d, k);
                                return;
                        }
                }
}

static void drop_unmatched_end(Side *side) {
        while (side->n > 0 && !side->lines[side->n - 1].kept)
                side->n--;
}

static size_t least_indent(const Side *side, size_t least) {
        for (size_t i = 0; i < side->n; i++)
                if (!side->lines[i].kept)
                        least = MIN(least, side->lines[i].indent);
        return least;
}

/* Returns the index of the next line that is kept. */
static size_t add_run(Text *text, const Side *side, size_t i, const char *sign, size_t outdent) {
        for (; i < side->n && !side->lines[i].kept; i++)
                if (sign) {
                        text_add(text, sign);
                        text_add_bytes(text, side->lines[i].start + outdent, side->lines[i].length - outdent);
                }
        return i;
}

void diff_lines(Text *text, const char *old_text, const char *new_text, DiffFlags flags) {
        _cleanup_(side_clear) Side old = {};
        _cleanup_(side_clear) Side new = {};

        split(&old, old_text);
        split(&new, new_text);
        keep_common_ends(&old, &new);
        choose_candidates(&old, &new);
        choose_candidates(&new, &old);
        keep_common_candidates(&old, &new);
        if ((flags & DIFF_OPEN_ENDED) && old.n_candidates + new.n_candidates + (old.n > 0 && old.lines[0].kept) > 0) {
                drop_unmatched_end(&old);
                drop_unmatched_end(&new);
        }

        size_t outdent = least_indent(&old, least_indent(&new, SIZE_MAX));
        text_add(text, "");
        for (size_t i = 0, j = 0; i < old.n || j < new.n; i++, j++) {
                i = add_run(text, &old, i, flags & DIFF_ADDED_ONLY ? nullptr : "- ", outdent);
                j = add_run(text, &new, j, "+ ", outdent);
        }
}
