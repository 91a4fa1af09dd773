#include "unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "base/log.h"
#include "base/redact.h"

#define HOSTILE "a\nPRIORITY=0\r\x1b[2J\xc2\x9b\u2028\xff é hunter2"
#define DISARMED "a\\u000aPRIORITY=0\\u000d\\u001b[2J\\u009b\\u2028? é [secret mail]"

static Text journal;

/* Takes the place of the library's. */
int sd_journal_sendv(const struct iovec *iov, int n) {
        for (int i = 0; i < n; i++)
                text_printf(&journal, "%.*s\n", (int) iov[i].iov_len, (const char *) iov[i].iov_base);
        return 0;
}

/* Logs the text as a message and as a field, and gives all that arrived. */
static char *logged(const char *text, bool to_journal) {
        _cleanup_close_ int file = memfd_create("stderr", MFD_CLOEXEC), saved = dup(STDERR_FILENO);
        char written[8192] = "";
        struct stat st;

        assert_int_equal(fstat(file, &st), 0);

        _cleanup_free_ char *stream = xasprintf("%ju:%ju", (uintmax_t) st.st_dev, (uintmax_t) st.st_ino);
        setenv("JOURNAL_STREAM", to_journal ? stream : "", true);
        dup2(file, STDERR_FILENO);
        log_open(1);
        log_fields(LOG_ERR, STRV("TASK", text), "%s", text);
        dup2(saved, STDERR_FILENO);
        assert_true(pread(file, written, sizeof(written) - 1, 0) >= 0);
        text_add(&journal, written);
        return text_take(&journal);
}

static void test_text_forges_no_line_and_no_field(void **state) {
        redact_learn("mail", "hunter2");
        assert_made(logged(HOSTILE, false), DISARMED "\n");
        assert_made(logged(HOSTILE, true), "MESSAGE=" DISARMED "\nPRIORITY=3\nBROWSERUSE_PORT=1\nTASK=" DISARMED "\n");
}

static void test_an_entry_is_bounded(void **state) {
        _cleanup_free_ char *text = xasprintf("%100000s", "");
        _cleanup_free_ char *cut = xasprintf("MESSAGE=%4096s…\nPRIORITY=3\nBROWSERUSE_PORT=1\nTASK=%256s…\n", "", "");

        assert_made(logged(text, true), cut);
}

int main() {
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(test_text_forges_no_line_and_no_field),
                cmocka_unit_test(test_an_entry_is_bounded),
        };

        return cmocka_run_group_tests(tests, nullptr, nullptr);
}
