#include "config/arguments.h"

#include "base/strv.h"

/* Given twice, a switch takes its last value: the receipt would be untrue, and a profile could lose its logins. */
static const struct {
        const char *name, *instead;
} reserved[] = {
        { "user-data-dir", "profileDir" },
        { "profile", "profileDir" },
        { "profile-directory", "start's profileDirectory" },
        { "password-store", "passwordStore" },
        { "remote-debugging-port", "debugPort" },
        { "remote-debugging-pipe", "debugPort" },
        { "headless", "headless" },
};

/* Returns where the word ends, or nullptr if a quote stays open. */
static const char *read_word(const char *text, Text *word) {
        char open = '\0';

        for (; *text && (open || !strchr(" \t", *text)); text++) {
                bool escapes = *text == '\\' && text[1] && (!open || (open == '"' && strchr("\"\\$`", text[1])));

                if (escapes)
                        text_add_bytes(word, ++text, 1);
                else if (*text == open)
                        open = '\0';
                else if (!open && strchr("\"'", *text))
                        open = *text;
                else
                        text_add_bytes(word, text, 1);
        }
        return open ? nullptr : text;
}

static bool split(const char *text, Strv *words) {
        while (text && *(text += strspn(text, " \t"))) {
                Text word = {};

                text = read_word(text, &word);
                strv_take(words, text_take(&word));
        }
        return text;
}

/* Quotes around the whole value make one word of "--a --b", which nobody means. "--a=b c" stays one. */
static void split_again(Strv *words) {
        _cleanup_(strv_clear) Strv inner = {};

        if (words->n != 1 || !split(words->items[0], &inner) || inner.n < 2 || inner.items[1][0] != '-')
                return;
        strv_clear(words);
        *words = TAKE(inner, (Strv){});
}

static int check_word(const char *word, Error *error) {
        for (size_t i = 0; i < ELEMENTSOF(reserved) && word[0] == '-'; i++) {
                const char *rest = startswith(word + strspn(word, "-"), reserved[i].name);

                if (rest && (*rest == '\0' || *rest == '='))
                        return error_set(error, ERROR_INVALID_PARAMS, "The service sets --%s itself. Use %s instead.",
                                         reserved[i].name, reserved[i].instead);
        }
        return 0;
}

int arguments_parse(const char *text, void *list, Error *error) {
        Strv *words = list;

        if (!split(text, words))
                return error_set(error, ERROR_INVALID_PARAMS, "A quote is not closed.");
        if (text[0] == '"' || text[0] == '\'')
                split_again(words);
        if (words->n == 1 && isempty(words->items[0]))
                strv_clear(words);
        STRV_FOREACH(word, words->items) {
                int r = check_word(word, error);
                if (r < 0)
                        return r;
        }
        return 0;
}
