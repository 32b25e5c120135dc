// usage: gcc_execution [COUNT [SEED [FLAG...]]]
//
// Holds the importer of GIMPLE and the interpreter against real execution. Generated C functions
// are compiled at -O0 and called on four inputs each. The same calls are then interpreted, on the
// GIMPLE that enters the pipeline of -O2 and on what each of several passes leaves. Every bit of
// the result and of memory that is not padding must be known and equal, and no run may be
// undefined.
//
// GCC miscompiles a few of the functions. Where the interpreter agrees with the optimized program
// instead, that is counted apart. One that a pass has made undefined differs, even if the machine
// code is right. STOREPROOF_GCC names another GCC, and the flags follow -O2.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/c/generate/generate.h"
#include "bridge/c/part.h"
#include "bridge/c/program.h"
#include "bridge/c/run.h"
#include "bridge/gcc/import.h"
#include "bridge/system/disk.h"
#include "core/base/format.h"
#include "core/base/words.h"
#include "tests/support/gimple.h"
#include "verify/concrete/concrete.h"

enum { BATCH = 100, INPUTS = 4, SECONDS = 120 };

// The first row is for the function as it enters. `release_ssa` changes nearly every one.
static const char *const stages[] = {
    "(at first)", "ccp", "esra",  "fre",  "dse", "release_ssa", "sra",    "cselim",       "pre",
    "sink",       "lim", "ldist", "vect", "slp", "ivopts",      "strlen", "store-merging"};
enum { STAGES = SP_COUNT_OF(stages) };

// From the best to the worst.
typedef enum outcome { AGREES, MISCOMPILED, SKIPPED, DIFFERS, OUTCOMES } outcome;

typedef struct bench {
    sp_gcc gcc;
    sp_c_compiler compiler;
    sp_runner *runner;
    uint64_t seed, bits;
    uint32_t counts[STAGES][OUTCOMES];
} bench;

typedef struct batch {
    sp_arena arena;
    uint32_t first;
    const char *parts[BATCH];
    sp_c_program program;
    json_t *plain, *optimized; // what each call printed; the second is made when it is needed
} batch;

// One version of one function.
typedef struct trial {
    bench *bench;
    sp_arena arena;
    sp_c_part part;
    const sp_func *func;
    const char *why; // it does not agree
} trial;

static json_t *execute(const bench *b, batch *all, bool is_plain) {
    sp_error error;
    const char *folder = sp_disk_temporary(&all->arena, "gcc-execution", &error);
    if (!folder)
        gimple_give_up("no folder", error.cause);
    const char *path = sp_format(&all->arena, "%s/program", folder);
    const char *text = sp_c_program_text(&all->arena, &all->program);
    sp_words argv = sp_c_command(&all->arena, &b->compiler,
                                 is_plain ? SP_WORDS("-o", path, "-O0") : SP_WORDS("-o", path));
    sp_child_result built = sp_child_run(
        &(sp_child){argv.at, .input = text, .input_size = strlen(text), .timeout = SECONDS});
    sp_child_result ran =
        sp_child_run(&(sp_child){(const char *[]){path, NULL}, .timeout = SECONDS});
    sp_disk_remove(folder);
    json_t *calls = json_array();
    for (char *rest = ran.output; rest;)
        json_array_append_new(calls, json_loads(strsep(&rest, "\n"), 0, NULL));
    free(built.output);
    free(ran.output);
    if (is_plain && json_array_size(calls) != (size_t)all->program.count * INPUTS)
        gimple_give_up("the program does not run to its end", built.errors);
    return calls;
}

static uint8_t byte_at(const json_t *bytes, size_t at) {
    const char *digits = json_string_value(bytes) + 2 * at;
    return (uint8_t)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
}

static uint64_t number_of(const json_t *text) {
    return strtoull(json_string_value(text), NULL, 16);
}

// A call's objects keep their order in the input.
static uint32_t object_index(json_t *call, const char *wanted) {
    uint32_t index = 0;
    json_t *objects = json_object_get(call, "before");
    for (void *it = json_object_iter(objects); strcmp(json_object_iter_key(it), wanted) != 0;
         it = json_object_iter_next(objects, it))
        index++;
    return index;
}

static sp_input input_of(trial *t, json_t *call) {
    sp_input input = {0};
    const char *name;
    json_t *bytes, *arguments = json_object_get(call, "arguments");
    json_object_foreach(json_object_get(call, "before"), name, bytes) {
        sp_input_object object = {sp_module_global(t->func->module, name) ? name : NULL,
                                  .size = json_string_length(bytes) / 2};
        for (uint32_t at = 0; at < object.size; at++)
            SP_PUSH(&t->arena, object.bytes,
                    (sp_piece){{.bits = byte_at(bytes, at)}, .offset = at, .size = 1});
        SP_PUSH(&t->arena, input.objects, object);
    }
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *given = json_array_get(arguments, i);
        sp_input_lane lane = {.bits = json_is_string(given) ? number_of(given) : 0};
        if (json_is_object(given))
            lane = (sp_input_lane){
                (uint64_t)json_integer_value(json_object_get(given, "offset")), SP_LANE_OBJECT,
                .index = object_index(call, json_string_value(json_object_get(given, "object")))};
        SP_PUSH(&t->arena, input.args, lane);
    }
    return input;
}

// By the generator's own layout. Reverse storage order counts bits from the top.
static void mark_values(uint8_t *mask, const sp_c_type *type, uint32_t offset, bool c) {
    for (uint32_t i = 0; i < type->count; i++)
        mark_values(mask, type->element, offset + i * type->element->size, c);
    for (uint32_t i = 0; i < type->members.count; i++) {
        const sp_c_member *it = &type->members.at[i];
        if (!it->name || (type->kind == SP_C_VARIANT && i != c))
            continue;
        if (!it->width)
            mark_values(mask, it->type, offset + it->offset / 8, c);
        for (uint32_t bit = it->offset; bit < it->offset + it->width; bit++)
            mask[offset + bit / 8] |= (uint8_t)(type->is_reversed ? 0x80 >> bit % 8 : 1 << bit % 8);
    }
    if (!type->count && !type->members.count)
        memset(mask + offset, 0xff, type->size);
}

// The bits of an object that are no padding. That of a pointer `p` is `at_p`.
static const uint8_t *value_bits(trial *t, const char *name, uint32_t size, bool c) {
    uint8_t *mask = SP_NEW_ARRAY(&t->arena, uint8_t, size);
    name += sp_starts_with(name, "at_") ? strlen("at_") : 0;
    for (uint32_t i = 0; i < t->part.declarations.count; i++) {
        const sp_c_declaration *it = &t->part.declarations.at[i];
        if ((it->role != SP_C_GLOBAL && it->role != SP_C_POINTER) || *it->name != *name)
            continue;
        const sp_c_type *unit = sp_c_pointee(it->type);
        for (uint32_t at = 0; at < size; at += unit->size)
            mark_values(mask, unit, at, c);
        return mask;
    }
    return memset(mask, 0xff, size);
}

static bool is_same(trial *t, sp_observed found, uint64_t expected, uint64_t mask,
                    const char *where) {
    t->bench->bits += (uint64_t)__builtin_popcountll(mask);
    bool is_known = !mask || (!found.poison && !(found.unknown & mask));
    if (is_known && !((found.bits ^ expected) & mask))
        return true;
    t->why = sp_format(&t->arena, "%s is %s, not %#lx", where,
                       is_known ? sp_format(&t->arena, "%#lx", (uint64_t)found.bits) : "not known",
                       expected);
    return false;
}

// It leaves a comparison of a subnormal number open, since a machine may take that for zero.
static bool compares_floats(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (op->op == SP_OP_OPAQUE && sp_starts_with(op->text, "fcmp"))
                return true;
    return false;
}

static outcome interpret(trial *t, json_t *call, bool c) {
    sp_runner *runner = t->bench->runner;
    sp_input input = input_of(t, call);
    sp_run run = sp_run_func(runner, t->func, &input, &(sp_run_options){0});
    t->why = run.why ? run.why : "it does not return";
    if (run.end != SP_RUN_RETURNED)
        return run.end == SP_RUN_UNSURE ? SKIPPED : DIFFERS;
    const json_t *result = json_object_get(call, "result");
    if (result && run.result->unknown && compares_floats(t->func)) {
        t->why = "the interpreter does not decide a comparison of floats";
        return SKIPPED;
    }
    if (result && !is_same(t, run.result[0], number_of(result), UINT64_MAX, "the result"))
        return DIFFERS;
    const char *name;
    json_t *bytes;
    json_object_foreach(json_object_get(call, "after"), name, bytes) {
        uint32_t size = (uint32_t)json_string_length(bytes) / 2, index = object_index(call, name);
        const uint8_t *mask = value_bits(t, name, size, c);
        for (uint32_t at = 0; at < size; at++)
            if (!is_same(t, sp_final_byte(runner, index, at), byte_at(bytes, at), mask[at],
                         sp_format(&t->arena, "%s+%u", name, at)))
                return DIFFERS;
    }
    return AGREES;
}

static outcome try_input(trial *t, batch *all, uint32_t part, uint32_t input) {
    size_t line = (size_t)part * INPUTS + input;
    outcome found = interpret(t, json_array_get(all->plain, line), input % 2);
    if (found != DIFFERS)
        return found;
    if (!all->optimized)
        all->optimized = execute(t->bench, all, false);
    const char *why = sp_format(&t->arena, "on input %u, %s", input, t->why);
    json_t *call = json_array_get(all->optimized, line);
    found = call && interpret(t, call, input % 2) == AGREES ? MISCOMPILED : DIFFERS;
    t->why = why;
    return found;
}

// Why it cannot be run, or NULL. The interpreter would make up what an unknown callee does.
static const char *obstacle_in(sp_arena *arena, const sp_func *func) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(op, block) {
            if (op->op == SP_OP_CALL && !(sp_call_effects(op)->flags & SP_FN_LIBRARY))
                return sp_format(arena, "the body of %s is not at hand",
                                 op->args[0]->global ? op->args[0]->global->name : "a callee");
            if (op->op == SP_OP_GLOBAL && op->global->unmodelled)
                return sp_format(arena, "the contents of %s are not at hand", op->global->name);
        }
    }
    return func->unsupported;
}

static void try_version(bench *b, batch *all, const sp_gcc_run *run, const sp_func *func,
                        uint32_t stage) {
    uint32_t part = sp_c_part_of(run->function);
    trial t = {b, .func = func};
    t.part = sp_c_read_part(&t.arena, all->parts[part]);
    const char *obstacle = obstacle_in(&t.arena, func), *why = obstacle;
    outcome worst = obstacle ? SKIPPED : AGREES;
    for (uint32_t input = 0; input < INPUTS && !obstacle; input++) {
        outcome found = try_input(&t, all, part, input);
        why = found > worst ? t.why : why;
        worst = found > worst ? found : worst;
    }
    static const char *const words[] = {"", "is miscompiled", "is skipped", "DIFFERS"};
    if (worst != AGREES)
        printf("function %u %s %s%s: %s\n", all->first + part, words[worst], stage ? "after " : "",
               stage ? run->instance : "at first", why);
    b->counts[stage][worst]++;
    sp_arena_free(&t.arena);
}

static void try_run(bench *b, batch *all, const sp_gcc_run *run, bool is_first) {
    sp_arena arena = {0};
    sp_gcc_import import = sp_gcc_import_pair(&arena, gimple_pair(&arena, run), run->position,
                                              (sp_gcc_reading){.facts = true, .bodies = true});
    if (is_first)
        try_version(b, all, run, import.before, 0);
    for (uint32_t stage = 1; stage < STAGES; stage++)
        if (!strcmp(run->pass, stages[stage]))
            try_version(b, all, run, import.after, stage);
    sp_module_free(import.module);
    sp_arena_free(&arena);
}

static void try_batch(bench *b, uint32_t first, uint32_t count) {
    batch all = {.first = first};
    all.program = (sp_c_program){all.parts, count, .inputs = INPUTS, .as_bytes = true};
    for (uint32_t i = 0; i < count; i++)
        all.parts[i] = sp_c_generate(&all.arena, b->seed, first + i);
    all.plain = execute(b, &all, true);
    // The functions and their callees, without the drivers.
    char *text = sp_strdup(&all.arena, sp_c_program_text(&all.arena, &all.program));
    *strstr(text, "#pragma GCC optimize") = '\0';
    sp_error error;
    FILE *file = sp_gcc_open_log(&error);
    if (!file)
        gimple_give_up("no log", error.cause);
    sp_child_result ran = sp_c_compile_as(&all.arena, &b->compiler,
                                          gimple_options(&all.arena, &b->gcc, file), "a.c", text);
    if (ran.end != SP_CHILD_EXITED || ran.code)
        printf("GCC stops in the functions from %u on:\n%.300s\n", first, ran.errors);
    sp_gcc_log log = sp_gcc_read_log(&all.arena, file);
    bool is_seen[BATCH] = {0};
    for (const sp_gcc_run *run = log.runs.at; run < log.runs.at + log.runs.count; run++) {
        uint32_t part = sp_c_part_of(run->function);
        if (*run->function != 'f' || strchr(run->function, '.') || part >= count)
            continue;
        try_run(b, &all, run, !is_seen[part]);
        is_seen[part] = true;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!is_seen[i])
            printf("function %u is skipped: no watched pass changes it\n", first + i);
    for (uint32_t i = 0; i < count; i++)
        b->counts[0][SKIPPED] += !is_seen[i];
    (void)fclose(file);
    json_decref(all.plain);
    json_decref(all.optimized);
    sp_arena_free(&all.arena);
}

static uint32_t print_counts(const bench *b) {
    uint32_t differing = 0;
    printf("GCC %s, %lu bits compared\n%-14s %8s %12s %8s %8s\n", b->gcc.version, b->bits,
           "GIMPLE after", "agree", "miscompiled", "skipped", "differ");
    for (uint32_t stage = 0; stage < STAGES; stage++) {
        const uint32_t *row = b->counts[stage];
        printf("%-14s %8u %12u %8u %8u\n", stages[stage], row[AGREES], row[MISCOMPILED],
               row[SKIPPED], row[DIFFERS]);
        differing += row[DIFFERS];
    }
    return differing;
}

int main(int count, char **arguments) {
    uint32_t wanted = count > 1 ? (uint32_t)strtoul(arguments[1], NULL, 10) : 2000;
    sp_arena arena = {0};
    const char *names = "";
    for (uint32_t stage = 1; stage < STAGES; stage++)
        names = sp_format(&arena, "%s,%s", names, stages[stage]);
    bench b = {gimple_compiler(&arena, (sp_gcc_passes){names, false}), .runner = sp_runner_new(),
               .seed = count > 2 ? strtoull(arguments[2], NULL, 10) : 1};
    sp_target_spec spec = {.opt = b.gcc.program,
                           .opt_args = (const char **)arguments + 3,
                           .opt_arg_count = count > 3 ? (uint32_t)count - 3 : 0};
    b.compiler = sp_c_compiler_for(&arena, &spec, "gcc");
    // One that is skipped is made up for. A file of one function is written otherwise.
    for (uint32_t done = 0, left; done < 2 * wanted; done += left) {
        uint32_t ran = done - b.counts[0][SKIPPED];
        if (ran >= wanted)
            break;
        left = wanted - ran > BATCH ? BATCH : wanted - ran < 2 ? 2 : wanted - ran;
        try_batch(&b, done, left);
    }
    bool failed = print_counts(&b) || b.counts[0][AGREES] + b.counts[0][MISCOMPILED] < wanted;
    sp_runner_free(b.runner);
    sp_arena_free(&arena);
    return failed;
}
