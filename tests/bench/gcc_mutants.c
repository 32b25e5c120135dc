// usage: gcc_mutants [COUNT [SECONDS]]
//
// Deletes a live store from the GIMPLE that a memory pass has left, in so many pairs (300), and
// judges each within the time (5 s). The pairs come in turn from each folder in PROJECTS, whose .c
// and .cpp files are compiled at -O2. It fails if one is proved. STOREPROOF_GCC names another GCC.
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/gcc/import.h"
#include "bridge/gcc/target/verdict.h"
#include "bridge/system/child.h"
#include "core/base/format.h"
#include "core/base/random.h"
#include "tests/support/gimple.h"
#include "tests/support/liveness.h"
#include "verify/concrete/counterexample.h"

enum { COMPILE_SECONDS = 600 };

typedef struct project {
    const char *name;
    sp_gcc_log log; // of the runs that are yet to be drawn
    uint32_t pairs, refuted, proved;
} project;

typedef struct bench {
    sp_random random;
    sp_checker *checker;
    double timeout, seconds;
} bench;

typedef SP_VEC(sp_gcc_node *) statements;

static project compile(sp_arena *arena, const sp_gcc *gcc, const char *folder) {
    sp_error error;
    FILE *log = sp_gcc_open_log(&error);
    if (!log)
        gimple_give_up("no log", error.cause);
    glob_t files = {0};
    glob(sp_format(arena, "%s/*.{c,cpp}", folder), GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        sp_words argv = {0}, options = gimple_options(arena, gcc, log);
        const char *words[] = {gcc->program, "-O2", "-fpermissive", "-o/dev/null",
                               files.gl_pathv[i]};
        for (size_t j = 0; j < SP_COUNT_OF(words) + options.count; j++)
            SP_PUSH(arena, argv,
                    j < SP_COUNT_OF(words) ? words[j] : options.at[j - SP_COUNT_OF(words)]);
        SP_PUSH(arena, argv, NULL);
        sp_child_result ran = sp_child_run(&(sp_child){argv.at, .timeout = COMPILE_SECONDS});
        if (ran.end != SP_CHILD_EXITED || ran.code)
            printf("left out, since it does not compile alone: %s\n", files.gl_pathv[i]);
        free(ran.output);
    }
    globfree(&files);
    return (project){basename(folder), .log = sp_gcc_read_log(arena, log)};
}

// After's assignments to memory. Each gets its place in the list, from 1, as its line, and any
// other statement 0. So an op tells which it came from.
static statements number_stores(sp_arena *arena, const sp_gcc_node *pair) {
    statements stores = {0};
    SP_GCC_EACH(block, sp_gcc_find(sp_gcc_nth(sp_gcc_nth(pair, 3), 1)->first, "block")) {
        SP_GCC_EACH(it, block->first) {
            if (!it->is_list || sp_gcc_is(it, "phi") || sp_gcc_is(it, "file"))
                continue;
            bool is_store = sp_gcc_is(it, "assign") && sp_gcc_is(sp_gcc_nth(it, 1), "ref");
            if (is_store)
                SP_PUSH(arena, stores, (sp_gcc_node *)it);
            ((sp_gcc_node *)it->first)->word = sp_format(arena, "%u", is_store ? stores.count : 0);
        }
    }
    return stores;
}

// The number of one of after's live stores, or 0. A callee whose summary limits what it reads does
// not count as a reader.
static uint32_t choose_store(bench *b, sp_arena *arena, const sp_gcc_node *pair) {
    sp_gcc_import import =
        sp_gcc_import_pair(arena, pair, (sp_position){0}, (sp_gcc_reading){.to_refute = true});
    liveness stores = liveness_of(import.after);
    uint32_t chosen = 0, seen = 0;
    SP_EACH_BLOCK(block, import.after)
        SP_EACH_VALUE(op, block)
            if (op->op == SP_OP_STORE && op->position.line && store_is_live(&stores, op) &&
                !sp_random_below(&b->random, ++seen))
                chosen = op->position.line;
    sp_arena_free(&stores.arena);
    sp_module_free(import.module);
    return chosen;
}

// An assignment of nothing takes its place.
static void delete_store(sp_arena *arena, sp_gcc_node *store) {
    store->first = sp_gcc_parse(arena, sp_strdup(arena, "(assign 0 none (const u8 0))"))->first;
}

static void try_run(bench *b, project *from, const sp_gcc_run *run) {
    sp_arena arena = {0};
    const sp_gcc_node *pair = gimple_pair(&arena, run);
    statements stores = number_stores(&arena, pair);
    uint32_t chosen = choose_store(b, &arena, pair);
    if (chosen) {
        delete_store(&arena, stores.at[chosen - 1]);
        sp_judged judged = sp_gcc_judge(
            &arena, pair, &(sp_step){run->function, run->pass, .position = run->position},
            &(sp_judging){&b->checker, .check = {.timeout = b->timeout}});
        const sp_result *result = &judged.result;
        bool is_proved = result->verdict == SP_PROVED || result->otherwise_proved;
        bool is_refuted =
            result->verdict == SP_REFUTED && result->counterexample->harm != SP_HARM_TOLERATED;
        from->pairs++;
        from->proved += is_proved;
        from->refuted += is_refuted;
        b->seconds += result->seconds;
        if (!is_refuted)
            printf("%s: %s after %s, without store %u: %s\n",
                   is_proved ? "PROVED" : sp_verdict_name(result->verdict), run->function,
                   run->instance, chosen, result->reason);
        (void)fflush(stdout);
        sp_judged_free(&judged);
    }
    sp_arena_free(&arena);
}

// Returns whether the project had another pair with a live store.
static bool try_next(bench *b, project *from) {
    uint32_t earlier = from->pairs;
    while (from->pairs == earlier && from->log.runs.count) {
        sp_gcc_run *drawn = &from->log.runs.at[sp_random_below(&b->random, from->log.runs.count)];
        try_run(b, from, drawn);
        *drawn = from->log.runs.at[--from->log.runs.count];
    }
    return from->pairs > earlier;
}

int main(int count, char **arguments) {
    const char *folders = getenv("PROJECTS");
    if (!folders) {
        puts("skipped: PROJECTS names no folder");
        return 0;
    }
    uint32_t wanted = count > 1 ? (uint32_t)strtoul(arguments[1], NULL, 10) : 300, done = 0;
    bench b = {{1}, .timeout = count > 2 ? strtod(arguments[2], NULL) : 5};
    sp_arena arena = {0};
    sp_gcc_passes passes;
    sp_gcc_choose_passes(&arena, NULL, &passes, &(sp_error){0});
    sp_gcc gcc = gimple_compiler(&arena, passes);
    SP_VEC(project) projects = {0};
    for (char *rest = sp_strdup(&arena, folders); rest;) {
        project made = compile(&arena, &gcc, strsep(&rest, " "));
        SP_PUSH(&arena, projects, made);
    }
    for (uint32_t turn = 0, idle = 0; done < wanted && idle < projects.count; turn++) {
        bool had_one = try_next(&b, &projects.at[turn % projects.count]);
        done += had_one;
        idle = had_one ? 0 : idle + 1;
    }
    uint32_t refuted = 0, proved = 0;
    for (const project *it = projects.at; it < projects.at + projects.count; it++) {
        printf("%s: %u of %u refuted\n", it->name, it->refuted, it->pairs);
        refuted += it->refuted;
        proved += it->proved;
    }
    printf("GCC %s: %u of %u refuted with a harm that is not tolerated, %u proved; %.0f s\n",
           gcc.version, refuted, done, proved, b.seconds);
    sp_checker_free(b.checker);
    sp_arena_free(&arena);
    return proved || done < wanted;
}
