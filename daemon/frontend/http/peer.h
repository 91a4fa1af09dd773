#pragma once

/* One client's connection. It carries one request at a time, which ends in a reply, in a stream of events, or in a
 * WebSocket. Nothing here blocks or suspends: output is queued, and a peer that lets it pile up is dropped. */

#include "frontend/http/chunked.h"
#include "task/instance.h"

/* Fewer than there may be connections, so that one more can be told why it is refused. */
#define HTTP_REQUESTS_MAX 480

struct lws;
struct lws_vhost;

typedef struct HttpPeer HttpPeer;
typedef TAILQ_HEAD(HttpPeers, HttpPeer) HttpPeers;

/* A row in routes.c. */
typedef struct HttpRoute {
        const char *methods; /* as the header Allow lists them */
        const char *path;    /* with a trailing '*', all that begin so */
        bool is_public;      /* needs no token */
        /* Called once the body is in, or the WebSocket is open. It answers now, or sets on_close and does so later. */
        void (*serve)(HttpPeer *peer);
        /* Makes the route a WebSocket, and gets each whole message. A page, which cannot set headers, offers the
         * subprotocols "browseruse" and "bearer.TOKEN". */
        void (*on_message)(HttpPeer *peer, char *bytes, size_t n);
} HttpRoute;

typedef enum HttpState {
        HTTP_IDLE,      /* before a request */
        HTTP_RECEIVING, /* its body */
        HTTP_RECEIVED,  /* a chunked one, this very moment */
        HTTP_SERVING,   /* the route has it */
        HTTP_STREAMING, /* events */
        HTTP_WEBSOCKET,
        HTTP_FINISHING, /* all is queued */
        HTTP_DROPPED,
} HttpState;

struct HttpPeer {
        Instance *instance;

        /* Of the current request. */
        const HttpRoute *route;
        char *path;             /* decoded, without the query */
        Text body;              /* or the part of a message that has arrived */
        bool wants_events;      /* by Accept */
        uint64_t last_event_id; /* UINT64_MAX without that header */
        char *origin;           /* if it is a configured one */
        bool authorized;
        bool head_only; /* it is HEAD, so the body of the reply is left out */

        /* For the route, until its reply is complete. The callbacks are optional. */
        void *userdata;
        void (*on_close)(HttpPeer *peer);   /* the peer is freed after this */
        void (*on_drained)(HttpPeer *peer); /* all that was queued is sent */
        Request *request;                   /* cancelled if the instance stops */

        /* For peer.c and reply.c. */
        struct lws *wsi;
        HttpState state;
        bool closes;  /* after this reply */
        bool chunked; /* the body is */
        Chunks chunks;
        unsigned n_strays;
        STAILQ_HEAD(, HttpChunk) queue;
        size_t n_queued; /* bytes */
        int file;        /* follows the queue */
        size_t file_rest;
        HttpPeers *list;
        TAILQ_ENTRY(HttpPeer) link;
};

struct lws_vhost *http_vhost_new();
/* Takes the descriptor. */
void http_peer_adopt(Instance *instance, struct lws_vhost *vhost, int fd, HttpPeers *list);

/* Frees the peer at once. Not for its own callbacks, nor for event listeners: those use http_peer_drop(). */
void http_peer_close(HttpPeer *peer);
/* Discards what is queued, and has the peer closed soon. */
void http_peer_drop(HttpPeer *peer);

/* Queues bytes; on a WebSocket, one message, which is text unless it is sent as binary. */
void http_peer_send(HttpPeer *peer, const char *bytes, size_t n);
void http_peer_send_binary(HttpPeer *peer, const char *bytes, size_t n);

/* Ends a reply, a stream or a WebSocket once all is sent. The route hears no more of the peer. */
void http_peer_finish(HttpPeer *peer);
