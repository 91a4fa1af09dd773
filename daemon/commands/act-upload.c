/* Gives files to a page. The browser wants paths, so what a client hands over as a descriptor is copied first. */

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/worker.h"
#include "commands/handlers.h"
#include "config/policy.h"
#include "page/aim.h"
#include "page/pointer.h"

#define HANDED_OVER_MAX ((off_t) 4 << 30)
#define CHUNK ((size_t) 8 << 20)

typedef struct Copy {
        int fd;
        const char *path;
} Copy;

static int copy_file(Worker *worker, Error *error) {
        const Copy *copy = worker->userdata;
        _cleanup_close_ int fd = open(copy->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        ssize_t n = fd < 0 ? -1 : 1;

        for (off_t offset = 0; n > 0 && !worker->stop;)
                n = sendfile(fd, copy->fd, &offset, CHUNK);
        return n == 0 ? 0 : file_fail(error, "copy the file to", copy->path);
}

static int make_directory(Request *request, const char *parent, char **ret) {
        _cleanup_free_ char *path = xasprintf("%s/XXXXXX", parent);

        int r = directory_make(parent, &request->error);
        if (r < 0)
                return r;
        if (!mkdtemp(path))
                return file_fail(&request->error, "create a directory in", parent);
        *ret = TAKE_PTR(path);
        return 0;
}

/* Into a directory of its own, so that it keeps its name. */
static int copy_in(Request *request, const char *parent, int fd, off_t size, const char *name, char **ret) {
        _cleanup_free_ char *directory = nullptr;

        if (!disk_can_spare(parent, size))
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A copy of the file would nearly fill the disk of %s. Free some space there, close "
                                    "tasks that have uploaded much, or put the file under fileDirs.",
                                    parent);

        int r = make_directory(request, parent, &directory);
        if (r < 0)
                return r;

        _cleanup_free_ char *path = xasprintf("%s/%s", directory, name);
        r = worker_run(request, &(Worker){ .work = copy_file, .userdata = &(Copy){ fd, path } },
                       "the file to be copied");
        if (r < 0)
                directory_remove(directory);
        else
                *ret = TAKE_PTR(path);
        return r;
}

/* The browser reads a file only when the form is sent, so the copy lasts as long as the task. */
static int take_over(Request *request, TabSet *set, const json_t *file, char **ret) {
        const char *name = json_get_text(file, "name");
        int fd = json_is_integer(json_object_get(file, "fd"))
                         ? request_descriptor(request, json_get_integer(file, "fd"))
                         : -1;
        _cleanup_free_ char *root = xasprintf("%s/" UPLOADS_DIRECTORY, set->config->cache_dir);
        struct stat st;

        if (isempty(name) || strchr(name, '/') || STR_IN_SET(name, ".", "..") || fd < 0 || fstat(fd, &st) < 0 ||
            !S_ISREG(st.st_mode))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "Each of files needs a plain name and the descriptor of a regular file.");
        if (st.st_size > HANDED_OVER_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED,
                                    "A file that is handed over may have 4 GiB. Put a larger one under fileDirs.");

        int r = policy_check_descriptor(set->config, fd, &request->error);
        if (r >= 0 && !set->upload_dir)
                r = make_directory(request, root, &set->upload_dir);
        return r < 0 ? r : copy_in(request, set->upload_dir, fd, st.st_size, name, ret);
}

static int gather_paths(Request *request, TabSet *set, json_t *paths) {
        if (!json_object_get(request->params, "paths") && !json_object_get(request->params, "files"))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "upload needs paths; an empty list clears the input.");

        for (const char *const *key = STRV("paths", "files"); *key; key++)
                JSON_FOREACH(item, json_object_get(request->params, *key)) {
                        _cleanup_free_ char *path = nullptr;

                        int r = streq(*key, "paths") ? policy_check_upload(set->config, json_string_value(item), &path,
                                                                           &request->error)
                                                     : take_over(request, set, item, &path);
                        if (r < 0)
                                return r;
                        json_array_append_new(paths, json_text(path));
                }
        return 0;
}

static int check_count(Request *request, const Element *element, const json_t *input, const json_t *paths) {
        if (json_array_size(paths) > 1 && !json_get_bool(input, "multiple"))
                return request_fail(request, ERROR_INVALID_PARAMS, "%s takes only one file.", element->label);
        return 0;
}

static int answer_chooser(Request *request, Element *element, Future *chooser, json_t *paths) {
        Tab *tab = element->tab;

        int r = pointer_click(request, element, &(Click){ .count = 1 });
        if (r >= 0)
                r = future_wait_until(request, chooser, now() + AIM_PATIENCE, "the file chooser");
        if (r < 0)
                return r;
        if (!chooser->value)
                return request_fail(request, ERROR_ACTION_FAILED,
                                    "%s was clicked, but opened no file chooser. Choose the file input or its button.",
                                    element->label);

        r = check_count(request, element, chooser->value, paths);
        return r < 0 ? r
                     : tab_act(request, tab, tab_ops(tab)->answer_chooser(tab->surface, chooser->value, paths),
                               nullptr);
}

int act_upload(Request *request, Tab *tab) {
        _cleanup_(element_freep) Element *element = nullptr;
        _cleanup_json_ json_t *paths = json_array(), *input = nullptr;

        int r = gather_paths(request, tab->set, paths);
        if (r >= 0)
                r = element_locate(request, tab, &element);
        if (r >= 0)
                r = element_call(request, element, &input, "fileInput", "");
        if (r < 0)
                return r;

        if (!json_is_object(input)) {
                _cleanup_future_ Future *chooser = tab_ops(tab)->catch_chooser(tab->surface, true);

                r = answer_chooser(request, element, chooser, paths);
                future_unref(tab_ops(tab)->catch_chooser(tab->surface, false));
                return r;
        }

        r = check_count(request, element, input, paths);
        if (r < 0)
                return r;
        request->status = ACTION_UNKNOWN;
        tab->watch.settled = false;
        if (json_array_size(paths) == 0)
                return element_call(request, element, nullptr, "clearFiles", "");
        return tab_ops(tab)->set_files(request, element_frame(element), json_get_integer(input, "number"), paths);
}
