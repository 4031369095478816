-- rule: crash.hotspot
-- title: A HotSpot JVM crashed
-- severity: error
-- applies-to: hs_err_dumps
--
-- The JVM wrote an hs_err file, or the start of one to its output, because of a signal or because a
-- check of its own failed. A signal that another process sent is a note of the rule `crash`.
--
-- advice: Run with -Xcheck:jni, and look at the code that uses JNI or Unsafe: it can damage memory
--   that the JVM later trips over. If there is none, report the hs_err file to the JVM's vendor.
-- false-positives: Damaged memory makes innocent code fault, so the place need not be the cause.

WITH facts AS (
    SELECT crashes.*, event, event_detail, event_line, threads.id AS thread_id,
           caller.function AS caller, caller.input_line AS caller_line,
           module REGEXP '^(lib)?jvm\.' AS is_in_jvm,
           iif(compiling_method NOT NULL, place_line, NULL) AS task_line,
           iif(module NOT NULL, native_stack_line, place_line) AS top_line,
           (SELECT module_offset FROM frames
            WHERE thread_id = threads.id AND kind = 'native' AND depth = 0) AS module_offset
    FROM hs_err_dumps
    JOIN crashes USING (dump_id)
    JOIN dumps ON dumps.id = crashes.dump_id
    LEFT JOIN threads ON threads.dump_id = dumps.id AND is_current
    LEFT JOIN thread_activity AS caller ON caller.thread_id = threads.id AND java_stack_id NOT NULL
    WHERE event IN ('fault', 'internal-error') AND origin IS NOT 'outside'),

sites AS (
    SELECT *,
           CASE WHEN compiled_method NOT NULL THEN ' in the compiled code of ' || compiled_method
                WHEN function NOT NULL
                    THEN ' in ' || substr(function, 1, instr(function || '(', '(') - 1)
                         || coalesce(' (' || module || ')', '')
                ELSE coalesce(' in ' || module, '') END AS site,
           coalesce(' while compiling ' || compiling_method,
                    ', called from ' || nullif(caller, coalesce(compiled_method, function, '')), '')
               AS context,
           coalesce((SELECT thread_label(id) FROM threads WHERE id = thread_id AND name NOT NULL),
                    'The JVM') AS subject
    FROM facts)

SELECT dump_id, thread_id, 'crash' AS key, 'proved' AS confidence,
       iif(event = 'fault',
           subject || ' crashed' || coalesce(' with ' || signal_name, '') || site
           || iif(function IS NULL AND module NOT NULL, format('+0x%x', module_offset), '') || context
           || iif(fault_address NOT NULL AND signal_name REGEXP 'SEGV|BUS|ACCESS',
                  format(', accessing address 0x%X', fault_address), ''),
           format('%s failed an internal check at %s%s%s', subject, event_detail, context,
                  coalesce(': ' || message, ''))) AS message,
       cite(dump_id, event_line) || cite(dump_id, message_line) || cite(dump_id, task_line)
       || cite(dump_id, top_line) || cite(dump_id, nullif(caller_line, coalesce(top_line, 0)))
       || cite(dump_id, address_line) AS evidence,
       CASE WHEN compiling_method NOT NULL
                THEN format('Report the hs_err and replay files to the JVM''s vendor. Until it is '
                            || 'mended, try -XX:CompileCommand=exclude,%s.', compiling_method)
            WHEN signal_name = 'SIGBUS'
                THEN 'Look for a mapped file, such as a jar, that was cut or replaced while in use, '
                     || 'and for a full disk or /tmp.'
            WHEN function GLOB '*Unsafe_*'
                THEN 'The caller gave Unsafe an address that is wrong, or has been freed.'
            WHEN NOT is_in_jvm
                THEN format('The fault is in %s and not in the JVM. Check what its caller passed, '
                            || 'and run with -Xcheck:jni.', module)
            WHEN compiled_method NOT NULL
                THEN format('Unless that method uses Unsafe or freed memory, report the hs_err file '
                            || 'to the JVM''s vendor, and try -XX:CompileCommand=exclude,%s.',
                            compiled_method)
       END AS advice,
       -- Offsets and line numbers move between builds.
       iif(event = 'fault', format('%s%s', signal_name, site), rtrim(event_detail, ':0123456789'))
       || iif(function IS NULL, context, '') AS signature
FROM sites;

-- The inputs below are synthetic.

-- test: a fault in a library
-- expect: ^loader crashed with SIGSEGV in inflate_page \(libpages.so\), called from shop.Pages.load, accessing address 0x18$
--| # A fatal error has been detected by the Java Runtime Environment:
--| #  SIGSEGV (0xb) at pc=0x00007f0000001234, pid=700, tid=701
--| # Problematic frame:
--| # C  [libpages.so+0x1234]  inflate_page+0x14
--| Current thread (0x00007f1000000100):  JavaThread "loader" [_thread_in_native, id=701, stack(0x1,0x2)]
--| Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
--| C  [libpages.so+0x1234]  inflate_page+0x14
--| j  shop.Pages.load(J)V+0
--| siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x0000000000000018

-- test: only what went to standard output
-- expect: ^The JVM crashed with SIGILL in the compiled code of shop.Cart.total$
--| #  SIGILL (0x4) at pc=0x00007f0000001234, pid=700, tid=701
--| # Problematic frame:
--| # J 812 c2 shop.Cart.total()J (41 bytes) @ 0x00007f0000001234 [0x00007f0000001200+0x34]

-- test: a check fails in the compiler
-- expect: ^C2 CompilerThread0 failed an internal check at loopnode.cpp:90 while compiling shop.Cart.total: guarantee
--| #  Internal Error (/build/src/loopnode.cpp:90), pid=700, tid=709
--| #  guarantee(n != nullptr) failed: no node
--| Current thread (0x00007f1000000100):  JavaThread "C2 CompilerThread0" daemon [_thread_in_native, id=709, stack(0x1,0x2)]
--| Current CompileTask:
--| C2:   1500  812 %     4       shop.Cart::total @ 7 (41 bytes)

-- test: a signal that another process sent
-- expect-none
--| #  SIGSEGV (0xb) at pc=0x00007f0000001234, pid=700, tid=700
--| siginfo: si_signo: 11 (SIGSEGV), si_code: 0 (SI_USER), si_pid: 650, si_uid: 1000

-- test: a lack of memory is another rule's
-- expect-none
--| #  Internal Error (debug.cpp:362), pid=700, tid=701
--| #  fatal error: OutOfMemory encountered: Java heap space
