-- Who waits for whom. wait_chains.c fills wait_cycles and wait_chains from wait_graph.

CREATE TEMP VIEW lock_waits AS
-- `waits` with each lock's details, less the waits that taking the dump itself causes.
SELECT waits.thread_id AS thread_id,  -- the waiting thread
       waits.dump_id AS dump_id,      -- the dump
       waits.kind AS kind,            -- enter, notify, park or join
       waits.is_timed AS is_timed,    -- 1 if the wait has a time limit
       waits.target_thread_id AS target_thread_id,  -- as in `waits`
       waits.input_line AS input_line,  -- where the wait is listed
       locks.id AS lock_id,           -- the lock
       locks.name AS lock_name,       -- its name
       locks.kind AS lock_kind,       -- monitor, system or synchronizer
       locks.owner_thread_id AS owner_thread_id,  -- its owner
       locks.owner_state AS owner_state,  -- owned, unowned, exited or unknown
       locks.disputed AS disputed,    -- 1 if the dump disagrees with itself about the owner
       locks.input_line AS lock_line  -- the line that gives the owner
FROM waits
JOIN locks ON locks.id = waits.lock_id
WHERE locks.kind <> 'system'
   OR waits.thread_id IN (SELECT thread_id FROM reported_deadlocks)
   OR (locks.name NOT IN ('VM thread list', 'VM monitor table', 'Thread public flags mutex')
       AND NOT EXISTS (SELECT 1 FROM threads WHERE id = locks.owner_thread_id AND is_current));

CREATE TEMP TABLE wait_graph (
    -- The thread that each waiting thread cannot go on without.
    thread_id INTEGER PRIMARY KEY,  -- the waiting thread
    dump_id INTEGER NOT NULL,   -- the dump
    blocker_id INTEGER NOT NULL,  -- the lock's owner, the thread joined, or the one initialising
                                  -- the class
    lock_id INTEGER NOT NULL,   -- the lock
    kind TEXT NOT NULL,         -- enter, park, initialize, join or notify
    is_queued INTEGER NOT NULL, -- 1 if it goes on once the blocker lets go; 0 for join and notify
    is_timed INTEGER,           -- 1 if it will give up
    input_line INTEGER          -- where the wait is listed
);

INSERT INTO wait_graph
WITH edges AS (
    SELECT thread_id, dump_id, coalesce(target_thread_id, owner_thread_id) AS blocker_id, lock_id,
           CASE WHEN target_thread_id IS NULL THEN iif(kind = 'join', 'notify', kind)
                WHEN kind = 'join' THEN 'join'
                ELSE 'initialize' END AS edge_kind,
           is_timed, input_line
    FROM lock_waits
    WHERE coalesce(target_thread_id, owner_thread_id) NOT NULL
      AND (NOT disputed OR thread_id IN (SELECT thread_id FROM reported_deadlocks)))
-- A timed Object.wait() still has to take its monitor back, and that wait has no limit.
SELECT thread_id, dump_id, blocker_id, lock_id, edge_kind, edge_kind NOT IN ('join', 'notify'),
       iif(edge_kind = 'notify', 0, is_timed), input_line
FROM edges
-- A thread that seems to wait for its own monitor was caught taking it or giving it up.
WHERE blocker_id <> thread_id OR dump_id IN native_dumps
   OR (edge_kind IN ('park', 'join') AND (SELECT world_stopped FROM dumps WHERE id = dump_id));

CREATE TEMP TABLE wait_cycles (
    -- The members of each cycle in wait_graph.
    thread_id INTEGER PRIMARY KEY,  -- the member
    dump_id INTEGER NOT NULL,   -- the dump
    cycle_id INTEGER NOT NULL,  -- the id of its first member
    position INTEGER NOT NULL,  -- from 1; each member waits for the next
    size INTEGER NOT NULL       -- the number of members
);

CREATE TEMP TABLE wait_chains (
    -- Each thread that is held up by another and is in no cycle, with the end of its chain.
    thread_id INTEGER PRIMARY KEY,  -- the thread that is held up
    dump_id INTEGER NOT NULL,   -- the dump
    root_id INTEGER NOT NULL,   -- a thread that is queued for nothing, or a member of a cycle
    distance INTEGER NOT NULL,  -- 1 if it waits for the root itself
    cycle_id INTEGER            -- the cycle that the root is in
);

CREATE INDEX temp.wait_cycles_by_cycle ON wait_cycles (cycle_id, position);
CREATE INDEX temp.wait_chains_by_root ON wait_chains (root_id, distance);

CREATE TEMP VIEW root_blockers AS
-- Threads that hold others up and are in no cycle.
SELECT root_id AS thread_id,        -- the thread
       dump_id AS dump_id,          -- the dump
       count(*) AS blocked_count    -- threads behind it, directly or through others
FROM wait_chains
WHERE cycle_id IS NULL
GROUP BY root_id;
