-- rule: stalled-log
-- title: A job's log shows no more progress, while its heartbeat goes on
-- severity: warning
-- applies-to: log_patterns
-- after: deadlock, long-compile, non-progressing-loop
-- param: min_intervals = 10
-- param: min_stall_s = 30
-- param: min_heartbeats = 3
-- param: failure_words = time[d -]*out|time limit|deadline|kill|abort|cancel|terminat|interrupt|sig(?:term|quit|int)|hung|hang(?:s|ing)?\b|exceed|exit\w* (?:with )?(?:code|status)\W+(?:124|1[34]\d)\b
-- param: success_words = (?:success|succeed)|(?:passed|done|finished|completed?|ok)\b|exit\w* (?:with )?(?:code|status)\W+0\b
-- param: trouble_words = error|exception|fatal|fail|warn|unsuccess|not (?:complet|finish|succe)|exit\w* (?:with )?(?:code|status)\W+[1-9]
-- param: gauge_words = attempts?|retry|retries|try|usage|used|utili[sz]ation|active|idle|free|available
--
-- Progress and heartbeats are told by their numbers and rhythm alone. Words are used for the
-- other lines after the last progress, to tell a job that was killed from one that came to its end,
-- and to doubt a counter whose only total follows one of gauge_words.
--
-- advice: A log cannot show why. Next time, before the job is killed, take two or three dumps half
--   a minute apart, and give them to triage: kill -QUIT PID for a JVM, gcore PID for any other process.
-- false-positives: One step takes far longer than any before it. A server has run out of work after
--   a steady load. A gauge of an unusual name rose steadily and then stayed level.

WITH
-- Lines that come on a timer and say nothing new. A counter that stands still is such a line too.
tickers AS MATERIALIZED (
    SELECT *
    FROM log_patterns
    WHERE beat_count >= 2 AND beat_share >= 0.6
      AND iif(counter IN ('work', 'share'), repeat_count >= :min_heartbeats,
              2 * wording_count <= line_count)),

-- The one that lasts longest. One that counts may be the work itself, so it is the second choice.
heartbeats AS MATERIALIZED (
    SELECT *, max(last_seconds + iif(counter IS 'ticks', 0, 2 * beat_seconds))
    FROM tickers
    WHERE last_seconds - first_seconds >= :min_stall_s / 2.0
    GROUP BY dump_id),

-- A counter that starts after the last heartbeat belongs to the clean-up.
counters AS MATERIALIZED (
    SELECT pattern.*,
           max(pattern.advance_line) OVER log AS quiet_line,
           max(pattern.advance_seconds) OVER log AS quiet_seconds
    FROM heartbeats AS beat
    JOIN log_patterns AS pattern USING (dump_id)
    WHERE pattern.advance_count > 0 AND pattern.first_line < beat.last_line
      AND NOT (pattern.shape = beat.shape AND beat.counter = 'ticks')
    WINDOW log AS (PARTITION BY dump_id)),

-- Of the counters that ran to the last, one with a total speaks for the job. The slowest sets the
-- pause that is still normal.
progress AS MATERIALIZED (
    SELECT *
    FROM (SELECT *, max(longest_seconds) OVER log AS longest_pause,
                 row_number() OVER (log ORDER BY share_done IS NULL, advance_line DESC) AS rank
          FROM counters
          WHERE quiet_seconds - advance_seconds <= 2 * longest_seconds
          WINDOW log AS (PARTITION BY dump_id))
    WHERE rank = 1),

silences AS MATERIALIZED (
    SELECT progress.*, beat.shape AS beat_shape, beat.last_line AS beat_line, beat.beat_seconds AS period,
           beat.last_seconds AS end_seconds, beat.last_seconds - quiet_seconds AS silence,
           beat.counter IS 'ticks' AS beat_counts, beat.has_gauges AS beat_has_gauges,
           beat.first_line < progress.advance_line AS beat_overlaps,
           abs(beat.step - beat.beat_seconds) <= 0.05 * beat.step AND beat.step > 1 AS beat_counts_seconds
    FROM progress
    JOIN heartbeats AS beat USING (dump_id)
    WHERE coalesce(progress.share_done, 0) < 1
      AND progress.advance_stamp NOT NULL
      -- Lines that came in one burst, as at a start-up, have no pace to fall behind.
      AND progress.advance_seconds - progress.first_seconds >= iif(progress.total, 1, 5)
      AND silence >= max(:min_stall_s, :min_intervals * progress.usual_seconds, 1.5 * longest_pause)
      -- If the heartbeats paused too, the machine slept or the clock jumped.
      AND (beat.beat_count + 1) * beat.beat_seconds >= silence / 2
      AND (SELECT count(*) FROM log_lines
           WHERE dump_id = beat.dump_id AND input_line > quiet_line AND shape = beat.shape)
          >= :min_heartbeats),

-- Whatever else was written after the last progress. "0 timeouts" and "killed: 0" tell of none.
other_lines AS MATERIALIZED (
    SELECT dump_id, input_line, is_timed,
           CAST(20 * (seconds - quiet_seconds) / silence AS INTEGER) AS twentieth,
           input_line > beat_line OR seconds > end_seconds - silence / 10 AS is_closing,
           coalesce((SELECT first_line FROM log_patterns
                     WHERE dump_id = line.dump_id AND shape = line.shape), input_line) > quiet_line AS is_new,
           CASE WHEN input_line(dump_id, input_line) REGEXP
                     '(?i)(?<!\b0 |\bno )\b(?:' || :failure_words || ')(?!\w*\W+0\b)' THEN 'failure'
                WHEN input_line(dump_id, input_line) REGEXP
                     '(?i)(?<!\b0 |\bno )\b(?:' || :trouble_words || ')(?!\w*\W+0\b)' THEN 'trouble'
                WHEN input_line(dump_id, input_line) REGEXP
                     '(?i)(?<!\bnot |\bnever |n''t )\b(?:' || :success_words || ')' THEN 'success'
           END AS tone
    FROM silences
    JOIN log_lines AS line USING (dump_id)
    WHERE input_line > quiet_line
      -- A sentence with no stamp, after the end, is the prose of whoever pasted the log.
      AND (is_timed OR input_line < beat_line
           OR NOT input_line(dump_id, input_line) REGEXP '(?i)(?:\b[a-z]+[,.]? ){6}')
      AND NOT EXISTS (SELECT 1 FROM tickers WHERE dump_id = line.dump_id AND shape = line.shape
                                              AND last_seconds - first_seconds >= silence / 4)),

-- Dumps that the same file holds further down.
later_dumps AS MATERIALIZED (
    SELECT silences.dump_id, dump.id AS later_id
    FROM silences
    JOIN dumps AS log ON log.id = silences.dump_id
    JOIN dumps AS dump ON dump.path = log.path AND dump.id <> log.id
    WHERE (SELECT min(input_line) FROM threads WHERE dump_id = dump.id) > quiet_line),

circumstances AS MATERIALIZED (
    SELECT silences.*,
           (SELECT count(DISTINCT twentieth) FROM other_lines
            WHERE dump_id = silences.dump_id AND NOT is_closing) AS busy_twentieths,
           (SELECT tone FROM other_lines
            WHERE dump_id = silences.dump_id AND is_closing AND tone NOT NULL
            ORDER BY tone = 'trouble', input_line) AS outcome,
           EXISTS (SELECT 1 FROM other_lines
                   WHERE dump_id = silences.dump_id AND is_new AND tone = 'success'
                     AND NOT is_closing) AS said_done,
           (SELECT min(input_line) FROM other_lines
            WHERE dump_id = silences.dump_id AND is_closing AND tone = 'failure') AS failure_line,
           (SELECT min(input_line) FROM other_lines
            WHERE dump_id = silences.dump_id AND is_closing AND is_timed) AS closing_line,
           (SELECT min(input_line) FROM other_lines
            WHERE dump_id = silences.dump_id AND is_new AND is_timed AND NOT is_closing
              AND coalesce(tone, 'success') = 'success') AS news_line,
           dump_id IN (SELECT dump_id FROM later_dumps) AS has_dump,
           total NOT NULL AND input_line(dump_id, advance_line) REGEXP
               '(?i)^(?:(?!(?<![\d/])\d+ ?(?:%|/\d+\b(?!/)|of \d)).)*\b(?:' || :gauge_words
               || ')\W{1,3}[\d.]+ ?(?:%|/|of )(?!.*\d ?(?:%|/\d|of \d))' AS is_gauge,
           advance_count + 1 = total AND round(share_done * total) = advance_count AS ends_from_zero,
           -- A small total is often a number of attempts, and the last step is often not logged.
           coalesce(total >= 10 AND share_done + step / total < 0.95, 0) AS is_far_from_done
    FROM silences),

stalls AS (
    SELECT *,
           CASE WHEN is_gauge THEN 'that number may be no measure of work'
                WHEN ends_from_zero THEN 'it counts from 0, and may be complete'
                WHEN share_done + step / total > 1.001 AND outcome IS NOT 'failure'
                    THEN 'less than a step was left, and the last is often not logged'
                WHEN closing_line NOT NULL AND outcome IS NOT 'failure' AND NOT has_dump
                     AND NOT (outcome IS 'trouble' AND is_far_from_done)
                    THEN 'the job may have gone on after that'
                WHEN said_done AND outcome IS NOT 'failure'
                    THEN 'a later line says that something was done'
                WHEN news_line NOT NULL AND NOT is_far_from_done
                    THEN 'the job may have moved on to other work'
                WHEN beat_counts AND NOT beat_counts_seconds
                     AND NOT iif(beat_overlaps,
                                 is_far_from_done OR NOT beat_has_gauges AND period >= usual_seconds,
                                 is_far_from_done AND NOT beat_has_gauges AND news_line IS NULL
                                 AND period >= 5 * usual_seconds)
                    THEN 'that line counts too, and may be other work'
                WHEN total IS NULL AND (steadiness < 0.7 OR shape = beat_shape)
                    THEN 'it may only have run out of work'
           END AS doubt
    FROM circumstances
    WHERE busy_twentieths <= 5 AND outcome IS NOT 'success' AND (is_far_from_done OR NOT said_done))

SELECT dump_id, 'stall' AS key, CAST(shape AS TEXT) AS signature,
       iif(doubt IS NULL, 'warning', 'note') AS severity,
       iif(doubt IS NULL AND total NOT NULL AND shape <> beat_shape
           AND (outcome = 'failure' OR news_line IS NULL AND NOT beat_counts),
           'likely', 'possible') AS confidence,
       format('Progress stopped at %s%s: none for %s, where it came about every %s, while %s every %s%s',
              advance_stamp,
              iif(total IS NULL, '', format(', with %d%% done', 100 * share_done + 1e-9)),
              format_duration(end_seconds - advance_seconds),
              iif(usual_seconds < 0.1, format('%.2g s', usual_seconds), format_duration(usual_seconds)),
              iif(shape = beat_shape, 'the same count was repeated', 'a heartbeat went on'),
              format_duration(period), coalesce('; ' || doubt, '')) AS message,
       cite(dump_id, advance_line, 'the last progress')
       || cite(dump_id, news_line, 'a line of a new kind')
       || cite(dump_id, beat_line, 'the last heartbeat')
       || cite(dump_id, coalesce(failure_line, closing_line), 'what followed') AS evidence,
       (SELECT min(findings.id) FROM later_dumps JOIN findings ON findings.dump_id = later_id
        WHERE later_dumps.dump_id = stalls.dump_id AND doubt IS NULL AND caused_by IS NULL
          AND findings.severity = 'error'
          AND rule REGEXP '^(deadlock|long-compile|non-progressing-loop)\b') AS caused_by
FROM stalls;

-- The inputs below are synthetic.

-- test: progress stops, across midnight
-- expect: stopped at 23:58:20, with 33% done: none for 5 min 40 s, .* every 10 s, .* every 2 min$
-- expect-severity: warning
-- expect-confidence: likely
--| 23:58:00 copied 10 of 90
--| 23:58:10 copied 20 of 90
--| 23:58:20 copied 30 of 90
--| 00:00:00 up
--| 00:02:00 up
--| 00:04:00 up

-- test: a counter with no total
-- expect: stopped at 09:00:20: 
-- expect-severity: warning
-- expect-confidence: possible
--| 09:00:00 step 1
--| 09:00:10 step 2
--| 09:00:20 step 3
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: the heartbeat tells the time
-- expect: stopped at 09:00:20
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up for 2 min
--| 09:04:00 up for 4 min
--| 09:06:00 up for 6 min

-- test: the progress line repeats itself
-- expect: the same count was repeated
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 copied 30 of 90
--| 09:04:00 copied 30 of 90
--| 09:06:00 copied 30 of 90

-- test: killed at its time limit
-- expect: every 2 min$
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 Timed out
--| 09:06:31 Clean-up done

-- test: an ending that says neither
-- expect: may have gone on
-- expect-severity: note
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 Goodbye

-- test: it fails, far from its total
-- expect: with 33% done
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 ERROR: giving up

-- test: response times that happen to rise
-- expect-none
--| 08:59:00.1 pool 1 open
--| 08:59:00.2 pool 2 open
--| 08:59:00.3 pool 3 open
--| 09:00:00 served in 12 ms
--| 09:00:10 served in 25 ms
--| 09:00:20 served in 41 ms
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: a normal ending
-- expect-none
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 Finished with 0 timeouts

-- test: prose after a pasted log is not its ending
-- expect: stopped at 09:00:20
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| The same job passed on the day before.

-- test: a quiet spell
-- expect-none
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 copied 40 of 90

-- test: all was done
-- expect-none
--| 09:00:00 copied 10 of 30
--| 09:00:10 copied 20 of 30
--| 09:00:20 copied 30 of 30
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: fewer than ten intervals
-- expect-none
--| 08:58:00 copied 10 of 90
--| 08:59:00 copied 20 of 90
--| 09:00:00 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: an earlier pause was as long
-- expect-none
--| 08:55:00 copied 5 of 90
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: a line of a new kind
-- expect: moved on to other work
-- expect-severity: note
--| 09:00:00 step 1
--| 09:00:10 step 2
--| 09:00:20 step 3
--| 09:00:21 Listening
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: the next phase counts at a steady pace
-- expect: may be other work
-- expect-severity: note
--| 09:00:00 step 1
--| 09:00:10 step 2
--| 09:00:20 step 3
--| 09:02:00 epoch 1
--| 09:04:00 epoch 2
--| 09:06:00 epoch 3

-- test: a server whose requests came at random
-- expect: run out of work
-- expect-severity: note
--| 08:59:30 request 1
--| 08:59:31 request 2
--| 08:59:39 request 3
--| 09:00:20 request 4
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: a burst at start-up
-- expect-none
--| 09:00:00.1 pool 1 open
--| 09:00:00.2 pool 2 open
--| 09:00:00.3 pool 3 open
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: the status of a time limit is no success
-- expect: 33% done
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 Process completed with exit code 124.

-- test: nor is a denial
-- expect: 33% done
-- expect-severity: warning
--| 09:00:00 copied 10 of 90
--| 09:00:10 copied 20 of 90
--| 09:00:20 copied 30 of 90
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
--| 09:06:30 Job did not complete successfully

-- test: attempts are no work
-- expect: no measure of work$
-- expect-severity: note
--| 09:00:00 waiting for db, attempt 1 of 30
--| 09:00:10 waiting for db, attempt 2 of 30
--| 09:00:20 waiting for db, attempt 3 of 30
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: a gauge beside the counter casts no doubt
-- expect: every 2 min$
-- expect-severity: warning
--| 09:00:00 copied 10 of 90, heap used 40%
--| 09:00:10 copied 20 of 90, heap used 40%
--| 09:00:20 copied 30 of 90, heap used 40%
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: a count from 0
-- expect: counts from 0
-- expect-severity: note
--| 09:00:00 epoch 0/4
--| 09:00:10 epoch 1/4
--| 09:00:20 epoch 2/4
--| 09:00:30 epoch 3/4
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up

-- test: only a remainder was left
-- expect: less than a step was left
-- expect-severity: note
--| 09:00:00 copied 10 of 35
--| 09:00:10 copied 20 of 35
--| 09:00:20 copied 30 of 35
--| 09:02:00 up
--| 09:04:00 up
--| 09:06:00 up
