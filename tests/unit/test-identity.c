#include "unit.h"

#include "page/identity.h"
#include "page/ticking.h"

static char *steady(const char *fragment) {
        Text text = {};

        text_add_steady(&text, fragment, strlen(fragment));
        return text_take(&text);
}

static void test_what_ticks(void **state) {
        static const char *const ticking[] = { "2 min ago", "just now", "an hour ago", "14:03:59", "$1,299.00", "91.90",
                                               "12 €",      "+3.5%",    "17 points",   "1 point",  "(3)",       "5m" };

        for (size_t i = 0; i < ELEMENTSOF(ticking); i++)
                assert_made(steady(ticking[i]), "");
        assert_made(steady("Count: 7"), "Count: ");
        assert_made(steady("Clicked 3 times"), "Clicked ");
        assert_made(steady("Order 1041, 3 min ago"), "Order 1041, ");
}

static void test_what_names(void **state) {
        static const char *const names[] = {
                "Order 1041", "#17",       "web-2",           "70313",           "Invoice: 12",
                "10.0.0.1",   "v1.2",      "12 Baker Street", "2031-03-09",      "Ticket 4 details",
                "Message 7",  "订单 1041", "Buy now",         "Seat 12 in row F"
        };

        for (size_t i = 0; i < ELEMENTSOF(names); i++) {
                _cleanup_free_ char *whole = xasprintf("%s ", names[i]);

                assert_made(steady(names[i]), whole);
        }
}

/* Whether a button in the first row is the same once its surroundings have changed. */
static bool stays(const char *const *rows, const char *changed, uint64_t place) {
        _cleanup_(crowd_clear) Crowd crowd = {};
        Identity all[4];

        for (size_t i = 0; rows[i]; i++) {
                all[i] = (Identity){ "button", "Delete", rows[i], 0 };
                crowd_add(&crowd, &all[i]);
        }
        return identity_is_same(&crowd, &all[0], &(Identity){ "button", "Delete", changed, place });
}

static void test_rows(void **state) {
        assert_true(stays(STRV("alpha\r2 min ago", "beta\r2 min ago"), "alpha\r3 min ago", 0));
        assert_true(stays(STRV("alpha\rRunning", "beta\rRunning"), "alpha\rDone", 0));
        assert_true(stays(STRV("17\rA story", "4\rAnother"), "18\rA story", 0));
        assert_true(stays(STRV("17\rOpen\r2 min ago", "18\rOpen\r2 min ago"), "17\rOpen\r3 min ago", 0));

        assert_false(stays(STRV("alpha\r2 min ago"), "beta\r2 min ago", 0));
        assert_false(stays(STRV("1041\rAda"), "1057\rAda", 0));
        assert_false(stays(STRV("17\rOpen", "18\rOpen"), "19\rOpen", 0));
        assert_false(stays(STRV("Invoice\rAda", "Invoice\rBob"), "Invoice\rCleo", 0));
        assert_false(stays(STRV("Ada", "Ada\rByron"), "Ada\rByron", 0));
        assert_false(stays(STRV("10:30", "11:00"), "11:30", 0));
        assert_false(stays(STRV("7"), "8", 0));
}

static void test_headings_and_addresses(void **state) {
        assert_true(stays(STRV("\fInbox (3)\fIdle"), "\fInbox (4)\fSaved", 0));
        assert_true(stays(STRV("\fNotes\fIdle"), "\fNotes\fIdle", 1));

        assert_true(stays(STRV("\f\fAda\rIdle\fAda"), "\f\fNot sent\rAda\rFailed\fNot sent", 0));
        assert_false(stays(STRV("\f\fAda\rIdle\fAda"), "\f\fBob\rIdle\fBob", 0));
        assert_false(stays(STRV("\fTicket 481\f"), "\fTicket 482\f", 0));
        assert_false(stays(STRV("\f\fAda"), "\f\fBob", 1));
        assert_false(stays(STRV("notes.txt\fAda's files"), "notes.txt\fBob's files", 0));
}

static bool renames(const char *from, const char *neighbour, const char *to) {
        _cleanup_(crowd_clear) Crowd crowd = {};
        Identity old = { "button", from, "", 0 }, other = { "button", neighbour, "", 0 };

        crowd_add(&crowd, &old);
        crowd_add(&crowd, &other);
        return identity_is_renamed(&crowd, &old, &(Identity){ "button", to, "", 0 });
}

static void test_renaming(void **state) {
        assert_true(renames("Play", "Stop", "Pause"));
        assert_true(renames("Show more", "Help", "Show less"));
        assert_false(renames("alpha", "beta", "beta"));
        assert_false(renames("Remove alpha", "Remove beta", "Remove gamma"));
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_what_ticks), cmocka_unit_test(test_what_names),
                cmocka_unit_test(test_rows),       cmocka_unit_test(test_headings_and_addresses),
                cmocka_unit_test(test_renaming),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
