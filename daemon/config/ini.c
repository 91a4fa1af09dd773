#include "config/ini.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>

#include "base/text.h"

#define LINE_BYTES_MAX 65536
#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct Reader {
        const char *path;
        FILE *file;
        int line;
        IniHandler handler;
        void *userdata;
        Error *error;
        int result;
} Reader;

/* inih drops what follows a section's name without a word. With bare CRs for line ends, that is the whole file. */
static const char *find_fault(const char *line, FILE *file) {
        const char *start = line + strspn(line, " \t" UTF8_BOM),
                   *close = start[0] == '[' ? strchr(start, ']') : nullptr;
        const char *cr = strchr(line, '\r');

        if (!strchr(line, '\n') && !feof(file))
                return "The line is not UTF-8 text, or is longer than 65536 bytes.";
        if (cr && cr[strspn(cr, "\r\n")])
                return "Lines end with a bare CR. Save the file with LF or CRLF.";
        if (close && !strchr(";#\r\n", close[1 + strspn(close + 1, " \t")]))
                return "A section's name must be alone on its line.";
        return nullptr;
}

static char *next_line(char *buffer, int size, void *stream) {
        Reader *reader = stream;

        if (!fgets(buffer, size, reader->file)) {
                if (ferror(reader->file))
                        reader->result = error_set(reader->error, ERROR_INVALID_PARAMS, "Cannot read the file: %m.");
                return nullptr;
        }
        reader->line++;
        /* They come along when settings are copied from a web page, and cannot be seen. */
        for (char *space = buffer; (space = strstr(space, NO_BREAK_SPACE));) {
                *space++ = ' ';
                memmove(space, space + 1, strlen(space));
        }

        const char *fault = find_fault(buffer, reader->file);
        if (fault)
                reader->result = error_set(reader->error, ERROR_INVALID_PARAMS, "%s", fault);
        return fault ? nullptr : buffer;
}

/* Returns the closing quote, or the opening one if that is a mere apostrophe. */
static const char *skip_quoted(const char *open) {
        for (const char *c = open + 1; *c; c++) {
                if (*c == *open)
                        return c;
                c += *open == '"' && c[0] == '\\' && c[1];
        }
        return open;
}

/* inih would also see a comment within quotes, as in --user-agent="A ; B". */
static char *strip_comment(const char *value) {
        const char *end;

        for (end = value; *end; end++) {
                if (strchr(";#", *end) && (end == value || isspace((unsigned char) end[-1])))
                        break;
                if (strchr("\"'", *end) && (end == value || strchr(" \t=,", end[-1])))
                        end = skip_quoted(end);
        }
        while (end > value && isspace((unsigned char) end[-1]))
                end--;
        return xstrndup(value, end - value);
}

static int on_entry(void *userdata, const char *section, const char *name, const char *value) {
        Reader *reader = userdata;
        _cleanup_free_ char *bare = strip_comment(value), *origin = xasprintf("%s:%d", reader->path, reader->line);

        reader->result = reader->handler(reader->userdata, &(IniEntry){ section, name, bare, origin }, reader->error);
        return reader->result >= 0;
}

int ini_read(const char *path, IniHandler handler, void *userdata, Error *error) {
        Reader reader = { path, fopen(path, "re"), .handler = handler, .userdata = userdata, .error = error };

        if (!reader.file)
                return errno == ENOENT || errno == ENOTDIR
                               ? 0
                               : error_set(error, ERROR_INVALID_PARAMS, "Cannot read %s: %m.", path);

        ini_allow_multiline = ini_allow_inline_comments = ini_use_stack = false;
        ini_stop_on_first_error = true;
        ini_initial_alloc = ini_max_line = LINE_BYTES_MAX + 3;

        int bad_line = ini_parse_stream(next_line, &reader, on_entry, &reader);
        fclose(reader.file);
        if (reader.result >= 0 && bad_line == 0)
                return 1;
        return error_set(error, ERROR_INVALID_PARAMS, "%s:%d: %s", path, reader.line,
                         reader.result < 0 ? error->message : "Expected [section] or key = value, in UTF-8.");
}
