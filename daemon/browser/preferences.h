#pragma once

/* What Chromium takes from its profile alone. Call it while no browser is using that. */

#include "browser/plan.h"

int preferences_apply(const Plan *plan, Error *error);
/* Takes back what is meant only for the time that it runs. */
void preferences_restore(const Plan *plan);
