/* Debian's libwebsockets can neither use sd-event nor hand out its descriptors, so the nesting is the other way
 * round: the epoll descriptor of sd-event is one of those that libwebsockets sleeps on. */

#include "base/loop.h"

#include <fcntl.h>
#include <libwebsockets.h>
#include <malloc.h>

#include "base/fiber.h"
#include "base/log.h"

static sd_event *event;
static sd_event_source *trim_timer;
static struct lws_context *context;

int loop_open() {
        return sd_event_default(&event);
}

void loop_close() {
        if (context)
                lws_context_destroy(TAKE_PTR(context));
        trim_timer = sd_event_source_unref(trim_timer);
        event = sd_event_unref(event);
}

sd_event *loop_event() {
        return event;
}

static int on_trim(sd_event_source *source, uint64_t time, void *userdata) {
        trim_timer = sd_event_source_unref(trim_timer);
        malloc_trim(0);
        return 0;
}

void loop_trim_soon() {
        if (!trim_timer)
                sd_event_add_time_relative(event, &trim_timer, CLOCK_MONOTONIC, SEC, 0, on_trim, nullptr);
}

static int ignore(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length) {
        return 0;
}

static void log_line(int level, const char *line) {
        log_debug("libwebsockets: %.*s", (int) strcspn(line, "\n"), line);
}

struct lws_context *loop_websockets() {
        static const struct lws_protocols protocols[] = { { .name = "sd-event", .callback = ignore }, {} };
        struct lws_context_creation_info info = {
                .port = CONTEXT_PORT_NO_LISTEN,
                .protocols = protocols,
                .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT,
                .pt_serv_buf_size = 64 * 1024,
                .max_http_header_data = 32 * 1024, /* a browser sends the cookies of all that runs on localhost */
                .fd_limit_per_thread = 1024,
                .gid = -1,
                .uid = -1,
        };

        if (context)
                return context;
        lws_set_log_level(LLL_ERR | LLL_WARN, log_line);
        context = lws_create_context(&info);
        info.options = 0; /* a vhost with TLS would read all certificates */

        struct lws_vhost *vhost = context ? lws_create_vhost(context, &info) : nullptr;
        lws_sock_file_fd_type fd = { .filefd = fcntl(sd_event_get_fd(event), F_DUPFD_CLOEXEC, 3) };
        if (!vhost || !lws_adopt_descriptor_vhost(vhost, LWS_ADOPT_RAW_FILE_DESC, fd, protocols[0].name, nullptr)) {
                log_error("Cannot set up libwebsockets.");
                abort();
        }
        return context;
}

static int turn() {
        int r = sd_event_prepare(event);

        if (context)
                lws_service(context, r == 0 && !fibers_ready() ? 0 : -1);
        if (r == 0)
                r = sd_event_wait(event, context || fibers_ready() ? 0 : FOREVER);
        return r > 0 ? sd_event_dispatch(event) : r;
}

int loop_run() {
        int code = 0;

        while (sd_event_get_state(event) != SD_EVENT_FINISHED) {
                fibers_run();

                int r = turn();
                if (r < 0)
                        return r;
        }
        sd_event_get_exit_code(event, &code);
        return code;
}
