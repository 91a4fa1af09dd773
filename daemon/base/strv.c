#include "base/strv.h"

void strv_clear(Strv *list) {
        for (size_t i = 0; i < list->n; i++)
                free(list->items[i]);
        free(list->items);
        *list = (Strv){};
}

void strv_take(Strv *list, char *string) {
        list->items = xreallocarray(list->items, list->n + 2, sizeof(*list->items));
        list->items[list->n++] = string;
        list->items[list->n] = nullptr;
}
