#include "task/present.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "browser/display.h"
#include "config/link-page.h"
#include "task/ticket.h"

/* The program is no child of ours once setsid has returned. */
static int run_detached(const char *const *argv, Error *error) {
        posix_spawnattr_t attributes;
        sigset_t none, all;
        pid_t pid;

        sigemptyset(&none);
        sigfillset(&all);
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setsigdefault(&attributes, &all);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

        int r = posix_spawnp(&pid, argv[0], nullptr, &attributes, (char *const *) argv, environ);
        posix_spawnattr_destroy(&attributes);
        if (r != 0)
                return error_set(error, ERROR_UNSUPPORTED, "Cannot run %s: %s.", argv[0], strerror(r));
        waitpid(pid, nullptr, 0);
        return 0;
}

/* The person's browser must not share the unit's limits or its end, so it gets a unit of its own. */
static int open_viewer(Task *task, Error *error) {
        _cleanup_free_ char *link = nullptr, *path = nullptr;

        int r = ticket_make_link(task->instance, task->id, &link, error);
        if (r >= 0)
                r = link_page_write(task->instance->config->runtime_dir, link, &path, error);
        if (r < 0)
                return r;
        if (!display_is_under_manager())
                return run_detached(STRV("setsid", "--fork", "xdg-open", path), error);
        return run_detached(STRV("setsid", "--fork", "systemd-run", "--user", "--quiet", "--collect",
                                 "--property=ExitType=cgroup", "xdg-open", path),
                            error);
}

/* Of a browser at an endpoint it is not known where it is shown, if at all. */
bool task_has_window(const Task *task) {
        const Browser *browser = task->instance->browser;

        return browser && !browser->plan.headless && !browser->plan.endpoint;
}

/* Firefox runs with a focus of its own, apart from the desktop's, and so never raises a window. */
bool task_can_be_raised(const Task *task) {
        return task_has_window(task) && task->instance->browser->plan.type->family != FAMILY_FIREFOX;
}

int task_present(Task *task, Error *error) {
        if (task->ended.code || !task->tabs)
                return 0;
        if (!task_can_be_raised(task))
                return open_viewer(task, error);

        const Tab *current = task->tabs->current;
        const Tab *tab = current && current->surface->engine ? current : TAILQ_FIRST(&task->tabs->tabs);
        if (tab)
                future_unref(tab_ops(tab)->activate_tab(tab->surface));
        return 0;
}
