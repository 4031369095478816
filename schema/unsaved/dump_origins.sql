CREATE TEMP TABLE dump_origins (
    -- The saved case that each dump came from in this run, if it came from one.
    dump_id INTEGER PRIMARY KEY,  -- the dump
    path TEXT NOT NULL          -- the case
);
