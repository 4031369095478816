-- How the threads of each JVM stood in the end, for the rules that ask whether anything can move.

CREATE TEMP TABLE still_threads (
    -- Java threads of a last dump that have not run since an earlier one: their stack is the same,
    -- and they used no more CPU than being dumped costs. With no CPU times, the dumps must be 5 s
    -- apart.
    thread_id INTEGER PRIMARY KEY,  -- the thread, as last seen
    first_id INTEGER NOT NULL,  -- the same thread in the earliest of those dumps
    seconds REAL NOT NULL       -- time between the two
);

INSERT INTO still_threads
WITH RECURSIVE streaks (thread_id, first_id, seconds) AS (
    SELECT id, id, 0
    FROM dump_series CROSS JOIN threads USING (dump_id)
    WHERE NOT is_superseded AND previous_id NOT NULL AND dump_id IN java_dumps
    UNION ALL
    SELECT streaks.thread_id, previous_id, seconds + elapsed_seconds
    FROM streaks
    CROSS JOIN thread_progress AS step ON step.thread_id = first_id
    WHERE same_stack AND elapsed_seconds > 0 AND coalesce(NOT has_run, elapsed_seconds >= 5))
SELECT thread_id, first_id, max(seconds) FROM streaks WHERE seconds > 0 GROUP BY thread_id;

CREATE TEMP TABLE java_threads (
    -- The threads that have a Java stack, in the dumps that no later whole dump follows.
    thread_id INTEGER PRIMARY KEY,  -- the thread
    dump_id INTEGER NOT NULL,   -- the dump
    name TEXT,                  -- as in `threads`
    activity TEXT,              -- as in thread_activity
    is_idle INTEGER NOT NULL,   -- as in thread_activity
    function TEXT,              -- as in thread_activity
    place TEXT,                 -- as in thread_activity
    depth INTEGER,              -- as in thread_activity
    frame_line INTEGER,         -- the input line of that frame
    has_own_code INTEGER NOT NULL,  -- 1 if some frame is outside the class library
    is_waiting INTEGER NOT NULL,    -- 1 if it waits for another thread, with a time limit or not
    needs_waking INTEGER NOT NULL,  -- 1 if that wait is known to have no time limit
    still_seconds REAL NOT NULL     -- from still_threads, else 0
);

INSERT INTO java_threads
WITH judged AS (
    SELECT threads.id, threads.dump_id, name, activity, is_idle, doing.function, doing.place,
           doing.depth, doing.input_line, NOT is_library AS has_own_code,
           (state IN ('blocked', 'waiting', 'parked') OR waits.thread_id NOT NULL)
               AND (activity IN ('running', 'blocked', 'waiting', 'parked') OR activity GLOB 'waiting *')
               AND activity NOT IN ('waiting for a connection', 'waiting for a datagram',
                                    'waiting for a child process') AS is_waiting,
           coalesce(is_timed = 0, java_state GLOB 'WAITING*' OR state = 'blocked') AS is_untimed
    FROM dump_series
    CROSS JOIN threads USING (dump_id)
    CROSS JOIN stack_summaries ON stack_id = java_stack_id
    CROSS JOIN thread_activity AS doing ON doing.thread_id = threads.id
    LEFT JOIN waits ON waits.thread_id = threads.id
    WHERE NOT is_superseded)
SELECT id, dump_id, name, activity, is_idle, function, place, depth, input_line, has_own_code IS 1,
       is_waiting IS 1, (is_waiting AND is_untimed) IS 1, coalesce(seconds, 0)
FROM judged
LEFT JOIN still_threads ON thread_id = id;

CREATE INDEX temp.java_threads_by_dump ON java_threads (dump_id);

CREATE TEMP VIEW working_threads AS
-- Those of java_threads that are at some task, and go on with it without another thread's help.
SELECT thread_id AS thread_id,  -- the thread
       dump_id AS dump_id       -- the dump
FROM java_threads
WHERE NOT needs_waking AND activity IS NOT 'waiting for work'
  AND (has_own_code OR NOT (is_idle OR is_waiting OR activity IS 'waiting for a child process'));

CREATE TEMP VIEW pending_threads AS
-- Those of java_threads that are idle, and will act when a timer is due or a child process ends.
SELECT thread_id AS thread_id,  -- the thread
       dump_id AS dump_id,      -- the dump
       activity <> 'waiting for a child process'
           AS is_timer          -- 1 for the first kind
FROM java_threads
WHERE NOT has_own_code
  AND (activity = 'waiting for a child process'
       OR (is_waiting AND NOT needs_waking
           AND thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'timer-wait')));

CREATE TEMP VIEW halting_dumps AS
-- Javacores that were written while some thread was stopping the others for its own ends.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'javacore' AND world_stopped IS NOT 1 AND coalesce(event, '') NOT IN ('gpf', 'abort')
  AND EXISTS (SELECT 1 FROM threads WHERE dump_id = dumps.id AND vm_flags & 0x1);

CREATE TEMP VIEW exclusive_requests AS
-- Threads that have asked all others to stop, and wait for them to do so.
SELECT thread_id AS thread_id,        -- the thread
       dump_id AS dump_id,            -- the dump
       min(input_line) AS input_line  -- the line that shows the wait
FROM (SELECT thread_id, dump_id, input_line FROM named_frames
      WHERE list = 'exclusive-request' AND dump_id IN halting_dumps
      UNION ALL
      SELECT thread_id, dump_id, input_line FROM lock_waits
      WHERE lock_name = 'VM exclusive access' AND kind = 'notify' AND dump_id IN halting_dumps)
-- One that has been told to halt is only queued behind the real requester.
WHERE NOT EXISTS (SELECT 1 FROM threads WHERE id = thread_id AND vm_flags & 0x1)
GROUP BY thread_id;

CREATE TEMP VIEW unhalted_threads AS
-- Threads that were told to halt and still have VM access. One in a native method keeps the flag
-- and holds nobody up, unless it is in a JNI critical region.
SELECT id AS thread_id,                          -- the thread
       dump_id AS dump_id,                       -- the dump
       vm_flags & 0x40000000 <> 0 AS is_critical -- 1 if it holds JNI critical access
FROM halting_dumps
CROSS JOIN threads USING (dump_id)
WHERE vm_flags & 0x1
  AND (vm_flags & 0x40000000
       -- 0x80 marks a thread that the request does not wait for.
       OR (vm_flags & 0xa0 = 0x20
           AND (state = 'blocked' OR id IN (SELECT thread_id FROM waits WHERE kind = 'enter')
                OR NOT EXISTS (SELECT 1 FROM frames WHERE thread_id = threads.id AND kind = 'java'
                                 AND depth = 0 AND execution = 'native'))));

CREATE TEMP VIEW jit_stoppers AS
-- Threads that are shutting OpenJ9 down, and wait for its compile threads.
SELECT thread_id AS thread_id,        -- the thread
       dump_id AS dump_id,            -- the dump
       min(input_line) AS input_line  -- the line that shows the wait
FROM (SELECT thread_id, dump_id, input_line FROM named_frames
      WHERE EXISTS (SELECT 1 FROM named_locations WHERE list = 'jit-shutdown') AND list = 'jit-shutdown'
      UNION ALL
      SELECT thread_id, compiler_waits.dump_id, compiler_waits.input_line
      FROM compiler_waits CROSS JOIN threads ON threads.id = thread_id
      WHERE purpose = 'compile'
        AND (name GLOB 'DestroyJavaVM*'
             OR EXISTS (SELECT 1 FROM named_stack_frames
                        WHERE stack_id = java_stack_id AND list = 'java-exit')))
GROUP BY thread_id;

CREATE TEMP VIEW network_threads AS
-- Those of java_threads that have not run since an earlier dump, and are in network I/O.
SELECT thread_id AS thread_id  -- the thread
FROM java_threads
WHERE still_seconds > 0
  AND activity IN ('reading from a socket', 'writing to a socket', 'connecting a socket',
                   'looking up a host name');

CREATE TEMP VIEW outside_listeners AS
-- Those of java_threads that something outside the process can wake.
SELECT thread_id AS thread_id,  -- the thread
       dump_id AS dump_id       -- the dump
FROM java_threads
WHERE activity IN ('waiting for a connection', 'waiting for a datagram', 'in a selector',
                   'waiting for a child process')
   OR (NOT is_waiting AND name REGEXP '^(AWT-|FileSystemWatch)');

CREATE TEMP VIEW timed_threads AS
-- Those of java_threads that will wake by themselves, other than the JVM's housekeepers.
SELECT thread_id AS thread_id,  -- the thread
       dump_id AS dump_id       -- the dump
FROM java_threads
WHERE (activity = 'sleeping' OR (is_waiting AND NOT needs_waking))
  AND coalesce(name, '') NOT REGEXP '^(Common-Cleaner|Cleaner-\d|process reaper|GC Daemon|Attach API)';

CREATE TEMP VIEW sleeping_jvms AS
-- Whole dumps in which no Java thread works, listens or will wake by itself.
SELECT dump_id AS dump_id  -- the dump
FROM dump_series
JOIN dumps ON id = dump_id
WHERE threads_complete AND NOT is_superseded AND dump_id IN (SELECT dump_id FROM java_threads)
  AND dump_id NOT IN (SELECT dump_id FROM working_threads)
  AND dump_id NOT IN (SELECT dump_id FROM timed_threads)
  AND dump_id NOT IN (SELECT dump_id FROM outside_listeners);

CREATE TEMP VIEW ended_mains AS
-- The DestroyJavaVM thread of each whole last dump: it is there once the main method has returned.
SELECT threads.id AS thread_id,  -- the thread
       dump_id AS dump_id,       -- the dump
       input_line AS input_line  -- its first line
FROM dump_series
CROSS JOIN dumps ON dumps.id = dump_id
CROSS JOIN threads USING (dump_id)
WHERE threads_complete AND NOT is_superseded AND name GLOB 'DestroyJavaVM*' AND java_stack_id IS NULL;

CREATE TEMP VIEW class_waiters AS
-- Those of java_threads that wait for another thread to initialise a class.
SELECT threads.id AS thread_id,             -- the thread
       regexp_capture(locks.name, '^Class initialization monitor for (.+)')
           AS class,                        -- the class, if the dump names it
       target_thread_id AS initialiser_id,  -- the thread that is initialising it, if known
       coalesce(waits.input_line, threads.input_line)
           AS input_line                    -- the line that shows the wait
FROM java_threads
CROSS JOIN threads ON threads.id = java_threads.thread_id
LEFT JOIN waits ON waits.thread_id = threads.id
LEFT JOIN locks ON locks.id = lock_id
WHERE locks.name GLOB 'Class initialization monitor*'
   OR (locks.name GLOB '*$ClassInitializationLock' AND waits.kind = 'notify')
   -- Older HotSpot shows only a runnable thread that is in Object.wait() and has not called it.
   OR (java_state = 'RUNNABLE' AND vm_state = 'in Object.wait()' AND activity <> 'waiting for work'
       AND NOT stack_matches(threads.id, '^java\.lang\.Object\.wait'));

CREATE TEMP VIEW thread_findings AS
-- The errors and warnings so far that name a thread, in any dump of its process.
SELECT thread.id AS thread_id,    -- the thread
       finding_id AS finding_id,  -- the finding
       rule AS rule,              -- as in `findings`
       role AS role               -- as in finding_threads
FROM threads AS thread
CROSS JOIN dumps AS own ON own.id = thread.dump_id
CROSS JOIN dumps AS other ON other.process_id = own.process_id
CROSS JOIN threads AS same ON same.dump_id = other.id AND same.identity = thread.identity
CROSS JOIN finding_threads ON finding_threads.thread_id = same.id
CROSS JOIN findings ON findings.id = finding_id
WHERE severity <> 'note';
