#pragma once

/* The US keyboard, and the events that it gives. */

#include "base/error.h"
#include "engine/input.h"

/* Four modifiers and a key, each down and up. */
#define CHORD_EVENTS_MAX 10

/* Such as "Enter", "a" or "Control+Shift+Tab". Returns the number of events. */
int keys_parse_chord(const char *chord, InputEvent events[CHORD_EVENTS_MAX], Error *error);

/* Returns false for a character that no key gives. */
bool keys_for_character(uint32_t c, InputEvent events[2]);

/* "Alt", "Control", "Meta" or "Shift"; else 0. */
Modifiers keys_modifier(const char *name);
