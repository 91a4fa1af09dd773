#pragma once

/* How an engine keeps the model of engine.h up to date. Only engines include this. */

#include "engine/engine.h"

/* How long a page's wish for a navigation or a tab is waited for. */
#define WISH_LIFETIME (500 * MSEC)

/* Takes the wire, whose events go to the given handler with the engine as userdata. */
void engine_init(Engine *engine, const EngineOps *ops, Wire *wire, const WireHandlers *handlers,
                 const EngineOptions *options);
/* For WireHandlers.closed. */
void engine_on_closed(void *engine);
Surface *engine_find_surface(const Engine *engine, const char *id);
Frame *engine_find_frame(const Engine *engine, const char *id);
/* A link that is opened with Control or the middle button has no opener, but its page has just asked for a tab.
 * The wish puts "opensLink" into the notes of its top frame. */
void surface_wish_link(Surface *surface);
Surface *engine_find_link_opener(const Engine *engine);

/* Ends one part of the future, from a reply that holds a "result" or an "error". */
typedef void (*Decoder)(Future *future, json_t *reply);

/* Takes the message, and adds a part to the future. The engine is nullptr for what is gone, the owner is as in
 * wire_send(), and the decoder by default reply_decode(), whose value is the result. */
void engine_send(const Engine *engine, json_t *message, const void *owner, Future *future, Decoder decoder);
void reply_decode(Future *future, json_t *reply);
/* The same where a refusal means that the caller's value is wrong. */
void decode_setting(Future *future, json_t *reply);
/* The same where a refusal is no failure. */
void decode_anyhow(Future *future, json_t *reply);
/* For a decoder whose value is a list in the result, with each item converted. */
void decode_list(Future *future, json_t *reply, const char *key, json_t *(*convert)(const json_t *item));
/* For the decoder of navigate(). */
void resolve_course(Future *future, Course course, const char *detail);
bool setting_differs(const json_t *before, const json_t *after, const char *key);
/* nullptr unless the command failed. */
const char *reply_error(const json_t *reply);
/* End a part: because the document or (if the engine says so) the browser is gone, or because a script threw. */
void reject_gone(Future *future, const Engine *engine);
void reject_script(Future *future, const char *reason);
/* The same because the answer is more than can be taken in. */
void reject_excess(Future *future, const char *reason);

/* The engine holds the first reference until surface_close(). The top frame has the surface's id. */
Surface *surface_new(Engine *engine, const char *id);
void surface_close(Surface *surface);
void surface_emit(Surface *surface, const SurfaceEvent *event);
void surface_adopt_popup(Surface *opener, Surface *popup);
void surface_crash(Surface *surface);
void surface_open_dialog(Surface *surface, const char *type, const char *message, const char *default_text);
void surface_close_dialog(Surface *surface);
/* Closes it, and knows what the answer means for a navigation. */
void surface_end_dialog(Surface *surface, bool accepted);
/* The engine-neutral part of catch_chooser(). */
Future *surface_expect_chooser(Surface *surface, bool on);
void surface_offer_chooser(Surface *surface, json_t *chooser);

/* intercept.c: both give a verdict as in engine.h, and take nullptr for a tab that is not ours. The request has url and
 * method. A challenge that gets no username may get cancel; else it is left to the browser. */
json_t *surface_judge_request(Surface *surface, const json_t *request, json_t *headers);
json_t *engine_judge_challenge(Engine *engine, Surface *surface, const char *id, const char *url, bool from_proxy);
#define MOCK_PHRASE "Mocked"

Frame *frame_new(Frame *parent, const char *id);
void frame_remove(Frame *frame);
void frame_remove_children(Frame *frame);
/* Says that the page script now runs in a new document of the frame, or in none. */
void frame_set_document(Frame *frame, bool present);
void frame_start_navigation(Frame *frame);
void frame_wish_navigation(Frame *frame);
void frame_abort_navigation(Frame *frame);
void frame_note_outcome(Frame *frame, const char *id, bool arrived);
void frame_commit(Frame *frame, const char *url, bool new_document);

/* The surface is nullptr for a download in a tab that is not ours. */
void download_begin(Engine *engine, Surface *surface, const char *id, const char *url, const char *name);
/* Moves the file, which is nullptr after a failure, to its own name in the download directory. */
void download_end(Engine *engine, const char *id, const char *file);
