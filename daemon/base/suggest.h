#pragma once

/* Helps with a misspelt word: "Did you mean click or check? Valid: ...", the question only if some choices are near.
 * The list ends with nullptr. */
[[gnu::returns_nonnull]] char *suggest(const char *word, const char *const *choices);
