/* The word lists are English. In other languages only what shows by its form counts as ticking, and a ref is refused
 * rather than kept. */

#include "page/ticking.h"

#include <ctype.h>
#include <strings.h>

#define WORDS_MAX 64

typedef struct Word {
        const char *start;
        size_t length;
} Word;

static bool is_one_of(Word word, const char *list) {
        for (size_t n; (n = strcspn(list, " ")) > 0; list += n + (list[n] == ' '))
                if (n == word.length && strncasecmp(list, word.start, n) == 0)
                        return true;
        return false;
}

static bool contains(Word word, const char *text) {
        return memmem(word.start, word.length, text, strlen(text));
}

static char last_of(Word word) {
        return word.length > 0 ? word.start[word.length - 1] : '\0';
}

static Word without_punctuation(Word word) {
        while (word.length > 0 && strchr(",.:;!?)]", last_of(word)))
                word.length--;
        while (word.length > 0 && strchr("([+-~", word.start[0]))
                word = (Word){ word.start + 1, word.length - 1 };
        return word;
}

static size_t count_of(Word word, const char *characters) {
        size_t n = 0;

        for (size_t i = 0; i < word.length; i++)
                n += !!strchr(characters, word.start[i]);
        return n;
}

static bool is_number(Word word) {
        return word.length > 0 && isdigit((unsigned char) word.start[0]) &&
               count_of(word, "0123456789.,:") == word.length;
}

#define UNITS                                                                                                          \
        "ms s m h d k sec min mins hr second minute hour day week month year am pm kb mb gb tb % $ € £ ¥ usd eur "     \
        "gbp chf left new unread more online remaining"

/* $5, 12%, 3m, 1.2k */
static bool has_unit(Word word) {
        size_t digits = 0;

        while (digits < word.length && strchr("0123456789.,", word.start[digits]))
                digits++;
        if (digits > 0)
                return is_one_of((Word){ word.start + digits, word.length - digits },
                                 "ms s m h d k min am pm kb mb gb % € £ ¥ $");
        return count_of(word, "0123456789") > 0 &&
               (contains(word, "$") || contains(word, "€") || contains(word, "£") || contains(word, "¥"));
}

/* What a number counts, as in "3 items". After a 1 there is no plural to tell by. */
static bool is_counted(Word number, Word word) {
        if (is_one_of(word, UNITS))
                return true;
        return word.length > 3 && islower((unsigned char) word.start[0]) &&
               (last_of(word) == 's' || is_one_of(number, "1"));
}

static bool announces_name(Word word) {
        return is_one_of(word, "# no nr number id order invoice ticket record item row page step issue case account "
                               "room version build job user customer ref reference chapter question line");
}

static bool announces_count(Word word) {
        return last_of(word) == ':' ||
               is_one_of(without_punctuation(word),
                         "$ € £ ¥ usd eur count counter total score vote votes like likes clicks "
                         "clicked cart basket qty quantity price balance inbox notifications");
}

/* How many words tick, from this one on. The array is padded with an empty word at each end. */
static size_t ticking_words(const Word *word, bool relative_time) {
        Word bare = without_punctuation(word[0]), next = without_punctuation(word[1]);

        if (relative_time &&
            is_one_of(bare, "ago just now a an few about less than moment moments second seconds minute "
                            "minutes hour hours day days"))
                return 1;
        if (is_one_of(bare, "today yesterday") || has_unit(bare))
                return 1;
        if (!is_number(bare) || announces_name(without_punctuation(word[-1])))
                return 0;
        if (last_of(word[0]) == last_of(bare) && is_counted(bare, next))
                return 2;
        /* 10.0.0.1 and 1.2.3 are names. */
        return count_of(bare, ":,") > 0 || count_of(bare, ".") == 1 || announces_count(word[-1]) ||
               (word[0].start[0] == '(' && last_of(word[0]) == ')');
}

void text_add_steady(Text *text, const char *fragment, size_t n) {
        Word words[WORDS_MAX + 2] = { { "", 0 } };
        bool relative_time = false;
        size_t n_words = 0;

        for (const char *p = fragment, *end = fragment + n; p < end;) {
                const char *space = n_words + 1 < WORDS_MAX ? memchr(p, ' ', end - p) : nullptr;
                Word word = words[++n_words] = (Word){ p, (space ?: end) - p };

                relative_time |= is_one_of(without_punctuation(word), n_words == 1 ? "ago just now" : "ago just");
                p += word.length + 1;
        }
        words[n_words + 1] = words[0];

        for (size_t i = 1; i <= n_words;) {
                size_t ticking = ticking_words(&words[i], relative_time);

                if (ticking == 0) {
                        text_add_bytes(text, words[i].start, words[i].length);
                        text_add(text, " ");
                }
                i += MAX(ticking, 1);
        }
}
