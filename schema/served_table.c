#include "schema/served_table.h"

#include <stdlib.h>

#include "base/memory.h"
#include "schema/case.h"

struct registration {
    const char *name;
    void *context;
    void (*release)(void *context);
};

struct table {
    sqlite3_vtab base;
    void *context;
};

int served_table_connect(sqlite3 *handle, void *data, UNUSED int count,
                         UNUSED const char *const *arguments, sqlite3_vtab **base,
                         UNUSED char **message)
{
    const struct registration *registration = data;
    int status = sqlite3_declare_vtab(handle, case_unsaved_table(registration->name));
    if (status != SQLITE_OK)
        return status;

    struct table *table = memory_zeroed(1, sizeof(*table));
    table->context = registration->context;
    *base = &table->base;
    return SQLITE_OK;
}

int served_table_disconnect(sqlite3_vtab *base)
{
    free(base);
    return SQLITE_OK;
}

static void release_registration(void *data)
{
    struct registration *registration = data;
    registration->release(registration->context);
    free(registration);
}

void served_table_register(struct db *db, const char *name, const sqlite3_module *module,
                           void *context, void (*release)(void *context))
{
    struct registration *registration = memory_zeroed(1, sizeof(*registration));
    *registration = (struct registration){name, context, release};
    db_check(
        db, sqlite3_create_module_v2(db->handle, name, module, registration, release_registration));
}

void *served_table_context(const sqlite3_vtab_cursor *cursor)
{
    return ((const struct table *)cursor->pVtab)->context;
}

static int count_arguments(const sqlite3_index_info *plan)
{
    int count = 0;
    for (int i = 0; i < plan->nConstraint; i++)
        count += plan->aConstraintUsage[i].argvIndex > 0;
    return count;
}

bool served_table_take_equality(sqlite3_index_info *plan, int column)
{
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (constraint->usable && constraint->iColumn == column &&
            constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
            plan->aConstraintUsage[i].argvIndex = count_arguments(plan) + 1;
            return true;
        }
    }
    return false;
}

int served_table_conclude(sqlite3_vtab_cursor *cursor, struct error *error)
{
    if (!error)
        return SQLITE_OK;
    sqlite3_free(cursor->pVtab->zErrMsg);
    cursor->pVtab->zErrMsg = sqlite3_mprintf("%s", error->message);
    error_free(error);
    return SQLITE_ERROR;
}

struct dump_range dump_range_of(sqlite3_value *only_id)
{
    if (!only_id)
        return (struct dump_range){0, INT64_MAX};
    int64_t id = sqlite3_value_int64(only_id);
    return (struct dump_range){id > 0 ? id - 1 : 0, id};
}
