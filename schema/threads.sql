-- Threads and their stacks. Equal stacks and equal frames are stored once, behind `frames`.

CREATE TABLE threads (
    -- One thread in one dump.
    id INTEGER PRIMARY KEY,     -- key
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    name TEXT,                  -- NULL where the input has none; neither unique nor stable
    native_id INTEGER,          -- the operating system's thread id
    state TEXT,                 -- running, blocked, waiting, parked, stopped or dead
    cpu_seconds REAL,           -- CPU time since the thread started
    identity INTEGER NOT NULL,  -- equal for the same thread in all dumps of its process
    listed INTEGER NOT NULL,    -- 0 if the thread is known only because a lock names it
    is_current INTEGER NOT NULL,  -- 1 for the thread that crashed, threw or asked for the dump
    java_state TEXT,            -- the input's word for the state as Java sees it
    vm_state TEXT,              -- the input's word for the state as the VM sees it
    raw_state INTEGER,          -- the input's number for the state
    vm_flags INTEGER,           -- the VM's flag bits for the thread
    category TEXT,              -- what the VM charges its CPU to: Application, JIT, GC, ...
    user_seconds REAL,          -- the part of cpu_seconds spent in user mode
    system_seconds REAL,        -- the part of cpu_seconds spent in the kernel
    age_seconds REAL,           -- time since the thread started
    address INTEGER,            -- address of the runtime's record of the thread
    java_id INTEGER,            -- Thread.getId()
    is_daemon INTEGER,          -- 1 for a daemon thread
    is_virtual INTEGER,         -- 1 for a virtual thread
    priority INTEGER,           -- Java priority
    allocated_bytes INTEGER,    -- heap allocated since the last collection, which resets it
    java_stack_id INTEGER REFERENCES stacks,    -- equal for equal Java stacks
    native_stack_id INTEGER REFERENCES stacks,  -- equal for equal native stacks
    input_line INTEGER,         -- the thread's first line
    cpu_line INTEGER,           -- input line of its CPU time
    java_stack_line INTEGER,    -- input line of its innermost Java frame
    native_stack_line INTEGER,  -- input line of its innermost native frame
    system_call TEXT,           -- the call that it is asleep in; a number if we have no name for it
    errno INTEGER,              -- its last error, which may be stale
    stack_pointer INTEGER,      -- as it was stopped
    registers TEXT,             -- a JSON object of names and hexadecimal values
    fault_address INTEGER       -- of a fault that its signal handler is in, or has passed on
);

CREATE UNIQUE INDEX threads_by_identity ON threads (dump_id, identity);

CREATE TABLE stacks (
    -- A distinct stack.
    id INTEGER PRIMARY KEY,     -- hash of the frames
    kind TEXT NOT NULL,         -- java or native
    frame_count INTEGER NOT NULL,   -- number of frames
    capture_frames INTEGER NOT NULL -- how many innermost frames are the dump's own code
);

CREATE TABLE stack_frames (
    -- The frames of each distinct stack.
    stack_id INTEGER NOT NULL REFERENCES stacks,  -- the stack
    depth INTEGER NOT NULL,     -- 0 is innermost
    location_id INTEGER NOT NULL REFERENCES locations,  -- where the frame is
    line_offset INTEGER NOT NULL,  -- input lines between the innermost frame and this one
    PRIMARY KEY (stack_id, depth)
) WITHOUT ROWID;

CREATE TABLE locations (
    -- A distinct place in code.
    id INTEGER PRIMARY KEY,     -- hash of what the input says of it
    function TEXT,              -- Java names are dotted, Itanium C++ names demangled
    file TEXT,                  -- source file
    line INTEGER,               -- line in the source file
    module TEXT,                -- library or executable
    module_offset INTEGER,      -- offset in the module; comparable within one build
    address INTEGER,            -- program counter
    bytecode_offset INTEGER,    -- offset in the Java method, where there is no source line
    execution TEXT,             -- of a Java frame: compiled, or native for a native method
    function_offset INTEGER,    -- offset of the enclosing function, even one that has no name
    is_inlined INTEGER NOT NULL,  -- 1 if it was inlined into the next frame
    is_signal INTEGER NOT NULL,   -- 1 if the frames above are a signal handler's
    is_guessed INTEGER NOT NULL   -- 1 if it was reached without unwind tables, and may be wrong
);

CREATE VIEW frames AS
-- Every frame of every thread. Java and native stacks each count their depth from 0.
SELECT threads.id AS thread_id,         -- the thread
       stack_frames.depth AS depth,     -- 0 is innermost
       stacks.kind AS kind,             -- java or native
       locations.function AS function,  -- Java names are dotted, Itanium C++ names demangled
       locations.file AS file,          -- source file
       locations.line AS line,          -- line in the source file
       locations.module AS module,      -- library or executable
       locations.module_offset AS module_offset,      -- offset in the module
       locations.address AS address,                  -- program counter
       locations.bytecode_offset AS bytecode_offset,  -- offset in the Java method
       locations.execution AS execution,  -- of a Java frame: compiled, or native
       locations.function_offset AS function_offset,  -- offset of the enclosing function
       locations.is_inlined AS is_inlined,  -- 1 if it was inlined into the next frame
       locations.is_signal AS is_signal,    -- 1 if the frames above are a signal handler's
       locations.is_guessed AS is_guessed,  -- 1 if it was reached without unwind tables
       stack_frames.depth < stacks.capture_frames
           AS is_capture,               -- 1 for the dump's own stack-capture code
       stack_frames.line_offset
           + CASE stacks.kind WHEN 'java' THEN java_stack_line ELSE native_stack_line END
           AS input_line                -- where the frame is listed
FROM threads
CROSS JOIN stacks ON stacks.id IN (threads.java_stack_id, threads.native_stack_id)
CROSS JOIN stack_frames ON stack_frames.stack_id = stacks.id
CROSS JOIN locations ON locations.id = stack_frames.location_id;
