#pragma once

#include "base/text.h"

/* A list of strings that grows. Zeroed, it is empty; items ends with nullptr once anything was added. */
typedef struct Strv {
        char **items;
        size_t n;
} Strv;

#define STRV_FOREACH(item, list)                                                                                       \
        for (const char *const *item##_at = (const char *const *) (list), *item; item##_at && ((item) = *item##_at);   \
             item##_at++)

void strv_clear(Strv *list);
void strv_take(Strv *list, char *string);

static inline void strv_add(Strv *list, const char *string) {
        strv_take(list, xstrdup(string));
}

/* For functions that take a list which ends with nullptr. */
static inline const char *const *strv_view(const Strv *list) {
        static const char *const none[] = { nullptr };

        return list->items ? (const char *const *) list->items : none;
}
