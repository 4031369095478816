/* What the parser records from undamaged input. All the inputs are synthetic. */
#include "tests/unit/support.h"

static void assert_reads(const char *text, const char *sql, const char *expected)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of(text));
    assert_rows(&db, sql, expected);
    assert_rows(&db, "SELECT message FROM damage WHERE message NOT LIKE '%cut short%'", "");
}

TEST(the_dump_and_its_process)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "healthy.txt");
    assert_rows(&db,
                "SELECT kind, taken_at, uptime_seconds, event, os, cpu_count, world_stopped,"
                " is_fragment, threads_complete, locks_complete FROM dumps",
                "javacore|2024-05-01 09:10:00.250|600.0|user|Linux 6.1.0|4|1|0|1|1");
    assert_rows(&db, "SELECT pid, started_at FROM processes", "4242|2024-05-01 09:00:00.250");
    assert_rows(&db, "SELECT name, soft, hard FROM limits",
                "RLIMIT_NOFILE|1024|524288\nRLIMIT_CORE|0|NULL");
    assert_rows(&db,
                "SELECT name, value FROM properties WHERE section IN ('option', 'environment')",
                "NULL|-Xmx256m\nNULL|-Ddb.password=***\nLANG|C.UTF-8\nAPI_TOKEN|***");
}

TEST(memory_and_its_history)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "healthy.txt");
    assert_rows(&db, "SELECT kind, name, total_bytes, used_bytes, segment_count FROM memory_areas",
                "heap|Object Memory|268435456|67108864|NULL\n"
                "heap-region|Flat|268435456|NULL|NULL\n"
                "segments|JIT Code Cache|2097152|524288|2");
    assert_rows(
        &db, "SELECT path, bytes, allocations FROM native_memory WHERE depth > 0",
        "JRE > VM|300000000|4000\nJRE > VM > Classes|21500000|900\nJRE > JIT|112000000|1120");
    assert_rows(&db, "SELECT subject, time_of_day, trace_point FROM history",
                "gc|08:09:58.120000000|j9mm.475");
}

TEST(threads_have_a_true_state_beside_the_inputs_own)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "healthy.txt");
    assert_rows(&db,
                "SELECT name, native_id, state, java_state, vm_state, vm_flags, cpu_seconds,"
                " category FROM threads",
                "main|4243|waiting|CW|CW|385|2.5|Application\n"
                "JIT Compilation Thread-000|4244|waiting|R|CW|129|41.25|JIT\n"
                "order-1|4246|parked|P|P|131201|3.5|Application\n"
                "listener|4247|running|R|R|161|0.5|Application\n"
                "NULL|4242|NULL|NULL|NULL|NULL|NULL|NULL");
}

TEST(every_row_points_at_its_own_line)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "deadlock.txt");
    assert_rows(&db, "SELECT sum(instr(input_line(1, input_line), name) = 2) FROM threads", "5");
    assert_rows(&db,
                "SELECT count(*), sum(instr(input_line(1, input_line), file || ':' || line) > 0)"
                " FROM frames WHERE line NOT NULL",
                "10|10");
}

TEST(locks_waits_and_the_vms_report)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "deadlock.txt");
    assert_rows(&db,
                "SELECT threads.name, waits.kind, locks.kind, owner_state, owner_name FROM waits"
                " JOIN threads ON threads.id = thread_id JOIN locks ON locks.id = lock_id",
                "main|notify|monitor|unowned|NULL\n"
                "JIT Compilation Thread-000|notify|system|unowned|NULL\n"
                "payment|park|synchronizer|owned|refund\n"
                "refund|enter|monitor|owned|payment\n"
                "audit|enter|monitor|owned|payment");
    assert_rows(&db, "SELECT name, depth FROM held_locks JOIN threads ON id = thread_id",
                "main|1\npayment|2");
    assert_rows(&db, "SELECT name FROM reported_deadlocks JOIN threads ON id = thread_id",
                "payment\nrefund");
}

TEST(a_crash)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "crash.txt");
    assert_rows(&db, "SELECT signal, signal_name, fault_address, module, function FROM crashes",
                "11|SIGSEGV|24|/srv/shop/libscan.so|Barcode::decode(char const*)");
    assert_rows(&db, "SELECT name FROM threads WHERE is_current", "scanner");
}

TEST(java_1_4_lists_its_current_thread_twice_and_names_owners_by_number)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "java-1.4.txt");
    assert_rows(&db, "SELECT name, state, is_current FROM threads",
                "Signal dispatcher|running|1\nleft|blocked|0\nright|blocked|0");
    assert_rows(&db, "SELECT name, owner_name FROM locks",
                "java.lang.Object|right\njava.lang.Object|left\nEvacuation Region|NULL");
    assert_rows(&db, "SELECT pid FROM processes", "812");
}

TEST(each_form_of_thread_header)
{
    assert_reads(
        "3XMTHREADINFO \"a\" (TID:0x1, sys_thread_t:0x11,state:MW, native ID:0x7) prio=5\n"
        "3XMTHREADINFO \"b\" TID:0x22, j9thread_t:0x2, state:CW, prio=6\n"
        "3XMTHREADINFO \"c\" J9VMThread:0x33, omrthread_t:0x3, java/lang/Thread:0x4, "
        "state:P, rawStateValue:0x100, prio=7\n"
        "3XMVTHDINFO \"d\" J9VMContinuation:0x5, java/lang/Thread:0x6\n",
        "SELECT name, state, address, native_id, raw_state, priority, is_virtual FROM threads",
        "a|blocked|17|7|NULL|5|NULL\nb|waiting|34|NULL|NULL|6|NULL\n"
        "c|parked|51|NULL|256|7|NULL\nd|NULL|NULL|NULL|NULL|NULL|1");
}

TEST(each_form_of_java_frame)
{
    assert_reads("4XESTACKTRACE at a/B.c(B.java:12(Compiled Code))\n"
                 "4XESTACKTRACE at a/B.<clinit>(Native Method)\n"
                 "4XESTACKTRACE at a/B$1.d(Bytecode PC:7)\n"
                 "4XESTACKTRACE at a.B.e(B.java)\n"
                 "4XESTACKTRACE at (Missing Method)\n",
                 "SELECT depth, function, file, line, bytecode_offset, execution FROM frames",
                 "0|a.B.c|B.java|12|NULL|compiled\n1|a.B.<clinit>|NULL|NULL|NULL|native\n"
                 "2|a.B$1.d|NULL|NULL|7|NULL\n3|a.B.e|B.java|NULL|NULL|NULL\n"
                 "4|NULL|NULL|NULL|NULL|NULL");
}

TEST(each_form_of_native_frame)
{
    assert_reads("4XENATIVESTACK _ZN1A1fEv+0x1 (0x10 [liba.so+0x20])\n"
                 "4XENATIVESTACK IPRA.$wait+0x1 (0x10 [libpthreads.a+0x21])\n"
                 "4XENATIVESTACK run+0x1 (thread.c:77, 0x10 [J9THR29+0x22])\n"
                 "4XENATIVESTACK (0x10 [libb.so+0x23])\n"
                 "4XENATIVESTACK (0x10)\n",
                 "SELECT function, file, line, module, module_offset FROM frames",
                 "A::f()|NULL|NULL|liba.so|32\nwait|NULL|NULL|libpthreads.a|33\n"
                 "run|thread.c|77|J9THR29|34\nNULL|NULL|NULL|libb.so|35\nNULL|NULL|NULL|NULL|NULL");
}

TEST(the_dumps_own_frames_are_marked)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "healthy.txt");
    assert_rows(&db,
                "SELECT group_concat(is_capture, '') FROM frames JOIN threads ON id = thread_id"
                " WHERE name = 'listener' AND kind = 'native'",
                "11100");
}

TEST(a_class_initialisation_wait_names_the_initialiser)
{
    assert_reads("3XMTHREADINFO \"a\" J9VMThread:0x1, state:CW\n"
                 "3XMTHREADBLOCK Waiting on: x/InitLock@0x9 Owned by: <unowned> "
                 "Initializing thread: \"b\"\n"
                 "3XMTHREADINFO \"b\" J9VMThread:0x2, state:R\n",
                 "SELECT name FROM waits JOIN threads ON id = target_thread_id", "b");
}

TEST(names_are_converted_from_the_dumps_charset)
{
    assert_reads("1TICHARSET 1252\n3XMTHREADINFO \"caf\xe9\" J9VMThread:0x1, state:R\n",
                 "SELECT name FROM threads", "caf\xc3\xa9");
}

TEST(a_pid_that_is_reused_is_another_process)
{
    assert_reads(
        "1TISIGINFO Dump Event \"user\" received\n"
        "1CISTARTTIME JVM start time: 2024/01/01 at 10:00:00\n1CIPROCESSID Process ID: 1\n"
        "1TISIGINFO Dump Event \"user\" received\n"
        "1CISTARTTIME JVM start time: 2024/01/02 at 10:00:00\n1CIPROCESSID Process ID: 1\n",
        "SELECT count(DISTINCT process_id) FROM dumps", "2");
}

static void make_name(uint64_t *seed, struct buffer *name)
{
    static const char *const pieces[] = {
        "a",
        " ",
        "\"",
        "'",
        "(",
        ")",
        ":",
        ",",
        "@",
        "\t",
        "\033[31m",
        "\xc3\xa9",
        "%s",
        "state:R",
        "Owned by:",
        "<unowned>",
        "entry count 9",
        "a\nb",
    };
    buffer_truncate(name, 0);
    for (size_t count = 1 + random_below(seed, 6); count > 0; count--)
        buffer_add(name, pieces[random_below(seed, COUNT_OF(pieces))]);
}

TEST(any_thread_name_is_read_back_whole_and_owns_its_lock)
{
    CLEANUP(buffer_release) struct buffer name = {0};
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        make_name(&seed, &name);
        CLEANUP(buffer_release) struct buffer text = {0};
        buffer_add_format(
            &text,
            "0SECTION       TITLE subcomponent dump routine\n"
            "3LKMONOBJECT a/L@0x9: Flat locked by \"%s\" (J9VMThread:0x1), entry count 1\n"
            "3XMTHREADINFO \"%s\" J9VMThread:0x1, state:CW, prio=5\n"
            "3XMTHREADINFO \"w\" J9VMThread:0x2, state:B, prio=5\n"
            "3XMTHREADBLOCK Blocked on: a/L@0x9 Owned by: \"%s\" (J9VMThread:0x1)\n",
            name.data, name.data, name.data);
        buffer_add(&name, "|waiting|1|0");
        assert_reads(
            text.data,
            "SELECT threads.name, state, entry_count, disputed FROM waits"
            " JOIN locks ON locks.id = lock_id JOIN threads ON threads.id = owner_thread_id",
            name.data);
    }
}

int run_javacore_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dump_and_its_process),
        cmocka_unit_test(memory_and_its_history),
        cmocka_unit_test(threads_have_a_true_state_beside_the_inputs_own),
        cmocka_unit_test(every_row_points_at_its_own_line),
        cmocka_unit_test(locks_waits_and_the_vms_report),
        cmocka_unit_test(a_crash),
        cmocka_unit_test(java_1_4_lists_its_current_thread_twice_and_names_owners_by_number),
        cmocka_unit_test(each_form_of_thread_header),
        cmocka_unit_test(each_form_of_java_frame),
        cmocka_unit_test(each_form_of_native_frame),
        cmocka_unit_test(the_dumps_own_frames_are_marked),
        cmocka_unit_test(a_class_initialisation_wait_names_the_initialiser),
        cmocka_unit_test(names_are_converted_from_the_dumps_charset),
        cmocka_unit_test(a_pid_that_is_reused_is_another_process),
        cmocka_unit_test(any_thread_name_is_read_back_whole_and_owns_its_lock),
    };
    return cmocka_run_group_tests_name("javacore", tests, NULL, NULL);
}
