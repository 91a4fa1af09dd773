#include "page/expect.h"

#include <inttypes.h>

#include "page/capture.h"
#include "page/evaluate.h"
#include "page/settle.h"

/* Not all that a condition depends on has an event, so it is also tested this often. */
#define RETEST (100 * MSEC)

bool pattern_matches(const char *pattern, const char *text) {
        while (*pattern) {
                size_t n = strcspn(pattern, "*");

                text = memmem(text, strlen(text), pattern, n);
                if (!text)
                        return false;
                text += n;
                pattern += n + (pattern[n] == '*');
        }
        return true;
}

/* Each test returns whether the condition holds. */

static int shows_text(Request *request, Tab *tab, const char *text) {
        _cleanup_(outline_freep) Outline *outline = nullptr;

        int r = capture(request, tab, &(CaptureOptions){}, &outline);
        return r < 0 ? r : outline_shows(outline, text);
}

static int lacks_text(Request *request, Tab *tab, const char *text) {
        int r = shows_text(request, tab, text);

        return r < 0 ? r : !r;
}

static int shows_selector(Request *request, Tab *tab, const char *selector) {
        _cleanup_(frame_unrefp) Frame *frame = nullptr;
        _cleanup_json_ json_t *matches = nullptr;

        int r = element_query(request, tab, selector, &frame, &matches);
        return r < 0 ? r : json_get_bool(matches, "visible");
}

static int has_url(Request *request, Tab *tab, const char *pattern) {
        return pattern_matches(pattern, tab->surface->top->url ?: "");
}

static int run_test(Request *request, Tab *tab, const char *test) {
        _cleanup_json_ json_t *result = nullptr;

        int r = evaluate(request, tab, tab->surface->top, nullptr, test, &result);
        if (script_lost_document(request, r))
                return false;
        return r < 0 ? r : json_is_true(result);
}

/* An exception, such as about an element that is not there yet, means "not yet". */
static int is_truthy(Request *request, Tab *tab, const char *expression) {
        _cleanup_free_ char *test =
                xasprintf("(async () => { try { return !!await (%s\n) } catch { return false } })()", expression);

        return run_test(request, tab, test);
}

static const struct {
        const char *key;
        int (*test)(Request *request, Tab *tab, const char *argument);
} expectations[] = {
        { "expectUrl", has_url },     { "expectJs", is_truthy },    { "expectSelector", shows_selector },
        { "expectText", shows_text }, { "expectGone", lacks_text },
};

bool expect_any(const Request *request) {
        for (size_t i = 0; i < ELEMENTSOF(expectations); i++)
                if (json_object_get(request->params, expectations[i].key))
                        return true;
        return false;
}

int expect_check(Request *request, Tab *tab) {
        const char *selector = json_get_string(request->params, "expectSelector");
        const char *expression = json_get_string(request->params, "expectJs");

        int r = selector ? shows_selector(request, tab, selector) : 0;
        if (r < 0 || !expression)
                return MIN(r, 0);

        _cleanup_free_ char *uncalled = xasprintf("void (async () => (%s\n))", expression);
        r = run_test(request, tab, uncalled);
        return MIN(r, 0);
}

/* Returns whether all hold. If not, *unmet is the first that does not. */
static int test_all(Request *request, Tab *tab, const char **unmet) {
        for (size_t i = 0; i < ELEMENTSOF(expectations); i++) {
                const char *argument = json_get_string(request->params, expectations[i].key);

                int r = argument ? expectations[i].test(request, tab, argument) : 1;
                if (r == 0 || (r < 0 && !*unmet))
                        *unmet = expectations[i].key;
                if (r <= 0)
                        return r;
        }
        return 1;
}

int expect_test(Request *request, Tab *tab) {
        const char *unmet = nullptr;

        return test_all(request, tab, &unmet);
}

int expect_await(Request *request, Tab *tab) {
        const char *unmet = nullptr;
        int r;

        while ((r = test_all(request, tab, &unmet)) == 0 &&
               (r = settle_pause(request, tab, tab->surface->top, RETEST)) == 0)
                tab->watch.settled = false;
        if (r != -ERROR_TIMEOUT)
                return MIN(r, 0);

        _cleanup_free_ char *quoted = quote(json_get_text(request->params, unmet));
        return request_fail(request, ERROR_TIMEOUT,
                            "%s %s did not hold within %" PRIu64 " ms. Take a snapshot to see the page.", unmet, quoted,
                            request->timeout / MSEC);
}
