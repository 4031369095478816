/* Corners of native backtraces. The texts in this file are synthetic. */
#include "parsers/input.h"
#include "schema/case.h"
#include "tests/unit/support.h"

#define GDB_ABORT                                                                                  \
    "Program terminated with signal SIGABRT, Aborted.\n"                                           \
    "#0  0x00007f1000001000 in raise () from /lib/libc.so.6\n"                                     \
    "#1  0x00007f1000002000 in abort () from /lib/libc.so.6\n"                                     \
    "#2  0x0000550000003000 in Cart::add (this=0x10, note=0x20 \"a) at x.c:1\")\n"                 \
    "    at cart.cc:12\n"                                                                          \
    "#3  0x0000550000004000 in main () at main.cc:5\n"
#define LLDB_FAULT                                                                                 \
    "* thread #1, name = 'shop', stop reason = signal SIGSEGV: invalid address (fault address: "   \
    "0x8)\n"                                                                                       \
    "  * frame #0: 0x0000550000003000 shop`Cart::add(this=0x0) at cart.cc:12:3\n"                  \
    "    frame #1: 0x00007f1000002000 libc.so.6`__libc_start_main + 243\n"
#define EU_STACK                                                                                   \
    "PID 700 - process\nTID 700:\n#0  0x00007f1000001000 __GI___lll_lock_wait\n"                   \
    "#1  0x00007f1000002000 pthread_mutex_lock@@GLIBC_2.2.5\n#2  0x0000550000003000 main\n"
#define TWO_RANKS                                                                                  \
    "[node:70] Signal: Aborted (6)\n"                                                              \
    "[node:71] Signal: Bus error (7)\n"                                                            \
    "[node:70] [ 0] ./a(left+0x1)[0x550000003000]\n"                                               \
    "[node:71] [ 0] ./a(right+0x1)[0x550000004000]\n"                                              \
    "[node:70] [ 1] ./a(main+0x2)[0x550000005000]\n"                                               \
    "[node:71] [ 1] ./a(main+0x2)[0x550000005000]\n"
#define OWN_STACK "./a(trace+0x1)[0x550000003000]\n./a(main+0x2)[0x550000005000]\n"
#define GDB_FAULT "Program received signal SIGSEGV, Segmentation fault.\n#0  store () at a.c:4\n"

static void check(const char *text, const char *sql, const char *expected)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of(text));
    assert_rows(&db, sql, expected);
}

TEST(a_string_among_the_arguments_does_not_end_a_frame)
{
    check(GDB_ABORT, "SELECT function, file, line, input_line FROM frames WHERE depth = 2",
          "Cart::add|cart.cc|12|4");
}

TEST(lldb_gives_the_name_the_signal_and_the_address)
{
    check(LLDB_FAULT, "SELECT name, signal_name, crashes.fault_address FROM threads, crashes",
          "shop|SIGSEGV|8");
}

TEST(a_wait_is_known_by_its_frames_whatever_their_decoration)
{
    check(EU_STACK, "SELECT native_id, state, kind FROM threads, waits", "700|blocked|enter");
}

TEST(incidents_of_one_page_stay_apart)
{
    check(GDB_ABORT "\nAnd on the Mac:\n\n" LLDB_FAULT "\nLater it hung:\n" EU_STACK,
          "SELECT event_detail, (SELECT count(*) FROM threads WHERE dump_id = dumps.id) FROM dumps",
          "SIGABRT|1\nSIGSEGV|1\nNULL|1");
}

TEST(interleaved_ranks_keep_their_own_frames_and_signals)
{
    check(TWO_RANKS,
          "SELECT signal_name, group_concat(frames.function) FROM crashes JOIN threads"
          " USING (dump_id) JOIN frames ON thread_id = id GROUP BY 1",
          "SIGABRT|left,main\nSIGBUS|right,main");
}

TEST(the_signal_of_another_process_is_no_crash)
{
    check("child got signal 11 as expected\n" OWN_STACK, "SELECT count(*) FROM crashes", "0");
    check("worker 7 exited: Got signal 11\n" OWN_STACK, "SELECT count(*) FROM crashes", "0");
    check("*** Caught signal 11\n" OWN_STACK, "SELECT signal_name FROM crashes", "SIGSEGV");
}

TEST(a_normal_exit_undoes_a_fault_of_its_own_run_alone)
{
    check(GDB_FAULT "[Inferior 1 (process 7) exited normally]\n", "SELECT count(*) FROM crashes",
          "0");
    check(GDB_FAULT "Starting program: /a\n[Inferior 1 (process 8) exited normally]\n",
          "SELECT count(*) FROM crashes", "1");
}

TEST(a_fault_in_the_handler_of_a_raised_signal_is_not_that_signal)
{
    check(GDB_FAULT "#1  <signal handler called>\n"
                    "#2  0x00007f1000001000 in raise (sig=10) at ../sysdeps/posix/raise.c:26\n",
          "SELECT origin, function FROM crashes", "kernel|store");
}

TEST(the_summary_that_lldb_prints_on_attaching_is_of_the_same_process)
{
    check("* thread #1, name = 'a'\n frame #0: 0x0000550000001000 a`left\n"
          "  thread #2, name = 'a'\n frame #0: 0x0000550000002000 a`right\n"
          "(lldb) bt all\n"
          "* thread #1, name = 'a'\n frame #0: 0x0000550000001000 a`left\n"
          " frame #1: 0x0000550000003000 a`main\n"
          "  thread #2, name = 'a'\n frame #0: 0x0000550000002000 a`right\n",
          "SELECT count(DISTINCT dump_id), count(*) FROM threads", "1|2");
}

TEST(a_secret_among_the_arguments_is_masked)
{
    check("#0  0x0000550000003000 in log_in (password=0x20 \"swordfish\") at db.c:1\n"
          "#1  0x0000550000004000 in main () at main.c:5\n",
          "SELECT text LIKE '%swordfish%', text LIKE '%log_in%' FROM input_text", "0|1");
}

TEST(prose_with_numbers_and_addresses_is_no_backtrace)
{
    static const char prose[] = "See #12 and #13 for the crash at 0x7f1000001000.\n"
                                "#1 priority is the SIGSEGV\n#2 is the leak\n";
    CLEANUP(db_close) struct db db;
    assert_no_error(case_create(&db));
    assert_error(input_read_bytes(&db, "prose", slice_of(prose)), "backtrace");
}

TEST(mutated_backtraces_make_a_consistent_case)
{
    static const char *const texts[] = {GDB_ABORT, LLDB_FAULT, EU_STACK, TWO_RANKS,
                                        GDB_ABORT LLDB_FAULT EU_STACK TWO_RANKS};

    uint64_t seed = 9;
    for (int round = 0; round < 20; round++) {
        CLEANUP(db_close) struct db db;
        assert_no_error(case_create(&db));
        for (size_t i = 0; i < 10 * COUNT_OF(texts); i++) {
            CLEANUP(buffer_release) struct buffer mutant = {0};
            mutate(&seed, slice_of(texts[i % COUNT_OF(texts)]), &mutant);
            /* A mutant may have lost all that made it a backtrace. */
            error_free(input_read_bytes(&db, "mutant", buffer_slice(&mutant)));
        }
        analyse(&db);
        assert_rows(&db, "SELECT count(*) > 0 FROM crashes", "1");
        assert_rows(&db, "PRAGMA main.foreign_key_check", "");
    }
}

int run_backtrace_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_string_among_the_arguments_does_not_end_a_frame),
        cmocka_unit_test(lldb_gives_the_name_the_signal_and_the_address),
        cmocka_unit_test(a_wait_is_known_by_its_frames_whatever_their_decoration),
        cmocka_unit_test(incidents_of_one_page_stay_apart),
        cmocka_unit_test(interleaved_ranks_keep_their_own_frames_and_signals),
        cmocka_unit_test(the_signal_of_another_process_is_no_crash),
        cmocka_unit_test(a_normal_exit_undoes_a_fault_of_its_own_run_alone),
        cmocka_unit_test(a_fault_in_the_handler_of_a_raised_signal_is_not_that_signal),
        cmocka_unit_test(the_summary_that_lldb_prints_on_attaching_is_of_the_same_process),
        cmocka_unit_test(a_secret_among_the_arguments_is_masked),
        cmocka_unit_test(prose_with_numbers_and_addresses_is_no_backtrace),
        cmocka_unit_test(mutated_backtraces_make_a_consistent_case),
    };
    return cmocka_run_group_tests_name("backtrace", tests, NULL, NULL);
}
