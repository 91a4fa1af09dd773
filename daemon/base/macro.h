#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#if (defined(__clang__) ? __clang_major__ < 22 : __GNUC__ < 16)
#error "browseruse needs GCC 16 or clang 22. Name one in CC."
#endif

#define _cleanup_(function) [[gnu::cleanup(function)]]

#define ELEMENTSOF(array) (sizeof(array) / sizeof((array)[0]))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Moves a value out of a variable that has a cleanup handler. */
#define TAKE(variable, nothing)                                                                                        \
        ({                                                                                                             \
                auto taken_ = (variable);                                                                              \
                (variable) = (nothing);                                                                                \
                taken_;                                                                                                \
        })
#define TAKE_PTR(pointer) TAKE(pointer, nullptr)
#define TAKE_FD(fd) TAKE(fd, -1)

/* Defines FUNCTIONp(), for _cleanup_(). */
#define DEFINE_CLEANUP(type, function)                                                                                 \
        static inline void function##p(type *pointer) {                                                                \
                if (*pointer)                                                                                          \
                        function(*pointer);                                                                            \
        }

/* Like TAILQ_FOREACH(), declaring the variable; the body may remove the current item. */
#define TAILQ_FOREACH_SAFE(item, head, field)                                                                          \
        for (typeof(TAILQ_FIRST(head)) item = TAILQ_FIRST(head), item##_next;                                          \
             (item) && (item##_next = TAILQ_NEXT(item, field), true); (item) = item##_next)
