#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#define _cleanup_(function) __attribute__((cleanup(function)))
#define _printf_(format_index, first) __attribute__((format(printf, format_index, first)))
#define _unused_ __attribute__((unused))

#define ELEMENTSOF(array) (sizeof(array) / sizeof((array)[0]))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Moves a value out of a variable that has a cleanup handler. */
#define TAKE(variable, nothing)                                                                                        \
        ({                                                                                                             \
                __typeof__(variable) taken_ = (variable);                                                              \
                (variable) = (nothing);                                                                                \
                taken_;                                                                                                \
        })
#define TAKE_PTR(pointer) TAKE(pointer, NULL)
#define TAKE_FD(fd) TAKE(fd, -1)

/* Defines FUNCTIONp(), for _cleanup_(). */
#define DEFINE_CLEANUP(type, function)                                                                                 \
        static inline void function##p(type *pointer) {                                                                \
                if (*pointer)                                                                                          \
                        function(*pointer);                                                                            \
        }

/* Like TAILQ_FOREACH(), declaring the variable; the body may remove the current item. */
#define TAILQ_FOREACH_SAFE(item, head, field)                                                                          \
        for (__typeof__(TAILQ_FIRST(head)) item = TAILQ_FIRST(head), item##_next;                                      \
             (item) && (item##_next = TAILQ_NEXT(item, field), true); (item) = item##_next)
