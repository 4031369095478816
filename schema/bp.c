#include "schema/bp.h"

#include "schema/batch.h"

static void write_contents(struct db *db, struct value dump_id, const struct bp_rows *rows)
{
    CLEANUP(batch_flush) struct batch steps = {db, "INSERT INTO bp_steps"};
    VECTOR_FOR_EACH (row, rows->steps) {
        batch_add(&steps, VALUES(dump_id, as_int(row->step), as_int(row->is_whole),
                                 as_int(row->time_index), as_int(row->is_listed),
                                 as_ordinal(row->writers), as_int(row->whole_writers),
                                 as_text(row->lost_ranks), as_text(row->reason)));
    }

    CLEANUP(batch_flush) struct batch variables = {db, "INSERT INTO bp_variables"};
    VECTOR_FOR_EACH (row, rows->variables) {
        batch_add(&variables,
                  VALUES(dump_id, as_text(row->name), as_text(row->type), as_text(row->kind),
                         as_text(row->shape), row->minimum, row->maximum, as_int(row->blocks),
                         as_int(row->is_compressed)));
    }

    CLEANUP(batch_flush) struct batch attributes = {db, "INSERT INTO bp_attributes"};
    VECTOR_FOR_EACH (row, rows->attributes) {
        batch_add(&attributes, VALUES(dump_id, as_text(row->name), as_text(row->type),
                                      as_text(row->value), as_ordinal(row->step)));
    }

    CLEANUP(batch_flush) struct batch writers = {db, "INSERT INTO bp_writers"};
    VECTOR_FOR_EACH (item, rows->writers) {
        const struct bp_writer_row *row = *item;
        batch_add(&writers,
                  VALUES(dump_id, as_int(row->rank), as_text(row->file), as_int(row->first_step),
                         as_int(row->last_step), as_int(row->steps)));
    }
}

void bp_rows_write(struct db *db, struct value dump_id, const struct dump *dump)
{
    const struct bp_rows *rows = dump->bp;
    db_run(db, "INSERT INTO bp_outputs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
           VALUES(dump_id, as_int(rows->version), as_text(rows->is_big_endian ? "big" : "little"),
                  as_ordinal(rows->active_line), as_int(rows->payload_bytes),
                  as_int(rows->checked_bytes), as_int(rows->uncheckable_bytes),
                  as_text(dump->full_path), as_int(rows->fingerprint)));

    CLEANUP(batch_flush) struct batch files = {db, "INSERT INTO bp_files"};
    VECTOR_FOR_EACH (row, rows->files)
        batch_add(&files,
                  VALUES(dump_id, as_text(row->path), as_text(row->role), as_integer(row->size)));

    CLEANUP(batch_flush) struct batch faults = {db, "INSERT INTO bp_faults"};
    VECTOR_FOR_EACH (row, rows->faults) {
        batch_add(&faults, VALUES(dump_id, as_text(row->kind), as_text(row->region),
                                  as_text(row->file), as_int(row->offset),
                                  as_ordinal(row->first_step), as_ordinal(row->last_step),
                                  as_text(row->detail), as_ordinal(row->input_line)));
    }
    write_contents(db, dump_id, rows);
}
