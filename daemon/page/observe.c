#include "page/observe.h"

#include <inttypes.h>

#include "base/redact.h"
#include "page/budget.h"
#include "page/diff.h"
#include "page/passwords.h"
#include "page/prose.h"

/* Pruning drops the last lines of a walk that stopped early. */
#define LIMIT_MARGIN 3000

static char *scope_of(const CaptureOptions *options) {
        if (!options->viewport && !options->root)
                return nullptr;
        return xasprintf("%d %" PRIu64 " %u", options->viewport, options->frame ? options->frame->document : 0,
                         options->root);
}

static Outline **memory_for(Tab *tab, const View *view) {
        return view->capture.viewport || view->capture.root ? &tab->seen_part : &tab->seen;
}

/* Takes the outline. */
static void remember(Tab *tab, const View *view, Outline *outline) {
        Outline **memory = memory_for(tab, view);

        outline->scope = scope_of(&view->capture);
        outline_free(*memory);
        *memory = outline;
}

static const Outline *recall(Tab *tab, const View *view) {
        const Outline *seen = *memory_for(tab, view);
        _cleanup_free_ char *scope = scope_of(&view->capture);

        return seen && seen->document == tab->surface->top->document && streq(seen->scope, scope) ? seen : nullptr;
}

/* nth counts through the whole page, also where only a part is shown. */
static int count_namesakes(Request *request, Tab *tab, const View *view, Outline *outline) {
        _cleanup_(outline_freep) Outline *whole = nullptr;

        if (!view->capture.viewport && !view->capture.root) {
                outline_count_namesakes(outline);
                return 0;
        }

        int r = capture(request, tab, &(CaptureOptions){}, &whole);
        if (r < 0)
                return r;
        outline_count_namesakes(whole);
        outline_copy_namesakes(outline, whole);
        return 0;
}

/* Before a cut can split one. */
static void mask_passwords(Tab *tab, Text *text) {
        passwords_note_address(tab->set, tab->surface->top->url ?: "");

        _cleanup_free_ char *masked = passwords_mask(tab->set, text_string(text));
        if (!masked)
                return;
        text_truncate(text, 0);
        text_add(text, masked);
}

static int read_page(Request *request, Tab *tab, const View *view, size_t limit, Text *text, Outline **ret) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        CaptureOptions options = view->capture;

        options.limit = limit;
        options.urls = view->render.urls;

        int r = capture(request, tab, &options, &outline);
        if (r >= 0 && view->render.nth)
                r = count_namesakes(request, tab, view, outline);
        if (r < 0)
                return r;
        text_truncate(text, 0);
        if (options.prose)
                prose_render(text, outline, view->markdown);
        else
                render_outline(text, outline, &view->render);
        passwords_note_fields(tab->set, outline->place);
        mask_passwords(tab, text);
        *ret = TAKE_PTR(outline);
        return 0;
}

/* Walks no further than the budget needs, as far as that can be told in advance. */
static int read_within_budget(Request *request, Tab *tab, const View *view, Text *text, Outline **ret) {
        bool filtered = view->render.find || view->render.depth;
        size_t needed = view->offset + view->budget + LIMIT_MARGIN;

        for (size_t limit = view->budget == 0 || filtered ? 0 : needed * (view->render.interactive ? 3 : 1);;
             limit *= 4) {
                _cleanup_(outline_freep) Outline *outline = nullptr;

                int r = read_page(request, tab, view, limit, text, &outline);
                if (r < 0)
                        return r;
                if (!outline->partial || utf8_count(text->data, text->length) > view->offset + view->budget + 1) {
                        *ret = TAKE_PTR(outline);
                        return 0;
                }
        }
}

void observe_place(Request *request, const Tab *tab) {
        _cleanup_free_ char *url = passwords_mask_address(tab->set, tab->surface->top->url);

        json_set_string(request->data, "url", url);
        json_set_string(request->data, "title", tab->title ?: "");
}

/* Plain text, HTML and code are not quoted, so a line of them that opens like the cut mark gets a backslash. */
static char *defuse_marks(const char *text) {
        const char *start = text;
        Text defused = {};

        for (const char *p = text; p && (p = strstr(p, "[cut:")); p++) {
                const char *lead = p;

                while (lead > text && (lead[-1] == ' ' || lead[-1] == '\t'))
                        lead--;
                if (lead > text && lead[-1] != '\n' && lead[-1] != '\r')
                        continue;
                text_add_bytes(&defused, start, p - start);
                text_add(&defused, "\\");
                start = p;
        }
        if (defused.data)
                text_add(&defused, start);
        return defused.data;
}

void observe_excerpt(Request *request, const View *view, const char *text, const char *key, const char *command) {
        _cleanup_free_ char *redacted = redact_text(text); /* before a cut can split a secret */
        _cleanup_free_ char *defused = streq(command, "read") ? defuse_marks(redacted ?: text) : nullptr;
        Excerpt excerpt = budget_excerpt(defused ?: redacted ?: text, view->offset, view->budget);
        _cleanup_free_ char *marked = budget_mark(&excerpt, command);

        json_object_set_new(request->data, key, json_string_nocheck(marked));
        if (excerpt.next)
                json_set_bool(request->data, "truncated", true);
        if (excerpt.next && command)
                json_set_integer(request->data, "nextOffset", (json_int_t) excerpt.next);
}

static void report_extent(Request *request, const Outline *outline, Text *text) {
        json_int_t above = json_get_integer(outline->place, "above"), below = json_get_integer(outline->place, "below");

        json_set_integer(request->data, "above", above);
        json_set_integer(request->data, "below", below);
        text_printf(text, "[%" JSON_INTEGER_FORMAT " px above, %" JSON_INTEGER_FORMAT " px below]\n", above, below);
}

static int report_page(Request *request, Tab *tab, const View *view, const char *key) {
        _cleanup_(text_clear) Text text = {};
        Outline *outline;

        int r = read_within_budget(request, tab, view, &text, &outline);
        if (r < 0)
                return r;
        observe_place(request, tab);
        if (view->render.find && text.length == 0)
                text_add(&text, "[nothing matches]\n");
        if (view->capture.viewport)
                report_extent(request, outline, &text);
        observe_excerpt(request, view, text.data, key, "snapshot");
        remember(tab, view, outline);
        return 0;
}

int observe_snapshot(Request *request, Tab *tab, const View *view) {
        return report_page(request, tab, view, "text");
}

int observe_prose(Request *request, Tab *tab, const View *view) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        _cleanup_(text_clear) Text text = {};

        int r = read_within_budget(request, tab, view, &text, &outline);
        if (r < 0)
                return r;
        observe_place(request, tab);
        observe_excerpt(request, view, text.data, "text", "read");
        return 0;
}

static int report_new_page(Request *request, Tab *tab, const View *view, const char *key) {
        int r = report_page(request, tab, view, key);

        if (r >= 0) {
                json_set_bool(request->data, "changed", true);
                json_set_bool(request->data, "navigated", true);
        }
        return r;
}

/* Where not all fits, what has come matters more than what has gone. */
static void compare(Text *diff, const char *old, const char *new, const View *view, bool partial) {
        DiffFlags flags = partial ? DIFF_OPEN_ENDED : 0;

        diff_lines(diff, old, new, flags);
        if (budget_excerpt(diff->data, 0, view->budget).next && (diff->data[0] == '-' || strstr(diff->data, "\n-"))) {
                text_truncate(diff, 0);
                text_add(diff, "[the removed lines are left out]\n");
                diff_lines(diff, old, new, flags | DIFF_ADDED_ONLY);
        }
        if (partial)
                text_add(diff, "[compared only as far as the last snapshot went]\n");
}

int observe_diff(Request *request, Tab *tab, const View *view, const char *key) {
        _cleanup_(outline_freep) Outline *outline = nullptr;
        _cleanup_(text_clear) Text old = {};
        _cleanup_(text_clear) Text new = {};
        _cleanup_(text_clear) Text diff = {};
        const Outline *seen = recall(tab, view);
        View comparable = *view;

        if (!seen)
                return report_new_page(request, tab, view, key);

        /* Addresses are read only on request, so the last snapshot may not have them. */
        comparable.render.urls = false;
        int r = read_page(request, tab, &comparable, seen->partial && view->budget > 0 ? seen->limit : 0, &new,
                          &outline);
        if (r < 0)
                return r;
        if (!(seen = recall(tab, view)))
                return report_new_page(request, tab, view, key);

        if (view->render.nth && !seen->scope)
                outline_count_namesakes(tab->seen);
        else if (view->render.nth && !seen->counted)
                outline_copy_namesakes(tab->seen_part, outline);
        render_outline(&old, seen, &comparable.render);
        mask_passwords(tab, &old);
        compare(&diff, old.data, new.data, view, seen->partial);
        observe_place(request, tab);
        json_set_bool(request->data, "changed",
                      diff.data[0] == '+' || diff.data[0] == '-' || startswith(diff.data, "[the removed"));
        observe_excerpt(request, view, diff.data, key, nullptr);
        remember(tab, view, TAKE_PTR(outline));
        return 0;
}

int observe_baseline(Request *request, Tab *tab) {
        const View whole = {};
        const Outline *seen = recall(tab, &whole);
        Outline *outline;

        if (seen && !seen->partial)
                return 0;

        int r = capture(request, tab, &whole.capture, &outline);
        if (r >= 0)
                remember(tab, &whole, outline);
        return r;
}
