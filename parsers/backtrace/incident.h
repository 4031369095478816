/* The pieces that show one process at one moment. Each incident becomes a dump. */
#pragma once

#include "base/map.h"
#include "parsers/backtrace/piece.h"
#include "parsers/text/format.h"

/* A thread, which several pieces may show. */
struct shown_thread {
    struct thread *row;
    struct integer number;
    bool has_heading;
    bool has_table_row;
    VECTOR(int64_t) frame_numbers; /* as printed, for each frame of the row */
    struct sleep sleep;
    struct signal_signs signs;
    int64_t timer_call_line;
};

/* A debugger has printed a mutex. */
struct shown_owner {
    struct integer address;
    struct slice name; /* where there is no address */
    int64_t native_id;
    int64_t input_line;
};

/* What sets the stacks of one process apart from another's. */
struct likeness {
    bool has_main;
    bool is_aborting;
    struct integer thread_start; /* the return address in clone() */
    uint64_t lowest;             /* of the addresses in shared libraries; 0 if there are none */
    uint64_t highest;
};

struct incident {
    struct dump dump;
    enum dialect dialect;
    struct session session;
    struct likeness likeness;
    VECTOR(struct shown_thread *) threads;
    struct map by_native_id;
    struct map by_number;
    struct map by_stack;
    struct map locations;
    struct shown_thread *selected; /* whose stack a plain `bt` prints */
    struct shown_thread *first_heading;
    size_t heading_count;
    bool is_interrupted; /* by prose between the threads */

    struct shown_thread *signalled;
    struct signal_line signal;
    struct integer signal_code;
    int64_t address_line;
    struct last_words words;
    bool was_resumed; /* the debugger let the process go on */
    bool has_survived;
    VECTOR(struct shown_owner) owners;
};

/* The incidents of one source of lines, in turn. */
struct incidents {
    const struct text_origin *origin;
    struct integer pid; /* if the source is known to be one process */
    struct incident current;
    uint64_t last_stacks; /* a hash of those delivered last */
    struct error *error;
};

void incidents_add_piece(struct incidents *incidents, const struct piece *piece);

/* Delivers the current incident, if there is one. */
void incidents_deliver(struct incidents *incidents);

/* These fill in the dump once all its pieces are there. */
void incident_record_waits(struct incident *incident);
void incident_record_crash(struct incident *incident);

/* Gives the thread the piece's frames, and what they show. */
void incident_set_stack(struct incident *incident, struct shown_thread *thread,
                        const struct piece *piece);

/* Whether the piece shows frames that the thread has, and none that differ. */
enum agreement {
    STACKS_DIFFER,
    STACKS_DO_NOT_MEET,
    STACKS_AGREE,
};

enum agreement incident_compare_stack(const struct shown_thread *thread, const struct piece *piece);
