#include "parsers/delivery.h"

#include "base/parallel.h"
#include "schema/case.h"
#include "schema/merge.h"
#include "schema/writer.h"

void delivery_finish(struct delivery *delivery)
{
    struct input_reader *reader = delivery->reader;
    parallel_take_turn();
    struct error *error = delivery->early.handle ? merge_case(reader->db, &delivery->early) : NULL;
    db_close(&delivery->early);
    if (error)
        reader->fail(reader->context, error);
}

struct db *delivery_case(struct delivery *delivery)
{
    delivery_finish(delivery);
    return delivery->reader->db;
}

void delivery_fail(struct delivery *delivery, struct error *error)
{
    delivery_finish(delivery);
    delivery->reader->fail(delivery->reader->context, error);
}

static struct error *store_early(struct db *early, struct dump *dump)
{
    struct error *error = early->handle ? NULL : case_create(early);
    if (!error)
        return writer_add_dump(early, dump);
    db_close(early);
    return error;
}

static struct error *store_dump(void *context, struct dump *dump)
{
    struct delivery *delivery = context;
    if (delivery->expects_many && !parallel_has_turn())
        return store_early(&delivery->early, dump);
    return writer_add_dump(delivery_case(delivery), dump);
}

struct dump_sink delivery_sink(struct delivery *delivery)
{
    return (struct dump_sink){store_dump, delivery};
}
