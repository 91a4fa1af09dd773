/* Firefox does the work for all tabs' requests in one thread, and unlike Chromium it lets a page make them without
 * bound, far faster than it gets through them. So a document whose requests reach that thread late is slowed down until
 * it has caught up, and one that goes too far loses the network. The herald does both.
 *
 * An order waits behind the requests that were made before it, so the brake comes well before the limits. At full rate
 * even that is too late; but any earlier, it would make a sound page with 200 images take twice as long.
 *
 * The notes of a frame hold "load", an object that lasts as long as the document. */

#include "engine/bidi/bidi.h"

/* Chromium too refuses fetches from about this number. Of images and modules a sound page can have more. */
#define FETCHES_MAX 1500
#define REQUESTS_MAX 5000

/* A request counts as late only among so many open ones. Those with no longer gap between them are one run. */
#define CROWD 300
#define LATE_MS 100
#define RUN_GAP (10 * SEC)

#define CALM (100 * MSEC)
#define BRAKE_MAX (120 * SEC)

static json_t *load_of(Frame *frame) {
        if (!json_object_get(frame->notes, "load"))
                json_object_set_new(frame->notes, "load", json_pack("{s{} s{}}", "requests", "fetches"));
        return json_object_get(frame->notes, "load");
}

static Future *set_brake(Frame *frame, bool on) {
        return bidi_call_herald(frame, "brake", json_pack("[b]", on));
}

/* Until a round trip and a pause have gone by without a late request. */
static int brake(Request *request, void *userdata) {
        _cleanup_(frame_unrefp) Frame *frame = userdata;
        _cleanup_json_ json_t *load = json_incref(load_of(frame));
        json_int_t n_late = 0;
        int r = 0;

        while (r >= 0 && n_late != json_get_integer(load, "late")) {
                n_late = json_get_integer(load, "late");
                r = future_await(request, set_brake(frame, true), "the page to slow down", nullptr);
                if (r >= 0)
                        r = request_sleep(request, CALM, "the browser to catch up");
        }
        json_object_del(load, "braking");
        future_unref(set_brake(frame, false));
        return 0;
}

static bool is_late(const json_t *params) {
        double made = json_get_number(json_object_get(json_object_get(params, "request"), "timings"), "requestTime");

        return made > 0 && json_get_number(params, "timestamp") - made > LATE_MS;
}

static void count_late(Frame *frame, json_t *load) {
        bool in_run = now() < (usec_t) json_get_integer(load, "lateAt") + RUN_GAP;

        json_set_integer(load, "late", in_run ? json_get_integer(load, "late") + 1 : 1);
        json_set_integer(load, "lateAt", (json_int_t) now());
        if (!json_get_bool(load, "braking"))
                request_spawn(BRAKE_MAX, brake, frame_ref(frame));
        json_set_bool(load, "braking", true);
}

static void cut_off(Frame *frame) {
        static const char text[] = "The page made so many requests at once that it held up all of Firefox. They were "
                                   "stopped, and it can make no more until it is loaded again.";
        bool stops = frame->navigating_until != FOREVER; /* a navigation would be stopped too */

        future_unref(bidi_call_herald(frame, "cutOff", json_pack("[b]", stops)));
        bidi_tell(frame->surface, "error", text);
        surface_emit(frame->surface, &(SurfaceEvent){ .type = SURFACE_PAGE_ERROR, .text = text });
}

/* Returns how many are open. */
static size_t add_open(json_t *load, const char *kind, const json_t *request) {
        json_t *open = json_object_get(load, kind);

        json_set_bool(open, json_get_text(request, "request"), true);
        return json_object_size(open);
}

void bidi_count_request(Frame *frame, const json_t *params) {
        const json_t *request = json_object_get(params, "request");
        json_t *load = load_of(frame);

        if (json_get_bool(load, "cut"))
                return;

        size_t n = add_open(load, "requests", request);
        size_t n_fetches = isempty(json_get_text(request, "destination")) ? add_open(load, "fetches", request) : 0;
        if (n >= CROWD && is_late(params))
                count_late(frame, load);
        if (n_fetches > FETCHES_MAX || n > REQUESTS_MAX || json_get_integer(load, "late") > REQUESTS_MAX) {
                json_set_bool(load, "cut", true);
                cut_off(frame);
        }
}

void bidi_discount_request(Frame *frame, const char *id) {
        json_t *load = json_object_get(frame->notes, "load");

        json_object_del(json_object_get(load, "requests"), id);
        json_object_del(json_object_get(load, "fetches"), id);
}
