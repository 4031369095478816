-- The lists of function names. name_lists.c fills these before any other view is made.

CREATE TEMP TABLE names (
    -- The built-in lists of functions, and what the user's .names files add to them.
    list TEXT NOT NULL,         -- the list
    name TEXT NOT NULL          -- a function; a * at its start or end stands for any text
);

CREATE TEMP TABLE named_locations (
    -- The places in code whose function is on a list.
    list TEXT NOT NULL,         -- the list
    location_id INTEGER NOT NULL,  -- the place, as in stack_frames
    PRIMARY KEY (list, location_id)
) WITHOUT ROWID;
