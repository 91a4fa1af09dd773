#include "fuzz.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/log.h"

uint64_t fuzz_time;
static char *scratch;

int __wrap_clock_gettime(clockid_t clock, struct timespec *ret);
int __wrap_clock_gettime(clockid_t clock, struct timespec *ret) {
        *ret = (struct timespec){ (time_t) (fuzz_time / SEC), (long) (fuzz_time % SEC * 1000) };
        return 0;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
        json_object_seed(1);
        setenv("BROWSERUSE_LOG_LEVEL", "error", false);
        log_open(0);
        fuzz_set_up();
        return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_free_ char *input = memcpy(xcalloc(size + 1, 1), data, size);

        fuzz_time = 1000 * SEC;
        fuzz_one(input, size);
        return 0;
}

void fuzz_fail(const char *file, int line, const char *condition) {
        fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
        abort();
}

/* The judges use nothing of what they judge, and their branches are no news to the fuzzer. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("coverage"))), apply_to = function)
#endif

bool text_is_clean(const char *text) {
        _cleanup_json_ json_t *string = json_string(text);

        if (!string)
                return false;
        for (const unsigned char *p = (const unsigned char *) text; *p; p++) {
                const unsigned char *last = *p == 0xef ? p + 1 : *p >= 0xf0 && (p[1] & 0xf) == 0xf ? p + 2 : nullptr;

                if (last && last[0] == 0xbf && last[1] >= 0xbe) /* the last two of a plane */
                        return false;
                if (*p == 0xef && p[1] == 0xb7 && p[2] >= 0x90 && p[2] <= 0xaf) /* U+FDD0 to U+FDEF */
                        return false;
        }
        return true;
}

bool json_is_clean(const json_t *value) {
        const char *key, *text = json_string_value(value);
        json_t *member;

        JSON_FOREACH(item, (json_t *) value)
                if (!json_is_clean(item))
                        return false;
        json_object_foreach((json_t *) value, key, member)
                if (!text_is_clean(key) || !json_is_clean(member))
                        return false;
        return !text || (strlen(text) == json_string_length(value) && text_is_clean(text));
}

bool text_is_one_line(const char *text) {
        if (!text_is_clean(text))
                return false;
        for (const unsigned char *p = (const unsigned char *) text; *p; p++)
                if (*p < ' ' || *p == 0x7f || (*p == 0xc2 && p[1] < 0xa0) ||
                    (*p == 0xe2 && p[1] == 0x80 && (p[2] | 1) == 0xa9))
                        return false;
        return true;
}

#ifdef __clang__
#pragma clang attribute pop
#endif

void require_explained(int r, const Error *error) {
        if (r >= 0)
                return;
        require(r == -(int) error->code);
        require(!isempty(error->message) && text_is_one_line(error->message));
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *where) {
        return remove(path);
}

static void remove_scratch() {
        nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_directory() {
        char name[] = "/tmp/browseruse-fuzz-XXXXXX";

        if (!scratch) {
                require(mkdtemp(name));
                scratch = realpath(name, nullptr);
                atexit(remove_scratch);
        }
        return scratch;
}

char *scratch_write(const char *name, const char *bytes, size_t n) {
        char *path = xasprintf("%s/%s", scratch_directory(), name);

        for (char *slash = path + strlen(scratch); (slash = strchr(slash + 1, '/')); *slash = '/') {
                *slash = '\0';
                mkdir(path, 0700);
        }
        remove(path); /* a file that is overwritten is flushed to disk */

        FILE *file = fopen(path, "we");
        require(file && fwrite(bytes, 1, n, file) == n && fclose(file) == 0);
        return path;
}
