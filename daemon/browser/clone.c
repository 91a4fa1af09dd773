#include "browser/clone.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "browser/copy.h"
#include "browser/keyring.h"
#include "browser/lock.h"
#include "browser/profile.h"
#include "config/paths.h"

#define DRAFT_PREFIX ".draft-"

/* Caches, which the browser fills again, and the tabs that were open. */
static const char *const left_out[] = {
        "Cache",           "Code Cache",    "GPUCache",    "DawnCache",      "DawnGraphiteCache",
        "DawnWebGPUCache", "GrShaderCache", "ShaderCache", "Service Worker", "Shared Dictionary",
        "Media Cache",     "blob_storage",  "Sessions",    nullptr,
};

/* A hidden directory beside the named profiles. While it is locked, somebody is at work in it. */
typedef struct Draft {
        char *path;
        int fd;
} Draft;

typedef struct Clone {
        char *source, *person, *target;
        int source_fd;
        Marker marker;
        Copy copy;
} Clone;

static int is_draft(const struct dirent *entry) {
        return startswith(entry->d_name, DRAFT_PREFIX) != nullptr;
}

/* What a killed daemon has left behind holds logins too. */
static void sweep_drafts(const char *root) {
        _cleanup_free_ struct dirent **entries = nullptr;
        int n = scandir(root, &entries, is_draft, nullptr);

        for (int i = 0; i < n; i++) {
                _cleanup_free_ struct dirent *entry = entries[i];
                _cleanup_free_ char *path = xasprintf("%s/%s", root, entry->d_name);
                _cleanup_close_ int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

                if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
                        directory_remove(path);
        }
}

/* The root is locked meanwhile, so that no other sweep finds the draft before it is locked itself. */
static int draft_open(Draft *draft, const char *profile, Error *error) {
        _cleanup_free_ char *root = xstrndup(profile, strrchr(profile, '/') - profile);
        _cleanup_free_ char *path = xasprintf("%s/" DRAFT_PREFIX "XXXXXX", root);

        int r = directory_make(root, error);
        if (r < 0)
                return r;

        _cleanup_close_ int root_fd = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (root_fd < 0 || flock(root_fd, LOCK_EX) < 0 || (sweep_drafts(root), !mkdtemp(path)))
                return file_fail(error, "create a directory in", root);
        draft->path = TAKE_PTR(path);
        draft->fd = open(draft->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (draft->fd < 0 || flock(draft->fd, LOCK_EX) < 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "Cannot lock %s: %m.", draft->path);
        return 0;
}

static void draft_clear(Draft *draft) {
        if (draft->path)
                directory_remove(draft->path);
        free(draft->path);
        closep(&draft->fd);
}

static void clone_clear(Clone *clone) {
        free(clone->source);
        free(clone->person);
        free(clone->target);
        closep(&clone->source_fd);
}

/* The clone has one person, so the source's list of them is dropped. What is said of the keyring must stay. */
static int copy_state(Clone *clone, const Draft *draft, Error *error) {
        _cleanup_close_ int from =
                openat(clone->source_fd, "Local State", O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        _cleanup_json_ json_t *state = json_loadfd(from, JSON_ALLOW_NUL, nullptr) ?: json_object();
        _cleanup_free_ char *path = xasprintf("%s/Local State", draft->path);

        json_object_del(state, "profile");
        return json_save(path, state, error);
}

static int fail_exists(const char *target, Error *error) {
        return error_set(error, ERROR_INVALID_PARAMS,
                         "A profile named \"%s\" exists already. Choose another name, or delete that one first.",
                         basename(target));
}

static int fill_draft(Clone *clone, const Draft *draft, Error *error) {
        if (copy_entry(&clone->copy, clone->source_fd, clone->person, draft->fd, "Default", left_out, error) < 0 ||
            copy_state(clone, draft, error) < 0)
                return -(int) error->code;
        if (!clone->marker.password_store || streq(clone->marker.password_store, PASSWORD_STORE_BASIC))
                clone->marker.password_store =
                        profile_needs_keyring(draft->path) ? keyring_of_desktop() : PASSWORD_STORE_BASIC;
        return marker_write(draft->path, &clone->marker, error);
}

static int make_clone(Worker *worker, Error *error) {
        _cleanup_(draft_clear) Draft draft = { .fd = -1 };
        Clone *clone = worker->userdata;

        if (draft_open(&draft, clone->target, error) < 0 || fill_draft(clone, &draft, error) < 0)
                return -(int) error->code;

        /* Our lock does not keep a person from starting their browser halfway through. */
        _cleanup_close_ int still_free = profile_lock_passive(clone->source, false, error);
        if (still_free < 0)
                return still_free;
        if (syncfs(draft.fd) < 0 || rename(draft.path, clone->target) < 0)
                return errno == ENOTEMPTY || errno == EEXIST ? fail_exists(clone->target, error)
                                                             : file_fail(error, "save", clone->target);
        free(TAKE_PTR(draft.path));
        return 0;
}

static void report_progress(Request *request, Worker *worker) {
        const Clone *clone = worker->userdata;

        request_progress(request, "Copied %" PRIu64 " files, %.1f MB", (uint64_t) clone->copy.n_files,
                         (double) clone->copy.n_bytes / 1e6);
}

static int find_only_source(char **ret, Error *error) {
        _cleanup_(strv_clear) Strv found = {};

        BROWSER_TYPE_FOREACH(type)
                STRV_FOREACH(entry, type->data_dirs) {
                        _cleanup_free_ char *path = browser_data_path(entry);

                        if (family_of_profile(path) == FAMILY_CHROMIUM)
                                strv_take(&found, TAKE_PTR(path));
                }
        if (found.n != 1)
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "Give sourceUserDataDir: the user has %s. list_profiles shows what can be cloned.",
                                 found.n ? "several browsers" : "no browser profile in the usual places");
        *ret = xstrdup(found.items[0]);
        return 0;
}

static int check_source(const Clone *clone, Error *error) {
        struct stat st;

        if (family_of_profile(clone->source) == FAMILY_FIREFOX)
                return error_set(error, ERROR_UNSUPPORTED, "Only the profiles of Chromium browsers can be cloned.");
        if (fstatat(clone->source_fd, clone->person, &st, AT_SYMLINK_NOFOLLOW) < 0)
                return error_set(error, ERROR_PROFILE_NOT_FOUND, "%s holds no profile yet. Use it once, then clone it.",
                                 clone->source);
        if (!S_ISDIR(st.st_mode))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "%s/%s is a link, and a clone follows none. Give the data directory that it leads to.",
                                 clone->source, clone->person);
        return 0;
}

static int check_target(const Clone *clone, Error *error) {
        _cleanup_free_ char *resolved = path_resolve(clone->target);
        struct stat st;

        if (lstat(clone->target, &st) == 0)
                return fail_exists(clone->target, error);
        if (path_is_within(resolved, clone->source))
                return error_set(error, ERROR_INVALID_PARAMS,
                                 "The clone %s would overlap its source %s. Set profilesDir to another directory.",
                                 resolved, clone->source);
        return 0;
}

static int prepare(Clone *clone, const Config *config, const char *source, const char *person, Error *error) {
        _cleanup_free_ char *only = nullptr;

        if ((!source && find_only_source(&only, error) < 0) ||
            profile_find_given(config, "sourceUserDataDir", source ?: only, &clone->source, error) < 0 ||
            check_target(clone, error) < 0)
                return -(int) error->code;

        int r = profile_lock_passive(clone->source, false, error);
        if (r < 0)
                return r;
        clone->source_fd = r;
        if (profile_choose_person(clone->source, person, &clone->person, error) < 0 || check_source(clone, error) < 0 ||
            marker_read(clone->source, &clone->marker, error) < 0)
                return -(int) error->code;
        clone->marker.type = clone->marker.type ?: browser_type_owning(clone->source);
        return 0;
}

int profile_clone(Request *request, const Config *config, const char *name, const char *source, const char *person) {
        _cleanup_(clone_clear) Clone clone = { .source_fd = -1 };
        Worker worker = { .work = make_clone, .tick = report_progress, .userdata = &clone };

        if (profile_named_path(config, name, &clone.target, &request->error) < 0 ||
            prepare(&clone, config, source, person, &request->error) < 0)
                return -(int) request->error.code;

        clone.copy.stop = &worker.stop;
        int r = worker_run(request, &worker, "the profile to be copied");
        if (r < 0)
                return r;
        report_progress(request, &worker);

        json_t *data = request->data;
        json_set_string(data, "name", name);
        json_set_string(data, "userDataDir", clone.target);
        json_set_string(data, "sourceUserDataDir", clone.source);
        json_set_string(data, "sourceProfileDirectory", clone.person);
        json_set_string(data, "browser", clone.marker.type ? clone.marker.type->name : nullptr);
        json_set_string(data, "passwordStore", clone.marker.password_store);
        json_set_integer(data, "files", (json_int_t) clone.copy.n_files);
        json_set_integer(data, "bytes", (json_int_t) clone.copy.n_bytes);
        json_set_integer(data, "linksSkipped", (json_int_t) clone.copy.n_links);
        return 0;
}

/* Where the name is a link, only the link goes. */
static int discard(Worker *worker, Error *error) {
        _cleanup_(draft_clear) Draft draft = { .fd = -1 };
        const char *path = worker->userdata;

        int r = draft_open(&draft, path, error);
        if (r < 0)
                return r;
        if (renameat(AT_FDCWD, path, draft.fd, "profile") < 0 || (errno = -directory_remove(draft.path)) != 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "Cannot delete %s: %m.", path);
        return 0;
}

int profile_delete(Request *request, const Config *config, const char *name) {
        _cleanup_free_ char *path = nullptr, *resolved = nullptr;

        if (profile_named_path(config, name, &path, &request->error) < 0 ||
            profile_find_named(config, name, &resolved, &request->error) < 0)
                return -(int) request->error.code;

        _cleanup_close_ int lock = profile_lock_passive(resolved, true, &request->error);
        if (lock < 0)
                return lock;

        int r = worker_run(request, &(Worker){ .work = discard, .userdata = path }, "the profile to be deleted");
        if (r < 0)
                return r;
        json_set_string(request->data, "deleted", name);
        return 0;
}
