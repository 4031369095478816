-- Moves a test's rows into the case, with a default for all that they leave out. They are of dump 1
-- unless they say otherwise. A dump is a core, or a capture or run if it has the row of one.

UPDATE temp.threads SET dump_id = coalesce(dump_id, 1);
UPDATE temp.process_status SET dump_id = coalesce(dump_id, 1), state = coalesce(state, 'S');
UPDATE temp.runs SET dump_id = coalesce(dump_id, 1), seconds = coalesce(seconds, limit_seconds, 1);

INSERT INTO temp.dumps (id)
SELECT 1 UNION SELECT dump_id FROM temp.threads UNION SELECT dump_id FROM temp.process_status
UNION SELECT dump_id FROM temp.runs EXCEPT SELECT id FROM temp.dumps;
UPDATE temp.dumps
SET path = coalesce(path, 'given'), process_id = coalesce(process_id, id), digest = id, job = 1,
    kind = coalesce(kind, (SELECT 'run' FROM temp.runs WHERE dump_id = id),
                    (SELECT 'capture' FROM temp.process_status WHERE dump_id = id), 'core'),
    event = coalesce(event, 'signal'), world_stopped = coalesce(world_stopped, 1),
    is_fragment = coalesce(is_fragment, 0), threads_complete = coalesce(threads_complete, 1),
    locks_complete = coalesce(locks_complete, 1);
INSERT INTO processes (id, key, pid) SELECT DISTINCT process_id, process_id, process_id FROM temp.dumps;
INSERT INTO main.dumps SELECT * FROM temp.dumps;
DROP TABLE temp.dumps;

UPDATE temp.waits
SET dump_id = (SELECT dump_id FROM temp.threads WHERE id = thread_id), kind = coalesce(kind, 'enter'),
    is_timed = coalesce(is_timed, 0);
UPDATE temp.kernel_threads
SET dump_id = (SELECT dump_id FROM temp.threads WHERE id = thread_id), state = coalesce(state, 'S');
UPDATE temp.threads
SET identity = coalesce(identity, id), listed = 1, native_id = coalesce(native_id, id),
    is_current = coalesce(is_current, 0),
    native_stack_id = (SELECT thread_id FROM temp.frames WHERE thread_id = id),
    system_call = coalesce(system_call, (SELECT 'futex' FROM temp.waits WHERE thread_id = id)),
    state = coalesce(state,
                     (SELECT iif(kind = 'enter', 'blocked', 'waiting') FROM temp.waits
                      WHERE thread_id = id),
                     iif(system_call IS NULL, 'running', 'waiting'));
UPDATE temp.locks
SET dump_id = coalesce(dump_id, 1), listed = 0, disputed = 0, kind = coalesce(kind, 'mutex'),
    address = coalesce(address, id), is_shared = coalesce(is_shared, 0),
    owner_state = coalesce(owner_state, iif(owner_thread_id IS NULL, 'unknown', 'owned'));
UPDATE temp.crashes SET dump_id = coalesce(dump_id, 1);
UPDATE temp.modules
SET dump_id = coalesce(dump_id, 1), path = coalesce(path, name), start = coalesce(start, 0), end = coalesce(end, 0),
    bias = coalesce(bias, 0), is_executable = coalesce(is_executable, 0);
UPDATE temp.mappings
SET dump_id = coalesce(dump_id, 1), permissions = coalesce(permissions, 'rw-'),
    dumped_bytes = coalesce(dumped_bytes, end - start);
UPDATE temp.timers SET dump_id = coalesce(dump_id, 1);
UPDATE temp.limits SET dump_id = coalesce(dump_id, 1);
UPDATE temp.properties SET dump_id = coalesce(dump_id, 1), section = coalesce(section, 'dump');

INSERT INTO stacks SELECT thread_id, 'native', count(*), 0 FROM temp.frames GROUP BY thread_id;
INSERT INTO locations (id, function, file, line, module, module_offset, address, function_offset,
                       is_inlined, is_signal, is_guessed)
SELECT rowid, function, file, line, module, module_offset, address, function_offset,
       coalesce(is_inlined, 0), coalesce(is_signal, 0), coalesce(is_guessed, 0)
FROM temp.frames;
INSERT INTO stack_frames
SELECT thread_id, row_number() OVER (PARTITION BY thread_id ORDER BY rowid) - 1, rowid, 0
FROM temp.frames;

INSERT INTO main.threads SELECT * FROM temp.threads;
INSERT INTO main.locks SELECT * FROM temp.locks;
INSERT INTO main.waits SELECT * FROM temp.waits;
INSERT INTO main.crashes SELECT * FROM temp.crashes;
INSERT INTO main.modules SELECT * FROM temp.modules;
INSERT INTO main.mappings SELECT * FROM temp.mappings;
INSERT INTO main.timers SELECT * FROM temp.timers;
INSERT INTO main.properties SELECT * FROM temp.properties;
INSERT INTO main.runs SELECT * FROM temp.runs;
INSERT INTO main.process_status SELECT * FROM temp.process_status;
INSERT INTO main.kernel_threads SELECT * FROM temp.kernel_threads;
INSERT INTO main.descriptors SELECT * FROM temp.descriptors;
INSERT INTO main.limits SELECT * FROM temp.limits;

DROP TABLE temp.threads;
DROP TABLE temp.frames;
DROP TABLE temp.locks;
DROP TABLE temp.waits;
DROP TABLE temp.crashes;
DROP TABLE temp.modules;
DROP TABLE temp.mappings;
DROP TABLE temp.timers;
DROP TABLE temp.properties;
DROP TABLE temp.runs;
DROP TABLE temp.process_status;
DROP TABLE temp.kernel_threads;
DROP TABLE temp.descriptors;
DROP TABLE temp.limits;
