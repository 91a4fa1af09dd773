#include "engine/cdp/cdp.h"

#define INCH 25.4

typedef struct Exposure {
        Session *session;
        Shot shot;
        Future *future;
} Exposure;

static void expose(const Exposure *exposure, double zoom) {
        const Shot *shot = &exposure->shot;
        const Box *area = &shot->area;
        json_t *params = json_pack("{ss sb sb}", "format", shot->quality ? "jpeg" : "png", "optimizeForSpeed", true,
                                   "captureBeyondViewport", shot->beyond);

        if (shot->quality)
                json_set_integer(params, "quality", shot->quality);
        if (area->width > 0)
                json_object_set_new(params, "clip",
                                    json_pack("{sf sf sf sf si}", "x", area->x * zoom, "y", area->y * zoom, "width",
                                              area->width * zoom, "height", area->height * zoom, "scale", 1));
        cdp_send_part(exposure->session, "Page.captureScreenshot", params, exposure->future, nullptr);
}

double cdp_zoom(const json_t *metrics) {
        return json_get_number(json_object_get(json_object_get(metrics, "result"), "cssVisualViewport"), "zoom") ?: 1;
}

/* A clip is not in the page's pixels where the profile has a zoom for the site. */
static void on_metrics(void *userdata, json_t *reply) {
        _cleanup_free_ Exposure *exposure = userdata;

        if (!reply)
                exposure->session = nullptr;
        expose(exposure, cdp_zoom(reply));
        future_resolve(exposure->future, nullptr);
}

Future *cdp_screenshot(Surface *surface, const Shot *shot) {
        Future *future = future_new();

        /* A tab behind another is drawn after seconds, or never. */
        future_unref(cdp_activate_tab(surface));
        if (shot->area.width > 0) {
                Exposure *exposure = NEW(Exposure);

                *exposure = (Exposure){ surface->top->link, *shot, future_expect(future) };
                cdp_send_raw(exposure->session, "Page.getLayoutMetrics", nullptr, on_metrics, exposure);
        } else
                expose(&(Exposure){ surface->top->link, *shot, future }, 1);
        return future;
}

Future *cdp_print(Surface *surface, const Paper *paper) {
        double margin = paper->margin / INCH;

        return cdp_send(surface->top->link, "Page.printToPDF",
                        json_pack("{sf sf sf sf sf sf sf sb sb sb}", "paperWidth", paper->width / INCH, "paperHeight",
                                  paper->height / INCH, "marginTop", margin, "marginRight", margin, "marginBottom",
                                  margin, "marginLeft", margin, "scale", paper->scale, "landscape", paper->landscape,
                                  "printBackground", paper->background, "generateTaggedPDF", false),
                        nullptr);
}
