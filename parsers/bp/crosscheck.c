/*
 * Holds an index against the data. Looking up each block would read the data once for every
 * variable, so the hashes of the blocks are summed for each part, on both sides. Only the parts
 * whose sums differ are then compared block by block.
 */
#include <stdlib.h>

#include "parsers/bp/index.h"

enum {
    /* The index goes variable by variable. So many of its sets are put in the order of the parts.
     */
    MAX_DOUBTS = 1 << 18
};

/* A set of the index, for a part whose sums differ. */
struct doubt {
    struct bp_part *part;
    struct bp_variable *variable;
    uint64_t position;
    bool is_last;
};

struct checker {
    struct bp_output *output;
    struct index *index;
    bool is_top; /* it is not a subfile's own */
    struct arena scratch;
    VECTOR(struct bp_part *) touched;
    VECTOR(struct group_entry) groups;
    VECTOR(struct doubt) doubts;
    struct map times; /* of listings */
    VECTOR(struct listing *) listings;
    struct listing *last_listing;
    struct bp_part *last_part;
    const char *last_name;
    struct bp_variable *variable;
    struct bp_part *part_in_hand; /* whose blocks are in the output's list */
};

/* What the index says of one step. */
struct listing {
    uint32_t time;
    uint64_t text_digest;
};

struct place {
    struct bp_file *file; /* NULL if it is missing */
    uint32_t file_number;
    uint64_t offset;
    struct bp_part *part;
};

static void checker_release(struct checker *checker)
{
    arena_release(&checker->scratch);
}

static uint64_t number_in(const struct checker *checker, const char *bytes, size_t size)
{
    return number_at(bytes, size, checker->output->dialect.is_big_endian);
}

static struct bp_fault fault_at(const struct checker *checker, uint64_t offset, const char *detail)
{
    return (struct bp_fault){BP_GARBLED, BP_INDEX, checker->index->file, offset, detail};
}

static uint64_t position_of(const struct checker *checker, const struct set *set)
{
    return (uint64_t)(set->bytes.data - checker->index->file->bytes.data);
}

static void blame_index(struct checker *checker, uint64_t offset, const char *detail)
{
    struct bp_fault *first = &checker->index->fault;
    if (!first->file || (offset < first->offset && first->damage != BP_ZEROED))
        *first = fault_at(checker, offset, detail);
}

static inline bool part_holds(const struct bp_part *part, uint64_t offset)
{
    return offset - part->offset < part->size;
}

static struct bp_part *search_parts(const struct bp_file *file, uint64_t offset)
{
    for (size_t low = 0, high = file->parts.count; low < high;) {
        size_t middle = (low + high) / 2;
        struct bp_part *part = &file->parts.items[middle];
        if (part_holds(part, offset))
            return part;
        if (offset < part->offset)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

static struct bp_gap *search_gaps(const struct bp_file *file, uint64_t offset)
{
    for (size_t low = 0, high = file->gaps.count; low < high;) {
        size_t middle = (low + high) / 2;
        struct bp_gap *gap = &file->gaps.items[middle];
        if (offset < gap->start)
            high = middle;
        else if (offset >= gap->end)
            low = middle + 1;
        else
            return gap;
    }
    return NULL;
}

/* An index mostly goes from each part to the next. */
static inline struct bp_part *find_part(struct checker *checker, const struct bp_file *file,
                                        uint64_t offset)
{
    struct bp_part *part = checker->last_part;
    if (!part || part->file != file || part == VECTOR_LAST(file->parts) ||
        !part_holds(++part, offset))
        part = search_parts(file, offset);
    checker->last_part = part;
    return part;
}

static inline struct place place_of(struct checker *checker, const struct set *set)
{
    const struct bp_file *own = checker->index->file;
    struct place place = {(struct bp_file *)own, OWN_FILE,
                          number_in(checker, set->record_offset, 8)};
    if (own->role != BP_SUBFILE && own->parts.count == 0 && own->gaps.count == 0 && set->subfile) {
        place.file_number = (uint32_t)number_in(checker, set->subfile, 4);
        place.file = map_get(&checker->output->subfiles, place.file_number);
    }
    place.part = place.file ? find_part(checker, place.file, place.offset) : NULL;
    return place;
}

static inline struct listing *listing_for(struct checker *checker, uint32_t time)
{
    struct listing *listing = checker->last_listing;
    if (listing && listing->time == time)
        return listing;
    listing = map_get(&checker->times, time);
    if (!listing) {
        listing = ARENA_NEW(&checker->scratch, struct listing);
        listing->time = time;
        map_put(&checker->times, &checker->scratch, time, listing);
        VECTOR_ADD(&checker->scratch, checker->listings, listing);
    }
    return checker->last_listing = listing;
}

static inline struct bp_variable *variable_of(struct checker *checker, const struct label *label,
                                              const struct set *set)
{
    if (label->name.data != checker->last_name || checker->variable->type != set->type)
        checker->variable = catalogue_variable(checker->output, label, set->type, NULL);
    checker->last_name = label->name.data;
    return checker->variable;
}

static void note_stray(struct checker *checker, struct bp_variable *variable, const struct set *set,
                       struct place place)
{
    struct bp_output *output = checker->output;
    struct bp_gap *gap = place.file ? search_gaps(place.file, place.offset) : NULL;
    if (gap)
        gap->is_referenced = true;
    if (checker->is_top) {
        struct bp_block block = {variable, set->summary, .size = 1, set->is_compressed};
        output_count_block(output, NULL, &block);
    }
    if (!set->time)
        return;

    struct bp_step *step = output_step(output, (uint32_t)number_in(checker, set->time, 4));
    if (!step->stray.in_index.file) {
        step->stray = (struct bp_stray){
            fault_at(checker, position_of(checker, set), "the index has a block where none is"),
            place.file_number == OWN_FILE ? checker->index->file->number : place.file_number,
            place.offset};
    }
    /* No output has more subfiles than groups, so a larger number is damage to the index. */
    if (!place.file && place.file_number < checker->groups.count)
        output_subfile(output, place.file_number);
}

static void sum_block(void *context, const struct label *label, const struct set *set,
                      UNUSED bool is_last)
{
    struct checker *checker = context;
    struct bp_variable *variable = variable_of(checker, label, set);
    struct place place = place_of(checker, set);
    struct bp_part *part = place.part;
    uint32_t time = part ? part->time : 0;
    if (set->time)
        time = (uint32_t)number_in(checker, set->time, 4);
    struct listing *listing = listing_for(checker, time);
    if (is_placeless(&checker->output->dialect, set->type)) {
        listing->text_digest += block_hash(variable->key, 0, set->type, &set->summary);
        return;
    }
    if (!part) {
        note_stray(checker, variable, set, place);
        return;
    }

    if (part->listed_count++ == 0)
        VECTOR_ADD(&checker->scratch, checker->touched, part);
    uint64_t payload_offset = set->payload_offset ? number_in(checker, set->payload_offset, 8) : 0;
    part->listed_digest +=
        block_hash(variable->key, payload_offset, set->type, &set->summary) + (time ^ part->time);
    part->is_time_confirmed |= time == part->time;
}

static bool are_equal(const struct bp_dimensions *a, const struct bp_dimensions *b,
                      bool counts_only)
{
    bool is_equal = a->count == b->count;
    for (size_t i = 0; is_equal && i < a->count; i++) {
        is_equal = bp_dimension(a, a->counts, i) == bp_dimension(b, b->counts, i) &&
                   (counts_only || (bp_dimension(a, a->shape, i) == bp_dimension(b, b->shape, i) &&
                                    bp_dimension(a, a->start, i) == bp_dimension(b, b->start, i)));
    }
    return is_equal;
}

static bool is_local(const struct bp_dimensions *dimensions)
{
    struct bp_dimensions bare = *dimensions;
    bare.shape = bare.start = NULL;
    return are_equal(dimensions, &bare, false);
}

static bool have_same_range(const struct bp_type *type, const struct bp_summary *a,
                            const struct bp_summary *b)
{
    if (!bp_type_is_ordered(type) || !a->minimum || !a->maximum || !b->minimum || !b->maximum)
        return true;
    return memcmp(a->minimum, b->minimum, type->size) == 0 &&
           memcmp(a->maximum, b->maximum, type->size) == 0;
}

/* A record can have the dimensions of another block of its variable, but not any at all. */
static bool could_be_sibling(const struct bp_dimensions *found, const struct bp_dimensions *listed)
{
    bool could = found->count == listed->count;
    bool has_shape = !is_local(listed) && bp_dimension(listed, listed->shape, 0) < BP_LOCAL_VALUE;
    for (size_t i = 0; could && i < found->count; i++) {
        uint64_t numbers = bp_dimension(found, found->counts, i);
        if (has_shape)
            numbers |= bp_dimension(found, found->shape, i) | bp_dimension(found, found->start, i);
        could = numbers <= BP_MAX_DIMENSION && (found->shape || !has_shape);
    }
    return could;
}

enum judgement {
    AGREED,
    INDEX_KNOWS_MORE,
    INDEX_IS_WRONG,
    UNDECIDED, /* either may have been damaged, so the block cannot be trusted */
};

static enum judgement judge_ranges(const struct checker *checker, const struct bp_part *part,
                                   const struct bp_block *block, const struct set *set)
{
    const struct bp_output *output = checker->output;
    if (payload_check(output, part->file, block).verdict == PAYLOAD_AGREES)
        return INDEX_IS_WRONG;

    /* For a span, ADIOS2 writes the record before it has the values, and mends only the index. */
    struct bp_block listed = *block;
    listed.summary = set->summary;
    bool is_span = output->dialect.is_adios2 &&
                   payload_check(output, part->file, &listed).verdict != PAYLOAD_DISAGREES;
    return is_span && !block->is_compressed ? INDEX_KNOWS_MORE : UNDECIDED;
}

static enum judgement judge(const struct checker *checker, const struct bp_part *part,
                            const struct bp_block *block, const struct set *set)
{
    const struct bp_summary *found = &block->summary;
    const struct bp_summary *listed = &set->summary;
    bool is_adios2 = checker->output->dialect.is_adios2;
    /* Damage does not make the same new name twice. */
    if (block->variable != checker->variable)
        return block->variable->block_count > 1 ? INDEX_IS_WRONG : UNDECIDED;
    if (set->time && number_in(checker, set->time, 4) != part->time)
        return part->is_time_confirmed ? INDEX_IS_WRONG : UNDECIDED;
    if (set->payload_offset && number_in(checker, set->payload_offset, 8) != block->offset)
        return INDEX_IS_WRONG;

    if (found->value.size > 0 || listed->value.size > 0)
        return bp_values_are_equal(set->type, found->value, listed->value) ? AGREED : UNDECIDED;

    if (block->needs_index) {
        uint64_t size = bp_dimensions_bytes(&listed->dimensions, set->type->size);
        bool fits = set->is_compressed || size == block->size;
        return fits && could_be_sibling(&found->dimensions, &listed->dimensions) ? INDEX_KNOWS_MORE
                                                                                 : UNDECIDED;
    }

    bool has_leftovers =
        is_adios2 && is_local(&listed->dimensions) && !is_local(&found->dimensions);
    if (!are_equal(&found->dimensions, &listed->dimensions, has_leftovers))
        return UNDECIDED;
    if (!have_same_range(set->type, found, listed))
        return judge_ranges(checker, part, block, set);
    bool has_more = set->is_compressed || (listed->minimum && !found->minimum);
    return has_leftovers || (is_adios2 && has_more) ? INDEX_KNOWS_MORE : AGREED;
}

static const struct bp_block *find_block(struct checker *checker, struct bp_part *part,
                                         uint64_t record_offset)
{
    struct bp_output *output = checker->output;
    if (checker->part_in_hand != part)
        part_read_blocks(output, NULL, part);
    checker->part_in_hand = part;

    for (size_t low = 0, high = output->blocks.count; low < high;) {
        size_t middle = (low + high) / 2;
        uint64_t offset = output->group->records.items[middle].offset;
        if (offset == record_offset)
            return &output->blocks.items[middle];
        if (record_offset < offset)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

static void dispute(struct checker *checker, struct bp_part *part, const struct bp_block *block,
                    const struct set *set)
{
    struct bp_output *output = checker->output;
    if (block->variable != checker->variable)
        block->variable->block_count--;
    if (set->time && !part->is_time_confirmed) {
        /* The record may be the one that is right. */
        output_step(output, part->time)->has_lost_part = true;
        part->time = (uint32_t)number_in(checker, set->time, 4);
    }
    if (part->is_damaged)
        return;

    part->is_damaged = true;
    const char *detail = arena_format(&output->arena, "a record of %s and the index disagree",
                                      checker->variable->name);
    output_add_fault(output, (struct bp_fault){BP_DISPUTED, BP_DATA, part->file,
                                               number_in(checker, set->record_offset, 8), detail,
                                               part->time, part->time});
}

static bool is_settled(const struct bp_part *part)
{
    return part->listed_digest == part->digest && part->listed_count == part->block_count &&
           !part->needs_index;
}

static void settle_doubt(struct checker *checker, const struct doubt *doubt)
{
    struct bp_output *output = checker->output;
    struct bp_part *part = doubt->part;
    struct cursor cursor =
        cursor_at(checker->index->file->bytes, doubt->position, output->dialect.is_big_endian);
    struct set set;
    set_begin(&set, bp_type_numbered(doubt->variable->type_code));
    if (!set_read(&cursor, &output->dialect, SET_IN_VARIABLE_INDEX, &set) || !set.record_offset)
        return;

    checker->variable = doubt->variable;
    const struct bp_block *block =
        find_block(checker, part, number_in(checker, set.record_offset, 8));
    enum judgement judgement = block ? judge(checker, part, block, &set) : INDEX_IS_WRONG;
    /* ADIOS 1 can then index a scalar that it had no room to write. */
    if (output->group->has_overflowed && set.summary.value.size > 0 &&
        part->listed_count > part->block_count)
        return;
    if (judgement == INDEX_KNOWS_MORE && !doubt->is_last) {
        correction_add(output, part->file, block->offset, &set);
        output_widen_range(output,
                           &(struct bp_block){block->variable, set.summary, .size = block->size});
    } else if (judgement == UNDECIDED && !doubt->is_last &&
               part->listed_count <= part->block_count) {
        dispute(checker, part, block, &set);
    } else if (judgement != AGREED) {
        blame_index(checker, doubt->position, "the index is wrong about a block");
    }
}

static int compare_doubts(const void *first, const void *second)
{
    const struct doubt *a = first;
    const struct doubt *b = second;
    if (a->part->file != b->part->file)
        return a->part->file->number < b->part->file->number ? -1 : 1;
    if (a->part != b->part)
        return a->part < b->part ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void settle_doubts(struct checker *checker)
{
    if (checker->doubts.count > 0)
        qsort(checker->doubts.items, checker->doubts.count, sizeof(struct doubt), compare_doubts);
    VECTOR_FOR_EACH (doubt, checker->doubts)
        settle_doubt(checker, doubt);
    checker->doubts.count = 0;
    checker->last_name = NULL;
}

static void doubt_block(void *context, const struct label *label, const struct set *set,
                        bool is_last)
{
    struct checker *checker = context;
    struct place place = place_of(checker, set);
    if (!place.part || is_settled(place.part) || is_placeless(&checker->output->dialect, set->type))
        return;

    struct doubt doubt = {place.part, variable_of(checker, label, set), position_of(checker, set),
                          is_last};
    VECTOR_ADD(&checker->scratch, checker->doubts, doubt);
    if (checker->doubts.count == MAX_DOUBTS)
        settle_doubts(checker);
}

static void keep_group(void *context, const struct group_entry *entry)
{
    struct checker *checker = context;
    VECTOR_ADD(&checker->scratch, checker->groups, *entry);
}

static void keep_attribute(void *context, const struct label *label, const struct set *set)
{
    struct checker *checker = context;
    struct attribute_record record = {
        .label = *label,
        .count = bp_dimensions_bytes(&set->summary.dimensions, 1),
        .value = set->summary.value,
        .length_size = 2,
    };
    if (set->variable_id)
        record.variable_id =
            (uint32_t)number_in(checker, set->variable_id, checker->output->dialect.id_size);
    uint32_t time = set->time ? (uint32_t)number_in(checker, set->time, 4) : 0;
    if ((set->type != NULL) == (set->summary.value.data != NULL))
        catalogue_attribute(checker->output, &record, time, true);
}

/* Only ADIOS 1 has true offsets here, and only for one file does it say which. */
static void check_group_entries(struct checker *checker)
{
    const struct bp_file *file = checker->index->file;
    if (checker->output->dialect.is_adios2 || (file->parts.count == 0 && file->gaps.count == 0))
        return;

    VECTOR_FOR_EACH (entry, checker->groups) {
        struct bp_part *part = find_part(checker, file, entry->offset);
        struct bp_gap *gap = part ? NULL : search_gaps(file, entry->offset);
        if (part && part->offset == entry->offset && part->time == entry->time) {
            part->rank = entry->rank;
            part->has_rank = true;
        } else if (gap) {
            gap->is_referenced = true;
        } else {
            blame_index(checker, entry->position, "the index is wrong about a process group");
            checker->index->is_whole[SECTION_GROUPS] = false;
        }
    }
}

static void tell_steps(struct checker *checker)
{
    struct bp_output *output = checker->output;
    const struct index *index = checker->index;
    /* Version 4 can spread a step over several indices. Before that, each is for the whole file. */
    bool adds = output->dialect.has_tags;
    if (index->is_whole[SECTION_GROUPS]) {
        for (size_t i = 0; !adds && i < checker->groups.count; i++)
            output_step(output, checker->groups.items[i].time)->listed_ranks.count = 0;
        VECTOR_FOR_EACH (entry, checker->groups) {
            struct bp_step *step = output_step(output, entry->time);
            VECTOR_ADD(&output->arena, step->listed_ranks, entry->rank);
            step->listing = fault_at(checker, index->found[SECTION_GROUPS],
                                     "the list of process groups disagrees with the data");
        }
    }
    if (!index->is_whole[SECTION_VARIABLES])
        return;
    VECTOR_FOR_EACH (listing, checker->listings) {
        struct bp_step *step = output_step(output, (*listing)->time);
        step->has_listed_blocks = true;
        step->listed_text_digest = (adds ? step->listed_text_digest : 0) + (*listing)->text_digest;
    }
}

void index_check(struct bp_output *output, struct index *index)
{
    CLEANUP(checker_release)
    struct checker checker = {output, index, index->file->role != BP_SUBFILE};
    index_read(index, &output->dialect,
               &(struct index_visitor){keep_group, sum_block, keep_attribute, &checker});

    bool is_all_settled = true;
    VECTOR_FOR_EACH (part, checker.touched)
        is_all_settled &= is_settled(*part);
    if (!is_all_settled) {
        struct index again = *index;
        index_read(&again, &output->dialect,
                   &(struct index_visitor){.block = doubt_block, .context = &checker});
        settle_doubts(&checker);
    }

    VECTOR_FOR_EACH (touched, checker.touched) {
        struct bp_part *part = *touched;
        if (!index->fault.file && !part->is_damaged && part->listed_count < part->block_count)
            blame_index(&checker, index->found[SECTION_VARIABLES], "the index lacks some blocks");
        part->is_listed |= checker.is_top;
        part->listed_count = 0;
        part->listed_digest = 0;
    }
    check_group_entries(&checker);
    if (checker.is_top)
        tell_steps(&checker);
}
