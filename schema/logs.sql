-- What a job log shows. Times are seconds since the first recurring line that was read.

CREATE TABLE log_patterns (
    -- Three or more lines of a log that differ only in numbers and names; the latest 200 such.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the log
    shape INTEGER NOT NULL,     -- hash of the words that the lines share
    line_count INTEGER NOT NULL,     -- how many lines
    wording_count INTEGER NOT NULL,  -- how many of them name something new, such as another file
    first_line INTEGER NOT NULL,     -- input line of the first
    last_line INTEGER NOT NULL,      -- input line of the last
    first_seconds REAL NOT NULL,     -- time of the first
    last_seconds REAL NOT NULL,      -- time of the last
    beat_seconds REAL,          -- the interval between lines that takes up most of that time
    beat_count INTEGER NOT NULL,  -- how many intervals are within a fifth of that
    beat_share REAL,            -- the share of the time that those take up, from 0 to 1
    has_gauges INTEGER NOT NULL,  -- 1 if some number changes and is no counter
    counter TEXT,               -- the most telling number that keeps one direction: share if it has
                                -- a total; time if it is elapsed time; ticks if it moves by one a
                                -- line or as fast as the clock; else work
    advance_count INTEGER NOT NULL,  -- how often a counter other than time has moved
    advance_line INTEGER,       -- input line at which it last did
    advance_seconds REAL,       -- time of that line
    advance_stamp TEXT,         -- the job's own time stamp on that line, as it is written
    repeat_count INTEGER,       -- how many lines of the pattern came after it
    usual_seconds REAL,         -- median time between advances; the mean, if the median is 0
    longest_seconds REAL,       -- longest time between advances
    steadiness REAL,            -- the share of advances that took half to twice the usual time
    step REAL,                  -- the counter's mean rise
    total REAL,                 -- what it counts up to; 100 for a percentage
    share_done REAL,            -- how far it got, from 0 to 1
    PRIMARY KEY (dump_id, shape)
) WITHOUT ROWID;

CREATE TABLE log_lines (
    -- The end of a log, thinned out to 1,000 lines: of a pattern, only the last ten and the last
    -- advance are here. input_line() gives the text.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the log
    input_line INTEGER NOT NULL,  -- where
    seconds REAL NOT NULL,      -- its time, or without a stamp that of the line before
    is_timed INTEGER NOT NULL,  -- 1 if it has a stamp
    shape INTEGER,              -- its row of log_patterns, if it has one
    PRIMARY KEY (dump_id, input_line)
) WITHOUT ROWID;
