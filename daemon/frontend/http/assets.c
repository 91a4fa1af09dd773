/* The files of the viewer, as part of the program. */

#include "frontend/http/routes.h"

static const unsigned char dom_js[] = {
#embed "../viewer/dom.js"
};
static const unsigned char icon_svg[] = {
#embed "../viewer/icon.svg"
};
static const unsigned char index_html[] = {
#embed "../viewer/index.html"
};
static const unsigned char screen_js[] = {
#embed "../viewer/screen.js"
};
static const unsigned char stage_js[] = {
#embed "../viewer/stage.js"
};
static const unsigned char timeline_js[] = {
#embed "../viewer/timeline.js"
};
static const unsigned char viewer_css[] = {
#embed "../viewer/viewer.css"
};
static const unsigned char viewer_js[] = {
#embed "../viewer/viewer.js"
};

static const HttpAsset assets[] = {
        { "dom.js", dom_js, sizeof(dom_js) },
        { "icon.svg", icon_svg, sizeof(icon_svg) },
        { "index.html", index_html, sizeof(index_html) },
        { "screen.js", screen_js, sizeof(screen_js) },
        { "stage.js", stage_js, sizeof(stage_js) },
        { "timeline.js", timeline_js, sizeof(timeline_js) },
        { "viewer.css", viewer_css, sizeof(viewer_css) },
        { "viewer.js", viewer_js, sizeof(viewer_js) },
};

const HttpAsset *http_asset_find(const char *path) {
        for (const HttpAsset *asset = assets; asset < assets + ELEMENTSOF(assets); asset++)
                if (streq(asset->name, streq(path, "/") ? "index.html" : startswith(path, "/")))
                        return asset;
        return nullptr;
}
