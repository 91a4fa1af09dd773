#include "schema/json-schema.h"

#include "base/strv.h"
#include "schema/describe.h"

static json_t *schema_of_string(const char *const *values) {
        json_t *choices = values ? json_array() : nullptr;

        STRV_FOREACH(value, values)
                json_array_append_new(choices, json_string(value));
        return json_pack("{ss so*}", "type", "string", "enum", choices);
}

static json_t *schema_of_type(const Param *param) {
        switch (param->type) {
        case PARAM_STRING:
                return schema_of_string(param->values);
        case PARAM_STRINGS:
                return json_pack("{ss so}", "type", "array", "items", schema_of_string(param->values));
        case PARAM_LIST:
                return json_pack("{ss s{}}", "type", "array", "items");
        default:
                return json_pack("{ss}", "type", param_type_name(param->type));
        }
}

static json_t *bound_new(const Param *param, double bound) {
        return param->type == PARAM_INTEGER ? json_integer((json_int_t) bound) : json_real(bound);
}

json_t *json_schema_of_param(const Param *param) {
        json_t *schema = schema_of_type(param);

        json_set_string(schema, "description", param->summary);
        if (param->fallback)
                json_object_set_new(schema, "default", json_loads(param->fallback, JSON_DECODE_ANY, nullptr));
        if (param->min != 0 || param->max != 0) {
                json_object_set_new(schema, "minimum", bound_new(param, param->min));
                json_object_set_new(schema, "maximum", bound_new(param, param->max));
        }
        return schema;
}

json_t *json_schema_of_command(const Command *command) {
        json_t *properties = json_object(), *required = json_array();

        if (command->scope == SCOPE_ACT) {
                json_object_set_new(properties, "kind", schema_of_string(STRV(command->name)));
                json_array_append_new(required, json_string("kind"));
        }
        for (const Param *param = command->params; param->name; param++) {
                json_object_set_new(properties, param->name, json_schema_of_param(param));
                if (param->required && !param->unless)
                        json_array_append_new(required, json_string(param->name));
        }
        return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required", required,
                         "additionalProperties", false);
}
