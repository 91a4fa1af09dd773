#pragma once

/* Declares the handler of each row of the command table. A handler gets validated parameters in request->params,
 * and puts its result into request->data. */

#include "task/instance.h"

#define DECLARE_INSTANCE(name) int command_##name(Request *request, Instance *instance);
#define DECLARE_LIFECYCLE(name) DECLARE_INSTANCE(name)
#define DECLARE_TASK(name) int command_##name(Request *request, Task *task);
#define DECLARE_PAGE(name) int command_##name(Request *request, Tab *tab);
#define DECLARE_ACT(name) int act_##name(Request *request, Tab *tab);

#define COMMAND(scope, name, ...) DECLARE_##scope(name)
#include "schema/table.def"
#undef COMMAND
