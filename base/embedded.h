/* Files that the build compiles into the program; see scripts/embed.sh. */
#pragma once

/* A list of these ends with an entry whose path is NULL. */
struct embedded_file {
    const char *path;
    const char *text;
};
