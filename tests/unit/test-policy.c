/* Nothing here is sent anywhere: the addresses go only to the functions that judge them. */

#include "unit.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "config/host.h"
#include "config/policy.h"

static Config config;
static char root[] = "/tmp/browseruse-policy-XXXXXX";

typedef int (*Check)(const Config *config, const char *text, char **ret, Error *error);

/* The outcome is the result, or the name of the error's code. */
static void expect(Check check, const char *text, const char *outcome) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_free_ char *result = nullptr;
        const char *actual = check(&config, text, &result, &error) < 0 ? error_code_name(error.code) : result;

        if (!streq(actual, outcome))
                fail_msg("%s gives %s, not %s", text, actual, outcome);
}

static void expect_all(const char *outcome, const char *const *urls) {
        STRV_FOREACH(url, urls)
                expect(policy_check_url, url, outcome);
}

static void set_patterns(Strv *list, const char *const *patterns) {
        strv_clear(list);
        STRV_FOREACH(pattern, patterns) {
                strv_take(list, host_pattern_parse(pattern));
                assert_non_null(list->items[list->n - 1]);
        }
}

static void urls_are_spelled_as_a_browser_reads_them(void **state) {
        static const char *const cases[][2] = {
                { "HTTP://Example.COM", "http://example.com/" },
                { " \thttps://exam\nple.com:8443/a b/文?q=[1]|{2}#x y ",
                  "https://example.com:8443/a b/文?q=[1]|{2}#x y" },
                { "http://example.com?q", "http://example.com/?q" },
                { "http:example.com:", "http://example.com/" },
                { "http:\\\\/a.test\\@b.test/", "http://a.test/@b.test/" },
                { "http://a.test#@b.test/", "http://a.test/#@b.test/" },
                { "http://me@home:p w@b.test/", "http://me%40home:p%20w@b.test/" },
                { "http://%65xample.com./", "http://example.com./" },
                { "http://Bücher.example/", "http://xn--bcher-kva.example/" },
                { "http://faß.example/", "http://xn--fa-hia.example/" },
                { "http://☃.example/", "http://xn--n3h.example/" },
                { "http://ＥＸＡＭＰＬＥ。com/", "http://example.com/" },
                { "http://my_host/", "http://my_host/" },
                { "http://0x7f.1/", "http://127.0.0.1/" },
                { "http://[0:0:0:0:0:0:0:1]:81", "http://[::1]:81/" },
                { "data:text/html,<h1>你好 #1 100%</h1>", "data:text/html,<h1>你好 #1 100%</h1>" },
                { "about:blank#top", "about:blank#top" },
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++)
                expect(policy_check_url, cases[i][0], cases[i][1]);
}

static void malformed_urls_are_invalid(void **state) {
        expect_all("INVALID_PARAMS", STRV("", "example.com", "localhost:3000/a", "/path", "http://", "http://a b/",
                                          "http://a%00b/", "http://a%2fb/", "http://a%2541/", "http://a:65536/",
                                          "http://a:x/", "http://[::1/", "http://[fe80::1%25eth0]/",
                                          "http://1.2.3.256/", "http://1.2.3.4.5/", "http://08/", "http://a.1/"));
}

static void other_schemes_are_denied(void **state) {
        expect_all("POLICY_DENIED",
                   STRV("javascript:alert(1)", " JaVa\tScript:f()", "chrome://settings", "about:config",
                        "about:blanket", "view-source:http://a.test/", "blob:http://a.test/1", "ws://a.test/",
                        "ftp://a.test/", "file:///etc/passwd", "file://host/share"));
}

static void link_local_is_denied_in_every_spelling(void **state) {
        set_patterns(&config.allow_hosts, STRV("*"));
        expect_all("POLICY_DENIED",
                   STRV("http://169.254.169.254/", "https://169.254.0.1:8443", "http://169.254.169.254./",
                        "http://2852039166/", "http://0xA9FEA9FE/", "http://0251.0376.0251.0376/",
                        "http://169.254.43518/", "http://169.16689662/", "http://%31%36%39.254.1.1/",
                        "http://１６９。２５４。１。１/", "http://a.test@169.254.1.1/", "http:\\\\169.254.1.1\\@a.test",
                        "http://[::ffff:169.254.1.1]/", "http://[::ffff:a9fe:101]/", "http://[fe80::1]/",
                        "http://[FEBF::1]/"));
        expect(policy_check_url, "http://169.255.0.1/", "http://169.255.0.1/");
        expect(policy_check_url, "http://169.254.1.1.example/", "http://169.254.1.1.example/");
}

static void deny_wins_over_allow(void **state) {
        set_patterns(&config.allow_hosts, STRV("*.Example.com", "exact.test.", "127.1", "::1", "bücher.test"));
        set_patterns(&config.deny_hosts, STRV("secret.example.com"));

        STRV_FOREACH(host, STRV("example.com", "a.b.example.com", "example.com.", "exact.test", "127.0.0.1",
                                "[::ffff:7f00:1]", "[::1]", "xn--bcher-kva.test"))
                assert_int_equal(policy_check_host(&config, host, &(Error){}), 0);
        expect_all("POLICY_DENIED",
                   STRV("http://badexample.com", "http://example.com.evil.test", "http://www.exact.test",
                        "http://example.com@evil.test", "http://evil.test\\.example.com", "http://SECRET.example.com.",
                        "http://%73ecret.example.com", "http://127.0.0.2"));
}

static void patterns_are_hosts_only(void **state) {
        STRV_FOREACH(text, STRV("", "http://a.test", "a.test:80", "a.test/x", "*a.test", "a.*.test", ".a.test", "*.",
                                "*.10.0.0.1", "10.0.0.0/8", "a.test;b.test"))
                assert_null(host_pattern_parse(text));
}

static void expect_file(Check check, const char *prefix, const char *name, const char *outcome) {
        _cleanup_free_ char *given = xasprintf("%s%s/%s", prefix, root, name);
        _cleanup_free_ char *granted = outcome[0] == '/' ? xasprintf("%s%s%s", prefix, root, outcome) : nullptr;

        expect(check, given, granted ?: outcome);
}

static void uploads_come_only_from_opened_directories(void **state) {
        static const char *const cases[][2] = {
                { "open/a b.txt", "/open/a b.txt" },
                { "downloads/got", "/downloads/got" },
                { "closed/inward", "/open/a b.txt" },
                { "closed/secret", "POLICY_DENIED" },
                { "closed/missing", "POLICY_DENIED" },
                { "open/outward", "POLICY_DENIED" },
                { "open/../closed/secret", "POLICY_DENIED" },
                { "opener/secret", "POLICY_DENIED" },
                { "open/browser/Default/Cookies", "POLICY_DENIED" },
                { "open/profiles/new/file", "POLICY_DENIED" },
                { "open/missing", "INVALID_PARAMS" },
                { "open/missing/../../closed/secret", "INVALID_PARAMS" },
                { "open", "INVALID_PARAMS" },
        };

        for (size_t i = 0; i < ELEMENTSOF(cases); i++)
                expect_file(policy_check_upload, "", cases[i][0], cases[i][1]);
        expect(policy_check_upload, "open/a b.txt", "INVALID_PARAMS");
}

static void file_urls_stay_within_file_dirs(void **state) {
        expect_file(policy_check_url, "file://", "open/a b.txt?q#f", "/open/a%20b.txt?q#f");
        expect_file(policy_check_url, "file://", "open/a%20b.txt", "/open/a%20b.txt");
        STRV_FOREACH(name, STRV("open/%2e%2e/closed/secret", "open/outward", "downloads/got",
                                "open/browser/Local State", "open/a b.txt%00"))
                expect_file(policy_check_url, "file://", name, "POLICY_DENIED");
}

static int forget_hosts(void **state) {
        strv_clear(&config.allow_hosts);
        strv_clear(&config.deny_hosts);
        return 0;
}

static int make_files(void **state) {
        if (!mkdtemp(root) || chdir(root) < 0)
                return -1;
        STRV_FOREACH(name, STRV("open", "opener", "closed", "downloads", "open/browser", "open/browser/Default",
                                "open/profiles", "open/profiles/new"))
                mkdir(name, 0700);
        STRV_FOREACH(name,
                     STRV("open/a b.txt", "opener/secret", "closed/secret", "downloads/got", "downloads/Local State",
                          "open/browser/Local State", "open/browser/Default/Cookies", "open/profiles/new/file"))
                close(creat(name, 0600));
        config.download_dir = xasprintf("%s/downloads", root);
        config.profiles_dir = xasprintf("%s/open/profiles", root);
        strv_take(&config.file_dirs, xasprintf("%s/open", root));
        return symlink("../closed/secret", "open/outward") | symlink("../open/a b.txt", "closed/inward");
}

static int remove_files(void **state) {
        return directory_remove(root);
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(urls_are_spelled_as_a_browser_reads_them),
                cmocka_unit_test(malformed_urls_are_invalid),
                cmocka_unit_test(other_schemes_are_denied),
                cmocka_unit_test_teardown(link_local_is_denied_in_every_spelling, forget_hosts),
                cmocka_unit_test_teardown(deny_wins_over_allow, forget_hosts),
                cmocka_unit_test(patterns_are_hosts_only),
                cmocka_unit_test(uploads_come_only_from_opened_directories),
                cmocka_unit_test(file_urls_stay_within_file_dirs),
        };

        return cmocka_run_group_tests(tests, make_files, remove_files);
}
