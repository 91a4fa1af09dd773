#pragma once

/* Hides what would let a reader log in. It goes by names, and by syntax only so far as also works on a text that was
 * cut short. */

#include "base/json.h"

#define MASK "***"

typedef struct Span {
        const char *start, *end;
} Span;

/* Whether a parameter's name says that it is a password, and not just any secret. */
bool mask_names_password(const char *name);

/* The password, if the text begins with "://USER:PASSWORD@". */
Span mask_find_userinfo(const char *text);

/* Masks passwords in addresses, and the values of secret fields in queries, forms, multipart bodies and JSON. */
char *mask_text(const char *text);

/* A copy in which all strings are masked so, and members with the name of a secret header or field wholly.
 * The keys of passwords, which may be nullptr, are masked wherever they occur. */
json_t *mask_json(json_t *value, json_t *passwords);
