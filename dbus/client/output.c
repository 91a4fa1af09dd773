#include "client/output.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/mman.h>
#include <unistd.h>

static int copy_out(Client *client, int from, const char *path) {
        _cleanup_close_ int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC, 0600);
        char buffer[1 << 16];
        ssize_t n = to < 0 ? -1 : 1;

        for (off_t offset = 0; n > 0; offset += n)
                if ((n = pread(from, buffer, sizeof(buffer), offset)) > 0)
                        n = write(to, buffer, n);
        return n < 0 ? client_fail(client, ERROR_ACTION_FAILED, "Cannot write %s: %m.", path) : 0;
}

static void report_path(const char *path, char **reply) {
        _cleanup_json_ json_t *envelope = json_loads(*reply, 0, nullptr);

        json_set_string(json_object_get(envelope, "data"), "path", path);
        free(*reply);
        *reply = json_dumps(envelope, JSON_COMPACT);
}

static int offer(Client *client, json_t *params, int fd) {
        json_set_integer(params, "fd", (json_int_t) client->n_files);
        *ARRAY_APPEND(client->files, client->n_files) = fd;
        return fd;
}

int output_offer(Client *client, json_t *params) {
        int fd = memfd_create("output", MFD_CLOEXEC);

        return fd < 0 ? client_fail(client, ERROR_INTERNAL_ERROR, "Cannot create a file in memory: %m.")
                      : offer(client, params, fd);
}

/* A download can be larger than the memory, but not every directory takes a file without a name. */
static int offer_beside(Client *client, json_t *params, const char *path) {
        _cleanup_free_ char *copy = xstrdup(path);
        int fd = open(dirname(copy), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

        return fd < 0 ? output_offer(client, params) : offer(client, params, fd);
}

int output_call(Client *client, const char *method, json_t *params, const char *path, char **reply) {
        int fd = streq(method, "downloads") ? offer_beside(client, params, path) : output_offer(client, params);
        if (fd < 0)
                return fd;

        int r = client_call(client, method, params, reply);
        if (r < 0 || !reply_is_ok(*reply))
                return r;
        report_path(path, reply);
        return copy_out(client, fd, path);
}
