#include "client/view.h"

#include <fcntl.h>
#include <stdio.h>

#include "client/program.h"
#include "config/runtime.h"

/* Every user can read a command line, so the browser is given a private file that leads on to the link. */
static int open_by_file(Client *client, const char *link) {
        _cleanup_free_ char *directory = NULL;

        int r = runtime_directory(client->port, false, &directory, &client->error);
        if (r < 0)
                return r;

        _cleanup_free_ char *path = xasprintf("%s/view.html", directory);
        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (fd < 0 || dprintf(fd, "<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=%s\">\n", link) < 0)
                return client_fail(client, ERROR_INTERNAL_ERROR, "Cannot write %s: %m.", path);
        return program_detach(client, STRV("xdg-open", path), "/dev/null", &(pid_t){ 0 });
}

void view_open(Client *client, const char *link) {
        if (client->host)
                fprintf(stderr, "Forward the port, then open this link in a browser: ssh -L %u:127.0.0.1:%u %s\n",
                        client->port, client->port, client->host);
        else if (isempty(getenv("DISPLAY")) && isempty(getenv("WAYLAND_DISPLAY")))
                fprintf(stderr, "Open this link in a browser. From another machine: ssh -L %u:127.0.0.1:%u HOST\n",
                        client->port, client->port);
        else if (open_by_file(client, link) < 0)
                fprintf(stderr, "%s Open this link in a browser.\n", client->error.message);
}
