#pragma once

/* A failure is a code and a message, made where it happens. Functions return the negated code. */

#include <stdarg.h>

#include "base/macro.h"

#define ERROR_CODES(X)                                                                                                 \
        X(INVALID_PARAMS)                                                                                              \
        X(TASK_NOT_FOUND)                                                                                              \
        X(TASK_EXISTS)                                                                                                 \
        X(TAB_NOT_FOUND)                                                                                               \
        X(BROWSER_NOT_FOUND)                                                                                           \
        X(BROWSER_CONFLICT)                                                                                            \
        X(BROWSER_BUSY)                                                                                                \
        X(BROWSER_GONE)                                                                                                \
        X(PROFILE_NOT_FOUND)                                                                                           \
        X(PROFILE_IN_USE)                                                                                              \
        X(KEYRING_UNAVAILABLE)                                                                                         \
        X(ELEMENT_NOT_FOUND)                                                                                           \
        X(ELEMENT_AMBIGUOUS)                                                                                           \
        X(STALE_ELEMENT)                                                                                               \
        X(ELEMENT_HIDDEN)                                                                                              \
        X(ELEMENT_OBSCURED)                                                                                            \
        X(ELEMENT_DISABLED)                                                                                            \
        X(ELEMENT_READ_ONLY)                                                                                           \
        X(ACTION_FAILED)                                                                                               \
        X(DIALOG_OPEN)                                                                                                 \
        X(NETWORK_ERROR)                                                                                               \
        X(SCRIPT_ERROR)                                                                                                \
        X(POLICY_DENIED)                                                                                               \
        X(UNSUPPORTED)                                                                                                 \
        X(LIMIT_EXCEEDED)                                                                                              \
        X(TIMEOUT)                                                                                                     \
        X(CANCELLED)                                                                                                   \
        X(NO_INSTANCE)                                                                                                 \
        X(INTERNAL_ERROR)

typedef enum ErrorCode {
        ERROR_NONE,
#define X(name) ERROR_##name,
        ERROR_CODES(X)
#undef X
} ErrorCode;

typedef struct Error {
        ErrorCode code;
        char *message; /* whole sentences: the cause, then the next step */
} Error;

const char *error_code_name(ErrorCode code);

void error_clear(Error *error);

/* Replace the error, whose old message may be an argument. The format may use %m. */
[[gnu::format(printf, 3, 4)]] void error_format(Error *error, ErrorCode code, const char *format, ...);

/* The same, as an expression that gives -code. */
#define error_set(error, code, ...) (error_format(error, code, __VA_ARGS__), -(int) (code))
