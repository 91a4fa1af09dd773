#pragma once

/* browserusectl mcp: a Model Context Protocol server on stdin and stdout, with one task of its own. */

#include "client/verb.h"

int mcp_run(Client *client, const Verb *verb, json_t *params, char **reply);

/* The rest is for the files of the server. */

typedef struct McpTask {
        Client *client;
        json_t *choices; /* the parameters of start */
        bool is_choosy;  /* the user has given some of them */
        bool all_tools;
        bool attempted; /* it may exist */
        bool started;   /* it has existed */
} McpTask;

json_t *mcp_tools_list(bool all);
bool mcp_tool_exists(const char *name, bool all);
const char *mcp_tool_explain_absence(const char *name);

/* Runs a tool, first starting what is missing. Gives the result of tools/call, also after a failure. */
json_t *mcp_task_call(McpTask *task, const char *tool, json_t *arguments);
void mcp_task_close(McpTask *task);

/* Puts the envelope of a call into words and pictures. The notice, which may be nullptr, comes first. */
json_t *mcp_result_new(const Client *client, const char *tool, json_t *arguments, const json_t *envelope,
                       const char *notice);
