#pragma once

/* A page whose script never returns holds up any navigation, since the next document needs its thread. */

#include "page/tab.h"

/* For a tab that is about to navigate: waits until its page answers, and stops its scripts if that takes long. */
int stuck_release(Request *request, Tab *tab);
/* Passes a result on. If it is a timeout on a page that could not be released, the message then says so. */
int stuck_explain(Request *request, const Tab *tab, int r);
