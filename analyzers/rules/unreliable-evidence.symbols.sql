-- rule: unreliable-evidence.symbols
-- title: A program or library is missing, is the wrong one, or has no symbols
-- severity: note
-- applies-to: native_dumps
-- after: *
--
-- It names the executable, and the libraries that are on some stack.
--
-- advice: Give the program that ran with --exe, and a copy of its libraries with --sysroot.
-- false-positives: None.

WITH used AS MATERIALIZED (SELECT DISTINCT module FROM locations),

faults AS MATERIALIZED (
    SELECT *, CASE WHEN wrong_file NOT NULL AND (file IS NULL OR is_executable) THEN 'wrong'
                   WHEN symbols = 'none' THEN 'missing'
                   WHEN symbols = 'exports' AND file NOT NULL THEN 'stripped' END AS fault
    FROM modules
    WHERE (is_executable OR name IN used) AND dump_id IN native_dumps
      -- Of a captured tree, only the processes that matter are worth a word: not each shell.
      AND (dump_id NOT IN capture_dumps OR dump_id IN (SELECT dump_id FROM findings WHERE severity <> 'note')
           OR (SELECT count(DISTINCT process_id) FROM dumps) = 1)),

listed AS MATERIALIZED (
    SELECT dump_id, input_line, fault, name, path, file, build_id, wrong_file, wrong_build_id
    FROM faults WHERE fault NOT NULL
    UNION ALL
    SELECT dump_id, input_line, 'unverified', name, file, file, NULL, NULL, NULL
    FROM faults WHERE NOT is_verified)

SELECT dump_id, iif(fault = 'wrong', path, fault) AS key, 'proved' AS confidence,
       CASE fault
           WHEN 'wrong' THEN format('%s is not the %s that ran, and was not used: %s', wrong_file, name,
                                    iif(build_id NOT NULL,
                                        format('its build ID is %s, and the dump''s is %s',
                                               coalesce(wrong_build_id, 'missing'), build_id),
                                        'it contradicts the memory in the core'))
                             || coalesce('; ' || file || ' was used instead', '')
           WHEN 'missing' THEN format('%s could not be found, so frames there have no names, and '
                                      || 'those below them are guessed or missing', names)
           WHEN 'stripped' THEN format('No symbols were found for %s, so most frames there have no '
                                       || 'names', names)
           ELSE format('The dump has no build ID for %s, so the files used only seem to be the ones '
                       || 'that ran', names) END AS message,
       cite(dump_id, input_line, path || coalesce(', build ID ' || build_id, '')) AS evidence,
       CASE
           WHEN fault = 'stripped'
               THEN 'Install the debug packages, or give an unstripped build with --exe, debug files '
                    || 'with --debug-dir, or a server with --debuginfod.'
           WHEN fault = 'unverified'
               THEN 'Link with -Wl,--build-id, so that the files can be told from a rebuild.'
           WHEN file NOT NULL THEN 'Leave the wrong file out: the right one was found.'
       END AS advice,
       fault AS signature
FROM listed
JOIN (SELECT dump_id, fault, name_list(name) AS names FROM listed GROUP BY dump_id, fault)
    USING (dump_id, fault);

-- The inputs below are synthetic.

-- test: a rebuilt program
-- expect: its build ID is bb, and the dump's is aa
-- expect-severity: note
--+ INSERT INTO modules (name, is_executable, symbols, build_id, wrong_file, wrong_build_id)
--+ VALUES ('app', 1, 'none', 'aa', './app', 'bb');

-- test: a stripped library on a stack
-- expect: ^No symbols were found for libc.so.6
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'read', 'libc.so.6');
--+ INSERT INTO modules (name, symbols, file, is_verified)
--+ VALUES ('libc.so.6', 'exports', '/lib/libc.so.6', 1);

-- test: one that is on no stack
-- expect-none
--+ INSERT INTO modules (name, symbols, file, is_verified)
--+ VALUES ('libc.so.6', 'exports', '/lib/libc.so.6', 1);
