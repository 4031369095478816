-- What the rules concluded. These tables are computed afresh whenever a case is diagnosed.

CREATE TABLE findings (
    -- One problem in one process, however many dumps show it.
    id INTEGER PRIMARY KEY,     -- key
    rule TEXT NOT NULL,         -- the rule's id: family or family.variant
    severity TEXT NOT NULL,     -- error, warning or note
    confidence TEXT NOT NULL,   -- proved, likely or possible
    message TEXT NOT NULL,      -- one sentence
    caused_by INTEGER REFERENCES findings,  -- the finding that this one follows from
    signature TEXT NOT NULL,    -- names the problem and not the run
    advice TEXT,                -- what to do next
    dump_id INTEGER REFERENCES dumps, -- the dump that the message describes
    known_as TEXT               -- the link that --known gives for it, or for its cause
);

CREATE INDEX findings_by_cause ON findings (caused_by);

CREATE TABLE finding_dumps (
    -- The dumps in which a finding was seen.
    finding_id INTEGER NOT NULL REFERENCES findings,  -- the finding
    dump_id INTEGER NOT NULL REFERENCES dumps,        -- the dump
    PRIMARY KEY (finding_id, dump_id)
) WITHOUT ROWID;

CREATE TABLE finding_threads (
    -- The threads of a finding, each once, as last seen.
    finding_id INTEGER NOT NULL REFERENCES findings,  -- the finding
    thread_id INTEGER NOT NULL REFERENCES threads,    -- the thread
    role TEXT NOT NULL,         -- culprit or victim
    PRIMARY KEY (finding_id, thread_id)
) WITHOUT ROWID;

CREATE INDEX finding_threads_by_thread ON finding_threads (thread_id);

CREATE TABLE evidence (
    -- The places in the input that prove a finding. Row order is reading order.
    finding_id INTEGER NOT NULL REFERENCES findings,  -- the finding
    dump_id INTEGER NOT NULL REFERENCES dumps,        -- the dump
    file TEXT NOT NULL,         -- the file's path
    line INTEGER,               -- line, in a text file
    offset INTEGER,             -- byte offset, in a binary file
    text TEXT,                  -- the input's own text at that place
    meaning TEXT                -- what that text shows, where the rule says
);

CREATE INDEX evidence_by_finding ON evidence (finding_id);

CREATE TABLE rule_runs (
    -- How each rule fared.
    rule TEXT PRIMARY KEY,      -- the rule's id
    outcome TEXT NOT NULL,      -- ran, skipped, failed, disabled or inapplicable
    reason TEXT                 -- what a skipped rule lacked and how to collect it, or the fault
);
