/* A sparse file of slots, so that its size has a bound. A slot holds the hash of the one id that chose, or SEVERAL. */

#include "task/choices.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define N_SLOTS (1 << 17)
#define NOBODY 0
#define SEVERAL UINT64_MAX

static uint64_t hash_of(const char *id) {
        return hash_bytes(id, strlen(id)) ?: SEVERAL;
}

static off_t offset_of(const char *id) {
        return (off_t) (hash_of(id) % N_SLOTS * sizeof(uint64_t));
}

static int open_slots(const Instance *instance, int flags) {
        _cleanup_free_ char *path = xasprintf("%s/choices", instance->config->runtime_dir);

        return open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
}

static uint64_t read_slot(const Instance *instance, const char *id) {
        _cleanup_close_ int fd = open_slots(instance, O_RDONLY);
        uint64_t slot = NOBODY;

        if (fd < 0)
                return errno == ENOENT ? NOBODY : SEVERAL;
        return pread(fd, &slot, sizeof(slot), offset_of(id)) < 0 ? SEVERAL : slot;
}

void choices_record(Instance *instance, const char *id, bool chose) {
        uint64_t old = read_slot(instance, id), own = hash_of(id);
        uint64_t slot = old != NOBODY && old != own ? (chose ? SEVERAL : old) : (chose ? own : NOBODY);

        if (slot == old)
                return;

        _cleanup_close_ int fd = open_slots(instance, O_WRONLY | O_CREAT);
        if (fd < 0 || pwrite(fd, &slot, sizeof(slot), offset_of(id)) != sizeof(slot))
                instance->choices_lost = true;
}

bool choices_were_made(const Instance *instance, const char *id) {
        uint64_t slot = read_slot(instance, id);

        return instance->choices_lost || slot == SEVERAL || slot == hash_of(id);
}
