/*
 * The parser for Linux core dumps from the kernel, gcore and qemu-user, of any supported
 * architecture on any host. What a core has lost is recorded as damage, and memory that it lacks is
 * unknown, never zero. docs/cores.md says what is read, and how.
 */
#pragma once

#include "parsers/archive/allowance.h"
#include "parsers/file_search.h"
#include "parsers/source.h"
#include "schema/image.h"

struct core_options {
    struct file_search search;
    bool accepts_programs;   /* an executable or library is an input too, for its `globals` */
    image_examiner *examine; /* may be NULL */
};

MUST_CHECK struct error *core_read(struct source *source, const struct core_options *options,
                                   struct dump_sink sink);

/* Says why a file cannot serve as a core's executable, if it cannot. */
MUST_CHECK struct error *core_check_program(const char *path);

/*
 * Gives the connection the table `globals` and the functions that read memory. They open a dump's
 * file again when they are first used. `search` must outlive the connection.
 */
void core_serve(struct db *db, const struct file_search *search, struct unpack_limits limits);
