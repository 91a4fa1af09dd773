#include "base/worker.h"

#include <pthread.h>
#include <sys/eventfd.h>

#include "base/loop.h"

#define TICK (250 * MSEC)

typedef struct Job {
        Worker *worker;
        Error error;
        int fd;
        bool done;
        Condition changed;
} Job;

static void *thread_main(void *userdata) {
        Job *job = userdata;

        job->worker->work(job->worker, &job->error);
        eventfd_write(job->fd, 1);
        return nullptr;
}

static int on_done(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        Job *job = userdata;

        job->done = true;
        condition_signal(&job->changed);
        return sd_event_source_set_enabled(source, SD_EVENT_OFF);
}

static int follow(Request *request, Job *job, const char *what) {
        while (!job->done) {
                int r = request_wait(request, &job->changed, now() + TICK, what);
                if (r < 0)
                        return r;
                if (!job->done && job->worker->tick)
                        job->worker->tick(request, job->worker);
        }
        return 0;
}

int worker_run(Request *request, Worker *worker, const char *what) {
        _cleanup_close_ int fd = eventfd(0, EFD_CLOEXEC);
        _cleanup_(sd_event_source_disable_unrefp) sd_event_source *source = nullptr;
        Job job = { .worker = worker, .fd = fd };
        pthread_t thread;

        if (fd < 0 || sd_event_add_io(loop_event(), &source, fd, EPOLLIN, on_done, &job) < 0 ||
            pthread_create(&thread, nullptr, thread_main, &job) != 0)
                return request_fail(request, ERROR_LIMIT_EXCEEDED, "Cannot start a thread for %s.", what);

        int r = follow(request, &job, what);
        worker->stop = true;
        while (!job.done)
                condition_wait(&job.changed, FOREVER);
        pthread_join(thread, nullptr);

        /* Work that finished in spite of the stop has happened, and the caller must hear so. */
        if (!job.error.code) {
                error_clear(&request->error);
                return 0;
        }
        if (r >= 0)
                r = request_fail(request, job.error.code, "%s", job.error.message);
        error_clear(&job.error);
        return r;
}
