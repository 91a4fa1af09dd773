#pragma once

/* What `browserusectl doctor` reports: an array of {check, status, message, fix}. The status is "ok", "warning" for
 * what works but not as one might expect, or "problem". Only "ok" comes without a fix. */

#include "base/error.h"
#include "base/json.h"

[[gnu::format(printf, 5, 6)]] void findings_add(json_t *findings, const char *check, const char *status,
                                                const char *fix, const char *format, ...);

#define found_ok(findings, check, ...) findings_add(findings, check, "ok", nullptr, __VA_ARGS__)
#define found_warning(findings, check, fix, ...) findings_add(findings, check, "warning", fix, __VA_ARGS__)
#define found_problem(findings, check, fix, ...) findings_add(findings, check, "problem", fix, __VA_ARGS__)

/* A problem from the message of an error, whose last sentence is the next step. */
void found_failure(json_t *findings, const char *check, const char *message);
