#include "config/link-page.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/memory.h"

int link_page_write(const char *directory, const char *link, char **ret, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/view.html", directory);
        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

        if (fd < 0 || dprintf(fd, "<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=%s\">\n", link) < 0)
                return error_set(error, ERROR_INTERNAL_ERROR, "Cannot write %s: %m.", path);
        *ret = TAKE_PTR(path);
        return 0;
}
