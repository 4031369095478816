-- A test's loop is in its thread's innermost frame, and is steered by the words that it is given.

UPDATE temp.loop_exits
SET position = coalesce(position, (SELECT count(*) FROM temp.loop_exits AS other
                                   WHERE thread_id = loop_exits.thread_id
                                     AND rowid <= loop_exits.rowid)),
    address = coalesce(address, 0), target = coalesce(target, 0),
    reason = coalesce(reason, 'tests a condition');
UPDATE temp.loop_words
SET position = coalesce(position, (SELECT count(*) FROM temp.loop_words AS other
                                   WHERE thread_id = loop_words.thread_id
                                     AND rowid <= loop_words.rowid)),
    address = coalesce(address, 0), size = coalesce(size, 8), sharing = coalesce(sharing, 'private'),
    is_tested = coalesce(is_tested, 1), is_written = coalesce(is_written, 0);
UPDATE temp.loops SET dump_id = 1, has_run_out = coalesce(has_run_out, 0), steps = coalesce(steps, 0);
UPDATE temp.loops
SET period = coalesce(period, 1), cycle_id = coalesce(cycle_id, 1),
    location_id = (SELECT location_id FROM stack_frames WHERE stack_id = thread_id AND depth = 0),
    exit_count = (SELECT count(*) FROM temp.loop_exits WHERE thread_id = loops.thread_id),
    word_count = (SELECT count(*) FROM temp.loop_words WHERE thread_id = loops.thread_id),
    sharing = (SELECT sharing FROM temp.loop_words WHERE thread_id = loops.thread_id
               ORDER BY sharing = 'private', sharing = 'unknown'),
    is_disturbed = coalesce(is_disturbed, 0), feeds_another = coalesce(feeds_another, 0),
    is_verified = coalesce(is_verified, 1)
WHERE verdict IN ('endless', 'waits', 'polls');

INSERT INTO main.loops SELECT * FROM temp.loops;
INSERT INTO main.loop_exits SELECT * FROM temp.loop_exits;
INSERT INTO main.loop_words SELECT * FROM temp.loop_words;

DROP TABLE temp.loops;
DROP TABLE temp.loop_exits;
DROP TABLE temp.loop_words;
