#include "parsers/bp/footer.h"

#include "parsers/bp/header.h"

struct footer footer_read(struct slice file)
{
    if (file.size <= FOOTER_SIZE)
        return (struct footer){0};
    const uint8_t *last = (const uint8_t *)file.data + file.size - 4;
    struct footer footer = {
        .start = file.size - FOOTER_SIZE,
        .is_big_endian = last[0] != 0,
        .has_subfiles = (last[2] & FOOTER_HAS_SUBFILES) != 0,
        .version = last[3],
    };

    struct cursor cursor = cursor_at(file, footer.start, footer.is_big_endian);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        footer.sections[i] = cursor_number(&cursor, 8);
    footer.is_valid = (last[0] <= 1 || last[0] == FOOTER_BIG_ENDIAN_IN_ADIOS1) && last[1] == 0 &&
                      last[2] <= (FOOTER_HAS_SUBFILES | FOOTER_HAS_TIMES) && footer.version >= 1 &&
                      footer.version <= 3 && footer.sections[0] < footer.sections[1] &&
                      footer.sections[1] < footer.sections[2] && footer.sections[2] < footer.start;

    struct slice before = slice_from(file, footer.start - FOOTER_SIGNATURE_SIZE);
    if (footer.is_valid && slice_starts_with(before, SIGNATURE_PREFIX)) {
        footer.signature = slice_first(before, FOOTER_SIGNATURE_SIZE);
        footer.start -= FOOTER_SIGNATURE_SIZE;
    }
    return footer;
}
