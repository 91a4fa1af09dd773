/* Each console message that is subscribed to passes through the thread that serves all tabs, so a tab that logs too
 * much is muted for a while. Firefox keeps the latest messages of a document, and tells them on the next subscription.
 *
 * A subscription to all tabs allows no exception, so while any tab is muted, each of the others has one of its own.
 * The notes of a top frame hold that one's id, "muted", "heardAt" and "loggedUntil". */

#include "engine/bidi/bidi.h"

#define EVENT "log.entryAdded"

/* A message takes up this much of its tab's time, and a tab may be so far ahead: 2000 at once, then 200 a second. */
#define MESSAGE_TIME (5 * MSEC)
#define BYTES_PER_MESSAGE 10000
#define CREDIT (2000 * MESSAGE_TIME)
#define MUTE_TIME (3 * SEC)

static bool is_muted(const Surface *surface) {
        return json_get_bool(surface->top->notes, "muted");
}

static bool any_is_muted(const Engine *engine) {
        const Surface *surface;

        TAILQ_FOREACH(surface, &engine->surfaces, engine_link)
                if (is_muted(surface))
                        return true;
        return false;
}

static void unsubscribe(Surface *surface) {
        json_t *id = json_object_get(surface->top->notes, "subscription");

        if (id)
                bidi_post(surface->engine, "session.unsubscribe", json_pack("{s[O]}", "subscriptions", id));
        json_object_del(surface->top->notes, "subscription");
}

static void on_subscribed(const Errand *errand, json_t *reply) {
        Surface *surface = errand->frame->surface;

        if (surface) {
                unsubscribe(surface);
                json_set_string(surface->top->notes, "subscription",
                                json_get_string(json_object_get(reply, "result"), "subscription"));
                if (is_muted(surface) || !any_is_muted(surface->engine))
                        unsubscribe(surface);
        }
        future_resolve(errand->future, nullptr);
}

void bidi_hear_tab(Surface *surface) {
        if (is_muted(surface) || !any_is_muted(surface->engine))
                return;

        _cleanup_future_ Future *future = future_new();
        bidi_send_errand("session.subscribe", json_pack("{s[s] s[s]}", "events", EVENT, "contexts", surface->id),
                         (Errand){ on_subscribed, surface->top, future, nullptr });
}

static void mute(Surface *surface) {
        Engine *engine = surface->engine;
        bool first = !any_is_muted(engine);

        json_set_bool(surface->top->notes, "muted", true);
        unsubscribe(surface);
        if (!first)
                return;
        bidi_post(engine, "session.unsubscribe", json_pack("{s[s]}", "events", EVENT));
        TAILQ_FOREACH(surface, &engine->surfaces, engine_link)
                bidi_hear_tab(surface);
}

static void unmute(Surface *surface) {
        Engine *engine = surface->engine;

        if (json_object_del(surface->top->notes, "muted") < 0)
                return;
        json_object_del(surface->top->notes, "loggedUntil");
        bidi_hear_tab(surface);
        if (any_is_muted(engine))
                return;
        bidi_post(engine, "session.subscribe", json_pack("{s[s]}", "events", EVENT));
        TAILQ_FOREACH(surface, &engine->surfaces, engine_link)
                unsubscribe(surface);
}

void bidi_stop_hearing_tab(Surface *surface) {
        unmute(surface);
        unsubscribe(surface);
}

static usec_t muted_until(const Surface *surface) {
        return (usec_t) json_get_integer(surface->top->notes, "heardAt") + MUTE_TIME;
}

/* The time counts from the last of the messages that were under way. A new document is heard at once. */
static void sit_out(void *userdata) {
        _cleanup_(surface_unrefp) Surface *surface = userdata;
        uint64_t document = surface->top->document;

        while (surface->engine && surface->top->document == document && now() < muted_until(surface))
                condition_wait(&surface->changed, muted_until(surface));
        if (surface->engine)
                unmute(surface);
}

void bidi_count_message(Surface *surface, const char *text) {
        json_t *notes = surface->top->notes;
        usec_t until = MAX((usec_t) json_get_integer(notes, "loggedUntil"), now()) +
                       MESSAGE_TIME * (1 + strlen(text) / BYTES_PER_MESSAGE);

        json_set_integer(notes, "loggedUntil", (json_int_t) until);
        json_set_integer(notes, "heardAt", (json_int_t) now());
        if (until < now() + CREDIT || is_muted(surface))
                return;
        mute(surface);
        bidi_tell(surface, "warning",
                  "The page logs so much that it holds up all of Firefox. Its messages of the next few seconds come "
                  "late, and only the latest of them.");
        fiber_spawn(sit_out, surface_ref(surface));
}
