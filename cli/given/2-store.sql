-- Moves a test's rows into the case as one core, with a default for all that they leave out.

INSERT INTO processes (id, key) VALUES (1, 1);
INSERT INTO dumps (id, path, kind, process_id, event, world_stopped, is_fragment, threads_complete,
                   locks_complete, digest)
VALUES (1, 'given', 'core', 1, 'signal', 1, 0, 1, 1, 1);

UPDATE temp.waits SET dump_id = 1, kind = coalesce(kind, 'enter'), is_timed = coalesce(is_timed, 0);
UPDATE temp.threads
SET dump_id = 1, identity = id, listed = 1, native_id = coalesce(native_id, id),
    is_current = coalesce(is_current, 0),
    native_stack_id = (SELECT thread_id FROM temp.frames WHERE thread_id = id),
    system_call = coalesce(system_call, (SELECT 'futex' FROM temp.waits WHERE thread_id = id)),
    state = coalesce(state,
                     (SELECT iif(kind = 'enter', 'blocked', 'waiting') FROM temp.waits
                      WHERE thread_id = id),
                     iif(system_call IS NULL, 'running', 'waiting'));
UPDATE temp.locks
SET dump_id = 1, listed = 0, disputed = 0, kind = coalesce(kind, 'mutex'),
    address = coalesce(address, id), is_shared = coalesce(is_shared, 0),
    owner_state = coalesce(owner_state, iif(owner_thread_id IS NULL, 'unknown', 'owned'));
UPDATE temp.crashes SET dump_id = 1;
UPDATE temp.modules
SET dump_id = 1, path = coalesce(path, name), start = coalesce(start, 0), end = coalesce(end, 0),
    bias = coalesce(bias, 0), is_executable = coalesce(is_executable, 0);
UPDATE temp.mappings
SET dump_id = 1, permissions = coalesce(permissions, 'rw-'),
    dumped_bytes = coalesce(dumped_bytes, end - start);
UPDATE temp.timers SET dump_id = 1;
UPDATE temp.properties SET dump_id = 1, section = coalesce(section, 'dump');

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

DROP TABLE temp.threads;
DROP TABLE temp.frames;
DROP TABLE temp.locks;
DROP TABLE temp.waits;
DROP TABLE temp.crashes;
DROP TABLE temp.modules;
DROP TABLE temp.mappings;
DROP TABLE temp.timers;
DROP TABLE temp.properties;
