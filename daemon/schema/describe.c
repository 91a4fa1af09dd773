#include "schema/describe.h"

const char *param_type_name(ParamType type) {
        static const char *const names[] = {
                [PARAM_STRING] = "string",   [PARAM_BOOLEAN] = "boolean", [PARAM_INTEGER] = "integer",
                [PARAM_NUMBER] = "number",   [PARAM_OBJECT] = "object",   [PARAM_LIST] = "list",
                [PARAM_STRINGS] = "strings",
        };

        return names[type];
}

char *param_describe(const Param *param) {
        Text text = {};

        text_printf(&text, "%s.", param->summary);
        for (const char *const *value = param->values; value && *value; value++)
                text_printf(&text, "%s%s%s", value == param->values ? " One of " : ", ", *value, value[1] ? "" : ".");
        if (param->fallback)
                text_printf(&text, " Default: %s.", param->fallback);
        if (param->unless)
                text_printf(&text, " Required without %s.", param->unless);
        else if (param->required)
                text_add(&text, " Required.");
        return text_take(&text);
}
