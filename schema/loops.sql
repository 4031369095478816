-- What the loop prover found by replaying the threads of a core. docs/loops.md has the method.

CREATE TABLE loops (
    -- A thread that was running, or asleep in a short poll, and what its replay showed.
    thread_id INTEGER PRIMARY KEY REFERENCES threads,  -- the thread
    verdict TEXT NOT NULL,      -- endless, waits, polls, external, no-repeat or undecided
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    reason TEXT,                -- why nothing was proved
    has_run_out INTEGER NOT NULL,  -- 1 if the replay ended at a limit of steps or memory
    steps INTEGER NOT NULL,     -- instructions replayed
    period INTEGER,             -- instructions in one pass of the cycle; NULL if none was proved
    cycle_id INTEGER,           -- equal for the same instructions of the same build, in any dump
    location_id INTEGER REFERENCES locations,  -- where the loop is
    system_call TEXT,           -- the call that it sleeps or yields in
    shape TEXT,                 -- stale-swap, spin-lock, hoisted-load, cyclic-list, countdown or
                                -- overstep, if it has one of those
    subject TEXT,               -- the word or the node that the shape is about
    amount INTEGER,             -- the list's length, the counter's step in a pass, or the word's value
    exit_count INTEGER,         -- branches that would leave the loop's own code
    word_count INTEGER,         -- changeable words that steer it
    sharing TEXT,               -- the most open among those: private, unknown or shared
    is_disturbed INTEGER,       -- 1 if another thread's replay changes one of them, or one is a lock
                                -- that it releases and another thread sleeps on
    feeds_another INTEGER,      -- 1 if another thread's replay reads memory that it keeps changing
    is_verified INTEGER         -- 0 if it was read from a file that no build ID vouches for
);

CREATE TABLE loop_instructions (
    -- The distinct instructions of a cycle, in the order that a pass first meets them.
    thread_id INTEGER NOT NULL REFERENCES threads,  -- the looping thread
    position INTEGER NOT NULL,  -- from 1
    address INTEGER NOT NULL,   -- where it is
    text TEXT NOT NULL,         -- in assembly language
    times INTEGER NOT NULL,     -- how often one pass runs it
    call_depth INTEGER NOT NULL,  -- 0 in the loop's own function, 1 in what that calls, and so on
    location_id INTEGER NOT NULL REFERENCES locations,  -- its function and line
    input_line INTEGER,         -- its record
    PRIMARY KEY (thread_id, position)
) WITHOUT ROWID;

CREATE TABLE loop_exits (
    -- The branches in a loop's own function that would leave the cycle.
    thread_id INTEGER NOT NULL REFERENCES threads,  -- the looping thread
    position INTEGER NOT NULL,  -- from 1; the one that shows the loop's shape is first
    address INTEGER NOT NULL,   -- of the branch
    target INTEGER NOT NULL,    -- the way that it never goes
    reason TEXT NOT NULL,       -- why not, as a phrase: "compares ... with ..."
    first_value INTEGER,        -- what it compares, on the last pass replayed
    second_value INTEGER,       -- what with
    input_line INTEGER,         -- its record
    PRIMARY KEY (thread_id, position)
) WITHOUT ROWID;

CREATE TABLE loop_words (
    -- The changeable memory that steers a cycle. Those that an exit tests are first.
    thread_id INTEGER NOT NULL REFERENCES threads,  -- the looping thread
    position INTEGER NOT NULL,  -- from 1
    address INTEGER NOT NULL,   -- where it is
    size INTEGER NOT NULL,      -- in bytes, up to 8
    value INTEGER,              -- what the core holds there
    name TEXT NOT NULL,         -- its symbol, or else its address
    sharing TEXT NOT NULL,      -- private, unknown or shared
    is_tested INTEGER NOT NULL, -- 1 if an exit compares it
    is_written INTEGER NOT NULL,  -- 1 if the loop stores to it too
    input_line INTEGER,         -- its record
    PRIMARY KEY (thread_id, position)
) WITHOUT ROWID;
