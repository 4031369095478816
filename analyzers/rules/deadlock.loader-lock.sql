-- rule: deadlock.loader-lock
-- title: Loader-lock inversion: code that dlopen runs waits for a thread that needs the loader
-- severity: error
-- applies-to: native_stack_dumps
-- looks-for: libc-loader
--
-- The dynamic loader holds its lock while it runs a library's constructors and destructors, and a
-- callback of dl_iterate_phdr. Other threads need that lock for dlopen, dlsym and dladdr, and on
-- their first use of a thread-local variable. A core names the lock's owner; in a backtrace it is
-- the thread that the loader has called. An owner that is only slow gives a note.
--
-- advice: Do not take locks or wait for threads in a constructor or destructor: move that work to
--   a function that is called after dlopen returns. Or call the loader only with no lock held.
-- false-positives: While a third thread can run, it may be the one that ends the owner's wait.

WITH callbacks AS MATERIALIZED (
    SELECT thread_id, dump_id, max(depth) AS depth, location_id, input_line
    FROM named_frames
    WHERE list = 'libc-loader-callback' AND dump_id IN native_stack_dumps
    GROUP BY thread_id),

-- One owner to a backtrace, since the lock has only one.
presumed_owners AS MATERIALIZED (
    SELECT callbacks.dump_id, min(thread_id) AS owner_id
    FROM callbacks
    CROSS JOIN native_threads USING (thread_id)
    WHERE callbacks.dump_id NOT IN native_dumps AND own_depth < depth
      AND NOT EXISTS (SELECT 1 FROM named_stack_frames AS below
                      WHERE stack_id = native_threads.stack_id AND list = 'libc-start-up'
                        AND below.depth = callbacks.depth + 1)
    GROUP BY callbacks.dump_id),

queued AS MATERIALIZED (
    SELECT thread_id, owner_thread_id AS owner_id, lock_line
    FROM lock_waits
    WHERE dump_id IN native_dumps AND kind = 'enter' AND owner_thread_id <> thread_id
      AND lock_name REGEXP '^(_rtld_(global|local)\+|_dl_load_\w*lock$)'
    UNION ALL
    SELECT thread_id, owner_id, NULL
    FROM presumed_owners
    CROSS JOIN native_threads USING (dump_id)
    WHERE thread_id <> owner_id AND waits_for = 'lock'
      AND (SELECT list FROM named_stack_frames
           WHERE stack_id = native_threads.stack_id AND depth < own_depth
             AND list IN ('libc-loader', 'libc-allocator')
           ORDER BY depth) = 'libc-loader'),

-- The waiter to show is the one in the cycle, if there is one.
queues AS MATERIALIZED (
    SELECT owner_id, thread_id AS waiter_id, lock_line, count(*) AS length,
           max(thread_id IN (SELECT thread_id FROM wait_cycles)) AS is_cycle
    FROM queued
    GROUP BY owner_id),

owners AS MATERIALIZED (
    SELECT queues.*, owner.dump_id, owner.place, owner.function, owner.input_line AS owner_line,
           waits.input_line AS wait_line, callbacks.input_line AS callback_line,
           (SELECT ltrim(api_name(function), '_') FROM places WHERE location_id = callbacks.location_id)
               AS loader_call,
           CASE WHEN target_thread_id NOT NULL
                    THEN format('waits for %s to end', thread_label(target_thread_id))
                WHEN owner.dump_id IN native_dumps AND lock_id NOT NULL
                    THEN 'waits for ' || lock_label(lock_id)
                WHEN waits_for = 'lock' THEN 'waits for another lock'
                WHEN waits_for NOT NULL THEN 'waits for another thread'
                ELSE 'is ' || coalesce((SELECT activity FROM thread_activity WHERE thread_id = owner_id),
                                       'at work') END AS doing,
           CASE WHEN is_cycle AND waits_for NOT NULL THEN 'proved'
                WHEN is_cycle THEN 'possible'
                WHEN waits_for IS NULL THEN NULL
                WHEN owner.dump_id IN frozen_dumps THEN 'likely'
                -- What it waits for in the end may be a thread that is only slow.
                WHEN (SELECT waits_for FROM native_threads
                      WHERE thread_id = coalesce(root_id, blocker_id, owner_id)) NOT NULL
                    THEN 'possible' END AS confidence
    FROM queues
    CROSS JOIN native_threads AS owner ON owner.thread_id = owner_id
    LEFT JOIN callbacks ON callbacks.thread_id = owner_id
    LEFT JOIN waits ON waits.thread_id = owner_id
    LEFT JOIN (SELECT thread_id, blocker_id FROM wait_graph) AS edge ON edge.thread_id = owner_id
    LEFT JOIN wait_chains AS chain ON chain.thread_id = owner_id
    -- An owner that is stuck in or behind some other cycle is that one's victim.
    WHERE is_cycle OR (chain.cycle_id IS NULL AND owner_id NOT IN (SELECT thread_id FROM wait_cycles))),

entries AS MATERIALIZED (
    SELECT owner_id, max(frame.depth), ltrim(api_name(places.function), '_') AS entry,
           frame.input_line AS entry_line
    FROM owners
    CROSS JOIN native_threads AS waiter ON waiter.thread_id = waiter_id
    CROSS JOIN named_frames AS frame
        ON frame.thread_id = waiter_id AND list = 'libc-loader' AND depth < own_depth
    CROSS JOIN places USING (location_id)
    GROUP BY owner_id),

verdicts AS MATERIALIZED (
    SELECT owners.*,
           format('%s holds the dynamic loader''s lock%s and %s%s, while %s%s for that lock%s',
                  thread_label(owner_id), coalesce(' under ' || loader_call, ''), doing,
                  coalesce(' in ' || owners.place, ''), thread_label(waiter_id),
                  iif(length = 1, ' waits', format(' and %d more wait', length - 1)),
                  coalesce(' in ' || entry, '')) AS message,
           cite(owners.dump_id, wait_line) || cite(owners.dump_id, owner_line)
           || cite(owners.dump_id, callback_line) || cite(owners.dump_id, lock_line)
           || cite(owners.dump_id, entry_line) || cite(owners.dump_id, waiter.input_line) AS evidence
    FROM owners
    CROSS JOIN native_threads AS waiter ON waiter.thread_id = waiter_id
    LEFT JOIN entries USING (owner_id))

SELECT 'loader-lock' AS key, owner_id AS thread_id, queued.thread_id AS victim_id, message,
       CASE WHEN confidence IS NULL THEN 'note'
            WHEN confidence = 'possible' THEN 'warning'
            ELSE 'error' END AS severity,
       coalesce(confidence, 'possible') AS confidence,
       iif(queued.thread_id = waiter_id, evidence, NULL) AS evidence,
       iif(confidence IS NULL, 'Take another dump later. If that thread is still there, see whether '
                               || 'it expects something of a thread that waits for the loader.', NULL)
           AS advice,
       coalesce(function, '') AS signature
FROM verdicts
JOIN queued USING (owner_id);

-- The inputs below are synthetic.

-- test: a constructor joins a thread that calls dlsym
-- expect: ^thread 1 holds the dynamic loader's lock under dlopen and waits for thread 2 to end in init, while thread 2 waits for that lock in dlsym$
-- expect-severity: error
-- expect-confidence: proved
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, kind, owner_thread_id)
--+ VALUES (1, '_rtld_global+0xa08', 'mutex', 1), (2, NULL, 'thread', NULL);
--+ INSERT INTO waits (thread_id, lock_id, kind, target_thread_id)
--+ VALUES (1, 2, 'join', 2), (2, 1, 'enter', NULL);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'init', 'plugin.so'), (1, 'dlopen', 'libc.so.6'), (2, 'dlsym', 'libc.so.6');

-- test: a constructor that only sleeps
-- expect: is sleeping in init
-- expect-severity: note
--+ INSERT INTO threads (id, system_call) VALUES (1, 'nanosleep'), (2, NULL);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, '_rtld_global+0xa08', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'init', 'plugin.so'), (1, 'dlopen', 'libc.so.6'), (2, 'dlsym', 'libc.so.6');

-- test: a constructor waits for a lock, and no thread wants the loader's
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'registry_lock', 2);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'init', 'plugin.so'), (1, 'dlopen', 'libc.so.6');
