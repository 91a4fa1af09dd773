/* Firefox does not route input: it goes to the frame that it is sent to, and each frame has its own idea of which
 * buttons are down. So the frame under a bare point is looked for, and the one that got a press keeps the pointer until
 * the release. The notes of the top frame hold that one, as "grip". */

#include "engine/bidi/bidi.h"

#define OTHERS_CAN " Chrome, Chromium, Edge and Brave can."

static void refuse(Future *future, const char *message) {
        future_reject(future_expect(future), ERROR_UNSUPPORTED, message);
}

/* Input that ends its document has been delivered, but the keys that it left down must come up. */
static void on_performed(const Errand *errand, json_t *reply) {
        if (reply_error(reply))
                future_unref(bidi_send_to(errand->frame, "input.releaseActions", nullptr));
        if (bidi_lost_document(reply))
                future_resolve(errand->future, nullptr);
        else if (streq(json_get_string(reply, "error"), "move target out of bounds"))
                future_reject(errand->future, ERROR_UNSUPPORTED,
                              "Firefox cannot move the pointer out of the viewport, nor out of a frame while a button "
                              "is held." OTHERS_CAN);
        else
                reply_decode(errand->future, reply);
}

static void on_focus_moved(const Errand *errand, json_t *reply) {
        if (errand->frame->surface)
                bidi_keep_focus(errand->frame->surface);
        on_performed(errand, reply);
}

static bool moves_focus(const InputEvent *events, size_t n) {
        for (const InputEvent *event = events; event < events + n; event++)
                if (event->type == INPUT_KEY_DOWN && (streq(event->key.name, "Tab") || streq(event->key.name, "F6")))
                        return true;
        return false;
}

/* "dragging" is the herald's news that the browser has begun a drag of its own. */
static void follow_buttons(Frame *frame, const InputEvent *last, Future *future) {
        json_t *notes = frame->surface->top->notes;

        if (last->type == INPUT_DOWN) {
                json_object_del(notes, "dragging");
                json_object_set_new(notes, "grip",
                                    json_pack("{ss sf sf}", "frame", frame->id, "x", last->local.x - last->at.x, "y",
                                              last->local.y - last->at.y));
        } else if (last->type == INPUT_UP && json_object_del(notes, "grip") == 0 &&
                   json_object_del(notes, "dragging") == 0)
                refuse(future, "The drag was called off: Firefox cannot drop what a page drags natively." OTHERS_CAN);
}

static void perform(Frame *frame, const InputEvent *events, size_t n, Future *future) {
        if (!engine_of(frame)) {
                reject_gone(future_expect(future), nullptr);
                return;
        }

        json_t *chain = bidi_chain((Bidi *) engine_of(frame), events, n);
        if (!chain) {
                refuse(future,
                       "Firefox cannot press ContextMenu, nor type the characters U+E000 to U+E05D." OTHERS_CAN);
                return;
        }
        bidi_send_errand("input.performActions", json_pack("{ss so}", "context", frame->id, "actions", chain),
                         (Errand){ moves_focus(events, n) ? on_focus_moved : on_performed, frame, future, nullptr });
        if (n > 0 && frame->surface)
                follow_buttons(frame, &events[n - 1], future);
}

static json_t *result_of(const json_t *reply) {
        return bidi_unwrap(json_object_get(json_object_get(reply, "result"), "result"), &(size_t){ WIRE_MESSAGE_MAX });
}

static void on_inserted(const Errand *errand, json_t *reply) {
        _cleanup_json_ json_t *inserted = result_of(reply);

        if (json_is_false(inserted))
                perform(errand->frame, &(InputEvent){ .type = INPUT_TEXT, .text = errand->data }, 1, errand->future);
        bidi_decode_value(errand->future, reply);
}

/* Events of the pointer that share one point. */
typedef struct Gesture {
        size_t n;
        InputEvent events[];
} Gesture;

static Gesture *gesture_new(const InputEvent *events, size_t n, Point shift) {
        Gesture *gesture = xmalloc(sizeof(Gesture) + n * sizeof(InputEvent));

        gesture->n = n;
        for (size_t i = 0; i < n; i++) {
                gesture->events[i] = events[i];
                gesture->events[i].local = (Point){ events[i].local.x + shift.x, events[i].local.y + shift.y };
        }
        return gesture;
}

static Point shift_of(const json_t *object) {
        return (Point){ json_get_number(object, "x"), json_get_number(object, "y") };
}

/* In a frame that shares the process of the top one, Firefox places a point without regard for CSS transforms. Sent
 * to the top frame, it finds its own way. */
static void send_through_top(Frame *top, const InputEvent *events, size_t n, Future *future) {
        _cleanup_free_ Gesture *gesture =
                gesture_new(events, n, (Point){ events->at.x - events->local.x, events->at.y - events->local.y });

        perform(top, gesture->events, n, future);
}

static bool is_joined_to_top(const Frame *frame) {
        return !frame->parent || (json_get_bool(frame->notes, "sameOrigin") && is_joined_to_top(frame->parent));
}

static void route(Frame *frame, Gesture *gesture, Future *future);

static void on_frame_found(const Errand *errand, json_t *reply) {
        _cleanup_json_ json_t *found = result_of(reply);
        const Gesture *gesture = errand->data;
        Frame *frame = errand->frame,
              *child = frame->surface ? surface_find_frame(frame->surface, json_get_string(found, "window")) : nullptr;

        if (child)
                route(child, gesture_new(gesture->events, gesture->n, shift_of(found)), errand->future);
        else if (frame->surface && is_joined_to_top(frame))
                send_through_top(frame->surface->top, gesture->events, gesture->n, errand->future);
        else
                perform(frame, gesture->events, gesture->n, errand->future);
        future_resolve(errand->future, nullptr);
}

/* Takes the gesture. */
static void route(Frame *frame, Gesture *gesture, Future *future) {
        Point point = gesture->events->local;

        bidi_send_errand("script.callFunction", bidi_call_params(frame, "frameAt", json_pack("[ff]", point.x, point.y)),
                         (Errand){ on_frame_found, frame, future, gesture });
}

static void send_unaimed(Frame *top, const InputEvent *events, size_t n, Future *future) {
        const json_t *grip = json_object_get(top->notes, "grip");
        Frame *holder = surface_find_frame(top->surface, json_get_string(grip, "frame"));
        _cleanup_free_ Gesture *gesture = gesture_new(events, n, shift_of(holder ? grip : nullptr));

        if (holder)
                perform(holder, gesture->events, n, future);
        else
                route(top, TAKE_PTR(gesture), future);
}

Future *bidi_input(Frame *frame, const InputEvent *events, size_t n) {
        const Bidi *bidi = (Bidi *) engine_of(frame);
        Future *future = future_new();

        if (bidi)
                bidi_claim_focus(frame->surface);
        if (n == 1 && events->type == INPUT_TEXT)
                bidi_send_errand("script.callFunction",
                                 bidi_call_params(frame, "insertText", json_pack("[s]", events->text)),
                                 (Errand){ on_inserted, frame, future, xstrdup(events->text) });
        else if (bidi && n > 0 && events->unaimed && TAILQ_NEXT(frame, surface_link))
                send_unaimed(frame, events, n, future);
        else if (bidi && n > 0 && events->type <= INPUT_WHEEL && frame->parent && is_joined_to_top(frame))
                send_through_top(frame->surface->top, events, n, future);
        else
                perform(frame, events, n, future);
        return future;
}
