#include "analyzers/citation.h"

#include <inttypes.h>

void citation_add(struct buffer *out, struct citation citation)
{
    buffer_add_format(out, "%" PRId64 ":%s%" PRId64 ":", citation.dump_id,
                      citation.is_offset ? "@" : "", citation.line);
    while (citation.meaning.size > 0) {
        buffer_add_slice(out, slice_take_until(&citation.meaning, "\n"));
        if (citation.meaning.size > 0)
            buffer_add_char(out, ' ');
    }
    buffer_add_char(out, '\n');
}

bool citation_take(struct slice *text, struct citation *citation)
{
    struct slice rest = *text;
    /* group_concat() puts commas between its values unless it is told otherwise. */
    while (slice_take_prefix(&rest, ","))
        continue;

    if (!slice_take_decimal(&rest, &citation->dump_id) || !slice_take_prefix(&rest, ":"))
        return false;
    citation->is_offset = slice_take_prefix(&rest, "@");
    if (!slice_take_decimal(&rest, &citation->line) || !slice_take_prefix(&rest, ":") ||
        !slice_split(rest, "\n", &citation->meaning, &rest))
        return false;
    *text = rest;
    return true;
}
