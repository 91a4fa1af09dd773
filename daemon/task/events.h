#pragma once

/* What happens in an instance, whichever front end caused it. Anybody who may call the instance may listen, so an
 * event is a summary: it holds nothing that was typed, evaluated or read from a page. docs/http.md lists them. */

#include "base/request.h"

#define EVENTS_KEPT 512

typedef struct Event {
        uint64_t id;      /* one more than the previous event's */
        const char *type; /* a literal: start, tool, progress, done or error */
        json_t *data;
} Event;

typedef struct EventListener EventListener;

struct EventListener {
        /* The source is the request, or the step of one, that the event is about; it may be nullptr. This must not
         * suspend, nor remove any listener but its own. */
        void (*on_event)(EventListener *listener, const Event *event, const Request *source);
        void *userdata;
        LIST_ENTRY(EventListener) link;
};

/* Zeroed, it is ready for use. */
typedef struct EventLog {
        Event ring[EVENTS_KEPT];
        uint64_t last_id;
        LIST_HEAD(, EventListener) listeners;
} EventLog;

void event_log_clear(EventLog *log);

/* Takes the data. */
void event_log_add(EventLog *log, const char *type, json_t *data, const Request *source);

/* The oldest event that is still kept and came after the given one, or nullptr. */
const Event *event_log_after(const EventLog *log, uint64_t id);

void event_log_listen(EventLog *log, EventListener *listener);
/* Does nothing if it is not listening. */
void event_listener_remove(EventListener *listener);
