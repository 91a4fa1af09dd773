#include "commands/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/worker.h"

#define DIRECTORY_BYTES_MAX ((size_t) 256 << 20)
#define DIRECTORY_FILES_MAX 200
#define CHUNK ((size_t) 8 << 20)

typedef struct Output {
        const char *bytes;
        size_t n;
        int fd;
        const char *directory, *name;
        char *path;
} Output;

static int write_to_descriptor(Worker *worker, Error *error) {
        const Output *output = worker->userdata;

        return write_all(output->fd, output->bytes, output->n) ? 0 : file_fail(error, "write", "the file");
}

/* Names open with the time, so they sort by age. */
static void remove_oldest(const char *directory, const char *kept) {
        _cleanup_close_ int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        _cleanup_free_ struct dirent **entries = nullptr;
        size_t n_files = 0, bytes = 0;

        for (int i = scandirat(fd, ".", &entries, nullptr, alphasort); i-- > 0;) {
                _cleanup_free_ struct dirent *entry = entries[i];
                struct stat st;

                if (fstatat(fd, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(st.st_mode))
                        continue;
                bytes += st.st_size;
                if ((++n_files > DIRECTORY_FILES_MAX || bytes > DIRECTORY_BYTES_MAX) && !streq(entry->d_name, kept))
                        unlinkat(fd, entry->d_name, 0);
        }
}

static char *timed_path(const char *directory, const char *name) {
        struct timespec time;
        struct tm parts;
        char stamp[32];

        clock_gettime(CLOCK_REALTIME, &time);
        strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", gmtime_r(&time.tv_sec, &parts));
        return xasprintf("%s/%s.%09ld-%s", directory, stamp, time.tv_nsec, name);
}

static int write_to_directory(Worker *worker, Error *error) {
        Output *output = worker->userdata;

        int r = directory_make(output->directory, error);
        if (r < 0)
                return r;
        output->path = timed_path(output->directory, output->name);

        _cleanup_close_ int fd = open(output->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0)
                return file_fail(error, "create", output->path);
        if (!write_all(fd, output->bytes, output->n)) {
                r = file_fail(error, "write", output->path);
                unlink(output->path);
                return r;
        }
        remove_oldest(output->directory, basename(output->path));
        return 0;
}

static int given_descriptor(Request *request) {
        return request_descriptor(request, json_get_integer(request->params, "fd"));
}

int output_check(Request *request) {
        struct stat st;

        /* A pipe that nobody reads would hold the thread for ever. */
        if (json_object_get(request->params, "fd") &&
            (fstat(given_descriptor(request), &st) < 0 || !S_ISREG(st.st_mode)))
                return request_fail(request, ERROR_INVALID_PARAMS,
                                    "fd must be the descriptor of a regular file, handed over with the call.");
        return 0;
}

int output_save(Request *request, const Config *config, const char *name, const char *bytes, size_t n) {
        _cleanup_free_ char *directory = xasprintf("%s/files", config->cache_dir);
        const json_t *given = json_object_get(request->params, "fd");
        Output output = { bytes, n, given_descriptor(request), directory, name, nullptr };

        int r = output_check(request);
        if (r < 0)
                return r;
        if (n > DIRECTORY_BYTES_MAX)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "The file would exceed %zu MiB. Ask for less.",
                                    DIRECTORY_BYTES_MAX >> 20);

        Worker worker = { .work = given ? write_to_descriptor : write_to_directory, .userdata = &output };
        r = worker_run(request, &worker, "the file to be written");
        _cleanup_free_ char *path = output.path;
        if (r < 0)
                return r;
        json_set_string(request->data, "path", path);
        json_set_integer(request->data, "bytes", (json_int_t) n);
        return 0;
}

static int copy_to_descriptor(Worker *worker, Error *error) {
        const Output *output = worker->userdata;
        _cleanup_close_ int fd = open(output->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY | O_NONBLOCK);
        ssize_t n = 1;

        if (fd < 0)
                return file_fail(error, "read", output->name);
        while (n > 0 && !worker->stop)
                n = sendfile(output->fd, fd, nullptr, CHUNK);
        if (n > 0)
                return error_set(error, ERROR_CANCELLED, "The copy was stopped.");
        return n < 0 ? file_fail(error, "copy", output->name) : 0;
}

int output_copy(Request *request, const char *path) {
        Output output = { .fd = given_descriptor(request), .name = path };

        return worker_run(request, &(Worker){ .work = copy_to_descriptor, .userdata = &output },
                          "the file to be copied");
}
