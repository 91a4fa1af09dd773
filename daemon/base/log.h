#pragma once

/* Logs go to the journal, with fields, when systemd connected stderr to it, and else to stderr. Nothing that was
 * typed, evaluated or read from a page belongs in them. Still, a message or a field is always one line of bounded
 * length, with control characters escaped and secrets masked. */

#include <syslog.h>

#include "base/text.h"

/* The threshold is $BROWSERUSE_LOG_LEVEL: debug, info (the default), warning or error. */
void log_open(unsigned port);
bool log_enabled(int priority);

/* fields is nullptr or a list of names and values: STRV("BROWSERUSE_TASK", id). The format may use %m. */
[[gnu::format(printf, 3, 4)]] void log_fields(int priority, const char *const *fields, const char *format, ...);

#define log_debug(...) log_fields(LOG_DEBUG, nullptr, __VA_ARGS__)
#define log_info(...) log_fields(LOG_INFO, nullptr, __VA_ARGS__)
#define log_warning(...) log_fields(LOG_WARNING, nullptr, __VA_ARGS__)
#define log_error(...) log_fields(LOG_ERR, nullptr, __VA_ARGS__)
