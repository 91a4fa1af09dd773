#include "page/mask.h"
#include "unit.h"

static void test_secret_fields_are_masked(void **state) {
        static const char *const cases[][2] = {
                { "user=ada&password=a+b%26&x=1", "user=ada&password=***&x=1" },
                { "user%5Bpass%5D=a&passenger=b&pw=", "user%5Bpass%5D=***&passenger=b&pw=" },
                { "https://ada:p@ss@a.test:1/a@b?api_key=k#c", "https://ada:***@a.test:1/a@b?api_key=***#c" },
                { "{\"newPassword\" : \"a\\\"b\\\\\", \"n\": 1}", "{\"newPassword\" : \"***\", \"n\": 1}" },
                { "{\"pin\":1234,\"token\":null,\"tokens\":5}", "{\"pin\":***,\"token\":null,\"tokens\":5}" },
                { "\"{\\\"pwd\\\":\\\"a\\\\\\\"b\\\"}\"", "\"{\\\"pwd\\\":\\\"***\\\"}\"" },
                { "{\"password\":\"cut sho", "{\"password\":\"***" },
                { "name=\"password\"\r\n\r\na\r\nb\r\n--x", "name=\"password\"\r\n\r\n***\r\n--x" },
                { "Your password is too short: é", "Your password is too short: é" },
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++)
                assert_made(mask_text(cases[i][0]), cases[i][1]);
}

static void test_secret_headers_are_masked(void **state) {
        _cleanup_json_ json_t *plain = json_literal(
                "{'h': {'set-cookie': 'a', 'Proxy-Authorization': 'b', 'X-CSRF-Token': 'c', 'Referer': '/?pwd=d'}}");
        _cleanup_json_ json_t *masked = mask_json(plain, nullptr);

        assert_json(masked, "{'h': {'set-cookie': '***', 'Proxy-Authorization': '***', 'X-CSRF-Token': '***',"
                            "'Referer': '/?pwd=***'}}");
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_secret_fields_are_masked),
                cmocka_unit_test(test_secret_headers_are_masked),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
