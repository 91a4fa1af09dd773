/* What a starting browser writes to its standard error. */

#include "browser/launcher.h"

#define EXIT_PATIENCE (2 * SEC)
#define REASON_LINES 3
#define REASON_LINE_MAX 400

int browser_await_output(Request *request, Browser *browser, const char *prefix, char **ret) {
        for (;;) {
                const char *rest = startswith(strstr(process_output(browser->process), prefix), prefix);

                if (rest && strchr(rest, '\n')) {
                        *ret = xstrndup(rest, strcspn(rest, "\r\n"));
                        return 0;
                }
                if (process_has_exited(browser->process))
                        return request_fail(request, ERROR_BROWSER_GONE, "The browser has exited.");

                int r = request_wait(request, &browser->changed, FOREVER, "the browser to start");
                if (r < 0)
                        return r;
        }
}

/* The line of a fatal error, which a stack trace follows; else the last few. Every Chromium complains about D-Bus. */
static char *find_reason(const char *output) {
        _cleanup_free_ char *copy = xstrdup(output);
        _cleanup_(strv_clear) Strv lines = {};
        Text reason = {};

        for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
                char *message = line[0] == '[' && strstr(line, "] ") ? strstr(line, "] ") + 2 : line;

                if (strstr(line, ":FATAL:"))
                        return xstrndup(message, utf8_prefix(message, REASON_LINE_MAX));
                if (!isempty(message) && !strstr(line, ":dbus/"))
                        strv_take(&lines, xstrndup(message, utf8_prefix(message, REASON_LINE_MAX)));
        }
        for (size_t i = lines.n - MIN(lines.n, REASON_LINES); i < lines.n; i++)
                text_printf(&reason, "%s%s", reason.length ? " " : "", lines.items[i]);
        return text_take(&reason);
}

static char *advise(const Plan *plan, const char *reason) {
        if (plan->sandbox && (strcasestr(reason, "sandbox") || strstr(reason, "namespace")))
                return xasprintf("Its sandbox cannot start here. Allow unprivileged user namespaces or install the "
                                 "browser's sandbox helper; only if you accept the risk, set sandbox = false in [%s].",
                                 plan->type->name);
        if (!plan->headless && (strcasestr(reason, "display") || strcasestr(reason, "wayland")))
                return xstrdup("It cannot open its window. Run browserusectl doctor, which checks the display.");
        if (plan->type->shuns_pipe && plan->mode == MODE_DRIVEN && plan->debug_port == DEBUG_PORT_OFF)
                return xasprintf("It may not accept a debugging pipe: set debugPort = auto in [%s].", plan->type->name);
        return xasprintf("Check that %s runs, and path and extraArgs in [%s].", plan->executable, plan->type->name);
}

char *browser_describe_failure(const Browser *browser, const char *otherwise) {
        _cleanup_free_ char *reason = find_reason(process_output(browser->process));
        _cleanup_free_ char *advice = advise(&browser->plan, reason);
        Text message = {};

        if (process_has_exited(browser->process)) {
                _cleanup_free_ char *how = process_describe_exit(browser->process);
                text_printf(&message, "%s %s.", browser->plan.type->title, how);
        } else
                text_add(&message, otherwise);
        if (!isempty(reason)) {
                text_add(&message, " It said: ");
                text_add_quoted(&message, utf8_repair(reason));
        }
        text_printf(&message, " %s", advice);
        return text_take(&message);
}

int browser_explain_failure(Request *request, Browser *browser) {
        ErrorCode code = request->error.code;
        usec_t until = MIN(now() + EXIT_PATIENCE, request->deadline);

        if (code != ERROR_BROWSER_GONE && code != ERROR_TIMEOUT)
                return -(int) code;
        /* The connection ends a moment before the process does. */
        while (!process_has_exited(browser->process) && now() < until)
                condition_wait(&browser->changed, until);

        _cleanup_free_ char *message = browser_describe_failure(browser, request->error.message);
        return request_fail(request, code, "%s", message);
}
