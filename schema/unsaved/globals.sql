CREATE TABLE globals (
    -- Each global and static variable of a core or program. It is read from the file on demand.
    dump_id INTEGER,            -- the dump
    name TEXT,                  -- the variable
    address INTEGER,            -- NULL for a thread-local one
    size INTEGER,               -- in bytes
    file TEXT,                  -- source file; NULL without debug information
    line INTEGER,               -- line in the source file
    module TEXT                 -- library or executable
);
