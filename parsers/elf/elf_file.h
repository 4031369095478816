/* An executable, library or debug file. Addresses here are those that it was linked at. */
#pragma once

#include <gelf.h>

#include "parsers/elf/headers.h"
#include "parsers/file_search.h"

struct elf_file {
    const char *path; /* NULL for one that lies in a process's memory */
    Elf *elf;
    struct slice bytes;
    struct elf_headers headers;
    const char *build_id;
};

/* NULL unless it is 64-bit ELF, and no core. The result lives in the arena. */
struct elf_file *elf_file_open(struct arena *arena, const char *path);
struct elf_file *elf_file_from_bytes(struct arena *arena, struct slice bytes);
/* Accepts NULL. */
void elf_file_close(struct elf_file *file);

/* The first section of this name that has contents, or NULL. `file` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);
bool elf_file_has_dwarf(const struct elf_file *file);

/* Unlike `build_id`, it comes from the sections if there are any. NULL if there is none. */
const char *elf_file_find_build_id(struct arena *arena, const struct elf_file *file);

/* As a debug link gives it. */
uint32_t elf_file_checksum(const struct elf_file *file);

/* How a file names the one in which dwz has put the DWARF that it shares with others. */
struct shared_debug_link {
    const char *path;
    const char *build_id;
};

/* False if the file has none that can be read. `file` may be NULL. */
bool elf_file_shared_debug_link(struct arena *arena, const struct elf_file *file,
                                struct shared_debug_link *link);

/* The contents from `address` to the end of its segment. Empty if the file has none there. */
struct slice elf_file_bytes_at(const struct elf_file *file, uint64_t address, bool *is_writable);

/* The start of the last function in the unwind tables at or before `address`. */
bool elf_file_function_start(const struct elf_file *file, uint64_t address, uint64_t *start);

/* The address of the slot that the loader fills for this imported symbol, or 0. */
uint64_t elf_file_import_slot(const struct elf_file *file, const char *name);

/* The address of a slot with a relocation of this type for the file's own `value`, or 0. */
uint64_t elf_file_own_slot(const struct elf_file *file, uint32_t type, uint64_t value);

/* debug_files.c. `file` is NULL if it was not found, and then `build_id` and `name` must do. */
struct elf_file *elf_find_debug_file(struct arena *arena, const struct file_search *search,
                                     const struct elf_file *file, const char *build_id,
                                     struct slice name);

/*
 * The file in which dwz has put the DWARF that `file` shares with others. `is_needed` says whether
 * it names one.
 */
struct elf_file *elf_find_shared_debug_file(struct arena *arena, const struct file_search *search,
                                            const struct elf_file *file, bool *is_needed);

/* A program or library by its build ID, in the debug directories or from the server. */
struct elf_file *elf_find_by_build_id(struct arena *arena, const struct file_search *search,
                                      const char *build_id);
