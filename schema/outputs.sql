-- ADIOS BP outputs. Their blocks are not stored: the table bp_blocks reads them on demand.

CREATE TABLE bp_outputs (
    -- One output. dumps.runtime names the library that wrote it.
    dump_id INTEGER PRIMARY KEY REFERENCES dumps,  -- the dump
    version INTEGER NOT NULL,   -- of the format: 1 to 5; 3 for a version 2 that has lost its footer
    byte_order TEXT NOT NULL,   -- little or big
    active_line INTEGER,        -- the record that marks its writer as active, if one does
    payload_bytes INTEGER NOT NULL,      -- in the arrays whose records are sound
    checked_bytes INTEGER NOT NULL,      -- of those, held against their stored minimum and maximum
    uncheckable_bytes INTEGER NOT NULL,  -- of those, compressed or with no usable range
    full_path TEXT,             -- absolute
    fingerprint INTEGER         -- shows whether the files are still the same
);

CREATE TABLE bp_files (
    -- The files that an output has, or should have.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    path TEXT NOT NULL,         -- the file
    role TEXT NOT NULL,         -- top (versions 1 to 3), subfile, steps (md.idx), metadata (md.0),
                                -- formats (mmd.0), or leftover (a subfile of an earlier run)
    size INTEGER                -- NULL if it is missing
);

CREATE TABLE bp_steps (
    -- Each step that has left a trace.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    step INTEGER NOT NULL,      -- from 1
    whole INTEGER NOT NULL,     -- 1 if every writer's data for it survives and can be placed
    time_index INTEGER,         -- the file's own number for it
    listed INTEGER NOT NULL,    -- 1 if the index that readers use has it
    writers INTEGER,            -- how many it had; for one that no index lists, as many as a whole
                                -- step nearby
    whole_writers INTEGER NOT NULL,  -- how many writers' data survives
    lost_ranks TEXT,            -- the others, such as 2-3, 7
    reason TEXT,                -- why it is not whole
    PRIMARY KEY (dump_id, step)
) WITHOUT ROWID;

CREATE TABLE bp_variables (
    -- Each variable.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    name TEXT NOT NULL,         -- with its path
    type TEXT NOT NULL,         -- int32_t, double, string, ...
    kind TEXT NOT NULL,         -- value, local value, global array, local array or joined array
    shape TEXT,                 -- of a value or global array, as a JSON array in C's order; the last
                                -- one, if it changes
    minimum,                    -- the least of the stored minimums; NULL for a type with no order
    maximum,                    -- the greatest of the stored maximums
    blocks INTEGER NOT NULL,    -- how many of its blocks could be read
    is_compressed INTEGER NOT NULL  -- 1 if any of them is
);

CREATE TABLE bp_attributes (
    -- Each attribute, and again whenever its value changes.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    name TEXT NOT NULL,         -- with its path
    type TEXT,                  -- NULL if it only refers to a variable
    value TEXT NOT NULL,        -- an array's elements are separated by commas; a long one is cut
    step INTEGER                -- in which it got that value
);

CREATE TABLE bp_writers (
    -- Each writer, for each file that it wrote to.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    rank INTEGER NOT NULL,      -- from the index, or else from the order of the data
    file TEXT NOT NULL,         -- the file
    first_step INTEGER NOT NULL,  -- the first step in which its data survives
    last_step INTEGER NOT NULL,   -- the last
    steps INTEGER NOT NULL      -- how many
);

CREATE TABLE bp_faults (
    -- Each place at which an output is not as its format requires.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    kind TEXT NOT NULL,         -- missing, cut, zeroed, unwritten, garbled, wrong-length, stale (the
                                -- footer of an overwritten index), out-of-range (a payload),
                                -- disputed (by the index) or incomplete (a step)
    region TEXT NOT NULL,       -- what is there: file, header, data, index or footer
    file TEXT NOT NULL,         -- the file
    offset INTEGER NOT NULL,    -- the first bad byte, or the start of the record that holds it
    first_step INTEGER,         -- the first step that it hits
    last_step INTEGER,          -- the last
    detail TEXT NOT NULL,       -- what is wrong
    input_line INTEGER          -- its record
);
