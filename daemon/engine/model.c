#include "engine/model.h"

#define OUTCOMES_MAX 16

void engine_init(Engine *engine, const EngineOps *ops, Wire *wire, const WireHandlers *handlers,
                 const EngineOptions *options) {
        *engine = (Engine){
                .ops = ops,
                .n_ref = 1,
                .wire = wire,
                .options = *options,
                .description = json_object(),
                .downloads = json_object(),
                .incoming = incoming_open(options->download_dir),
                .answered = json_object(),
                .closing = json_object(),
        };
        engine->options.download_dir = xstrdup(options->download_dir);
        TAILQ_INIT(&engine->surfaces);
        wire_set_handlers(wire, handlers, engine);
}

Engine *engine_ref(Engine *engine) {
        engine->n_ref++;
        return engine;
}

static void engine_end(Engine *engine) {
        engine->gone = true;
        condition_signal(&engine->downloads_changed);
        condition_signal(&engine->ended);
        TAILQ_FOREACH_SAFE(surface, &engine->surfaces, engine_link)
                surface_close(surface);
}

void engine_on_closed(void *userdata) {
        Engine *engine = userdata;

        engine_end(engine);
        if (engine->options.on_gone)
                engine->options.on_gone(engine->options.userdata);
}

void engine_disconnect(Engine *engine) {
        engine_end(engine);
        wire_free(TAKE_PTR(engine->wire));
        incoming_close(&engine->incoming); /* now, since a task that is gone may keep the engine for a day */
}

void engine_unref(Engine *engine) {
        if (!engine || --engine->n_ref > 0)
                return;
        engine_disconnect(engine);
        free((char *) engine->options.download_dir);
        json_decref(engine->description);
        json_decref(engine->downloads);
        json_decref(engine->answered);
        json_decref(engine->closing);
        engine->ops->free(engine);
}

Surface *engine_find_surface(const Engine *engine, const char *id) {
        Surface *surface;

        TAILQ_FOREACH(surface, &engine->surfaces, engine_link)
                if (streq(surface->id, id))
                        break;
        return surface;
}

/* A tab that comes after its wish has lapsed belongs to no task. */
void surface_wish_link(Surface *surface) {
        surface->popup_due_until = now() + 6 * WISH_LIFETIME;
        json_set_bool(surface->top->notes, "opensLink", true);
}

Surface *engine_find_link_opener(const Engine *engine) {
        Surface *surface, *wishing = nullptr;

        TAILQ_FOREACH(surface, &engine->surfaces, engine_link)
                if (surface->popup_due_until > now() && json_get_bool(surface->top->notes, "opensLink")) {
                        if (wishing)
                                return nullptr; /* no task may get another's tab */
                        wishing = surface;
                }
        return wishing;
}

Frame *engine_find_frame(const Engine *engine, const char *id) {
        Surface *surface;

        TAILQ_FOREACH(surface, &engine->surfaces, engine_link) {
                Frame *frame = surface_find_frame(surface, id);
                if (frame)
                        return frame;
        }
        return nullptr;
}

static Frame *add_frame(Surface *surface, Frame *parent, const char *id) {
        Frame *frame = NEW(Frame);

        frame->n_ref = 1;
        frame->surface = surface;
        frame->parent = parent ? frame_ref(parent) : nullptr;
        frame->link = parent ? parent->link : nullptr;
        frame->id = xstrdup(id);
        frame->notes = json_object();
        frame->outcomes = json_object();
        TAILQ_INSERT_TAIL(&surface->frames, frame, surface_link);
        surface->n_frames++;
        return frame;
}

Surface *surface_new(Engine *engine, const char *id) {
        Surface *surface = NEW(Surface);

        surface->n_ref = 1;
        surface->engine = engine;
        surface->id = xstrdup(id);
        TAILQ_INIT(&surface->frames);
        surface->top = frame_ref(add_frame(surface, nullptr, id));
        TAILQ_INSERT_TAIL(&engine->surfaces, surface, engine_link);
        return surface;
}

Surface *surface_ref(Surface *surface) {
        surface->n_ref++;
        return surface;
}

void surface_unref(Surface *surface) {
        if (!surface || --surface->n_ref > 0)
                return;
        frame_unref(surface->top);
        free(surface->id);
        free(surface->opener_id);
        json_decref(surface->interception);
        free(surface);
}

void surface_close(Surface *surface) {
        TAILQ_REMOVE(&surface->engine->surfaces, surface, engine_link);
        surface->engine = nullptr;
        surface_close_dialog(surface);
        future_unref(surface_expect_chooser(surface, false));
        frame_remove(surface->top);
        surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_CLOSED });
        surface_unref(surface);
}

void surface_emit(Surface *surface, const SurfaceEvent *event) {
        condition_signal(&surface->changed);
        if (surface->listener)
                surface->listener(surface->userdata, event);
}

void surface_adopt_popup(Surface *opener, Surface *popup) {
        popup->opener_id = xstrdup(opener->id);
        opener->popup_due_until = 0;
        surface_emit(opener, &(SurfaceEvent){ .type = SURFACE_POPUP, .popup = popup });
}

void surface_crash(Surface *surface) {
        surface->crashed = true;
        surface_close_dialog(surface);
        frame_remove_children(surface->top);
        frame_set_document(surface->top, false);
        surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_CRASHED });
}

void surface_open_dialog(Surface *surface, const char *type, const char *message, const char *default_text) {
        replace_string(&surface->dialog.type, type);
        replace_string(&surface->dialog.message, message);
        replace_string(&surface->dialog.default_text, default_text);
        if (type)
                surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_DIALOG_OPENED });
}

void surface_close_dialog(Surface *surface) {
        if (surface->dialog.type)
                surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_DIALOG_CLOSING });
        surface_open_dialog(surface, nullptr, nullptr, nullptr);
        condition_signal(&surface->changed);
}

void surface_end_dialog(Surface *surface, bool accepted) {
        if (streq(surface->dialog.type, "beforeunload") && accepted)
                frame_wish_navigation(surface->top);
        else if (streq(surface->dialog.type, "beforeunload"))
                frame_abort_navigation(surface->top);
        surface_close_dialog(surface);
}

Future *surface_expect_chooser(Surface *surface, bool on) {
        Future *future = future_new();

        surface_offer_chooser(surface, nullptr);
        if (on && surface->engine)
                surface->chooser = future_expect(future);
        return future;
}

void surface_offer_chooser(Surface *surface, json_t *chooser) {
        if (surface->chooser)
                future_resolve(TAKE_PTR(surface->chooser), chooser);
        else
                json_decref(chooser);
}

Frame *surface_find_frame(const Surface *surface, const char *id) {
        Frame *frame;

        TAILQ_FOREACH(frame, &surface->frames, surface_link)
                if (streq(frame->id, id))
                        break;
        return frame;
}

Frame *frame_new(Frame *parent, const char *id) {
        return add_frame(parent->surface, parent, id);
}

Frame *frame_ref(Frame *frame) {
        frame->n_ref++;
        return frame;
}

void frame_unref(Frame *frame) {
        while (frame && --frame->n_ref == 0) {
                Frame *parent = frame->parent;

                free(frame->id);
                free(frame->url);
                free(frame->failure);
                json_decref(frame->notes);
                json_decref(frame->outcomes);
                free(frame);
                frame = parent;
        }
}

static void unlink_frame(Surface *surface, Frame *frame) {
        TAILQ_REMOVE(&surface->frames, frame, surface_link);
        surface->n_frames--;
        frame->surface = nullptr;
        frame->link = nullptr;
        frame->document = 0;
        frame->navigating_until = 0;
        frame_unref(frame);
}

/* Parents come first in the list, so one pass reaches all descendants. */
void frame_remove_children(Frame *parent) {
        Surface *surface = parent->surface;

        TAILQ_FOREACH_SAFE(frame, &surface->frames, surface_link)
                if (frame->parent && (frame->parent == parent || !frame->parent->surface))
                        unlink_frame(surface, frame);
}

void frame_remove(Frame *frame) {
        frame_remove_children(frame);
        unlink_frame(frame->surface, frame);
}

void frame_set_document(Frame *frame, bool present) {
        static uint64_t last_document;

        frame->document = present ? ++last_document : 0;
}

void frame_start_navigation(Frame *frame) {
        frame->navigating_until = FOREVER;
        frame->status = 0;
        replace_string(&frame->failure, nullptr);
}

void frame_wish_navigation(Frame *frame) {
        frame->navigating_until = MAX(frame->navigating_until, now() + WISH_LIFETIME);
}

void frame_abort_navigation(Frame *frame) {
        frame->navigating_until = 0;
        frame->n_aborts++;
}

void frame_note_outcome(Frame *frame, const char *id, bool arrived) {
        if (!json_object_get(frame->outcomes, id))
                json_set_bounded(frame->outcomes, id, json_boolean(arrived), OUTCOMES_MAX);
}

void frame_commit(Frame *frame, const char *url, bool new_document) {
        replace_string(&frame->url, url);
        frame->n_commits++;
        if (new_document) {
                frame->phase = LOAD_COMMITTED;
                if (frame->navigating_until != FOREVER) /* no request was made for it */
                        frame_start_navigation(frame);
        }
        if (new_document || frame->navigating_until != FOREVER)
                frame->navigating_until = 0;
        if (frame->surface && !frame->parent)
                surface_emit(frame->surface, &(SurfaceEvent){ .type = SURFACE_COMMITTED });
}
