/* The line reader's buffer would hide a read past a line's end, or of a line that has gone. */
#include <stdlib.h>

#include "base/memory.h"
#include "tests/fuzz/harness.h"

static void feed_line(const struct text_format *format, void *parser, struct line line)
{
    CLEANUP(string_free) char *copy = memory_zeroed(line.text.size, 1);
    memcpy(copy, line.text.data, line.text.size);
    line.text.data = copy;

    size_t start;
    if (format->find_start && format->find_start(line.text, &start) && start > line.text.size)
        fail("the format starts at %zu in a line of %zu bytes", start, line.text.size);
    format->read_line(parser, &line);
}

void feed_lines(const struct text_format *format, struct slice text)
{
    struct text_origin origin = {"input", checking_sink(), .has_offsets = true};
    void *parser = format->begin(&origin);
    CLEANUP(buffer_release) struct buffer repaired = {0};
    struct line line = {0};
    for (struct slice rest = text; rest.size > 0;) {
        line.number++;
        line.offset = rest.data - text.data;
        line.text = slice_take_until(&rest, "\n");
        if (!format->takes_any_bytes)
            line.text = encoding_clean_line(NULL, slice_trim_end(line.text), &repaired);
        feed_line(format, parser, line);
    }
    line.text = slice_of("");
    require_no_error(format->end(parser, &line));
}
