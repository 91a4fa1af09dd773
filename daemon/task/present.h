#pragma once

/* Puts a task in front of the person at the desktop. */

#include "task/instance.h"

bool task_has_window(const Task *task);
bool task_can_be_raised(const Task *task);

/* Raises its tab, or else opens the viewer in the person's own browser. */
int task_present(Task *task, Error *error);
