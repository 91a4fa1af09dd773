#include "task/events.h"

#include "base/redact.h"

void event_log_clear(EventLog *log) {
        for (size_t i = 0; i < EVENTS_KEPT; i++)
                json_decref(TAKE_PTR(log->ring[i].data));
}

void event_log_add(EventLog *log, const char *type, json_t *data, const Request *source) {
        usec_t time = wall_clock();

        json_set_integer(data, "time", (json_int_t) (time / MSEC));

        /* Ids begin at the time of day, so that one which a client kept from an earlier daemon is lower than all. */
        log->last_id = log->last_id ? log->last_id + 1 : time;

        Event *event = &log->ring[log->last_id % EVENTS_KEPT];
        json_decref(event->data);
        *event = (Event){ log->last_id, type, redact_json(data) };
        for (EventListener *listener = LIST_FIRST(&log->listeners), *next; listener; listener = next) {
                next = LIST_NEXT(listener, link);
                listener->on_event(listener, event, source);
        }
}

const Event *event_log_after(const EventLog *log, uint64_t id) {
        if (id >= log->last_id)
                return nullptr;
        for (uint64_t next = MAX(id, log->last_id - EVENTS_KEPT) + 1;; next++)
                if (log->ring[next % EVENTS_KEPT].data)
                        return &log->ring[next % EVENTS_KEPT];
}

void event_log_listen(EventLog *log, EventListener *listener) {
        LIST_INSERT_HEAD(&log->listeners, listener, link);
}

void event_listener_remove(EventListener *listener) {
        if (!listener->link.le_prev)
                return;
        LIST_REMOVE(listener, link);
        listener->link.le_prev = nullptr;
}
