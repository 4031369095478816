-- A native process's address space. In a binary dump, input_line is the number of a record.

CREATE TABLE binary_files (
    -- The files that `globals` and the functions that read memory go back to.
    dump_id INTEGER PRIMARY KEY REFERENCES dumps,  -- the dump
    path TEXT,                  -- absolute; NULL if it came from a pipe
    fingerprint INTEGER NOT NULL  -- shows whether the file is still the same
);

CREATE TABLE input_records (
    -- The places in a binary dump that can serve as evidence.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    number INTEGER NOT NULL,    -- what an input_line holds
    offset INTEGER,             -- byte offset in the file, once decompressed
    text TEXT NOT NULL,         -- what is there
    thread_id INTEGER REFERENCES threads,  -- the thread whose frames have the next numbers
    file TEXT,                  -- where a dump has several, the one that it is in
    PRIMARY KEY (dump_id, number)
) WITHOUT ROWID;

CREATE TABLE modules (
    -- The executable and the libraries.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    name TEXT NOT NULL,         -- as in frames.module
    path TEXT NOT NULL,         -- as the process knew it
    start INTEGER NOT NULL,     -- first address
    end INTEGER NOT NULL,       -- address just past it
    bias INTEGER NOT NULL,      -- an address, less this, is a module_offset
    is_executable INTEGER NOT NULL,  -- 1 for the program itself
    build_id TEXT,              -- as the dump has it
    file TEXT,                  -- the file that was used
    is_verified INTEGER,        -- 1 if its build ID matches; 0 if the dump has none to compare
    debug_file TEXT,            -- the separate debug file that was used
    symbols TEXT NOT NULL,      -- debug, symbols, exports (it is stripped) or none (no file)
    wrong_file TEXT,            -- a file that was refused, as not the one that ran
    wrong_build_id TEXT,        -- that file's build ID
    input_line INTEGER          -- its record
);

CREATE TABLE mappings (
    -- The dump's segments of memory. gcore leaves out those that are unchanged parts of files.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    start INTEGER NOT NULL,     -- first address
    end INTEGER NOT NULL,       -- address just past it
    permissions TEXT NOT NULL,  -- such as rw-
    path TEXT,                  -- the file that is mapped
    dumped_bytes INTEGER NOT NULL  -- how much of it the dump holds
);

CREATE TABLE timers (
    -- POSIX timers. /proc lists all. A core alone shows only SIGEV_THREAD ones, and only with
    -- libc's debug symbols.
    dump_id INTEGER NOT NULL REFERENCES dumps,  -- the dump
    kernel_id INTEGER,          -- the kernel's number for it
    callback TEXT,              -- the function that it calls
    input_line INTEGER,         -- its record
    signal INTEGER,             -- the signal that it sends
    target_id INTEGER,          -- the native id of the thread that it aims at, if it aims at one
    target_exists INTEGER       -- 1 if the process has that thread
);
