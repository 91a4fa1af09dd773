#include "engine/cdp/cdp.h"

#define INCH 25.4

Future *cdp_screenshot(Surface *surface, const Shot *shot) {
        const Box *area = &shot->area;
        json_t *params = json_pack("{ss sb sb}", "format", shot->quality ? "jpeg" : "png", "optimizeForSpeed", true,
                                   "captureBeyondViewport", shot->beyond);

        if (shot->quality)
                json_set_integer(params, "quality", shot->quality);
        if (area->width > 0)
                json_object_set_new(params, "clip",
                                    json_pack("{sf sf sf sf si}", "x", area->x, "y", area->y, "width", area->width,
                                              "height", area->height, "scale", 1));
        /* A tab behind another is drawn after seconds, or never. */
        future_unref(cdp_activate_tab(surface));
        return cdp_send(surface->top->link, "Page.captureScreenshot", params, NULL);
}

Future *cdp_print(Surface *surface, const Paper *paper) {
        double margin = paper->margin / INCH;

        return cdp_send(surface->top->link, "Page.printToPDF",
                        json_pack("{sf sf sf sf sf sf sf sb sb sb}", "paperWidth", paper->width / INCH, "paperHeight",
                                  paper->height / INCH, "marginTop", margin, "marginRight", margin, "marginBottom",
                                  margin, "marginLeft", margin, "scale", paper->scale, "landscape", paper->landscape,
                                  "printBackground", paper->background, "generateTaggedPDF", false),
                        NULL);
}
