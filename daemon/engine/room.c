#include "engine/room.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/files.h"

static Room count(const char *path) {
        _cleanup_(closedirp) DIR *directory = opendir(path);
        Room room = {};
        struct stat st;

        for (const struct dirent *entry; directory && room.n_files < ROOM_FILES_MAX && (entry = readdir(directory));)
                if (fstatat(dirfd(directory), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(st.st_mode)) {
                        room.bytes += st.st_size;
                        room.n_files++;
                }
        return room;
}

static struct timespec last_change(const char *directory) {
        struct stat st;

        return stat(directory, &st) == 0 ? st.st_mtim : (struct timespec){};
}

void room_update(Room *room, const char *directory) {
        struct timespec changed = last_change(directory);

        if (changed.tv_sec != room->changed.tv_sec || changed.tv_nsec != room->changed.tv_nsec) {
                *room = count(directory);
                room->changed = changed;
        }
}

const char *room_find_lack(Room *room, const char *directory, const char *incoming) {
        room_update(room, directory);
        if (room->n_files >= ROOM_FILES_MAX || (room->bytes + count(incoming).bytes) >> 30 >= ROOM_GIB_MAX)
                return "directory";
        return disk_can_spare(directory, 0) ? nullptr : "disk";
}

void room_add(Room *room, const char *directory, uint64_t bytes) {
        *room = (Room){ room->bytes + bytes, room->n_files + 1, last_change(directory) };
}
