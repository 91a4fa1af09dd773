/* Switches are a getcontext() and setcontext() pair with the sanitizer's hooks around it, because
 * AddressSanitizer stops checking a stack that swapcontext() has touched. */

#include "base/fiber.h"

#include <assert.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/loop.h"
#include "base/memory.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define __sanitizer_start_switch_fiber(fake_stack, bottom, size) ((void) (fake_stack))
#define __sanitizer_finish_switch_fiber(fake_stack, bottom, size) ((void) (fake_stack))
#define __asan_unpoison_memory_region(address, size) ((void) 0)
#endif

/* Address space only, until touched. jansson recurses as deep as its 2048 levels of nesting. */
#define STACK_SIZE ((size_t) 2 * 1024 * 1024)
#define GUARD_SIZE ((size_t) 64 * 1024)
#define LAST_FRAME_MAX ((size_t) 4096)

typedef struct Context {
        ucontext_t registers;
        const void *stack;
        size_t stack_size;
} Context;

struct Fiber {
        Context context;
        void (*function)(void *userdata);
        void *userdata;
        sd_event_source *timer;
        bool ready, finished;
        TAILQ_ENTRY(Fiber) ready_link;
        LIST_ENTRY(Fiber) waiter_link;
};

static TAILQ_HEAD(, Fiber) ready = TAILQ_HEAD_INITIALIZER(ready);
static Context scheduler;
static Fiber *current;
static void *spare_stack;

static void *stack_new() {
        if (spare_stack)
                return TAKE_PTR(spare_stack);

        void *stack = mmap(nullptr, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        if (stack == MAP_FAILED || mprotect(stack, GUARD_SIZE, PROT_NONE) < 0)
                abort();
        return stack;
}

/* Only fiber_main() has not returned. To clear more would take 256 KiB of the sanitizer's memory for each stack. */
static void stack_free(void *stack) {
        __asan_unpoison_memory_region((char *) stack + STACK_SIZE - LAST_FRAME_MAX, LAST_FRAME_MAX);
        if (spare_stack)
                munmap(stack, STACK_SIZE);
        else
                spare_stack = stack;
}

static void switch_context(Context *from, const Context *to) {
        volatile bool resumed = false;
        void *fake_stack = nullptr;

        getcontext(&from->registers);
        if (!resumed) {
                resumed = true;
                __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_size);
                setcontext(&to->registers);
        }
        __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

static void fiber_main() {
        __sanitizer_finish_switch_fiber(nullptr, &scheduler.stack, &scheduler.stack_size);
        current->function(current->userdata);
        current->finished = true;
        __sanitizer_start_switch_fiber(nullptr, scheduler.stack, scheduler.stack_size);
        setcontext(&scheduler.registers);
}

static void context_init(Context *context, void *stack) {
        context->stack = stack;
        context->stack_size = STACK_SIZE;
        getcontext(&context->registers);
        context->registers.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
        makecontext(&context->registers, fiber_main, 0);
}

Fiber *fiber_spawn(void (*function)(void *userdata), void *userdata) {
        Fiber *fiber = NEW(Fiber);

        fiber->function = function;
        fiber->userdata = userdata;
        context_init(&fiber->context, stack_new());
        fiber_wake(fiber);
        return fiber;
}

static void fiber_free(Fiber *fiber) {
        sd_event_source_disable_unref(fiber->timer);
        stack_free((void *) fiber->context.stack);
        free(fiber);
}

void fiber_wake(Fiber *fiber) {
        if (fiber->ready || fiber == current)
                return;
        fiber->ready = true;
        TAILQ_INSERT_TAIL(&ready, fiber, ready_link);
}

bool fibers_ready() {
        return !TAILQ_EMPTY(&ready);
}

void fibers_run() {
        while ((current = TAILQ_FIRST(&ready))) {
                TAILQ_REMOVE(&ready, current, ready_link);
                current->ready = false;
                switch_context(&scheduler, &current->context);
                if (current->finished)
                        fiber_free(current);
        }
}

static int on_timer(sd_event_source *source, uint64_t time, void *fiber) {
        fiber_wake(fiber);
        return 0;
}

static void set_timer(Fiber *fiber, usec_t until) {
        /* The accuracy is given because the default is 250 ms. */
        if (!fiber->timer &&
            sd_event_add_time(loop_event(), &fiber->timer, CLOCK_MONOTONIC, until, 1, on_timer, fiber) < 0)
                abort();
        sd_event_source_set_time(fiber->timer, until);
        sd_event_source_set_enabled(fiber->timer, SD_EVENT_ONESHOT);
}

void condition_wait(Condition *condition, usec_t until) {
        Fiber *fiber = current;

        assert(fiber);
        set_timer(fiber, until);
        if (condition)
                LIST_INSERT_HEAD(&condition->waiters, fiber, waiter_link);
        switch_context(&fiber->context, &scheduler);
        if (condition)
                LIST_REMOVE(fiber, waiter_link);
}

void condition_signal(Condition *condition) {
        Fiber *fiber;

        LIST_FOREACH(fiber, &condition->waiters, waiter_link)
                fiber_wake(fiber);
}
