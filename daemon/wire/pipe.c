#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "wire/transport.h"

#define READ_SIZE ((size_t) 64 * 1024)
#define PIPE_SIZE (1024 * 1024)

typedef struct Pipe {
        Wire wire;
        int read_fd, write_fd;
        sd_event_source *readable, *writable, *flush;
        Text in, out;
        size_t n_written;
        bool skipping; /* the rest of a message that is too large */
} Pipe;

static void pipe_stop(Pipe *pipe) {
        pipe->readable = sd_event_source_disable_unref(pipe->readable);
        pipe->writable = sd_event_source_disable_unref(pipe->writable);
        pipe->flush = sd_event_source_disable_unref(pipe->flush);
}

/* A failure shows on the reading side, after whatever the browser still had to say. */
static void pipe_write(Pipe *pipe) {
        ssize_t n = write(pipe->write_fd, pipe->out.data + pipe->n_written, pipe->out.length - pipe->n_written);

        pipe->n_written += MAX(n, 0);
        if (pipe->n_written == pipe->out.length || (n < 0 && errno != EAGAIN)) {
                text_clear(&pipe->out);
                pipe->n_written = 0;
        }
        pipe->wire.backlog = pipe->out.length - pipe->n_written;
        sd_event_source_set_enabled(pipe->writable, pipe->out.length > 0 ? SD_EVENT_ON : SD_EVENT_OFF);
}

static int on_flush(sd_event_source *source, void *pipe) {
        pipe_write(pipe);
        return 0;
}

static int on_writable(sd_event_source *source, int fd, uint32_t events, void *pipe) {
        pipe_write(pipe);
        return 0;
}

static void deliver(Pipe *pipe, size_t n_new) {
        char *start = pipe->in.data, *search = start + pipe->in.length, *end = search + n_new;

        for (char *nul; (nul = memchr(search, '\0', end - search)); start = search = nul + 1)
                if (!TAKE(pipe->skipping, false))
                        wire_receive(&pipe->wire, start, nul - start);
        if ((size_t) (end - start) > WIRE_MESSAGE_MAX) {
                wire_reject(&pipe->wire, start, end - start);
                pipe->skipping = true;
        }

        pipe->in.length = pipe->skipping ? 0 : end - start;
        if (pipe->in.length == 0 && pipe->in.capacity > 2 * READ_SIZE)
                text_clear(&pipe->in);
        else if (start != pipe->in.data)
                memmove(pipe->in.data, start, pipe->in.length);
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Pipe *pipe = userdata;
        size_t room = MAX(READ_SIZE, MIN(pipe->in.length, PIPE_SIZE));
        ssize_t n = read(fd, text_reserve(&pipe->in, room), room);

        if (n < 0 && errno == EAGAIN)
                return 0;
        pipe->wire.n_silent_ticks = 0;
        if (n > 0)
                deliver(pipe, n);
        else {
                pipe_stop(pipe);
                wire_lost(&pipe->wire);
        }
        return 0;
}

static void pipe_send(Wire *wire, const json_t *message) {
        Pipe *pipe = (Pipe *) wire;

        text_add_json(&pipe->out, message);
        text_add_bytes(&pipe->out, "", 1);
        wire->backlog = pipe->out.length - pipe->n_written;
        sd_event_source_set_enabled(pipe->flush, SD_EVENT_ONESHOT);
}

static void pipe_free(Wire *wire) {
        Pipe *pipe = (Pipe *) wire;

        if (pipe->writable && pipe->out.length > 0)
                pipe_write(pipe);
        pipe_stop(pipe);
        closep(&pipe->read_fd);
        closep(&pipe->write_fd);
        text_clear(&pipe->in);
        text_clear(&pipe->out);
        free(pipe);
}

Wire *wire_new_pipe(int read_fd, int write_fd) {
        static const Transport transport = { .send = pipe_send, .free = pipe_free };
        Pipe *pipe = NEW(Pipe);

        wire_init(&pipe->wire, &transport);
        pipe->read_fd = read_fd;
        pipe->write_fd = write_fd;
        fcntl(read_fd, F_SETFL, O_NONBLOCK);
        fcntl(write_fd, F_SETFL, O_NONBLOCK);
        fcntl(read_fd, F_SETPIPE_SZ, PIPE_SIZE); /* fewer wake-ups for a large snapshot */

        if (sd_event_add_io(loop_event(), &pipe->readable, read_fd, EPOLLIN, on_readable, pipe) < 0 ||
            sd_event_add_io(loop_event(), &pipe->writable, write_fd, EPOLLOUT, on_writable, pipe) < 0 ||
            sd_event_add_defer(loop_event(), &pipe->flush, on_flush, pipe) < 0) {
                pipe_stop(pipe);
                wire_lost(&pipe->wire);
        }
        return &pipe->wire;
}
