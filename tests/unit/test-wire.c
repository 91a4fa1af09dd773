#include "unit.h"

#include "wire/transport.h"

static json_int_t sent_id;

static void note_id(Wire *wire, const json_t *message) {
        sent_id = json_get_integer(message, "id");
}

static void count_reply(void *count, json_t *reply) {
        *(unsigned *) count += reply != nullptr;
}

static void test_ids_begin_anew_where_chromium_would_refuse_them(void **state) {
        Wire wire = { .last_id = INT32_MAX - 1 };
        char reply[] = "{\"id\":1}";
        unsigned n_replies = 0;

        wire_init(&wire, &(Transport){ .send = note_id });
        wire_send(&wire, json_object(), nullptr, nullptr, nullptr);
        assert_int_equal(sent_id, INT32_MAX);
        wire_send(&wire, json_object(), nullptr, count_reply, &n_replies);
        assert_int_equal(sent_id, 1);
        wire_receive(&wire, reply, strlen(reply));
        assert_int_equal(n_replies, 1);
}

int main() {
        const struct CMUnitTest tests[] = { cmocka_unit_test(test_ids_begin_anew_where_chromium_would_refuse_them) };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
