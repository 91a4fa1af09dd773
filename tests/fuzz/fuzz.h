#pragma once

/* What the libFuzzer targets share. Every input is text, so that a seed or a finding can be read. */

#include "base/error.h"
#include "base/json.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each target defines both. The input ends with an added NUL, and may be overwritten. */
void fuzz_set_up();
void fuzz_one(char *input, size_t size);

#define require(condition) ((condition) ? (void) 0 : fuzz_fail(__FILE__, __LINE__, #condition))
[[noreturn]] void fuzz_fail(const char *file, int line, const char *condition);

/* Whether both jansson and D-Bus take it. */
bool text_is_clean(const char *text);
/* The same for all its strings and keys. */
bool json_is_clean(const json_t *value);
/* Clean, and with nothing that a terminal or a line splitter acts on. */
bool text_is_one_line(const char *text);

/* A function has returned r: if that is a failure, the error has the same code and a message of one line. */
void require_explained(int r, const Error *error);

/* A directory of the process's own, which goes when it exits. */
const char *scratch_directory();
/* Writes a file below it, with the directories on the way, and gives its path. */
char *scratch_write(const char *name, const char *bytes, size_t n);

/* What now() gives. It stands still unless a target moves it. */
extern uint64_t fuzz_time;
