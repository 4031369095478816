#include "schema/logs.h"

#include "base/hash.h"
#include "schema/batch.h"

static const char *const counter_kinds[] = {
    [COUNTER_NONE] = NULL,   [COUNTER_TIME] = "time",   [COUNTER_TICKS] = "ticks",
    [COUNTER_WORK] = "work", [COUNTER_SHARE] = "share",
};

static struct value real_if(bool is_known, double value)
{
    return as_real((struct real){is_known, value});
}

static struct value real(double value)
{
    return real_if(true, value);
}

static struct value shape_id(const struct log_pattern *pattern)
{
    return as_integer((struct integer){pattern != NULL, pattern ? hash_as_id(pattern->shape) : 0});
}

static void write_pattern(struct batch *patterns, struct value dump_id,
                          const struct log_pattern *pattern)
{
    bool beats = pattern->beat.count > 0;
    bool advances = pattern->advance_count > 0;
    batch_add(patterns,
              VALUES(dump_id, shape_id(pattern), as_int(pattern->line_count),
                     as_int(pattern->wording_count), as_int(pattern->first_line),
                     as_int(pattern->last_line), real(pattern->first_seconds),
                     real(pattern->last_seconds), real_if(beats, pattern->beat.seconds),
                     as_int(pattern->beat.count), real_if(beats, pattern->beat.share),
                     as_int(pattern->has_gauges), as_text(counter_kinds[pattern->counter]),
                     as_int(pattern->advance_count), as_ordinal(pattern->advance_line),
                     real_if(advances, pattern->advance_seconds), as_text(pattern->advance_stamp),
                     as_integer((struct integer){advances, pattern->repeat_count}),
                     real_if(advances, pattern->pace.usual_seconds),
                     real_if(advances, pattern->pace.longest_seconds),
                     real_if(advances, pattern->pace.steadiness),
                     real_if(pattern->step > 0, pattern->step),
                     real_if(pattern->total > 0, pattern->total), as_real(pattern->share_done)));
}

void log_rows_write(struct db *db, struct value dump_id, const struct log_rows *log)
{
    CLEANUP(batch_flush) struct batch patterns = {db, "INSERT INTO log_patterns"};
    VECTOR_FOR_EACH (pattern, log->patterns)
        write_pattern(&patterns, dump_id, *pattern);

    CLEANUP(batch_flush) struct batch lines = {db, "INSERT INTO log_lines"};
    VECTOR_FOR_EACH (line, log->lines) {
        batch_add(&lines, VALUES(dump_id, as_int(line->input_line), real(line->seconds),
                                 as_int(line->is_timed), shape_id(line->pattern)));
    }
}
