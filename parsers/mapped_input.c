#include "parsers/mapped_input.h"

#include "parsers/spool.h"

struct error *mapped_input_open(struct mapped_input *input, struct source *source)
{
    *input = (struct mapped_input){source->bytes, .is_borrowed = source->bytes.data != NULL};
    if (input->is_borrowed)
        return NULL;

    CLEANUP(spool_close) struct spool spool = {0};
    struct file_range range = {source->descriptor, .size = source->file_size};
    if (!source->can_reopen)
        TRY(spool_add(&spool, source, &range));
    return file_range_map(range, false, &input->bytes);
}

void mapped_input_close(struct mapped_input *input)
{
    if (!input->is_borrowed)
        file_range_unmap(&input->bytes);
    *input = (struct mapped_input){0};
}
