#pragma once

/* The engine for the Chrome DevTools Protocol. A session is attached to each tab, and to each frame that runs in a
 * process of its own; frame->link is the session that reaches the frame. */

#include "engine/model.h"

/* The isolated world of the page script. */
#define CDP_WORLD "browseruse"

typedef struct Cdp Cdp;

typedef struct Session {
        Cdp *cdp;
        struct Session *parent; /* nullptr unless it is a frame's */
        char *id;               /* nullptr for the browser itself */
        Surface *surface;       /* nullptr for the browser itself */
        char *root_id;          /* of the frame that it is attached to */
        unsigned n_messages;
        json_t *heard; /* the latest messages of a tab, its frames included */
        TAILQ_ENTRY(Session) link;
} Session;

struct Cdp {
        Engine engine;
        Session browser;
        TAILQ_HEAD(, Session) sessions;
        /* A new tab is attached before its creation is answered, so strangers wait while any answer is due. */
        unsigned n_opening;
        json_t *strangers;
        json_t *contexts; /* the ids of the private ones, as keys */
};

static inline Session *browser_session(Engine *engine) {
        return &((Cdp *) engine)->browser;
}

/* Iterates over the sessions of a tab, declaring the variable. */
#define SESSION_FOREACH(session, of)                                                                                   \
        for (Session *session = (of)->top->link; session; session = TAILQ_NEXT(session, link))                         \
                if (session->surface == (of))

/* session.c: sending. A session may be nullptr, for what is gone. All take the parameters, which may be nullptr. */

void cdp_post(Session *session, const char *method, json_t *params);
/* Adds a part to the future. Without a decoder its value is the result. */
void cdp_send_part(Session *session, const char *method, json_t *params, Future *future, Decoder decoder);
/* The same for a setting that each session of a tab gets. A frame's answer is not waited for, since the frame may hang
 * or go at any time; what is sent to it later still finds the setting in force. */
void cdp_send_setting(Session *session, const char *method, json_t *params, Future *future, Decoder decoder);
Future *cdp_send(Session *session, const char *method, json_t *params, Decoder decoder);
void cdp_send_raw(Session *session, const char *method, json_t *params, WireReply callback, void *userdata);
int cdp_call(Request *request, Session *session, const char *method, json_t *params, json_t **ret);

Session *session_new(Cdp *cdp, const char *id, Surface *surface, const char *root_id);
/* With those of the frames in it, which the browser ends without a word. */
void session_free(Session *session);
Session *session_find(Cdp *cdp, const char *id);

/* Handlers of events; each table ends with a row without a method. */
typedef struct EventHandler {
        const char *method;
        void (*handle)(Session *session, json_t *params);
} EventHandler;

extern const EventHandler cdp_target_events[], cdp_frame_events[], cdp_network_events[], cdp_page_events[];

/* target.c */
int cdp_open_context(Request *request, Engine *engine, char **ret_id);
Future *cdp_close_context(Engine *engine, const char *id);
int cdp_open_tab(Request *request, Engine *engine, const char *context, Surface **ret);
Future *cdp_try_closing(Engine *engine, const char *id);
void cdp_release_tab(Surface *surface);

/* dialog.c: it hears of an event after frames.c. */
extern const EventHandler cdp_dialog_events[];
Future *cdp_answer_dialog(Surface *surface, bool accept, const char *text);

/* film.c */
extern const EventHandler cdp_film_events[];
void cdp_film(Surface *surface, bool on);

/* frames.c */
void cdp_follow_page(Session *session);

/* network.c */
Future *cdp_catch_downloads(Engine *engine, const char *context);
void cdp_save_logins(Surface *surface);

/* console.c and exchanges.c: they hear of an event before its handler does. */
extern const EventHandler cdp_console_events[], cdp_exchange_events[];
char *cdp_describe_exception(const json_t *details);
Future *cdp_read_body(Engine *engine, const char *id, const json_t *facts, bool posted);

/* guard.c */
extern const EventHandler cdp_guard_events[];
void cdp_guard_certificates(Session *session);

/* intercept.c */
extern const EventHandler cdp_intercept_events[];
/* For a new session. The browser's holds for the guard, in all tabs and workers, unless the browser is attached. */
Future *cdp_hold_requests(Session *session);
Future *cdp_intercept(Surface *surface);

/* cookies.c */
Future *cdp_get_cookies(Engine *engine, const char *context);
Future *cdp_set_cookies(Engine *engine, const char *context, json_t *cookies);
Future *cdp_delete_cookies(Engine *engine, const char *context, json_t *cookies);

/* emulation.c */
Future *cdp_resize(Surface *surface, Viewport viewport);
Future *cdp_emulate(Surface *surface, json_t *settings);
/* Gives a new session the settings of its tab. */
void cdp_emulate_in(Session *session);
Future *cdp_permit(Engine *engine, const char *context, const char *origin, const char *name, bool granted);

/* page.c */
Future *cdp_activate_tab(Surface *surface);
Future *cdp_navigate(Surface *surface, const char *url);
Future *cdp_reload(Surface *surface);
int cdp_traverse(Request *request, Surface *surface, int delta);
Future *cdp_stop_loading(Surface *surface);
Future *cdp_catch_chooser(Surface *surface, bool on);
Future *cdp_answer_chooser(Surface *surface, json_t *chooser, json_t *paths);

/* picture.c */
/* The profile's zoom for the page, from the reply to Page.getLayoutMetrics. */
double cdp_zoom(const json_t *metrics);
Future *cdp_screenshot(Surface *surface, const Shot *shot);
Future *cdp_print(Surface *surface, const Paper *paper);

/* script.c */
Future *cdp_call_script(Frame *frame, const char *function, json_t *arguments);
Future *cdp_evaluate(Frame *frame, const char *source, json_t *handle);
int cdp_share_node(Request *request, Frame *frame, unsigned node, json_t **ret);
Future *cdp_list_listeners(Frame *frame, json_t *handle);
void cdp_abort_script(Frame *frame);
int cdp_link_frame(Request *request, Frame *frame);
Future *cdp_find_roots(Frame *frame);
int cdp_expose_roots(Request *request, Frame *frame, json_t *roots);
int cdp_set_files(Request *request, Frame *frame, unsigned node, json_t *paths);

/* input.c */
Future *cdp_input(Frame *frame, const InputEvent *events, size_t n);
