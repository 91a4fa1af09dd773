/* The browser saves a download under a name of its own choice. Once it is whole it gets the name that the
 * page suggested, made harmless, and never one that is taken. One that is refused has failed from then on, though the
 * browser may take a while to end it. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "engine/model.h"

#define NAME_CHARACTERS_MAX 55 /* of up to 4 bytes each, leaving room for a number and the extension */
#define EXTENSION_MAX 12
#define WATCH_INTERVAL (100 * MSEC)

static void emit(Engine *engine, const char *id) {
        json_t *notes = json_object_get(engine->downloads, id);
        Surface *surface = engine_find_surface(engine, json_get_string(notes, "surface"));
        Download download = { id, json_object_get(notes, "facts") };

        condition_signal(&engine->downloads_changed);
        if (surface)
                surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_DOWNLOAD, .download = &download });
}

static bool is_running(const json_t *facts) {
        return streq(json_get_string(facts, "state"), "running");
}

/* Repeated until the download ends, since the browser may not be ready for it. */
static void stop(Engine *engine, const char *id, const json_t *facts) {
        const Incoming *incoming = &engine->incoming;

        if (!incoming->cancel)
                incoming_choke(incoming, json_get_text(facts, "name"), DOWNLOAD_BYTES_MAX);
        else if (incoming_has_begun(incoming, id))
                incoming->cancel(engine, id);
}

static void judge(Engine *engine, const char *id, const char *lack) {
        json_t *facts = json_object_get(json_object_get(engine->downloads, id), "facts");

        if (is_running(facts) && (lack || json_get_bool(facts, "refused") || json_get_bool(facts, "tooLarge"))) {
                json_set_string(facts, "state", "failed");
                json_set_string(facts, "full", lack);
                emit(engine, id);
        }
        if (!is_running(facts))
                stop(engine, id, facts);
}

static const char *find_lack(Engine *engine) {
        return room_find_lack(&engine->incoming.room, engine->options.download_dir, engine->incoming.path);
}

static int on_watch(sd_event_source *source, uint64_t time, void *userdata) {
        Engine *engine = userdata;
        const char *id;
        json_t *notes;

        if (engine->gone || json_object_size(engine->downloads) == 0) {
                engine->incoming.watch = sd_event_source_unref(source);
                return 0;
        }

        const char *lack = find_lack(engine);
        json_object_foreach(engine->downloads, id, notes)
                judge(engine, id, lack);
        sd_event_source_set_time_relative(source, WATCH_INTERVAL);
        return sd_event_source_set_enabled(source, SD_EVENT_ONESHOT);
}

void download_begin(Engine *engine, Surface *surface, const char *id, const char *url, const char *name) {
        /* A tab that was opened only for the download closes by itself. */
        const Surface *opener =
                surface && surface->top->n_commits == 0 ? engine_find_surface(engine, surface->opener_id) : nullptr;
        const char *owner = opener ? opener->id : surface ? surface->id : nullptr;

        if (surface)
                condition_signal(&surface->changed);
        json_object_set_new(engine->downloads, id,
                            json_pack("{ss* s{ss ss ss*}}", "surface", owner, "facts", "name", name, "state", "running",
                                      "url", startswith(url, "data:") ? nullptr : url));
        emit(engine, id);
        if (!engine->incoming.path)
                return;
        judge(engine, id, find_lack(engine));
        if (!engine->incoming.watch)
                sd_event_add_time_relative(loop_event(), &engine->incoming.watch, CLOCK_MONOTONIC, WATCH_INTERVAL,
                                           WATCH_INTERVAL / 10, on_watch, engine);
}

/* "report.pdf", then "report (1).pdf" and so on. */
static char *candidate_path(const char *directory, const char *suggestion, unsigned attempt) {
        _cleanup_free_ char *name =
                xstrdup(suggestion[strspn(suggestion, ".")] ? suggestion + strspn(suggestion, ".") : "download");
        _cleanup_free_ char *number = attempt > 0 ? xasprintf(" (%u)", attempt) : xstrdup("");

        for (char *p = name; *p; p++)
                if (*p == '/' || (unsigned char) *p < ' ')
                        *p = '_';

        const char *extension = strrchr(name, '.');
        if (!extension || strlen(extension) > EXTENSION_MAX)
                extension = strchr(name, '\0');
        size_t stem = MIN((size_t) (extension - name), utf8_prefix(name, NAME_CHARACTERS_MAX));
        return xasprintf("%s/%.*s%s%s", directory, (int) stem, name, number, extension);
}

static char *move_into_place(const char *file, const char *directory, const char *name) {
        chmod(file, 0600);
        for (unsigned attempt = 0;; attempt++) {
                _cleanup_free_ char *path = candidate_path(directory, name, attempt);

                if (renameat2(AT_FDCWD, file, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
                        return TAKE_PTR(path);
                if (errno != EEXIST) {
                        log_warning("Cannot give the download %s its name: %m.", file);
                        return xstrdup(file);
                }
        }
}

static void keep(Engine *engine, json_t *facts, const char *file) {
        const char *directory = engine->options.download_dir;
        struct stat st = {};

        room_update(&engine->incoming.room, directory);

        _cleanup_free_ char *path = move_into_place(file, directory, json_get_text(facts, "name"));
        json_set_string(facts, "path", path);
        if (stat(path, &st) == 0)
                json_set_integer(facts, "bytes", st.st_size);
        room_add(&engine->incoming.room, directory, st.st_size);
}

void download_end(Engine *engine, const char *id, const char *file) {
        json_t *facts = json_object_get(json_object_get(engine->downloads, id), "facts");

        if (!facts)
                return;
        if (!file)
                incoming_discard(&engine->incoming, json_get_text(facts, "name"));
        else if (is_running(facts))
                keep(engine, facts, file);
        else
                unlink(file);
        if (is_running(facts)) {
                json_set_string(facts, "state", file ? "completed" : "failed");
                emit(engine, id);
        }
        json_object_del(engine->downloads, id);
}
