#pragma once

/* Turns an outline into the lines of a snapshot. */

#include "page/outline.h"

typedef struct RenderOptions {
        bool interactive;
        bool urls;
        bool nth;       /* instead of refs */
        unsigned depth; /* 0 for all */
        const char *find;
} RenderOptions;

/* Each line ends with a line break. */
void render_outline(Text *text, const Outline *outline, const RenderOptions *options);

/* role "name" [eN], for messages: with a long name shortened, and without a ref if that is 0. */
char *render_label(const char *role, const char *name, unsigned ref);
