/* The members of a tar or zip archive, in the order in which they are stored. */
#pragma once

#include "base/buffer.h"
#include "parsers/archive/allowance.h"
#include "parsers/archive/libarchive.h"
#include "parsers/spool.h"

enum member_kind {
    MEMBER_END,
    MEMBER_FILE,
    MEMBER_HARD_LINK,
    MEMBER_SYMBOLIC_LINK,
    MEMBER_OTHER,
};

struct members {
    struct packed_reader reader;
    struct allowance *allowance;
    struct spool spool; /* holds a zip that is not a file */
    bool is_zip;
    bool has_ended;
    uint64_t size_given; /* of all members so far */
    bool is_searching;   /* for a header, after a damaged one */

    /* The current member. */
    struct archive_entry *entry;
    enum member_kind kind;
    struct buffer name; /* ARCHIVE!MEMBER */
    const char *path;   /* the MEMBER in that */
    struct buffer target;
    bool is_unreadable; /* its data gave an error */
};

/* "tar" or "zip" if a file that starts so is one, and otherwise NULL. */
const char *members_recognise(struct slice head);

/* Close them whatever the outcome. */
MUST_CHECK struct error *members_open(struct members *members, struct source *archive,
                                      struct allowance *allowance);
void members_close(struct members *members);

/* After an error, which is about the archive, it may be called again for what follows. */
MUST_CHECK struct error *members_next(struct members *members);

/* The contents of the current member. Close the source whatever the outcome. */
MUST_CHECK struct error *members_open_file(struct members *members, struct source *file);
