-- rule: deadlock.reentry
-- title: pthread_once or an interposed malloc is twice in one stack, and waits for itself
-- severity: error
-- applies-to: native_stack_dumps
-- after: deadlock.self
--
-- pthread_once records no owner. But a thread that waits in it from inside an initialiser, while no
-- other thread runs one, waits for its own. A stripped C library has no name for that function, so
-- it is also known by where it starts. An allocator's lock may have no known owner either.
--
-- advice: Keep the initialiser or the allocator from reaching itself: mark the thread with a
--   thread-local flag on entry, and take a simpler path when the flag is set.
-- false-positives: A backtrace may leave out the thread that runs another initialiser, or that
--   holds the allocator's lock.

WITH sleepers AS MATERIALIZED (
    SELECT native_threads.*, owner_thread_id
    FROM native_threads
    LEFT JOIN lock_waits USING (thread_id, dump_id)
    WHERE iif(dump_id IN native_dumps, lock_kind = 'futex' OR owner_thread_id = thread_id, 1)
      AND waits_for NOT NULL AND thread_id NOT IN (SELECT thread_id FROM signal_frames)),

-- The function of the C library in which each distinct stack sleeps.
gates AS MATERIALIZED (
    SELECT DISTINCT sleepers.dump_id, stack_id, own_depth, module, function_offset, locations.function
    FROM sleepers
    CROSS JOIN stack_frames USING (stack_id)
    CROSS JOIN locations ON locations.id = location_id
    WHERE waits_for = 'wake-up' AND depth < own_depth
      AND stack_id NOT IN (SELECT stack_id FROM named_stack_frames WHERE list = 'libc-wake-up-wait')
      AND (location_id IN (SELECT location_id FROM named_locations WHERE list = 'libc-once')
           OR (depth = 0 AND locations.function IS NULL AND module GLOB 'libc[.-]*'))),

gate_locations AS MATERIALIZED (
    SELECT location_id FROM named_locations WHERE list = 'libc-once'
    UNION
    SELECT id FROM locations
    WHERE (module, function_offset) IN (SELECT module, function_offset FROM gates)),

-- An initialiser that ends in a call of the C library may have no frame of its own.
initialisers AS MATERIALIZED (
    SELECT thread_id, dump_id, min(depth) AS outer_depth
    FROM (SELECT DISTINCT dump_id FROM gates)
    CROSS JOIN native_threads USING (dump_id)
    CROSS JOIN stack_frames USING (stack_id)
    WHERE +location_id IN gate_locations
      AND (depth > own_depth OR stack_id NOT IN (SELECT stack_id FROM gates))
    GROUP BY thread_id),

allocations AS MATERIALIZED (
    SELECT thread_id, depth, module, function
    FROM (SELECT thread_id, stack_id FROM sleepers
          -- That is the wait of the C library's allocator, which an interposer may rightly call.
          WHERE waits_for = 'lock' AND NOT stack_matches(thread_id, 'lock_wait_private'))
    CROSS JOIN named_stack_frames USING (stack_id)
    CROSS JOIN locations ON locations.id = location_id
    WHERE list = 'libc-allocator'),

reentries AS MATERIALIZED (
    SELECT thread_id, 'pthread_once' AS inner_call, 'pthread_once' AS outer_call, outer_depth,
           (SELECT max(depth) FROM stack_frames
            WHERE stack_id = sleepers.stack_id AND depth < own_depth
              AND +location_id IN gate_locations) AS inner_depth
    FROM (SELECT min(thread_id) AS thread_id, outer_depth FROM initialisers
          GROUP BY dump_id HAVING count(*) = 1)
    JOIN sleepers USING (thread_id)
    WHERE (dump_id, stack_id) IN (SELECT dump_id, stack_id FROM gates)
    UNION ALL
    SELECT thread_id, api_name(innermost.function), api_name(outermost.function), outermost.depth,
           innermost.depth
    FROM (SELECT thread_id, module, function, min(depth) AS depth FROM allocations GROUP BY thread_id)
        AS innermost
    JOIN (SELECT thread_id, module, function, max(depth) AS depth, count(*) AS calls
          FROM allocations GROUP BY thread_id) AS outermost USING (thread_id)
    -- realloc may call malloc directly, so some other function must lie between the two.
    WHERE innermost.module IS outermost.module AND outermost.depth - innermost.depth >= calls),

facts AS (
    SELECT reentries.*, dump_id, identity,
           dump_id IN native_dumps
               OR ((SELECT threads_complete FROM dumps WHERE id = dump_id)
                   AND (inner_call = 'pthread_once'
                        OR (SELECT count(*) FROM threads AS other WHERE other.dump_id = threads.dump_id) = 1))
               AS is_sure,
           (SELECT function || source FROM stack_frames JOIN places USING (location_id)
            WHERE stack_id = native_stack_id AND depth > inner_depth AND depth < outer_depth
            ORDER BY is_library, depth) AS path
    FROM reentries JOIN threads ON id = thread_id)

SELECT identity AS key, thread_id, iif(is_sure, 'error', 'warning') AS severity,
       iif(is_sure, 'likely', 'possible') AS confidence,
       format('%s called %s from inside %s, through %s, and %s for itself', thread_label(thread_id),
              inner_call, outer_call, path, iif(is_sure, 'waits', 'may be waiting')) AS message,
       (SELECT group_concat(cite(facts.dump_id, input_line), '') FROM frames
        WHERE thread_id = facts.thread_id
          AND (depth BETWEEN inner_depth AND min(inner_depth + 3, outer_depth) OR depth = outer_depth))
           AS evidence,
       (SELECT min(finding_id) FROM finding_threads JOIN findings ON id = finding_id
        WHERE thread_id = facts.thread_id AND rule = 'deadlock.self') AS caused_by,
       format('%s in %s', inner_call, outer_call) AS signature
FROM facts;

-- The inputs below are synthetic.

-- test: an initialiser that needs itself
-- expect: ^thread 1 called pthread_once from inside pthread_once, through init, and waits for itself$
-- expect-severity: error
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 1, 'notify');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__pthread_once_slow', 'libc.so.6'), (1, 'init', 'app'), (1, '__pthread_once_slow', 'libc.so.6');

-- test: another thread runs the initialiser that it waits for
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 1, 'notify');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__pthread_once_slow', 'libc.so.6'), (1, 'init', 'app'), (1, '__pthread_once_slow', 'libc.so.6'),
--+        (2, 'open_log', 'app'), (2, '__pthread_once_slow', 'libc.so.6');

-- test: that initialiser has left no frame
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 1, 'notify');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__pthread_once_slow', 'libc.so.6'), (1, 'init', 'app'), (1, '__pthread_once_slow', 'libc.so.6'),
--+        (2, 'sleep', 'libc.so.6'), (2, '__pthread_once_slow', 'libc.so.6'), (2, 'main', 'app');

-- test: an interposer that allocates
-- expect: called calloc from inside malloc, through record,
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'calloc', 'trace.so'), (1, 'record', 'trace.so'), (1, 'malloc', 'trace.so');

-- test: an interposer that calls the real allocator
-- expect-none
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'malloc', 'libc.so.6'), (1, 'record', 'trace.so'), (1, 'malloc', 'trace.so');
