-- Kinds of dump, for rules to name under `applies-to`.

CREATE TEMP VIEW java_dumps AS
-- Dumps that show a JVM's own view of its threads.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'javacore';

CREATE TEMP VIEW native_dumps AS
-- Dumps that show a process as the operating system sees it.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'core';
