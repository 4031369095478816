-- The JIT compiler's threads, and the threads that wait for it.

CREATE TEMP TABLE compile_threads (
    -- The threads that compile Java methods.
    thread_id INTEGER PRIMARY KEY,  -- the thread
    dump_id INTEGER NOT NULL,   -- the dump
    identity INTEGER NOT NULL,  -- as in `threads`
    cpu_seconds REAL,           -- as in `threads`
    is_compiling INTEGER NOT NULL,  -- 1 if it is at work, 0 if it waits for a method to compile
    task TEXT,                  -- HotSpot's line for the compilation: its number, tier and method
    task_line INTEGER           -- where that is listed
);

INSERT INTO compile_threads
SELECT id, dump_id, identity, cpu_seconds,
       -- One that the dump has halted was at work. Older VMs give every one the state R.
       EXISTS (SELECT 1 FROM waits JOIN locks ON locks.id = lock_id
               WHERE thread_id = threads.id AND locks.name = 'Thread public flags mutex')
       OR (state IS 'running' AND (vm_state NOT NULL OR name NOT GLOB '* Suspended')
           AND NOT EXISTS (SELECT 1 FROM waits WHERE thread_id = threads.id)
           AND NOT EXISTS (SELECT 1 FROM frames
                           WHERE thread_id = threads.id AND NOT is_capture
                             AND function REGEXP 'monitor_wait|cond_(timed)?wait')),
       NULL, NULL
FROM threads
WHERE name GLOB 'JIT Compilation Thread*';

INSERT OR REPLACE INTO compile_threads
SELECT id, threads.dump_id, identity, cpu_seconds, state IS 'running', task.value, task.input_line
FROM hotspot_dumps
CROSS JOIN threads USING (dump_id)
LEFT JOIN (SELECT dump_id, name, value, input_line FROM properties WHERE section = 'compile'
           GROUP BY dump_id, name HAVING count(*) = 1) AS task
    ON task.dump_id = threads.dump_id AND task.name = threads.name
WHERE threads.name GLOB '*CompilerThread[0-9]*';

CREATE INDEX temp.compile_threads_by_dump ON compile_threads (dump_id);
CREATE INDEX temp.compile_threads_by_identity ON compile_threads (identity, cpu_seconds);

CREATE TEMP TABLE compiler_waits (
    -- Threads that cannot go on until the compile threads yield.
    thread_id INTEGER PRIMARY KEY,  -- the waiting thread
    dump_id INTEGER NOT NULL,   -- the dump
    purpose TEXT NOT NULL,      -- collect; or compile, if it waits for a method or to stop the JIT
    lock_id INTEGER,            -- the lock, if the dump lists the wait
    input_line INTEGER          -- the line that shows the wait
);

-- Compile threads share the class-unload mutex as readers, so it never has an owner.
INSERT INTO compiler_waits
SELECT thread_id, dump_id, iif(lock_name = 'JIT/GC class unload mutex', 'collect', 'compile'),
       lock_id, input_line
FROM lock_waits
WHERE lock_kind = 'system'
  AND (lock_name = 'JIT/GC class unload mutex'
       OR (lock_name REGEXP '^JIT-(CompilationQueue|QueueSlot)Monitor' AND kind = 'notify'))
  AND NOT EXISTS (SELECT 1 FROM threads WHERE id = thread_id AND name GLOB 'JIT*');

-- Without a list of locks, the collector's native stack shows the same.
INSERT OR IGNORE INTO compiler_waits
SELECT thread_id, dump_id, 'collect', NULL, frames.input_line
FROM frames
JOIN threads ON threads.id = frames.thread_id
WHERE EXISTS (SELECT 1 FROM locations WHERE function GLOB '*enterClassUnloadMutex*')
  AND function GLOB '*enterClassUnloadMutex*';

CREATE INDEX temp.compiler_waits_by_dump ON compiler_waits (dump_id);
