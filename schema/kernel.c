#include "schema/kernel.h"

#include "schema/batch.h"

void kernel_rows_write(struct db *db, struct value dump_id, const struct kernel_rows *rows)
{
    db_run(db, "INSERT INTO process_status VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           VALUES(dump_id, as_text(rows->name), as_text(rows->state), as_integer(rows->parent_pid),
                  as_integer(rows->tracer_pid), as_integer(rows->thread_count),
                  as_integer(rows->resident_bytes), as_integer(rows->queued_signals),
                  as_integer(rows->signal_quota), as_integer(rows->timer_count),
                  as_integer(rows->descriptor_count), as_integer(rows->child_count),
                  as_real(rows->stopped_seconds), as_ordinal(rows->input_line),
                  as_ordinal(rows->quota_line)));

    CLEANUP(batch_flush) struct batch threads = {db, "INSERT INTO kernel_threads"};
    VECTOR_FOR_EACH (row, rows->threads) {
        batch_add(&threads, VALUES(as_int(row->thread->id), dump_id, as_text(row->state),
                                   as_text(row->wait_channel), as_integer(row->voluntary_switches),
                                   as_integer(row->involuntary_switches),
                                   as_integer(row->descriptor), as_ordinal(row->input_line)));
    }

    CLEANUP(batch_flush) struct batch descriptors = {db, "INSERT OR IGNORE INTO descriptors"};
    VECTOR_FOR_EACH (row, rows->descriptors) {
        batch_add(&descriptors, VALUES(dump_id, as_int(row->number), as_text(row->target),
                                       as_int(row->can_read), as_int(row->can_write)));
    }
}

void run_row_write(struct db *db, struct value dump_id, const struct run_row *run)
{
    db_run(db, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
           VALUES(dump_id, as_text(run->program), as_text(run->outcome),
                  as_real(known_real(run->seconds)), as_real(run->limit_seconds),
                  as_integer(run->exit_status), as_text(run->signal_name),
                  as_ordinal(run->input_line)));
}
