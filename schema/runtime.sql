-- The process around the threads: settings, limits, memory, history and crashes.

CREATE TABLE properties (
    -- Named values from a dump. Values that look secret are masked.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    section TEXT NOT NULL,      -- dump, system, runtime, option, environment, cgroup, crash,
                                -- register, threads or cpu
    name TEXT,                  -- NULL for an option, which is all value
    value TEXT,                 -- in the input's words
    input_line INTEGER          -- where it is listed
);

CREATE TABLE limits (
    -- Resource limits: bytes, except for counts such as RLIMIT_NOFILE and RLIMIT_NPROC.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    name TEXT NOT NULL,         -- RLIMIT_AS, RLIMIT_CORE, ...
    soft INTEGER,               -- the limit in force; NULL if unlimited
    hard INTEGER,               -- the most that it can be raised to; NULL if unlimited
    input_line INTEGER          -- where it is listed
);

CREATE TABLE crashes (
    -- The fault that caused a dump. threads.is_current marks the faulting thread.
    dump_id INTEGER PRIMARY KEY REFERENCES dumps,  -- the dump
    signal INTEGER,             -- signal number, or Windows exception code
    signal_name TEXT,           -- SIGSEGV, EXCEPTION_ACCESS_VIOLATION, ...
    fault_address INTEGER,      -- the address that could not be accessed, even if a handler then
                                -- ended the process with another signal
    module TEXT,                -- path of the library or executable that faulted
    function TEXT,              -- the function that faulted, demangled
    compiling_method TEXT,      -- the Java method being compiled, if the compiler faulted
    compiled_method TEXT,       -- the Java method whose compiled code faulted
    signal_line INTEGER,        -- input line of the signal
    address_line INTEGER,       -- input line of the fault address
    place_line INTEGER,         -- input line of the method, else of the function or module
    origin TEXT,                -- who sent the signal: kernel, thread (the one that got it),
                                -- process (another of its threads) or outside
    signal_code INTEGER,        -- si_code
    sender INTEGER,             -- si_pid
    message TEXT,               -- what the C library said before it aborted
    exception_type TEXT,        -- the C++ exception that the thread had in hand
    exception_message TEXT,     -- its text
    failed_call TEXT,           -- a call whose failure is what leads to the abort
    message_line INTEGER,       -- input line of the message
    exception_line INTEGER      -- input line of the exception
);

CREATE TABLE memory_areas (
    -- The Java heap, its regions, and the runtime's memory segments totalled by type.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    kind TEXT NOT NULL,         -- heap, heap-region or segments
    name TEXT,                  -- Object Memory, Class Memory, JIT Code Cache, ...
    address INTEGER,            -- start of a heap region
    total_bytes INTEGER,        -- size
    used_bytes INTEGER,         -- in use
    free_bytes INTEGER,         -- free
    limit_bytes INTEGER,        -- the most that it may grow to
    segment_count INTEGER,      -- number of segments
    input_line INTEGER,         -- where the area is first listed
    used_line INTEGER           -- input line of the bytes in use, or else free
);

CREATE TABLE native_memory (
    -- The tree of the runtime's native allocations. A parent includes its children.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    path TEXT NOT NULL,         -- names from the root down, joined by " > "
    name TEXT NOT NULL,         -- the last of those names
    depth INTEGER NOT NULL,     -- 0 for a root
    bytes INTEGER,              -- bytes allocated
    allocations INTEGER,        -- number of allocations
    input_line INTEGER          -- where it is listed
);

CREATE TABLE history (
    -- The runtime's recent trace points, newest first.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    subject TEXT NOT NULL,      -- gc, or thread for the current thread's own trace
    time_of_day TEXT,           -- HH:MM:SS.NNNNNNNNN in UTC; the input has no date
    trace_point TEXT,           -- such as j9mm.475
    text TEXT NOT NULL,         -- what happened
    input_line INTEGER          -- where it is listed; larger is older
);
