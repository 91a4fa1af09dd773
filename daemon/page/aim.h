#pragma once

/* Waits until an element is visible, enabled, at rest and uncovered, scrolling if need be, and finds where to point. */

#include "page/element.h"

/* How long a passing obstacle is waited out. */
#define AIM_PATIENCE (2 * SEC)

typedef enum AimFlags {
        AIM_ENABLED = 1 << 0,
        AIM_KEYBOARD = 1 << 1,  /* it will only get keys, so its own decorations may cover it */
        AIM_CONTAINER = 1 << 2, /* a control inside it is as good as itself */
        AIM_STAY = 1 << 3,      /* do not scroll */
} AimFlags;

typedef struct Aim {
        AimFlags flags;
        usec_t until;
        json_t *avoid;    /* points that have proved wrong; may be nullptr */
        json_t *press;    /* if not nullptr, the guard is armed with these arguments */
        json_t **field;   /* if not nullptr, the element must take text, and this gets its description */
        unsigned attempt; /* failures in a row */

        /* The result. */
        Point at, local;
} Aim;

int aim_at(Request *request, Element *element, Aim *aim);

/* Only the checks, with the usual patience. */
int aim_check(Request *request, Element *element, AimFlags flags);
