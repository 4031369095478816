/* libarchive, which is loaded when it is first needed, and a reader of its that a source feeds. */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "parsers/source.h"

extern struct libarchive {
    __typeof__(archive_read_new) *archive_read_new;
    __typeof__(archive_read_append_filter) *archive_read_append_filter;
    __typeof__(archive_read_set_format) *archive_read_set_format;
    __typeof__(archive_read_set_options) *archive_read_set_options;
    __typeof__(archive_read_support_format_raw) *archive_read_support_format_raw;
    __typeof__(archive_read_support_format_empty) *archive_read_support_format_empty;
    __typeof__(archive_read_support_format_zip) *archive_read_support_format_zip;
    __typeof__(archive_read_open) *archive_read_open;
    __typeof__(archive_read_open_fd) *archive_read_open_fd;
    __typeof__(archive_read_next_header) *archive_read_next_header;
    __typeof__(archive_read_data) *archive_read_data;
    __typeof__(archive_read_free) *archive_read_free;
    __typeof__(archive_error_string) *archive_error_string;
    __typeof__(archive_entry_pathname) *archive_entry_pathname;
    __typeof__(archive_entry_hardlink) *archive_entry_hardlink;
    __typeof__(archive_entry_symlink) *archive_entry_symlink;
    __typeof__(archive_entry_filetype) *archive_entry_filetype;
    __typeof__(archive_entry_mtime) *archive_entry_mtime;
    __typeof__(archive_entry_mtime_nsec) *archive_entry_mtime_nsec;
    __typeof__(archive_entry_is_encrypted) *archive_entry_is_encrypted;
} libarchive;

enum {
    PACKED_BLOCK_SIZE = 128 * 1024
};

/* Zeroed, it is closed. */
struct packed_reader {
    struct archive *archive;
    struct source *packed;
    char *block;
};

/* The caller then says which formats to read, and starts it. Close it whatever the outcome. */
MUST_CHECK struct error *packed_reader_open(struct packed_reader *reader, struct source *packed);
void packed_reader_close(struct packed_reader *reader);

/* Returns libarchive's status. */
int packed_reader_start(struct packed_reader *reader);

/* Why the last call failed. If the source did, that is the cause. */
MUST_CHECK struct error *packed_reader_failure(const struct packed_reader *reader,
                                               const char *action);
