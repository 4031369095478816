-- rule: native-resource-exhausted.live
-- title: A process has used up its descriptors, or its user the signal quota
-- severity: warning
-- applies-to: process_status
-- after: leaked-timers
--
-- The signal quota is shared by all of a user's processes, so a full one is only a note unless this
-- process has crashed. Where its own timers fill the quota, leaked-timers speaks instead.
--
-- advice: See in the table `descriptors` what is open, and whether it should have been closed. If
--   all is needed, raise ulimit -n.
-- false-positives: A server may be built to accept connections up to its limit.

SELECT status.dump_id, 'descriptors' AS key, 'warning' AS severity, 'likely' AS confidence,
       format('%s has all of the %,d descriptors that its limit allows open', status.name, soft)
       || coalesce((SELECT format('; %,d of them are %s', count(*), short_name(kind))
                    FROM (SELECT coalesce(regexp_capture(target, '^(pipe|socket):') || 's', target) AS kind
                          FROM descriptors WHERE dump_id = status.dump_id)
                    GROUP BY kind HAVING count(*) >= soft / 2), '') AS message,
       limits.input_line AS evidence, NULL AS advice, 'descriptors ' || status.name AS signature
FROM process_status AS status
JOIN dump_series USING (dump_id)
JOIN limits ON limits.dump_id = status.dump_id AND limits.name = 'RLIMIT_NOFILE'
-- A sandbox may lower the limit to forbid new ones.
WHERE soft >= 16 AND NOT is_superseded
  AND (SELECT count(*) FROM descriptors WHERE dump_id = status.dump_id AND number < soft) = soft

UNION ALL
SELECT dump_id, 'signals', iif(dump_id IN (SELECT dump_id FROM crashes), 'warning', 'note'), 'proved',
       format('The user''s signal quota of %,d is full, but only %,d of that %s timers of %s: the rest are '
              || 'queued signals, or belong to other processes', signal_quota, timer_count,
              iif(timer_count = 1, 'is', 'are'), name),
       quota_line,
       'Look for a blocked real-time signal that is sent again and again, here or in another process of the user.',
       'signals'
FROM process_status
JOIN dump_series USING (dump_id)
WHERE queued_signals >= signal_quota AND 2 * timer_count < signal_quota AND NOT is_superseded
  AND dump_id NOT IN (SELECT dump_id FROM findings WHERE rule = 'leaked-timers');

-- The inputs below are synthetic.

-- test: no descriptor is left
-- expect: ^server has all of the 64 descriptors that its limit allows open; 64 of them are sockets
--+ INSERT INTO process_status (name, descriptor_count) VALUES ('server', 64);
--+ INSERT INTO limits (name, soft) VALUES ('RLIMIT_NOFILE', 64);
--+ WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 64)
--+ INSERT INTO descriptors SELECT 1, i - 1, format('socket:[%d]', i), 1, 1 FROM n;

-- test: some are left
-- expect-none
--+ INSERT INTO process_status (name, descriptor_count) VALUES ('server', 60);
--+ INSERT INTO limits (name, soft) VALUES ('RLIMIT_NOFILE', 64);

-- test: queued signals fill the quota
-- expect: quota of 200 is full, but only 4 of that are timers of app
-- expect-severity: note
--+ INSERT INTO process_status (name, queued_signals, signal_quota, timer_count) VALUES ('app', 200, 200, 4);
