-- rule: crash
-- title: The process crashed
-- severity: error
-- applies-to: process_dumps
-- needs: dump_events
-- after: crash, exit-race, leaked-timers
--
-- The dump was written because of a fault, an abort or a failed assertion, and no variant of this
-- rule says more. In a JVM an abort is handled on a thread of the VM's own, which is not blamed. A
-- core shows who sent its signal, and one from outside the process is only a note. So is a signal
-- that a thread in a backtrace did not bring on itself, since no text shows the sender.
--
-- advice: Keep the system core that was written with this javacore, and open it in a debugger.
-- false-positives: An operator may send a JVM SIGABRT or SIGSEGV on purpose, to get a dump.

WITH facts AS (
    SELECT crashes.*, event, event_line, base_name(module) AS library, culprit.id AS thread_id,
           culprit.java_stack_line,
           (SELECT function FROM frames WHERE thread_id = culprit.id AND kind = 'java' AND depth = 0)
               AS java_method,
           coalesce(signal_name, iif(signal NOT NULL, format('signal 0x%X', signal), NULL)) AS cause,
           event = 'abort' OR signal_name IS 'SIGABRT' AS is_abort
    FROM crashes
    JOIN dumps ON dumps.id = crashes.dump_id
    LEFT JOIN threads AS culprit
        ON culprit.id = (SELECT id FROM threads
                         WHERE dump_id = dumps.id AND is_current
                           AND coalesce(name, '') NOT REGEXP '^(SIGABRT Thread|Signal )')
    WHERE dumps.id IN java_dumps),

sites AS (
    SELECT *,
           CASE WHEN compiling_method NOT NULL THEN ' while compiling ' || compiling_method
                WHEN compiled_method NOT NULL THEN ' in the compiled code of ' || compiled_method
                WHEN function NOT NULL
                    THEN ' in ' || substr(function, 1, instr(function || '(', '(') - 1)
                         || coalesce(' (' || library || ')', '')
                ELSE coalesce(' in ' || library, '') END AS site
    FROM facts),

natives AS MATERIALIZED (
    SELECT *,
           (SELECT address FROM frames WHERE thread_id = crash.thread_id AND depth = crash.start)
               IS coalesce(fault_address, -1) AND signal_name NOT IN ('SIGFPE', 'SIGILL') AS is_wild_jump,
           EXISTS (SELECT 1 FROM frames
                   WHERE thread_id = crash.thread_id AND depth = crash.start + 1
                     AND crash.dump_id IN native_dumps
                     AND module IS NULL AND NOT is_guessed
                     AND NOT EXISTS (SELECT 1 FROM mappings
                                     WHERE dump_id = crash.dump_id AND address BETWEEN start AND end))
               AS is_smashed,
           (SELECT substr(list, length('terminate: ') + 1) FROM named_frames
            WHERE thread_id = crash.thread_id AND depth BETWEEN crash.start AND crash.depth
              AND list GLOB 'terminate: *' AND signal_name = 'SIGABRT'
            ORDER BY depth DESC) AS cxx_reason,
           (SELECT function || source FROM threads
            CROSS JOIN stack_frames ON stack_id = native_stack_id
            CROSS JOIN places USING (location_id)
            WHERE threads.id = crash.thread_id AND crash.dump_id IN backtrace_dumps
              AND crash.place GLOB '*0x*' AND depth > crash.depth AND NOT is_library
              AND function NOT GLOB '*0x*'
            ORDER BY depth) AS named_caller
    FROM native_crashes AS crash
    JOIN crashes USING (dump_id)
    WHERE dump_id NOT IN (SELECT finding_dumps.dump_id FROM finding_dumps JOIN findings ON id = finding_id
                          WHERE rule GLOB 'crash.*' AND rule NOT IN ('crash.stuck-handler', 'crash.secondary')))

SELECT dump_id, thread_id, 'crash' AS key, 'error' AS severity, NULL AS caused_by,
       'proved' AS confidence,
       CASE WHEN event = 'traceassert' THEN 'An assertion of the JVM failed'
                                            || coalesce(' on ' || thread_label(thread_id), '')
            WHEN is_abort THEN 'The JVM was aborted (SIGABRT)'
                               || coalesce(' on ' || thread_label(thread_id), '')
            ELSE coalesce(thread_label(thread_id), 'The JVM') || ' crashed'
                 || coalesce(' with ' || cause, '') END
       || site
       || iif(fault_address NOT NULL AND cause REGEXP 'SEGV|BUS|ACCESS',
              format(', accessing address 0x%X', fault_address), '') AS message,
       cite(dump_id, coalesce(signal_line, event_line)) || cite(dump_id, address_line)
       || cite(dump_id, place_line) || cite(dump_id, java_stack_line) AS evidence,
       CASE WHEN compiling_method NOT NULL OR compiled_method NOT NULL
                THEN 'Keep the system core and the jitdump for the JIT''s maintainers. Try '
                     || '-Xjit:exclude to keep that method from being compiled.'
            WHEN is_abort OR event = 'traceassert'
                THEN 'Read what the process last wrote to stderr, which usually gives the reason; '
                     || 'the system core shows the call that led to it.'
       END AS advice,
       format('%s%s', cause, iif(site = '', java_method, site)) AS signature
FROM sites

UNION ALL
SELECT dump_id, thread_id, 'crash', 'error', caused_by, 'proved',
       format('%s %s %s', thread_label(thread_id),
              CASE WHEN is_after_fault THEN 'faulted'
                   WHEN signal_name IS NULL THEN 'stopped on an error'
                   WHEN signal_name = 'SIGABRT' THEN 'aborted (SIGABRT)'
                   ELSE 'crashed with ' || signal_name END,
              CASE WHEN is_in_handler THEN 'in a signal handler that interrupted ' || place
                   WHEN is_wild_jump THEN 'after a jump to where no code is'
                                          || coalesce(', from ' || caller, '')
                   WHEN depth > start AND (origin = 'kernel' OR fault_address NOT NULL OR is_after_fault)
                       THEN format('in %s, called from %s', top, place)
                   ELSE 'in ' || place END)
       || coalesce(', under ' || named_caller, '')
       || iif(fault_address NOT NULL AND signal_name NOT IN ('SIGFPE', 'SIGILL'),
              format(', accessing address 0x%X', fault_address), '')
       || iif(is_after_fault, format(', and its signal handler raised %s', signal_name), '')
       || iif(is_smashed, '; its return address points to no memory, so the stack may be overwritten', '')
       || coalesce(': ' || coalesce(message, cxx_reason), '')
       || iif(exception_type IS NULL, '',
              format('; it was handling %s%s', exception_type, coalesce(': ' || exception_message, ''))),
       cite(dump_id, message_line) || evidence,
       CASE WHEN is_wild_jump THEN 'Look for a function pointer that is stale or overwritten, or a '
                                   || 'library that was unloaded while in use.'
            WHEN is_smashed THEN 'Run the program under AddressSanitizer, which stops at the overflow.'
            WHEN signal_name = 'SIGABRT' AND coalesce(message, cxx_reason, fault_address) IS NULL
                 AND NOT is_after_fault
                THEN 'Read what the process last wrote to stderr, which usually gives the reason.'
            WHEN dump_id IN backtrace_dumps
                THEN 'Look at the variables in that frame, in a debugger. A core would show more: '
                     || 'run the program again after ulimit -c unlimited.'
            WHEN dump_id IN capture_dumps THEN 'Look at the variables in that frame, in a debugger.'
            ELSE 'Open the core in a debugger, and look at the variables in that frame.' END,
       signature
FROM natives

UNION ALL
SELECT crashes.dump_id, NULL, 'crash', iif(origin = 'outside', 'note', 'error'), NULL, 'proved',
       CASE WHEN origin = 'outside'
                THEN format('The process did not crash by itself: it was sent %s from outside', signal_name)
            -- SI_TKILL: it was meant for this thread, as a watchdog's is.
            WHEN signal_code = -6
                THEN format('Another thread of the process sent %s to %s%s', signal_name,
                            thread_label(threads.id), coalesce(', which was in ' || place, ''))
            ELSE format('The process sent itself %s, and the core does not show which thread did',
                        signal_name) END,
       cite(crashes.dump_id, signal_line)
       || iif(origin = 'process' AND signal_code = -6, cite(crashes.dump_id, activity.input_line), ''),
       iif(origin = 'outside', '', 'Read what the process last wrote to stderr.'),
       signal_name
FROM crashes
LEFT JOIN threads ON threads.dump_id = crashes.dump_id AND is_current
LEFT JOIN thread_activity AS activity ON activity.thread_id = threads.id
WHERE origin IN ('outside', 'process')

UNION ALL
SELECT crashes.dump_id, NULL, 'crash', iif(threads.id IS NULL, 'error', 'note'), NULL,
       iif(threads.id IS NULL, 'likely', 'possible'),
       iif(threads.id IS NULL,
           format('The process got %s, and the text does not show which thread did', signal_name),
           format('%s got %s in %s, and shows no sign of having caused it: a watchdog or another '
                  || 'process may have sent it', thread_label(threads.id), signal_name, place)),
       cite(crashes.dump_id, signal_line) || cite(crashes.dump_id, activity.input_line),
       iif(threads.id IS NULL, 'Include the stack of the thread that got the signal.',
           'A core shows who sent the signal; so does print $_siginfo in gdb.'),
       signal_name
FROM backtrace_dumps
JOIN crashes USING (dump_id)
LEFT JOIN threads ON threads.dump_id = crashes.dump_id AND is_current
LEFT JOIN thread_activity AS activity ON activity.thread_id = threads.id
WHERE origin IS NULL;

-- The inputs below are synthetic.

-- test: a fault in a native library
-- expect: ^main crashed with SIGSEGV in parse \(libapp.so\), accessing address 0x18$
-- expect-severity: error
-- expect-confidence: proved
--| 1TISIGINFO Dump Event "gpf" (00002000) received
--| 1XHEXCPCODE Signal_Number: 0000000B
--| 1XHEXCPCODE InaccessibleAddress: 0000000000000018
--| 1XHEXCPMODULE Module: /opt/app/libapp.so
--| 1XHEXCPMODULE Symbol: parse
--| 1XMCURTHDINFO Current thread
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: a fault in the compiler
-- expect: ^The JVM crashed with SIGSEGV while compiling app.Big.method$
--| 1TISIGINFO Dump Event "gpf" (00002000) received
--| 1XHEXCPCODE Signal_Number: 0000000B
--| 1XHEXCPMODULE Compiling method: app/Big.method(I)V

-- test: the thread that handles an abort is not blamed
-- expect: ^The JVM was aborted \(SIGABRT\)$
--| 1TISIGINFO Dump Event "abort" (00020000) received
--| 1XMCURTHDINFO Current thread
--| 3XMTHREADINFO "SIGABRT Thread" J9VMThread:0x1, state:R

-- test: a dump that a user asked for
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received

-- test: a fault inside the C library
-- expect: ^thread 1 crashed with SIGSEGV in strlen, called from parse, accessing address 0x12345$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 74565);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'strlen', 'libc.so.6'), (1, 'parse', 'app');

-- test: abort and its machinery are passed over
-- expect: ^thread 1 aborted \(SIGABRT\) in fatal$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGABRT', 'thread');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'raise', 'libc.so.6'), (1, 'abort', 'libc.so.6'), (1, 'fatal', 'app');

-- test: so is a handler that aborts
-- expect: in a signal handler that interrupted parse$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGABRT', 'thread');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'on_fault', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');

-- test: a signal from outside
-- expect: did not crash by itself
-- expect-severity: note
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGABRT', 'outside');

-- test: a variant says more
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 0);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');

-- test: a watchdog aborts another thread
-- expect: ^Another thread of the process sent SIGABRT to thread 1, which was in work$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, signal_code)
--+ VALUES ('SIGABRT', 'process', -6);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'work', 'app');

-- test: a thread is destroyed inside a catch block
-- expect: in main: it destroyed a thread that was not joined; it was handling int$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, exception_type)
--+ VALUES ('SIGABRT', 'thread', 'int');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'std::terminate()', 'libc.so.6'), (1, 'std::thread::~thread()', 'app'), (1, 'main', 'app');

-- test: a call into a library that was unloaded
-- expect: after a jump to where no code is, from main
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO frames (thread_id, address) VALUES (1, 70000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'main', 'app');

-- test: a return address that was overwritten
-- expect: the stack may be overwritten
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGSEGV', 'kernel');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'copy', 'app');
--+ INSERT INTO frames (thread_id, address) VALUES (1, 0x4141414141414141);

-- test: a stack that a handler printed
-- expect: crashed with SIGSEGV in app\+0x1200, under load\(int\)$
--| Caught signal 11
--| ./app(on_fault+0x20) [0x55d000001120]
--| /lib/libc.so.6(+0x3c050) [0x7f000003c050]
--| ./app(+0x1200) [0x55d000001200]
--| ./app(_Z4loadi+0x15) [0x55d000001315]

-- test: a stack that a healthy program printed
-- expect-none
--| ./app(log_stack+0x20) [0x55d000001120]
--| /lib/libc.so.6(+0x3c050) [0x7f000003c050]
--| ./app(_Z4loadi+0x15) [0x55d000001315]

-- test: a debugger's user pressed Ctrl-C
-- expect-none
--| Program received signal SIGINT, Interrupt.
--| #0  0x0000000000401000 in work () at a.c:4

-- test: a signal that came while the thread slept
-- expect: may have sent it$
-- expect-severity: note
--| Program terminated with signal SIGABRT, Aborted.
--| #0  0x00007f0000001000 in poll () from /lib/libc.so.6
--| #1  0x0000000000401000 in serve () at a.c:4
