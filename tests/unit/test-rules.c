/* Link-local addresses are only ever judged here, as text: no test sends anything to one. */

#include <fnmatch.h>

#include "config/policy.h"
#include "config/rules.h"
#include "unit.h"

static int check_both(const Config *config, const char *url) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_free_ char *checked = nullptr;

        int r = policy_check_url(config, url, &checked, &error);
        assert_int_equal(policy_check_request(config, url, &error), r);
        return r;
}

static void test_no_setting_opens_link_local(void **state) {
        Config configs[] = { {}, { .allow_hosts = { (char *[]){ "*", "169.254.0.1", nullptr }, 2 } } };

        for (size_t i = 0; i < ELEMENTSOF(configs); i++) {
                STRV_FOREACH(url, STRV("http://169.254.0.1/", "https://169.254.255.255:8443/", "http://169.254.0.1./",
                                       "http://2851995649/", "http://0xa9.0xfe.1/", "http://0251.0376.0.1/",
                                       "http://a.test@169.254.0.1/", "http:\\\\169.254.0.1\\@a.test/",
                                       "http://%31%36%39.254.0.1/", "http://１６９。254。0。1/", "http://[fe80::1]/",
                                       "http://[FEBF::1]/", "http://[::ffff:169.254.0.1]/"))
                        assert_int_equal(check_both(&configs[i], url), -ERROR_POLICY_DENIED);
                STRV_FOREACH(url, STRV("http://169.253.0.1/", "http://169.254.0.1@a.test/", "http://[fec0::1]/"))
                        assert_int_equal(check_both(&configs[i], url), 0);
        }
}

/* To a browser, brackets are ordinary characters. */
static bool any_matches(const Strv *globs, const char *host) {
        STRV_FOREACH(glob, globs->items) {
                _cleanup_free_ char *escaped = xasprintf("%s%s", glob[0] == '[' ? "\\" : "", glob);

                if (fnmatch(escaped, host, 0) == 0)
                        return true;
        }
        return false;
}

static void test_the_globs_agree_with_the_policy(void **state) {
        Config config = { .deny_hosts = { (char *[]){ "a.test", "*.b.test", "10.0.0.1", "[fd00::1]", nullptr }, 4 } };
        _cleanup_(strv_clear) Strv globs = {};
        _cleanup_(error_clear) Error error = {};
        unsigned n_refused = 0;

        rules_add_refused(&globs, &config);
        STRV_FOREACH(host, STRV("169.254.0.1", "169.25.4.1", "[fe80::1]", "[fe9f::]", "[fea0::1]", "[febf:1::1]",
                                "[fec0::1]", "[fe7f::1]", "[::ffff:a9fe:1]", "[::ffff:a9fd:1]", "a.test", "a.test.",
                                "x.a.test", "b.test", "x.y.b.test.", "xb.test", "b.test.x", "10.0.0.1", "10.0.0.10",
                                "[::ffff:a00:1]", "[fd00::1]", "[fd00::10]")) {
                bool refused = policy_check_host(&config, host, &error) < 0;

                assert_int_equal(any_matches(&globs, host), refused);
                n_refused += refused;
        }
        assert_int_equal(n_refused, 13);
}

static void test_without_lists_one_switch_refuses_link_local_ahead_of_own_rules(void **state) {
        Strv own = { (char *[]){ "--proxy-server=proxy.test", "--host-resolver-rules=MAP * 127.0.0.1", nullptr }, 2 };
        _cleanup_(strv_clear) Strv arguments = {};

        assert_int_equal(rules_add_switches(&arguments, &(Config){}, &own, nullptr), 0);
        assert_int_equal(arguments.n, 1);
        assert_string_equal(arguments.items[0],
                            "--host-resolver-rules=MAP refused.invalid ^NOTFOUND,MAP 169.254.* ^NOTFOUND,"
                            "MAP [::ffff:a9fe:*]:* ^NOTFOUND,MAP [fe8?:*]:* ^NOTFOUND,MAP [fe9?:*]:* ^NOTFOUND,"
                            "MAP [fea?:*]:* ^NOTFOUND,MAP [feb?:*]:* ^NOTFOUND,MAP * 127.0.0.1");
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_no_setting_opens_link_local),
                cmocka_unit_test(test_the_globs_agree_with_the_policy),
                cmocka_unit_test(test_without_lists_one_switch_refuses_link_local_ahead_of_own_rules),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
