-- What each thread is doing, as far as its stack tells.

CREATE TEMP TABLE known_frames (
    -- The functions in these dumps that are on a list named `idle: ACTIVITY` or `busy: ACTIVITY`.
    function TEXT PRIMARY KEY,  -- as in `frames`
    activity TEXT NOT NULL,     -- completes "the thread is ..."
    is_idle INTEGER NOT NULL    -- 1 if a healthy thread sits here when it has nothing to do
) WITHOUT ROWID;

-- Idle lists go first, so that a user can declare idle what a built-in list calls busy.
INSERT OR IGNORE INTO known_frames
SELECT function, trim(substr(list, 6)), list GLOB 'idle:*'
FROM named_locations
CROSS JOIN locations ON locations.id = location_id
WHERE list GLOB 'idle:*' OR list GLOB 'busy:*'
ORDER BY list DESC;

-- Servers bring native methods of their own for these jobs.
INSERT OR IGNORE INTO known_frames
SELECT function, iif(function GLOB '*.accept*', 'waiting for a connection', 'in a selector'), 1
FROM locations
WHERE execution = 'native'
  AND function REGEXP '\.(accept\d?|select\d?|e?poll\w*|getIoCompletion\w*)$';

CREATE TEMP TABLE known_calls (
    -- System calls, and the objects behind futex(), that show what a native thread is doing.
    name TEXT PRIMARY KEY,      -- as in threads.system_call or locks.kind
    activity TEXT NOT NULL,     -- as in known_frames
    is_idle INTEGER NOT NULL    -- as in known_frames
) WITHOUT ROWID;

WITH kinds (activity, is_idle, names) AS (VALUES
    ('sleeping', 1, '["nanosleep", "clock_nanosleep"]'),
    ('waiting for a signal', 1, '["pause", "rt_sigsuspend", "rt_sigtimedwait"]'),
    ('in a selector', 1, '["epoll_wait", "epoll_pwait", "epoll_pwait2", "poll", "ppoll", "select", "pselect6"]'),
    ('waiting for a connection', 1, '["accept", "accept4"]'),
    ('waiting on a condition variable', 1, '["condition"]'),
    ('waiting on a semaphore', 1, '["semaphore", "semop", "semtimedop"]'),
    ('waiting at a barrier', 0, '["barrier"]'),
    ('waiting for another thread to end', 0, '["thread"]'),
    ('waiting for a child process', 0, '["wait4", "waitid", "vfork"]'),
    ('waiting to read', 0, '["read", "readv", "recvfrom", "recvmsg"]'),
    ('waiting to write', 0, '["write", "writev", "sendto", "sendmsg"]'),
    ('waiting for a file lock', 0, '["flock", "fcntl"]'),
    ('waiting to open a file', 0, '["openat"]'),
    ('connecting a socket', 0, '["connect"]'))
INSERT INTO known_calls SELECT value, activity, is_idle FROM kinds, json_each(names);

CREATE TEMP TABLE places (
    -- Each distinct place in code, as a report shows it.
    location_id INTEGER PRIMARY KEY,  -- the place
    function TEXT NOT NULL,     -- its function, else its module and offset
    source TEXT NOT NULL,       -- " (File.java:12)", or empty
    is_library INTEGER NOT NULL -- 1 in the Java class library, or the C, C++ or Rust run-time library
);

-- A static program has its C library inside it, which is then known by its files or names.
INSERT INTO places
SELECT id,
       coalesce(function, iif(module NOT NULL, format('%s+0x%x', module, module_offset), NULL),
                iif(address NOT NULL, format('0x%X', address), 'unknown code')),
       iif(line NOT NULL, format(' (%s:%d)', base_name(file), line), '')
           || iif(is_signal, ' (signal)', '') || iif(is_guessed, ' (guessed)', ''),
       iif(address IS NULL AND module IS NULL,
           function REGEXP '^(javax?|jdk|sun|com\.sun|com\.ibm\.(oti|jit|jvm)|openj9)\.',
           is_signal
           OR module REGEXP '^(lib(c|m|pthread|rt|dl|stdc\+\+|c\+\+(abi)?|gcc_s|g?omp)[.-]|ld[-6.]|\[)'
           OR file REGEXP '/include/(c\+\+/|[^/]+-linux-gnu/)|^(/rustc/\w+/)?library/(std|core|alloc|panic_\w+)/src/'
           OR function REGEXP ('^(_[_IO]|_int_|_dl_|std::|pthread_|futex_|sem_|malloc_|sysmalloc'
                               || '|(abort|raise|gsignal|[cm]alloc|c?free|realloc|exit'
                               || '|u?sleep|nanosleep|clock_nanosleep|pause)$)')) IS 1
FROM locations;

CREATE TEMP TABLE stack_summaries (
    -- The frame that best says where each distinct stack is.
    stack_id INTEGER PRIMARY KEY,  -- the stack
    depth INTEGER,              -- its innermost frame outside the class library and the dump's own
                                -- code; failing that, its innermost frame
    line_offset INTEGER,        -- as in stack_frames, for that frame
    function TEXT,              -- that frame's function, else its module and offset
    place TEXT,                 -- the same, with the source line
    is_library INTEGER,         -- 1 if the whole stack is in the class library
    known_function TEXT         -- the outermost of known_frames down to that frame
);

INSERT INTO stack_summaries
WITH chosen AS MATERIALIZED (
    SELECT id, coalesce((SELECT depth FROM stack_frames JOIN places USING (location_id)
                         WHERE stack_id = stacks.id AND depth >= capture_frames AND NOT is_library
                         ORDER BY depth), capture_frames) AS depth
    FROM stacks)
SELECT chosen.id, chosen.depth, line_offset, function, function || source, is_library,
       (SELECT known_frames.function FROM stack_frames AS above
        CROSS JOIN locations ON locations.id = above.location_id
        CROSS JOIN known_frames ON known_frames.function = locations.function
        WHERE above.stack_id = chosen.id AND above.depth <= iif(is_library, 1e9, chosen.depth)
        ORDER BY above.depth DESC)
FROM chosen
CROSS JOIN stack_frames ON stack_frames.stack_id = chosen.id AND stack_frames.depth = chosen.depth
CROSS JOIN places USING (location_id);

CREATE TEMP VIEW thread_activity AS
-- What each thread is doing, and where. The Java stack speaks for a thread that has one.
SELECT threads.id AS thread_id,     -- the thread
       threads.dump_id AS dump_id,  -- the dump
       coalesce(known_frames.activity, known_calls.activity, threads.state)
           AS activity,             -- from known_frames or known_calls, else the thread's state
       coalesce(known_frames.is_idle, known_calls.is_idle, 0)
           AS is_idle,              -- 1 if a healthy thread may sit there for ever
       summary.function AS function,  -- innermost function outside the libraries
       summary.place AS place,      -- the same, with its source line
       summary.depth AS depth,      -- the depth of its frame
       coalesce(java_stack_line, native_stack_line) + summary.line_offset
           AS input_line            -- the input line of its frame
FROM threads
LEFT JOIN stack_summaries AS summary ON summary.stack_id = coalesce(java_stack_id, native_stack_id)
LEFT JOIN known_frames ON known_frames.function = summary.known_function
LEFT JOIN known_calls
    ON known_calls.name = iif(system_call = 'futex',
                              (SELECT locks.kind FROM waits JOIN locks ON locks.id = lock_id
                               WHERE thread_id = threads.id),
                              system_call);

CREATE TEMP VIEW idle_threads AS
-- Threads that are where a healthy thread sits when it has nothing to do.
SELECT thread_id AS thread_id,  -- the thread
       dump_id AS dump_id,      -- the dump
       activity AS activity     -- how it waits
FROM thread_activity
WHERE is_idle;

CREATE TEMP TABLE shared_names (
    -- Names that several threads of one dump have, so that thread_label() adds an id to them.
    dump_id INTEGER,            -- the dump
    name TEXT,                  -- the name
    PRIMARY KEY (dump_id, name)
) WITHOUT ROWID;

INSERT INTO shared_names
SELECT dump_id, name FROM threads WHERE name NOT NULL GROUP BY dump_id, name HAVING count(*) > 1;
