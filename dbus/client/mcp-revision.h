#pragma once

/* Where the protocol's revisions differ. Up to 2025-11-25 a client names its revision once, in initialize. Later ones
 * have no such greeting, and name it in each request. */

#include "client/rpc.h"

/* The results of initialize and of server/discover. */
json_t *mcp_greet(Rpc *rpc, const json_t *params);
json_t *mcp_describe_server();

/* Also true of a call that names none. */
bool mcp_knows_revision(const RpcCall *call);
void mcp_refuse_revision(RpcCall *call);

/* Both take the result, and add what the call's revision asks for. A list is one that a client could cache. */
void mcp_answer(RpcCall *call, json_t *result);
void mcp_answer_list(RpcCall *call, json_t *result);
