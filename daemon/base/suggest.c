#include "base/suggest.h"

#include <ctype.h>

#include "base/text.h"

#define WORD_MAX 64

/* Levenshtein distance, ignoring case. */
static size_t distance(const char *a, const char *b) {
        size_t n = strnlen(b, WORD_MAX), row[WORD_MAX + 1];

        for (size_t j = 0; j <= n; j++)
                row[j] = j;
        for (size_t i = 0; a[i] && i < WORD_MAX; i++) {
                size_t diagonal = row[0]++;

                for (size_t j = 1; j <= n; j++) {
                        size_t replace =
                                diagonal + (tolower((unsigned char) a[i]) != tolower((unsigned char) b[j - 1]));
                        size_t insert = MIN(row[j], row[j - 1]) + 1;

                        diagonal = row[j];
                        row[j] = MIN(replace, insert);
                }
        }
        return row[n];
}

static bool is_near(const char *word, const char *choice) {
        size_t length = strlen(word);

        return distance(word, choice) <= (length > 3 ? 2 : 1) || (length > 3 && strcasestr(choice, word));
}

char *suggest(const char *word, const char *const *choices) {
        _cleanup_(text_clear) Text near = {};
        _cleanup_(text_clear) Text all = {};

        for (const char *const *choice = choices; *choice; choice++) {
                text_printf(&all, "%s%s", all.length ? ", " : "", *choice);
                if (is_near(word, *choice))
                        text_printf(&near, "%s%s", near.length ? " or " : "", *choice);
        }
        if (near.length)
                return xasprintf("Did you mean %s? Valid: %s.", near.data, all.data);
        return all.length ? xasprintf("Valid: %s.", all.data) : xasprintf("There is none to choose from.");
}
