#pragma once

/* The operations of an engine, each with fixed arguments, for a fuzzer to call by name. */

#include "engine/engine.h"

/* Runs one on the frame or on its tab, and waits for the outcome. An unknown name does nothing. */
int errand_run(Request *request, const char *name, Frame *frame, Surface **ret_opened);
