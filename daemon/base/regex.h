#pragma once

#include <regex.h>
#include <stddef.h>

/* An extended regular expression of our own, for a static variable. It is compiled on first use. */
typedef struct Regex {
        const char *source;
        bool is_compiled;
        regex_t compiled;
} Regex;

static inline bool regex_finds(Regex *regex, const char *text) {
        if (!regex->is_compiled)
                regex->is_compiled = regcomp(&regex->compiled, regex->source, REG_EXTENDED | REG_NOSUB) == 0;
        return regexec(&regex->compiled, text, 0, nullptr, 0) == 0;
}
