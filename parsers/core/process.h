/* A stopped process, from a core or a capture: what the files of the core parser share. */
#pragma once

#include "parsers/bundle.h"
#include "parsers/core/architecture.h"
#include "parsers/elf/module.h"
#include "schema/image.h"

enum {
    SMALLEST_PAGE = 4096
};

/* For the child process that runs libdw. It may wait longer, since it may be fetching debug files.
 */
#define READER_LIMITS ((struct isolation_limits){"the reader", .seconds = 600, .cpu_seconds = 40})

/* Who wrote the core. */
enum writer {
    WRITER_KERNEL,
    WRITER_DEBUGGER,
    WRITER_EMULATOR,
    WRITER_CAPTURE,
};

struct signal_record {
    int number;
    bool has_details;
    int code;
    uint64_t address;
    int sender;
    uint64_t offset; /* in the core */
};

struct process_thread {
    int64_t id;
    /* As its own process knows it, which differs if gcore ran outside its PID namespace. */
    struct integer inner_id;
    struct registers registers;
    struct vector_notes vector_notes;
    struct integer thread_pointer;
    struct real user_seconds;
    struct real system_seconds;
    struct signal_record signal;
    uint64_t offset; /* of its note in the core */

    struct system_call call;
    bool is_call_given; /* by /proc, and so not to be read from the registers */
    const char *call_name;
    struct thread *row;
};

struct file_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    const char *path;
};

struct process {
    struct arena arena;
    const char *path;
    struct slice bytes;
    struct elf_headers headers;
    const struct architecture *architecture;
    VECTOR(struct elf_segment) segments; /* of memory, by address */

    enum writer writer;
    struct integer id;
    struct integer parent_id;
    struct integer group_id;
    struct integer is_forked; /* and has not called exec() since */
    struct slice name;
    struct slice arguments;
    struct slice auxiliary_vector;
    VECTOR(struct process_thread) threads;
    VECTOR(struct file_mapping) file_mappings; /* by address */
    bool has_all_notes;
    bool was_running; /* some thread of it, while it was read */
    uint64_t bad_note_offset;

    VECTOR(struct module *) modules;    /* by address */
    VECTOR(struct slice) bundled_bytes; /* mapped for their files */
    struct module *executable;
    bool lacks_libraries; /* it has some, and their list could not be read */
    bool uses_libdw;
    uint64_t thread_id_offset; /* in glibc's thread descriptor; 0 if unknown */
};

/* process.c. A program or library is opened as a process that has only that module. */
MUST_CHECK struct error *process_open(struct process *process, const char *path,
                                      struct slice bytes);
void process_close(struct process *process);
bool process_is_core(const struct process *process);

/* Equal for equal files. To be quick, it covers only the notes and samples of the memory. */
uint64_t process_fingerprint(const struct process *process);

/* notes.c */
void notes_read(struct process *process);
/* 0 if it is absent. */
uint64_t notes_auxiliary_value(const struct process *process, uint64_t type);

/* memory.c */
const struct elf_segment *memory_segment_at(const struct process *process, uint64_t address);
const struct file_mapping *memory_file_mapping_at(const struct process *process, uint64_t address);
struct module *memory_module_at(const struct process *process, uint64_t address);
/* What the core itself holds, from `address` to the end of its segment. */
struct slice memory_dumped_at(const struct process *process, uint64_t address);
/* The same, or else the unchanging contents of a module's file. */
struct slice memory_at(const struct process *process, uint64_t address);
struct cursor memory_cursor(const struct process *process, uint64_t address);
bool memory_read(const struct process *process, uint64_t address, size_t size, uint64_t *number);
/* Empty if it is unreadable. */
struct slice memory_string(const struct process *process, uint64_t address, size_t max_size);
bool memory_is_code(const struct process *process, uint64_t address);
struct integer memory_offset_in_core(const struct process *process, uint64_t address);
/* "name" or "name+0x10", in `arena`. NULL if no symbol holds the address. */
const char *memory_symbol_at(struct process *process, struct arena *arena, uint64_t address);

/* image.c */
struct image image_of(struct process *process);
/* Whether this writable memory is known to be out of every other process's reach. */
bool image_is_private(const struct process *process, uint64_t address);

/* system_calls.c: NULL if we have none for it. */
const char *system_call_name(const struct process *process, uint64_t number);

/* modules.c */
void modules_find(struct process *process, const struct file_search *search);

/* The bias that a file would have. False if the file cannot be what was loaded. */
typedef bool bias_finder(const struct process *process, const struct module *module,
                         const struct elf_file *file, uint64_t *bias);

/* module_files.c: sets `file`, if a file that fits the process can be found. */
void module_find_file(struct process *process, struct module *module,
                      const struct file_search *search, bias_finder *find_bias);

/* bundled_files.c. NULL if it cannot be opened. */
struct elf_file *bundled_open(struct process *process, const struct bundled_file *bundled);
/* Looks in the bundle for what module_find_debug_file() did not find. */
void bundled_find_debug_files(struct process *process, struct module *module,
                              const struct file_search *search);

/* record.c. The second adds the threads and all that follows from them. `examine` may be NULL. */
void record_modules(const struct process *process, struct dump *dump);
void record_state(struct process *process, image_examiner *examine, struct dump *dump);

/* The steps of record_state(), in their order. */
void system_calls_record(struct process *process, struct dump *dump);
void glibc_record_threads(struct process *process);
void unwind_record(struct process *process, struct dump *dump);
void futex_record(struct process *process, struct dump *dump);
void signals_record(struct process *process, struct dump *dump);
void glibc_record_process(struct process *process, struct dump *dump);

/* signals.c: the address of the fault, if any, for which a handler was given this context. */
struct integer signals_saved_fault(const struct process *process, uint64_t context,
                                   const struct registers *interrupted);

/* glibc.c: whether a thread's id is at this address, in its descriptor. */
bool glibc_is_thread_id_field(const struct process *process, uint64_t address);

/* exception.c: the C++ exception that the thread is handling or has failed to catch. */
void exception_record(const struct process *process, const struct process_thread *thread,
                      struct dump *dump);

/* locations.c: the frames at one address, from the innermost inlined call outwards. */
struct code_address {
    uint64_t pc;
    bool is_return_address;
    bool is_signal;
    bool is_guessed;
    bool has_unwind_rules;
};

struct location_list {
    size_t count;
    struct location locations[];
};

struct location_list *locations_at(struct process *process, struct dump *dump,
                                   struct code_address address);
