#include "tests/instructions/patterns.h"

#include "analyzers/loops/pattern.h"

enum {
    LETTERS = 128,
    TRIES_TO_LOWER = 32,
};

/* What a row has to do with other instructions. */
enum role {
    STANDS_ALONE,
    RESERVES,
    CANCELS,
    STORES_IF_RESERVED,
    SIGNS,
    AUTHENTICATES,
    ROLE_COUNT,
};

struct cast {
    VECTOR(const struct pattern *) rows[ROLE_COUNT];
};

struct recipe {
    enum role role;
    const struct cast *cast;
};

struct fields {
    uint32_t values[LETTERS];
};

struct encoding {
    uint32_t word;
    unsigned bits;
};

static unsigned width_of(const struct pattern *row, char name)
{
    return field_width(&(struct decoded){.pattern = row}, name);
}

/* Fields often agree, so that one register is used twice. */
static struct fields draw_fields(const struct pattern *row, struct dice *dice)
{
    struct fields fields = {0};
    uint32_t common = (uint32_t)dice_bits(dice);
    for (const char *name = row->bits; *name; name++) {
        if (strchr(row->bits, *name) != name)
            continue;
        uint32_t *value = &fields.values[(size_t)*name];
        if (dice_one_in(dice, 4))
            *value = (uint32_t)dice_magnitude(dice, width_of(row, *name));
        else
            *value = dice_one_in(dice, 4) ? common : (uint32_t)dice_bits(dice);
    }
    return fields;
}

static struct encoding encode(const struct pattern *row, struct fields fields)
{
    struct encoding encoding = {0};
    for (size_t i = strlen(row->bits); i-- > 0;) {
        char name = row->bits[i];
        if (name == ' ')
            continue;
        uint32_t *rest = &fields.values[(size_t)name];
        uint32_t bit = is_digit(name) ? name == '1' : *rest & 1;
        *rest >>= 1;
        encoding.word |= bit << encoding.bits++;
    }
    return encoding;
}

/* False if an earlier row takes the encoding. */
static bool append(const struct target *target, const struct pattern *row,
                   const struct fields *fields, struct trial *trial)
{
    struct encoding encoding = encode(row, *fields);
    uint32_t bytes = target->is_big_endian ? htobe32(encoding.word) : htole32(encoding.word);
    memcpy(trial->start.code + trial->code_size, &bytes, encoding.bits / 8);
    trial->code_size += encoding.bits / 8;
    trial->is_system_call |= (encoding.word & target->system_call_mask) == target->system_call_bits;
    return pattern_find(target->processor->instruction_set, encoding.word, encoding.bits) == row;
}

static enum role role_in_reservation(const struct ir *ir)
{
    enum role role = CANCELS;
    bool has_a_part = false;
    for (const struct operation *operation = ir->operations; operation < ir->operations + ir->count;
         operation++) {
        has_a_part |= operation->target == SLOT_RESERVATION;
        if (operation->code == IR_LOAD || operation->code == IR_STORE)
            role = operation->code == IR_LOAD ? RESERVES : STORES_IF_RESERVED;
    }
    return has_a_part ? role : STANDS_ALONE;
}

static bool is_named(const struct pattern *row, const char *start)
{
    return slice_starts_with(slice_of(row->syntax), start);
}

static enum role role_of(const struct target *target, const struct pattern *row)
{
    if (is_named(row, "paci"))
        return SIGNS;
    if (is_named(row, "auti") || is_named(row, "reta"))
        return AUTHENTICATES;

    struct dice dice = {0};
    for (int i = 0; i < TRIES_TO_LOWER; i++) {
        struct trial sample = {0};
        struct fields fields = draw_fields(row, &dice);
        struct ir ir;
        if (append(target, row, &fields, &sample) &&
            target_lower(target, &ir, LOW_WINDOW, trial_code(&sample), NULL))
            return role_in_reservation(&ir);
    }
    return STANDS_ALONE;
}

static void add_form(const struct target *target, const struct pattern *row, struct cast *cast,
                     struct form_list *list)
{
    struct recipe *recipe = ARENA_NEW(&list->arena, struct recipe);
    *recipe = (struct recipe){role_of(target, row), cast};
    VECTOR_ADD(&list->arena, cast->rows[recipe->role], row);

    struct form form = {row, arena_format(&list->arena, "%s (%s)", row->syntax, row->bits),
                        .recipe = recipe};
    form.has_secret_result = recipe->role == SIGNS || recipe->role == AUTHENTICATES;
    if (is_named(row, "scv "))
        form.reason_to_skip = "qemu-user 7.2 does not have it";
    VECTOR_ADD(&list->arena, list->forms, form);
}

void patterns_list(const struct target *target, struct form_list *list)
{
    struct cast *cast = ARENA_NEW(&list->arena, struct cast);
    for (const struct pattern *const *table = target->processor->instruction_set->tables; *table;
         table++) {
        for (const struct pattern *row = *table; row->bits; row++) {
            if (row->lower != lower_refusal)
                add_form(target, row, cast, list);
        }
    }
}

/* The form's own row if that has the role, and otherwise any that does. */
static const struct pattern *row_for(const struct form *form, enum role role, struct dice *dice)
{
    const struct recipe *recipe = form->recipe;
    if (recipe->role == role)
        return form->row;
    return recipe->cast->rows[role].items[dice_below(dice, recipe->cast->rows[role].count)];
}

static bool draw_reservation(const struct target *target, const struct form *form,
                             struct dice *dice, struct trial *trial)
{
    const struct recipe *recipe = form->recipe;
    const struct pattern *load = row_for(form, RESERVES, dice);
    const struct pattern *store = row_for(form, STORES_IF_RESERVED, dice);
    struct fields of_load = draw_fields(load, dice);
    struct fields of_store = draw_fields(store, dice);
    for (const char *name = target->reservation_fields; *name; name++) {
        if (!dice_one_in(dice, 8))
            of_store.values[(size_t)*name] = of_load.values[(size_t)*name];
    }

    struct fields of_cancel = draw_fields(form->row, dice);
    return append(target, load, &of_load, trial) &&
           (recipe->role != CANCELS || append(target, form->row, &of_cancel, trial)) &&
           append(target, store, &of_store, trial);
}

/* The interpreter takes a signature to be right, so it is: made with the same key, of a pointer. */
static bool draw_signature(const struct target *target, const struct form *form, struct dice *dice,
                           struct trial *trial)
{
    const struct pattern *sign = row_for(form, SIGNS, dice);
    const struct pattern *authenticate = row_for(form, AUTHENTICATES, dice);
    struct fields key = draw_fields(sign, dice);
    trial->start.scalars[AARCH64_LINK] = trial->start.pc + 4 * dice_magnitude(dice, 20);
    return append(target, sign, &key, trial) && append(target, authenticate, &key, trial);
}

/* qemu 7.2 counts on into the upper half when the lower is zero. The manual stops at 32. */
static void avoid_fault_in_ctzw(struct snapshot *start)
{
    for (size_t i = 0; i < MAX_SCALARS; i++) {
        if ((uint32_t)start->scalars[i] == 0)
            start->scalars[i] = 0;
    }
}

bool patterns_draw(const struct target *target, const struct form *form, struct dice *dice,
                   struct trial *trial)
{
    const struct recipe *recipe = form->recipe;
    if (recipe->role == SIGNS || recipe->role == AUTHENTICATES)
        return draw_signature(target, form, dice, trial);
    if (recipe->role != STANDS_ALONE && !dice_one_in(dice, 4))
        return draw_reservation(target, form, dice, trial);
    if (is_named(form->row, "ctzw "))
        avoid_fault_in_ctzw(&trial->start);
    struct fields fields = draw_fields(form->row, dice);
    return append(target, form->row, &fields, trial);
}
