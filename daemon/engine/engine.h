#pragma once

/* The one interface to a browser: primitives only, with the protocols behind it.
 *
 * An engine keeps a model of the tabs that it was asked to open, and of their popups: a Surface for each, with a tree
 * of Frames. Upper layers read the model, and wait on surface->changed; only engines write it. Surfaces and frames
 * are reference-counted and stay readable after they are gone, so it is safe to hold them across a wait.
 *
 * What takes one round trip returns a future, so that callers can send more before they wait. */

#include "base/future.h"
#include "engine/incoming.h"
#include "engine/input.h"
#include "engine/picture.h"
#include "engine/record.h"
#include "wire/wire.h"

/* Of a tab, with its top one. Chromium allows no more; of any further ones an engine takes no notice. */
#define FRAMES_MAX 1001

typedef struct Engine Engine;
typedef struct Surface Surface;
typedef struct Frame Frame;
typedef struct Spectator Spectator;

typedef enum LoadPhase {
        LOAD_COMMITTED,
        LOAD_PARSED,
        LOAD_FINISHED,
} LoadPhase;

struct Frame {
        unsigned n_ref;
        Surface *surface; /* nullptr once the frame is gone */
        Frame *parent;
        char *id;
        char *url; /* nullptr before the first navigation commits */

        /* Names the document that the page script is running in. Never used twice; 0 between documents. */
        uint64_t document;
        unsigned owner; /* the number of the parent's element that holds the frame; 0 until somebody asked */
        LoadPhase phase;
        /* FOREVER on the way to another document. A page's mere wish to go, which may come to nothing, expires. */
        usec_t navigating_until;
        unsigned n_commits; /* navigations that arrived, within the document or not */
        unsigned n_aborts;  /* navigations that left the document in place, such as downloads */
        unsigned status;    /* of the document's HTTP response, or 0 */
        char *failure;      /* why the latest navigation gave an error page, in the browser's words */
        json_t *outcomes;   /* whether each of the latest navigations arrived, by id, if the engine has ids */

        void *link;    /* the engine's connection to the frame */
        json_t *notes; /* an object for whatever else the engine must remember */
        TAILQ_ENTRY(Frame) surface_link;
};

typedef struct Dialog {
        char *type; /* alert, confirm, prompt or beforeunload; nullptr while none is open */
        char *message;
        char *default_text;
} Dialog;

#define DOWNLOAD_GIB_MAX 4
#define DOWNLOAD_BYTES_MAX ((uint64_t) DOWNLOAD_GIB_MAX << 30)

typedef struct Download {
        const char *id;
        /* {name, url, state}, the state being running, completed or failed; once completed, also path and bytes;
         * tooLarge if it was stopped for that. It is kept up to date, even after its tab has closed. */
        json_t *facts;
} Download;

typedef enum SurfaceEventType {
        SURFACE_CLOSED,
        SURFACE_CRASHED,
        SURFACE_COMMITTED, /* the top frame has arrived at an address */
        SURFACE_DIALOG_OPENED,
        SURFACE_DIALOG_CLOSING,     /* it can still be read */
        SURFACE_POPUP,              /* .popup; the listener takes a reference and listens to it */
        SURFACE_REQUEST_STARTED,    /* .id, .url, .frame; only for scripts, styles, data and the documents of frames */
        SURFACE_REQUEST_ENDED,      /* .id */
        SURFACE_REQUEST_OPEN_ENDED, /* .id; it has its response, but ends only if the page reads all of that */
        SURFACE_REQUEST_DATA,       /* .id */
        SURFACE_DOWNLOAD,           /* .download; as it begins, the listener may set "refused" in its facts */
        SURFACE_PAGE_ERROR,         /* .text */
        SURFACE_UNTRUSTED,          /* .url, .text; a bad certificate ends the tab's navigation, with no error page */
        SURFACE_CONSOLE,            /* .record */
        SURFACE_EXCHANGE,           /* .id, .record */
        /* Of an intercepted request: .url, and .record with method and headers. The listener may fill .verdict with
         * block; or status, headers and body to answer with; or all the headers to go on with. */
        SURFACE_HELD,
        SURFACE_CHALLENGE, /* .url; the listener may fill .verdict with username and password */
} SurfaceEventType;

typedef struct SurfaceEvent {
        SurfaceEventType type;
        const char *id, *url, *text;
        Frame *frame;
        Surface *popup;
        const Download *download;
        json_t *record; /* see record.h */
        json_t *verdict;
} SurfaceEvent;

struct Surface {
        unsigned n_ref;
        Engine *engine; /* nullptr once the tab is closed or released, or the browser is gone */
        char *id;
        char *opener_id;
        Frame *top;
        TAILQ_HEAD(, Frame) frames; /* parents before their children */
        unsigned n_frames;
        Dialog dialog;
        bool crashed;
        usec_t popup_due_until; /* the page has asked for a tab that is not there yet */
        Future *chooser;        /* see catch_chooser() */
        Condition changed;      /* signalled for every change to the above and every event */

        LIST_HEAD(, Spectator) spectators; /* see film.h */
        json_t *picture;                   /* while there are any: {jpeg in base64, width and height in CSS pixels} */

        /* The one field that the tab's owner writes, before intercept(). nullptr, or {patterns, origins, uncached}:
         * hold the requests whose address contains a pattern, in which * is any text, and the challenges of these
         * origins. An engine may hold more. With "workerless" it also passes service workers by, if it can. */
        json_t *interception;

        void (*listener)(void *userdata, const SurfaceEvent *event);
        void *userdata;
        TAILQ_ENTRY(Surface) engine_link;
};

typedef struct Viewport {
        unsigned width, height; /* both 0: follow the window */
} Viewport;

/* Judges the addresses that pages lead the browser to. */
typedef struct Guard {
        bool documents, files; /* which requests allows() must see, at each redirect too */
        bool (*allows)(const void *policy, const char *url);
        /* Whether a certificate that does not verify is accepted there. nullptr if none is. */
        bool (*trusts)(const void *policy, const char *url);
        const void *policy;
} Guard;

typedef struct EngineOptions {
        const char *download_dir; /* nullptr leaves the downloads of the profile to the browser */
        Viewport viewport;        /* of every new tab */
        bool attached;            /* the browser is somebody else's: touch only our own tabs */
        Guard guard;
        const char *proxy_user, *proxy_password; /* nullptr, or they outlive the engine */
        /* Called once, from the loop, when the connection ends. It must not free the engine. */
        void (*on_gone)(void *userdata);
        /* Optional. Where the browser cannot be made to save its session cookies, save_logins() leads to this, with the
         * profile's unpartitioned cookies in the protocol's own form. */
        void (*on_cookies)(void *userdata, json_t *cookies);
        void *userdata;
} EngineOptions;

/* What the browser's reply says of a navigation. */
typedef enum Course {
        COURSE_STARTED,
        COURSE_NAMED,    /* the detail is the id by which it will show among the frame's outcomes */
        COURSE_ENDED,    /* with a page or without, and the news of that can be behind */
        COURSE_DOWNLOAD, /* which may be yet to be announced */
        COURSE_FAILED,   /* the detail is the reason */
        COURSE_DOUBTFUL, /* likewise, but the failure may be another navigation's */
} Course;

/* Those that take a surface or a frame may be called after it is gone, and then fail. */
typedef struct EngineOps {
        void (*free)(Engine *engine);
        /* Asks the browser to exit, saving its state. */
        void (*quit)(Engine *engine);
        /* Asks for cookies to be written to disk now. */
        void (*save_logins)(Surface *surface);

        /* A private context shares nothing with the profile and stores nothing. Closing it closes its tabs. */
        int (*open_context)(Request *request, Engine *engine, char **ret_id);
        Future *(*close_context)(Engine *engine, const char *id);

        /* A new tab on about:blank, in a private context or with nullptr in the profile. */
        int (*open_tab)(Request *request, Engine *engine, const char *context, Surface **ret);
        /* Only for engine_close_tab(). The value says whether the tab was gone already. */
        Future *(*try_closing)(Engine *engine, const char *id);
        /* Stops following a tab, and leaves it open. */
        void (*release_tab)(Surface *surface);
        Future *(*activate_tab)(Surface *surface);
        Future *(*resize)(Surface *surface, Viewport viewport);

        /* Replaces the tab's settings, which its later frames get too: an object that is not changed afterwards, with
         * any of deviceScaleFactor, touch, colorScheme, reducedMotion, locale, timezone, offline and geolocation
         * {latitude, longitude, accuracy}. */
        Future *(*emulate)(Surface *surface, json_t *settings);
        /* Grants a permission, or leaves it to be asked for again, in a private context or else in the profile. */
        Future *(*permit)(Engine *engine, const char *context, const char *origin, const char *name, bool granted);

        /* The cookies of a private context, or with nullptr of the profile. They are arrays in Playwright's format, of
         * {name, value, domain, path, expires, httpOnly, secure, sameSite} and perhaps partitionKey, or "partitioned"
         * if the browser does not tell the key. Setting skips those that the browser refuses. */
        Future *(*get_cookies)(Engine *engine, const char *context);
        Future *(*set_cookies)(Engine *engine, const char *context, json_t *cookies);
        Future *(*delete_cookies)(Engine *engine, const char *context, json_t *cookies);

        /* Done once the navigation has started, or later; the rest shows in the top frame. The value of navigate() is
         * {course, detail}. */
        Future *(*navigate)(Surface *surface, const char *url);
        Future *(*reload)(Surface *surface);
        /* Fails with ACTION_FAILED if the history ends there. */
        int (*traverse)(Request *request, Surface *surface, int delta);
        Future *(*stop_loading)(Surface *surface);

        /* Calls a function of the page script, awaiting a promise. Takes the array of arguments. The value is the
         * result. Fails with STALE_ELEMENT if the document goes away first. */
        Future *(*call)(Frame *frame, const char *function, json_t *arguments);
        /* Evaluates in the page's own world. Given a handle, the source is a function that is called with its element.
         * The value is the result; an exception is SCRIPT_ERROR, and the end of the document STALE_ELEMENT. */
        Future *(*evaluate)(Frame *frame, const char *source, json_t *handle);
        /* Stops the script that the frame is running, if any. */
        void (*abort_script)(Frame *frame);
        /* Makes a handle, good for one use, by which the page's own world knows an element of the page script. */
        int (*share_node)(Request *request, Frame *frame, unsigned node, json_t **ret_handle);
        /* The value is an array of {type, capture, once, passive, line}. */
        Future *(*list_listeners)(Frame *frame, json_t *handle);
        /* Sets frame->owner, by handing that element to linkFrame() of the parent's page script. */
        int (*link_frame)(Request *request, Frame *frame);
        /* Asks which of the page script's suspectedHosts() have a closed shadow root. The value is an array, empty
         * if none has, for expose_roots(), which hands the roots to the page script's adoptRoot(). */
        Future *(*find_roots)(Frame *frame);
        int (*expose_roots)(Request *request, Frame *frame, json_t *roots);

        /* The body of a recorded request (posted) or of its response, given its id and facts. The value is as from
         * record_body(), or nullptr if the browser does not have it. */
        Future *(*read_body)(Engine *engine, const char *id, const json_t *facts, bool posted);
        /* Puts surface->interception into effect. */
        Future *(*intercept)(Surface *surface);

        /* While on, surface->picture follows what the tab shows. Only for film.h. */
        void (*film)(Surface *surface, bool on);

        /* The value of each is {"data": the file in base64}. */
        Future *(*screenshot)(Surface *surface, const Shot *shot);
        Future *(*print)(Surface *surface, const Paper *paper);

        /* Delivers trusted input, in order. The frame is the one that it is meant for. */
        Future *(*input)(Frame *frame, const InputEvent *events, size_t n);
        /* Sets the files of the input that the page script knows by this number. */
        int (*set_files)(Request *request, Frame *frame, unsigned node, json_t *paths);
        /* While on, file choosers do not open. The value of the future is then the next one that would have:
         * {"multiple": bool, ...}, for answer_chooser(). Turning it off returns a future that is done. */
        Future *(*catch_chooser)(Surface *surface, bool on);
        Future *(*answer_chooser)(Surface *surface, json_t *chooser, json_t *paths);
        Future *(*answer_dialog)(Surface *surface, bool accept, const char *text);
} EngineOps;

struct Engine {
        const EngineOps *ops;
        unsigned n_ref;
        Wire *wire;
        bool gone;
        Condition ended;
        usec_t lag;            /* how long after a reply from a page the news of its earlier requests may still come */
        bool has_deaf_lists;   /* the popup of a native list gets no keys */
        bool crops_scrollbars; /* a picture of a part of the page ends where they begin */
        EngineOptions options; /* with its own copy of the string */
        /* For the receipt: product, protocolVersion and notes, the settings applied after launch. */
        json_t *description;
        TAILQ_HEAD(, Surface) surfaces;
        json_t *downloads; /* those that are running, by id */
        json_t *closing;   /* the tabs that engine_close_tab() is at work on, by id */
        json_t *answered;  /* the latest challenges that got credentials */
        Condition downloads_changed;
        Incoming incoming;
};

/* Takes the wire, also on failure, and waits until the browser has answered. */
int engine_new_cdp(Request *request, Wire *wire, const EngineOptions *options, Engine **ret);
int engine_new_bidi(Request *request, Wire *wire, const EngineOptions *options, Engine **ret);

Engine *engine_ref(Engine *engine);
void engine_unref(Engine *engine);
DEFINE_CLEANUP(Engine *, engine_unref)
/* Drops the connection, without calling on_gone. All surfaces close, and all that is sent later fails. */
void engine_disconnect(Engine *engine);
/* By id, so that it also works for a tab that was released. Asks no leave of the page. The future is done once the
 * browser has been asked, which can be before the tab is gone. */
Future *engine_close_tab(Engine *engine, const char *id);

Surface *surface_ref(Surface *surface);
void surface_unref(Surface *surface);
DEFINE_CLEANUP(Surface *, surface_unref)
Frame *surface_find_frame(const Surface *surface, const char *id);

Frame *frame_ref(Frame *frame);
void frame_unref(Frame *frame);
DEFINE_CLEANUP(Frame *, frame_unref)

static inline bool frame_is_navigating(const Frame *frame) {
        return frame->navigating_until > now();
}

/* The page script, as one expression that installs it. It is embedded by the build. */
extern const char page_script[];
