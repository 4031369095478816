-- rule: non-progressing-loop.replay
-- title: A thread of a core cannot leave its loop
-- severity: warning
-- applies-to: native_dumps
--
-- The replay of the thread came back to a state from which it must take the same path again.
-- It is an error if nothing in memory steers that path. It is a warning if only a signal handler
-- could change the words that do, or if the loop retries a compare-and-swap with a stale pointer.
-- It is a note if something else could, if the loop sleeps, or if it has none of the usual shapes
-- and another thread reads what it writes. Stale pointers aside, a loop whose words another thread
-- does change is not reported. Nor is one that a later core shows to have ended.
--
-- advice: Find the code that should change those words, and why it has not. `.loop THREAD` in
--   `triage shell` shows the whole cycle.
-- false-positives: A loop that is meant to run until a signal comes or the process exits, or until
--   the kernel, a device or a CLONE_VM child writes to its memory. A compare-and-swap that waits
--   for a fixed pointer to be put back.

WITH latest AS MATERIALIZED (
    SELECT loops.*, freed_by, words, place, loop_exits.reason AS test, loop_exits.address AS exit,
           words || CASE other_word_count WHEN 0 THEN ''
                        WHEN 1 THEN ', or 1 more word that steers it'
                        ELSE format(', or %,d more words that steer it', other_word_count) END
               AS all_words,
           iif(before.cycle_id = loops.cycle_id
                   AND (before.subject IS loops.subject OR loops.shape = 'cyclic-list'),
               before.thread_id, NULL) AS earlier_id,
           elapsed_seconds,
           CASE WHEN loops.feeds_another AND loops.shape IS NULL THEN 'note'
                WHEN loops.verdict = 'endless' THEN 'error'
                WHEN loops.verdict = 'polls' THEN 'note'
                WHEN freed_by = 'signal' OR loops.shape = 'stale-swap' THEN 'warning'
                ELSE 'note' END AS severity
    FROM proved_loops
    CROSS JOIN loops USING (thread_id)
    CROSS JOIN latest_threads USING (thread_id)
    LEFT JOIN loop_exits ON loop_exits.thread_id = loops.thread_id AND position = 1
    LEFT JOIN thread_progress AS progress ON progress.thread_id = loops.thread_id
    LEFT JOIN loops AS before ON before.thread_id = previous_id
    WHERE freed_by <> 'writer' OR loops.shape = 'stale-swap'),

-- Threads in one loop are one problem, which the first of them tells.
crowds AS MATERIALIZED (
    SELECT *, min(thread_id) OVER crowd AS first_id, count(*) OVER crowd AS size
    FROM latest
    WINDOW crowd AS (PARTITION BY dump_id, cycle_id, severity,
                                  iif(shape IN ('stale-swap', 'spin-lock'), subject, NULL))),

phrases AS (
    SELECT *,
           CASE WHEN severity = 'error' THEN format('cannot leave its loop in %s', place)
                WHEN verdict = 'polls' AND (word_count = 0 OR exit_count = 0)
                    THEN format('idles in a loop in %s, which calls %s', place, system_call)
                WHEN verdict = 'polls' THEN format('polls %s in %s, with %s', words, place, system_call)
                WHEN shape = 'stale-swap'
                    THEN format('retries a compare-and-swap in %s, and never reloads the value that it '
                                || 'expects', place)
                WHEN shape = 'spin-lock' THEN format('spins to take %s in %s', subject, place)
                WHEN shape = 'cyclic-list'
                    THEN format('goes round a cyclic list of %,d %s in %s', amount,
                                iif(amount = 1, 'node', 'nodes'), place)
                ELSE format('repeats a loop in %s', place) END AS what,
           CASE WHEN shape = 'cyclic-list'
                    THEN format('the links from %s lead back to it', subject)
                WHEN test NOT NULL THEN 'the loop ' || test
                WHEN word_count = 0 OR verdict = 'polls' THEN 'the loop has no exit'
                ELSE 'each pass takes the same path' END AS why,
           CASE shape
               WHEN 'stale-swap'
                   THEN format('; this suggests that a load of %s was moved out of the loop', subject)
               WHEN 'hoisted-load'
                   THEN format('; %s is now %d but is tested only before the loop, which suggests '
                               || 'that a load was moved out of the loop', subject, amount)
               WHEN 'countdown'
                   THEN '; it counts down, as when an unsigned counter is tested for being negative'
               WHEN 'overstep' THEN iif(verdict = 'endless', '; the counter steps over its limit', '')
               WHEN 'spin-lock'
                   THEN CASE WHEN freed_by <> 'signal' THEN ''
                             WHEN (SELECT count(*) FROM threads WHERE dump_id = crowds.dump_id) = 1
                                 THEN '; its holder is gone, or is this thread'
                             WHEN (SELECT count(*) FROM loops WHERE dump_id = crowds.dump_id) = 1
                                 THEN '; its holder is gone or blocked'
                             ELSE '; its holder is gone, blocked or in a loop too' END
               ELSE iif(feeds_another, '; it may be at work, since another thread reads what it writes',
                        '') END AS shape_hint,
           CASE WHEN word_count = 0 OR (verdict = 'polls' AND exit_count = 0) THEN ''
                WHEN shape = 'stale-swap' AND freed_by <> 'signal' THEN ''
                WHEN freed_by = 'signal'
                    THEN '; no other thread can run, so only a signal handler could still change '
                         || all_words
                         || iif(dump_id IN (SELECT dump_id FROM threads
                                            WHERE system_call IN ('pause', 'rt_sigsuspend')),
                                ', or wake a thread that does', '')
                WHEN freed_by = 'thread' THEN '; another thread may yet change ' || all_words
                WHEN freed_by = 'process'
                    THEN '; the memory is shared, so another process may yet change ' || all_words
                ELSE '; the dump does not show who else can change ' || all_words END AS outlook
    FROM crowds
    WHERE thread_id = first_id),

-- The instructions of the loop's own function that lead up to its first exit.
excerpts AS (
    SELECT thread_id, group_concat(citation, '') AS citations
    FROM (SELECT thread_id, cite(dump_id, input_line) AS citation
          FROM (SELECT step.*, dump_id,
                       row_number() OVER (PARTITION BY thread_id
                                          ORDER BY position > last_position,
                                                   abs(position - last_position)) AS rank
                FROM (SELECT thread_id, dump_id,
                             coalesce((SELECT position FROM loop_instructions
                                       WHERE thread_id = phrases.thread_id AND address = exit), 1)
                                 AS last_position
                      FROM phrases)
                CROSS JOIN loop_instructions AS step USING (thread_id)
                WHERE call_depth = 0)
          WHERE rank <= 6
          ORDER BY thread_id, position)
    GROUP BY thread_id),

stories AS MATERIALIZED (
    SELECT thread_id AS first_id,
           format('%s %s: %s%s%s', thread_label(thread_id), what, why, shape_hint, outlook)
           || CASE WHEN earlier_id IS NULL THEN ''
                   WHEN elapsed_seconds >= 1
                       THEN format('; it was in the same cycle %s before', format_duration(elapsed_seconds))
                   ELSE '; it was in the same cycle in the dump before' END
           || CASE size WHEN 1 THEN ''
                        WHEN 2 THEN '; 1 more thread is in this loop too'
                        ELSE format('; %d more threads are in this loop too', size - 1) END AS message,
           CASE WHEN severity = 'error' THEN iif(is_verified, 'proved', 'likely')
                WHEN earlier_id NOT NULL OR (severity = 'warning' AND shape NOT NULL) THEN 'likely'
                ELSE 'possible' END AS confidence,
           citations
           || format('%s', (SELECT group_concat(cite(dump_id, input_line), '') FROM loop_words
                            WHERE thread_id = phrases.thread_id
                              AND (position = 1 OR (position = 2 AND is_tested))))
           || format('%s', (SELECT group_concat(cite(dump_id, input_line), '') FROM loop_exits
                            WHERE thread_id = phrases.thread_id AND position BETWEEN 2 AND 4
                              AND reason <> test AND shape IS NOT 'cyclic-list'))
           || format('%s', (SELECT cite(loops.dump_id, input_line)
                            FROM loops JOIN loop_instructions USING (thread_id)
                            WHERE thread_id = earlier_id AND position = 1)) AS evidence,
           CASE WHEN shape = 'stale-swap'
                    THEN format('Unless the loop is meant to wait for that value to be put back, read '
                                || '%s inside it, with an atomic or volatile load. If the source does '
                                || 'so already, suspect the compiler.', subject)
                WHEN shape = 'hoisted-load'
                    THEN format('Read %s inside the loop, with an atomic or volatile load. If the '
                                || 'source does so already, suspect the compiler.', subject)
                WHEN severity = 'note'
                    THEN 'If the process is hung, take another core to see whether the thread is '
                         || 'still there. `.loop THREAD` in `triage shell` shows the whole cycle.'
                WHEN shape = 'cyclic-list'
                    THEN 'Find what links those nodes: a node inserted twice, or two threads that '
                         || 'change the list at once, can close it into a ring.'
                WHEN shape = 'spin-lock'
                    THEN 'Find the path that takes this lock and then ends, blocks or takes it again '
                         || 'without releasing it.'
                WHEN verdict = 'endless'
                    THEN 'Read the condition of that loop. `.loop THREAD` in `triage shell` shows the '
                         || 'whole cycle.' END AS advice
    FROM phrases
    LEFT JOIN excerpts USING (thread_id))

SELECT first_id AS key, crowds.thread_id, wait_chains.thread_id AS victim_id, message, severity,
       confidence, iif(crowds.thread_id = first_id, evidence, NULL) AS evidence, advice,
       (SELECT function FROM places WHERE location_id = crowds.location_id) AS signature
FROM crowds
JOIN stories USING (first_id)
LEFT JOIN wait_chains ON root_id = crowds.thread_id
ORDER BY crowds.thread_id;

-- The inputs below are synthetic.

-- test: nothing steers the loop
-- expect: ^thread 1 cannot leave its loop in spin: the loop has no exit$
-- expect-severity: error
-- expect-confidence: proved
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin');
--+ INSERT INTO loops (thread_id, verdict) VALUES (1, 'endless');

-- test: the same, in a file that no build ID vouches for
-- expect: cannot leave
-- expect-confidence: likely
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin');
--+ INSERT INTO loops (thread_id, verdict, is_verified) VALUES (1, 'endless', 0);

-- test: a flag that no other thread can set
-- expect: no other thread can run, so only a signal handler could still change ready, or wake a thread
-- expect-severity: warning
--+ INSERT INTO threads (id, system_call) VALUES (1, NULL), (2, 'pause');
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin');
--+ INSERT INTO loops (thread_id, verdict) VALUES (1, 'waits');
--+ INSERT INTO loop_words (thread_id, name) VALUES (1, 'ready');

-- test: two threads that wait for the same flag
-- expect: only a signal handler .* 1 more thread is in this loop too$
-- expect-severity: warning
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin'), (2, 'spin');
--+ INSERT INTO loops (thread_id, verdict) VALUES (1, 'waits'), (2, 'waits');
--+ INSERT INTO loop_words (thread_id, name) VALUES (1, 'ready'), (2, 'ready');

-- test: another thread is in a timed sleep
-- expect: another thread may yet change ready$
-- expect-severity: note
--+ INSERT INTO threads (id, system_call) VALUES (1, NULL), (2, 'nanosleep');
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin');
--+ INSERT INTO loops (thread_id, verdict) VALUES (1, 'waits');
--+ INSERT INTO loop_words (thread_id, name) VALUES (1, 'ready');

-- test: the other thread waits on shared memory, and so may come free
-- expect: ^thread 1 .* another thread may yet change ready$
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin'), (2, 'receive');
--+ INSERT INTO loops (thread_id, verdict, cycle_id) VALUES (1, 'waits', 1), (2, 'waits', 2);
--+ INSERT INTO loop_words (thread_id, name, sharing)
--+ VALUES (1, 'ready', 'private'), (2, 'mailbox', 'shared');

-- test: a core with no list of mappings
-- expect: does not show who else can change ready$
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin');
--+ INSERT INTO loops (thread_id, verdict) VALUES (1, 'waits');
--+ INSERT INTO loop_words (thread_id, name, sharing) VALUES (1, 'ready', 'unknown');

-- test: a stale compare-and-swap beside a running thread
-- expect: a load of head was moved out of the loop$
-- expect-severity: warning
-- expect-confidence: likely
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'push');
--+ INSERT INTO loops (thread_id, verdict, shape, subject) VALUES (1, 'waits', 'stale-swap', 'head');
--+ INSERT INTO loop_words (thread_id, name) VALUES (1, 'head');

-- test: a poll
-- expect: ^thread 1 polls ready in idle, with nanosleep
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'idle');
--+ INSERT INTO loops (thread_id, verdict, system_call) VALUES (1, 'polls', 'nanosleep');
--+ INSERT INTO loop_words (thread_id, name) VALUES (1, 'ready');
--+ INSERT INTO loop_exits (thread_id) VALUES (1);

-- test: a producer with no exit, whose output is read
-- expect: it may be at work
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'produce');
--+ INSERT INTO loops (thread_id, verdict, feeds_another) VALUES (1, 'endless', 1);

-- test: another thread's replay changes the word
-- expect-none
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function) VALUES (1, 'spin');
--+ INSERT INTO loops (thread_id, verdict, is_disturbed) VALUES (1, 'waits', 1);
--+ INSERT INTO loop_words (thread_id, name) VALUES (1, 'ready');

-- test: nothing repeats
-- expect-none
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO loops (thread_id, verdict) VALUES (1, 'no-repeat');
