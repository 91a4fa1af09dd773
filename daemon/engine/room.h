#pragma once

/* Whether there is room for downloads. A completed one is never removed, so the limits hold back new ones. */

#include <stdint.h>
#include <time.h>

#define ROOM_GIB_MAX 256
#define ROOM_FILES_MAX 100'000

/* The files directly in the download directory, which are counted anew only when somebody else has changed it. Zeroed,
 * it is ready for use. */
typedef struct Room {
        uint64_t bytes, n_files;
        struct timespec changed;
} Room;

void room_update(Room *room, const char *directory);
/* Returns "directory" or "disk" for what is full, or nullptr. Unfinished downloads count. */
const char *room_find_lack(Room *room, const char *directory, const char *incoming);
/* For a file that has been moved into the directory, just after room_update(). */
void room_add(Room *room, const char *directory, uint64_t bytes);
