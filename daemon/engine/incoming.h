#pragma once

/* The directory in which a browser writes downloads until they are whole. Instances can share a download directory,
 * so each holds a shared lock, and only one that is alone removes what browsers have left unfinished. */

#include "base/loop.h"
#include "engine/room.h"

typedef struct Engine Engine;

typedef struct Incoming {
        char *path;
        int fd;
        Room room;
        sd_event_source *watch; /* of the room, while downloads are running */
        /* Set by an engine whose protocol can do that. */
        void (*cancel)(Engine *engine, const char *id);
} Incoming;

/* Without a download directory, the path is nullptr. */
Incoming incoming_open(const char *download_dir);
void incoming_close(Incoming *incoming);

/* Removes what a failed download has left: the unfinished file of this name, and Firefox's partial one beside it. */
void incoming_discard(const Incoming *incoming, const char *name);
/* Whether Chromium has made the file of a download. Cancelled sooner, it may make it afterwards, and leave it. */
bool incoming_has_begun(const Incoming *incoming, const char *id);
/* Makes Firefox, which has no command for it, give up the download of this name. It appends to the partial file, and
 * may write no file beyond a size: the file is emptied, and stretched to that size. No other download has that name
 * meanwhile, since Firefox holds it with an empty file and numbers the next. */
void incoming_choke(const Incoming *incoming, const char *name, uint64_t size);
