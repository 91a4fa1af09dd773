#pragma once

/* What Chromium takes from its profile alone. Call it while no browser is using that. */

#include "browser/plan.h"

int preferences_apply(const Plan *plan, const Config *config, Error *error);
