#pragma once

#include <stdint.h>
#include <time.h>

/* Microseconds; points in time are on CLOCK_MONOTONIC. */
typedef uint64_t usec_t;

#define MSEC ((usec_t) 1000)
#define SEC (1000 * MSEC)
#define FOREVER UINT64_MAX

static inline usec_t clock_read(clockid_t clock) {
        struct timespec time;

        clock_gettime(clock, &time);
        return time.tv_sec * SEC + time.tv_nsec / 1000;
}

static inline usec_t now() {
        return clock_read(CLOCK_MONOTONIC);
}

/* Since 1970. */
static inline usec_t wall_clock() {
        return clock_read(CLOCK_REALTIME);
}
