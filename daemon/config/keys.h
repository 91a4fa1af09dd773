#pragma once

/* The table of INI keys, and the kinds of value that they take. */

#include "config/config.h"

typedef struct ValueType {
        /* The field is zeroed or cleared. An empty text is valid where the key's default is empty. */
        int (*parse)(const char *text, void *field, Error *error);
        json_t *(*show)(const void *field);
        void (*clear)(void *field); /* optional */
        bool keeps_quotes;          /* else those around the whole value are removed first */
} ValueType;

extern const ValueType value_boolean, value_tristate, value_browser, value_viewport, value_debug_port, value_minutes,
        value_password_store, value_profile, value_program, value_directory, value_directories, value_arguments,
        value_hosts, value_proxy, value_origins;

/* When a reload has put a new value into full effect. */
typedef enum Effect {
        EFFECT_AT_ONCE,
        EFFECT_NEXT_BROWSER,
        EFFECT_RESTART,
} Effect;

typedef struct ConfigKey {
        /* nullptr for the section of each browser; the offset is then into its BrowserConfig. Where that section is
         * silent, the key of the same name in [browser] holds. */
        const char *section;
        const char *name;
        const ValueType *type;
        size_t offset;
        const char *fallback;
        Effect effect;
} ConfigKey;

extern const ConfigKey config_keys[]; /* up to one without a name */

/* Removes the spaces and the one pair of quotes around a text. */
char *unquote(const char *text, size_t length);
