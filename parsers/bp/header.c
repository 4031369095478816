#include "parsers/bp/header.h"

#include <stdio.h>

int header_version(struct slice bytes)
{
    if (bytes.size < HEADER_SIZE || (uint8_t)bytes.data[HEADER_BYTE_ORDER] > 1)
        return 0;
    if (bytes.data[HEADER_VERSION] == 4)
        return slice_starts_with(bytes, SIGNATURE_PREFIX) ? 4 : 0;

    /* Readers ignore the text, and some tools replace it. */
    char order = bytes.data[HEADER_COLUMN_MAJOR];
    bool is_sound = (order == 'y' || order == 'n') &&
                    (uint8_t)bytes.data[header_active_flag(5)] <= 1 &&
                    (uint8_t)bytes.data[HEADER_FLATTENS_STEPS] <= 1;
    return bytes.data[HEADER_VERSION] == 5 && is_sound ? 5 : 0;
}

static bool agrees_with_others(const struct bp_output *output, struct slice bytes)
{
    return header_version(bytes) == output->version &&
           (output->signature.size == 0 ||
            bytes.data[HEADER_BYTE_ORDER] == (char)output->dialect.is_big_endian);
}

bool header_read(struct bp_output *output, const struct bp_file *file)
{
    struct slice bytes = file->bytes;
    if (agrees_with_others(output, bytes)) {
        output->dialect.is_big_endian = bytes.data[HEADER_BYTE_ORDER] != 0;
        if (output->signature.size == 0)
            output->signature = slice_first(bytes, HEADER_SIZE);
        return true;
    }

    struct bp_fault fault = {BP_GARBLED, BP_HEADER, file, 0, "the file's header is unreadable"};
    if (bytes.size < HEADER_SIZE)
        fault =
            (struct bp_fault){BP_CUT, BP_HEADER, file, bytes.size, "the file ends in its header"};
    else if (zeros_around(bytes, 0, 0, HEADER_SIZE / 2).known)
        fault.damage = BP_ZEROED;
    if (bytes.size > 0)
        output_add_fault(output, fault);
    return false;
}

void header_find_activity(struct bp_output *output)
{
    const struct bp_file *file = output->top;
    size_t flag = header_active_flag(output->version);
    if (header_version(file->bytes) == output->version && file->bytes.data[flag] != 0) {
        output->active = (struct bp_fault){.file = file, flag, "the writer is marked active"};
    } else if (!file->is_missing && file->bytes.size == 0 && output->steps.count <= 1) {
        /* The header is written with the first step. */
        output->active =
            (struct bp_fault){.file = file, 0, "the writer has not ended a first step"};
    } else if (file->bytes.size == 0) {
        output_add_missing_file(output, file);
    }
}

void header_compose(const struct bp_output *output, const char *title, char header[HEADER_SIZE])
{
    /* For a lost header: the first release that has version 5's present layout. */
    static const char usual[HEADER_SIZE] = {
        [HEADER_RELEASE] = '2', '9', '0', [HEADER_MINOR_VERSION] = 2, [HEADER_COLUMN_MAJOR] = 'n'};

    struct slice signature = output->signature;
    memcpy(header, signature.size > 0 ? signature.data : usual, HEADER_SIZE);
    struct slice release =
        slice_from(slice_first(signature, HEADER_RELEASE), strlen(SIGNATURE_PREFIX));
    release =
        slice_starts_with(signature, SIGNATURE_PREFIX) ? slice_take_word(&release) : slice_of("2");

    memset(header, 0, HEADER_RELEASE);
    snprintf(header, HEADER_RELEASE, SIGNATURE_PREFIX "%.*s %s",
             SLICE_ARGS(slice_first(release, 8)), title);
    header[HEADER_BYTE_ORDER] = (char)output->dialect.is_big_endian;
    header[HEADER_VERSION] = (char)output->version;
    header[header_active_flag(output->version)] = 0;
}
