#include "frontend/http/routes.h"

#include <fnmatch.h>
#include <libwebsockets.h>

#include "base/version.h"
#include "frontend/http/reply.h"

static void serve_health(HttpPeer *peer) {
        _cleanup_json_ json_t *health = json_pack("{sb s{ss}}", "ok", true, "data", "version", VERSION);

        http_reply_json(peer, HTTP_STATUS_OK, health);
}

static const HttpRoute routes[] = {
        { "POST", "/command", .serve = http_serve_command },
        { "GET, HEAD", "/events", .serve = http_serve_events },
        { "GET, HEAD", "/files/*", .serve = http_serve_file },
        { "GET, HEAD", "/health", .serve = serve_health, .is_public = true },
        { "GET, HEAD", "/openapi.json", .serve = http_serve_openapi },
        /* The ticket is the credential, and HEAD would use it up for nothing. */
        { "GET", "/ticket/*", .serve = http_serve_ticket, .is_public = true },
        { "GET", "/viewer", .serve = http_serve_viewer, .on_message = http_hear_viewer },
};

const HttpRoute *http_route_find(const char *path) {
        static const HttpRoute assets = { "GET, HEAD", .serve = http_serve_asset, .is_public = true };

        for (size_t i = 0; i < ELEMENTSOF(routes); i++)
                if (fnmatch(routes[i].path, path, 0) == 0)
                        return &routes[i];
        return http_asset_find(path) ? &assets : nullptr;
}
