#pragma once

/* Input as the hardware would give it. */

#include "base/macro.h"

typedef struct Point {
        double x, y;
} Point;

typedef enum Modifiers {
        MODIFIER_ALT = 1 << 0,
        MODIFIER_CONTROL = 1 << 1,
        MODIFIER_META = 1 << 2,
        MODIFIER_SHIFT = 1 << 3,
} Modifiers;

typedef enum Button {
        BUTTON_LEFT,
        BUTTON_MIDDLE,
        BUTTON_RIGHT,
} Button;

/* A key of the US layout, at one shift level, by the names and numbers of KeyboardEvent. */
typedef struct Key {
        char name[16];
        const char *code;
        unsigned key_code;
        char text[8]; /* what it types, if anything */
} Key;

typedef enum InputType {
        INPUT_MOVE,
        INPUT_DOWN,
        INPUT_UP,
        INPUT_WHEEL,
        INPUT_KEY_DOWN,
        INPUT_KEY_UP,
        INPUT_TEXT, /* inserted in one go, as by an input method */
} InputType;

typedef struct InputEvent {
        InputType type;
        Modifiers modifiers; /* held once the event is over */

        Point at;     /* in the tab's viewport */
        Point local;  /* the same point in the viewport of the frame that the input is meant for */
        bool unaimed; /* sent to the top frame, without a look at which frame is at the point */
        Point delta;  /* of the wheel */
        Button button;
        unsigned buttons; /* 1 << Button for each one held once the event is over */
        unsigned clicks;  /* 2 for the second click of a double click */

        Key key;
        const char *text;
} InputEvent;
