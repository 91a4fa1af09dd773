#include "browser/session-store.h"

#include <endian.h>
#include <fcntl.h>
#include <lz4.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"
#include "base/strv.h"

#define CLEAN "sessionstore.jsonlz4"
#define BACKUPS "sessionstore-backups"
#define MAGIC "mozLz40"
#define SIZE_MAX_BYTES (256 * 1024 * 1024)

/* An LZ4 block of JSON follows. */
typedef struct Header {
        char magic[sizeof(MAGIC)];
        uint32_t size; /* once unpacked; little-endian */
} Header;

static json_t *read_store(const char *directory, const char *name) {
        _cleanup_free_ char *path = xasprintf("%s/%s", directory, name);
        _cleanup_close_ int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        Header header;
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0 || read(fd, &header, sizeof(header)) != sizeof(header) ||
            memcmp(header.magic, MAGIC, sizeof(MAGIC)) != 0 || MAX(st.st_size, le32toh(header.size)) > SIZE_MAX_BYTES)
                return NULL;

        int size = (int) le32toh(header.size);
        _cleanup_free_ char *packed = xmalloc(st.st_size), *text = xmalloc(size + 1);
        ssize_t n = read(fd, packed, st.st_size);
        if (n < 0 || LZ4_decompress_safe(packed, text, (int) n, size) != size)
                return NULL;
        return json_parse_repairing(text, size, &(json_error_t){});
}

static int write_store(const char *directory, const json_t *store, Error *error) {
        _cleanup_free_ char *path = xasprintf("%s/" CLEAN, directory);
        _cleanup_(text_clear) Text text = {};

        text_add_json(&text, store);

        Header header = { MAGIC, htole32(text.length) };
        int room = LZ4_compressBound((int) text.length);
        _cleanup_free_ char *file = xmalloc(sizeof(header) + room);
        int n = LZ4_compress_default(text.data, file + sizeof(header), (int) text.length, room);

        memcpy(file, &header, sizeof(header));
        return file_save(path, file, sizeof(header) + n, error);
}

int session_store_keep_cookies(const char *profile_dir, Error *error) {
        _cleanup_free_ char *backups = xasprintf("%s/" BACKUPS, profile_dir);
        _cleanup_json_ json_t *old = NULL;

        /* In the order in which Firefox tries them. */
        STRV_FOREACH(name,
                     STRV(CLEAN, BACKUPS "/recovery.jsonlz4", BACKUPS "/recovery.baklz4", BACKUPS "/previous.jsonlz4"))
                old = old ?: read_store(profile_dir, name);
        if (!old)
                return 0;

        _cleanup_json_ json_t *store = json_pack("{s[si] s[{s[{s[]}]}] sO*}", "version", "sessionrestore", 1, "windows",
                                                 "tabs", "entries", "cookies", json_object_get(old, "cookies"));
        int r = write_store(profile_dir, store, error);
        if (r >= 0)
                directory_remove(backups);
        return r;
}
