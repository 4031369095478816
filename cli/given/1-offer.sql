-- Tables with no constraints that hide the real ones, for a rule's test to insert into.

CREATE TEMP TABLE dumps AS SELECT * FROM main.dumps;
CREATE TEMP TABLE runs AS SELECT * FROM main.runs;
CREATE TEMP TABLE process_status AS SELECT * FROM main.process_status;
CREATE TEMP TABLE kernel_threads AS SELECT * FROM main.kernel_threads;
CREATE TEMP TABLE descriptors AS SELECT * FROM main.descriptors;
CREATE TEMP TABLE limits AS SELECT * FROM main.limits;
CREATE TEMP TABLE threads AS SELECT * FROM main.threads;
CREATE TEMP TABLE frames AS SELECT * FROM main.frames;
CREATE TEMP TABLE locks AS SELECT * FROM main.locks;
CREATE TEMP TABLE waits AS SELECT * FROM main.waits;
CREATE TEMP TABLE crashes AS SELECT * FROM main.crashes;
CREATE TEMP TABLE modules AS SELECT * FROM main.modules;
CREATE TEMP TABLE mappings AS SELECT * FROM main.mappings;
CREATE TEMP TABLE timers AS SELECT * FROM main.timers;
CREATE TEMP TABLE properties AS SELECT * FROM main.properties;
CREATE TEMP TABLE loops AS SELECT * FROM main.loops;
CREATE TEMP TABLE loop_exits AS SELECT * FROM main.loop_exits;
CREATE TEMP TABLE loop_words AS SELECT * FROM main.loop_words;
CREATE TEMP TABLE bp_outputs AS SELECT * FROM main.bp_outputs;
CREATE TEMP TABLE bp_files AS SELECT * FROM main.bp_files;
CREATE TEMP TABLE bp_steps AS SELECT * FROM main.bp_steps;
CREATE TEMP TABLE bp_faults AS SELECT * FROM main.bp_faults;
