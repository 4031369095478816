/* Takes off what terminals, loggers, web pages and Markdown put around a line's own text. */
#pragma once

#include "base/buffer.h"

/* Zeroed, it is ready. */
struct unwrapper {
    struct buffer buffers[2];
    size_t next;         /* the one that does not hold the text so far */
    bool is_in_document; /* a line has been a member of an indented JSON document */
};

void unwrapper_release(struct unwrapper *unwrapper);

/* Each result lasts until the next call. This one may hold several lines, split by line feeds. */
struct slice unwrap(struct unwrapper *unwrapper, struct slice line);
struct slice unwrap_colours(struct unwrapper *unwrapper, struct slice line);

/* Of an unwrapped line: whether it only stands between the messages of such a document. */
bool unwrap_is_scaffolding(struct unwrapper *unwrapper, struct slice line);

/* The wrappers. Each appends the line without its wrapper, or returns false if there is none. */
bool unwrap_json(struct slice line, struct buffer *out);
bool unwrap_json_member(struct slice line, struct buffer *out); /* of an indented document */
bool unwrap_logfmt(struct slice line, struct buffer *out);
bool unwrap_csv(struct slice line, struct buffer *out);
bool unwrap_html(struct slice line, struct buffer *out);
bool unwrap_markdown(struct slice line, struct buffer *out);
