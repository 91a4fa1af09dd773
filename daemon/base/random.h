#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

/* One that nobody can guess. */
static inline uint64_t random_number() {
        uint64_t number;

        if (getrandom(&number, sizeof(number), 0) < 0)
                abort();
        return number;
}
