#pragma once

/* Turns the outline of a prose walk (script/writing.js) into Markdown or plain text. */

#include "page/outline.h"

void prose_render(Text *text, const Outline *outline, bool markdown);

/* The rows of the table at an index, each an array of strings, all equally long. A cell that spans several places
 * is in each of them as plain text, and only in the first as Markdown. A few cells can span a vast grid, so the bytes
 * of the places that they only fill come out of *room. If that is used up, the result is nullptr. */
#define TABLE_FILLING_MAX ((size_t) 16 * 1024 * 1024)
json_t *prose_table(const Outline *outline, size_t index, bool markdown, size_t *room, bool *ret_has_header);

/* For the files behind this header. */

/* What a node holds, on one line. */
char *prose_phrase(const Outline *outline, size_t index, bool markdown);
/* Adds one node, with all that it holds, to a line. */
void prose_add_inline(Text *line, const Outline *outline, size_t index, bool markdown);
/* A number among a node's states, such as "level=", or 0. */
unsigned prose_state(const Node *node, const char *key);
/* Backticks that nothing in the code can close. */
char *prose_fence(const char *code, size_t least);
