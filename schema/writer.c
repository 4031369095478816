#include "schema/writer.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "schema/batch.h"
#include "schema/bp.h"
#include "schema/kernel.h"
#include "schema/logs.h"
#include "schema/loops.h"
#include "schema/secrets.h"

static const char *const thread_states[] = {
    [THREAD_STATE_UNKNOWN] = NULL, [THREAD_RUNNING] = "running", [THREAD_BLOCKED] = "blocked",
    [THREAD_WAITING] = "waiting",  [THREAD_PARKED] = "parked",   [THREAD_STOPPED] = "stopped",
    [THREAD_DEAD] = "dead",
};

static const char *const owner_states[] = {
    [OWNER_UNKNOWN] = "unknown",
    [OWNER_OWNED] = "owned",
    [OWNER_UNOWNED] = "unowned",
    [OWNER_EXITED] = "exited",
};

static const char *const lock_kinds[] = {
    [LOCK_MONITOR] = "monitor",
    [LOCK_SYSTEM] = "system",
    [LOCK_SYNCHRONIZER] = "synchronizer",
    [LOCK_MUTEX] = "mutex",
    [LOCK_RWLOCK] = "rwlock",
    [LOCK_CONDITION] = "condition",
    [LOCK_SEMAPHORE] = "semaphore",
    [LOCK_BARRIER] = "barrier",
    [LOCK_THREAD] = "thread",
    [LOCK_FUTEX] = "futex",
};

static const char *const wait_kinds[] = {
    [WAIT_ENTER] = "enter",
    [WAIT_NOTIFY] = "notify",
    [WAIT_PARK] = "park",
    [WAIT_JOIN] = "join",
};

/* A case that was edited may have used up its ids. Then the insert fails on a repeated one. */
static int64_t next_id(int64_t *last)
{
    return *last == INT64_MAX ? *last : ++*last;
}

static struct value thread_id(const struct thread *thread)
{
    return as_ordinal(thread ? thread->id : 0);
}

static struct value lock_id(const struct lock *lock)
{
    return as_ordinal(lock ? lock->id : 0);
}

/* One thread can own any number of locks, and each repeats its name. */
static struct value owner_name(const struct lock *lock)
{
    static const size_t max_size = 1000;

    if (!lock->owner_name)
        return as_text(NULL);
    struct slice start = {lock->owner_name, strnlen(lock->owner_name, UTF8_MAX_SIZE * max_size)};
    return as_slice(utf8_first(start, max_size));
}

static struct value first_line(const struct stack *stack)
{
    return as_ordinal(stack->frames.count ? stack->frames.items[0].input_line : 0);
}

int64_t writer_add_location(struct db *db, struct location *location)
{
    int64_t id = hash_as_id(location->key);
    if (!location->is_stored) {
        db_run(db, "INSERT OR IGNORE INTO locations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               VALUES(as_int(id), as_text(location->function), as_text(location->file),
                      as_integer(location->line), as_text(location->module),
                      as_integer(location->module_offset), as_integer(location->address),
                      as_integer(location->bytecode_offset), as_text(location->execution),
                      as_integer(location->function_offset), as_int(location->is_inlined),
                      as_int(location->is_signal), as_int(location->is_guessed)));
        location->is_stored = true;
    }
    return id;
}

struct new_stack {
    int64_t id;
    const struct stack *stack;
};

/* Those of one dump that the case did not have, whose frames are still to be written. */
struct new_stacks {
    struct arena arena;
    VECTOR(struct new_stack) list;
};

static void new_stacks_release(struct new_stacks *stacks)
{
    arena_release(&stacks->arena);
}

static struct value write_stack(struct db *db, struct new_stacks *stacks, const struct stack *stack,
                                const char *kind)
{
    if (stack->frames.count == 0)
        return as_ordinal(0);

    const struct frame *innermost = stack->frames.items;
    uint64_t hash = hash_slice(stack->capture_frames, slice_of(kind));
    VECTOR_FOR_EACH (frame, stack->frames) {
        uint64_t line_offset = (uint64_t)(frame->input_line - innermost->input_line);
        hash = hash_number(hash, frame->location->key + line_offset);
    }

    int64_t id = hash_as_id(hash);
    if (db_insert(db, "INSERT OR IGNORE INTO stacks VALUES (?, ?, ?, ?)",
                  VALUES(as_int(id), as_text(kind), as_int((int64_t)stack->frames.count),
                         as_int((int64_t)stack->capture_frames))))
        VECTOR_ADD(&stacks->arena, stacks->list, (struct new_stack){id, stack});
    return as_int(id);
}

static int compare_stacks(const void *first, const void *second)
{
    const struct new_stack *a = first;
    const struct new_stack *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

/* In the order of their keys, which spares SQLite most of its page splits. */
static void write_frames(struct db *db, struct new_stacks *stacks)
{
    if (stacks->list.count > 0)
        qsort(stacks->list.items, stacks->list.count, sizeof(struct new_stack), compare_stacks);

    CLEANUP(batch_flush) struct batch frames = {db, "INSERT INTO stack_frames"};
    VECTOR_FOR_EACH (added, stacks->list) {
        const struct frame *innermost = added->stack->frames.items;
        VECTOR_FOR_EACH (frame, added->stack->frames) {
            int64_t location_id = writer_add_location(db, frame->location);
            batch_add(&frames,
                      VALUES(as_int(added->id), as_int(frame - innermost), as_int(location_id),
                             as_int(frame->input_line - innermost->input_line)));
        }
    }
}

static void write_thread(struct batch *threads, struct new_stacks *stacks, struct value dump_id,
                         uint64_t process_key, struct thread *thread)
{
    struct value java_stack = write_stack(threads->db, stacks, &thread->java_stack, "java");
    struct value native_stack = write_stack(threads->db, stacks, &thread->native_stack, "native");
    int64_t identity = hash_as_id(hash_number(process_key, thread->key));

    batch_add(threads, VALUES(as_int(thread->id), dump_id, as_text(thread->name),
                              as_integer(thread->native_id), as_text(thread_states[thread->state]),
                              as_real(thread->cpu_seconds), as_int(identity),
                              as_int(thread->listed), as_int(thread->is_current),
                              as_text(thread->java_state), as_text(thread->vm_state),
                              as_integer(thread->raw_state), as_integer(thread->vm_flags),
                              as_text(thread->category), as_real(thread->user_seconds),
                              as_real(thread->system_seconds), as_real(thread->age_seconds),
                              as_integer(thread->address), as_integer(thread->java_id),
                              as_integer(thread->is_daemon), as_integer(thread->is_virtual),
                              as_integer(thread->priority), as_integer(thread->allocated_bytes),
                              java_stack, native_stack, as_ordinal(thread->input_line),
                              as_ordinal(thread->cpu_line), first_line(&thread->java_stack),
                              first_line(&thread->native_stack), as_text(thread->system_call),
                              as_integer(thread->error_number), as_integer(thread->stack_pointer),
                              as_text(thread->registers), as_integer(thread->fault_address)));
}

static void write_lock(struct batch *locks, struct value dump_id, struct lock *lock)
{
    batch_add(locks,
              VALUES(as_int(lock->id), dump_id, as_text(lock->name), as_integer(lock->address),
                     thread_id(lock->owner), as_text(owner_states[lock->owner_state]),
                     owner_name(lock), as_text(lock_kinds[lock->kind]),
                     as_integer(lock->entry_count), as_int(lock->listed), as_int(lock->disputed),
                     as_ordinal(lock->input_line), as_integer(lock->is_shared)));
}

static void write_lock_use(struct batch *waits, struct value dump_id, const struct thread *thread)
{
    struct db *db = waits->db;
    const struct wait *wait = &thread->wait;
    if (wait->kind != WAIT_NONE) {
        batch_add(waits, VALUES(thread_id(thread), lock_id(wait->lock),
                                as_text(wait_kinds[wait->kind]), dump_id, thread_id(wait->target),
                                as_integer(wait->is_timed), as_ordinal(wait->input_line)));
    }

    VECTOR_FOR_EACH (held, thread->held_locks) {
        db_run(db, "INSERT INTO held_locks VALUES (?, ?, ?, ?, ?, ?)",
               VALUES(thread_id(thread), lock_id(held->lock), dump_id, as_integer(held->depth),
                      as_integer(held->entry_count), as_ordinal(held->input_line)));
    }

    const struct reported_deadlock *reported = &thread->reported_deadlock;
    if (reported->input_line) {
        db_run(db, "INSERT INTO reported_deadlocks VALUES (?, ?, ?, ?, ?)",
               VALUES(thread_id(thread), lock_id(reported->lock), thread_id(reported->owner),
                      dump_id, as_int(reported->input_line)));
    }
}

static void write_threads_and_locks(struct db *db, struct value dump_id, uint64_t process_key,
                                    const struct dump *dump)
{
    CLEANUP(batch_flush) struct batch threads = {db, "INSERT INTO threads"};
    CLEANUP(new_stacks_release) struct new_stacks stacks = {0};
    int64_t last_id = db_run(db, "SELECT max(id) FROM threads", NO_VALUES);
    VECTOR_FOR_EACH (thread, dump->threads) {
        (*thread)->id = next_id(&last_id);
        write_thread(&threads, &stacks, dump_id, process_key, *thread);
    }
    write_frames(db, &stacks);

    CLEANUP(batch_flush) struct batch locks = {db, "INSERT INTO locks"};
    last_id = db_run(db, "SELECT max(id) FROM locks", NO_VALUES);
    VECTOR_FOR_EACH (lock, dump->locks) {
        (*lock)->id = next_id(&last_id);
        write_lock(&locks, dump_id, *lock);
    }

    CLEANUP(batch_flush) struct batch waits = {db, "INSERT INTO waits"};
    VECTOR_FOR_EACH (thread, dump->threads)
        write_lock_use(&waits, dump_id, *thread);
}

static void write_settings(struct db *db, struct value dump_id, const struct dump *dump)
{
    CLEANUP(batch_flush) struct batch properties = {db, "INSERT INTO properties"};
    VECTOR_FOR_EACH (property, dump->properties) {
        batch_add(&properties, VALUES(dump_id, as_text(property->section), as_text(property->name),
                                      as_text(property->value), as_ordinal(property->input_line)));
    }

    CLEANUP(batch_flush) struct batch limits = {db, "INSERT INTO limits"};
    VECTOR_FOR_EACH (limit, dump->limits) {
        batch_add(&limits, VALUES(dump_id, as_text(limit->name), as_integer(limit->soft),
                                  as_integer(limit->hard), as_ordinal(limit->input_line)));
    }
}

static void write_crash(struct db *db, struct value dump_id, const struct crash *crash)
{
    if (!crash->happened)
        return;
    db_run(
        db,
        "INSERT INTO crashes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        VALUES(dump_id, as_integer(crash->signal), as_text(crash->signal_name),
               as_integer(crash->fault_address), as_text(crash->module), as_text(crash->function),
               as_text(crash->compiling_method), as_text(crash->compiled_method),
               as_ordinal(crash->signal_line), as_ordinal(crash->address_line),
               as_ordinal(crash->place_line), as_text(crash->origin),
               as_integer(crash->signal_code), as_integer(crash->sender), as_text(crash->message),
               as_text(crash->exception_type), as_text(crash->exception_message),
               as_text(crash->failed_call), as_ordinal(crash->message_line),
               as_ordinal(crash->exception_line)));
}

static void write_memory(struct db *db, struct value dump_id, const struct dump *dump)
{
    CLEANUP(batch_flush) struct batch memory_areas = {db, "INSERT INTO memory_areas"};
    VECTOR_FOR_EACH (area, dump->memory_areas) {
        batch_add(&memory_areas,
                  VALUES(dump_id, as_text(area->kind), as_text(area->name),
                         as_integer(area->address), as_integer(area->total_bytes),
                         as_integer(area->used_bytes), as_integer(area->free_bytes),
                         as_integer(area->limit_bytes), as_integer(area->segment_count),
                         as_ordinal(area->input_line), as_ordinal(area->used_line)));
    }

    CLEANUP(batch_flush) struct batch native_memory = {db, "INSERT INTO native_memory"};
    VECTOR_FOR_EACH (node, dump->native_memory) {
        batch_add(&native_memory,
                  VALUES(dump_id, as_text(node->path), as_text(node->name), as_int(node->depth),
                         as_integer(node->bytes), as_integer(node->allocations),
                         as_ordinal(node->input_line)));
    }

    CLEANUP(batch_flush) struct batch history = {db, "INSERT INTO history"};
    VECTOR_FOR_EACH (entry, dump->history) {
        batch_add(&history, VALUES(dump_id, as_text(entry->subject), as_text(entry->time_of_day),
                                   as_text(entry->trace_point), as_text(entry->text),
                                   as_ordinal(entry->input_line)));
    }
}

static void write_damage_and_text(struct db *db, struct value dump_id, const struct dump *dump)
{
    CLEANUP(batch_flush) struct batch damage_rows = {db, "INSERT INTO damage"};
    VECTOR_FOR_EACH (damage, dump->damage) {
        batch_add(&damage_rows,
                  VALUES(dump_id, as_text(damage->file ? damage->file : dump->path),
                         as_integer(damage->offset), as_ordinal(damage->line),
                         as_text(damage->message), as_text(damage->is_cut ? "cut" : "unreadable")));
    }

    CLEANUP(batch_flush) struct batch caveats = {db, "INSERT INTO caveats"};
    VECTOR_FOR_EACH (caveat, dump->caveats) {
        batch_add(&caveats, VALUES(dump_id, as_text(caveat->kind), as_text(caveat->message),
                                   as_ordinal(caveat->input_line)));
    }

    CLEANUP(batch_flush) struct batch input_text = {db, "INSERT INTO input_text"};
    VECTOR_FOR_EACH (run, dump->text_runs) {
        struct slice text = {dump->text.data + run->start, run->size};
        batch_add(&input_text, VALUES(dump_id, as_int(run->first_line),
                                      as_int(dump->text_is_tagged), as_slice(text)));
    }
}

static void write_binary_records(struct db *db, struct value dump_id, const struct dump *dump)
{
    if (dump->fingerprint) {
        db_run(db, "INSERT INTO binary_files VALUES (?, ?, ?)",
               VALUES(dump_id, as_text(dump->full_path), as_int((int64_t)dump->fingerprint)));
    }

    CLEANUP(batch_flush) struct batch input_records = {db, "INSERT INTO input_records"};
    VECTOR_FOR_EACH (record, dump->records) {
        batch_add(&input_records,
                  VALUES(dump_id, as_int(record->number), as_integer(record->offset),
                         as_text(record->text), thread_id(record->thread), as_text(record->file)));
    }
}

static void write_address_space(struct db *db, struct value dump_id, const struct dump *dump)
{
    CLEANUP(batch_flush) struct batch modules = {db, "INSERT INTO modules"};
    VECTOR_FOR_EACH (module, dump->modules) {
        batch_add(&modules,
                  VALUES(dump_id, as_slice(slice_base_name(slice_of(module->path))),
                         as_text(module->path), as_int(module->start), as_int(module->end),
                         as_int(module->bias), as_int(module->is_executable),
                         as_text(module->build_id), as_text(module->file),
                         as_integer(module->is_verified), as_text(module->debug_file),
                         as_text(module->symbols), as_text(module->wrong_file),
                         as_text(module->wrong_build_id), as_ordinal(module->input_line)));
    }

    CLEANUP(batch_flush) struct batch mappings = {db, "INSERT INTO mappings"};
    VECTOR_FOR_EACH (mapping, dump->mappings) {
        batch_add(&mappings, VALUES(dump_id, as_int(mapping->start), as_int(mapping->end),
                                    as_text(mapping->permissions), as_text(mapping->path),
                                    as_int(mapping->dumped_bytes)));
    }

    CLEANUP(batch_flush) struct batch timers = {db, "INSERT INTO timers"};
    VECTOR_FOR_EACH (timer, dump->timers) {
        batch_add(&timers, VALUES(dump_id, as_int(timer->kernel_id), as_text(timer->callback),
                                  as_ordinal(timer->input_line), as_integer(timer->signal),
                                  as_integer(timer->target_id), as_integer(timer->target_exists)));
    }
}

int64_t writer_add_process(struct db *db, int64_t key, struct integer pid, const char *started_at)
{
    db_run(db, "INSERT OR IGNORE INTO processes VALUES (NULL, ?, ?, ?)",
           VALUES(as_int(key), as_integer(pid), as_text(started_at)));
    return db_run(db, "SELECT id FROM processes WHERE key = ?", VALUES(as_int(key)));
}

void writer_mark_job(struct db *db)
{
    db_run(db, "UPDATE dumps SET job = (SELECT min(digest) FROM dumps)", NO_VALUES);
}

static bool has_dump(struct db *db, int64_t digest)
{
    return db_run(db, "SELECT 1 FROM dumps WHERE digest = ?", VALUES(as_int(digest))) != 0;
}

static struct value write_dump_row(struct db *db, const struct dump *dump, uint64_t process_key,
                                   uint64_t digest)
{
    int64_t process_id =
        writer_add_process(db, hash_as_id(process_key), dump->pid, dump->started_at);
    return as_int(db_insert(
        db,
        "INSERT INTO dumps"
        " VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
        VALUES(as_text(dump->path), as_text(dump->kind), as_int(process_id),
               as_text(dump->taken_at), as_text(dump->taken_at_utc), as_real(dump->uptime_seconds),
               as_text(dump->event), as_text(dump->event_detail), as_text(dump->event_message),
               as_ordinal(dump->event_line), as_text(dump->runtime), as_text(dump->os),
               as_text(dump->architecture), as_integer(dump->cpu_count),
               as_integer(dump->world_stopped), as_int(dump->is_fragment),
               as_int(dump->threads_complete), as_int(dump->locks_complete),
               as_int(hash_as_id(digest)))));
}

/* Damage counts, so that a damaged copy does not keep the clean file out of the case. */
static uint64_t digest_of(const struct dump *dump)
{
    uint64_t digest = hash_slice(dump->digest, buffer_slice(&dump->text));
    VECTOR_FOR_EACH (damage, dump->damage)
        digest = hash_number(digest, (uint64_t)damage->line);
    return digest;
}

struct error *writer_add_dump(struct db *db, struct dump *dump)
{
    uint64_t digest = digest_of(dump);
    if (has_dump(db, hash_as_id(digest)))
        return NULL;

    TRY(secrets_mask_dump(dump));

    db_begin(db);
    uint64_t process_key = dump->process_key ? dump->process_key : digest;
    struct value dump_id = write_dump_row(db, dump, process_key, digest);
    write_threads_and_locks(db, dump_id, process_key, dump);
    write_settings(db, dump_id, dump);
    write_crash(db, dump_id, &dump->crash);
    write_memory(db, dump_id, dump);
    write_damage_and_text(db, dump_id, dump);
    write_binary_records(db, dump_id, dump);
    write_address_space(db, dump_id, dump);
    loop_rows_write(db, dump_id, dump);
    if (dump->bp)
        bp_rows_write(db, dump_id, dump);
    if (dump->log)
        log_rows_write(db, dump_id, dump->log);
    if (dump->kernel)
        kernel_rows_write(db, dump_id, dump->kernel);
    if (dump->run)
        run_row_write(db, dump_id, dump->run);
    return db_end(db, NULL);
}
