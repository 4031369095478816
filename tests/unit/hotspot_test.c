/* Corners of the HotSpot formats. The texts in this file are synthetic. */
#include "parsers/input.h"
#include "schema/case.h"
#include "tests/unit/support.h"

#define BANNER "2024-05-01 10:00:00\nFull thread dump OpenJDK 64-Bit Server VM (17 mixed mode):\n"

/* Two threads that each hold what the other wants. */
#define PACKER                                                                                     \
    "\"packer\" #20 prio=5 tid=0x7f10000100 nid=0x720 waiting for monitor entry "                  \
    "[0x7f1000100000]\n"                                                                           \
    "  at shop.Line.pack(Line.java:10)\n"                                                          \
    "  - waiting to lock <0xa0> (a shop.Tape)\n"                                                   \
    "  at shop.Line.run(Line.java:3)\n"                                                            \
    "  - locked <0xb0> (a shop.Box)\n"
#define SEALER_AT(stack)                                                                           \
    "\"sealer\" #21 prio=5 tid=0x7f10000200 nid=0x721 waiting for monitor entry [" stack "]\n"     \
    "  at shop.Line.seal(Line.java:20)\n"                                                          \
    "  - waiting to lock <0xb0> (a shop.Box)\n"                                                    \
    "  at shop.Line.run(Line.java:4)\n"                                                            \
    "  - locked <0xa0> (a shop.Tape)\n"
#define SEALER SEALER_AT("0x7f1000200000")

static const char waits[] =
    "SELECT waiter.name, waits.kind, locks.name, owner.name FROM waits"
    " JOIN threads AS waiter ON waiter.id = thread_id JOIN locks ON locks.id = lock_id"
    " LEFT JOIN threads AS owner ON owner.id = coalesce(target_thread_id, owner_thread_id)";
static const char threads_of_each_dump[] = "SELECT count(*) FROM threads GROUP BY dump_id";

static void check(const char *text, const char *sql, const char *expected)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of(text));
    assert_rows(&db, sql, expected);
}

TEST(a_header_is_read_in_any_locale_and_base)
{
    check("\"a \"b\" c\" #9 [77] daemon prio=5 os_prio=0 cpu=1500,50ms elapsed=2,00s tid=0x10 "
          "nid=77\n"
          "\"d\" #10 prio=6 os_prio=0 cpu=15 elapsed=2.00s tid=0x20 nid=0x4e runnable\n",
          "SELECT name, java_id, native_id, is_daemon, cpu_seconds FROM threads",
          "a \"b\" c|9|77|1|1.5005\nd|10|78|0|NULL");
}

TEST(a_name_may_hold_line_feeds)
{
    check(BANNER PACKER "\"one\ntwo\nthree\" #9 prio=5 tid=0x10 nid=0x9 runnable\n"
                        "   java.lang.Thread.State: RUNNABLE\n"
                        "  at shop.Line.count(Line.java:7)\n" SEALER,
          "SELECT dump_id, replace(name, char(10), '/'), java_id FROM threads",
          "1|packer|20\n1|one/two/three|9\n1|sealer|21");
}

TEST(so_may_a_name_in_the_deadlock_report)
{
    check(BANNER "\"one\ntwo\" #9 prio=5 tid=0x10 nid=0x9 waiting for monitor entry\n"
                 "   java.lang.Thread.State: BLOCKED (on object monitor)\n"
                 "  at shop.Line.count(Line.java:7)\n"
                 "  - waiting to lock <0x70> (a shop.Line)\n"
                 "JNI global refs: 4, weak refs: 0\n"
                 "Found one Java-level deadlock:\n"
                 "\"one\ntwo\":\n"
                 "  waiting to lock monitor 0x7f (object 0x70, a shop.Line),\n"
                 "  which is held by \"three\"\n"
                 "Java stack information for the threads listed above:\n"
                 "\"one\ntwo\":\n"
                 "  at shop.Line.count(Line.java:7)\n"
                 "  - waiting to lock <0x70> (a shop.Line)\n"
                 "Found 1 deadlock.\n",
          "SELECT dump_id, replace(name, char(10), '/') FROM threads WHERE listed", "1|one/two");
}

#define REPORT_WITH_OWNER(owner)                                                                   \
    "Found one Java-level deadlock:\n"                                                             \
    "\"left\":\n"                                                                                  \
    "  waiting to lock monitor 0x7f (object 0x70, a shop.Line),\n"                                 \
    "  which is held by " owner "\n"                                                               \
    "\"one\ntwo\nthree\":\n"                                                                       \
    "  waiting to lock monitor 0x8f (object 0x80, a shop.Box),\n"                                  \
    "  which is held by \"left\"\n"

TEST(and_so_may_an_owners_name_there)
{
    check(REPORT_WITH_OWNER("\"one\ntwo\nthree\""), waits,
          "left|enter|shop.Line|one\ntwo\nthree\none\ntwo\nthree|enter|shop.Box|left");
}

TEST(a_quote_before_the_line_feed_does_not_end_an_owners_name)
{
    check(REPORT_WITH_OWNER("\"say \"hi\" \nmore\""),
          "SELECT owner_name FROM locks WHERE address = 0x70", "say \"hi\"\nmore");
    check("Found one Java-level deadlock:\n"
          "\"left\":\n"
          "  waiting to lock monitor 0x7f (object 0x70, a shop.Line),\n"
          "  which is held by \"say \"hi\"\nmore\"\n"
          "\"say \"hi\"\nmore\":\n"
          "  waiting to lock monitor 0x8f (object 0x80, a shop.Box),\n"
          "  which is held by \"left\"\n",
          "SELECT count(*) FROM threads", "2");
    check(REPORT_WITH_OWNER("\"right\" <- see this"),
          "SELECT owner_name FROM locks WHERE address = 0x70", "right");
}

TEST(an_owners_name_that_is_cut_does_not_swallow_the_next_thread)
{
    check(REPORT_WITH_OWNER("\"on"), waits,
          "left|enter|shop.Line|NULL\none\ntwo\nthree|enter|shop.Box|left");
}

/* The text, with a run of zeros between its two halves. */
static void check_zeroed(const char *before, const char *after, const char *sql,
                         const char *expected)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add(&text, before);
    buffer_add_repeated(&text, '\0', 512);
    buffer_add(&text, after);
    CLEANUP(db_close) struct db db;
    load_text(&db, buffer_slice(&text));
    assert_rows(&db, sql, expected);
}

#define HANDLER "\"Reference Handler\" #2 tid=0x90 nid=0x99 runnable\n"
#define LAST_LINE "JNI global refs: 4\n"

TEST(zeros_in_the_list_of_threads_are_damage_and_those_around_it_are_not)
{
    static const char sql[] = "SELECT threads_complete, (SELECT line FROM damage) FROM dumps";
    check_zeroed(BANNER HANDLER, "\n" PACKER LAST_LINE, sql, "0|4");
    check_zeroed("", BANNER HANDLER PACKER LAST_LINE, sql, "1|NULL");
    check_zeroed(BANNER HANDLER PACKER LAST_LINE, "\n", sql, "1|NULL");
}

TEST(frames_after_zeros_are_not_given_to_the_thread_before_them)
{
    check_zeroed(BANNER PACKER "  at shop.Li",
                 "va:9)\n  at shop.Other.run(Other.java:4)\n" LAST_LINE,
                 "SELECT count(*) FROM frames WHERE function GLOB '*Other*'", "0");
}

#define JOINING(header, object)                                                                    \
    header " in Object.wait()\n"                                                                   \
           "  at java.lang.Object.wait(Native Method)\n"                                           \
           "  - waiting on <" object "> (a java.lang.Thread)\n"                                    \
           "  at java.lang.Thread.join(Thread.java:9)\n"                                           \
           "  at java.lang.Thread.run(Thread.java:7)\n"

TEST(two_threads_that_join_one_object_do_not_join_each_other)
{
    static const char sql[] = "SELECT count(target_thread_id) FROM waits";
    check(BANNER HANDLER JOINING("\"a\" #8 tid=0x10 nid=0x1", "0xa0")
              JOINING("\"b\" #9 tid=0x20 nid=0x2", "0xa0") LAST_LINE,
          sql, "0");
    check(BANNER HANDLER JOINING("\"a\" #8 tid=0x10 nid=0x1", "0xa0")
              JOINING("\"b\" #9 tid=0x20 nid=0x2", "0xb0") LAST_LINE,
          sql, "2");
}

TEST(a_thread_that_has_lost_its_header_is_named_by_the_report)
{
    check(BANNER "   java.lang.Thread.State: BLOCKED (on object monitor)\n"
                 "  at shop.Line.pack(Line.java:10)\n"
                 "  - waiting to lock <0xa0> (a shop.Tape)\n"
                 "  - locked <0xb0> (a shop.Box)\n" SEALER LAST_LINE
                 "Found one Java-level deadlock:\n"
                 "Java stack information for the threads listed above:\n"
                 "\"packer\":\n"
                 "  at shop.Line.pack(Line.java:10)\n"
                 "  - waiting to lock <0xa0> (a shop.Tape)\n"
                 "  - locked <0xb0> (a shop.Box)\n"
                 "Found 1 deadlock.\n",
          waits, "packer|enter|shop.Tape|sealer\nsealer|enter|shop.Box|packer");
}

/* The name that is stored, in hexadecimal, for one that a JSON dump spells thus. */
static void check_json_name(const char *spelling, const char *expected)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add_format(&text,
                      "{\n\"threadDump\": {\n\"threadContainers\": [\n{\n\"threads\": [\n{\n"
                      "\"tid\": \"3\",\n\"name\": \"%s\",\n\"stack\": [\n\"a.B.c(B.java:1)\"\n]\n"
                      "}\n]\n}\n]\n}\n}\n",
                      spelling);
    check(text.data, "SELECT hex(name) FROM threads", expected);
}

TEST(a_name_in_json_may_have_any_escape)
{
    check_json_name("a\\b\\f\\n\\r\\t\\\"\\\\\\/z", "61080C0A0D09225C2F7A");
    check_json_name("\\u00e9\\ud83d\\ude00", "C3A9F09F9880");
}

TEST(a_broken_escape_costs_no_other_character)
{
    check_json_name("\\ud83d\\u0041", "EFBFBD41");
    check_json_name("\\ude00A", "EFBFBD41");
    check_json_name("\\u4", "7534");
    check_json_name("\\u0x41", "7530783431");
    check_json_name("\\\xc3\xa9", "C3A9");
}

TEST(modules_loaders_and_numbers_of_hidden_classes_are_no_part_of_a_name)
{
    check("\"a\" Id=1 RUNNABLE\n"
          "at java.base@17/java.lang.Object.wait(Native Method)\n"
          "at java.lang.Thread.sleep(java.base@17/Thread.java:3)\n"
          "at app//shop.Cart$$Lambda$7/0x0000000800c01000.run(Unknown Source)\n"
          " - shop.Cart.add(int, long) @bci=5, line=12 (Compiled frame)\n",
          "SELECT function, file, line, execution FROM frames",
          "java.lang.Object.wait|NULL|NULL|native\njava.lang.Thread.sleep|Thread.java|3|NULL\n"
          "shop.Cart$$Lambda$7.run|NULL|NULL|NULL\nshop.Cart.add|NULL|12|compiled");
}

TEST(a_monitor_that_is_waited_on_is_not_owned_even_if_the_wait_does_not_name_it)
{
    check("\"a\" tid=0x10 nid=0x1 in Object.wait()\n"
          "at java.lang.Object.wait(Native Method)\n"
          "- waiting on <no object reference available>\n"
          "at shop.Inbox.take(Inbox.java:1)\n"
          "- locked <0xa0> (a shop.Inbox)\n"
          "- locked <0xb0> (a shop.Desk)\n",
          "SELECT name, owner_state FROM locks", "shop.Inbox|unknown\nshop.Desk|owned");
}

TEST(a_blocked_thread_that_claims_anothers_monitor_waits_for_it)
{
    check("\"a\" tid=0x10 nid=0x1 waiting for monitor entry\n"
          "java.lang.Thread.State: BLOCKED (on object monitor)\n"
          "at shop.Till.open(Till.java:1)\n- locked <0xa0> (a shop.Till)\n"
          "\"b\" tid=0x20 nid=0x2 runnable\n"
          "at shop.Till.open(Till.java:2)\n- locked <0xa0> (a shop.Till)\n",
          waits, "a|enter|shop.Till|b");
}

TEST(a_wait_for_a_class_is_for_the_thread_in_its_initialiser)
{
    check("\"a\" tid=0x10 nid=0x1 in Object.wait()\n"
          "at shop.Cart.add(Cart.java:1)\n"
          "- waiting on the Class initialization monitor for shop.Tax\n"
          "\"b\" tid=0x20 nid=0x2 runnable\nat shop.Tax.<clinit>(Tax.java:2)\n",
          waits, "a|notify|Class initialization monitor for shop.Tax|b");
}

TEST(a_join_has_a_target_only_if_one_thread_of_a_whole_dump_fits)
{
#define JOINER                                                                                     \
    BANNER "\"Reference Handler\" tid=0x5 nid=0x5 runnable\n"                                      \
           "\"a\" tid=0x10 nid=0x1 in Object.wait()\n"                                             \
           "at java.lang.Object.wait(Native Method)\n- waiting on <0xa0> (a shop.Clerk)\n"         \
           "at java.lang.Thread.join(Thread.java:1)\n"                                             \
           "\"b\" tid=0x20 nid=0x2 runnable\nat shop.Clerk.run(Clerk.java:2)\n"
    check(JOINER "JNI global refs: 1\n", waits, "a|join|shop.Clerk|b");
    check(JOINER, waits, "a|join|shop.Clerk|NULL");
    check(JOINER "\"c\" tid=0x30 nid=0x3 runnable\nat shop.Clerk.run(Clerk.java:2)\n"
                 "JNI global refs: 1\n",
          waits, "a|join|shop.Clerk|NULL");
}

TEST(a_mounted_virtual_thread_is_the_top_of_its_carriers_stack)
{
    check("\"worker-1\" #30 [44] daemon prio=5 os_prio=0 tid=0x10  [0x7f00]\n"
          "Carrying virtual thread #29\n"
          "at jdk.internal.vm.Continuation.run(Continuation.java:1)\n"
          "Mounted virtual thread #29\n"
          "at shop.Cart.add(Cart.java:1)\n- locked <0xa0> (a shop.Cart)\n",
          "SELECT function, frames.input_line, lock_id FROM frames"
          " LEFT JOIN held_locks USING (depth) ORDER BY depth",
          "shop.Cart.add|5|1\njdk.internal.vm.Continuation.run|3|NULL");
}

TEST(the_dialects_that_name_owners_need_no_entry_for_them)
{
    check("\"a\" - Thread t@625\njava.lang.Thread.State: WAITING\n"
          "at sun.misc.Unsafe.park(Native Method)\n"
          "- waiting to lock <5b3e1f> (a shop.Gate) owned by \"b\" t@12\n",
          waits, "a|park|shop.Gate|b");
    check("\"a\" Id=44 Group=main pool BLOCKED on shop.Till@1f owned by \"b\" Id=3 (in native)\n",
          waits, "a|enter|shop.Till|b");
    check("\"a\" Id=44 in BLOCKED on lock=shop.Till@1f\n owned by b Id=3\n", waits,
          "a|enter|shop.Till|b");
    check("\"a\" id=44 state=BLOCKED\n- waiting to lock <0x1f> (a shop.Till)\nowned by b id=3\n",
          waits, "a|enter|shop.Till|b");
}

TEST(a_thread_may_have_only_a_name_or_not_even_that)
{
    check("\"a\":\nat shop.Line.pack(Line.java:1)\n- waiting to lock <0xa0> (a shop.Tape)\n"
          "\"b\"\njava.lang.Thread.State: RUNNABLE\n"
          "at shop.Line.seal(Line.java:2)\n- locked <0xa0> (a shop.Tape)\n"
          "and this one:\nat shop.Line.ship(Line.java:3)\n- waiting to lock <0xa0> (a shop.Tape)\n",
          waits, "a|enter|shop.Tape|b\nNULL|enter|shop.Tape|b");
}

TEST(pieces_stay_together_across_prose)
{
    check("This one hangs:\n" PACKER "\nIt waits for this one.\n\n" SEALER, threads_of_each_dump,
          "2");
}

TEST(incidents_stay_apart)
{
    check(PACKER SEALER "A week later:\n" SEALER PACKER, threads_of_each_dump, "2\n2");
    check(PACKER "On another day:\n" SEALER_AT("0x7fc000200000"), threads_of_each_dump, "1\n1");
    check(PACKER "On another JVM:\n\"sealer\" Id=21 RUNNABLE\n", threads_of_each_dump, "1\n1");
    check(PACKER "Again:\n\"packer\" #30 prio=5 tid=0x900 nid=0x9 runnable\n", threads_of_each_dump,
          "1\n1");
    check(BANNER PACKER "JNI global refs: 1\n" SEALER, threads_of_each_dump, "1\n1");
}

TEST(an_exception_lends_no_frames_to_the_thread_before)
{
    static const char frames[] = "SELECT count(*) FROM frames";
    check(BANNER PACKER "java.io.IOException: closed\n at shop.Log.put(Log.java:1)\n", frames, "2");
    check(PACKER "The log also has this\n at shop.Log.put(Log.java:1)\n", frames, "2");
    check(BANNER PACKER "order 12 was placed\n at shop.Main.main(Main.java:1)\n", frames, "3");
}

static void add_series_member(struct buffer *text, int minute, int uptime, const char *ids)
{
    buffer_add_format(text,
                      "2024-05-01 10:%02d:30\nFull thread dump OpenJDK 64-Bit Server VM (17):\n"
                      "\"Reference Handler\" #2 elapsed=%d.00s %s runnable\n",
                      minute, uptime, ids);
}

TEST(where_ids_repeat_in_every_run_the_start_tells_processes_apart)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    add_series_member(&text, 10, 60, "tid=0x7ffff0001000 nid=0x9");
    add_series_member(&text, 11, 120, "tid=0x7ffff0001000 nid=0x9");
    add_series_member(&text, 30, 180, "tid=0x7ffff0001000 nid=0x9");
    check(buffer_text(&text), "SELECT process_id FROM dumps", "1\n1\n2");
}

TEST(a_cut_dump_never_says_that_a_lock_is_unowned)
{
    CLEANUP(buffer_release) struct buffer whole = {0};
    read_fixture("../java/samples/jdk8.txt", &whole);
    struct slice heading, body;
    assert_true(slice_split(buffer_slice(&whole), "nid=", &heading, &body));
    assert_true(slice_split(body, "JNI global", &body, NULL));

    uint64_t seed = 7;
    for (int round = 0; round < 40; round++) {
        CLEANUP(db_close) struct db db;
        size_t size = heading.size + random_below(&seed, body.size);
        load_text(&db, slice_first(buffer_slice(&whole), size));
        assert_rows(&db, "SELECT threads_complete FROM dumps, damage WHERE damage.kind = 'cut'",
                    "0");
        assert_rows(&db, "SELECT * FROM locks WHERE owner_state = 'unowned'", "");
    }
}

static const char fatal_error[] =
    "# A fatal error has been detected by the Java Runtime Environment:\n"
    "#  SIGSEGV (0xb) at pc=0x00007f0000001234, pid=700, tid=701\n"
    "# Java VM: OpenJDK 64-Bit Server VM (17, mixed mode, linux-amd64)\n"
    "---------------  T H R E A D  ---------------\n"
    "Current thread (0x100):  JavaThread \"loader\" [_thread_in_native, id=701, stack(0x1,0x2)]\n"
    "Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)\n"
    "C  [libpages.so+0x1234]  _ZN5Pages4loadEv+0x14  (pages.cc:12)\n"
    "J 9  shop.Pages.load(J)V (0 bytes) @ 0x7f10 [0x7f00+0x10]\n"
    "siginfo: si_signo: 11 (SIGSEGV), si_code: 128 (SI_KERNEL), si_addr: 0x0\n"
    "Java Threads: ( => current thread )\n"
    "  0x200 JavaThread \"main\" [_thread_blocked, id=700, stack(0x3,0x4)]\n"
    "=>0x100 JavaThread \"loader\" [_thread_in_native, id=701, stack(0x1,0x2)]\n"
    "Heap:\n garbage-first heap   total 4096K, used 1024K [0x1, 0x2)\n"
    "Environment Variables:\nAPI_TOKEN=abc\n"
    "rlimit (soft/hard): STACK 8192k/infinity , NOFILE 1024/4096\n";

TEST(a_fatal_error_fills_the_tables)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of(fatal_error));
    assert_rows(&db, "SELECT name, is_current, state FROM threads",
                "loader|1|running\nmain|0|waiting");
    assert_rows(&db, "SELECT function, line, module_offset FROM frames ORDER BY kind",
                "shop.Pages.load|NULL|NULL\nPages::load()|12|4660");
    assert_rows(&db, "SELECT signal, fault_address FROM crashes", "11|NULL");
    assert_rows(&db, "SELECT kind, total_bytes, used_bytes FROM memory_areas",
                "heap|4194304|1048576");
    assert_rows(&db, "SELECT name, soft, hard FROM limits",
                "RLIMIT_STACK|8388608|NULL\nRLIMIT_NOFILE|1024|4096");
    assert_rows(&db, "SELECT value FROM properties WHERE section = 'environment'", "***");
    assert_rows(&db, "SELECT kind FROM damage", "cut");
}

static void add_mutant(struct db *db, uint64_t *seed, struct slice text)
{
    CLEANUP(buffer_release) struct buffer mutant = {0};
    mutate(seed, text, &mutant);
    /* A mutant may have lost all that made it a dump. */
    error_free(input_read_bytes(db, "mutant", buffer_slice(&mutant)));
}

TEST(mutated_hotspot_dumps_make_a_consistent_case)
{
    static const char *const samples[] = {
        "../java/samples/jdk8.txt",
        "../java/samples/jdk8-forced.txt",
        "../java/samples/jdk25-plain.txt",
        "../java/samples/jdk25.json",
    };

    uint64_t seed = 8;
    for (int round = 0; round < 20; round++) {
        CLEANUP(db_close) struct db db;
        assert_no_error(case_create(&db));
        for (size_t i = 0; i < 4 * COUNT_OF(samples); i++) {
            CLEANUP(buffer_release) struct buffer whole = {0};
            read_fixture(samples[i % COUNT_OF(samples)], &whole);
            add_mutant(&db, &seed, buffer_slice(&whole));
            add_mutant(&db, &seed, slice_of(fatal_error));
        }
        analyse(&db);
        assert_rows(&db, "SELECT count(DISTINCT kind) >= 2 FROM dumps", "1");
        assert_rows(&db, "PRAGMA main.foreign_key_check", "");
    }
}

int run_hotspot_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_is_read_in_any_locale_and_base),
        cmocka_unit_test(a_name_may_hold_line_feeds),
        cmocka_unit_test(so_may_a_name_in_the_deadlock_report),
        cmocka_unit_test(and_so_may_an_owners_name_there),
        cmocka_unit_test(a_quote_before_the_line_feed_does_not_end_an_owners_name),
        cmocka_unit_test(an_owners_name_that_is_cut_does_not_swallow_the_next_thread),
        cmocka_unit_test(zeros_in_the_list_of_threads_are_damage_and_those_around_it_are_not),
        cmocka_unit_test(frames_after_zeros_are_not_given_to_the_thread_before_them),
        cmocka_unit_test(two_threads_that_join_one_object_do_not_join_each_other),
        cmocka_unit_test(a_thread_that_has_lost_its_header_is_named_by_the_report),
        cmocka_unit_test(a_name_in_json_may_have_any_escape),
        cmocka_unit_test(a_broken_escape_costs_no_other_character),
        cmocka_unit_test(modules_loaders_and_numbers_of_hidden_classes_are_no_part_of_a_name),
        cmocka_unit_test(
            a_monitor_that_is_waited_on_is_not_owned_even_if_the_wait_does_not_name_it),
        cmocka_unit_test(a_blocked_thread_that_claims_anothers_monitor_waits_for_it),
        cmocka_unit_test(a_wait_for_a_class_is_for_the_thread_in_its_initialiser),
        cmocka_unit_test(a_join_has_a_target_only_if_one_thread_of_a_whole_dump_fits),
        cmocka_unit_test(a_mounted_virtual_thread_is_the_top_of_its_carriers_stack),
        cmocka_unit_test(the_dialects_that_name_owners_need_no_entry_for_them),
        cmocka_unit_test(a_thread_may_have_only_a_name_or_not_even_that),
        cmocka_unit_test(pieces_stay_together_across_prose),
        cmocka_unit_test(incidents_stay_apart),
        cmocka_unit_test(an_exception_lends_no_frames_to_the_thread_before),
        cmocka_unit_test(where_ids_repeat_in_every_run_the_start_tells_processes_apart),
        cmocka_unit_test(a_cut_dump_never_says_that_a_lock_is_unowned),
        cmocka_unit_test(a_fatal_error_fills_the_tables),
        cmocka_unit_test(mutated_hotspot_dumps_make_a_consistent_case),
    };
    return cmocka_run_group_tests_name("hotspot", tests, NULL, NULL);
}
