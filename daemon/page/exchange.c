#include "page/exchange.h"

#include <math.h>

#include "base/strv.h"

static void copy_facts(json_t *object, const Exchange *exchange, const char *const *keys) {
        STRV_FOREACH(key, keys)
                if (json_object_get(exchange->facts, key))
                        json_object_set(object, key, json_object_get(exchange->facts, key));
}

json_t *exchange_summarize(const Exchange *exchange) {
        json_t *summary = json_pack("{sI}", "id", exchange->number);
        double duration =
                json_get_number(exchange->facts, "clockAtEnd") - json_get_number(exchange->facts, "clockAtStart");

        copy_facts(summary, exchange, STRV("tabId", "method", "url", "type", "status", "failure", "size"));
        if (exchange_has_ended(exchange))
                json_set_integer(summary, "durationMs", llround(MAX(duration, 0)));
        return summary;
}

static json_t *format_time(double ms) {
        time_t seconds = (time_t) (ms / 1000);
        char text[32];

        strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &(struct tm){}));
        return json_sprintf("%s.%03dZ", text, (int) fmod(ms, 1000));
}

json_t *exchange_describe(const Exchange *exchange) {
        json_t *description = exchange_summarize(exchange);
        const json_t *sent = json_object_get(exchange->facts, "sent");
        const json_t *received = json_object_get(exchange->facts, "received");

        json_object_set_new(description, "startedAt", format_time(json_get_number(exchange->facts, "startedAt")));
        copy_facts(description, exchange,
                   STRV("statusText", "mimeType", "protocol", "fromCache", "requestHeaders", "responseHeaders"));
        if (sent)
                json_object_set(description, "requestHeaders", json_object_get(sent, "headers"));
        /* Else they are those of a challenge, or of a cache's validation. */
        if (received && json_get_integer(received, "status") == json_get_integer(description, "status"))
                json_object_set(description, "responseHeaders", json_object_get(received, "headers"));
        return description;
}

void exchange_add_body(json_t *description, const json_t *body, bool posted) {
        if (!body)
                return;
        json_object_set(description, posted ? "requestBody" : "responseBody", json_object_get(body, "text"));
        if (json_get_bool(body, "base64"))
                json_set_string(description, posted ? "requestEncoding" : "responseEncoding", "base64");
        if (json_get_bool(body, "cut"))
                json_set_bool(description, "truncated", true);
}
