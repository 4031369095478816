CREATE TEMP TABLE named_stack_frames (
    -- The frames of each distinct stack whose function is on a list.
    list TEXT NOT NULL,         -- the list
    stack_id INTEGER NOT NULL,  -- the stack
    depth INTEGER NOT NULL,     -- as in stack_frames
    location_id INTEGER NOT NULL,  -- as in stack_frames
    line_offset INTEGER NOT NULL,  -- as in stack_frames
    PRIMARY KEY (stack_id, list, depth)
) WITHOUT ROWID;

CREATE INDEX temp.named_locations_by_location ON named_locations (location_id);

INSERT INTO named_stack_frames
SELECT list, stack_id, depth, location_id, line_offset
FROM stack_frames CROSS JOIN named_locations USING (location_id);

CREATE TEMP VIEW named_frames AS
-- The frames of each thread whose function is on a list.
SELECT list AS list,                  -- the list
       threads.id AS thread_id,       -- the thread
       dump_id AS dump_id,            -- the dump
       depth AS depth,                -- as in `frames`
       location_id AS location_id,    -- for `places`
       iif(stack_id = java_stack_id, java_stack_line, native_stack_line) + line_offset
           AS input_line              -- where the frame is listed
FROM threads
CROSS JOIN named_stack_frames ON stack_id IN (java_stack_id, native_stack_id);
