#include "page/budget.h"

#define MARK_MAX 64

Excerpt budget_excerpt(const char *text, size_t offset, size_t budget) {
        const char *start = text + utf8_prefix(text, offset);
        size_t length = strlen(start);

        length -= length > 0 && start[length - 1] == '\n';
        if (budget == 0 || utf8_prefix(start, budget) >= length)
                return (Excerpt){ start, length, 0, false };

        bool marked = budget > MARK_MAX;
        length = utf8_prefix(start, marked ? budget - MARK_MAX : budget);
        const char *line_end = memrchr(start, '\n', length + 1);
        if (line_end)
                length = line_end - start;
        return (Excerpt){ start, length, offset + utf8_count(start, length) + !!line_end, marked };
}

char *budget_mark(const Excerpt *excerpt, const char *command) {
        Text text = {};

        text_add_bytes(&text, excerpt->start, excerpt->length);
        if (excerpt->marked && command)
                text_printf(&text, "\n[cut: %s with offset=%zu gives the next part]", command, excerpt->next);
        else if (excerpt->marked)
                text_add(&text, "\n[cut: take a snapshot for the rest]");
        return text_take(&text);
}
