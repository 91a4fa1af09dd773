#pragma once

/* Tells the event log how a call is going: start, then tool twice for each step, then done or error. */

#include "schema/schema.h"
#include "task/events.h"

/* Of one call, which it must outlive. */
typedef struct Report {
        EventLog *log;
        const Command *command; /* nullptr if the call is not valid */
        json_int_t number;
        usec_t start;
} Report;

void report_start(Report *report, EventLog *log, Request *request, const Command *command);
void report_end(const Report *report, const Request *request);

/* The request is a call or a step of one. */
void report_step_running(const Request *request, const Command *command);
void report_step_ended(const Request *request, const Command *command, usec_t duration);

/* What others may hear of an address, or nullptr. Forms put what was typed into the query, and a data: address is the
 * page itself. */
char *report_redact_url(const char *text);
