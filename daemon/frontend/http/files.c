/* The files that commands produce, and those that are part of the program. */

#include <fcntl.h>
#include <libwebsockets.h>
#include <sys/stat.h>

#include "base/files.h"
#include "config/paths.h"
#include "config/policy.h"
#include "frontend/http/reply.h"
#include "frontend/http/routes.h"

/* Sites choose what is downloaded, and none of it may run with our origin. */
#define FILE_HEADERS "Content-Disposition: attachment\r\nContent-Security-Policy: sandbox\r\n"

#define ASSET_HEADERS                                                                                                  \
        "Content-Security-Policy: default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; "                   \
        "form-action 'none'; frame-ancestors 'none'\r\nReferrer-Policy: no-referrer\r\n"

static char *headers_for(const char *name, const char *others) {
        static const struct lws_protocol_vhost_options pdf = { .name = ".pdf", .value = "application/pdf" };
        const char *type = lws_get_mimetype(name, &(struct lws_http_mount){ .extra_mimetypes = &pdf });

        return xasprintf("Content-Type: %s\r\n%s", type ?: "application/octet-stream", others);
}

static bool is_produced(const Config *config, const char *path) {
        _cleanup_free_ char *outputs = xasprintf("%s/files", config->cache_dir);

        STRV_FOREACH(directory, STRV(config->download_dir, outputs)) {
                _cleanup_free_ char *resolved = path_resolve(directory);

                if (path_is_within(path, resolved))
                        return true;
        }
        return false;
}

void http_serve_file(HttpPeer *peer) {
        const Config *config = peer->instance->config;
        _cleanup_free_ char *path = realpath(peer->path + strlen("/files"), nullptr);
        _cleanup_close_ int fd = path && is_produced(config, path)
                                         ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY | O_NONBLOCK)
                                         : -1;
        _cleanup_(error_clear) Error error = {};
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0 || !S_ISREG(st.st_mode) || policy_check_descriptor(config, fd, &error) < 0) {
                http_reply_error(peer, HTTP_STATUS_NOT_FOUND, ERROR_INVALID_PARAMS,
                                 "No command has made this file, or it is gone. Put /files before the path that a "
                                 "command gave.");
                return;
        }

        _cleanup_free_ char *headers = headers_for(path, FILE_HEADERS);
        http_reply_file(peer, headers, TAKE_FD(fd), st.st_size);
}

void http_serve_asset(HttpPeer *peer) {
        const HttpAsset *asset = http_asset_find(peer->path);
        _cleanup_free_ char *headers = headers_for(asset->name, ASSET_HEADERS);

        http_reply(peer, HTTP_STATUS_OK, headers, asset->bytes, asset->size);
}
