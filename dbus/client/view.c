#include "client/view.h"

#include <stdio.h>

#include "client/program.h"
#include "config/link-page.h"
#include "config/runtime.h"

static int open_by_file(Client *client, const char *link) {
        _cleanup_free_ char *directory = nullptr, *path = nullptr;

        int r = runtime_directory(client->port, false, &directory, &client->error);
        if (r >= 0)
                r = link_page_write(directory, link, &path, &client->error);
        return r < 0 ? r : program_detach(client, STRV("xdg-open", path), "/dev/null", &(pid_t){ 0 });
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
