#include <uriparser/Uri.h>

#include "base/version.h"
#include "page/exchange.h"

static json_t *list_headers(json_t *headers) {
        json_t *list = json_array(), *value;
        const char *name;

        json_object_foreach(headers, name, value)
                for (const char *line = json_string_value(value); line; line = startswith(strchr(line, '\n'), "\n"))
                        json_array_append_new(list,
                                              json_pack("{ss ss%}", "name", name, "value", line, strcspn(line, "\n")));
        return list;
}

static json_t *list_query(const char *url) {
        const char *query = startswith(url + strcspn(url, "?#"), "?");
        json_t *list = json_array();
        UriQueryListA *items = nullptr;

        if (!query || uriDissectQueryMallocA(&items, nullptr, query, strchrnul(query, '#')) != URI_SUCCESS)
                return list;
        for (const UriQueryListA *item = items; item; item = item->next)
                json_array_append_new(list, json_pack("{so so}", "name", json_text(item->key), "value",
                                                      json_text(item->value ?: "")));
        uriFreeQueryListA(items);
        return list;
}

/* What a request and a response have in common. Sizes that are not known are -1. */
static json_t *make_message(const json_t *description, const char *headers) {
        return json_pack("{ss s[] so si si}", "httpVersion", json_get_text(description, "protocol"), "cookies",
                         "headers", list_headers(json_object_get(description, headers)), "headersSize", -1, "bodySize",
                         -1);
}

static json_t *make_request(const json_t *description) {
        json_t *request = make_message(description, "requestHeaders");
        const char *body = json_get_string(description, "requestBody"), *url = json_get_text(description, "url");
        const char *type = headers_get(json_object_get(description, "requestHeaders"), "Content-Type");

        json_set_string(request, "method", json_get_text(description, "method"));
        json_set_string(request, "url", url);
        json_object_set_new(request, "queryString", list_query(url));
        if (body)
                json_object_set_new(request, "postData", json_pack("{ss ss}", "mimeType", type ?: "", "text", body));
        return request;
}

static json_t *make_response(const json_t *description) {
        json_t *response = make_message(description, "responseHeaders");

        json_set_integer(response, "status", json_get_integer(description, "status"));
        json_set_string(response, "statusText", json_get_text(description, "statusText"));
        json_set_string(response, "redirectURL",
                        headers_get(json_object_get(description, "responseHeaders"), "Location") ?: "");
        json_set_string(response, "_error", json_get_string(description, "failure"));
        json_object_set_new(response, "content",
                            json_pack("{sI ss sO* sO*}", "size", json_get_integer(description, "size"), "mimeType",
                                      json_get_text(description, "mimeType"), "text",
                                      json_object_get(description, "responseBody"), "encoding",
                                      json_object_get(description, "responseEncoding")));
        return response;
}

static json_t *make_entry(const json_t *description) {
        json_int_t time = json_get_integer(description, "durationMs");

        return json_pack("{ss sI so so s{} s{si sI si} ss}", "startedDateTime", json_get_text(description, "startedAt"),
                         "time", time, "request", make_request(description), "response", make_response(description),
                         "cache", "timings", "send", 0, "wait", time, "receive", 0, "_resourceType",
                         json_get_text(description, "type"));
}

json_t *har_make(json_t *descriptions) {
        json_t *entries = json_array();

        JSON_FOREACH(description, descriptions)
                json_array_append_new(entries, make_entry(description));
        return json_pack("{s{ss s{ss ss} so}}", "log", "version", "1.2", "creator", "name", "browseruse", "version",
                         VERSION, "entries", entries);
}
