-- rule: non-progressing-loop.map
-- title: Threads loop in a corrupted HashMap, WeakHashMap or TreeMap
-- severity: warning
-- applies-to: java_dumps
-- looks-for: map-walk
-- after: non-progressing-loop
-- param: min_seconds = 0.9
-- param: min_cpu_share = 0.02
-- param: min_threads = 3
--
-- A race can tie a map's links into a cycle, and a thread that comes there never leaves. A thread
-- stays if it is running in a map's own loop, under the very same call, in each dump since it came.
-- A busy thread is sometimes caught like that by chance, so it is only a note if another thread has
-- come through the same method and moved on, or has been seen there less than twice: three times in
-- a TreeMap or containsValue(), where a sound lookup spends its time in that loop too.
--
-- In one dump it takes min_threads in one loop of a hash map and none elsewhere in their caller, or
-- two in the code for a bin that has become a tree, which a sound map seldom has.
--
-- advice: If threads share this map, make it a ConcurrentHashMap or ConcurrentSkipListMap, or lock
--   every access. The threads will not recover: restart the process.
-- false-positives: A tight loop of lookups in a large map, or keys whose hash codes collide.

WITH RECURSIVE
-- The keys' equals() or compareTo() may lie above the map's frame, but nothing deeper.
walkers AS MATERIALIZED (
    SELECT threads.id AS thread_id, threads.dump_id, java_stack_id AS stack_id, min(walk.depth) AS depth,
           java_stack_line + walk.line_offset AS walk_line, function AS method
    FROM threads
    CROSS JOIN named_stack_frames AS walk ON walk.stack_id = java_stack_id AND list = 'map-walk'
    CROSS JOIN places USING (location_id)
    WHERE state = 'running'
    GROUP BY threads.id
    HAVING min(walk.depth) = 0
        OR (min(walk.depth) <= 3
            AND EXISTS (SELECT 1 FROM stack_frames JOIN places USING (location_id)
                        WHERE stack_id = java_stack_id AND stack_frames.depth = walk.depth - 1
                          AND function REGEXP '\.(equals|eq|compare\w*|matchesKey|refersTo|get)$'))),

calls AS MATERIALIZED (
    SELECT walkers.*, function AS caller, source, line_offset,
           (SELECT frame_count FROM stacks WHERE id = walkers.stack_id) - site.depth AS height
    FROM walkers
    CROSS JOIN stack_frames AS site
        ON site.stack_id = walkers.stack_id
       AND site.depth = (SELECT min(depth) FROM stack_frames JOIN places USING (location_id)
                         WHERE stack_id = walkers.stack_id AND depth > walkers.depth
                           AND function NOT GLOB 'java.util.*')
    CROSS JOIN places USING (location_id)),

streaks (last_id, first_id, sightings, seconds) AS (
    SELECT thread_id, thread_id, 1, 0 FROM calls JOIN java_threads USING (thread_id)
    UNION ALL
    SELECT last_id, previous_id, sightings + 1, seconds + coalesce(elapsed_seconds, 0)
    FROM streaks
    CROSS JOIN thread_progress AS step ON step.thread_id = first_id
    CROSS JOIN calls AS now ON now.thread_id = first_id
    CROSS JOIN calls AS before ON before.thread_id = previous_id
    WHERE coalesce(cpu_share, 1) >= :min_cpu_share AND now.height = before.height
      AND shared_frames(now.stack_id, before.stack_id) >= now.height),

stays AS MATERIALIZED (
    SELECT calls.*, first_id, max(sightings) AS sightings, seconds
    FROM streaks JOIN calls ON thread_id = last_id GROUP BY last_id),

-- Each thread that runs in one of those callers, in any dump, and is not part of a stay.
passers AS MATERIALIZED (
    SELECT process_id, function AS caller, count(*) AS passer_count
    FROM threads
    CROSS JOIN stack_summaries ON stack_id = java_stack_id
    CROSS JOIN dumps ON dumps.id = dump_id
    WHERE state = 'running' AND function IN (SELECT caller FROM stays)
      AND threads.id NOT IN (SELECT first_id FROM streaks)
    GROUP BY process_id, function),

crowds AS (
    SELECT dump_id, caller, count(*) AS size, max(sightings) AS most, max(seconds) AS seconds,
           sum(iif(sightings > 1, sightings, 0)) AS repeats, min(method) = max(method) AS is_one_loop,
           max(method GLOB '*.TreeMap.*' OR method GLOB '*.containsValue') AS is_slow,
           sum(method GLOB '*$TreeNode.*') AS in_tree_bins
    FROM stays GROUP BY dump_id, caller),

verdicts AS MATERIALIZED (
    SELECT crowds.*, crowds.seconds >= :min_seconds AS has_stayed,
           CASE WHEN crowds.seconds >= :min_seconds
                    THEN repeats >= iif(is_slow, 3, 2) + 3 * coalesce(passer_count, 0)
                ELSE previous_id IS NULL AND passer_count IS NULL
                     AND (in_tree_bins >= 2 OR (size >= :min_threads AND is_one_loop AND NOT is_slow))
           END AS is_looping
    FROM crowds
    JOIN dump_series USING (dump_id)
    LEFT JOIN passers USING (process_id, caller)
    WHERE has_stayed OR previous_id IS NULL)

SELECT caller AS key, stays.thread_id, wait_chains.thread_id AS victim_id,
       iif(is_looping, 'warning', 'note') AS severity,
       iif(is_looping AND repeats >= 4 AND NOT is_slow, 'likely', 'possible') AS confidence,
       format('%s %s %s, called from %s%s', thread_label(stays.thread_id),
              iif(is_looping, 'may be looping in a corrupted map: it is in', 'is busy in'),
              method, caller, source)
       || iif(has_stayed, format(', in %d dumps over %s', sightings, format_duration(stays.seconds)), '')
       || CASE size WHEN 1 THEN ''
                    WHEN 2 THEN '; 1 more thread is there too'
                    ELSE format('; %d more threads are there too', size - 1) END AS message,
       iif(row_number() OVER (PARTITION BY stays.dump_id, caller ORDER BY sightings DESC, stays.thread_id) = 1,
           (SELECT cite(dump_id, walk_line) FROM calls WHERE thread_id = first_id)
           || cite(stays.dump_id, walk_line) || cite(stays.dump_id, java_stack_line + line_offset), NULL)
           AS evidence,
       iif(is_looping, NULL, 'Take more dumps, a few seconds apart. A thread in a corrupted map is '
                             || 'there in every one.') AS advice,
       (SELECT min(finding_id) FROM thread_findings
        WHERE thread_id = stays.thread_id AND rule = 'non-progressing-loop')
           AS caused_by,
       caller AS signature
FROM stays
JOIN verdicts USING (dump_id, caller)
JOIN threads ON threads.id = stays.thread_id
LEFT JOIN wait_chains ON root_id = stays.thread_id
WHERE (is_looping OR has_stayed OR size > 1) AND (sightings > 1 OR NOT has_stayed)
ORDER BY sightings DESC, stays.thread_id;

-- The inputs below are synthetic.

-- test: a thread stays in one lookup
-- expect: ^reader-1 may be looping in a corrupted map: it is in java.util.HashMap.getNode, called from shop.Prices.find, in 2 dumps over 30 s$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.HashMap.getNode(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=29000ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.HashMap.getNode(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4

-- test: three threads in one dump
-- expect: 2 more threads are there too$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.HashMap.getNode(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| "reader-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.HashMap.getNode(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| "reader-3" #3 prio=5 cpu=5ms tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.HashMap.getNode(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4

-- test: a thread that has moved on
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.HashMap.getNode(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=29000ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.lang.String.format(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4

-- test: a map that is safe for threads
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.concurrent.ConcurrentHashMap.get(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "reader-1" #1 prio=5 cpu=29000ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.concurrent.ConcurrentHashMap.get(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4
