-- BP outputs: which story each fault belongs to, and the words that their findings share.

CREATE TEMP VIEW bp_fault_stories AS
-- The faults of BP outputs, each with the variant of `bp-damaged` that tells of it.
WITH appends AS MATERIALIZED (
    SELECT dump_id, (SELECT max(step) FROM bp_steps WHERE dump_id = bp_faults.dump_id) AS step
    FROM bp_faults WHERE kind = 'stale' GROUP BY dump_id)
SELECT dump_id AS dump_id,            -- as in `bp_faults`
       kind AS kind,                  -- as in `bp_faults`
       region AS region,              -- as in `bp_faults`
       file AS file,                  -- as in `bp_faults`
       offset AS offset,              -- as in `bp_faults`
       first_step AS first_step,      -- as in `bp_faults`
       last_step AS last_step,        -- as in `bp_faults`
       detail AS detail,              -- as in `bp_faults`
       input_line AS input_line,      -- as in `bp_faults`
       -- An append explains what is wrong with its own step, and with the indices.
       CASE WHEN appends.dump_id NOT NULL AND kind <> 'wrong-length'
                 AND coalesce(first_step, step) IS step THEN 'append'
            WHEN region = 'file' THEN 'missing-file'
            WHEN kind = 'zeroed' THEN 'zeroed'
            WHEN kind = 'wrong-length' THEN 'wild-length'
            WHEN kind = 'cut' AND (region IN ('data', 'header') OR first_step NOT NULL)
                THEN 'truncated'
            WHEN region IN ('index', 'footer') THEN 'index'
            WHEN kind = 'unwritten' THEN 'hole'
            ELSE 'other' END AS story  -- append, missing-file, zeroed, wild-length, truncated,
                                       -- index, hole or other
FROM bp_faults LEFT JOIN appends USING (dump_id);

CREATE TEMP VIEW bp_reader_effects AS
-- What ADIOS's own readers do with each output, as seen with releases 1.13.1 and 2.12.1.
WITH signs AS MATERIALIZED (
    -- The files that describe the data are read first, so their faults come first.
    SELECT dump_id,
           max(kind = 'stale' AND role = 'top') AS has_stale_footer,
           max(role <> 'subfile' AND region = 'file' AND size = 0) AS has_empty_index,
           max(role = 'steps' AND region = 'header' AND kind = 'cut') AS has_cut_header,
           max(role IN ('metadata', 'formats') AND kind IN ('missing', 'cut')
               AND (first_step IS NULL OR listed)) AS lacks_metadata,
           max(role = 'top' AND kind IN ('missing', 'cut') AND (region <> 'index' OR first_step IS NULL)
               OR role = 'steps' AND region IN ('file', 'header')
               OR role = 'top' AND region = 'footer') AS cannot_open,
           max(role <> 'subfile' AND region = 'index' AND kind NOT IN ('missing', 'cut')
               OR role = 'formats' AND kind = 'cut') AS has_bad_index,
           max(role = 'subfile' AND size IS NULL) AS lacks_subfile,
           max(role = 'subfile' AND kind = 'cut' AND listed) AS lacks_listed_bytes
    FROM bp_faults
    JOIN (SELECT dump_id, path AS file, role, size FROM bp_files) USING (dump_id, file)
    LEFT JOIN (SELECT dump_id, step AS first_step, listed FROM bp_steps) USING (dump_id, first_step)
    GROUP BY dump_id),
steps AS MATERIALIZED (
    SELECT dump_id, sum(listed) AS listed_count, max(listed AND NOT whole) AS lists_bad_step,
           max(whole AND NOT listed) AS hides_whole_step
    FROM bp_steps GROUP BY dump_id),
effects AS (
    SELECT dump_id, version, listed_count, hides_whole_step,
           CASE WHEN has_stale_footer THEN 'crash on it or refuse it'
                WHEN has_cut_header THEN 'find no step in it'
                WHEN version = 5 AND (has_empty_index OR listed_count IS NULL) AND NOT ifnull(lacks_metadata, 0)
                    THEN 'crash on it'
                WHEN version = 4 AND (has_empty_index OR listed_count IS NULL) AND NOT ifnull(lacks_metadata, 0)
                    THEN 'find no step in it'
                WHEN cannot_open OR version <= 3 AND NOT listed_count THEN 'refuse it'
                WHEN has_bad_index THEN 'may crash on it, refuse it or misread it'
                WHEN lacks_metadata THEN 'wait for the missing metadata, and then refuse it'
                WHEN lacks_subfile AND lists_bad_step
                    THEN iif(version <= 3, 'fail or return wrong numbers', 'fail')
                         || ' when they read the missing part'
                WHEN lacks_listed_bytes
                    THEN 'wait without end for the missing bytes'
                         || iif(version <= 3, ', or return wrong numbers silently', '')
                WHEN lists_bad_step THEN 'can return wrong numbers silently' END AS failure
    FROM bp_outputs LEFT JOIN signs USING (dump_id) LEFT JOIN steps USING (dump_id))
SELECT dump_id AS dump_id,                  -- the dump
       failure NOT NULL AS fails,           -- 0 if all that they return is right
       'the stock readers ' || coalesce(
           failure,
           iif(hides_whole_step, format('list only %d of them', listed_count),
               'still read what is whole correctly'))
           AS effect                        -- a clause for a message
FROM effects;

CREATE TEMP VIEW bp_summaries AS
-- What is left of each output, and how to get it.
WITH counts AS (
    SELECT dump_id, active_line,
           iif(base_name(path) IN ('.', '..', ''), coalesce(full_path, path), path) AS path,
           (SELECT count(*) FROM bp_steps WHERE dump_id = dumps.id) AS step_count,
           (SELECT count(*) FROM bp_steps WHERE dump_id = dumps.id AND whole) AS whole_count
    FROM bp_outputs JOIN dumps ON id = dump_id),
named AS (
    SELECT *, CASE WHEN path GLOB '*.bp' THEN substr(path, 1, length(path) - 3)
                   WHEN path GLOB '*.bp[0-9]' THEN substr(path, 1, length(path) - 4)
                   ELSE path END || '-recovered.bp' AS target
    FROM counts)
SELECT dump_id AS dump_id,          -- the dump
       path AS path,                -- the output
       active_line AS active_line,  -- as in `bp_outputs`
       step_count AS step_count,    -- steps that have left a trace
       whole_count AS whole_count,  -- those that are whole
       CASE WHEN whole_count = 0 THEN 'no step is whole'
            WHEN whole_count = 1 THEN '1 step is whole'
            ELSE format('%s%d steps are whole', iif(whole_count = step_count, 'all ', ''), whole_count)
       END AS whole_steps,          -- a clause for a message
       iif(whole_count > 0,
           format('triage recover %s -o %s', shell_path(path), shell_path(target)), NULL)
           AS command               -- what recovers them; NULL if there are none
FROM named;

CREATE TEMP VIEW bp_stories AS
-- Each kind of damage that an output has, with the parts of a finding about it.
WITH ranked AS MATERIALIZED (
    -- What cost data leads, and among those a torn record, which shows where the writer was.
    SELECT *, row_number() OVER (
                  PARTITION BY dump_id, story
                  ORDER BY kind = 'stale', first_step IS NULL, first_step, kind = 'unwritten',
                           region = 'file' AND story = 'append', length(file), file, offset) AS rank
    FROM bp_fault_stories),
spans AS MATERIALIZED (
    SELECT dump_id, story, count(*) AS places, count(DISTINCT file) AS files,
           min(first_step) AS first_step,
           group_concat(iif(iif(kind = 'stale', twin = 1, rank <= 4),
                            cite(dump_id, input_line, format('byte %d: %s', offset, detail)), ''), '')
               AS evidence
    FROM (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY dump_id, story, kind ORDER BY rank) AS twin
                         FROM ranked) ORDER BY dump_id, story, rank)
    GROUP BY dump_id, story),
losses AS MATERIALIZED (
    SELECT dump_id, story, count(*) AS lost_count, min(step) AS first_lost, max(step) AS last_lost,
           iif(min(lost_ranks) = max(lost_ranks) AND count(lost_ranks) = count(*)
               AND min(whole_writers) > 0,
               format(' (%s %s of %d)', iif(min(lost_ranks) GLOB '*[-,]*', 'ranks', 'rank'),
                      min(lost_ranks), max(writers)), '') AS ranks
    FROM (SELECT DISTINCT ranges.dump_id, story, step, lost_ranks, writers, whole_writers
          FROM (SELECT DISTINCT dump_id, story, first_step, last_step FROM ranked) AS ranges
          CROSS JOIN bp_steps
              ON bp_steps.dump_id = ranges.dump_id AND step BETWEEN first_step AND last_step
          WHERE NOT whole)
    GROUP BY dump_id, story)
SELECT dump_id AS dump_id,    -- the dump
       story AS story,        -- as in `bp_fault_stories`
       path AS path,          -- the output
       kind AS kind,          -- of the leading fault, as in `bp_faults`
       region AS region,      -- likewise
       offset AS offset,      -- likewise
       detail AS detail,      -- likewise
       iif(file = dumps_path, 'the file', base_name(file)) AS file_label,  -- likewise, for a message
       CASE WHEN file = dumps_path THEN 'its ' || region
            WHEN base_name(file) IN ('md.idx', 'md.0', 'mmd.0') THEN base_name(file)
            ELSE format('the %s of %s', region, base_name(file))
       END AS region_label,   -- likewise
       places AS places,      -- how many faults tell this story
       files AS files,        -- and in how many files
       spans.first_step AS first_step,  -- the first step that they hit
       CASE WHEN lost_count IS NULL THEN NULL
            WHEN lost_count = 1 THEN format('step %d%s', first_lost, ranks)
            WHEN lost_count = last_lost - first_lost + 1
                THEN format('steps %d-%d%s', first_lost, last_lost, ranks)
            ELSE format('%d steps from %d to %d%s', lost_count, first_lost, last_lost, ranks)
       END AS lost_steps,     -- such as "step 3 (rank 2 of 4)"; NULL if they cost none
       format('%s, and %s', whole_steps, effect) AS outcome,  -- the end of a message
       iif(fails OR (whole_count < step_count AND active_line IS NULL), 'error', 'warning')
           AS severity,       -- warning if readers return only what is right, and no finished step is lost
       evidence AS evidence,  -- citations of the first few faults
       iif(command IS NULL,
           'With no whole step, `triage recover` has nothing to keep. Look for what is missing.',
           'To get a copy with every whole step, run: ' || command) AS advice,  -- what to do
       -- A kill explains a last step that is cut short or lacks some writers, and nothing else.
       (SELECT id FROM findings
        WHERE rule = 'bp-unfinished' AND findings.dump_id = spans.dump_id
          AND ranked.kind IN ('cut', 'unwritten') AND NOT fails)
           AS caused_by       -- the finding that its writer did not finish, if that explains it
FROM spans
JOIN ranked USING (dump_id, story)
LEFT JOIN losses USING (dump_id, story)
JOIN bp_summaries USING (dump_id)
JOIN bp_reader_effects USING (dump_id)
JOIN (SELECT id AS dump_id, path AS dumps_path FROM dumps) USING (dump_id)
WHERE rank = 1;

CREATE TEMP VIEW unchecked AS
-- Evidence that was read, and that nothing vouches for.
SELECT dump_id AS dump_id,  -- the dump
       payload_bytes - checked_bytes - uncheckable_bytes AS bytes,  -- how much
       'showed no sign of damage; --deep checks them' AS reason     -- why
FROM bp_outputs
WHERE bytes > 0
UNION ALL
SELECT dump_id, uncheckable_bytes, 'are compressed, or have no usable minimum and maximum'
FROM bp_outputs
WHERE uncheckable_bytes > 0;
