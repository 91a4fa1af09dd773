/* The browser saves a download under a name of its own choice. Once it is whole it gets the name that the
 * page suggested, made harmless, and never one that is taken. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "engine/model.h"

#define NAME_CHARACTERS_MAX 55 /* of up to 4 bytes each, leaving room for a number and the extension */
#define EXTENSION_MAX 12

static void emit(Engine *engine, const char *id) {
        json_t *notes = json_object_get(engine->downloads, id);
        Surface *surface = engine_find_surface(engine, json_get_string(notes, "surface"));
        Download download = { id, json_object_get(notes, "facts") };

        condition_signal(&engine->downloads_changed);
        if (surface)
                surface_emit(surface, &(SurfaceEvent){ .type = SURFACE_DOWNLOAD, .download = &download });
}

void download_begin(Engine *engine, Surface *surface, const char *id, const char *url, const char *name) {
        /* A tab that was opened only for the download closes by itself. */
        const char *owner = !surface                                             ? NULL
                            : surface->top->n_commits == 0 && surface->opener_id ? surface->opener_id
                                                                                 : surface->id;

        json_object_set_new(engine->downloads, id,
                            json_pack("{ss* s{ss ss ss*}}", "surface", owner, "facts", "name", name, "state", "running",
                                      "url", startswith(url, "data:") ? NULL : url));
        emit(engine, id);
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

void download_end(Engine *engine, const char *id, const char *file) {
        json_t *facts = json_object_get(json_object_get(engine->downloads, id), "facts");
        _cleanup_free_ char *path = NULL;
        struct stat st;

        if (!facts)
                return;
        if (file && json_get_bool(facts, "refused"))
                unlink(file);
        else if (file)
                path = move_into_place(file, engine->options.download_dir, json_get_text(facts, "name"));
        else
                incoming_discard(&engine->incoming, json_get_text(facts, "name"));
        json_set_string(facts, "state", path ? "completed" : "failed");
        json_set_string(facts, "path", path);
        if (path && stat(path, &st) == 0)
                json_set_integer(facts, "bytes", st.st_size);
        emit(engine, id);
        json_object_del(engine->downloads, id);
}
