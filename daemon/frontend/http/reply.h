#pragma once

/* The ways in which a route answers. Headers are whole lines, each ending in CRLF. */

#include "frontend/http/peer.h"

void http_reply(HttpPeer *peer, unsigned status, const char *headers, const char *bytes, size_t n);
void http_reply_json(HttpPeer *peer, unsigned status, const json_t *value);
/* Takes the descriptor. */
void http_reply_file(HttpPeer *peer, const char *headers, int fd, size_t size);

/* The envelope of a request, with the status that fits its outcome. */
void http_reply_envelope(HttpPeer *peer, const Request *request);
/* The same for a failure before there is a request. */
[[gnu::format(printf, 4, 5)]] void http_reply_error(HttpPeer *peer, unsigned status, ErrorCode code, const char *format,
                                                    ...);

/* Server-sent events, until http_peer_finish(). An id of 0 is left out. */
void http_stream_begin(HttpPeer *peer);
void http_stream_send(HttpPeer *peer, uint64_t id, const char *type, const json_t *data);
