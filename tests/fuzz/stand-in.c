#include "stand-in.h"

#include "fuzz.h"

static Wire *current;
static json_t *unanswered; /* [id, method] of each */

static void take(Wire *wire, const json_t *message) {
        const json_t *params = json_object_get(message, "params");

        require(json_get_string(message, "method") && json_get_integer(message, "id") > 0);
        require((!params || json_is_object(params)) && json_is_clean(message));
        json_array_append_new(unanswered,
                              json_pack("[OO]", json_object_get(message, "id"), json_object_get(message, "method")));
}

static void release(Wire *wire) {
        json_decref(TAKE_PTR(unanswered));
        free(TAKE_PTR(current));
}

Wire *stand_in_new() {
        static const Transport transport = { .send = take, .free = release };

        require(!current);
        unanswered = json_array();
        wire_init(current = NEW(Wire), &transport);
        return current;
}

/* The copy has no NUL at its end, so that ASan sees a read past the message. */
void stand_in_deliver(const char *message) {
        size_t n = strlen(message);
        _cleanup_free_ char *bytes = xmalloc(MAX(n, 1));

        memcpy(bytes, message, n); /* NOLINT(bugprone-not-null-terminated-result) */
        if (current && !current->closed)
                wire_receive(current, bytes, n);
        fibers_run();
}

static void reply(size_t index, const char *members) {
        json_int_t id = json_integer_value(json_array_get(json_array_get(unanswered, index), 0));
        _cleanup_free_ char *message = xasprintf("{\"id\":%" JSON_INTEGER_FORMAT ",%s}", id, members);

        json_array_remove(unanswered, index);
        stand_in_deliver(message);
}

void stand_in_reply(const char *method, const char *members) {
        for (size_t i = json_array_size(unanswered); i-- > 0;)
                if (streq(json_string_value(json_array_get(json_array_get(unanswered, i), 1)), method)) {
                        reply(i, members);
                        return;
                }
}

bool stand_in_agree() {
        if (json_array_size(unanswered) == 0)
                return false;
        reply(0, "\"result\":{}");
        return true;
}

void stand_in_hang_up() {
        if (current)
                wire_lost(current);
        fibers_run();
}
