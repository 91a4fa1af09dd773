#pragma once

/* Cookies and localStorage together, in the format of Playwright's storageState(). */

#include "page/tab.h"

int storage_state_export(Request *request, TabSet *set);
/* Checks all of it first. It adds to what is there, and replaces only what has the same name. */
int storage_state_import(Request *request, TabSet *set);
