#pragma once

/* The daemon's one loop, which serves sd-event, libwebsockets and the fibers in turn. */

#include <systemd/sd-event.h>

struct lws_context;

int loop_open(); /* returns a negative errno */
void loop_close();

sd_event *loop_event();
/* Made on first use. Each user adds a vhost of its own. */
struct lws_context *loop_websockets();

/* Has freed memory returned to the system in a second, off the path of the work that used it. */
void loop_trim_soon();

/* Runs until sd_event_exit(), and returns its code. */
int loop_run();
