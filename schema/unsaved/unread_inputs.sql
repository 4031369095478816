CREATE TEMP TABLE unread_inputs (
    -- The inputs that could not be read in this run.
    message TEXT NOT NULL       -- the input, and what is wrong with it
);
