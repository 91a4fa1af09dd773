/* Requests, the outcome of navigations, and downloads. */

#include "engine/bidi/bidi.h"

static void on_request(Frame *frame, json_t *params) {
        const json_t *request = json_object_get(params, "request");
        const char *destination = json_get_text(request, "destination");
        bool data = isempty(destination) &&
                    STR_IN_SET(json_get_string(request, "initiatorType"), "fetch", "xmlhttprequest");

        if (data || STR_IN_SET(destination, "script", "style", "iframe", "frame"))
                surface_emit(frame->surface, &(SurfaceEvent){
                                                     .type = SURFACE_REQUEST_STARTED,
                                                     .id = json_get_text(request, "request"),
                                                     .url = json_get_text(request, "url"),
                                                     .frame = frame,
                                             });
}

static void on_finished(Frame *frame, json_t *params) {
        const char *id = json_get_text(json_object_get(params, "request"), "request");

        surface_emit(frame->surface, &(SurfaceEvent){ .type = SURFACE_REQUEST_ENDED, .id = id });
}

static void on_response(Frame *frame, json_t *params) {
        const json_t *response = json_object_get(params, "response");

        if (bidi_is_navigation(frame, params))
                frame->status =
                        startswith(json_get_string(response, "url"), "http") ? json_get_integer(response, "status") : 0;
        else if (startswith(json_get_string(response, "mimeType"), "text/event-stream"))
                on_finished(frame, params);
}

/* A redirect completes, and then starts again under the same id. */
static void on_completed(Frame *frame, json_t *params) {
        json_int_t status = json_get_integer(json_object_get(params, "response"), "status");

        if (status / 100 != 3 || status == 304)
                on_finished(frame, params);
}

static void on_failed(Frame *frame, json_t *params) {
        const char *reason = json_get_text(params, "errorText");

        on_finished(frame, params);
        if (!bidi_is_navigation(frame, params))
                return;
        if (STR_IN_SET(reason, "NS_BINDING_ABORTED", "NS_BINDING_CANCELLED_OLD_LOAD"))
                frame_abort_navigation(frame);
        else /* an error page commits */
                replace_string(&frame->failure, reason);
}

const BidiHandler bidi_network_events[] = {
        { "network.beforeRequestSent", on_request },
        { "network.responseStarted", on_response },
        { "network.responseCompleted", on_completed },
        { "network.fetchError", on_failed },
        {},
};

/* The frame is NULL unless it is ours. A download has no id; one from a link's attribute has no navigation either. */
void bidi_on_download(Engine *engine, Frame *frame, json_t *params) {
        const char *url = json_get_text(params, "url");
        _cleanup_free_ char *id =
                xasprintf("%s %jx", json_get_text(params, "navigation"), (uintmax_t) hash_bytes(url, strlen(url)));

        if (json_get_string(params, "status")) {
                download_end(engine, id, json_get_string(params, "filepath"));
                return;
        }
        if (frame && (bidi_is_navigation(frame, params) || frame->navigating_until != FOREVER))
                frame_abort_navigation(frame);
        download_begin(engine, frame ? frame->surface : NULL, id, url, json_get_text(params, "suggestedFilename"));
}
