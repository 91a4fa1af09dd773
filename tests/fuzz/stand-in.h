#pragma once

/* A transport with no browser behind it. It checks what is sent, and delivers what it is told to. */

#include "wire/transport.h"

/* There is one at a time. */
Wire *stand_in_new();

/* Both then run the fibers, and do nothing once the wire is closed. */
void stand_in_deliver(const char *message);
/* Replies to the latest command of that method that has no reply yet. The members are JSON, without the braces. */
void stand_in_reply(const char *method, const char *members);

/* Gives the oldest command an empty result. Returns false if all have their reply. */
bool stand_in_agree();
void stand_in_hang_up();
