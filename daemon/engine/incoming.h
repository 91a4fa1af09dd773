#pragma once

/* The directory in which a browser writes downloads until they are whole. Instances can share a download directory,
 * so each holds a shared lock, and only one that is alone removes what browsers have left unfinished. */

typedef struct Incoming {
        char *path;
        int fd;
} Incoming;

/* Without a download directory, the path is NULL. */
Incoming incoming_open(const char *download_dir);
void incoming_close(Incoming *incoming);

/* Removes what a failed download has left: the unfinished file of this name, and Firefox's partial one beside it. */
void incoming_discard(const Incoming *incoming, const char *name);
