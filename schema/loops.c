#include "schema/loops.h"

#include "base/hash.h"
#include "schema/batch.h"
#include "schema/writer.h"

static const char *const verdicts[] = {
    [VERDICT_UNDECIDED] = "undecided", [VERDICT_NO_REPEAT] = "no-repeat",
    [VERDICT_EXTERNAL] = "external",   [VERDICT_POLLS] = "polls",
    [VERDICT_WAITS] = "waits",         [VERDICT_ENDLESS] = "endless",
};

static const char *const sharings[] = {
    [SHARING_CONSTANT] = NULL,
    [SHARING_PRIVATE] = "private",
    [SHARING_UNKNOWN] = "unknown",
    [SHARING_SHARED] = "shared",
};

static struct value as_address(uint64_t address)
{
    return as_int((int64_t)address);
}

static struct value of_cycle(const struct loop *loop, int64_t number)
{
    return as_integer((struct integer){loop->period > 0, number});
}

static void write_loop(struct batch *loops, struct value dump_id, const struct loop *loop)
{
    int64_t location_id = loop->location ? writer_add_location(loops->db, loop->location) : 0;
    batch_add(loops,
              VALUES(as_int(loop->thread->id), as_text(verdicts[loop->verdict]), dump_id,
                     as_text(loop->reason), as_int(loop->has_run_out), as_int(loop->steps),
                     of_cycle(loop, loop->period), of_cycle(loop, hash_as_id(loop->cycle_key)),
                     of_cycle(loop, location_id), as_text(loop->system_call), as_text(loop->shape),
                     as_text(loop->subject), as_integer(loop->amount),
                     of_cycle(loop, loop->exit_count), of_cycle(loop, loop->word_count),
                     as_text(sharings[loop->sharing]), of_cycle(loop, loop->is_disturbed),
                     of_cycle(loop, loop->feeds_another), of_cycle(loop, loop->is_verified)));
}

static void write_instructions(struct batch *rows, const struct loop *loop)
{
    VECTOR_FOR_EACH (row, loop->instructions) {
        batch_add(rows, VALUES(as_int(loop->thread->id), as_int(row - loop->instructions.items + 1),
                               as_address(row->address), as_text(row->text), as_int(row->times),
                               as_int(row->call_depth),
                               as_int(writer_add_location(rows->db, row->location)),
                               as_ordinal(row->input_line)));
    }
}

static void write_exits(struct batch *rows, const struct loop *loop)
{
    VECTOR_FOR_EACH (row, loop->exits) {
        batch_add(rows, VALUES(as_int(loop->thread->id), as_int(row - loop->exits.items + 1),
                               as_address(row->address), as_address(row->target),
                               as_text(row->reason), as_integer(row->first_value),
                               as_integer(row->second_value), as_ordinal(row->input_line)));
    }
}

static void write_words(struct batch *rows, const struct loop *loop)
{
    VECTOR_FOR_EACH (row, loop->words) {
        batch_add(rows, VALUES(as_int(loop->thread->id), as_int(row - loop->words.items + 1),
                               as_address(row->address), as_int(row->size), as_integer(row->value),
                               as_text(row->name), as_text(sharings[row->sharing]),
                               as_int(row->is_tested), as_int(row->is_written),
                               as_ordinal(row->input_line)));
    }
}

void loop_rows_write(struct db *db, struct value dump_id, const struct dump *dump)
{
    CLEANUP(batch_flush) struct batch loops = {db, "INSERT INTO loops"};
    CLEANUP(batch_flush) struct batch instructions = {db, "INSERT INTO loop_instructions"};
    CLEANUP(batch_flush) struct batch exits = {db, "INSERT INTO loop_exits"};
    CLEANUP(batch_flush) struct batch words = {db, "INSERT INTO loop_words"};
    VECTOR_FOR_EACH (loop, dump->loops) {
        write_loop(&loops, dump_id, *loop);
        write_instructions(&instructions, *loop);
        write_exits(&exits, *loop);
        write_words(&words, *loop);
    }
}
