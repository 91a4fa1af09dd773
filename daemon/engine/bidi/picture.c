#include <math.h>

#include "engine/bidi/bidi.h"

#define CENTIMETRE 10

static void stretch(Frame *top, double height) {
        future_unref(bidi_call_herald(top, "stretch", json_pack("[f]", ceil(height))));
}

static void on_captured(const Errand *errand, json_t *reply) {
        stretch(errand->frame, 0);
        reply_decode(errand->future, reply);
}

Future *bidi_screenshot(Surface *surface, const Shot *shot) {
        const Box *area = &shot->area;
        json_t *params = json_pack("{ss}", "origin", area->width > 0 ? "document" : "viewport");

        if (shot->quality)
                json_object_set_new(params, "format",
                                    json_pack("{ss sf}", "type", "image/jpeg", "quality", shot->quality / 100.0));
        if (area->width <= 0)
                return bidi_send_to(surface->top, "browsingContext.captureScreenshot", params);

        Future *future = future_new();
        json_set_string(params, "context", surface->id);
        json_object_set_new(params, "clip",
                            json_pack("{ss sf sf sf sf}", "type", "box", "x", area->x, "y", area->y, "width",
                                      area->width, "height", area->height));
        stretch(surface->top, area->y + area->height);
        bidi_send_errand("browsingContext.captureScreenshot", params,
                         (Errand){ on_captured, surface->top, future, nullptr });
        return future;
}

Future *bidi_print(Surface *surface, const Paper *paper) {
        double margin = paper->margin / CENTIMETRE;

        return bidi_send_to(surface->top, "browsingContext.print",
                            json_pack("{s{sf sf} s{sf sf sf sf} sf ss sb}", "page", "width", paper->width / CENTIMETRE,
                                      "height", paper->height / CENTIMETRE, "margin", "top", margin, "right", margin,
                                      "bottom", margin, "left", margin, "scale", paper->scale, "orientation",
                                      paper->landscape ? "landscape" : "portrait", "background", paper->background));
}
