-- rule: native-resource-exhausted
-- title: A JVM's address space, code cache, container memory or file descriptors have run out
-- severity: warning
-- applies-to: java_dumps
-- after: out-of-memory
-- param: min_share = 0.95
--
-- A resource has run out when min_share of its limit is in use. The JVM's own allocations are only
-- part of its address space. A container's usage includes the page cache, which the kernel can take
-- back, so that is a note unless the JVM's allocations alone reach the limit.
--
-- advice: Raise the limit, or find what uses it up: the tables `native_memory`, `memory_areas` and
--   `limits` have the figures.
-- false-positives: Memory that the JVM has reserved and never touched does not count against a
--   container.

WITH last_dumps AS MATERIALIZED (
    SELECT dump_id, (SELECT sum(bytes) FROM native_memory WHERE dump_id = dump_series.dump_id AND depth = 0)
                        AS allocated
    FROM dump_series WHERE NOT is_superseded AND dump_id IN java_dumps),

container AS MATERIALIZED (
    SELECT dump_id, name, CAST(value AS INTEGER) AS bytes, input_line
    FROM properties
    WHERE section = 'cgroup' AND name IN ('Memory Limit', 'Memory Usage') AND value GLOB '[1-9]* bytes'),

uses (dump_id, resource, used, most, evidence, is_certain, advice) AS (
    SELECT dump_id, 'The ' || name, used_bytes, limit_bytes, cite(dump_id, coalesce(used_line, input_line)), 1,
           'Methods are no longer compiled. Raise -Xcodecachetotal, or -XX:ReservedCodeCacheSize.'
    FROM memory_areas WHERE name = 'JIT Code Cache'
    UNION ALL
    SELECT dump_id, 'The address space (RLIMIT_AS)', allocated, soft, cite(dump_id, input_line), 1, NULL
    FROM limits JOIN last_dumps USING (dump_id) WHERE name = 'RLIMIT_AS'
    UNION ALL
    SELECT dump_id, 'The container''s memory', usage.bytes, most.bytes,
           cite(dump_id, most.input_line) || cite(dump_id, usage.input_line),
           allocated >= :min_share * most.bytes,
           'Compare -Xmx and the table `native_memory` with the limit, and look in memory.stat for '
           || 'how much is only page cache.'
    FROM container AS usage JOIN container AS most USING (dump_id) JOIN last_dumps USING (dump_id)
    WHERE usage.name = 'Memory Usage' AND most.name = 'Memory Limit')

SELECT resource AS key, dump_id, iif(is_certain, 'warning', 'note') AS severity,
       iif(is_certain, 'likely', 'possible') AS confidence,
       format('%s is nearly used up: %s of %s', resource, format_size(used), format_size(most)) AS message,
       evidence, advice, resource AS signature,
       (SELECT min(id) FROM findings WHERE rule = 'out-of-memory' AND dump_id = uses.dump_id
                                       AND message NOT GLOB 'The Java heap*') AS caused_by
FROM uses JOIN last_dumps USING (dump_id)
WHERE most > 0 AND used >= :min_share * most
UNION ALL
SELECT 'descriptors', id, 'warning', 'likely',
       'The JVM ran out of file descriptors'
       || coalesce(': RLIMIT_NOFILE allows ' || soft, ''),
       cite(id, event_line) || cite(id, input_line),
       'Look in /proc/PID/fd for files or sockets that are never closed, or raise ulimit -n.',
       'descriptors', NULL
FROM dumps LEFT JOIN limits ON dump_id = id AND name = 'RLIMIT_NOFILE'
WHERE event_message LIKE '%too many open files%';

-- The inputs below are synthetic.

-- test: the code cache is full
-- expect: ^The JIT Code Cache is nearly used up: 255 MiB of 256 MiB$
-- expect-severity: warning
--| 1STSEGTYPE JIT Code Cache
--| 1STSEGTOTAL Total memory: 268435456 (0x10000000)
--| 1STSEGINUSE Total memory in use: 267386880 (0xFF00000)
--| 1STSEGLIMIT Allocation limit: 268435456 (0x10000000)
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: it is all reserved, and half used
-- expect-none
--| 1STSEGTYPE JIT Code Cache
--| 1STSEGTOTAL Total memory: 268435456 (0x10000000)
--| 1STSEGINUSE Total memory in use: 134217728 (0x8000000)
--| 1STSEGLIMIT Allocation limit: 268435456 (0x10000000)
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: the address space
-- expect: ^The address space \(RLIMIT_AS\) is nearly used up
-- expect-severity: warning
--| 2CIUSERLIMIT RLIMIT_AS 1073741824 1073741824
--| 1MEMUSER JRE: 1,063,004,405 bytes / 5120 allocations
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: a container's usage may be page cache
-- expect: ^The container's memory
-- expect-severity: note
--| 2CICGRPINFO subsystem : memory
--| 3CICGRPINFO Memory Limit : 1073741824 bytes
--| 3CICGRPINFO Memory Usage : 1063004405 bytes
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: descriptors
-- expect: ^The JVM ran out of file descriptors: RLIMIT_NOFILE allows 1024$
--| 1TISIGINFO Dump Event "systhrow" (00040000) Detail "java/io/IOException" "Too many open files" received
--| 2CIUSERLIMIT RLIMIT_NOFILE 1024 4096
