#include "page/script.h"

Future *script_send(Tab *tab, Frame *frame, const char *function, const char *format, ...) {
        va_list arguments;

        va_start(arguments, format);
        json_t *array = json_vpack_ex(NULL, 0, format, arguments);
        va_end(arguments);
        return tab_ops(tab)->call(frame, function, array);
}

int script_await(Request *request, Frame *frame, usec_t until) {
        _cleanup_(surface_unrefp) Surface *surface = frame->surface ? surface_ref(frame->surface) : NULL;

        while (frame->surface && !frame->document) {
                int r = request_wait(request, &surface->changed, until, "the page to load");
                if (r <= 0)
                        return r;
        }
        return frame->document != 0;
}

static Frame *next_unlinked(const Frame *parent, const json_t *tried) {
        Frame *frame = NULL;

        if (parent->surface)
                TAILQ_FOREACH(frame, &parent->surface->frames, surface_link)
                        if (frame->parent == parent && !frame->owner && !json_object_get(tried, frame->id))
                                return frame_ref(frame);
        return NULL;
}

int script_link_children(Request *request, Tab *tab, Frame *parent) {
        _cleanup_json_ json_t *tried = json_object();

        for (;;) {
                _cleanup_(frame_unrefp) Frame *frame = next_unlinked(parent, tried);
                if (!frame)
                        return 0;

                json_set_bool(tried, frame->id, true);
                int r = tab_ops(tab)->link_frame(request, frame);
                if (r == -ERROR_ACTION_FAILED) /* it has just been removed */
                        request_recover(request);
                else if (r < 0 && !script_lost_document(request, r))
                        return r;
        }
}

Frame *script_find_child(const Frame *parent, unsigned owner) {
        Frame *frame = NULL;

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
