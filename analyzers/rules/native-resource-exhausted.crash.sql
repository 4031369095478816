-- rule: native-resource-exhausted.crash
-- title: A native process crashed after it was refused memory or a file descriptor
-- severity: note
-- applies-to: crash_sites
-- after: crash
--
-- A core holds no limits, but it has the last error of the thread that crashed.
--
-- advice: Compare what the process uses with ulimit -n, ulimit -v and its container's limit, and
--   look for a result that it did not check.
-- false-positives: The error may be an old one that was dealt with.

SELECT threads.id AS victim_id, 'possible' AS confidence,
       format('The last error of %s was %s', thread_label(threads.id),
              CASE errno
                  WHEN 12 THEN 'ENOMEM: it was refused memory'
                  WHEN 23 THEN 'ENFILE: the system had no room for another open file'
                  WHEN 24 THEN 'EMFILE: the process had used all its file descriptors' END) AS message,
       (SELECT cite(site.dump_id, input_line) FROM frames
        WHERE thread_id = threads.id AND depth = site.depth) AS evidence,
       (SELECT max(id) FROM findings WHERE dump_id = site.dump_id AND rule GLOB 'crash*') AS caused_by,
       errno AS signature
FROM crash_sites AS site
JOIN threads ON threads.id = site.thread_id
WHERE errno IN (12, 23, 24);

-- The inputs below are synthetic.

-- test: an abort with no descriptor left
-- expect: ^The last error of thread 1 was EMFILE
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 24);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGABRT', 'thread');

-- test: the error is another thread's
-- expect-none
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 2), (2, 0, 24);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGABRT', 'thread');
