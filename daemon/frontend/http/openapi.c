/* GET /openapi.json: a fixed outline, completed from the command table and the list of errors. */

#include <libwebsockets.h>

#include "base/version.h"
#include "frontend/http/reply.h"
#include "frontend/http/routes.h"
#include "schema/json-schema.h"
#include "schema/names.h"

static const char outline[] = {
#embed "openapi.json" suffix(, 0)
};

static json_t *schema_of_call(const Command *command) {
        bool is_act = command->scope == SCOPE_ACT;
        json_t *params = json_schema_of_command(command), *required = json_pack("[s]", "method");

        if (json_array_size(json_object_get(params, "required")) > 0)
                json_array_append_new(required, json_string("params"));
        return json_pack("{ss ss s{s{ss} s{ss} so} so sb}", "type", "object", "description", command->summary,
                         "properties", "id", "$ref", "#/components/schemas/TaskId", "method", "const",
                         is_act ? "act" : command->name, "params", params, "required", required, "additionalProperties",
                         false);
}

static void add_calls(json_t *schemas) {
        json_t *calls = json_array();

        for (const Command *command = commands; command < commands + n_commands; command++) {
                _cleanup_free_ char *camel = name_to_camel(command->name);
                _cleanup_free_ char *name = xasprintf("%s%s", command->scope == SCOPE_ACT ? "Act" : "", camel);

                json_object_set_new(schemas, name, schema_of_call(command));
                json_array_append_new(calls, json_pack("{ss+}", "$ref", "#/components/schemas/", name));
        }
        json_object_set_new(schemas, "Request", json_pack("{so}", "oneOf", calls));
}

static void add_error_codes(json_t *schemas) {
        json_t *codes = json_array();

#define X(name) #name,
        STRV_FOREACH(code, ((const char *const[]){ ERROR_CODES(X) nullptr }))
                json_array_append_new(codes, json_string(code));
#undef X
        json_object_set_new(schemas, "ErrorCode", json_pack("{ss so}", "type", "string", "enum", codes));
}

void http_serve_openapi(HttpPeer *peer) {
        _cleanup_json_ json_t *document = json_loads(outline, 0, nullptr);
        json_t *schemas = json_object_get(json_object_get(document, "components"), "schemas");

        json_set_string(json_object_get(document, "info"), "version", VERSION);
        add_calls(schemas);
        add_error_codes(schemas);
        http_reply_json(peer, HTTP_STATUS_OK, document);
}
