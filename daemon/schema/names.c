#include "schema/names.h"

#include <ctype.h>

#include "base/text.h"

int port_parse(const char *text, unsigned *ret, Error *error) {
        char *end;
        unsigned long port = strtoul(text, &end, 10);

        /* One spelling for each port, since units and files are named after it. */
        if (text[0] < '1' || text[0] > '9' || *end || port > UINT16_MAX) {
                _cleanup_free_ char *quoted = quote(text);
                return error_set(error, ERROR_INVALID_PARAMS, "The port must be a number from 1 to 65535, not %s.",
                                 quoted);
        }
        *ret = port;
        return 0;
}

char *bus_name(unsigned port) {
        return xasprintf("org.browseruse.Port%u", port);
}

char *bus_error_name(ErrorCode code) {
        _cleanup_free_ char *name = name_to_camel(error_code_name(code));

        return xasprintf("org.browseruse.Error.%s", name);
}

char *name_to_camel(const char *name) {
        Text text = {};

        for (const char *p = name; *p; p++)
                if (*p != '_')
                        text_printf(&text, "%c", p == name || p[-1] == '_' ? toupper(*p) : tolower(*p));
        return text_take(&text);
}

static char *join_words(const char *name, char separator) {
        Text text = {};

        for (const unsigned char *p = (const unsigned char *) name; *p; p++) {
                if (isupper(*p) && text.length > 0)
                        text_add_bytes(&text, &separator, 1);
                text_printf(&text, "%c", *p == '_' || *p == '-' ? separator : tolower(*p));
        }
        return text_take(&text);
}

char *name_to_kebab(const char *name) {
        return join_words(name, '-');
}

char *name_to_snake(const char *name) {
        return join_words(name, '_');
}
