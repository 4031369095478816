-- What was read, and how far it can be trusted. Unknown is NULL in every table, never 0.
-- A column named input_line is a line of the dump's file, counted from 1, or in a binary file
-- a number in input_records.

CREATE TABLE processes (
    -- One run of a program. A dump that does not identify its process is a process of its own.
    id INTEGER PRIMARY KEY,     -- our key, not the pid
    key INTEGER NOT NULL UNIQUE,  -- hash of what identifies the process; equal in every case
    pid INTEGER,                -- the operating system's process id
    started_at TEXT             -- local time of the start, as YYYY-MM-DD HH:MM:SS.SSS
);

CREATE TABLE dumps (
    -- One snapshot of a process. A file can hold several.
    id INTEGER PRIMARY KEY,     -- key
    path TEXT NOT NULL,         -- the file as it was named to us; - for standard input
    kind TEXT NOT NULL,         -- the format: javacore, hotspot, hs_err, core, backtrace, log, bp;
                                -- program for a plain ELF file; capture for a live process; or run
    process_id INTEGER NOT NULL REFERENCES processes,  -- shared by the dumps of one process
    taken_at TEXT,              -- local time, as YYYY-MM-DD HH:MM:SS.SSS; of a core, its file's
    taken_at_utc TEXT,          -- the same moment in UTC, where the dump gives it
    uptime_seconds REAL,        -- time since the process started
    event TEXT,                 -- why it was taken: user, request, gpf, abort, systhrow, ...
    event_detail TEXT,          -- the exception class, or the API through which it was requested
    event_message TEXT,         -- the exception's message
    event_line INTEGER,         -- input line that names the event
    runtime TEXT,               -- version of the runtime
    os TEXT,                    -- name and level of the operating system
    architecture TEXT,          -- processor architecture, in the dump's words
    cpu_count INTEGER,          -- number of processors
    world_stopped INTEGER,      -- 1 if all threads were halted for the dump, 0 if they ran on
    is_fragment INTEGER NOT NULL,       -- 1 if the dump has no header
    threads_complete INTEGER NOT NULL,  -- 1 if every thread of the process is listed
    locks_complete INTEGER NOT NULL,    -- 1 if the list of locks was read to its end
    digest INTEGER NOT NULL UNIQUE,     -- hash of the lines read; a dump is stored only once
    job INTEGER                 -- equal for all that one `triage capture` or `triage run` collected
);

CREATE INDEX dumps_by_process ON dumps (process_id);

CREATE TABLE damage (
    -- What could not be read, and where.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump that it belongs to
    file TEXT NOT NULL,         -- the file's path
    offset INTEGER,             -- first byte, from 0; NULL in a file that was not UTF-8 or ASCII
    line INTEGER,               -- first line
    message TEXT NOT NULL,      -- what is wrong
    kind TEXT NOT NULL          -- cut if the end is missing, else unreadable
);

CREATE TABLE caveats (
    -- Where an undamaged dump admits a gap or contradicts itself.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    kind TEXT NOT NULL,         -- not-stopped, locks-unavailable, stack-walk-failed,
                                -- stack-truncated, libraries-unknown, writer-error, owner-conflict,
                                -- not-traced, not-sampled, no-thread-dump, copy-refused or not-weighed
    message TEXT NOT NULL,      -- the dump's words, or ours for a contradiction
    input_line INTEGER          -- where
);

CREATE TABLE input_text (
    -- The lines that can serve as evidence, in runs, so that a case needs no original file.
    -- Lines that may hold secrets are never here. input_line() picks out one line.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    first_line INTEGER NOT NULL,  -- input line at which the run starts
    tagged INTEGER NOT NULL,    -- 1 if each line opens with a one-word tag that is not content
    text TEXT NOT NULL          -- the lines, each ended by a line feed
);

CREATE INDEX input_text_by_line ON input_text (dump_id, first_line);
