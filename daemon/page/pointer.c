/* Move, press and release are sent together, because waiting for a move costs a frame. That is safe because guard.js
 * checks the press where it arrives. A guard sees only its own frame, though, and the browser routes input between
 * processes by a picture that lags. So on a page with frames the move goes first, and the press follows only once the
 * right frame has seen the pointer arrive. */

#include "page/pointer.h"

#include "page/aim.h"
#include "page/paint.h"
#include "page/refs.h"
#include "page/settle.h"

#define DRAG_STEPS 6
/* Further than any threshold that tells a drag from a click. */
#define DRAG_START 12
/* The verdict is given during the input, but its message may take another way. */
#define VERDICT_PATIENCE (50 * MSEC)
#define REMOVAL_PATIENCE (2 * SEC)

static InputEvent event_at(const Tab *tab, InputType type, const Aim *aim, const Click *click) {
        return (InputEvent){ .type = type,
                             .at = aim->at,
                             .local = aim->local,
                             .buttons = tab->buttons,
                             .button = click->button,
                             .modifiers = click->modifiers };
}

static Future *send_events(Tab *tab, Frame *frame, const InputEvent *events, size_t n) {
        tab->pointer = events[n - 1].at;
        tab->buttons = events[n - 1].buttons;
        return tab_ops(tab)->input(frame, events, n);
}

int pointer_send(Request *request, Tab *tab, InputEvent event) {
        unsigned bit = 1U << event.button;

        int r = event.type == INPUT_MOVE ? 0 : paint_await(request, tab, tab->surface->top);
        if (r < 0)
                return r;
        event.local = event.at;
        event.unaimed = true;
        event.buttons = event.type == INPUT_DOWN ? tab->buttons | bit
                        : event.type == INPUT_UP ? tab->buttons & ~bit
                                                 : tab->buttons;
        event.clicks = event.type == INPUT_DOWN || event.type == INPUT_UP;
        return tab_act(request, tab, send_events(tab, tab->surface->top, &event, 1), nullptr);
}

static Future *send_click(Element *element, const Aim *aim, const Click *click, bool move) {
        InputEvent events[5];
        size_t n = 0;

        if (move)
                events[n++] = event_at(element->tab, INPUT_MOVE, aim, click);
        for (unsigned i = 1; i <= MAX(click->count, 1); i++) {
                events[n] = event_at(element->tab, INPUT_DOWN, aim, click);
                events[n].buttons |= 1U << click->button;
                events[n++].clicks = i;
                if (click->count == 0)
                        break;
                events[n] = event_at(element->tab, INPUT_UP, aim, click);
                events[n].buttons &= ~(1U << click->button);
                events[n++].clicks = i;
        }
        events->unaimed = element->at_point;
        return send_events(element->tab, element->frame, events, n);
}

/* The frames around the element's swallow whatever press reaches them. */
static void arm_ancestors(Element *element) {
        for (Frame *frame = element->frame->parent; frame; frame = frame->parent)
                script_post(element->tab, frame, "arm", "[iiib]", 0, 0, 0, false);
}

static void disarm(Element *element) {
        for (Frame *frame = element->frame; frame; frame = frame->parent)
                script_post(element->tab, frame, "disarm", "[]");
}

static bool is_outcome(const json_t *verdict, const char *outcome) {
        return streq(json_get_string(verdict, "outcome"), outcome);
}

static int approach(Request *request, Element *element, const Aim *aim, const Click *click, json_t **verdict) {
        InputEvent move = event_at(element->tab, INPUT_MOVE, aim, click);

        int r = future_await(request, send_events(element->tab, element->frame, &move, 1), "the pointer to move",
                             nullptr);
        if (r < 0)
                return r;
        return script_call(request, element->tab, element_frame(element), verdict, "checkHover", "[[ff]]", aim->local.x,
                           aim->local.y);
}

/* Tells a document that went with its frame from one that a navigation replaced. The news may be behind. */
static bool was_removed(Request *request, const Element *element, uint64_t page) {
        Surface *surface = element->tab->surface;
        const Frame *frame = element->frame;

        for (usec_t until = now() + REMOVAL_PATIENCE; frame->surface && frame->document <= element->document;)
                if (request_wait(request, &surface->changed, until, "the page to load") <= 0)
                        break;
        error_clear(&request->error);
        return !surface->engine || (!frame->surface && surface->top->document == page);
}

typedef struct Attempt {
        const Click *click; /* nullptr to hover */
        Aim aim;
        bool careful, resumed;
} Attempt;

static int press(Request *request, Element *element, const Attempt *attempt, Future *asked, json_t **verdict) {
        uint64_t page = element->tab->surface->top->document;

        int r = tab_act(request, element->tab, send_click(element, &attempt->aim, attempt->click, !attempt->careful),
                        nullptr);
        if (r < 0)
                return r;
        r = future_wait_until(request, asked, now() + VERDICT_PATIENCE, "the page to answer");
        if (r == 0) {
                disarm(element);
                r = future_wait_until(request, asked, FOREVER, "the page to answer");
        }
        /* A press can remove its frame or close its tab at once. A navigation of its own leaves time for the verdict.
         */
        if (script_lost_document(request, r))
                *verdict = json_pack("{ss}", "outcome", was_removed(request, element, page) ? "landed" : "overtaken");
        else if (r >= 0)
                *verdict = json_incref(asked->value);
        return *verdict ? 0 : r;
}

/* The verdict is asked for ahead of the aim, whose answer proves that the question has arrived. Input overtakes calls,
 * so a later one could find the document gone. */
static int attempt_once(Request *request, Element *element, Attempt *attempt, json_t **verdict) {
        const Click *click = attempt->click ?: &(Click){};
        _cleanup_json_ json_t *guard = json_pack("[ib]", click->count, attempt->resumed);
        _cleanup_future_ Future *asked =
                attempt->click ? script_send(element->tab, element_frame(element), "verdict", "[]") : nullptr;

        attempt->aim.press = guard;
        int r = aim_at(request, element, &attempt->aim);
        attempt->aim.press = nullptr;
        if (r >= 0)
                arm_ancestors(element);
        if (r >= 0 && attempt->careful)
                r = approach(request, element, &attempt->aim, click, verdict);
        if (r >= 0 && attempt->click && (!attempt->careful || is_outcome(*verdict, "landed"))) {
                json_decref(TAKE_PTR(*verdict));
                r = press(request, element, attempt, asked, verdict);
                /* A held press that has missed is let go while the guard still swallows the click that this makes. */
                if (r >= 0 && click->count == 0 && !is_outcome(*verdict, "landed"))
                        r = pointer_send(request, element->tab,
                                         (InputEvent){ .type = INPUT_UP, .at = attempt->aim.at });
        }
        disarm(element);
        return r;
}

static int fail_verdict(Request *request, Element *element, json_t *verdict) {
        if (is_outcome(verdict, "partial"))
                return request_fail(request, ERROR_ACTION_FAILED,
                                    "%s gave way to something else after the first click, so the second was held back.",
                                    element->label);
        if (is_outcome(verdict, "overtaken"))
                return request_fail(request, ERROR_STALE_ELEMENT,
                                    "The page navigated by itself just as %s was pressed, so the press may not have "
                                    "reached it. Take a new snapshot.",
                                    element->label);
        if (is_outcome(verdict, "none"))
                return request_fail(request, ERROR_ELEMENT_OBSCURED,
                                    "The pointer does not reach %s; another frame may cover it. " BROWSER_DIALOG_ADVICE,
                                    element->label);
        json_set_string(verdict, "problem", is_outcome(verdict, "changed") ? "changed" : "obscured");
        return element_fail(request, element, verdict);
}

static int reach(Request *request, Element *element, const Click *click) {
        const Frame *top = element->tab->surface->top;
        _cleanup_json_ json_t *avoid = json_array();
        ActionStatus before = request->status;
        Attempt attempt = {
                .click = click,
                .aim = { .flags = click ? AIM_ENABLED : AIM_CONTAINER, .until = now() + AIM_PATIENCE, .avoid = avoid },
                .careful = !click || !top->surface || TAILQ_NEXT(top, surface_link),
        };

        for (;;) {
                _cleanup_json_ json_t *verdict = nullptr;

                int r = attempt_once(request, element, &attempt, &verdict);
                if (r < 0 || is_outcome(verdict, "landed") || (!click && is_outcome(verdict, "revealed")))
                        return r;

                /* After a slip the page has seen the button go down. It is let go on the element, wherever that is now.
                 */
                bool unaccounted = is_outcome(verdict, "partial") || is_outcome(verdict, "overtaken") ||
                                   (is_outcome(verdict, "none") && request->status != before && !attempt.resumed);
                attempt.resumed |= is_outcome(verdict, "slipped");
                request->status = attempt.resumed || unaccounted ? ACTION_UNKNOWN : before;
                if (unaccounted || is_outcome(verdict, "changed") || now() >= attempt.aim.until)
                        return fail_verdict(request, element, verdict);

                if (!is_outcome(verdict, "none"))
                        json_array_append_new(avoid, json_pack("[ff]", attempt.aim.local.x, attempt.aim.local.y));
                attempt.careful = true;
        }
}

int pointer_click(Request *request, Element *element, const Click *click) {
        const Aim point = { .at = element->point, .local = element->point };

        int r = paint_await(request, element->tab, element->frame);
        if (r < 0)
                return r;
        r = element->at_point ? tab_act(request, element->tab, send_click(element, &point, click, true), nullptr)
                              : reach(request, element, click);
        if (request->status != ACTION_NOT_STARTED && element->ref)
                ref_table_set_pressed(element->tab->set->refs, element->ref);
        return r;
}

int pointer_hover(Request *request, Element *element) {
        if (element->at_point)
                return pointer_send(request, element->tab, (InputEvent){ .type = INPUT_MOVE, .at = element->point });

        int r = reach(request, element, nullptr);
        return r < 0 ? r : tab_act(request, element->tab, future_new(), nullptr);
}

static int move_to(Request *request, Tab *tab, Point to, unsigned steps) {
        Point from = tab->pointer;
        int r = 0;

        for (unsigned i = 1; i <= steps && r >= 0; i++) {
                Point at = { from.x + (to.x - from.x) * i / steps, from.y + (to.y - from.y) * i / steps };

                r = pointer_send(request, tab, (InputEvent){ .type = INPUT_MOVE, .at = at });
        }
        return r;
}

/* The start of a drag may move the destination. It may also cover it, and then an aim taken beforehand has to do. */
static int carry(Request *request, Element *destination, Aim *aim, bool aimed) {
        Tab *tab = destination->tab;
        Point start = { tab->pointer.x +
                                (tab->pointer.x > DRAG_START && aim->at.x < tab->pointer.x ? -DRAG_START : DRAG_START),
                        tab->pointer.y };

        int r = move_to(request, tab, start, 2);
        if (r >= 0)
                r = settle_pause(request, tab, destination->frame, 0);
        if (r >= 0)
                r = aim_at(request, destination, aim);
        if (aimed && (r == -ERROR_ELEMENT_OBSCURED || r == -ERROR_ELEMENT_HIDDEN || r == -ERROR_STALE_ELEMENT)) {
                request_recover(request);
                r = 0;
        }
        if (r >= 0)
                r = move_to(request, tab, aim->at, DRAG_STEPS);
        /* A drop needs a dragover, which comes only with the move after the dragenter. */
        if (r >= 0)
                r = move_to(request, tab, aim->at, 1);
        return r < 0 ? r : settle_pause(request, tab, tab->surface->top, 0);
}

int pointer_drag(Request *request, Element *source, Element *destination) {
        Tab *tab = source->tab;
        Aim aim = { .flags = AIM_CONTAINER | AIM_STAY };

        int r = aim_check(request, destination, AIM_CONTAINER);
        if (r >= 0)
                r = aim_check(request, source, AIM_ENABLED);
        if (r < 0)
                return r;

        bool aimed = aim_at(request, destination, &aim) >= 0;
        error_clear(&request->error);
        if (!aimed)
                aim = (Aim){ .flags = AIM_CONTAINER, .until = now() + AIM_PATIENCE };
        r = pointer_click(request, source, &(Click){ .count = 0 });
        if (r < 0)
                return r;

        Point origin = tab->pointer;
        r = carry(request, destination, &aim, aimed);
        if (r >= 0)
                return pointer_send(request, tab, (InputEvent){ .type = INPUT_UP, .at = aim.at });

        /* Whatever went wrong, the button must not stay down, nor come up over another target. */
        InputEvent back[] = {
                { .type = INPUT_MOVE, .at = origin, .local = origin, .unaimed = true, .buttons = tab->buttons },
                { .type = INPUT_UP, .at = origin, .local = origin, .clicks = 1 }
        };
        future_unref(send_events(tab, tab->surface->top, back, ELEMENTSOF(back)));
        request->status = ACTION_UNKNOWN;
        return r;
}
