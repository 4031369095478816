#include "schema/batch.h"

#include "base/buffer.h"
#include "base/hash.h"

/* The text lasts as long as the connection, because statements are cached by its address. */
static const char *statement_for(const struct batch *batch, size_t count)
{
    struct db *db = batch->db;
    uint64_t key = hash_number((uintptr_t)batch->insert, count);
    char *known = map_get(&db->generated_sql, key);
    if (known)
        return known;

    CLEANUP(buffer_release) struct buffer sql = {0};
    buffer_add_format(&sql, "%s VALUES (?", batch->insert);
    for (size_t i = 1; i < count; i++)
        buffer_add(&sql, i % batch->width == 0 ? "), (?" : ", ?");
    buffer_add_char(&sql, ')');

    known = arena_copy(&db->arena, buffer_slice(&sql));
    map_put(&db->generated_sql, &db->arena, key, known);
    return known;
}

void batch_add(struct batch *batch, const struct value *row, size_t width)
{
    batch->width = width;
    memcpy(batch->values + batch->count, row, width * sizeof(*row));
    batch->count += width;
    if (batch->count + width > BATCH_VALUES) {
        db_run(batch->db, statement_for(batch, batch->count), batch->values, batch->count);
        batch->count = 0;
    }
}

/* One row at a time, which is cheaper than preparing a statement for each possible remainder. */
void batch_flush(struct batch *batch)
{
    for (size_t done = 0; done < batch->count; done += batch->width)
        db_run(batch->db, statement_for(batch, batch->width), batch->values + done, batch->width);
    batch->count = 0;
}
