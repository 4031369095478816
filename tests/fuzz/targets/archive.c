/* Compressed files and archives, all the way from recognising them to storing what they hold. */
#include <stdio.h>

#include "parsers/walk.h"
#include "tests/fuzz/harness.h"

enum {
    /* The default allows gigabytes, which take longer than an input may. */
    MAX_UNPACKED_SIZE = 64 << 20,

    TAR_BLOCK_SIZE = 512,
    TAR_CHECKSUM_OFFSET = 148,
    TAR_CHECKSUM_SIZE = 8,
    TAR_MAGIC_OFFSET = 257,
};

static void ignore(UNUSED void *context, struct error *error)
{
    error_free(error);
}

void fuzz(struct slice input)
{
    struct input_reader reader = {
        case_borrow(),
        .options.limits.max_unpacked = MAX_UNPACKED_SIZE,
        .fail = ignore,
    };
    struct walk walk = {&reader, "input"};
    walk_visit_bytes(&walk, input);
    walk_finish(&walk);
    case_undo();
}

/* libarchive would otherwise turn away every changed name and size. */
static void mend_tar_header(uint8_t *header)
{
    memset(header + TAR_CHECKSUM_OFFSET, ' ', TAR_CHECKSUM_SIZE);
    unsigned sum = 0;
    for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
        sum += header[i];
    snprintf((char *)header + TAR_CHECKSUM_OFFSET, TAR_CHECKSUM_SIZE, "%06o", sum);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size = mutate_binary(data, size, max_size, seed);
    for (size_t at = 0; at + TAR_BLOCK_SIZE <= size; at += TAR_BLOCK_SIZE) {
        if (memcmp(data + at + TAR_MAGIC_OFFSET, "ustar", strlen("ustar")) == 0)
            mend_tar_header(data + at);
    }
    return size;
}
