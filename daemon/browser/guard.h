#pragma once

#include "config/config.h"
#include "engine/engine.h"

/* What an engine must enforce of the policy, beyond the rules of config/rules.h that a launched browser has. The
 * configuration must outlive it. */
Guard guard_make(const Config *config, bool attached);
