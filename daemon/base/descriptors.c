/* Apart from request.c, so that the client can use it without linking the loop. */

#include "base/request.h"

void descriptors_clear(Descriptors *descriptors) {
        for (size_t i = 0; i < descriptors->n; i++)
                closep(&descriptors->fds[i]);
        free(descriptors->fds);
        *descriptors = (Descriptors){};
}
