#include "base/error.h"

#include "base/text.h"

const char *error_code_name(ErrorCode code) {
        static const char *const names[] = {
#define X(name) [ERROR_##name] = #name,
                ERROR_CODES(X)
#undef X
        };

        return names[code];
}

void error_clear(Error *error) {
        free(error->message);
        *error = (Error){};
}

void error_format(Error *error, ErrorCode code, const char *format, ...) {
        va_list arguments;

        va_start(arguments, format);
        char *message = xvasprintf(format, arguments);
        va_end(arguments);

        error_clear(error);
        *error = (Error){ code, utf8_repair(message) };
}
