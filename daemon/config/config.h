#pragma once

#include "base/error.h"

typedef struct Config {
        unsigned port;
        char *runtime_dir;  /* private; gone at logout */
        char *cache_dir;    /* private, on disk */
        char *download_dir; /* the instance's own */
} Config;
