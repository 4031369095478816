-- What the threads of cores and of backtraces have in common.

CREATE TEMP VIEW native_threads AS
-- Each thread of a core or backtrace: where its own code is, and whether it waits.
SELECT thread_id AS thread_id,  -- the thread
       dump_id AS dump_id,      -- the dump
       stack_id AS stack_id,    -- its stack
       own_depth AS own_depth,  -- of its innermost frame outside the C library; else the stack's size
       (SELECT function || source FROM stack_frames JOIN places USING (location_id)
        WHERE stack_id = own.stack_id AND depth = own_depth)
           AS place,            -- that frame
       (SELECT function FROM stack_frames JOIN locations ON id = location_id
        WHERE stack_id = own.stack_id AND depth = own_depth)
           AS function,         -- its function, if that has a name
       (SELECT stack_line + line_offset FROM stack_frames
        WHERE stack_id = own.stack_id AND depth = own_depth)
           AS input_line,       -- its line
       iif(dump_id IN native_dumps,
           (SELECT iif(kind = 'enter', 'lock', 'wake-up') FROM waits
            WHERE thread_id = own.thread_id AND NOT is_timed),
           (SELECT iif(list = 'libc-lock-wait', 'lock', 'wake-up') FROM named_stack_frames
            WHERE stack_id = own.stack_id AND depth < own_depth
              AND list IN ('libc-lock-wait', 'libc-wake-up-wait', 'libc-once')
              -- Under any other function, pthread_once is running its initialiser.
              AND NOT (list = 'libc-once' AND EXISTS (
                  SELECT 1 FROM stack_frames AS above JOIN locations ON id = above.location_id
                  WHERE above.stack_id = own.stack_id AND above.depth < named_stack_frames.depth
                    AND function NOT REGEXP 'futex|pthread_once|syscall'))
            ORDER BY depth))
           AS waits_for         -- lock or wake-up, if it waits with no time limit
FROM (SELECT threads.id AS thread_id, dump_id, native_stack_id AS stack_id,
             native_stack_line AS stack_line,
             coalesce((SELECT depth FROM stack_frames JOIN places USING (location_id)
                       WHERE stack_id = native_stack_id AND NOT is_library
                         AND NOT EXISTS (SELECT 1 FROM named_locations
                                         WHERE location_id = places.location_id
                                           AND list GLOB 'libc-*')
                       ORDER BY depth),
                      (SELECT frame_count FROM stacks WHERE id = native_stack_id)) AS own_depth
      FROM native_stack_dumps CROSS JOIN threads USING (dump_id)) AS own;

CREATE TEMP VIEW signal_frames AS
-- The frames of cores and backtraces at which a signal interrupted a thread.
SELECT threads.id AS thread_id,      -- the thread
       dump_id AS dump_id,           -- the dump
       depth AS depth,               -- the handler's frames are above this one
       native_stack_line + line_offset
           AS input_line             -- its line
FROM (SELECT 1 FROM locations WHERE is_signal LIMIT 1)
CROSS JOIN native_stack_dumps
CROSS JOIN threads USING (dump_id)
CROSS JOIN stack_frames AS frame ON stack_id = native_stack_id
WHERE +frame.location_id IN (SELECT id FROM locations WHERE is_signal);
