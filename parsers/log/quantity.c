#include "parsers/log/quantity.h"

#include "base/attributes.h"

static bool has_digit_at(struct slice text, size_t index)
{
    return index < text.size && is_digit(text.data[index]);
}

static bool starts_with_thousands(struct slice text)
{
    return slice_starts_with(text, ",") && has_digit_at(text, 1) && has_digit_at(text, 2) &&
           has_digit_at(text, 3) && !has_digit_at(text, 4);
}

static double take_number(struct slice *text)
{
    double value = 0;
    while (has_digit_at(*text, 0)) {
        value = 10 * value + (text->data[0] - '0');
        *text = slice_from(*text, 1);
        if (starts_with_thousands(*text))
            *text = slice_from(*text, 1);
    }

    bool has_point = slice_starts_with(*text, ".") || slice_starts_with(*text, ",");
    if (has_point && has_digit_at(*text, 1)) {
        *text = slice_from(*text, 1);
        for (double divisor = 10; has_digit_at(*text, 0); *text = slice_from(*text, 1)) {
            value += (text->data[0] - '0') / divisor;
            divisor *= 10;
        }
    }
    return value;
}

/* Returns the unit in seconds, or 0 if there is none. */
static double take_time_unit(struct slice *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {
        {"ms", 0.001}, {"s", 1},       {"sec", 1},  {"second", 1}, {"m", 60},
        {"min", 60},   {"minute", 60}, {"h", 3600}, {"hr", 3600},  {"hour", 3600},
    };

    struct slice rest = *text;
    slice_take_prefix(&rest, " ");
    for (size_t i = 0; rest.size > 0 && i < COUNT_OF(units); i++) {
        struct slice after = rest;
        if (rest.data[0] != units[i].name[0] || !slice_take_prefix(&after, units[i].name))
            continue;
        if (units[i].name[1])
            slice_take_prefix(&after, "s");
        if (after.size == 0 || !is_letter(after.data[0])) {
            *text = after;
            return units[i].seconds;
        }
    }
    return 0;
}

/* The rest of "1h5m30s" or "1 h 5 min", so that a duration is one number however long it gets. */
static void take_smaller_units(struct slice *text, struct quantity *duration)
{
    for (;;) {
        struct slice rest = *text;
        slice_take_prefix(&rest, " ");
        if (!has_digit_at(rest, 0))
            return;
        double count = take_number(&rest);
        double unit = take_time_unit(&rest);
        if (unit == 0 || unit >= duration->resolution)
            return;
        duration->value += count * unit;
        duration->resolution = unit;
        *text = rest;
    }
}

/* Returns 0 if there is none. */
static double take_total(struct slice *text, double part)
{
    static const char *const joints[] = {
        "/", "of ", "out of ", "total=", ",\"total\":", ", \"total\":",
    };

    struct slice rest = *text;
    slice_take_prefix(&rest, " ");
    if (part <= 100 && slice_take_prefix(&rest, "%")) {
        *text = rest;
        return 100;
    }
    for (size_t i = 0; rest.size > 0 && i < COUNT_OF(joints); i++) {
        if (rest.data[0] != joints[i][0] || !slice_take_prefix(&rest, joints[i]))
            continue;
        slice_take_prefix(&rest, " ");
        double total = take_number(&rest);
        /* A second slash makes it a date. */
        if (total == 0 || total < part || slice_starts_with(rest, "/"))
            return 0;
        *text = rest;
        return total;
    }
    return 0;
}

struct quantity quantity_take(struct slice *text)
{
    struct quantity quantity = {.place = text->data};
    quantity.value = take_number(text);

    /* Minutes and seconds, as in 05:30. */
    if (slice_starts_with(*text, ":") && has_digit_at(*text, 1) && has_digit_at(*text, 2) &&
        !has_digit_at(*text, 3)) {
        *text = slice_from(*text, 1);
        quantity.value = 60 * quantity.value + take_number(text);
        quantity.resolution = 1;
        return quantity;
    }

    quantity.total = take_total(text, quantity.value);
    quantity.resolution = take_time_unit(text);
    if (quantity.resolution > 0) {
        quantity.value *= quantity.resolution;
        quantity.total *= quantity.resolution;
        take_smaller_units(text, &quantity);
    }
    return quantity;
}
