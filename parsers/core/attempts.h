/* Builds a dump in a child process, because libdw can crash on damaged files. */
#pragma once

#include "schema/image.h"

/* What the builder may use. After a crash it is called again with less. */
struct means {
    bool uses_libdw;
    image_examiner *examine;
};

/* It runs in the child, whose exit frees everything. `dump` is empty, and has its arena. */
typedef struct error *dump_builder(const void *context, struct means means, struct dump *dump);

MUST_CHECK struct error *attempts_build(dump_builder *build, const void *context,
                                        image_examiner *examine, struct dump_sink sink);
