/*
 * Which pieces of a page are of one dump. People paste a few threads, explain them, and paste some
 * more, so a piece continues the one before unless something shows that it cannot.
 */
#include "base/hash.h"
#include "parsers/hotspot/piece.h"

enum {
    LOW_HEAP_BITS = 36
};

enum index_kind {
    BY_ADDRESS,
    BY_JAVA_ID,
    BY_NATIVE_ID,
    BY_NAME,
    BY_LOCK,
    BY_HELD_LOCK,
};

static void *look_up(const struct piece *piece, enum index_kind kind, struct integer key)
{
    return key.known ? map_get(&piece->index, hash_number(kind, (uint64_t)key.value)) : NULL;
}

static void index_by(struct piece *piece, enum index_kind kind, struct integer key, void *value)
{
    if (key.known)
        map_put(&piece->index, piece->arena, hash_number(kind, (uint64_t)key.value), value);
}

static struct integer name_key(const char *name)
{
    return name ? known_integer((int64_t)hash_slice(0, slice_of(name))) : (struct integer){0};
}

void piece_keep_line(struct piece *piece, int64_t number, struct slice text)
{
    struct kept_line line = {number, {arena_copy(piece->arena, text), text.size}};
    VECTOR_ADD(piece->arena, piece->lines, line);
}

bool piece_has_threads(const struct piece *piece)
{
    return piece->entries.count > 0 || piece->report.count > 0 || piece->report_entries.count > 0;
}

/* The system's id tells least: a thread that has just ended may share it with a new one. */
static bool has_thread(const struct piece *piece, struct integer address, struct integer java_id,
                       struct integer native_id)
{
    if (address.known || java_id.known)
        return look_up(piece, BY_ADDRESS, address) || look_up(piece, BY_JAVA_ID, java_id);
    return look_up(piece, BY_NATIVE_ID, native_id) != NULL;
}

static bool known_to_differ(unsigned one, unsigned other)
{
    return one && other && one != other;
}

/* Debuggers print their deadlock report before the threads, and the JVM after them. */
static bool takes_no_more_threads(const struct piece *piece)
{
    bool has_both = piece->entries.count > 0 && piece->report.count > 0;
    return piece->list_has_ended || (has_both && piece->report.items[0].input_line >
                                                     piece->entries.items[0]->thread.input_line);
}

bool piece_admits(const struct piece *piece, const struct header *header)
{
    return !takes_no_more_threads(piece) && !known_to_differ(piece->dialect, header->dialect) &&
           !has_thread(piece, header->address, header->java_id, header->native_id);
}

void piece_add_entry(struct piece *piece, struct entry *entry)
{
    VECTOR_ADD(piece->arena, piece->entries, entry);
    index_by(piece, BY_ADDRESS, entry->thread.address, entry);
    index_by(piece, BY_JAVA_ID, entry->thread.java_id, entry);
    index_by(piece, BY_NATIVE_ID, entry->thread.native_id, entry);
    index_by(piece, BY_NAME, name_key(entry->thread.name), entry);

    struct integer stack = entry->stack_address;
    if (stack.known && (!piece->lowest_stack.known || stack.value < piece->lowest_stack.value))
        piece->lowest_stack = stack;
    if (stack.known && (!piece->highest_stack.known || stack.value > piece->highest_stack.value))
        piece->highest_stack = stack;
}

/* Object.wait() has let go of a monitor that the stack still lists. */
static bool surely_holds(const struct entry *entry, const struct mention *mention)
{
    return !mention_is_wait(mention) && !entry_is_inside(entry, "java.lang.Object.wait") &&
           !(mention->depth.known && mention->depth.value == 0);
}

struct comparison {
    bool contradicts;
    bool shares_lock;
    bool shares_high_lock; /* only a small heap has the same, low addresses in every run */
    bool shares_name;
};

static void compare_lock(const struct piece *whole, const struct mention *mention,
                         struct comparison *result)
{
    const char *class_name = look_up(whole, BY_LOCK, mention->address);
    if (!class_name)
        return;
    result->shares_lock = true;
    result->shares_high_lock |= (uint64_t)mention->address.value >> LOW_HEAP_BITS != 0;
    /* The deadlock report says "java.lang.Class" where a stack goes on with "for Shop". */
    if (mention->class_name && !slice_starts_with(slice_of(class_name), mention->class_name) &&
        !slice_starts_with(slice_of(mention->class_name), class_name))
        result->contradicts = true;
}

static struct comparison compare(const struct piece *whole, const struct piece *next)
{
    struct comparison result = {0};
    VECTOR_FOR_EACH (item, next->entries) {
        const struct entry *entry = *item;
        const struct thread *thread = &entry->thread;
        result.contradicts |=
            has_thread(whole, thread->address, thread->java_id, thread->native_id);
        result.shares_name |= look_up(whole, BY_NAME, name_key(thread->name)) != NULL;
        VECTOR_FOR_EACH (mention, entry->mentions) {
            compare_lock(whole, mention, &result);
            if (surely_holds(entry, mention) && look_up(whole, BY_HELD_LOCK, mention->address))
                result.contradicts = true;
        }
    }
    VECTOR_FOR_EACH (step, next->report)
        compare_lock(whole, &step->wanted, &result);
    return result;
}

static bool lies_far_above(struct integer high, struct integer low)
{
    /* The stacks of one process lie together, at a place that differs in each run. */
    static const uint64_t far = UINT64_C(64) << 30;

    return high.known && low.known && high.value > low.value &&
           (uint64_t)high.value - (uint64_t)low.value > far;
}

static bool stacks_lie_apart(const struct piece *one, const struct piece *other)
{
    return lies_far_above(one->lowest_stack, other->highest_stack) ||
           lies_far_above(other->lowest_stack, one->highest_stack);
}

bool piece_continues(const struct piece *whole, const struct piece *next)
{
    if (next->heading.is_present || known_to_differ(whole->dialect, next->dialect) ||
        known_to_differ(whole->header_fields, next->header_fields))
        return false;
    if (next->entries.count > 0 && takes_no_more_threads(whole))
        return false;
    if (next->report.count > 0 && whole->report_part == REPORT_ENDED)
        return false;
    if (!piece_has_threads(whole))
        return true;

    struct comparison found = compare(whole, next);
    if (found.contradicts)
        return false;
    /* A report is all about locks, so it has nothing to do with threads that share none. */
    if (next->entries.count == 0 || whole->entries.count == 0)
        return found.shares_lock || (whole->heading.is_present && !whole->list_has_ended);
    if (whole->heading.is_present)
        return found.shares_lock || next->list_has_ended || !stacks_lie_apart(whole, next);
    if (stacks_lie_apart(whole, next))
        return found.shares_high_lock;
    return found.shares_lock || !found.shares_name;
}

static void index_lock(struct piece *whole, const struct mention *mention)
{
    if (mention->address.known && !look_up(whole, BY_LOCK, mention->address)) {
        struct slice name = slice_of_optional(mention->class_name);
        index_by(whole, BY_LOCK, mention->address, arena_copy(whole->arena, name));
    }
}

static void join_entry(struct piece *whole, struct entry *entry)
{
    piece_add_entry(whole, entry);
    VECTOR_FOR_EACH (mention, entry->mentions) {
        index_lock(whole, mention);
        if (surely_holds(entry, mention))
            index_by(whole, BY_HELD_LOCK, mention->address, entry);
    }
}

void piece_join(struct piece *whole, const struct piece *next)
{
    VECTOR_FOR_EACH (entry, next->entries)
        join_entry(whole, *entry);
    VECTOR_FOR_EACH (entry, next->report_entries)
        VECTOR_ADD(whole->arena, whole->report_entries, *entry);
    VECTOR_FOR_EACH (step, next->report) {
        VECTOR_ADD(whole->arena, whole->report, *step);
        index_lock(whole, &step->wanted);
    }
    VECTOR_FOR_EACH (line, next->lines)
        VECTOR_ADD(whole->arena, whole->lines, *line);

    if (next->heading.is_present)
        whole->heading = next->heading;
    if (next->dialect != DIALECT_UNKNOWN)
        whole->dialect = next->dialect;
    if (next->header_fields)
        whole->header_fields = next->header_fields;
    if (next->report_part != REPORT_NONE)
        whole->report_part = next->report_part;
    if (!whole->stray_line)
        whole->stray_line = next->stray_line;
    if (!whole->zeroed_line)
        whole->zeroed_line = next->zeroed_line;
    whole->list_has_ended |= next->list_has_ended;
    whole->lists_synchronizers |= next->lists_synchronizers;
    whole->has_virtual_threads |= next->has_virtual_threads;
    whole->end_offset = next->end_offset;
}
