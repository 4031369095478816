/* What the files of the javacore parser share. */
#pragma once

#include "parsers/text/encoding.h"
#include "schema/dump.h"

/* How a line names a thread. Locks precede threads, so it is resolved when the dump ends. */
struct thread_reference {
    const char *name;
    struct integer address;
    struct integer object_address;
    struct integer native_id;
    struct integer flat_ident; /* Java 1.4's number for the owner of a flat monitor */
    int64_t input_line;
};

/* Who says so, in the order that the VM writes them. Where they disagree, the later one wins. */
enum claim_source {
    FROM_LOCK_LIST,
    FROM_DEADLOCK_REPORT,
    FROM_THREAD_ENTRY,
};

struct owner_claim {
    struct lock *lock;
    enum owner_state state;
    struct thread_reference owner;
    enum claim_source source;
};

struct wait_claim {
    struct lock *lock;
    enum wait_kind kind;
    struct thread_reference waiter;
};

/* One step of the VM's deadlock report: a thread, the lock that it wants, and the owner. */
struct deadlock_step {
    struct thread_reference waiter;
    struct thread_reference owner;
    struct lock *lock;
    enum wait_kind kind;
};

struct initializer_claim {
    struct thread *waiter;
    const char *initializer_name;
};

struct title_state {
    bool is_present;
    struct real taken_at; /* seconds, as if local time were UTC */
    struct real started_at;
    struct integer nanotime;
    struct integer start_nanotime;
    const char *file_name;
    struct converter charset;
};

struct thread_list_state {
    struct thread *current;  /* the entry being read */
    unsigned details_seen;   /* the detail lines that this entry has had */
    bool in_current_section; /* under "Current thread" */
    bool list_started;
    bool list_ended;
    bool list_is_damaged;
    struct integer live_count;
    struct map by_address;
    struct map locations; /* by the hash of a frame's text */
};

struct lock_state {
    struct lock *current;
    bool current_is_flat; /* a Java 1.4 flat monitor */
    bool list_started;
    bool list_is_damaged;
    struct map objects; /* by address */
    struct map system_monitors;
    struct map flat_idents; /* to a thread_reference */
    VECTOR(struct owner_claim) owners;
    VECTOR(struct wait_claim) waits;
    VECTOR(struct initializer_claim) initializers;
    VECTOR(struct deadlock_step) deadlock;
    struct deadlock_step next_step;
};

enum {
    MAX_NATIVE_MEMORY_DEPTH = 10 /* a tag has one digit for it */
};

struct memory_state {
    size_t heap; /* 1 + an index into the dump's memory areas, or 0 */
    size_t segments;
    bool vm_prints_totals;
    const char *native_paths[MAX_NATIVE_MEMORY_DEPTH];
};

/* The state for one dump. Zeroed, it is ready for the first line. */
struct parser {
    struct dump dump;
    int64_t line;          /* number of the line being read */
    const struct tag *tag; /* its tag */
    bool has_ended;        /* "END OF DUMP" was seen */
    struct title_state title;
    struct thread_list_state threads;
    struct lock_state locks;
    struct memory_state memory;
};

enum tag_flags {
    /* The line is not kept as text. A value may go on over untagged lines. */
    TAG_SECRET = 1 << 0,
    /* The line quotes a thread's name, which may hold any character, even a line feed. */
    TAG_NAMES_THREAD = 1 << 1,
    /* There are too many such lines to keep as text, or to check for stray bytes. */
    TAG_BULK = 1 << 2,
    /* The line alone does not make a file a javacore. */
    TAG_DECORATION = 1 << 3,
};

struct tag {
    const char *name;
    /* `text` is trimmed UTF-8 without the tag. Returns false if it cannot be understood. */
    bool (*read)(struct parser *parser, struct slice text);
    unsigned flags;
    const char *section; /* for the handlers that several tags share */
    const char *label;
};

/* Each list ends with a NULL name. */
extern const struct tag structure_tags[];
extern const struct tag title_tags[];
extern const struct tag crash_tags[];
extern const struct tag memory_tags[];
extern const struct tag lock_tags[];
extern const struct tag thread_tags[];
extern const struct tag frame_tags[];

/* fields.c: the small pieces that lines are made of. */
const char *parser_copy(struct parser *parser, struct slice text);
const char *parser_copy_dotted(struct parser *parser, struct slice java_name);
void parser_add_property(struct parser *parser, const char *name, struct slice value);
bool parser_read_labelled(struct parser *parser, struct slice text);
bool parser_read_pair(struct parser *parser, struct slice text);
bool parser_read_caveat(struct parser *parser, struct slice text);
struct integer integer_from_hex(struct slice text);
struct integer integer_from_decimal(struct slice text);
struct integer field_hex(struct slice text, const char *label);
struct integer field_decimal(struct slice text, const char *label);
struct slice field_word(struct slice text, const char *label);
bool split_quoted_name(struct slice text, struct slice *name, struct slice *rest);
bool read_thread_reference(struct parser *parser, struct slice text,
                           struct thread_reference *reference);

/* structure.c */
bool structure_starts_new_dump(const struct parser *parser, const struct tag *tag,
                               struct slice text);
void structure_note_lost_lines(struct parser *parser);

/* threads.c */
struct thread *threads_current(struct parser *parser);
struct thread *threads_start_unnamed(struct parser *parser);
bool threads_repeats_header(const struct parser *parser, struct slice text);

/* When a dump ends, in this order. */
void title_finish(struct parser *parser);
void crash_finish(struct parser *parser);
void memory_finish(struct parser *parser);
void threads_finish(struct parser *parser);
void frames_finish(struct parser *parser);
void resolve_locks(struct parser *parser);
void states_finish(struct parser *parser);
