#include "page/traffic.h"

#define TRACKED_MAX 1000
#define REPEATS_OF_A_POLL 3
/* A number this long in an address is a time or a random one, there to defeat caches. */
#define NONCE_DIGITS 8
#define SILENCE_MAX (750 * MSEC)

struct Traffic {
        enum {
                TRAFFIC_IDLE,
                TRAFFIC_OWN,
                TRAFFIC_CALM
        } phase;
        json_t *open;    /* the document of each request, by its id */
        json_t *doubted; /* for some of those, until when they count */
        json_t *repeats; /* by address, since the last action ended */
        unsigned count;
};

Traffic *traffic_new() {
        Traffic *traffic = NEW(Traffic);

        traffic->open = json_object();
        traffic->doubted = json_object();
        traffic->repeats = json_object();
        return traffic;
}

void traffic_free(Traffic *traffic) {
        json_decref(traffic->open);
        json_decref(traffic->doubted);
        json_decref(traffic->repeats);
        free(traffic);
}

void traffic_begin(Traffic *traffic) {
        traffic->phase = TRAFFIC_OWN;
        traffic->count = 0;
}

void traffic_calm(Traffic *traffic) {
        if (traffic->phase == TRAFFIC_OWN)
                traffic->phase = TRAFFIC_CALM;
}

void traffic_finish(Traffic *traffic) {
        traffic->phase = TRAFFIC_IDLE;
        json_object_clear(traffic->open);
        json_object_clear(traffic->doubted);
        json_object_clear(traffic->repeats);
}

static json_int_t count_repeat(Traffic *traffic, const char *url) {
        char key[256];
        size_t n = 0;

        while (*url && n < sizeof(key) - 1) {
                size_t digits = strspn(url, "0123456789");

                if (digits >= NONCE_DIGITS)
                        url += digits;
                else
                        key[n++] = *url++;
        }
        key[n] = '\0';

        json_int_t repeats = json_get_integer(traffic->repeats, key) + 1;
        if (json_object_size(traffic->repeats) >= TRACKED_MAX)
                json_object_clear(traffic->repeats);
        json_object_set_new_nocheck(traffic->repeats, key, json_integer(repeats));
        return repeats;
}

void traffic_start(Traffic *traffic, const char *id, const char *url, uint64_t document) {
        bool polling = count_repeat(traffic, url) >= REPEATS_OF_A_POLL;

        if (traffic->phase == TRAFFIC_IDLE || (traffic->phase == TRAFFIC_CALM && polling) ||
            json_object_size(traffic->open) >= TRACKED_MAX)
                return;
        json_set_integer(traffic->open, id, (json_int_t) document);
        traffic->count++;
}

void traffic_end(Traffic *traffic, const char *id) {
        json_object_del(traffic->open, id);
        json_object_del(traffic->doubted, id);
}

void traffic_doubt(Traffic *traffic, const char *id) {
        usec_t until = now() + SILENCE_MAX;

        if (json_object_get(traffic->open, id))
                json_set_integer(traffic->doubted, id, (json_int_t) until);
}

void traffic_note_data(Traffic *traffic, const char *id) {
        if (json_object_get(traffic->doubted, id))
                traffic_doubt(traffic, id);
}

bool traffic_has_doubts(const Traffic *traffic) {
        return json_object_size(traffic->doubted) > 0;
}

/* The requests of a document that was left may never be heard of again. */
usec_t traffic_busy_until(const Traffic *traffic, uint64_t document) {
        usec_t until = 0;
        const char *id;
        json_t *value;

        json_object_foreach(traffic->open, id, value)
                if ((uint64_t) json_integer_value(value) == document)
                        until = MAX(until, (usec_t) json_get_integer(traffic->doubted, id) ?: FOREVER);
        return until;
}

unsigned traffic_count(const Traffic *traffic) {
        return traffic->count;
}
