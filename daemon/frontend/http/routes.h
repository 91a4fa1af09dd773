#pragma once

/* What is served at which path. A new route is a function here and a row in routes.c. */

#include "frontend/http/peer.h"

const HttpRoute *http_route_find(const char *path);

void http_serve_command(HttpPeer *peer);
void http_serve_events(HttpPeer *peer);
void http_serve_openapi(HttpPeer *peer);
void http_serve_file(HttpPeer *peer);
void http_serve_ticket(HttpPeer *peer);
void http_serve_viewer(HttpPeer *peer);
void http_hear_viewer(HttpPeer *peer, char *bytes, size_t n);

/* A file of daemon/frontend/viewer, listed in assets.c. It is public at /NAME, and index.html at / too. */
typedef struct HttpAsset {
        const char *name;
        const void *bytes;
        size_t size;
} HttpAsset;

const HttpAsset *http_asset_find(const char *path);
void http_serve_asset(HttpPeer *peer);
