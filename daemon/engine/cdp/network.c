/* Requests, the outcome of navigations, downloads and cookies. */

#include "engine/cdp/cdp.h"

#define SHORT_BODY 4096

static Frame *frame_navigating_by(const Session *session, const json_t *params) {
        Frame *frame;

        TAILQ_FOREACH(frame, &session->surface->frames, surface_link)
                if (streq(json_get_string(frame->notes, "request"), json_get_text(params, "requestId")))
                        break;
        return frame;
}

static void on_request(Session *session, json_t *params) {
        Frame *frame = surface_find_frame(session->surface, json_get_string(params, "frameId"));
        const char *id = json_get_text(params, "requestId"), *type = json_get_string(params, "type");

        /* The script of a worker has no loader, and its end is told only to the worker. */
        if (!frame || isempty(json_get_string(params, "loaderId")))
                return;
        if (streq(type, "Document")) {
                if (frame->navigating_until == FOREVER && frame != frame_navigating_by(session, params))
                        json_object_set(frame->notes, "earlierRequest", json_object_get(frame->notes, "request"));
                json_set_string(frame->notes, "request", id);
                json_set_string(frame->notes, "destination", json_get_text(json_object_get(params, "request"), "url"));
                frame_start_navigation(frame);
        }
        if (STR_IN_SET(type, "XHR", "Fetch", "Script", "Stylesheet") || (streq(type, "Document") && frame->parent))
                surface_emit(session->surface, &(SurfaceEvent){
                                                       .type = SURFACE_REQUEST_STARTED,
                                                       .id = id,
                                                       .url = json_get_text(json_object_get(params, "request"), "url"),
                                                       .frame = frame,
                                               });
}

static void emit(Session *session, SurfaceEventType type, const json_t *params) {
        surface_emit(session->surface, &(SurfaceEvent){ .type = type, .id = json_get_text(params, "requestId") });
}

static void on_finished(Session *session, json_t *params) {
        emit(session, SURFACE_REQUEST_ENDED, params);
}

static void on_data(Session *session, json_t *params) {
        emit(session, SURFACE_REQUEST_DATA, params);
}

/* A fetch that may not be stored ends only when the page reads its body, which many never do. A short one has come
 * with its headers. */
static void on_fetched(Session *session, json_t *params, json_t *headers) {
        const char *length = headers_get(headers, "content-length");
        bool is_short = length && strtoul(length, nullptr, 10) <= SHORT_BODY;

        if (strstr(headers_get(headers, "cache-control") ?: "", "no-store"))
                emit(session, is_short ? SURFACE_REQUEST_ENDED : SURFACE_REQUEST_OPEN_ENDED, params);
}

static void on_response(Session *session, json_t *params) {
        json_t *response = json_object_get(params, "response");
        Frame *frame = frame_navigating_by(session, params);

        if (frame)
                frame->status = json_get_integer(response, "status");
        else if (streq(json_get_string(response, "mimeType"), "text/event-stream"))
                on_finished(session, params);
        else if (streq(json_get_string(params, "type"), "Fetch"))
                on_fetched(session, params, json_object_get(response, "headers"));
}

static void on_failed(Session *session, json_t *params) {
        Frame *frame = frame_navigating_by(session, params);

        on_finished(session, params);
        if (json_get_bool(params, "canceled") && streq(json_get_string(params, "type"), "Document"))
                frame_note_outcome(session->surface->top, json_get_text(params, "requestId"), false);
        if (!frame)
                return;
        if (json_get_bool(params, "canceled"))
                frame_abort_navigation(frame);
        else if (frame->status == 0) /* else it is an HTTP error with no body; either way an error page commits */
                replace_string(&frame->failure, json_get_text(params, "errorText"));
}

static void on_download(Session *session, json_t *params) {
        Engine *engine = &session->cdp->engine;
        Frame *frame = engine_find_frame(engine, json_get_string(params, "frameId"));

        download_begin(engine, frame ? frame->surface : nullptr, json_get_text(params, "guid"),
                       json_get_text(params, "url"), json_get_text(params, "suggestedFilename"));
}

/* A download is cancelled within its context, which no event names. */
static void cancel_download(Engine *engine, const char *id) {
        Session *session = browser_session(engine);
        const char *context;
        json_t *value;

        cdp_post(session, "Browser.cancelDownload", json_pack("{ss}", "guid", id));
        json_object_foreach(session->cdp->contexts, context, value)
                cdp_post(session, "Browser.cancelDownload",
                         json_pack("{ss ss}", "guid", id, "browserContextId", context));
}

/* The total is 0 where the server does not say it. */
static void note_if_too_large(Session *session, const char *id, const json_t *progress) {
        json_t *facts = json_object_get(json_object_get(session->cdp->engine.downloads, id), "facts");
        double bytes = MAX(json_get_number(progress, "totalBytes"), json_get_number(progress, "receivedBytes"));

        if (facts && bytes > (double) DOWNLOAD_BYTES_MAX)
                json_set_bool(facts, "tooLarge", true);
}

static void on_download_progress(Session *session, json_t *params) {
        Engine *engine = &session->cdp->engine;
        const char *state = json_get_string(params, "state"), *id = json_get_text(params, "guid");

        if (!engine->incoming.path)
                return;

        _cleanup_free_ char *file = xasprintf("%s/%s", engine->incoming.path, id);
        _cleanup_free_ char *partial = xasprintf("%s.crdownload", id);

        if (streq(state, "canceled")) /* on a full disk it would stay */
                incoming_discard(&engine->incoming, partial);
        if (streq(state, "inProgress"))
                note_if_too_large(session, id, params);
        else
                download_end(engine, id, streq(state, "completed") ? file : nullptr);
}

const EventHandler cdp_network_events[] = {
        { "Network.requestWillBeSent", on_request },
        { "Network.responseReceived", on_response },
        { "Network.dataReceived", on_data },
        { "Network.loadingFinished", on_finished },
        { "Network.loadingFailed", on_failed },
        { "Browser.downloadWillBegin", on_download },
        { "Browser.downloadProgress", on_download_progress },
        {},
};

Future *cdp_catch_downloads(Engine *engine, const char *context) {
        engine->incoming.cancel = cancel_download;
        return cdp_send(browser_session(engine), "Browser.setDownloadBehavior",
                        json_pack("{ss so sb ss*}", "behavior", "allowAndName", "downloadPath",
                                  json_text(engine->incoming.path), "eventsEnabled", true, "browserContextId", context),
                        nullptr);
}

/* Chromium writes cookies only every 30 s, but at once after deleting some, even none. */
void cdp_save_logins(Surface *surface) {
        cdp_post(surface->top->link, "Storage.clearDataForOrigin",
                 json_pack("{ss ss}", "origin", "https://flush.invalid", "storageTypes", "cookies"));
}
