#pragma once

#include "page/tab.h"
#include "schema/schema.h"

/* Runs the handler of a kind, and around it all that acts have in common: settling, expectations and the reply. */
int act_run(Request *request, const Command *command, int (*handler)(Request *request, Tab *tab), Tab *tab);
