#include "base/units.h"

#include <ctype.h>
#include <math.h>

static double add_sign(struct buffer *out, double amount)
{
    if (amount < 0)
        buffer_add_char(out, '-');
    return fabs(amount);
}

void units_add_duration(struct buffer *out, double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"d", 24 * 60 * 60}, {"h", 60 * 60}, {"min", 60}, {"s", 1}};

    seconds = add_sign(out, seconds);
    if (seconds < 9.95) {
        buffer_add_format(out, "%g s", round(seconds * 10) / 10);
        return;
    }

    seconds = round(seconds);
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && seconds < units[unit].seconds)
        unit++;
    buffer_add_format(out, "%.0f %s", floor(seconds / units[unit].seconds), units[unit].name);

    if (unit + 1 < COUNT_OF(units)) {
        double rest = floor(fmod(seconds, units[unit].seconds) / units[unit + 1].seconds);
        if (rest > 0)
            buffer_add_format(out, " %.0f %s", rest, units[unit + 1].name);
    }
}

void units_add_size(struct buffer *out, double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    bytes = add_sign(out, bytes);
    size_t unit = 0;
    while (bytes >= 1024 && unit + 1 < COUNT_OF(units)) {
        bytes /= 1024;
        unit++;
    }
    int decimals = unit > 0 && bytes < 10 ? 1 : 0;
    buffer_add_format(out, "%.*f %s", decimals, bytes, units[unit]);
}

bool units_parse_size(struct slice text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGTP";

    double number;
    if (!slice_take_real(&text, &number))
        return false;
    text = slice_trim(text);
    const char *prefix =
        text.size > 0 ? strchr(prefixes, toupper((unsigned char)*text.data)) : NULL;
    if (prefix && *prefix) {
        number *= (double)((uint64_t)1 << 10 * (prefix - prefixes + 1));
        text = slice_from(text, 1);
        slice_take_prefix(&text, "i");
    }
    slice_take_prefix(&text, "B");
    if (text.size > 0 || number >= (double)INT64_MAX)
        return false;
    *bytes = (uint64_t)number;
    return true;
}

/* 0 if the text starts with no unit. */
static double take_time_unit(struct slice *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1},       {"min", 60},
                 {"m", 60},     {"h", 60 * 60}, {"d", 24 * 60 * 60}};

    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (slice_take_prefix(text, units[i].name))
            return units[i].seconds;
    }
    return 0;
}

bool units_parse_duration(struct slice text, double *seconds)
{
    double total = 0;
    for (bool is_first = true; is_first || text.size > 0; is_first = false) {
        double number;
        if (!slice_take_real(&text, &number))
            return false;
        double unit = is_first && text.size == 0 ? 1 : take_time_unit(&text);
        if (unit == 0)
            return false;
        total += number * unit;
    }
    *seconds = total;
    return true;
}
