#include "base/log.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include "base/redact.h"

#define FIELDS_MAX 16
/* In characters. */
#define MESSAGE_MAX 4096
#define VALUE_MAX 256

static int threshold = LOG_INFO;
static unsigned instance_port;
static bool to_journal;

static bool stderr_is_journal() {
        struct stat st;

        if (fstat(STDERR_FILENO, &st) < 0)
                return false;
        _cleanup_free_ char *stream = xasprintf("%ju:%ju", (uintmax_t) st.st_dev, (uintmax_t) st.st_ino);
        return streq(stream, getenv("JOURNAL_STREAM"));
}

void log_open(unsigned port) {
        static const int priorities[] = { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR };
        int level = strv_index(STRV("debug", "info", "warning", "error"), getenv("BROWSERUSE_LOG_LEVEL"));

        if (level >= 0)
                threshold = priorities[level];
        instance_port = port;
        to_journal = stderr_is_journal();
}

bool log_enabled(int priority) {
        return priority <= threshold;
}

/* Whoever wrote the text, it becomes one short line that holds no secret and that no terminal acts on. */
static char *disarm(const char *text, size_t most) {
        _cleanup_free_ char *safe = utf8_repair(redact_text(text) ?: xstrdup(text));
        const char *end = safe + utf8_prefix(safe, most);
        Text line = {};

        for (const char *p = safe; p < end;) {
                uint32_t c = 0;
                size_t n = utf8_decode(p, end - p, &c);

                if (unichar_is_control(c))
                        text_printf(&line, "\\u%04x", c);
                else
                        text_add_bytes(&line, p, n);
                p += n;
        }
        text_add(&line, *end ? "…" : "");
        return text_take(&line);
}

static struct iovec field(char *text) {
        return (struct iovec){ text, strlen(text) };
}

static void send_to_journal(int priority, const char *const *fields, const char *message) {
        struct iovec all[FIELDS_MAX];
        int n = 0;

        all[n++] = field(xasprintf("MESSAGE=%s", message));
        all[n++] = field(xasprintf("PRIORITY=%d", priority));
        all[n++] = field(xasprintf("BROWSERUSE_PORT=%u", instance_port));
        for (; fields && fields[0] && n < FIELDS_MAX; fields += 2)
                if (fields[1]) {
                        _cleanup_free_ char *value = disarm(fields[1], VALUE_MAX);

                        all[n++] = field(xasprintf("%s=%s", fields[0], value));
                }
        sd_journal_sendv(all, n);
        while (n > 0)
                free(all[--n].iov_base);
}

void log_fields(int priority, const char *const *fields, const char *format, ...) {
        va_list arguments;

        if (!log_enabled(priority))
                return;
        va_start(arguments, format);
        _cleanup_free_ char *message = xvasprintf(format, arguments);
        va_end(arguments);

        _cleanup_free_ char *line = disarm(message, MESSAGE_MAX);
        if (to_journal)
                send_to_journal(priority, fields, line);
        else
                fprintf(stderr, "%s\n", line);
}
