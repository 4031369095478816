CREATE TABLE bp_blocks (
    -- What one writer put of one variable in one step, if it survives. It is read from the output
    -- on demand.
    dump_id INTEGER,            -- the dump
    step INTEGER,               -- from 1
    rank INTEGER,               -- the writer
    variable TEXT,              -- as in `bp_variables`
    file TEXT,                  -- the file that has its payload
    offset INTEGER,             -- of the payload
    size INTEGER,               -- of the payload, as stored
    start TEXT,                 -- its place in a global array, as a JSON array
    count TEXT,                 -- its own shape, likewise
    minimum,                    -- as stored; of a scalar, its value
    maximum                     -- likewise
);
