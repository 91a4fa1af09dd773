#pragma once

/* The two ways in which a task comes to be: by start, or by a snapshot with a url. */

#include "schema/schema.h"
#include "task/instance.h"

/* Runs the command start. */
int opening_start(Request *request, Instance *instance);

/* Whether the call opens the task that it names, which does not exist. */
bool opening_is_implied(const Request *request, const Command *command, const Instance *instance);
/* Opens it with the default settings, and has the request name it. The result is borrowed. */
int opening_imply(Request *request, Instance *instance, Task **ret);
/* After the command, has the reply say so. */
void opening_report(Request *request, Task *task);
