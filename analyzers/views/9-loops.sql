CREATE TEMP VIEW proved_loops AS
-- Threads of a core that repeat a cycle, and who could still end it.
WITH cycles AS (SELECT * FROM loops WHERE period NOT NULL),
named_words AS NOT MATERIALIZED (
    SELECT thread_id, name FROM loop_words
    WHERE position = 1 OR (position <= 3 AND is_tested)),
-- Threads whose cycles leave each other's words alone keep one another where they are.
free_threads AS (
    SELECT dump_id, count(*) AS size
    FROM wakeful_threads
    WHERE thread_id NOT IN (SELECT thread_id FROM cycles
                            WHERE NOT is_disturbed AND coalesce(sharing, 'private') = 'private')
    GROUP BY dump_id)
SELECT thread_id AS thread_id,      -- the thread
       cycles.dump_id AS dump_id,   -- the dump
       CASE WHEN word_count = 0 THEN 'nothing'
            WHEN is_disturbed THEN 'writer'
            WHEN sharing = 'shared' THEN 'process'
            WHEN free_threads.size > (sharing = 'unknown') THEN 'thread'
            WHEN sharing = 'unknown' OR NOT threads_complete THEN 'unknown'
            ELSE 'signal' END
           AS freed_by,             -- nothing; signal, if only a handler could; thread or process, if
                                    -- another could; writer, if a thread is seen to; or unknown
       (SELECT name_list(name) FROM named_words WHERE thread_id = cycles.thread_id)
           AS words,                -- the chief words that steer it, for a message
       word_count - (SELECT count(*) FROM named_words WHERE thread_id = cycles.thread_id)
           AS other_word_count,     -- how many more there are
       iif(places.is_library, api_name(places.function), places.function || places.source)
       || coalesce((SELECT ', called from ' || place FROM thread_activity
                    WHERE thread_id = cycles.thread_id AND places.is_library
                      AND function <> places.function), '')
           AS place                 -- where the loop is
FROM cycles
JOIN dumps ON dumps.id = cycles.dump_id
JOIN places
    ON places.location_id = coalesce((SELECT location_id
                                      FROM loop_instructions JOIN places USING (location_id)
                                      WHERE thread_id = cycles.thread_id AND call_depth = 0
                                      ORDER BY is_library, source = '', position),
                                     cycles.location_id)
LEFT JOIN free_threads ON free_threads.dump_id = cycles.dump_id;
