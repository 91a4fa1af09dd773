/* The input is a conversation with a browser that has one tab open: T1, in CDP on the session S1. The first line is
 * "cdp" or "bidi", and each further one is one of these:
 *
 *   {...}             a message from the browser
 *   METHOD MEMBERS    its reply to the latest command of that method
 *   !NAME FRAME       we begin something of errands.c, in that frame or else in T1
 *   !agree, !wait     the browser confirms all that is open; a second passes */

#include <stdio.h>

#include "base/loop.h"
#include "engine/film.h"
#include "engine/model.h"
#include "errands.h"
#include "fuzz.h"
#include "stand-in.h"

#define ERRANDS_MAX 16

/* No browser runs them. */
const char page_script[] = "", herald_script[] = "";

static Engine *engine;
static Spectator spectator;
static char *download_dir;
static unsigned n_running, n_gone;
static json_t *downloaded;

void fuzz_set_up() {
        require(loop_open() >= 0);
        free(scratch_write("downloads/taken.txt", "", 0));
        download_dir = xasprintf("%s/downloads", scratch_directory());
}

/* The browser says where a download lies, and the engine moves that file. Here it is always a file of ours. */
void __real_download_end(Engine *owner, const char *id, const char *file);
void __wrap_download_end(Engine *owner, const char *id, const char *file);
void __wrap_download_end(Engine *owner, const char *id, const char *file) {
        _cleanup_free_ char *ours = file ? scratch_write("downloads/.incoming/file", "", 0) : nullptr;
        _cleanup_json_ json_t *facts = json_incref(json_object_get(json_object_get(owner->downloads, id), "facts"));

        __real_download_end(owner, id, ours);

        const char *path = json_get_string(facts, "path"), *name = startswith(path, download_dir);
        require(!path || (name && name[0] == '/' && name[1] != '.' && !strchr(name + 1, '/')));
        require(!path || (!streq(name, "/taken.txt") && text_is_clean(name)));
        if (path)
                json_array_append_new(downloaded, json_string(path));
}

/* The last character of an address chooses the verdict. */
static void judge(const char *url, json_t *verdict) {
        char last = url[0] ? strchr(url, '\0')[-1] : '\0';

        if (last == 'b')
                json_set_bool(verdict, "block", true);
        if (last == 'm')
                json_set_integer(verdict, "status", 200);
        if (last == 'm' || last == 'h')
                json_object_set_new(verdict, "headers", json_pack("{ss}", "a", "b"));
        if (last == 'u')
                json_object_update_new(verdict, json_pack("{ss ss}", "username", "a", "password", "b"));
}

static void on_event(void *surface, const SurfaceEvent *event);

static void follow(Surface *surface) {
        surface->listener = on_event;
        surface->userdata = surface;
}

static void on_event(void *surface, const SurfaceEvent *event) {
        const char *const texts[] = { event->id, event->url, event->text };
        SurfaceEventType type = event->type;

        for (size_t i = 0; i < ELEMENTSOF(texts); i++)
                require(!texts[i] || text_is_clean(texts[i]));
        require(json_is_clean(event->record));
        require(type != SURFACE_REQUEST_STARTED || (event->id && event->url && event->frame->surface == surface));
        require(type != SURFACE_EXCHANGE || (event->id && json_is_object(event->record)));
        require(type != SURFACE_CONSOLE || json_get_string(event->record, "text"));
        require(type != SURFACE_DOWNLOAD || json_get_string(event->download->facts, "state"));
        require(type != SURFACE_PAGE_ERROR || event->text);
        if (type == SURFACE_POPUP)
                follow(event->popup);
        if (event->verdict)
                judge(event->url, event->verdict);
}

static void on_picture(Spectator *watching) {
        require(json_is_clean(watching->surface->picture));
}

static void on_gone(void *userdata) {
        n_gone++;
}

static bool allows(const void *policy, const char *url) {
        return !strstr(url, "denied");
}

/* What engine.h promises to those who read the model. */
static void check_model() {
        Surface *surface;
        Frame *frame;

        TAILQ_FOREACH(surface, &engine->surfaces, engine_link) {
                require(surface->engine == engine && TAILQ_FIRST(&surface->frames) == surface->top);
                require(!surface->dialog.type || (surface->dialog.message && surface->dialog.default_text));
                TAILQ_FOREACH(frame, &surface->frames, surface_link) {
                        require(frame->surface == surface && surface_find_frame(surface, frame->id) == frame);
                        require(frame->parent ? frame->parent->surface == surface : frame == surface->top);
                        require(!frame->url || text_is_clean(frame->url));
                }
        }
}

static int run_errand(Request *request, void *userdata) {
        _cleanup_free_ char *name = userdata;
        _cleanup_(surface_unrefp) Surface *opened = nullptr;
        char *id = name;

        strsep(&id, " ");

        Frame *found = engine_find_frame(engine, id ?: "T1");
        _cleanup_(frame_unrefp) Frame *frame = found ? frame_ref(found) : nullptr;
        _cleanup_(surface_unrefp) Surface *surface = found ? surface_ref(found->surface) : nullptr;
        int r = frame ? errand_run(request, name, frame, &opened) : 0;

        require(r >= 0 || (r == -(int) request->error.code && text_is_clean(request->error.message)));
        if (opened)
                follow(opened);
        if (streq(name, "film"))
                spectator_watch(&spectator, surface);
        n_running--;
        return 0;
}

static int connect_and_open(Request *request, void *protocol) {
        const EngineOptions options = { .download_dir = download_dir,
                                        .viewport = { 800, 600 },
                                        .guard = { .documents = true, .allows = allows, .trusts = allows },
                                        .proxy_user = "user",
                                        .proxy_password = "password",
                                        .on_gone = on_gone };
        _cleanup_(surface_unrefp) Surface *surface = nullptr;

        require((streq(protocol, "bidi") ? engine_new_bidi : engine_new_cdp)(request, stand_in_new(), &options,
                                                                             &engine) >= 0);
        require(engine->ops->open_tab(request, engine, nullptr, &surface) >= 0);
        follow(surface);
        return 0;
}

static void start(char *protocol) {
        request_spawn(60 * SEC, connect_and_open, protocol);
        fibers_run();
        while (!engine)
                require(stand_in_agree());
        stand_in_deliver("{\"method\": \"Target.attachedToTarget\", "
                         "\"params\": {\"sessionId\": \"S1\", \"targetInfo\": {\"targetId\": \"T1\"}}}");
        stand_in_reply("Target.createTarget", "\"result\": {\"targetId\": \"T1\"}");
        stand_in_reply("browsingContext.create", "\"result\": {\"context\": \"T1\"}");
        require(engine_find_surface(engine, "T1"));
}

/* Whatever was said, nobody is left waiting once the browser is gone. */
static void finish() {
        stand_in_hang_up();
        require(n_running == 0 && TAKE(n_gone, 0) == 1 && TAILQ_EMPTY(&engine->surfaces));
        spectator_watch(&spectator, nullptr);
        engine_unref(TAKE_PTR(engine));
        JSON_FOREACH(path, downloaded)
                remove(json_string_value(path));
        json_decref(TAKE_PTR(downloaded));
}

static bool has_huge_number(const char *text) {
        while (*text && strspn(text, "0123456789") < 19)
                text++;
        return *text;
}

/* The repair gives clean text, and changes nothing in JSON that was clean. */
static void check_repair(const char *message) {
        _cleanup_free_ char *copy = xstrdup(message);
        _cleanup_json_ json_t *strict = json_loads(message, JSON_DECODE_ANY, nullptr);
        _cleanup_json_ json_t *repaired = json_parse_repairing(copy, strlen(copy), nullptr);

        require(json_is_clean(repaired) && (repaired || !strict));
        require(!strict || json_equal(strict, repaired) || !json_is_clean(strict) || has_huge_number(message));
}

static void take_line(char *line) {
        if (streq(line, "!agree"))
                for (unsigned i = 0; i < 100 && stand_in_agree(); i++)
                        check_model();
        else if (streq(line, "!wait"))
                fuzz_time += SEC;
        else if (line[0] == '!' && n_running < ERRANDS_MAX) {
                n_running++;
                request_spawn(60 * SEC, run_errand, xstrdup(line + 1));
                fibers_run();
        } else if (line[0] >= 'A' && line[0] <= 'z' && strchr(line, ' ')) {
                const char *method = strsep(&line, " ");

                stand_in_reply(method, line);
        } else {
                check_repair(line);
                stand_in_deliver(line);
        }
}

void fuzz_one(char *input, size_t size) {
        spectator.on_picture = on_picture;
        downloaded = json_array();
        start(strsep(&input, "\n"));
        for (char *line; (line = strsep(&input, "\n"));) {
                take_line(line);
                check_model();
        }
        finish();
}
