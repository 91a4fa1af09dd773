#include "base/findings.h"

#include <ctype.h>

void findings_add(json_t *findings, const char *check, const char *status, const char *fix, const char *format, ...) {
        json_t *finding = json_pack("{ss ss}", "check", check, "status", status);
        va_list arguments;

        va_start(arguments, format);
        _cleanup_free_ char *message = xvasprintf(format, arguments);
        va_end(arguments);

        json_set_string(finding, "message", message);
        json_set_string(finding, "fix", fix);
        json_array_append_new(findings, finding);
}

void found_failure(json_t *findings, const char *check, const char *message) {
        for (int i = (int) strlen(message) - 2; i > 0; i--)
                if (strchr(".\"", message[i - 1]) && message[i] == ' ' && isupper((unsigned char) message[i + 1])) {
                        found_problem(findings, check, message + i + 1, "%.*s", i, message);
                        return;
                }
        found_problem(findings, check, "Correct that, and check again.", "%s", message);
}
