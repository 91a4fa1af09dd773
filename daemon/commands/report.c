#include "commands/report.h"

#include "base/redact.h"
#include "base/strv.h"
#include "config/url.h"

#define TARGET_CHARS_MAX 200

static const Report *report_of(const Request *request) {
        return request_root(request)->report;
}

static const char *name_of(const Command *command) {
        return command ? command->name : "invalid";
}

static json_t *summary_new(const Request *request, const Command *command) {
        json_t *summary = json_object();

        json_set_integer(summary, "call", report_of(request)->number);
        if (request->task_id && strlen(request->task_id) <= TASK_ID_MAX)
                json_set_string(summary, "task", request->task_id);
        json_set_string(summary, "name", name_of(command));
        return summary;
}

static void set_shortened(json_t *object, const char *key, const char *text) {
        if (text)
                json_object_set_new(object, key, redact_prefix(text, TARGET_CHARS_MAX, nullptr));
}

char *report_redact_url(const char *text) {
        _cleanup_(error_clear) Error error = {};
        _cleanup_(url_clear) Url url = {};

        if (!text || url_parse(text, &url, &error) < 0)
                return nullptr;
        free(TAKE_PTR(url.userinfo));
        url.rest[url.host || streq(url.scheme, "about") ? strcspn(url.rest, "?#") : 0] = '\0';
        return url_format(&url);
}

static char *describe_target(const Request *request, const Command *command) {
        const json_t *params = request->params;
        const char *role = json_get_string(params, "role"), *name = json_get_string(params, "name");

        if (command->scope == SCOPE_ACT && (role || name)) {
                _cleanup_free_ char *quoted = name ? quote(name) : nullptr;

                return xasprintf("%s%s%s", role ?: "", role && name ? " " : "", quoted ?: "");
        }
        if (json_object_get(params, "x"))
                return xasprintf("%g,%g", json_get_number(params, "x"), json_get_number(params, "y"));
        STRV_FOREACH(key, STRV("ref", "selector", "tabId"))
                if (json_get_string(params, key))
                        return xstrdup(json_get_string(params, key));
        return report_redact_url(json_get_string(params, "url"));
}

static void on_progress(Request *request, const char *message) {
        const Report *report = report_of(request);
        json_t *summary = summary_new(request, report->command);

        json_set_string(summary, "message", message);
        event_log_add(report->log, "progress", summary, request);
}

void report_start(Report *report, EventLog *log, Request *request, const Command *command) {
        static json_int_t n_calls;

        *report = (Report){ log, command, ++n_calls, now() };
        request->report = report;
        request->on_progress = on_progress;

        json_t *summary = summary_new(request, command);
        json_object_set_new(summary, "message", json_sprintf("%s started", name_of(command)));
        event_log_add(log, "start", summary, request);
}

/* The message of an error can quote a page, so only its code is told. */
void report_end(const Report *report, const Request *request) {
        const char *name = name_of(report->command), *code = error_code_name(request->error.code);
        json_t *summary = summary_new(request, report->command);

        json_object_set_new(summary, "message",
                            code ? json_sprintf("%s failed with %s", name, code) : json_sprintf("%s done", name));
        json_set_string(summary, "code", code);
        json_set_integer(summary, "durationMs", (json_int_t) ((now() - report->start) / MSEC));
        event_log_add(report->log, code ? "error" : "done", summary, request);
}

static json_t *step_summary_new(const Request *request, const Command *command, const char *status) {
        _cleanup_free_ char *target = describe_target(request, command);
        json_t *summary = summary_new(request, command);

        json_set_string(summary, "status", status);
        set_shortened(summary, "target", target ?: "");
        return summary;
}

void report_step_running(const Request *request, const Command *command) {
        if (report_of(request))
                event_log_add(report_of(request)->log, "tool", step_summary_new(request, command, "running"), request);
}

void report_step_ended(const Request *request, const Command *command, usec_t duration) {
        if (!report_of(request))
                return;

        _cleanup_free_ char *url = report_redact_url(json_get_string(request->data, "url"));
        json_t *summary = step_summary_new(request, command, request->error.code ? "failed" : "done");
        json_t *result = json_object();

        set_shortened(result, "url", url);
        if (json_object_get(request->data, "changed"))
                json_set_bool(result, "changed", json_get_bool(request->data, "changed"));
        json_object_set_new(summary, "result", result);
        json_set_string(summary, "code", error_code_name(request->error.code));
        json_set_integer(summary, "durationMs", (json_int_t) (duration / MSEC));
        event_log_add(report_of(request)->log, "tool", summary, request);
}
