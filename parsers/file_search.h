/* Where to look for the programs, libraries and debug files that a core refers to. */
#pragma once

#include <stddef.h>

/* Zeroed, it looks only where the core says and in the system's debug directory. */
struct file_search {
    const char *executable;
    const char *sysroot;
    const char *const *debug_directories;
    size_t debug_directory_count;
    const char *debuginfod_url;  /* no server is asked unless this is set */
    const struct bundle *bundle; /* what came with the core; may be NULL */
};
