#pragma once

/* What an engine is told in order to draw a page. */

/* In CSS pixels. */
typedef struct Box {
        double x, y, width, height;
} Box;

typedef struct Shot {
        Box area;         /* of the document; empty for the viewport */
        bool beyond;      /* the area reaches out of the viewport */
        unsigned quality; /* of a JPEG, in percent; 0 for a PNG */
} Shot;

/* Lengths are in millimetres, of the upright sheet. */
typedef struct Paper {
        double width, height, margin;
        double scale;
        bool landscape, background;
} Paper;
