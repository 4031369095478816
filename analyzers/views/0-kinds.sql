-- Kinds of dump, for rules to name under `applies-to`.

CREATE TEMP VIEW java_dumps AS
-- Dumps that show a JVM's own view of its threads.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind IN ('javacore', 'hotspot');

CREATE TEMP VIEW javacore_dumps AS
-- Those of java_dumps that OpenJ9 or an IBM JVM wrote. Only they show the VM's own locks.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'javacore';

CREATE TEMP VIEW hotspot_dumps AS
-- Those of java_dumps that come from HotSpot: jstack, jcmd and their like.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'hotspot';

CREATE TEMP VIEW hs_err_dumps AS
-- HotSpot's reports of a fatal error. They have one stack and no locks, so they show no hang.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'hs_err';

CREATE TEMP VIEW native_dumps AS
-- Dumps that show a process as the operating system sees it: cores and captures.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind IN ('core', 'capture');

CREATE TEMP VIEW capture_dumps AS
-- Those of native_dumps that were taken from a live process.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'capture';

CREATE TEMP VIEW process_dumps AS
-- Dumps of a process, as opposed to a file that one has written.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind NOT IN ('bp', 'log', 'run');
