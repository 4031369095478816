-- rule: exit-hang.jit
-- title: Shutdown waits for the JIT's compile threads to stop
-- severity: warning
-- applies-to: jit_stoppers
-- after: long-compile
-- param: min_seconds = 5
--
-- OpenJ9 stops its compile threads before it exits, and each must first reach a point where it can
-- give up. That takes a moment, so it is a note, unless `long-compile` blames the compilation, the
-- compile thread is itself waiting for VM access, or the wait is still there min_seconds later.
--
-- advice: Take another javacore in a minute. If the JVM is still there, keep a system core for the
--   JIT's maintainers, and end it with SIGKILL.
-- false-positives: One javacore can catch a normal shutdown.

WITH stoppers AS MATERIALIZED (SELECT * FROM jit_stoppers),

compilers AS (
    SELECT dump_id, thread_id AS compiler_id, max(cpu_seconds),
           stack_matches(thread_id, '(?i)acquireVMAccess') IS 1 AS wants_access
    FROM compile_threads
    WHERE dump_id IN (SELECT dump_id FROM stoppers)
      AND (is_compiling OR stack_matches(thread_id, '(?i)acquireVMAccess'))
    GROUP BY dump_id),

facts AS (
    SELECT stoppers.*, compiler_id, wants_access,
           (SELECT elapsed_seconds FROM thread_progress
            WHERE thread_id = stoppers.thread_id AND elapsed_seconds >= :min_seconds
              AND previous_id IN (SELECT thread_id FROM stoppers)) AS seconds,
           (SELECT min(finding_id) FROM thread_findings
            WHERE thread_id = compiler_id AND rule = 'long-compile') AS caused_by
    FROM stoppers
    JOIN latest_threads USING (thread_id)
    LEFT JOIN compilers ON compilers.dump_id = stoppers.dump_id)

SELECT 'jit' AS key, compiler_id AS thread_id, facts.thread_id AS victim_id, caused_by, '' AS signature,
       iif(seconds NOT NULL OR caused_by NOT NULL OR wants_access, 'warning', 'note') AS severity,
       iif(seconds NOT NULL OR caused_by NOT NULL, 'likely', 'possible') AS confidence,
       format('%s is shutting the JVM down, and waits for %s', thread_label(facts.thread_id),
              coalesce(thread_label(compiler_id)
                       || iif(wants_access, ', which wants VM access', ' to stop compiling'),
                       'the compile threads to stop'))
       || coalesce(', as it did ' || format_duration(seconds) || ' before', '') AS message,
       cite(dump_id, input_line) || cite(dump_id, (SELECT input_line FROM threads WHERE id = compiler_id))
           AS evidence
FROM facts;

-- The inputs below are synthetic.

-- test: the same wait in two dumps
-- expect: is shutting the JVM down, and waits for JIT Compilation Thread-000 to stop compiling, as it did 30 s before$
-- expect-severity: warning
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "DestroyJavaVM helper thread" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x0)
--| 4XENATIVESTACK _ZN2TR15CompilationInfo22stopCompilationThreadsEv+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x0)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "DestroyJavaVM helper thread" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x0)
--| 4XENATIVESTACK _ZN2TR15CompilationInfo22stopCompilationThreadsEv+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x0)

-- test: one dump
-- expect: is shutting the JVM down
-- expect-severity: note
--| 3XMTHREADINFO "DestroyJavaVM helper thread" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x0)
--| 4XENATIVESTACK _ZN2TR15CompilationInfo22stopCompilationThreadsEv+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x0)

-- test: a compilation while the JVM runs
-- expect-none
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x0)
