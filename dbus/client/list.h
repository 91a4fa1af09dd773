#pragma once

#include "client/verb.h"

int list_run(Client *client, const Verb *verb, json_t *params, char **reply);
