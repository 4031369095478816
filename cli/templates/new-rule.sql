-- rule: NAME
-- title: A worker has used much CPU
-- severity: warning
-- needs: cpu_times
-- param: min_cpu_s = 600
--
-- The lines above are the header. The severity is error, warning or note. If a table under `needs`
-- is empty, the report says that the rule was skipped. A parameter can be changed with
-- --set NAME.min_cpu_s=60.
--
-- advice: Say here what to do next.
-- false-positives: Say here when a healthy process looks the same.

-- One query. Each row is a finding, and only `message` is required. Try it in `triage shell INPUT`,
-- where .tables and .help TABLE show what there is to read.
SELECT id AS thread_id,
       format('%s has used %s of CPU', name, format_duration(cpu_seconds)) AS message,
       cpu_line AS evidence
FROM threads
WHERE name REGEXP '^worker' AND cpu_seconds >= :min_cpu_s;

-- Run the tests below with `triage rules test NAME.sql`. Paste lines of a dump after "--| ", or name
-- a file beside this one on a "-- fixture: FILE" line. These inputs are synthetic.

-- test: an hour of CPU
-- expect: ^worker-1 has used 1 h
--| 3XMTHREADINFO "worker-1" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 3600.0 secs

-- test: a minute is not enough
-- expect-none
--| 3XMTHREADINFO "worker-1" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 60.0 secs
