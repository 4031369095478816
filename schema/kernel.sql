-- What only /proc knows of a process, and how a command under `triage run` ended.

CREATE TABLE process_status (
    -- The kernel's view of a captured process, or of a core that has copies from /proc beside it.
    dump_id INTEGER PRIMARY KEY REFERENCES dumps,  -- the dump
    name TEXT,                  -- the first 15 bytes of its name
    state TEXT,                 -- the kernel's letter for its main thread: R, S, D, T, t or Z
    parent_pid INTEGER,         -- its parent
    tracer_pid INTEGER,         -- the debugger or other program that traces it, if one does
    thread_count INTEGER,       -- its threads
    resident_bytes INTEGER,     -- memory in use
    queued_signals INTEGER,     -- timers and queued signals of all its user's processes
    signal_quota INTEGER,       -- how many of those it may have; NULL if unlimited
    timer_count INTEGER,        -- its POSIX timers
    descriptor_count INTEGER,   -- its open descriptors
    child_count INTEGER,        -- its children, ended ones too; known only if it waits for one
    stopped_seconds REAL,       -- how long the capture held it
    input_line INTEGER,         -- the record of its state
    quota_line INTEGER          -- the record of queued_signals
);

CREATE TABLE kernel_threads (
    -- The kernel's view of each thread of a captured process, just before it was stopped.
    thread_id INTEGER PRIMARY KEY REFERENCES threads,  -- the thread
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    state TEXT NOT NULL,        -- R running, S asleep, D asleep beyond signals, T stopped, t traced
    wait_channel TEXT,          -- the kernel function that it sleeps in
    voluntary_switches INTEGER, -- how often it has gone to sleep; each capture adds one or two
    involuntary_switches INTEGER,  -- how often it has had to give up its processor
    descriptor INTEGER,         -- the one that it waits to read, write or lock
    input_line INTEGER          -- its record
);

CREATE TABLE descriptors (
    -- The open descriptors of a captured process.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    number INTEGER NOT NULL,    -- the descriptor
    target TEXT NOT NULL,       -- a path, or pipe:[INODE], socket:[INODE] and the like
    can_read INTEGER NOT NULL,  -- 1 if it is open for reading
    can_write INTEGER NOT NULL, -- 1 if it is open for writing
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE runs (
    -- A command that `triage run` ran. Its command line is in `properties`.
    dump_id INTEGER PRIMARY KEY REFERENCES dumps,  -- a dump of the kind run
    program TEXT NOT NULL,      -- its name, with no directory or arguments
    outcome TEXT NOT NULL,      -- exit, signal, timeout or stall
    seconds REAL NOT NULL,      -- from its start to that outcome
    limit_seconds REAL,         -- the --timeout or --stall that it passed
    exit_status INTEGER,        -- if it exited by itself, even after the limit
    signal_name TEXT,           -- the signal that ended it, unless that was ours
    input_line INTEGER          -- its record
);
