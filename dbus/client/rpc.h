#pragma once

/* JSON-RPC 2.0 on stdin and stdout, one message or batch a line. The answers to a line go out together, once its last
 * call is freed. So a call may be kept for as long as it takes, and one that is freed without an answer gets none. */

#include <sys/queue.h>

#include "base/json.h"
#include "base/text.h"

enum {
        RPC_PARSE_ERROR = -32700,
        RPC_INVALID_REQUEST = -32600,
        RPC_METHOD_NOT_FOUND = -32601,
        RPC_INVALID_PARAMS = -32602,
        RPC_INTERNAL_ERROR = -32603,
};

typedef struct RpcLine RpcLine;

typedef struct RpcCall {
        const char *method;
        json_t *id; /* nullptr in a notification */
        json_t *params;
        RpcLine *line;
        TAILQ_ENTRY(RpcCall) link; /* for whoever keeps it */
} RpcCall;

typedef struct Rpc {
        void (*on_call)(RpcCall *call, void *userdata); /* takes the call */
        void *userdata;
        bool omits_unknown_id; /* from an error, where JSON-RPC itself has null */

        Text input;
        bool skipping; /* the rest of a line that is too long */
        bool at_end;   /* of the input */
} Rpc;

void rpc_clear(Rpc *rpc);
/* Reads once, and hands over the calls of each line that is then whole. */
void rpc_read(Rpc *rpc);
/* Takes the parameters. */
void rpc_notify(const char *method, json_t *params);

bool rpc_call_is_batched(const RpcCall *call);
/* Takes the result. */
void rpc_call_answer(RpcCall *call, json_t *result);
void rpc_call_refuse(RpcCall *call, int code, const char *text);
/* Takes the data. */
void rpc_call_refuse_with(RpcCall *call, int code, const char *text, json_t *data);
void rpc_call_free(RpcCall *call);
DEFINE_CLEANUP(RpcCall *, rpc_call_free)
