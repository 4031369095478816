/*
 * What the text front end asks of a parser. The front end takes off encodings, prefixes and
 * wrappers, and sorts interleaved lines by their source. Each source gets parsers of its own.
 */
#pragma once

#include "parsers/text/line_reader.h"
#include "schema/dump.h"

/* One source of lines in a file, such as one rank of an MPI job. */
struct text_origin {
    const char *path;
    struct dump_sink sink;
    bool has_offsets; /* the lines' offsets are those of the file */
};

struct text_format {
    const char *name; /* for --input-format */

    /*
     * Every line that find_start() accepts holds one of these, so that most lines of a log need no
     * more than a glance. They are looked for before wrappers come off, which may have changed
     * blanks and quotes. The rarer the first three bytes are, the better; after two, a ? is any
     * hexadecimal digit. A cue of only three is not seen at a line's end. The list ends with NULL.
     */
    const char *const *cues;

    /*
     * Whether some end of this line is unmistakably of the format, and where that starts. What
     * comes before is taken for a prefix, and cut from the lines around it too. A format with
     * neither this nor cues gets, at the end, the latest lines that no other has used.
     */
    bool (*find_start)(struct slice line, size_t *start);

    /* A parser begins up to eight lines before such a line. The origin outlives it. */
    void *(*begin)(const struct text_origin *origin);

    /*
     * Gets each line of the source: blank ones, prose and other formats' too. Returns whether it
     * is of this format. Indentation and blank lines must mean nothing, since pasting changes them.
     */
    bool (*read_line)(void *parser, const struct line *line);

    /* Delivers the last dump and frees the parser. The error is the first that the sink gave. */
    struct error *(*end)(void *parser, const struct line *last);

    /* Otherwise its lines are valid UTF-8 with no NUL. */
    bool takes_any_bytes;
};

/* It ends with NULL. The first that finds a start in a line gets it. */
extern const struct text_format *const text_formats[];
