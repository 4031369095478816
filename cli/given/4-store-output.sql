-- If a test gave rows of a BP output, the dump is one: by default of version 3, in one file.

INSERT INTO temp.bp_outputs (version)
SELECT 3
WHERE NOT EXISTS (SELECT 1 FROM temp.bp_outputs)
  AND EXISTS (SELECT 1 FROM temp.bp_steps UNION ALL SELECT 1 FROM temp.bp_faults);
UPDATE dumps SET kind = 'bp', event = NULL WHERE EXISTS (SELECT 1 FROM temp.bp_outputs);
INSERT INTO temp.bp_files (path, role, size) SELECT 'given', 'top', 1 FROM temp.bp_outputs WHERE version <= 3;

UPDATE temp.bp_outputs
SET dump_id = 1, full_path = NULL,
    byte_order = coalesce(byte_order, 'little'), payload_bytes = coalesce(payload_bytes, 0),
    checked_bytes = coalesce(checked_bytes, 0), uncheckable_bytes = coalesce(uncheckable_bytes, 0);
UPDATE temp.bp_files SET dump_id = 1;
UPDATE temp.bp_steps
SET dump_id = 1, listed = coalesce(listed, 1), whole_writers = coalesce(whole_writers, 0);
UPDATE temp.bp_faults
SET dump_id = 1, file = coalesce(file, 'given'), offset = coalesce(offset, 0),
    last_step = coalesce(last_step, first_step), detail = coalesce(detail, kind);

INSERT INTO main.bp_outputs SELECT * FROM temp.bp_outputs;
INSERT INTO main.bp_files SELECT * FROM temp.bp_files;
INSERT INTO main.bp_steps SELECT * FROM temp.bp_steps;
INSERT INTO main.bp_faults SELECT * FROM temp.bp_faults;

DROP TABLE temp.bp_outputs;
DROP TABLE temp.bp_files;
DROP TABLE temp.bp_steps;
DROP TABLE temp.bp_faults;
