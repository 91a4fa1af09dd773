#pragma once

#include "wire/wire.h"

/* Connects to a debugging address: ws or wss, or http or https, where /json/version names the WebSocket. */
int endpoint_connect(Request *request, const char *endpoint, Wire **ret);
