-- rule: class-init-deadlock
-- title: A static initialiser waits for a thread that needs its class
-- severity: error
-- applies-to: class_waiters
-- after: deadlock, contention
--
-- A thread that initialises a class holds it like a lock, and the JVM's own search for deadlocks
-- does not see that. Where the dump shows the whole cycle, this follows from `deadlock`. Often it
-- does not: a subclass that waits for its superclass has no frame of its own, older JVMs do not name
-- the class, and a join or a future has no owner.
--
-- So it is an error if the initialiser itself waits for a class, and no initialiser is at work. If
-- it waits for something else, it is an error or a warning when no thread is at work, or when the
-- thread that needs the class runs a lambda of that class. A slow initialiser is not reported.
--
-- advice: Break the cycle between the static initialisers, or load these classes on one thread at
--   start-up. An initialiser must not use a subclass, nor wait for a thread, a task or a parallel
--   stream that uses its class.
-- false-positives: The initialiser may wait for some third thread that is only slow.

WITH waiters AS MATERIALIZED (
    SELECT java_threads.*, class_waiters.class, class_waiters.input_line AS wait_line, initialiser_id
    FROM class_waiters JOIN java_threads USING (thread_id)),

initialisers AS MATERIALIZED (
    SELECT java_threads.*, min(frame.depth), frame.input_line AS clinit_line,
           replace(places.function, '.<clinit>', '') AS class,
           thread_id IN (SELECT thread_id FROM waiters) AS wants_class
    FROM java_threads
    JOIN named_frames AS frame USING (thread_id)
    JOIN places USING (location_id)
    WHERE list = 'static-initialiser'
    GROUP BY thread_id),

-- A main thread that sleeps only keeps the program alive.
scenes AS MATERIALIZED (
    SELECT dump_id, min(wants_class OR is_waiting) AS all_wait,
           min(thread_id) AS first_id, max(thread_id) AS last_id,
           threads_complete AND dump_id NOT IN (SELECT dump_id FROM pending_threads) AND NOT EXISTS (
               SELECT 1 FROM working_threads JOIN java_threads USING (thread_id, dump_id)
               WHERE dump_id = dumps.id AND NOT (name IS 'main' AND is_idle)
                 AND thread_id NOT IN (SELECT thread_id FROM waiters)) AS none_works
    FROM initialisers JOIN dumps ON dumps.id = dump_id
    GROUP BY dump_id),

-- A waiter whose class is not named, or has no frame, is put down to some other initialiser.
pairs AS MATERIALIZED (
    SELECT holder.*, waiter.thread_id AS waiter_id, waiter.place AS waiter_place, wait_line,
           waiter.frame_line AS waiter_line, waiter.class AS wanted,
           CASE WHEN cycle.cycle_id = waiter_cycle.cycle_id THEN 3
                WHEN holder.wants_class THEN iif(all_wait AND cycle.cycle_id IS NULL AND NOT EXISTS (
                    SELECT 1 FROM waiters WHERE thread_id = holder.thread_id AND initialiser_id IN
                        (SELECT thread_id FROM initialisers WHERE NOT wants_class)), 3, 0)
                WHEN NOT holder.is_waiting OR cycle.cycle_id NOT NULL
                     OR holder.thread_id IN (SELECT thread_id FROM wait_chains) THEN 0
                ELSE 1 + (none_works AND holder.needs_waking)
                     + (regexp_capture(waiter.function, '^(.*?)(\$\$Lambda|\$\d|\.lambda\$)') IS holder.class)
           END AS grade
    FROM waiters AS waiter
    JOIN scenes USING (dump_id)
    JOIN initialisers AS holder
        ON holder.thread_id = coalesce(initialiser_id,
                                       iif(all_wait, iif(first_id = waiter.thread_id, last_id, first_id), NULL))
    LEFT JOIN wait_cycles AS cycle ON cycle.thread_id = holder.thread_id
    LEFT JOIN wait_cycles AS waiter_cycle ON waiter_cycle.thread_id = waiter.thread_id
    WHERE holder.thread_id <> waiter.thread_id),

verdicts AS MATERIALIZED (
    SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY dump_id
                                                ORDER BY grade DESC,
                                                         waiter_id IN (SELECT thread_id FROM initialisers) DESC,
                                                         waiter_id) AS rank
                   FROM pairs WHERE grade > 0)
    WHERE rank = 1)

SELECT 'classes' AS key, member.thread_id,
       iif(member.thread_id IN (verdicts.thread_id, waiter_id), 'culprit', 'victim') AS role,
       CASE grade WHEN 3 THEN 'error' WHEN 2 THEN 'warning' ELSE 'note' END AS severity,
       iif(grade = 3, 'likely', 'possible') AS confidence,
       format('Class initialisation %s deadlocked: %s is initialising %s and %s, while %s waits for %s in %s',
              iif(grade = 3, 'is', 'may be'), thread_label(verdicts.thread_id), verdicts.class,
              CASE WHEN wants_class THEN 'waits for ' || coalesce(own.class, 'another class')
                   WHEN verdicts.activity GLOB 'waiting *' THEN 'is ' || verdicts.activity
                   ELSE 'waits for a lock' END,
              thread_label(waiter_id), coalesce(wanted, 'a class'), waiter_place) AS message,
       iif(member.thread_id = waiter_id,
           cite(verdicts.dump_id, clinit_line) || cite(verdicts.dump_id, waits.input_line)
           || cite(verdicts.dump_id, waiter_line) || cite(verdicts.dump_id, verdicts.wait_line), NULL) AS evidence,
       (SELECT min(finding_id) FROM thread_findings
        WHERE thread_id = verdicts.thread_id AND role = 'culprit') AS caused_by,
       verdicts.class AS signature
FROM verdicts
JOIN (SELECT dump_id, thread_id FROM verdicts
      UNION SELECT dump_id, waiter_id FROM pairs WHERE grade > 0) AS member USING (dump_id)
LEFT JOIN waiters AS own ON own.thread_id = verdicts.thread_id
LEFT JOIN waits ON waits.thread_id = verdicts.thread_id;

-- The inputs below are synthetic.

-- test: an initialiser uses a subclass that another thread has claimed
-- expect: ^Class initialisation is deadlocked: first is initialising shop.Base and waits for shop.Derived, while second waits for shop.Base
-- expect-severity: error
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "first" #1 prio=5 tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Base.<clinit>(Unknown Source)
--|    - waiting on the Class initialization monitor for shop.Derived
--| "second" #2 prio=5 tid=0x200 nid=0x702 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Main.load(Unknown Source)
--|    - waiting on the Class initialization monitor for shop.Base
--| JNI global refs: 4

-- test: an older JVM does not name the classes
-- expect: is deadlocked: .* waits for another class
-- expect-severity: error
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "first" #1 prio=5 tid=0x100 nid=0x701 in Object.wait()
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Left.<clinit>(Unknown Source)
--| "second" #2 prio=5 tid=0x200 nid=0x702 in Object.wait()
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Right.<clinit>(Unknown Source)
--| JNI global refs: 4

-- test: an initialiser that is at work
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "first" #1 prio=5 tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Prices.read(Unknown Source)
--|    at shop.Base.<clinit>(Unknown Source)
--| "second" #2 prio=5 tid=0x200 nid=0x702 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Main.load(Unknown Source)
--|    - waiting on the Class initialization monitor for shop.Base
--| JNI global refs: 4
