/* Requests, the outcome of navigations, and downloads. */

#include "engine/bidi/bidi.h"

static void on_request(Frame *frame, json_t *params) {
        const json_t *request = json_object_get(params, "request");
        const char *destination = json_get_text(request, "destination");
        bool data = isempty(destination) &&
                    STR_IN_SET(json_get_string(request, "initiatorType"), "fetch", "xmlhttprequest");

        if (streq(json_get_string(json_object_get(frame->notes, "answer"), "url"), json_get_text(request, "url")))
                json_object_del(frame->notes, "answer");
        bidi_resume_navigation(frame, params);
        bidi_count_request(frame, params);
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

        bidi_discount_request(frame, id);
        surface_emit(frame->surface, &(SurfaceEvent){ .type = SURFACE_REQUEST_ENDED, .id = id });
}

/* Where the server only confirms the cached copy, Firefox tells of that answer and not of the copy's. */
static unsigned status_of_page(const json_t *params) {
        const json_t *response = json_object_get(params, "response");
        _cleanup_json_ json_t *asked = bidi_headers(json_object_get(params, "request"));
        json_int_t status = json_get_integer(response, "status");

        if (status == 304 && (headers_get(asked, "If-None-Match") || headers_get(asked, "If-Modified-Since")))
                return 200;
        return startswith(json_get_string(response, "url"), "http") ? status : 0;
}

/* Firefox mixes up the ids of navigations that overlap, so the latest answer to one is also kept by its address. */
static void keep_answer(Frame *frame, const json_t *params, unsigned status, const char *failure) {
        const char *url = json_get_text(json_object_get(params, "request"), "url");

        json_object_set_new(frame->notes, "answer",
                            json_pack("{ss si ss*}", "url", url, "status", (int) status, "failure", failure));
}

void bidi_recall_answer(Frame *frame) {
        const json_t *answer = json_object_get(frame->notes, "answer");

        if (!streq(json_get_string(answer, "url"), frame->url))
                return;
        frame->status = json_get_integer(answer, "status") ?: frame->status;
        replace_string(&frame->failure, json_get_string(answer, "failure"));
        json_object_del(frame->notes, "answer");
}

static void on_response(Frame *frame, json_t *params) {
        const json_t *response = json_object_get(params, "response");

        if (json_get_string(params, "navigation"))
                keep_answer(frame, params, status_of_page(params), nullptr);
        if (bidi_is_navigation(frame, params))
                frame->status = status_of_page(params);
        else if (startswith(json_get_string(response, "mimeType"), "text/event-stream"))
                on_finished(frame, params);
}

static void on_failed(Frame *frame, json_t *params) {
        const char *reason = json_get_text(params, "errorText");
        bool aborted = STR_IN_SET(reason, "NS_BINDING_ABORTED", "NS_BINDING_CANCELLED_OLD_LOAD");

        on_finished(frame, params);
        if (!aborted && json_get_string(params, "navigation"))
                keep_answer(frame, params, 0, reason);
        if (!bidi_is_navigation(frame, params))
                return;
        if (aborted)
                frame_abort_navigation(frame);
        else /* an error page commits */
                replace_string(&frame->failure, reason);
}

const BidiHandler bidi_network_events[] = {
        { "network.beforeRequestSent", on_request },  { "network.responseStarted", on_response },
        { "network.responseCompleted", on_finished }, /* a redirect that is followed starts again at once */
        { "network.fetchError", on_failed },          {},
};

/* Of the running downloads from this source, the one with the file's name, or else the oldest. */
static const char *find_download(const Engine *engine, const char *source, const char *file) {
        const char *id, *found = nullptr;
        json_t *notes;

        json_object_foreach(engine->downloads, id, notes) {
                const char *name = json_get_string(json_object_get(notes, "facts"), "name");

                if (startswith(id, source) && (!found || (file && streq(basename(file), name))))
                        found = id;
        }
        return found;
}

/* The frame is nullptr unless it is ours. A download has no id; one from a link's attribute has no
 * navigation either. */
void bidi_on_download(Engine *engine, Frame *frame, json_t *params) {
        const char *url = json_get_text(params, "url");
        const char *file = json_get_string(params, "filepath");
        _cleanup_free_ char *source =
                xasprintf("%s %s %jx ", json_get_text(params, "context"), json_get_text(params, "navigation"),
                          (uintmax_t) hash_bytes(url, strlen(url)));
        bool ends = json_get_string(params, "status");
        _cleanup_free_ char *id = ends ? xstrdup(find_download(engine, source, file) ?: "")
                                       : xasprintf("%s%u", source, ((Bidi *) engine)->n_downloads++);

        if (ends) {
                download_end(engine, id, file);
                return;
        }
        if (frame && (bidi_is_navigation(frame, params) || frame->navigating_until != FOREVER))
                frame_abort_navigation(frame);
        download_begin(engine, frame ? frame->surface : nullptr, id, url, json_get_text(params, "suggestedFilename"));
}
