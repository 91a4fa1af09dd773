#pragma once

/* Decides from its head whether a request is served: Host, Origin, token, route and size. */

#include "frontend/http/peer.h"

/* Fills in the peer's request, or answers it and returns false. The upgrade is the protocol asked for, or nullptr. */
bool http_admit(HttpPeer *peer, const char *upgrade, size_t *ret_body_length);

/* Answers a request whose body is too large. */
void http_refuse_size(HttpPeer *peer);
