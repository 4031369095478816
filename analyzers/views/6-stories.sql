-- The order in which findings are told.

CREATE TEMP VIEW stories AS
-- Findings in reading order: the gravest story first, and in each the cause before its effects.
WITH RECURSIVE tree (id, root_id, depth, path, rank) AS (
    SELECT id, id, 0, format('%08d', id), instr('error warning note', severity)
    FROM findings
    WHERE caused_by IS NULL
    UNION ALL
    SELECT effect.id, root_id, depth + 1, path || format('%08d', effect.id),
           instr('error warning note', effect.severity)
    FROM tree
    JOIN findings AS effect ON effect.caused_by = tree.id),
ranked AS (
    SELECT *, min(rank) OVER (PARTITION BY root_id) AS story_rank FROM tree)
SELECT id AS finding_id,    -- the finding
       root_id AS root_id,  -- the first cause in its story
       depth AS depth,      -- 0 for that cause, 1 for what follows from it, and so on
       row_number() OVER (ORDER BY story_rank, path)
           AS position      -- from 1
FROM ranked;

CREATE TEMP VIEW telling_dumps AS
-- One dump of each process: the last that an error or warning describes, or else the last.
SELECT dump_id AS dump_id,        -- the dump
       process_id AS process_id,  -- its process
       path AS path,              -- its file
       row_number() OVER (ORDER BY finding_id NULLS LAST, dump_id)
           AS position            -- from 1; those with a problem come first
FROM (SELECT series.dump_id, series.process_id, path, finding_id,
             row_number() OVER (PARTITION BY series.process_id
                                ORDER BY finding_id IS NULL, sequence DESC) AS choice
      FROM dump_series AS series
      JOIN dumps ON dumps.id = series.dump_id
      LEFT JOIN (SELECT dump_id, min(id) AS finding_id FROM findings
                 WHERE severity <> 'note' GROUP BY dump_id) USING (dump_id)
      WHERE series.dump_id IN process_dumps)
WHERE choice = 1;

CREATE TEMP VIEW thread_roles AS
-- The threads that errors and warnings name.
SELECT identity AS identity,  -- the thread, in every dump of its process
       min(role) AS role      -- culprit if any of them says so, else victim
FROM findings
JOIN finding_threads ON finding_id = findings.id
JOIN threads ON threads.id = thread_id
WHERE severity <> 'note'
GROUP BY identity;

CREATE TEMP VIEW causeless_findings AS
-- Findings that say only how a command ended. Unrelated problems can share their signatures.
SELECT id AS finding_id  -- the finding
FROM findings
WHERE rule IN ('timed-out', 'crash.unrecorded') AND caused_by IS NULL;

CREATE TEMP VIEW inconclusive_dumps AS
-- Dumps in which finding nothing does not show that all is well.
SELECT id AS dump_id,  -- the dump
       CASE WHEN kind <> 'run' THEN 'incomplete'
            WHEN outcome IN ('timeout', 'stall') THEN 'cut off'
            ELSE 'failed' END
           AS reason   -- incomplete; or of a command, cut off or failed
FROM dumps LEFT JOIN runs ON dump_id = id
WHERE iif(kind = 'run', outcome <> 'exit' OR exit_status <> 0, NOT threads_complete AND kind <> 'log')
   OR kind = 'backtrace'
   OR id IN (SELECT dump_id FROM damage)
   OR kind IN ('core', 'capture') AND id IN (SELECT dump_id FROM caveats WHERE kind = 'stack-truncated')
   OR id IN (SELECT dump_id FROM caveats WHERE kind IN ('not-traced', 'not-sampled', 'no-thread-dump'));

CREATE TEMP VIEW incident_dumps AS
-- The dumps of each incident: one job of `triage run` or `triage capture`, or else one process.
-- A log goes with the dumps that were printed in it.
SELECT id AS dump_id,  -- the dump
       min(id) OVER (PARTITION BY coalesce(-job, iif(kind = 'log', printed_process_id, NULL), process_id))
           AS incident_id  -- the id of the incident's first dump
FROM (SELECT *, min(process_id) FILTER (WHERE kind <> 'log') OVER (PARTITION BY path) AS printed_process_id
      FROM dumps);

CREATE TEMP VIEW incidents AS
-- Each incident, and the cause that its first story starts from.
SELECT incident_id AS incident_id,  -- as in incident_dumps
       taken_at AS taken_at,        -- the time of its first dump
       root_id AS finding_id,       -- that cause; NULL if it has no error or warning
       signature AS signature,      -- the cause's signature
       is_inconclusive AS is_inconclusive  -- 1 if any of its dumps is
FROM (SELECT incident_id, min(taken_at) AS taken_at,
             max(dump_id IN (SELECT dump_id FROM inconclusive_dumps)) AS is_inconclusive
      FROM incident_dumps JOIN dumps ON id = dump_id GROUP BY incident_id)
LEFT JOIN (SELECT incident_id, root_id, min(position)
           FROM stories
           JOIN findings ON id = finding_id
           JOIN incident_dumps USING (dump_id)
           WHERE severity <> 'note'
           GROUP BY incident_id) USING (incident_id)
LEFT JOIN findings ON findings.id = root_id;
