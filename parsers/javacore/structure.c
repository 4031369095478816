/* Where dumps and their sections begin and end. */
#include <string.h>

#include "parsers/javacore/parser.h"

static void end_section(struct parser *parser)
{
    struct thread_list_state *threads = &parser->threads;
    threads->current = NULL;
    threads->in_current_section = false;
    threads->list_ended = threads->list_started;

    struct lock_state *locks = &parser->locks;
    locks->current = NULL;
    if (locks->list_started)
        parser->dump.locks_complete = !locks->list_is_damaged;
    locks->list_started = false;
}

static bool read_section(struct parser *parser, struct slice text)
{
    end_section(parser);
    if (slice_starts_with(text, "TITLE"))
        parser->title.is_present = true;
    return true;
}

static bool read_decoration(struct parser *parser, struct slice text)
{
    if (slice_contains(text, "END OF DUMP")) {
        end_section(parser);
        parser->has_ended = true;
    }
    return true;
}

bool structure_starts_new_dump(const struct parser *parser, const struct tag *tag,
                               struct slice text)
{
    if (tag->flags & TAG_DECORATION)
        return tag->read == read_section && slice_starts_with(text, "TITLE");
    if (parser->has_ended)
        return true;
    if (strcmp(tag->name, "1TISIGINFO") == 0)
        return parser->dump.event_line != 0;
    /* People paste one thread from several dumps, to show that it has not moved. */
    return !parser->title.is_present && strcmp(tag->name, "3XMTHREADINFO") == 0 &&
           threads_repeats_header(parser, text);
}

/* Unreadable lines may have hidden a lock or a thread, so absence no longer proves anything. */
void structure_note_lost_lines(struct parser *parser)
{
    parser->locks.current = NULL;
    if (parser->locks.list_started)
        parser->locks.list_is_damaged = true;
    if (parser->threads.list_started && !parser->threads.list_ended)
        parser->threads.list_is_damaged = true;
}

const struct tag structure_tags[] = {
    {"NULL", read_decoration, .flags = TAG_DECORATION},
    {"0SECTION", read_section, .flags = TAG_DECORATION},
    {"1XMTHDSUMMARY", read_section, .flags = TAG_DECORATION},
    {"1INTERNAL", parser_read_caveat, .label = "writer-error"},
    {0},
};
