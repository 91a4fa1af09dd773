#include "page/script.h"

Future *script_send(Tab *tab, Frame *frame, const char *function, const char *format, ...) {
        va_list arguments;

        va_start(arguments, format);
        json_t *array = json_vpack_ex(nullptr, 0, format, arguments);
        va_end(arguments);
        return tab_ops(tab)->call(frame, function, array);
}

int script_await(Request *request, Frame *frame, usec_t until) {
        _cleanup_(surface_unrefp) Surface *surface = frame->surface ? surface_ref(frame->surface) : nullptr;

        while (frame->surface && !frame->document) {
                int r = request_wait(request, &surface->changed, until, "the page to load");
                if (r <= 0)
                        return r;
        }
        return frame->document != 0;
}

static int link_child(Request *request, Tab *tab, Frame *frame) {
        int r = frame->surface ? tab_ops(tab)->link_frame(request, frame) : 0;

        if (r != -ERROR_ACTION_FAILED)
                return script_lost_document(request, r) ? 0 : r;
        request_recover(request); /* it has just been removed */
        return 0;
}

/* Only those that are there now, since a page can add frames faster than they are linked. */
int script_link_children(Request *request, Tab *tab, Frame *parent, usec_t until) {
        _cleanup_free_ Frame **unlinked = nullptr;
        Frame *frame;
        size_t n = 0;
        int r = 0;

        if (parent->surface)
                TAILQ_FOREACH(frame, &parent->surface->frames, surface_link)
                        if (frame->parent == parent && !frame->owner)
                                *ARRAY_APPEND(unlinked, n) = frame_ref(frame);
        for (size_t i = 0; i < n; i++) {
                if (r >= 0 && now() < until)
                        r = link_child(request, tab, unlinked[i]);
                frame_unref(unlinked[i]);
        }
        return r;
}

Frame *script_find_child(const Frame *parent, unsigned owner) {
        Frame *frame = nullptr;

        if (parent->surface)
                TAILQ_FOREACH(frame, &parent->surface->frames, surface_link)
                        if (frame->parent == parent && frame->owner == owner)
                                break;
        return frame;
}

bool script_lost_document(Request *request, int r) {
        if (r != -ERROR_STALE_ELEMENT || request->interruption.code)
                return false;
        request_recover(request);
        return true;
}
