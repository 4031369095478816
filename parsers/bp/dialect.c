/* Whether a file is of versions 1 to 3, and which library wrote it in which byte order. */
#include "parsers/bp/footer.h"
#include "parsers/bp/header.h"

enum {
    FIRST_EXACT_MINOR_RELEASE = 10,
    SIGNATURE_MINOR_RELEASE = 25,
    MAX_FALSE_STARTS = 1000,
};

/* The inner lengths of a group agree under only one of them. */
static const struct bp_dialect dialects[] = {
    {.id_size = 4},
    {.id_size = 2},
    {.id_size = 4, .is_adios2 = true},
    {.id_size = 4, .is_big_endian = true},
    {.id_size = 2, .is_big_endian = true},
    {.id_size = 4, .is_big_endian = true, .is_adios2 = true},
};

static const struct bp_dialect *dialect_at(struct group *group, struct arena *arena,
                                           struct slice file, uint64_t offset)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        if (group_read(group, arena, &dialects[i], file, offset))
            return &dialects[i];
    }
    return NULL;
}

/* Only the header, since the rest may be cut off. */
static const struct bp_dialect *dialect_of_header(struct slice head)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct group group = {0};
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        bool is_whole = group_read(&group, &arena, &dialects[i], slice_first(head, 4096), 0);
        if (is_whole || (group.has_header && group.declared_size >> 48 == 0))
            return &dialects[i];
    }
    return NULL;
}

bool bp_recognises_head(struct slice head)
{
    return dialect_of_header(head) || header_version(head);
}

bool bp_recognises_start(struct slice head)
{
    bool is_recognised = bp_recognises_head(head);
    for (size_t i = 0; i < COUNT_OF(dialects) && !is_recognised; i++)
        is_recognised = index_starts_at(&dialects[i], head, 0);
    return is_recognised;
}

bool v3_recognises(struct slice bytes)
{
    struct footer footer = footer_read(bytes);
    struct bp_dialect dialect = {4, footer.is_big_endian};
    return dialect_of_header(bytes) ||
           (footer.is_valid &&
            (footer.signature.size > 0 || index_starts_at(&dialect, bytes, footer.sections[0])));
}

static const struct bp_dialect *search_dialect(struct bp_output *output, struct slice file)
{
    const struct bp_dialect *found = dialect_at(output->group, &output->arena, file, 0);
    for (int order = 0; order < 2 && !found; order++) {
        const struct bp_dialect probe = {4, order == 1};
        uint64_t offset = 0;
        for (int i = 0; i < MAX_FALSE_STARTS && !found && offset < file.size; i++) {
            offset = group_search(&probe, file, offset + 1, file.size);
            found = dialect_at(output->group, &output->arena, file, offset);
        }
    }
    return found;
}

static bool is_adios2(struct slice signature)
{
    return slice_starts_with(signature, SIGNATURE_PREFIX "2");
}

bool dialect_find(struct bp_output *output)
{
    const struct bp_dialect *found = NULL;
    struct footer footer = {0};
    VECTOR_FOR_EACH (file, output->files) {
        if (!footer.is_valid)
            footer = footer_read((*file)->bytes);
        bool is_only_index =
            *file == output->top && (output->subfiles.count || footer.has_subfiles);
        if (!found && !(is_only_index && (footer.is_valid || output->subfiles.count)))
            found = search_dialect(output, (*file)->bytes);
    }
    for (size_t i = 0; !found && !footer.is_valid && i < output->files.count; i++)
        found = dialect_of_header(output->files.items[i]->bytes);

    struct bp_dialect *dialect = &output->dialect;
    *dialect = found ? *found
                     : (struct bp_dialect){footer.version == 1 ? 2 : 4, footer.is_big_endian,
                                           is_adios2(footer.signature)};
    output->signature = footer.signature;
    if (dialect->id_size == 2)
        output->version = 1;
    else
        output->version = footer.is_valid && footer.version == 2 ? 2 : 3;
    dialect->has_exact_lengths =
        dialect->is_adios2 ||
        (output->version == 3 && footer.signature.size > 0 &&
         footer.signature.data[SIGNATURE_MINOR_RELEASE] >= FIRST_EXACT_MINOR_RELEASE);
    return found || footer.is_valid;
}
