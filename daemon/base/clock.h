#pragma once

#include <stdint.h>
#include <time.h>

/* Microseconds; points in time are on CLOCK_MONOTONIC. */
typedef uint64_t usec_t;

#define MSEC ((usec_t) 1000)
#define SEC (1000 * MSEC)
#define FOREVER UINT64_MAX

static inline usec_t now(void) {
        struct timespec time;

        clock_gettime(CLOCK_MONOTONIC, &time);
        return time.tv_sec * SEC + time.tv_nsec / 1000;
}
