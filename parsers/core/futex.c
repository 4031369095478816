/* What each thread that sleeps in futex() is waiting for, and who holds it. */
#include <inttypes.h>
#include <linux/futex.h>

#include "parsers/core/futex_shapes.h"

enum {
    PARKED_FRAMES_SIZE = 256
};

struct decoder {
    struct process *process;
    struct dump *dump;
    struct map threads; /* by the id that the process knows them by */
    struct map locks;   /* by address */
    bool knows_all_ids;
};

/*
 * qemu, and older riscv64 kernels, overwrite the address with the call's result. The caller keeps a
 * copy: it is taken if just one register points to a word that has the expected value.
 */
static uint64_t recover_address(const struct process *process, const struct registers *registers,
                                uint32_t expected)
{
    uint64_t found = 0;
    for (int i = 0; expected != 0 && i < process->architecture->register_count; i++) {
        uint64_t address = registers->values[i];
        struct cursor memory = {memory_dumped_at(process, address), process->headers.is_big_endian};
        if (address % 4 != 0 || address == found || cursor_number(&memory, 4) != expected)
            continue;
        if (found)
            return 0;
        found = address;
    }
    return found;
}

/* libgomp calls futex() itself, and Rust's library does so through syscall(). */
static bool is_foreign_call(const struct process *process, const struct thread *row)
{
    static const char *const glibc_modules[] = {"libc.", "libc-", "libpthread", "ld-", "ld64."};

    if (row->native_stack.frames.count == 0)
        return false;
    const struct location *top = row->native_stack.frames.items[0].location;
    if (slice_equals(slice_of_optional(top->function), "syscall"))
        return true;

    /* The program may have glibc inside it. */
    if (!top->module || !process->executable ||
        slice_equals(slice_base_name(slice_of(process->executable->path)), top->module))
        return false;
    for (size_t i = 0; i < COUNT_OF(glibc_modules); i++) {
        if (slice_starts_with(slice_of(top->module), glibc_modules[i]))
            return false;
    }
    return true;
}

static bool find_sleeper(const struct process *process, const struct process_thread *thread,
                         struct sleeper *sleeper)
{
    const uint64_t *arguments = thread->call.arguments;
    int command = (int)arguments[1] & FUTEX_CMD_MASK;
    *sleeper = (struct sleeper){
        .address = arguments[0],
        .expected = (uint32_t)arguments[2],
        .is_private = (arguments[1] & FUTEX_PRIVATE_FLAG) != 0,
        .has_bitset = command == FUTEX_WAIT_BITSET,
        .inherits_priority = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2,
        .is_timed = arguments[3] != 0,
        .is_foreign = is_foreign_call(process, thread->row),
    };

    /* After an earlier stop, a timed wait goes on under another name with the same arguments. */
    bool is_wait = command == FUTEX_WAIT || sleeper->has_bitset;
    bool is_resumed = strcmp(thread->call_name, "restart_syscall") == 0 && is_wait &&
                      sleeper->is_timed && arguments[1] != 0;
    bool is_futex =
        strcmp(thread->call_name, "futex") == 0 && (is_wait || sleeper->inherits_priority);
    if (thread->call.phase != CALL_ASLEEP || !(is_futex || is_resumed))
        return false;

    if (is_futex && !memory_segment_at(process, sleeper->address))
        sleeper->address = recover_address(process, &thread->registers, sleeper->expected);
    uint64_t word;
    sleeper->is_readable = memory_read(process, sleeper->address, 4, &word);
    sleeper->word = (uint32_t)word;
    return memory_segment_at(process, sleeper->address) != NULL;
}

static struct thread *thread_with_id(const struct decoder *decoder, int64_t id)
{
    const struct process_thread *thread = id ? map_get(&decoder->threads, (uint64_t)id) : NULL;
    return thread ? thread->row : NULL;
}

static const char *set_owner(const struct decoder *decoder, const struct sleeper *sleeper,
                             const struct object *object, struct lock *lock)
{
    struct arena *arena = &decoder->dump->arena;
    if (object->wait != WAIT_ENTER)
        return "";
    if (object->is_free) {
        lock->owner_state = OWNER_UNOWNED;
        return ", and it is free";
    }
    if (!object->owner_id)
        return ", and it records no owner";

    /* A lock that processes share may be held in another one. */
    lock->owner = thread_with_id(decoder, object->owner_id);
    if (lock->owner)
        lock->owner_state = OWNER_OWNED;
    else if (sleeper->is_private && decoder->knows_all_ids)
        lock->owner_state = OWNER_EXITED;
    lock->owner_name = arena_format(arena, "thread %" PRId64,
                                    lock->owner ? lock->owner->native_id.value : object->owner_id);
    return arena_format(arena, ", and its owner is %s", lock->owner_name);
}

static struct lock *lock_for(struct decoder *decoder, const struct sleeper *sleeper,
                             const struct object *object)
{
    struct process *process = decoder->process;
    struct dump *dump = decoder->dump;
    struct lock *lock = map_get(&decoder->locks, object->address);
    if (lock)
        return lock;

    lock =
        dump_add_lock(dump, object->kind, memory_symbol_at(process, &dump->arena, object->address));
    lock->address = known_integer((int64_t)object->address);
    map_put(&decoder->locks, &process->arena, object->address, lock);

    const char *ownership = set_owner(decoder, sleeper, object, lock);
    const char *text =
        sleeper->is_readable
            ? arena_format(&dump->arena, "the word at 0x%" PRIX64 " is %" PRIu32 "%s",
                           sleeper->address, sleeper->word, ownership)
            : arena_format(&dump->arena, "the word at 0x%" PRIX64 " is not in the dump",
                           sleeper->address);
    lock->input_line =
        dump_add_record(dump, memory_offset_in_core(process, sleeper->address), text, NULL);
    return lock;
}

static bool is_others_priority_mutex(const struct decoder *decoder, const struct thread *row,
                                     uint64_t address)
{
    const struct thread *owner =
        thread_with_id(decoder, futex_priority_mutex_owner(decoder->process, address));
    return owner && owner != row;
}

/*
 * The kernel refuses to close a cycle of priority-inheriting mutexes, and glibc then parks the
 * thread for good on a word in its own frame. The mutex that it wanted is taken to be the only one
 * of that kind to which its registers and innermost frames point.
 */
static void recover_priority_mutex(const struct decoder *decoder,
                                   const struct process_thread *thread, struct sleeper *sleeper)
{
    const struct process *process = decoder->process;
    const struct registers *registers = &thread->registers;
    uint64_t stack_pointer = registers->values[process->architecture->stack_pointer];
    if (sleeper->address - stack_pointer >= PARKED_FRAMES_SIZE || sleeper->expected != 0 ||
        futex_identify(decoder->process, sleeper).kind != LOCK_FUTEX)
        return;

    uint64_t found = 0;
    struct cursor stack = memory_cursor(process, stack_pointer);
    for (int i = 0; i < MAX_REGISTERS + PARKED_FRAMES_SIZE / 8; i++) {
        uint64_t address = i < MAX_REGISTERS ? registers->values[i] : cursor_number(&stack, 8);
        if (address == found || !is_others_priority_mutex(decoder, thread->row, address))
            continue;
        if (found)
            return;
        found = address;
    }

    uint64_t word;
    if (found && memory_read(process, found, 4, &word)) {
        sleeper->address = found;
        sleeper->word = (uint32_t)word;
        sleeper->inherits_priority = sleeper->is_parked = true;
    }
}

static const char *describe_sleep(struct dump *dump, const struct process_thread *thread,
                                  const struct sleeper *sleeper)
{
    if (sleeper->is_parked) {
        return arena_format(&dump->arena,
                            "thread %" PRId64 " was parked by glibc as it tried to lock 0x%" PRIX64,
                            thread->id, sleeper->address);
    }
    return arena_format(&dump->arena,
                        "thread %" PRId64 " sleeps in futex(0x%" PRIX64 ", 0x%X, %" PRIu32 ")%s",
                        thread->id, sleeper->address, (unsigned)thread->call.arguments[1],
                        sleeper->expected, sleeper->is_timed ? " with a time limit" : "");
}

static void record_wait(struct decoder *decoder, const struct process_thread *thread,
                        const struct sleeper *sleeper)
{
    struct dump *dump = decoder->dump;
    struct thread *row = thread->row;
    struct object object = futex_identify(decoder->process, sleeper);
    row->system_call = "futex";
    dump->locks_complete &= sleeper->is_readable;

    /* Its wake-up came while it was stopped for the dump, so it will not sleep again. */
    bool has_changed = sleeper->is_readable && sleeper->word != sleeper->expected;
    if (object.wait != WAIT_ENTER && has_changed && !object.lacks_wake_up) {
        row->state = THREAD_RUNNING;
        return;
    }

    const char *text = describe_sleep(dump, thread, sleeper);
    row->state = object.wait == WAIT_ENTER ? THREAD_BLOCKED : THREAD_WAITING;
    row->wait = (struct wait){
        .kind = object.wait,
        .lock = lock_for(decoder, sleeper, &object),
        .target = object.wait == WAIT_JOIN ? thread_with_id(decoder, object.owner_id) : NULL,
        .is_timed = known_integer(sleeper->is_timed),
    };

    /* libstdc++ never asks for a private futex. */
    bool is_private = sleeper->is_private || object.wait == WAIT_JOIN ||
                      image_is_private(decoder->process, sleeper->address);
    row->wait.lock->is_shared = known_integer(!is_private);
    row->wait.input_line =
        dump_add_record(dump, known_integer((int64_t)thread->offset), text, NULL);
}

void futex_record(struct process *process, struct dump *dump)
{
    struct decoder decoder = {process, dump, .knows_all_ids = dump->threads_complete};
    VECTOR_FOR_EACH (thread, process->threads) {
        decoder.knows_all_ids &= thread->inner_id.known;
        map_put(&decoder.threads, &process->arena,
                (uint64_t)(thread->inner_id.known ? thread->inner_id.value : thread->id), thread);
    }

    dump->locks_complete = dump->threads_complete;
    VECTOR_FOR_EACH (thread, process->threads) {
        struct sleeper sleeper;
        dump->locks_complete &= thread->registers.known != 0;
        if (!find_sleeper(process, thread, &sleeper))
            continue;
        recover_priority_mutex(&decoder, thread, &sleeper);
        record_wait(&decoder, thread, &sleeper);
    }
}
