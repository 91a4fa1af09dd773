/* cmocka cannot jump out of a fiber, so the fibers write a trace that the tests check afterwards. */

#include "unit.h"

#include "base/future.h"
#include "base/loop.h"
#include "base/worker.h"

typedef int (*Function)(Request *request);

static Text trace;
static unsigned n_running;
static Future *future;
static Request *first;

static int run_function(Request *request, void *function) {
        first = first ?: request;
        if (((Function) function)(request) < 0)
                text_printf(&trace, "%s: %s", error_code_name(request->error.code), request->error.message);
        if (--n_running == 0)
                sd_event_exit(loop_event(), 0);
        return 0;
}

/* Runs one or two requests side by side, and returns their trace. */
static char *run(Function a, Function b) {
        assert_true(loop_open() >= 0);
        first = nullptr;
        n_running = b ? 2 : 1;
        request_spawn(60 * SEC, run_function, a);
        if (b)
                request_spawn(60 * SEC, run_function, b);
        assert_int_equal(loop_run(), 0);
        loop_close();
        return text_take(&trace);
}

static int await_two_parts(Request *request) {
        _cleanup_json_ json_t *value = nullptr;

        future = future_expect(future_expect(future_new()));
        text_add(&trace, "waits ");

        int r = future_await(request, future, "both parts", &value);
        if (r >= 0)
                text_add_json(&trace, value);
        return r;
}

static int resolve_in_turn(Request *request) {
        future_resolve(future, json_integer(7));
        request_sleep(request, MSEC, "a turn");
        future_resolve(future, nullptr);
        text_add(&trace, "resolved ");
        return 0;
}

static void test_a_future_wakes_its_waiter_after_the_last_part(void **state) {
        assert_made(run(await_two_parts, resolve_in_turn), "waits resolved 7");
}

static int reject_one(Request *request) {
        future_reject(future, ERROR_BROWSER_GONE, "Gone.");
        request_sleep(request, MSEC, "a turn");
        future_resolve(future, nullptr);
        return 0;
}

static void test_a_future_fails_with_its_first_part(void **state) {
        assert_made(run(await_two_parts, reject_one), "waits BROWSER_GONE: Gone.");
}

static int outstay_parent(Request *request) {
        request_set_timeout(request, 5 * MSEC);

        _cleanup_(request_freep) Request *step = request_new_step(request, nullptr);
        request_set_timeout(step, 60 * SEC);
        request_sleep(step, 30 * SEC, "the kettle");
        return request_fail(request, step->error.code, "%s", step->error.message);
}

static void test_a_timeout_binds_steps_and_names_the_wait(void **state) {
        assert_made(run(outstay_parent, nullptr), "TIMEOUT: Timed out after 5 ms while waiting for the kettle.");
}

static int sleep_twice(Request *request) {
        request_sleep(request, 30 * SEC, "nothing");
        return request_sleep(request, 30 * SEC, "nothing");
}

static int cancel_first(Request *request) {
        request_interrupt(first, ERROR_DIALOG_OPEN, "Dialog.");
        request_interrupt(first, ERROR_CANCELLED, "Stop.");
        request_interrupt(first, ERROR_BROWSER_GONE, "Gone.");
        return 0;
}

static void test_cancellation_wins_and_lasts(void **state) {
        assert_made(run(sleep_twice, cancel_first), "CANCELLED: Stop.");
}

static int work_until_stopped(Worker *worker, Error *error) {
        while (!worker->stop)
                nanosleep(&(struct timespec){ .tv_nsec = 100000 }, nullptr);
        return error_set(error, ERROR_INTERNAL_ERROR, "Stopped.");
}

static int wait_for_worker(Request *request) {
        return worker_run(request, &(Worker){ .work = work_until_stopped }, "the disk");
}

static void test_a_worker_leaves_the_loop_free_and_is_stopped(void **state) {
        assert_made(run(wait_for_worker, cancel_first), "CANCELLED: Stop.");
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_a_future_wakes_its_waiter_after_the_last_part),
                cmocka_unit_test(test_a_future_fails_with_its_first_part),
                cmocka_unit_test(test_a_timeout_binds_steps_and_names_the_wait),
                cmocka_unit_test(test_cancellation_wins_and_lasts),
                cmocka_unit_test(test_a_worker_leaves_the_loop_free_and_is_stopped),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
