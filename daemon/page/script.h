#pragma once

/* Calls into the page script. The arguments are given as for json_pack(), as an array. */

#include "page/tab.h"

Future *script_send(Tab *tab, Frame *frame, const char *function, const char *format, ...);
#define script_post(tab, frame, ...) future_unref(script_send(tab, frame, __VA_ARGS__))
#define script_call(request, tab, frame, ret, ...)                                                                     \
        future_await(request, script_send(tab, frame, __VA_ARGS__), "the page to answer", ret)

/* Waits until the page script runs in the frame. Returns 0 if the time comes first, or the frame is gone. */
int script_await(Request *request, Frame *frame, usec_t until);

/* Finds out which elements hold the frame's children, as far as it gets until the given time. */
int script_link_children(Request *request, Tab *tab, Frame *parent, usec_t until);
/* After that: the child that an element holds, or nullptr. */
Frame *script_find_child(const Frame *parent, unsigned owner);

/* Whether a failure only means that the document went away, in which case the request is fit to go on. */
bool script_lost_document(Request *request, int r);
