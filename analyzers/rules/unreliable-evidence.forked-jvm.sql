-- rule: unreliable-evidence.forked-jvm
-- title: The core of a JVM has only one thread
-- severity: note
-- applies-to: native_dumps
--
-- A JVM has many threads. OpenJ9 writes a system core by forking, and the copy has only the thread
-- that asked for the dump.
--
-- advice: For the other threads, use the javacore that was written with this core, or take a core of
--   the running JVM with gcore.
-- false-positives: A program that has loaded the JVM's library and not started it.

SELECT dump_id, 'likely' AS confidence,
       'This core of a JVM has only one thread, so it is of a forked copy: the stacks and waits of '
       || 'all the others are missing' AS message,
       min(input_line) AS evidence, '' AS signature
FROM modules
WHERE name REGEXP '^lib(jvm|j9vm\d*)\.so' AND dump_id IN native_dumps
GROUP BY dump_id
HAVING (SELECT count(*) FROM threads WHERE dump_id = modules.dump_id) = 1
   AND (SELECT threads_complete FROM dumps WHERE id = dump_id);

-- The inputs below are synthetic.

-- test: one thread
-- expect: ^This core of a JVM has only one thread
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO modules (name, symbols) VALUES ('libj9vm29.so', 'exports');

-- test: two threads
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO modules (name, symbols) VALUES ('libjvm.so', 'exports');
