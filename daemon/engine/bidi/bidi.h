#pragma once

/* The engine for WebDriver BiDi, as Firefox speaks it. One session hears of all tabs. A frame's id is its browsing
 * context, and its notes hold the token of its document (see herald.js) and the id of the navigation under way. */

#include "engine/model.h"

/* The isolated world of the page script. */
#define BIDI_SANDBOX "browseruse"

typedef struct Bidi {
        Engine engine;
        /* The blank tab that the browser starts with, and exits without; nullptr if a person has closed it. */
        char *home, *home_window;
        char *front; /* the tab that has the focus */
        unsigned n_opening;
        json_t *windows; /* of the tabs that have appeared while any is being opened, by id */
        unsigned n_moves, n_downloads, n_requests;
        Future *collectors[2]; /* the replies that name them, the older first */
        /* By context, the latest event of each kind from those that may yet turn out to be ours. */
        json_t *early;
        bool headless;
        bool logins_changed, saving_logins;
} Bidi;

/* herald.js, embedded by the build. */
extern const char herald_script[];

static inline Engine *engine_of(const Frame *frame) {
        return frame && frame->surface ? frame->surface->engine : nullptr;
}

/* session.c: sending. An engine may be nullptr, for what is gone. All take the parameters. */

json_t *bidi_message(const char *method, json_t *params);
void bidi_post(Engine *engine, const char *method, json_t *params);
Future *bidi_send(Engine *engine, const char *method, json_t *params);
/* Adds the frame as the parameter "context". */
Future *bidi_send_to(Frame *frame, const char *method, json_t *params);

/* For a reply that calls for more than decoding. The sequel ends one part of the future. */
typedef struct Errand {
        void (*sequel)(const struct Errand *errand, json_t *reply);
        Frame *frame;
        Future *future;
        void *data; /* freed afterwards */
} Errand;

void bidi_send_errand(const char *method, json_t *params, Errand errand);
/* Whether a command failed because its frame or document is gone. */
bool bidi_lost_document(const json_t *reply);

/* Handlers of the events of our frames; each table ends with a row without a method. */
typedef struct BidiHandler {
        const char *method;
        void (*handle)(Frame *frame, json_t *params);
} BidiHandler;

extern const BidiHandler bidi_frame_events[], bidi_network_events[], bidi_page_events[];

/* bidi.c */
void bidi_replay_early(Bidi *bidi, const char *context);

/* target.c */
void bidi_on_created(Bidi *bidi, json_t *info);
void bidi_on_destroyed(Bidi *bidi, const char *context);
Future *bidi_size_new_tabs(Engine *engine, const char *context);
int bidi_open_context(Request *request, Engine *engine, char **ret_id);
Future *bidi_close_context(Engine *engine, const char *id);
int bidi_open_tab(Request *request, Engine *engine, const char *context, Surface **ret);
Future *bidi_try_closing(Engine *engine, const char *id);
void bidi_release_tab(Surface *surface);

/* film.c */
void bidi_film(Surface *surface, bool on);

/* focus.c: the first is for before input, and the second for after a key that moves the focus. */
void bidi_claim_focus(Surface *surface);
void bidi_keep_focus(Surface *surface);

/* flood.c: the first takes the parameters of network.beforeRequestSent. */
void bidi_count_request(Frame *frame, const json_t *params);
void bidi_discount_request(Frame *frame, const char *id);

/* mute.c */
void bidi_hear_tab(Surface *surface);
void bidi_stop_hearing_tab(Surface *surface);
void bidi_count_message(Surface *surface, const char *text);

/* frames.c: whether an event or result belongs to the navigation that has not committed yet. */
bool bidi_is_navigation(const Frame *frame, const json_t *params);
/* For every request, since it may be the only news of a navigation that a dialog has held up. */
void bidi_resume_navigation(Frame *frame, const json_t *params);

/* network.c: the first gives a frame that has just committed the status or failure of its address. */
void bidi_recall_answer(Frame *frame);
void bidi_on_download(Engine *engine, Frame *frame, json_t *params);

/* cookies.c */
Future *bidi_get_cookies(Engine *engine, const char *context);
/* The value is the result of storage.getCookies as it is. */
Future *bidi_get_unpartitioned_cookies(Engine *engine, const char *context);
Future *bidi_set_cookies(Engine *engine, const char *context, json_t *cookies);
Future *bidi_delete_cookies(Engine *engine, const char *context, json_t *cookies);

/* logins.c */
void bidi_save_logins(Surface *surface);

/* emulation.c */
Future *bidi_emulate(Surface *surface, json_t *settings);
Future *bidi_permit(Engine *engine, const char *context, const char *origin, const char *name, bool granted);

/* record.c: it hears of an event before its handler does. */
extern const BidiHandler bidi_record_events[];
/* Adds an entry of our own to the tab's console. */
void bidi_tell(Surface *surface, const char *level, const char *text);
/* Those of a request or a response, as an object. */
json_t *bidi_headers(const json_t *message);

/* bodies.c */
void bidi_collect_bodies(Engine *engine);
void bidi_count_body(Engine *engine);
Future *bidi_read_body(Engine *engine, const char *id, const json_t *facts, bool posted);

/* intercept.c */
void bidi_hear_challenges(Engine *engine);
Future *bidi_intercept(Surface *surface);
void bidi_stop_intercepting(Surface *surface);
/* For every event whose request waits for an answer. */
void bidi_on_blocked(Engine *engine, const json_t *params);

/* page.c */
json_t *bidi_viewport(Viewport viewport);
Future *bidi_activate_tab(Surface *surface);
Future *bidi_resize(Surface *surface, Viewport viewport);
Future *bidi_navigate(Surface *surface, const char *url);
Future *bidi_reload(Surface *surface);
int bidi_traverse(Request *request, Surface *surface, int delta);
Future *bidi_stop_loading(Surface *surface);
Future *bidi_answer_chooser(Surface *surface, json_t *chooser, json_t *paths);
Future *bidi_answer_dialog(Surface *surface, bool accept, const char *text);
void bidi_drop_orphaned_dialog(Surface *surface);

/* picture.c */
Future *bidi_screenshot(Surface *surface, const Shot *shot);
Future *bidi_print(Surface *surface, const Paper *paper);

/* script.c */
Future *bidi_preload_scripts(Engine *engine);
/* For a document that began without them, or unheard. It is announced as any other. */
void bidi_install_scripts(Frame *frame);
/* The parameters of script.evaluate, in the world of the page script. */
json_t *bidi_sandbox_params(const Frame *frame, const char *expression);
/* The parameters of script.callFunction, for a function of the page script. Takes the array of arguments. */
json_t *bidi_call_params(const Frame *frame, const char *function, json_t *arguments);
Future *bidi_call_script(Frame *frame, const char *function, json_t *arguments);
/* Does nothing if the frame holds another document by the time that it arrives. Takes the array of arguments. */
Future *bidi_call_herald(Frame *frame, const char *function, json_t *arguments);
void bidi_decode_value(Future *future, json_t *reply);
Future *bidi_evaluate(Frame *frame, const char *source, json_t *handle);
int bidi_share_node(Request *request, Frame *frame, unsigned node, json_t **ret);
Future *bidi_list_listeners(Frame *frame, json_t *handle);
int bidi_link_frame(Request *request, Frame *frame);
Future *bidi_find_roots(Frame *frame);
int bidi_expose_roots(Request *request, Frame *frame, json_t *roots);
/* The input is a node with its sharedId. */
Future *bidi_replace_files(Frame *frame, const json_t *input, json_t *paths);
int bidi_set_files(Request *request, Frame *frame, unsigned node, json_t *paths);

/* value.c: plain JSON from a RemoteValue, or nullptr if it holds a cycle. A value can hold another many times over,
 * so the bytes that it would take as text come out of *room. If that is used up, the result is nullptr too. */
json_t *bidi_unwrap(json_t *remote, size_t *room);
/* A string with a character for each byte. */
json_t *bidi_latin1(const char *bytes);
/* The string of a BytesValue. What is no UTF-8 comes in Base64, and is read as Latin-1. */
json_t *bidi_bytes_as_text(const json_t *bytes);

/* chain.c: the actions of input.performActions, or nullptr if a key cannot be expressed. */
json_t *bidi_chain(Bidi *bidi, const InputEvent *events, size_t n);

/* input.c */
Future *bidi_input(Frame *frame, const InputEvent *events, size_t n);
