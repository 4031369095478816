-- rule: out-of-memory.gc-thrash
-- title: The heap is nearly full, and the JVM does little but collect garbage
-- severity: warning
-- applies-to: java_dumps
-- after: out-of-memory
-- param: max_free_share = 0.03
-- param: min_collections = 3
-- param: min_time_share = 0.5
-- param: min_gc_share = 0.9
-- param: min_cpu_share = 0.2
--
-- In a javacore, the last min_collections global collections each left less than max_free_share of
-- the heap free, and took min_time_share of the time. HotSpot lists no collections, so there the
-- collector's threads used min_gc_share of all CPU time since the dump before, and min_cpu_share of
-- a processor. Nothing is added to an OutOfMemoryError that is already reported.
--
-- advice: Take a heap dump, to see what holds the memory. Raise -Xmx only if all of it is needed.
-- false-positives: From CPU times alone, one long collection of a large heap looks the same, and so
--   does a program that keeps calling System.gc().

WITH last_dumps AS MATERIALIZED (
    SELECT dump_id, elapsed_seconds FROM dump_series
    WHERE NOT is_superseded
      AND dump_id NOT IN (SELECT dump_id FROM findings WHERE rule = 'out-of-memory')),

events AS (
    SELECT dump_id, input_line, text, julianday(time_of_day) * 86400 AS second,
           lead(julianday(time_of_day) * 86400) OVER (PARTITION BY dump_id ORDER BY input_line) AS start,
           sum(text GLOB 'GlobalGC end*') OVER (PARTITION BY dump_id ORDER BY input_line) AS age
    FROM history
    WHERE dump_id IN (SELECT dump_id FROM last_dumps) AND text GLOB 'GlobalGC [se][tn]*'),

collections AS (
    SELECT dump_id, min(input_line) AS input_line, sum(second - start) / (max(second) - min(start)) AS busy,
           max(1.0 * regexp_capture(text, 'memory=(\d+)/') / regexp_capture(text, 'memory=\d+/(\d+)')) AS free
    FROM events
    WHERE text GLOB 'GlobalGC end*' AND age <= :min_collections AND start <= second
    GROUP BY dump_id HAVING count(*) = :min_collections),

collectors AS (
    SELECT last_dumps.*, sum(cpu_gained) AS all_cpu, max(iif(is_collector, cpu_gained, NULL)),
           sum(iif(is_collector, cpu_gained, 0)) AS gc_cpu, input_line
    FROM last_dumps
    JOIN (SELECT threads.dump_id, input_line, cpu_gained,
                 name REGEXP '^(VM Thread$|GC Thread#|GC task thread#|G1 Conc#|ParGC |[XZ]Worker|Shenandoah GC)'
                     AS is_collector
          FROM dumps CROSS JOIN threads ON threads.dump_id = dumps.id
          CROSS JOIN thread_progress ON thread_id = threads.id
          WHERE kind = 'hotspot' AND threads_complete) USING (dump_id)
    GROUP BY dump_id)

SELECT 'thrash' AS key, dump_id, 'likely' AS confidence, '' AS signature, input_line AS evidence,
       format('The heap is nearly full: the last %d global collections took %d%% of the time, and left '
              || 'at most %.1f%% of it free', :min_collections, min(100 * busy, 100), 100 * free) AS message
FROM collections
WHERE free < :max_free_share AND busy >= :min_time_share
UNION ALL
SELECT 'thrash', dump_id, 'possible', '', input_line,
       format('The heap may be nearly full: in %s the collector used %s of CPU, %d%% of all that the '
              || 'JVM used', format_duration(elapsed_seconds), format_duration(gc_cpu),
              100 * gc_cpu / all_cpu)
FROM collectors
WHERE gc_cpu >= :min_gc_share * all_cpu AND gc_cpu >= :min_cpu_share * max(elapsed_seconds, 1);

-- The inputs below are synthetic.

-- test: collections back to back that free little
-- expect: ^The heap is nearly full: the last 3 global collections took 93% of the time, and left at most 1.0% of it free$
-- expect-severity: warning
--| 1STGCHTYPE GC History
--| 3STHSTTYPE 10:00:03:900000000 GMT j9mm.475 - GlobalGC end: memory=10/1000
--| 3STHSTTYPE 10:00:03:000000000 GMT j9mm.474 - GlobalGC start: globalcount=3
--| 3STHSTTYPE 10:00:02:900000000 GMT j9mm.475 - GlobalGC end: memory=10/1000
--| 3STHSTTYPE 10:00:02:000000000 GMT j9mm.474 - GlobalGC start: globalcount=2
--| 3STHSTTYPE 10:00:01:900000000 GMT j9mm.475 - GlobalGC end: memory=10/1000
--| 3STHSTTYPE 10:00:01:000000000 GMT j9mm.474 - GlobalGC start: globalcount=1
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: they free much
-- expect-none
--| 1STGCHTYPE GC History
--| 3STHSTTYPE 10:00:03:900000000 GMT j9mm.475 - GlobalGC end: memory=400/1000
--| 3STHSTTYPE 10:00:03:000000000 GMT j9mm.474 - GlobalGC start: globalcount=3
--| 3STHSTTYPE 10:00:02:900000000 GMT j9mm.475 - GlobalGC end: memory=400/1000
--| 3STHSTTYPE 10:00:02:000000000 GMT j9mm.474 - GlobalGC start: globalcount=2
--| 3STHSTTYPE 10:00:01:900000000 GMT j9mm.475 - GlobalGC end: memory=400/1000
--| 3STHSTTYPE 10:00:01:000000000 GMT j9mm.474 - GlobalGC start: globalcount=1
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: they are short
-- expect-none
--| 1STGCHTYPE GC History
--| 3STHSTTYPE 10:00:03:100000000 GMT j9mm.475 - GlobalGC end: memory=10/1000
--| 3STHSTTYPE 10:00:03:000000000 GMT j9mm.474 - GlobalGC start: globalcount=3
--| 3STHSTTYPE 10:00:02:100000000 GMT j9mm.475 - GlobalGC end: memory=10/1000
--| 3STHSTTYPE 10:00:02:000000000 GMT j9mm.474 - GlobalGC start: globalcount=2
--| 3STHSTTYPE 10:00:01:100000000 GMT j9mm.475 - GlobalGC end: memory=10/1000
--| 3STHSTTYPE 10:00:01:000000000 GMT j9mm.474 - GlobalGC start: globalcount=1
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: HotSpot's collector uses nearly all CPU time
-- expect: ^The heap may be nearly full
-- expect-confidence: possible
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 cpu=10ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Main.main(Unknown Source)
--| "VM Thread" cpu=10ms tid=0x900 nid=0x709 runnable
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 cpu=500ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Main.main(Unknown Source)
--| "VM Thread" cpu=29000ms tid=0x900 nid=0x709 runnable
--| JNI global refs: 4

-- test: the program uses as much
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 cpu=10ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Main.main(Unknown Source)
--| "VM Thread" cpu=10ms tid=0x900 nid=0x709 runnable
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 cpu=15000ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Main.main(Unknown Source)
--| "VM Thread" cpu=15000ms tid=0x900 nid=0x709 runnable
--| JNI global refs: 4
