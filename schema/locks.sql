-- Locks, and the threads that hold them or wait for them.

CREATE TABLE locks (
    -- One lock in one dump.
    id INTEGER PRIMARY KEY,     -- key
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    name TEXT,                  -- the object's class, dotted; the runtime's name for the lock; or
                                -- the global variable that holds it
    address INTEGER,            -- a key within one dump only: Java objects move
    owner_thread_id INTEGER REFERENCES threads,  -- the owner, if it is a known thread
    owner_state TEXT NOT NULL,  -- owned, unowned, exited or unknown
    owner_name TEXT,            -- the input's name for the owner, even one that has exited; the
                                -- first 1,000 characters
    kind TEXT NOT NULL,         -- monitor (of a Java object), system (inside the runtime),
                                -- synchronizer (an object that threads park on); or mutex, rwlock,
                                -- condition, semaphore, barrier, thread, or futex for any other word
    entry_count INTEGER,        -- how many times the owner has entered it
    listed INTEGER NOT NULL,    -- 1 if in the dump's list of locks, 0 if only a thread names it
    disputed INTEGER NOT NULL,  -- 1 if the dump disagrees with itself about the owner
    input_line INTEGER,         -- the line that gives the owner, else the first to name the lock
    is_shared INTEGER           -- 1 if other processes may be using it
);

CREATE TABLE waits (
    -- The lock that a thread waits for. A thread has at most one.
    thread_id INTEGER PRIMARY KEY REFERENCES threads,  -- the waiting thread
    lock_id INTEGER REFERENCES locks,  -- NULL for a park on no object
    kind TEXT NOT NULL,         -- enter, notify, park or join
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    target_thread_id INTEGER REFERENCES threads,  -- the thread being joined, or initialising
                                                  -- the class waited for
    is_timed INTEGER,           -- 1 if the wait has a time limit
    input_line INTEGER          -- where the wait is listed
);

CREATE INDEX waits_by_lock ON waits (lock_id);

CREATE TABLE held_locks (
    -- The locks that a thread's frames have entered. One that it now waits on is released
    -- for the length of the wait.
    thread_id INTEGER NOT NULL REFERENCES threads,  -- the thread
    lock_id INTEGER NOT NULL REFERENCES locks,      -- the lock
    dump_id INTEGER NOT NULL REFERENCES dumps,      -- the dump
    depth INTEGER,              -- the Java frame that entered it
    entry_count INTEGER,        -- how many times
    input_line INTEGER          -- where it is listed
);

CREATE TABLE reported_deadlocks (
    -- The runtime's own deadlock report: one row for each thread in a cycle.
    thread_id INTEGER PRIMARY KEY REFERENCES threads,  -- the thread
    lock_id INTEGER REFERENCES locks,                  -- the lock that it waits for
    owner_thread_id INTEGER REFERENCES threads,        -- the owner of that lock
    dump_id INTEGER NOT NULL REFERENCES dumps,         -- the dump
    input_line INTEGER          -- where the report names the thread
);
