/*
 * What the files of the HotSpot parser share. Lines are first read into pieces, which hold what the
 * text says and no more. Pieces that belong together are joined, and only then made into a dump.
 */
#pragma once

#include "parsers/text/format.h"

/* The name of the lock that a class has while it is being initialised starts with this. */
#define CLASS_LOCK_PREFIX "Class initialization monitor for "

enum dialect {
    DIALECT_UNKNOWN,
    DIALECT_JSTACK,   /* "main" #1 prio=5 tid=0x7f10 nid=0x2803 runnable */
    DIALECT_MXBEAN,   /* "main" prio=5 Id=1 RUNNABLE */
    DIALECT_VISUALVM, /* "main" - Thread t@1 */
    DIALECT_FORCED,   /* Thread 10243: (state = IN_JAVA) */
    DIALECT_TO_FILE,  /* #1 "main" */
    DIALECT_JSON,     /* the same, with -format=json */
};

enum relation {
    RELATION_HOLDS,
    RELATION_OWNS, /* a java.util.concurrent lock, which no frame is tied to */
    RELATION_ENTERS,
    RELATION_REENTERS,
    RELATION_AWAITS,
    RELATION_PARKS,
    RELATION_AWAITS_CLASS,
};

/* What one line says about a thread and a lock. */
struct mention {
    enum relation relation;
    struct integer address; /* or the identity hash, in dialects that have no addresses */
    const char *class_name;
    const char *owner_name;
    struct integer owner_id;
    struct integer depth;
    int64_t input_line;
};

/* The lines of one thread. */
struct entry {
    struct thread thread;
    VECTOR(struct mention) mentions;
    struct integer stack_address;
    const char *compile_task;
    int64_t compile_line;
    size_t carrier_frames; /* how many of the frames came before a mounted virtual thread's */
    bool is_idle_compiler;
    bool is_elided; /* frames were left out */
    bool in_synchronizers;
};

/* One step of the JVM's deadlock report. */
struct report_step {
    const char *waiter_name;
    struct mention wanted;
    int64_t input_line;
};

enum report_part {
    REPORT_NONE,
    REPORT_STEPS,
    REPORT_STACKS,
    REPORT_ENDED,
};

struct kept_line {
    int64_t number;
    struct slice text;
};

/* What stands before the first thread. */
struct heading {
    bool is_present;
    bool is_from_debugger; /* jhsdb, or jstack -F */
    const char *runtime;
    struct integer pid;
    struct real time; /* seconds, as if local time were UTC */
    bool time_is_utc;
    struct integer java_thread_count;
};

struct piece {
    struct arena *arena;
    struct heading heading;
    enum dialect dialect;
    unsigned header_fields; /* which optional fields the JVM prints; 0 if not known */
    VECTOR(struct entry *) entries;
    VECTOR(struct entry *) report_entries; /* the stacks that the deadlock report repeats */
    VECTOR(struct report_step) report;
    VECTOR(struct kept_line) lines;
    enum report_part report_part;
    bool list_has_ended;
    bool lists_synchronizers;
    bool has_virtual_threads;
    int64_t stray_line;  /* the first that tells of a lock, but of no known thread */
    int64_t zeroed_line; /* the first where zeros stand in place of the list of threads */
    int64_t end_offset;

    struct entry *current; /* the entry being read */
    struct map locations;  /* by the hash of a frame's text */
    struct map index;      /* for pieces.c */
    struct integer lowest_stack;
    struct integer highest_stack;
};

/* A thread's first line, taken apart. */
struct header {
    enum dialect dialect;
    unsigned optional_fields;
    struct slice name; /* its data is NULL if there is none */
    struct slice java_state;
    struct slice vm_state;
    struct slice wait; /* "CLASS@HASH owned by ..." */
    struct integer java_id;
    struct integer native_id;
    struct integer address;
    struct integer stack_address;
    struct integer priority;
    struct integer is_daemon;
    struct integer is_virtual;
    struct real cpu_seconds;
    struct real age_seconds;
};

/* headers.c */
bool header_parse(struct slice text, struct header *header);
struct entry *header_add_entry(struct piece *piece, const struct header *header, int64_t line);
bool is_java_state(struct slice word);

/* heading.c */
bool heading_is_banner(struct slice text);
bool heading_read_banner(struct piece *piece, struct slice text);
bool heading_read_time(struct heading *heading, struct slice text);
bool heading_read_detail(struct piece *piece, struct slice text);

/* entries.c */
struct entry *entry_new(struct piece *piece, int64_t line);
bool entry_read_line(struct piece *piece, struct slice text, int64_t line);
bool entry_is_inside(const struct entry *entry, const char *function_prefix);

/* frames.c */
bool frame_is_java(struct slice text);
bool frame_add(struct piece *piece, struct entry *entry, struct slice text, int64_t line);

/* mentions.c */
bool mention_parse(struct arena *arena, struct slice text, struct mention *mention);
bool mention_parse_object(struct arena *arena, struct slice text, struct mention *mention);
void mention_parse_owner(struct arena *arena, struct slice text, struct mention *mention);
bool mention_starts_stack(struct slice text);
bool mention_is_wait(const struct mention *mention);

/* report.c */
bool report_starts(struct slice text);
/* Whether the line starts an owner's name, and its quotes leave room for more after a line feed. */
bool report_leaves_owner_open(struct slice text);
bool report_read_line(struct piece *piece, struct slice text, int64_t line);

/* pieces.c */
void piece_keep_line(struct piece *piece, int64_t number, struct slice text);
bool piece_has_threads(const struct piece *piece);
bool piece_admits(const struct piece *piece, const struct header *header);
void piece_add_entry(struct piece *piece, struct entry *entry);
bool piece_continues(const struct piece *whole, const struct piece *next);
void piece_join(struct piece *whole, const struct piece *next);

/* deliver.c, and the steps that it takes, in this order. */
struct error *piece_deliver(struct piece *piece, const struct text_origin *origin);
void locks_resolve(struct piece *piece, struct dump *dump);
void targets_resolve(const struct piece *piece, struct dump *dump);
void identity_assign(const struct piece *piece, struct dump *dump);
