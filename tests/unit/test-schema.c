#include "unit.h"

#include "base/strv.h"
#include "schema/names.h"
#include "schema/schema.h"

static void test_the_table_is_consistent(void **state) {
        for (const Command *command = commands; command < commands + n_commands; command++) {
                _cleanup_free_ char *member = name_to_camel(command->name);

                assert_ptr_equal((command->scope == SCOPE_ACT ? command_find_kind : command_find)(command->name),
                                 command);
                assert_made(name_to_snake(member), command->name);
                STRV_FOREACH(place, command->positional)
                        assert_non_null(command_find_param(command, streq(place, "target") ? "ref" : place));
                for (const Param *param = command->params; param->name; param++) {
                        assert_ptr_equal(command_find_param(command, param->name), param);
                        assert_false(STR_IN_SET(param->name, "port", "id", "json", "system", "help", "version"));
                        if (param->fallback)
                                json_decref(json_literal(param->fallback));
                }
        }
}

static void test_parameters_come_out_complete_and_typed(void **state) {
        _cleanup_json_ json_t *params = json_literal("{'kind': 'click', 'nth': 2.0, 'ref': null, 'modifiers': 'Alt'}");
        const Command *command;

        assert_int_equal(schema_validate("act", params, &command, &(Error){}), 0);
        assert_string_equal(command->name, "click");
        assert_json(json_object_get(params, "nth"), "2");
        assert_json(json_object_get(params, "modifiers"), "['Alt']");
        assert_json(json_object_get(params, "button"), "'left'");
        assert_null(json_object_get(params, "ref"));
}

static void test_refusals_name_the_cause(void **state) {
        static const char *const cases[][3] = {
                { "click", "{}", "Call act with kind click" },
                { "act", "{}", "kind of act is missing" },
                { "act", "{'kind': 'hoover'}", "Did you mean hover?" },
                { "snapshot", "{'maxchars': 1}", "Did you mean maxChars?" },
                { "snapshot", "{'kind': 'click'}", "Unknown snapshot parameter" },
                { "snapshot", "{'depth': 1.5}", "depth must be a whole number" },
                { "snapshot", "{'depth': 1e300}", "depth must be a whole number" },
                { "snapshot", "{'timeoutMs': 0}", "between 1 and 3600000" },
                { "snapshot", "{'urls': 'yes'}", "true or false" },
                { "snapshot", "{'refs': 'arya'}", "Did you mean aria?" },
                { "evaluate", "{'expression': null}", "needs the parameter expression" },
                { "act", "{'kind': 'select', 'values': ['a', 1]}", "a list of strings" },
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
                _cleanup_json_ json_t *params = json_literal(cases[i][1]);
                _cleanup_(error_clear) Error error = {};
                const Command *command;

                assert_int_equal(schema_validate(cases[i][0], params, &command, &error), -ERROR_INVALID_PARAMS);
                if (!strstr(error.message, cases[i][2]))
                        fail_msg("\"%s\" lacks \"%s\"", error.message, cases[i][2]);
        }
}

static void test_names(void **state) {
        assert_made(bus_error_name(ERROR_ELEMENT_READ_ONLY), "org.browseruse.Error.ElementReadOnly");
        assert_made(name_to_kebab("timeoutMs"), "timeout-ms");
        assert_made(name_to_snake("get-config"), "get_config");
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_the_table_is_consistent),
                cmocka_unit_test(test_parameters_come_out_complete_and_typed),
                cmocka_unit_test(test_refusals_name_the_cause),
                cmocka_unit_test(test_names),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
