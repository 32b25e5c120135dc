// For each of LLVM's memory passes, on programs that are made for it: how often it changes a load
// or a store, and where the time of a campaign goes.
//
//   llvm_passes [PROGRAMS [PASSES]]
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/target/lineups.h"
#include "tests/support/llvm_reach.h"

static void print_times(const char *name, const llvm_reach *r) {
    double ours = r->seconds[GENERATING] + r->seconds[RUNNING];
    double theirs = r->seconds[PARSING] + r->seconds[OPTIMIZING], each = 1e6 / r->programs;
    printf("%-28s %5.1f%% %6.1f%%", name, 100.0 * r->changed / r->programs,
           100.0 * r->defined / (r->run ? r->run : 1));
    for (int stage = 0; stage < STAGES; stage++)
        printf(" %8.0f", r->seconds[stage] * each);
    printf(" %6.2f %6.2f\n", ours / theirs,
           (ours + r->seconds[WRITING] + r->seconds[IMPORTING]) / theirs);
}

int main(int argc, char **argv) {
    sp_error error;
    if (!sp_llvm_available(&error)) {
        puts("skipped: no LLVM");
        return 0;
    }
    uint32_t programs = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 320;
    puts(
        "Shares of the programs whose accesses change, and of the changed that some run finds "
        "defined.\n"
        "Then microseconds a program. A is generating and running over LLVM's parsing and passes;\n"
        "B counts writing and importing as ours too.\n");
    printf("%-28s %6s %7s %8s %8s %8s %8s %8s %8s %6s %6s\n", "pass", "change", "defined",
           "generate", "write", "parse", "passes", "import", "run", "A", "B");
    llvm_reach alone = {0}, drawn = {0};
    for (uint32_t number = 1; number <= sp_llvm_memory_lineups.pass_count; number++) {
        sp_lineup lineup = sp_llvm_memory_lineups.numbered(number, SP_LLVM_NEWEST);
        if (argc > 2 && !sp_names_pass(argv[2], lineup.aim))
            continue;
        llvm_reach reach = {0};
        measure_llvm_reach(&lineup, 1, programs, &reach);
        print_times(lineup.aim, &reach);
        add_llvm_reach(&alone, &reach);
    }
    print_times("all of them", &alone);
    for (uint64_t turn = 0; argc <= 2 && turn < programs / 4; turn++) {
        sp_lineup lineup = sp_llvm_memory_lineups.numbered(sp_hash_mix(1, turn), SP_LLVM_NEWEST);
        measure_llvm_reach(&lineup, turn, LLVM_REACH_GROUP, &drawn);
    }
    if (drawn.programs)
        print_times("llvm:memory", &drawn);
    return 0;
}
