#include "browser/session-store.h"

#include <endian.h>
#include <fcntl.h>
#include <lz4.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/json.h"
#include "base/strv.h"

#define CLEAN "sessionstore.jsonlz4"
#define BACKUPS "sessionstore-backups"
/* Firefox removes that whole directory when it is told to forget the session. */
#define OURS BACKUPS "/browseruse.jsonlz4"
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
                return nullptr;

        int size = (int) le32toh(header.size);
        _cleanup_free_ char *packed = xmalloc(st.st_size), *text = xmalloc(size + 1);
        ssize_t n = read(fd, packed, st.st_size);
        if (n < 0 || LZ4_decompress_safe(packed, text, (int) n, size) != size)
                return nullptr;
        return json_parse_repairing(text, size, &(json_error_t){});
}

static Text pack_store(const json_t *store) {
        _cleanup_(text_clear) Text text = {};
        Text file = {};

        text_add_json(&text, store);

        int room = LZ4_compressBound((int) text.length);
        _cleanup_free_ char *packed = xmalloc(room);

        text_add_bytes(&file, (const char *) &(Header){ MAGIC, htole32(text.length) }, sizeof(Header));
        text_add_bytes(&file, packed, LZ4_compress_default(text.data, packed, (int) text.length, room));
        return file;
}

static json_t *stored_cookie(const json_t *cookie) {
        enum {
                SCHEME_HTTP = 1,
                SCHEME_HTTPS = 2,
                SAME_SITE_UNSET = 256
        };
        int same_site = strv_index(STRV("none", "lax", "strict"), json_get_string(cookie, "sameSite"));
        bool secure = json_get_bool(cookie, "secure");

        return json_pack("{ss ss ss ss sb sb si si}", "host", json_get_text(cookie, "domain"), "path",
                         json_get_text(cookie, "path"), "name", json_get_text(cookie, "name"), "value",
                         json_get_text(json_object_get(cookie, "value"), "value"), "secure", secure, "httponly",
                         json_get_bool(cookie, "httpOnly"), "sameSite", same_site < 0 ? SAME_SITE_UNSET : same_site,
                         "schemeMap", secure ? SCHEME_HTTPS : SCHEME_HTTP | SCHEME_HTTPS);
}

int session_store_back_up(const char *profile_dir, json_t *cookies, Error *error) {
        _cleanup_free_ char *backups = xasprintf("%s/" BACKUPS, profile_dir);
        _cleanup_free_ char *path = xasprintf("%s/" OURS, profile_dir);
        _cleanup_json_ json_t *store =
                json_pack("{s{sI} s[]}", "session", "lastUpdate", (json_int_t) (wall_clock() / MSEC), "cookies");

        JSON_FOREACH(cookie, cookies)
                if (!json_object_get(cookie, "expiry"))
                        json_array_append_new(json_object_get(store, "cookies"), stored_cookie(cookie));

        _cleanup_(text_clear) Text file = pack_store(store);
        int r = directory_make(backups, error);
        return r < 0 ? r : file_save_unsynced(path, file.data, file.length, error);
}

static json_int_t time_of(const json_t *store) {
        return json_get_integer(json_object_get(store, "session"), "lastUpdate");
}

/* Our copy has none of a partition or a container. */
static bool is_set_apart(const json_t *cookie) {
        const json_t *attributes = json_object_get(cookie, "originAttributes");

        return json_get_text(attributes, "partitionKey")[0] || json_get_integer(attributes, "userContextId") != 0;
}

/* nullptr if the profile has had no session. */
static json_t *latest_cookies(const char *profile_dir) {
        _cleanup_json_ json_t *theirs = nullptr, *ours = read_store(profile_dir, OURS);

        /* In the order in which Firefox tries them. */
        STRV_FOREACH(name,
                     STRV(CLEAN, BACKUPS "/recovery.jsonlz4", BACKUPS "/recovery.baklz4", BACKUPS "/previous.jsonlz4"))
                theirs = theirs ?: read_store(profile_dir, name);
        if (time_of(ours) <= time_of(theirs))
                return theirs ? json_incref(json_object_get(theirs, "cookies")) ?: json_array() : nullptr;

        json_t *cookies = json_incref(json_object_get(ours, "cookies"));
        JSON_FOREACH(cookie, json_object_get(theirs, "cookies"))
                if (is_set_apart(cookie))
                        json_array_append(cookies, cookie);
        return cookies;
}

int session_store_keep_cookies(const char *profile_dir, Error *error) {
        _cleanup_free_ char *backups = xasprintf("%s/" BACKUPS, profile_dir);
        _cleanup_free_ char *path = xasprintf("%s/" CLEAN, profile_dir);
        json_t *cookies = latest_cookies(profile_dir);

        if (!cookies)
                return 0;

        _cleanup_json_ json_t *store = json_pack("{s[si] s[{s[{s[]}]}] so}", "version", "sessionrestore", 1, "windows",
                                                 "tabs", "entries", "cookies", cookies);
        _cleanup_(text_clear) Text file = pack_store(store);
        int r = file_save(path, file.data, file.length, error);
        if (r >= 0)
                directory_remove(backups);
        return r;
}
