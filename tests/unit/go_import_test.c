// Go's semantics, on small dumps that need no Go. Each rule has a right change, which is proved,
// and a wrong twin, which is refuted and which the prover alone must not prove.
#include <stdlib.h>
#include <unistd.h>

#include "bridge/go/target/verdict.h"
#include "core/base/clock.h"
#include "tests/support/support.h"
#include "verify/proof.h"

// A dump in brief. Spaces part the fields, `_` is a space within one, and `.` an empty one. A block
// is `b ID KIND LIST`, and a value `ID OP AUXINT AUX ARGS SHAPE TRAITS`. A line that starts with
// `-` is only in before, with `+` only in after, and with `?` only in the wrong after; `~` is in
// both but that. A value that after lacks becomes a copy of its memory if `dropped` names it.
typedef struct example {
    const char *vars, *lines;
    uint32_t dropped;
    bool wrong, big_endian;
    const char *arch; // amd64 if NULL
    const char *pass; // dse if NULL
} example;

#define ENTRY                                                                                      \
    "1 InitMem 0 . . m0 .\n2 SP 0 . . i8 .\n3 ArgIntReg 0 . . p8 .\n4 Const64 7 . . i8 .\n"
#define ONE_BLOCK "b 1 Ret 1_0_99\n" ENTRY
#define RETURN(memory) "99 MakeResult 0 . " #memory " (m0 .\n"
#define CALL(id, memory)                                                                           \
    #id " StaticCall 8 gf " #memory " (m0 c\n" #id "0 SelectN 0 . " #id " m0 .\n"

static void write_line(FILE *out, char *line, uint32_t dropped) {
    char none[] = "", *fields[] = {none, none, none, none, none, none, none};
    for (size_t i = 0; line && i < SP_COUNT_OF(fields); i++) {
        char *field = fields[i] = strsep(&line, " ");
        *field = strcmp(field, ".") ? *field : 0;
        while ((field = strchr(field, '_')))
            *field = ' ';
    }
    if (!strcmp(fields[0], "b")) {
        fprintf(out, "b\t%s\t%s\t0\t\t0\t1\t%s\n", fields[1], fields[2], fields[3]);
    } else if (strtoul(fields[0], NULL, 10) == dropped) {
        const char *last = strrchr(fields[4], ' ');
        fprintf(out, "v\t%u\tCopy\t0\t\t0\t1\t%s\tm0\t\n", dropped, last ? last : fields[4]);
    } else {
        fprintf(out, "v\t%s\t%s\t%s\t%s\t0\t%s\t%s\t%s\t%s\n", fields[0], fields[1], fields[2],
                fields[3], fields[0], fields[4], fields[5], fields[6]);
    }
}

static void write_side(FILE *out, const example *e, const char *marks, uint32_t dropped) {
    char *text = strdup(e->lines);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;) {
        bool marked = strchr("-+?~", *line);
        if (!marked || strchr(marks, *line))
            write_line(out, line + marked, dropped);
    }
    free(text);
}

static char *dump_of(const example *e) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "storeproof-go\t1\npair\tp\tf\t%s\tf.go\t1\t%s\t8\t%d\t1\nfile\tf.go\n%sbefore\n",
            e->pass ? e->pass : "dse", e->arch ? e->arch : "amd64", e->big_endian,
            e->vars ? e->vars : "");
    write_side(out, e, "-~", 0);
    fputs("after\n", out);
    write_side(out, e, e->wrong ? "?" : "+~", e->dropped);
    fputs("end\ndone\n", out);
    fclose(out);
    return text;
}

static sp_go_pair *read_dump(sp_arena *arena, const char *text, size_t size) {
    char path[] = "/tmp/storeproof-test-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, size), size);
    close(file);
    sp_go_index index = {0};
    sp_error error = {0};
    sp_go_pair *pair = sp_go_index_file(arena, path, &index, &error) && index.count
                           ? sp_go_read_pair(arena, index.at, &error)
                           : NULL;
    unlink(path);
    return pair;
}

static void expect(example e, sp_verdict verdict, const char *words) {
    sp_arena arena = {0};
    char *text = dump_of(&e);
    sp_go_pair *pair = read_dump(&arena, text, strlen(text));
    assert_non_null(pair);
    sp_go_import import = sp_go_import_pair(&arena, pair);
    sp_checker *checker = sp_checker_new();
    sp_result result = sp_go_check(checker, &import, &(sp_check_options){.timeout = 30});
    if (result.verdict != verdict || !strstr(result.reason, words))
        fail_msg("%s: %s\n%s", sp_verdict_name(result.verdict), result.reason, text);
    sp_solver *solver = sp_solver_new();
    sp_proof_options options = {.deadline = sp_cpu_now() + 100};
    if (verdict == SP_REFUTED)
        assert_false(sp_find_proof(solver, import.before, import.after, &options).proved);
    sp_solver_free(solver);
    sp_result_free(&result);
    sp_checker_free(checker);
    sp_module_free(import.module);
    sp_arena_free(&arena);
    free(text);
}

static void is_dead(const char *vars, const char *lines, uint32_t id) {
    expect((example){vars, lines, .dropped = id}, SP_PROVED, "");
}

static void is_seen(const char *vars, const char *lines, uint32_t id, const char *by) {
    expect((example){vars, lines, .dropped = id}, SP_REFUTED, by);
}

#define TWO_STORES(address, between, memory)                                                       \
    ONE_BLOCK "5 ArgIntReg 1 . . p8 .\n6 LocalAddr 0 n0_0 2_1 p8 a\n7 Const64 9 . . i8 .\n"        \
              "10 Store 0 t8 " #address "_4_1 m0 .\n" between "12 Store 0 t8 " #address            \
              "_7_" #memory " m0 .\n" RETURN(12)
#define NIL_CHECK "11 NilCheck 0 . 5_10 p8 n\n"
static const char plain[] = "var\tx\t8\t\t\n";

static void a_panic_shows_the_heap_and_results(void **state) {
    (void)state;
    is_dead(plain, TWO_STORES(3, "", 10), 10);
    is_seen(plain, TWO_STORES(3, NIL_CHECK, 10), 10, "panic");
    is_dead(plain, TWO_STORES(6, NIL_CHECK, 10), 10);
    is_seen("var\tx\t8\tr\t\n", TWO_STORES(6, NIL_CHECK, 10), 10, "panic");
}

static void deferred_functions_see_the_frame(void **state) {
    (void)state;
    static const char lines[] = TWO_STORES(6,
                                           NIL_CHECK "13 Store 0 t8 6_7_10 m0 .\n"
                                                     "14 VarLive 0 n0_0 13 m0 r\n",
                                           14);
    is_dead(plain, lines, 10);
    is_seen("var\tx\t8\td\t\n", lines, 10, "panicmem");
    is_seen(plain, lines, 13, "VarLive");
}

static void a_parameters_slot_is_private_but_under_abi0(void **state) {
    (void)state;
    is_dead("var\tx\t8\tp\t\n", TWO_STORES(6, "", 10), 12);
    is_seen("var\tx\t8\tp0\t\n", TWO_STORES(6, "", 10), 12, "return");
}

static void a_callee_reads_the_argument_area(void **state) {
    (void)state;
    static const char lines[] = TWO_STORES(8, "8 OffPtr 0 . 2 p8 .\n" CALL(11, 10), 110);
    is_seen(plain, lines, 10, "SP");
    is_dead(plain, lines, 12);
}

// The program reads only the word at 8, and never the one at 0.
static void the_collector_scans_live_variables(void **state) {
    (void)state;
    static const char lines[] =
        ONE_BLOCK "5 VarDef 0 n0_0 1 m0 .\n6 LocalAddr 0 n0_0 2_5 p16 a\n7 OffPtr 8 . 6 p8 .\n"
                  "8 Store 0 t8 6_3_5 m0 .\n9 Store 0 t8 7_4_8 m0 .\n" CALL(
                      11, 9) "12 Load 0 . 7_110 i8 .\n13 Store 0 t8 3_12_110 m0 .\n" RETURN(13);
    is_dead("var\tx\t16\t\t\n", lines, 8);
    is_seen("var\tx\t16\t\t0\n", lines, 8, "collector");
}

static void a_lost_vardef_keeps_a_variable_live_too_early(void **state) {
    (void)state;
    static const char lines[] = ONE_BLOCK CALL(
        11, 1) "5 VarDef 0 n0_0 110 m0 .\n6 LocalAddr 0 n0_0 2_5 p16 a\n8 Zero 16 t16 6_5 m0 .\n"
               "13 Move 16 t16 3_6_8 m0 .\n" RETURN(13);
    is_dead("var\tx\t16\t\t\n", lines, 5);
    is_seen("var\tx\t16\t\t0\n", lines, 5, "collector");
}

static void an_unknown_op_is_never_ignored(void **state) {
    (void)state;
    is_seen(plain, TWO_STORES(3, "11 Novel 0 . 10 m0 .\n", 11), 10, "Novel");
    is_seen(plain, TWO_STORES(3, "11 Novel 0 . 10 m0 .\n", 11), 11, "Novel");
    is_seen(plain, TWO_STORES(3, "11 Peek 0 . 3_10 i8 .\n13 Store 0 t8 5_11_10 m0 .\n", 13), 10,
            "");
}

#define LOWERED(store, stored)                                                                     \
    ONE_BLOCK "10 " store " m0 w\n11 MOVQload 0 n0_0 2_10 i8 r\n12 MOVQstore 0 . 3_" #stored       \
              "_10 m0 w\n" RETURN(12)

static void machine_ops_reach_their_variable(void **state) {
    (void)state;
    is_dead(plain, LOWERED("MOVQstore 0 n0_0 2_4_1", 4), 10);
    is_seen(plain, LOWERED("MOVQstore 0 n0_0 2_4_1", 11), 10, "MOVQstore");
    is_dead(plain, LOWERED("NovelStore 0 n0_0 2_4_1", 4), 10);
    is_seen(plain, LOWERED("NovelStore 0 n0_0 2_4_1", 11), 10, "MOVQstore");
}

// p[1] = byte(x >> 8) and p[0] = byte(x), as one store of x or of its swap.
static void merged_stores_keep_the_byte_order(void **state) {
    (void)state;
    static const char lines[] =
        ONE_BLOCK "5 ArgIntReg 1 . . i2 .\n6 Const64 8 . . i8 .\n7 Rsh16Ux64 0 . 5_6 i2 .\n"
                  "8 Trunc16to8 0 . 7 i1 .\n9 Trunc16to8 0 . 5 i1 .\n10 OffPtr 1 . 3 p1 .\n"
                  "13 Bswap16 0 . 5 i2 .\n-11 Store 0 t1 10_8_1 m0 .\n-12 Store 0 t1 3_9_11 m0 .\n"
                  "+12 Store 0 t2 3_5_1 m0 .\n?12 Store 0 t2 3_13_1 m0 .\n" RETURN(12);
    for (int i = 0; i < 4; i++)
        expect((example){NULL, lines, .wrong = i & 1, .big_endian = i & 2},
               i == 0 || i == 3 ? SP_PROVED : SP_REFUTED, "");
}

#define JOINED_LOADS(right, wrong)                                                                 \
    ONE_BLOCK "5 ArgIntReg 1 . . p2 .\n6 Const64 8 . . i8 .\n7 OffPtr 1 . 3 p1 .\n"                \
              "8 Store 0 t8 5_4_1 m0 .\n-9 Load 0 . 3_8 i1 .\n-10 Load 0 . 7_8 i1 .\n"             \
              "-11 ZeroExt8to16 0 . 9 i2 .\n-12 ZeroExt8to16 0 . 10 i2 .\n"                        \
              "-13 Lsh16x64 0 . 12_6 i2 .\n-14 Or16 0 . 11_13 i2 .\n+14 Load 0 . " right           \
              " i2 .\n?14 Load 0 . " wrong " i2 .\n15 Store 0 t2 5_14_8 m0 .\n" RETURN(15)

static void merged_loads_read_the_same_bytes(void **state) {
    (void)state;
    expect((example){NULL, .lines = JOINED_LOADS("3_8", "3_1")}, SP_PROVED, "");
    expect((example){NULL, JOINED_LOADS("3_8", "3_1"), .wrong = true}, SP_REFUTED, "");
    expect((example){NULL, JOINED_LOADS("3_8", "7_8"), .wrong = true}, SP_REFUTED, "");
    expect((example){NULL, JOINED_LOADS("3_8", "3_1"), .big_endian = true}, SP_REFUTED, "");
}

// s[0] is loaded, and s[1] only past a branch. After loads both at once, ahead of it.
#define WIDENED(pointer, other_way)                                                                \
    "b 1 If 1_2_8_2_0_3_0\n" ENTRY "5 ArgIntReg 1 . . " pointer " .\n6 ArgIntReg 2 . . i8 .\n"     \
    "7 Const64 1 . . i8 .\n8 IsInBounds 0 . 7_6 i1 .\n-9 Load 0 . 5_1 i1 .\n+9 Load 0 . 5_1 i2 "   \
    ".\n"                                                                                          \
    "b 2 Ret 1_0_99\n10 OffPtr 1 . 5 p1 .\n11 Load 0 . 10_1 i1 .\n12 OffPtr 1 . 3 p1 .\n"          \
    "-13 Store 0 t1 3_9_1 m0 .\n-14 Store 0 t1 12_11_13 m0 .\n+14 Store 0 t2 3_9_1 m0 .\n" RETURN( \
        14) other_way
#define PANICS "b 3 Exit 1_0_20\n20 PanicBounds 0 . 7_6_1 m0 c\n"

static void a_load_may_not_get_ahead_of_its_bounds_check(void **state) {
    (void)state;
    expect((example){NULL, .lines = WIDENED("p1", PANICS)}, SP_REFUTED, "out of bounds");
    expect((example){NULL, .lines = WIDENED("p2", PANICS)}, SP_PROVED, "");
    expect((example){NULL, .lines = WIDENED("p1", "b 3 Ret 1_0_20\n20 MakeResult 0 . 1 (m0 .\n")},
           SP_UNKNOWN, "long enough");
}

static void is_changed(const char *vars, const char *lines, sp_verdict wrong, const char *words) {
    expect((example){vars, .lines = lines}, SP_PROVED, "");
    expect((example){vars, lines, .wrong = true}, wrong, words);
}

// The word at 0 is written through `base`, and the one at 8 is read past a call through `read`.
#define SCANNED(base, ahead, past, read)                                                           \
    ONE_BLOCK "5 ArgIntReg 1 . . i1 .\n6 LocalAddr 0 n0_0 2_1 p16 a\n"                             \
              "14 LocalAddr 0 n1_0 2_1 p16 a\n15 CondSelect 0 . 6_14_5 p16 .\n"                    \
              "7 OffPtr 8 . " #base " p8 .\n8 Store 0 t8 " #base "_3_1 m0 b\n"                     \
              "9 Store 0 t8 7_4_8 m0 .\n" ahead CALL(11, 10) past                                  \
        "12 Load 0 . " #read "_110 i8 .\n13 Store 0 t8 3_12_110 m0 .\n" RETURN(13)

static void the_collector_follows_chosen_and_stored_addresses(void **state) {
    (void)state;
    static const char *const cases[] = {
        SCANNED(15, "10 Copy 0 . 9 m0 .\n", "", 7),
        SCANNED(6, "10 Store 0 t8 14_7_9 m0 b\n", "16 Load 0 . 14_110 p8 .\n", 16)};
    for (size_t i = 0; i < SP_COUNT_OF(cases); i++) {
        is_dead("var\tx\t16\t\t\nvar\ty\t16\t\t\n", cases[i], 8);
        is_seen("var\tx\t16\t\t0\nvar\ty\t16\t\t0\n", cases[i], 8, "collector");
    }
}

static void the_collector_sees_a_changed_store(void **state) {
    (void)state;
    static const char lines[] =
        SCANNED(6, "~10 Store 0 t8 6_3_9 m0 b\n?10 Store 0 t8 6_4_9 m0 b\n", "", 7);
    is_changed("var\tx\t16\t\t0\nvar\ty\t16\t\t\n", lines, SP_REFUTED, "collector");
}

static void a_variable_is_set_anew_after_its_vardef(void **state) {
    (void)state;
    static const char lines[] =
        ONE_BLOCK "6 LocalAddr 0 n0_0 2_1 p16 a\n7 Store 0 t8 6_3_1 m0 b\n" CALL(
            11, 7) "12 VarDef 0 n0_0 110 m0 .\n13 Store 0 t8 6_3_12 m0 b\n14 Load 0 . 6_13 p8 .\n"
                   "15 Store 0 t8 3_14_13 m0 b\n" RETURN(15);
    is_dead("var\tx\t16\t\t0\n", lines, 7);
    is_seen("var\tx\t16\t\t0\n", lines, 13, "");
}

static void what_is_kept_alive_stays_so(void **state) {
    (void)state;
    static const char lines[] = ONE_BLOCK
        "6 LocalAddr 0 n0_0 2_1 p8 a\n7 Store 0 t8 6_3_1 m0 b\n8 Load 0 . 6_7 p8 .\n" CALL(
            11, 7) "12 KeepAlive 0 . 8_110 m0 .\n13 Store 0 t8 6_4_12 m0 .\n" RETURN(13);
    is_dead(plain, lines, 13);
    is_seen(plain, lines, 12, "KeepAlive");
    is_seen(plain, lines, 7, "KeepAlive");
    is_seen(plain,
            ONE_BLOCK
            "5 VarLive 0 n0_0 1 m0 r\n" CALL(11, 5) "12 VarLive 0 n0_0 110 m0 r\n" RETURN(12),
            12, "VarLive");
}

// A register holds anything above its value's width.
static void a_narrow_value_is_not_extended_by_its_use(void **state) {
    (void)state;
    is_changed(NULL,
               ONE_BLOCK "5 ArgIntReg 1 . . i2 .\n6 ZeroExt16to32 0 . 5 i4 .\n"
                         "7 ZeroExt16to64 0 . 5 i8 .\n-8 Store 0 t4 3_6_1 m0 .\n"
                         "+8 Store 0 t4 3_7_1 m0 .\n?8 Store 0 t4 3_5_1 m0 .\n" RETURN(8),
               SP_UNKNOWN, "");
}

static void a_shift_may_not_claim_a_new_bound(void **state) {
    (void)state;
    is_changed(NULL,
               ONE_BLOCK "5 ArgIntReg 1 . . i8 .\n-6 Lsh64x64 1 . 4_5 i8 .\n"
                         "+6 Lsh64x64 0 . 4_5 i8 .\n?6 Lsh64x64 1 . 4_5 i8 .\n"
                         "~7 Lsh64x64 0 . 5_5 i8 .\n?7 Lsh64x64 1 . 5_5 i8 .\n"
                         "8 Xor64 0 . 6_7 i8 .\n9 Store 0 t8 3_8_1 m0 .\n" RETURN(9),
               SP_UNKNOWN, "");
}

#define JOINED_ZEROS                                                                               \
    ONE_BLOCK                                                                                      \
    "5 Const64 0 . . i8 .\n6 OffPtr 8 . 3 p8 .\n-7 Store 0 t8 3_5_1 m0 b\n"                        \
    "-8 Store 0 t8 6_5_7 m0 .\n+8 Zero 16 t16 3_1 m0 b\n?8 Zero 16 t16 3_1 m0 .\n" RETURN(8)

static void a_pointer_keeps_its_write_barrier(void **state) {
    (void)state;
    is_changed(NULL, JOINED_ZEROS, SP_UNKNOWN, "barrier");
}

static void a_strict_machine_needs_alignment(void **state) {
    (void)state;
    expect((example){NULL, JOINED_ZEROS, .arch = "s390x"}, SP_PROVED, "");
    expect((example){NULL, JOINED_ZEROS, .arch = "mips64"}, SP_UNKNOWN, "aligned");
}

static void a_move_may_overlap_only_as_the_machine_allows(void **state) {
    (void)state;
    static const char lines[] = ONE_BLOCK "5 ArgIntReg 1 . . p32 .\n6 LocalAddr 0 n0_0 2_1 p32 a\n"
                                          "-7 Move 32 t32 6_5_1 m0 .\n-8 Move 32 t32 3_6_7 m0 .\n"
                                          "+8 Move 32 t32 3_5_1 m0 .\n" RETURN(8);
    expect((example){"var\tx\t32\t\t\n", lines, .arch = "arm64"}, SP_PROVED, "");
    expect((example){"var\tx\t32\t\t\n", lines, .arch = "amd64"}, SP_REFUTED, "overlap");
}

static void a_broken_chain_is_unknown(void **state) {
    (void)state;
    expect((example){NULL, .lines = ONE_BLOCK "-10 Store 0 t8 3_4_1 m0 .\n" RETURN(10)}, SP_UNKNOWN,
           "invalid");
    expect((example){plain, .lines = TWO_STORES(3, "+11 StaticCall 0 gf 1 (m0 c\n", 10)},
           SP_UNKNOWN, "not the live one");
}

// Under the sanitizers: whatever a damaged cache holds is refused, or imported without harm.
static void damaged_dumps_do_no_harm(void **state) {
    (void)state;
    char *text = dump_of(&(example){NULL, .lines = WIDENED("p1", PANICS)});
    size_t size = strlen(text), refused = 0;
    for (size_t at = 0; at < size; at++) {
        sp_arena arena = {0};
        char kept = text[at];
        if (at % 16 == 0)
            assert_null(read_dump(&arena, text, at));
        text[at] = "139\t\n x"[at % 7];
        sp_go_pair *pair = read_dump(&arena, text, size);
        refused += !pair;
        if (pair)
            sp_module_free(sp_go_import_pair(&arena, pair).module);
        text[at] = kept;
        sp_arena_free(&arena);
    }
    assert_in_range(refused, size / 4, size - 1);
    free(text);
}

static void rewrites(const char *lines, sp_verdict right, sp_verdict wrong) {
    expect((example){NULL, lines, .pass = "opt"}, right, "");
    expect((example){NULL, lines, .wrong = true, .pass = "opt"}, wrong, "");
}

static void a_string_is_stored_as_its_two_words(void **state) {
    (void)state;
    rewrites(ONE_BLOCK "5 ArgIntReg 1 . . p1 .\n6 StringMake 0 . 5_4 a16@0p0@8i8; .\n"
                       "7 OffPtr 8 . 3 p8 .\n-11 Store 0 t16 3_6_1 m0 b\n"
                       "+10 Store 0 t8 3_5_1 m0 b\n+11 Store 0 t8 7_4_10 m0 .\n"
                       "?10 Store 0 t8 7_5_1 m0 b\n?11 Store 0 t8 3_4_10 m0 .\n" RETURN(11),
             SP_PROVED, SP_REFUTED);
}

#define FORWARDED(own, other)                                                                      \
    ONE_BLOCK "5 ArgIntReg 1 . . " own " .\n6 ArgIntReg 2 . . " other " .\n7 Const64 0 . . i8 .\n" \
              "10 Store 0 t8 5_4_1 m0 .\n11 Store 0 t8 6_7_10 m0 .\n"                              \
              "-12 Load 0 . 5_11 i8 .\n+12 Copy 0 . 4 i8 .\n?12 Copy 0 . 7 i8 .\n"                 \
              "99 MakeResult 0 . 12_11 (i8m0 .\n"

static void only_types_keep_pointers_apart_from_numbers(void **state) {
    (void)state;
    rewrites(FORWARDED("p8S", "p8P"), SP_PROVED, SP_REFUTED);
    rewrites(FORWARDED("p8S", "p8S"), SP_REFUTED, SP_REFUTED);
    rewrites(FORWARDED("p8", "p8P"), SP_REFUTED, SP_REFUTED);
}

#define FOLDED(traits)                                                                             \
    ONE_BLOCK "5 SB 0 . . i8 .\n6 Addr 0 gtable 5 p8 " traits "\n"                                 \
              "-12 Load 0 . 6_1 i8 .\n+12 Copy 0 . 4 i8 .\n99 MakeResult 0 . 12_1 (i8m0 .\n"

static void what_a_symbol_holds_may_be_known(void **state) {
    (void)state;
    expect((example){NULL, FOLDED("ao"), .pass = "opt"}, SP_UNKNOWN, "what the compiler knows");
    expect((example){NULL, FOLDED("a"), .pass = "opt"}, SP_REFUTED, "");
    expect((example){NULL, FOLDED("a"), .pass = "prove"}, SP_UNKNOWN, "this pass may know");
}

static void a_rule_may_not_drop_a_barrier(void **state) {
    (void)state;
    static const char lines[] = ONE_BLOCK "5 ArgIntReg 1 . . p1 .\n-10 Store 0 t8 3_5_1 m0 b\n"
                                          "-11 Copy 0 . 10 m0 .\n+11 Store 0 t8 3_5_1 m0 b\n"
                                          "?11 Store 0 t8 3_5_1 m0 .\n" RETURN(11);
    rewrites(lines, SP_PROVED, SP_UNKNOWN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_string_is_stored_as_its_two_words),
        cmocka_unit_test(only_types_keep_pointers_apart_from_numbers),
        cmocka_unit_test(what_a_symbol_holds_may_be_known),
        cmocka_unit_test(a_rule_may_not_drop_a_barrier),
        cmocka_unit_test(a_panic_shows_the_heap_and_results),
        cmocka_unit_test(deferred_functions_see_the_frame),
        cmocka_unit_test(a_parameters_slot_is_private_but_under_abi0),
        cmocka_unit_test(a_callee_reads_the_argument_area),
        cmocka_unit_test(the_collector_scans_live_variables),
        cmocka_unit_test(a_lost_vardef_keeps_a_variable_live_too_early),
        cmocka_unit_test(an_unknown_op_is_never_ignored),
        cmocka_unit_test(machine_ops_reach_their_variable),
        cmocka_unit_test(merged_stores_keep_the_byte_order),
        cmocka_unit_test(merged_loads_read_the_same_bytes),
        cmocka_unit_test(a_load_may_not_get_ahead_of_its_bounds_check),
        cmocka_unit_test(the_collector_follows_chosen_and_stored_addresses),
        cmocka_unit_test(the_collector_sees_a_changed_store),
        cmocka_unit_test(a_variable_is_set_anew_after_its_vardef),
        cmocka_unit_test(what_is_kept_alive_stays_so),
        cmocka_unit_test(a_narrow_value_is_not_extended_by_its_use),
        cmocka_unit_test(a_shift_may_not_claim_a_new_bound),
        cmocka_unit_test(a_pointer_keeps_its_write_barrier),
        cmocka_unit_test(a_strict_machine_needs_alignment),
        cmocka_unit_test(a_move_may_overlap_only_as_the_machine_allows),
        cmocka_unit_test(a_broken_chain_is_unknown),
        cmocka_unit_test(damaged_dumps_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
