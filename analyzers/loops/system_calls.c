#include "analyzers/loops/system_calls.h"

#include <string.h>

#include "analyzers/loops/idioms.h"
#include "base/attributes.h"

enum {
    LONGEST_SECONDS = 1,
    MILLISECONDS = 1000,
    MICROSECONDS = 1000 * 1000,
    NANOSECONDS = 1000 * 1000 * 1000,
};

static ir_value argument(struct ir *ir, unsigned index)
{
    return ir_get(ir, SLOT_CALL_ARGUMENTS + index);
}

static void require_at_most(struct ir *ir, unsigned bits, ir_value value, uint64_t most)
{
    ir_require(ir, ir_binary(ir, IR_LESS, bits, value, ir_constant(most + 1)), OBSTACLE_LONG_WAIT);
}

static void require_short(struct ir *ir, ir_value time, uint64_t fractions)
{
    ir_require(ir, ir_flip(ir, ir_is(ir, 64, time, 0)), OBSTACLE_LONG_WAIT);
    require_at_most(ir, 64, ir_load(ir, 64, time, 0), LONGEST_SECONDS);
    require_at_most(ir, 64, ir_load(ir, 64, ir_offset(ir, time, 8), 0), fractions - 1);
}

static void require_no_descriptors(struct ir *ir, ir_value count)
{
    ir_require(ir, ir_is(ir, 32, count, 0), OBSTACLE_LONG_WAIT);
}

/* These calls write back the time that is left. */
static void use_up(struct ir *ir, ir_value time, uint64_t fractions)
{
    require_short(ir, time, fractions);
    ir_store(ir, 64, time, ir_undefined(ir));
    ir_store(ir, 64, ir_offset(ir, time, 8), ir_undefined(ir));
}

static void lower_yield(UNUSED struct ir *ir)
{
}

static void lower_nanosleep(struct ir *ir)
{
    require_short(ir, argument(ir, 0), NANOSECONDS);
}

/* Its first argument, the clock, is not read: an emulator's core has the result in its place. */
static void lower_clock_nanosleep(struct ir *ir)
{
    ir_value is_relative = ir_is(ir, 32, argument(ir, 1), 0);
    ir_require(ir, is_relative, OBSTACLE_LONG_WAIT);
    require_short(ir, argument(ir, 2), NANOSECONDS);
}

static void lower_poll(struct ir *ir)
{
    require_no_descriptors(ir, argument(ir, 1));
    require_at_most(ir, 32, argument(ir, 2), (uint64_t)(LONGEST_SECONDS + 1) * MILLISECONDS - 1);
}

static void lower_ppoll(struct ir *ir)
{
    require_no_descriptors(ir, argument(ir, 1));
    use_up(ir, argument(ir, 2), NANOSECONDS);
}

static void lower_select(struct ir *ir)
{
    require_no_descriptors(ir, argument(ir, 0));
    use_up(ir, argument(ir, 4), MICROSECONDS);
}

static void lower_pselect(struct ir *ir)
{
    require_no_descriptors(ir, argument(ir, 0));
    use_up(ir, argument(ir, 4), NANOSECONDS);
}

enum obstacle_kind system_call_lower(struct ir *ir, const char *name)
{
    static const struct {
        const char *name;
        void (*lower)(struct ir *ir); /* NULL for one that reads a clock */
    } calls[] = {
        {"sched_yield", lower_yield},
        {"nanosleep", lower_nanosleep},
        {"clock_nanosleep", lower_clock_nanosleep},
        {"poll", lower_poll},
        {"ppoll", lower_ppoll},
        {"select", lower_select},
        {"pselect6", lower_pselect},
        {"clock_gettime"},
        {"getrusage"},
        {"gettimeofday"},
        {"time"},
        {"times"},
    };

    for (size_t i = 0; name && i < COUNT_OF(calls); i++) {
        if (strcmp(name, calls[i].name) != 0)
            continue;
        if (!calls[i].lower)
            return OBSTACLE_CLOCK;
        calls[i].lower(ir);
        return OBSTACLE_NONE;
    }
    return OBSTACLE_SYSTEM_CALL;
}
