/*
 * Versions 1 to 3. A data file is process groups, an index and a footer. With subfiles, each is
 * such a file, and the top file has only an index of them all.
 *
 * An append writes its groups over the old index, and then a longer index after them. If it dies in
 * between, the file does not shrink, so the old footer still looks valid and points at data.
 */
#include "parsers/bp/footer.h"
#include "parsers/bp/header.h"

static struct index index_of_footer(const struct bp_file *file, const struct footer *footer)
{
    const uint64_t *sections = footer->sections;
    return (struct index){file, {sections[0], sections[1], sections[2], footer->start}};
}

static bool ends_at_footer(const struct index *index)
{
    uint64_t rest = index->file->bytes.size - index->found[SECTION_COUNT];
    return index_is_whole(index) &&
           (rest == FOOTER_SIZE || rest == FOOTER_SIZE + FOOTER_SIGNATURE_SIZE);
}

static bool is_right(const struct bp_output *output, const struct footer *footer,
                     const struct index *index)
{
    bool has_subfiles = index->file == output->top && output->subfiles.count > 0;
    return footer->is_valid && ends_at_footer(index) && footer->version == output->version &&
           memcmp(footer->sections, index->found, sizeof(footer->sections)) == 0 &&
           footer->has_subfiles == has_subfiles;
}

/* For an index that is in its proper place, after all the data. */
static void judge_index(struct bp_output *output, const struct footer *footer,
                        const struct index *index)
{
    const struct bp_file *file = index->file;
    if (index->fault.file)
        output_add_fault(output, index->fault);
    if (!index_is_whole(index) || is_right(output, footer, index))
        return;

    uint64_t end = index->found[SECTION_COUNT];
    struct bp_fault fault = {BP_GARBLED, BP_FOOTER, file, end, "the footer is wrong or unreadable"};
    if (end == file->bytes.size) {
        fault.damage = BP_MISSING;
        fault.detail = "the file ends where its footer should start";
    } else if (!footer->is_valid && !ends_at_footer(index) &&
               file->bytes.size - end < FOOTER_SIZE + FOOTER_SIGNATURE_SIZE) {
        fault = (struct bp_fault){BP_CUT, BP_FOOTER, file, file->bytes.size,
                                  "the file ends inside its footer"};
    }
    output_add_fault(output, fault);
}

/* Where an index starts, if that is what the file's last gap really is. */
static struct integer find_trailing_index(const struct bp_output *output,
                                          const struct bp_file *file)
{
    const struct bp_gap *gap = file->gaps.count ? VECTOR_LAST(file->gaps) : NULL;
    if (!gap || gap->time.known ||
        (file->parts.count && VECTOR_LAST(file->parts)->offset > gap->start))
        return (struct integer){0};

    uint64_t offset = gap->start;
    bool is_found = index_starts_at(&output->dialect, file->bytes, offset);
    while (!is_found && gap->is_striped && offset < gap->end) {
        offset += STRIPE_UNIT - offset % STRIPE_UNIT;
        is_found = index_starts_at(&output->dialect, file->bytes, offset);
    }
    return (struct integer){is_found, (int64_t)offset};
}

static bool has_data_from(const struct bp_file *file, uint64_t offset)
{
    const struct bp_gap *gap = file->gaps.count ? VECTOR_LAST(file->gaps) : NULL;
    return (file->parts.count && VECTOR_LAST(file->parts)->offset >= offset) ||
           (gap && gap->start >= offset && gap->time.known);
}

static void add_stale_footer(struct bp_output *output, const struct bp_file *file,
                             const struct footer *footer)
{
    output_add_fault(
        output, (struct bp_fault){
                    BP_STALE, BP_FOOTER, file, footer->sections[0],
                    "the footer points here, to an old index that later data has overwritten"});
}

static void add_missing_index(struct bp_output *output, const struct bp_file *file)
{
    bool ends_in_gap = file->gaps.count && VECTOR_LAST(file->gaps)->end == file->bytes.size;
    uint32_t time = file->parts.count ? VECTOR_LAST(file->parts)->time : 0;
    if (!ends_in_gap) {
        output_add_fault(output, (struct bp_fault){BP_MISSING, BP_INDEX, file, file->bytes.size,
                                                   "the file ends where its index should start",
                                                   time, UINT32_MAX});
    }
}

/* The data has been walked to the end of the file, because no footer's index holds up. */
static void read_without_footer(struct bp_output *output, struct bp_file *file,
                                const struct footer *footer, bool is_old_index_checked)
{
    struct integer start = find_trailing_index(output, file);
    file->gaps.count -= start.known;
    struct index index = {
        file, {(uint64_t)start.value, [SECTION_COUNT] = footer->is_valid ? footer->start : 0}};
    file->is_closed = start.known;
    if (start.known)
        index_check(output, &index);

    if (footer->is_valid && !ends_at_footer(&index) && has_data_from(file, footer->sections[0])) {
        /* What is left of the old index still says what the earlier steps hold. */
        struct index old = index_of_footer(file, footer);
        if (!is_old_index_checked && !index.is_whole[SECTION_VARIABLES])
            index_check(output, &old);
        add_stale_footer(output, file, footer);
    }
    if (start.known)
        judge_index(output, footer, &index);
    else
        add_missing_index(output, file);
}

static void read_data_file(struct bp_output *output, struct bp_file *file)
{
    struct footer footer = footer_read(file->bytes);
    uint64_t size = file->bytes.size;
    uint64_t limit = footer.is_valid ? footer.sections[0] : size;
    uint64_t end = walk_file(output, file, 0, limit);

    size_t gap_count = file->gaps.count;
    bool has_earlier_index = find_trailing_index(output, file).known &&
                             !index_starts_at(&output->dialect, file->bytes, limit);
    if (!footer.is_valid || has_earlier_index) {
        read_without_footer(output, file, &footer, false);
        return;
    }

    struct index index = index_of_footer(file, &footer);
    bool is_in_place = end == limit;
    if (is_in_place)
        index_check(output, &index);
    if (!index_is_whole(&index))
        walk_file(output, file, end, size);
    if (!is_in_place || has_data_from(file, limit)) {
        read_without_footer(output, file, &footer, is_in_place);
        return;
    }
    /* What was walked past the data was only the index. */
    file->gaps.count = gap_count;
    file->is_closed = true;
    output->has_whole_index |= file == output->top && !index.fault.file;
    judge_index(output, &footer, &index);
}

static void read_top_index(struct bp_output *output)
{
    const struct bp_file *file = output->top;
    struct footer footer = footer_read(file->bytes);
    struct index index = footer.is_valid ? index_of_footer(file, &footer) : (struct index){file};
    index.expected[SECTION_GROUPS] = 0;
    if (file->bytes.size > 0)
        index_check(output, &index);
    else
        output_add_missing_file(output, file);

    if (!index_is_whole(&index) || output->subfiles.count == 0)
        locate_missing_subfiles(output);
    output->has_whole_index =
        index_is_whole(&index) && !index.fault.file && output->faults.count == 0;
    judge_index(output, &footer, &index);
}

struct census {
    const struct bp_output *output;
    uint64_t group_count;
    uint32_t last_subfile;
};

static void count_group(void *context, UNUSED const struct group_entry *entry)
{
    ((struct census *)context)->group_count++;
}

static void count_block(void *context, UNUSED const struct label *label, const struct set *set,
                        UNUSED bool is_last)
{
    struct census *census = context;
    uint64_t number =
        set->subfile ? number_at(set->subfile, 4, census->output->dialect.is_big_endian) : OWN_FILE;
    census->last_subfile = number > census->last_subfile ? (uint32_t)number : census->last_subfile;
}

/* A run leaves the higher subfiles of an earlier one that had more. Its index has no use for them.
 */
static void read_subfiles(struct bp_output *output, const struct footer *footer)
{
    struct census census = {output};
    struct index index = index_of_footer(output->top, footer);
    if (footer->is_valid)
        index_read(&index, &output->dialect,
                   &(struct index_visitor){count_group, count_block, .context = &census});

    uint64_t part_count = 0;
    for (size_t i = 1, count = output->files.count; i < count; i++) {
        struct bp_file *file = output->files.items[i];
        if (index_is_whole(&index) && file->number > census.last_subfile &&
            part_count >= census.group_count)
            file->role = BP_LEFTOVER;
        else if (!file->is_missing)
            read_data_file(output, file);
        part_count += file->parts.count;
        output->has_leftovers |= file->role == BP_LEFTOVER;
    }
}

/* A directory of subfiles may be left from an earlier run that had the same name. */
static bool may_have_subfiles(const struct bp_output *output)
{
    struct slice bytes = output->top->bytes;
    struct footer footer = footer_read(bytes);
    return !bp_recognises_head(bytes) && (!footer.is_valid || footer.sections[0] == 0);
}

static struct error *explain_other_file(struct slice bytes)
{
    enum {
        MAX_RECORD_TAG = 3,
        PATH_TAG = 4,
    };

    if (bytes.size == 0)
        return error_new("is empty, and has no subfiles beside it");
    if (slice_starts_with(bytes, "version https://git-lfs"))
        return error_new("is a Git LFS pointer, and not the file itself: run 'git lfs pull'");
    if (slice_starts_with(bytes, "\x89HDF\r\n\x1a\n"))
        return error_new("is an HDF5 file, despite its name: read it with h5dump");
    if (header_version(bytes))
        return error_new("is one file of a BP%d output: give the whole directory",
                         header_version(bytes));

    /* Each record then was a size, a tag, a name, and a tag for the path. */
    for (int order = 0; order < 2; order++) {
        struct cursor cursor = cursor_at(bytes, 4, order == 1);
        uint64_t tag = cursor_number(&cursor, 4);
        if (tag <= MAX_RECORD_TAG && is_name(slice_first(cursor_counted(&cursor, 4), 1)) &&
            cursor_number(&cursor, 4) == PATH_TAG)
            return error_new("has ADIOS's layout of mid-2008, which is older than BP version 1 and "
                             "is not read");
    }
    return NULL;
}

struct error *v3_read(struct bp_output *output)
{
    TRY(output_add_file(output, output->path, BP_TOP, &output->top));
    struct slice bytes = output->top->bytes;
    bool is_index_only = may_have_subfiles(output);
    if (is_index_only)
        TRY(locate_subfiles(output));
    if (output->subfiles.count == 0 && !v3_recognises(bytes))
        TRY(explain_other_file(bytes));
    if (!dialect_find(output) && output->subfiles.count == 0)
        return error_unrecognised("is no BP file: it has neither a footer nor a process group");

    struct footer footer = footer_read(bytes);
    if (!is_index_only ||
        (output->subfiles.count == 0 && !(footer.is_valid && footer.has_subfiles))) {
        read_data_file(output, output->top);
    } else {
        read_subfiles(output, &footer);
        read_top_index(output);
    }
    return NULL;
}
