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
