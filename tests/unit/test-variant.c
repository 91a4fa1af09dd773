#include "unit.h"

#include <sys/socket.h>
#include <unistd.h>

#include "schema/variant.h"

#define ROOM 4096

typedef struct Fixture {
        sd_bus *bus;
        int peer;
        sd_bus_message *message;
        Descriptors descriptors;
        Error error;
        json_t *value;
} Fixture;

/* A message needs a connection, though nothing is sent. */
static int set_up(void **state) {
        Fixture *f = *state = NEW(Fixture);
        int fds[2];

        if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds) < 0 || sd_bus_new(&f->bus) < 0 ||
            sd_bus_set_fd(f->bus, fds[0], fds[0]) < 0 || sd_bus_start(f->bus) < 0)
                return -1;
        f->peer = fds[1];
        return MIN(sd_bus_message_new_signal(f->bus, &f->message, "/", "a.b", "C"), 0);
}

static int tear_down(void **state) {
        _cleanup_free_ Fixture *f = *state;

        sd_bus_message_unref(f->message);
        sd_bus_close_unref(f->bus);
        descriptors_clear(&f->descriptors);
        error_clear(&f->error);
        json_decref(f->value);
        return close(f->peer);
}

static int append(Fixture *f, size_t room, const char *literal) {
        _cleanup_json_ json_t *object = json_literal(literal);

        return variant_append(f->message, room, object, &f->error);
}

static int read_back(Fixture *f, size_t room) {
        assert_true(sd_bus_message_seal(f->message, 1, 0) >= 0 && sd_bus_message_rewind(f->message, true) >= 0);
        return variant_read(f->message, room, &f->descriptors, &f->value, &f->error);
}

static void test_round_trip(void **state) {
        Fixture *f = *state;

        assert_int_equal(append(f, ROOM, "{'a': [1, null, 0.5, false, '切', {}, []], 'b': null, '': {'c': ''}}"), 0);
        assert_int_equal(read_back(f, ROOM), 0);
        assert_json(f->value, "{'a': [1, null, 0.5, false, '切', {}, []], '': {'c': ''}}");
}

static void test_every_type_reads(void **state) {
        Fixture *f = *state;

        assert_true(sd_bus_message_append(f->message, "(ynqiuttoasv)", 255, -2, 65535, -4, UINT32_MAX, (uint64_t) 6,
                                          (uint64_t) 1e19, "/o", 1, "s", "v", "b", 1) >= 0);
        assert_int_equal(read_back(f, ROOM), 0);
        assert_json(f->value, "[255, -2, 65535, -4, 4294967295, 6, 1e19, '/o', ['s'], true]");
}

static void test_too_much_is_not_appended(void **state) {
        assert_int_equal(append(*state, 100, "{'a': [1, 2, 3, 4, 5, 6, 7, 8, 9]}"), -ERROR_LIMIT_EXCEEDED);
}

static void test_too_much_is_not_read(void **state) {
        assert_int_equal(append(*state, ROOM, "{'a': [1, 2, 3, 4, 5, 6, 7, 8, 9]}"), 0);
        assert_int_equal(read_back(*state, 100), -ERROR_LIMIT_EXCEEDED);
}

static void test_the_deepest_nesting(void **state) {
        const char *deepest = "{'a': [[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]}";
        Fixture *f = *state;

        assert_int_equal(append(f, ROOM, deepest), 0);
        assert_int_equal(read_back(f, ROOM), 0);
        assert_json(f->value, deepest);
}

static void test_deeper_nesting(void **state) {
        assert_int_equal(append(*state, ROOM, "{'a': [[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]}"),
                         -ERROR_LIMIT_EXCEEDED);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main() {
        const struct CMUnitTest tests[] = {
                TEST(test_round_trip),           TEST(test_every_type_reads),    TEST(test_too_much_is_not_appended),
                TEST(test_too_much_is_not_read), TEST(test_the_deepest_nesting), TEST(test_deeper_nesting),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
