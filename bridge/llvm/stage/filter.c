// The filter's output is compiled by `llc -O0`, and linked with a caller that is made from a
// counterexample. Only the one function is kept of it, so nothing else of the user's can run.
#include "bridge/llvm/stage/filter.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/export.h"
#include "bridge/llvm/stage/caller.h"
#include "bridge/system/child.h"
#include "bridge/system/path.h"
#include "bridge/system/shell.h"
#include "core/base/clock.h"
#include "core/base/words.h"
#include "results/counterexample.h"
#include "results/harm.h"
#include "verify/check.h"

enum {
    FILTER_SECONDS = 20,
    SOLVER_SECONDS = 2,
    RUNS = 1024,
    SEEDS_AN_ATTEMPT = 4,
    INPUT_ATTEMPTS = 4
};
static const double SEARCH_SECONDS = 0.25;

// At -O0 the back end leaves each access as it is, but does not say which are volatile.
static const char hook_volatile[] =
    "awk '/^  (store|%([^ ]*|\"[^\"]*\") = (load|atomicrmw|cmpxchg))( atomic| weak)? volatile / "
    "||\n"
    "         /^  (tail )?call void @llvm[.]mem.*i1 true[)]/ {\n"
    "            kind = /^  store/ ? 1 : /= load/ ? 0 : 2\n"
    "            hook = \"  call void @" SP_VOLATILE_HOOK "(i32 \" kind \")\"\n"
    "            $0 = kind == 1 ? $0 \"\\n\" hook : hook \"\\n\" $0\n"
    "        }\n"
    "        { print }\n"
    "        END { print \"declare void @" SP_VOLATILE_HOOK "(i32)\" }'";

// Nor does it put anything into a local whose life starts anew.
static const char hook_lives[] =
    "awk '$3 == \"alloca\" { t = $0; sub(/^[^=]*= alloca /, \"\", t); sub(/, align.*/, \"\", t); "
    "type[$1] = t }\n"
    "        { print }\n"
    "        /^  call void @llvm[.]lifetime[.]start/ && match($0, /%[^ )]*[)]/) {\n"
    "            name = substr($0, RSTART, RLENGTH - 1)\n"
    "            size = \"ptrtoint (ptr getelementptr (\" type[name] \", ptr null, i32 1) to "
    "i64)\"\n"
    "            print \"  call void @" SP_LIFE_HOOK "(ptr \" name \", i64 \" size \")\"\n"
    "        }\n"
    "        END { print \"declare void @" SP_LIFE_HOOK "(ptr, i64)\" }'";

// It drops a call that only reads and whose result is unused, even one that does not return.
static const char hook_calls[] = "sed '/^attributes/s/memory([^)]*)/memory(readwrite)/'";

const char *sp_llvm_tool(sp_arena *arena, const char *stem, const char *sibling,
                         const char *version) {
    unsigned long major = strtoul(version, NULL, 10);
    const char *real = sibling ? sp_find_program(arena, sibling) : NULL;
    const char *beside =
        real ? sp_format(arena, "%s/%s", dirname(sp_strdup(arena, real)), stem) : NULL;
    const char *numbered = major ? sp_format(arena, "%s-%lu", stem, major) : NULL;
    const char *found =
        SP_FIRST_PROGRAM(arena, numbered, beside, sp_format(arena, "%s-%d", stem, SP_LLVM_NEWEST));
    return found ? found : stem;
}

sp_filtered sp_run_filter(const sp_demo *demo, sp_words argv, const char *text, bool bodies_used) {
    sp_arena arena = {0};
    const char **ended = SP_NEW_ARRAY(&arena, const char *, argv.count + 1);
    memcpy((void *)ended, (const void *)argv.at, argv.count * sizeof *ended);
    sp_child_result ran = sp_child_run(
        &(sp_child){ended, .input = text, .input_size = strlen(text), .timeout = FILTER_SECONDS});
    const char *texts[] = {text, ran.output};
    const char *name = sp_json_member(demo->finding->facts, "function");
    sp_filtered made = {0};
    sp_error ignored;
    for (int side = 0; side < 2 && ran.end == SP_CHILD_EXITED && !ran.code; side++) {
        made.programs[side] = sp_program_read(side ? "after.ll" : "before.ll", texts[side],
                                              strlen(texts[side]), SP_LANGUAGE_LL, &ignored);
        if (!made.programs[side])
            break;
        const sp_module *module = sp_program_module(made.programs[side], bodies_used);
        name = !*name && module->funcs.count == 1 ? module->funcs.at[0]->name : name;
        made.funcs[side] = sp_module_func(module, name);
    }
    if (!made.funcs[0] || !made.funcs[1] || !sp_comparable(made.funcs[0], made.funcs[1], &ignored))
        made.funcs[0] = made.funcs[1] = NULL;
    free(ran.output);
    sp_arena_free(&arena);
    return made;
}

void sp_filtered_free(sp_filtered *filtered) {
    sp_program_free(filtered->programs[0]);
    sp_program_free(filtered->programs[1]);
    *filtered = (sp_filtered){0};
}

static sp_counterexample *replayed(sp_runner *runner, const sp_filtered *filtered,
                                   const json_t *counterexample, sp_harm harm) {
    sp_arena arena = {0};
    sp_input input;
    sp_counterexample *found =
        counterexample && sp_input_from_json(&arena, counterexample, NULL, &input, &(sp_error){0})
            ? sp_replay(runner, filtered->funcs[0], filtered->funcs[1], &input).counterexample
            : NULL;
    sp_arena_free(&arena);
    if (found && found->harm == harm)
        return found;
    sp_counterexample_free(found);
    return NULL;
}

// Any seed but 0 leaves its input rough, since a plain one is often right by chance.
sp_counterexample *sp_find_harm(const sp_demo *demo, sp_runner *runner, const sp_filtered *filtered,
                                sp_harm harm, uint64_t seed) {
    const json_t *stored = json_object_get(demo->finding->facts, "counterexample");
    sp_counterexample *found = seed ? NULL : replayed(runner, filtered, stored, harm);
    if (found)
        return found;
    sp_search_options options = {RUNS, sp_cpu_now() + SEARCH_SECONDS, seed, seed != 0,
                                 .ignored = SP_ALL_HARMS & ~(1U << harm)};
    return sp_search(runner, filtered->funcs[0], filtered->funcs[1], &options).counterexample;
}

static int ask_solver(void *context) {
    const sp_filtered *filtered = context;
    sp_result result = sp_check(sp_checker_new(), filtered->funcs[0], filtered->funcs[1],
                                &(sp_check_options){SOLVER_SECONDS, .no_vacuity_check = true});
    return !result.counterexample ||
           json_dumpf(sp_counterexample_json(result.counterexample), stdout, 0);
}

// For an input that runs do not hit on. It is asked in a child, since it may overrun its time.
static sp_counterexample *solve(sp_runner *runner, const sp_filtered *filtered) {
    sp_child_result said = sp_child_run(&(sp_child){
        .body = ask_solver, .context = (void *)filtered, .timeout = 2 * SOLVER_SECONDS});
    json_t *json = json_loads(said.output, 0, NULL);
    sp_counterexample *found = replayed(runner, filtered, json, SP_HARM_VALUE);
    json_decref(json);
    free(said.output);
    return found;
}

const char *sp_with_layout(sp_arena *arena, const char *text, const char *layout) {
    const char *line = sp_format(arena, "target datalayout = \"%s\"", layout);
    char *made = sp_alloc(arena, strlen(text) + strlen(line) + 2, 1), *end = made;
    for (const char *next; *text; text = next) {
        next = strchrnul(text, '\n');
        const char *words = text + strspn(text, " \t");
        bool is_target = sp_starts_with(words, "target ");
        if (line && (is_target || *words == ';' || words == next)) {
            end = stpcpy(end, line);
            line = NULL;
        } else if (line && !sp_starts_with(words, "source_filename")) {
            end = stpcpy(stpcpy(end, line), "\n");
            line = NULL;
        }
        end = mempcpy(end, is_target ? next : text, is_target ? 0 : (size_t)(next - text));
        if (*next)
            *end++ = *next++;
    }
    return made;
}

static bool is_native(const sp_module *module) {
    return module->pointer_bits == 64 && !module->big_endian;
}

// Few faults need the byte order or the pointers that they were found with.
static const char *for_this_machine(sp_arena *arena, const char *text) {
    const char *made =
        sp_with_layout(arena, text, "e-p:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128");
    // Some passes do nothing without a triple.
    return strstr(text, "target triple")
               ? sp_format(arena, "target triple = \"x86_64-unknown-linux-gnu\"\n%s", made)
               : made;
}

const char *sp_extraction(sp_demo *demo, const char *function, const char *from, const char *to) {
    sp_arena *arena = &demo->arena;
    return sp_format(arena, "\"$EXTRACT\" --keep-const-init %s -S <%s >%s",
                     sp_shell_word(arena, sp_format(arena, "--func=%s", function)), from, to);
}

static void add_link(sp_demo *demo, const sp_caller *caller, const char *function,
                     const char *opt) {
    static const char llc[] =
        "\"$LLC\" -O0 -mtriple=\"$(\"$CC\" -dumpmachine)\" -relocation-model=pic -filetype=obj";
    sp_arena *arena = &demo->arena;
    const char *version = sp_json_member(demo->finding->facts, "version");
    // Before LLVM 15 it takes a flag to read the glue.
    version = strtoul(version, NULL, 10) < SP_LLVM_OLDEST ? "" : version;
    opt = *version ? opt : NULL;
    sp_demo_tool(demo, "EXTRACT", sp_llvm_tool(arena, "llvm-extract", opt, version));
    sp_demo_tool(demo, "LLC", sp_llvm_tool(arena, "llc", opt, version));
    sp_demo_tool(demo, "CC", "cc");
    if (caller->glue)
        sp_demo_file(demo, "glue.ll", caller->glue);
    sp_demo_file(demo, "caller.c", caller->text);
    demo->expected = caller->expected;
    const char *hooks[] = {caller->hooks_volatile ? hook_volatile : NULL,
                           caller->hooks_lives ? hook_lives : NULL,
                           caller->keeps_calls ? hook_calls : NULL};
    const char *link = sp_extraction(demo, function, "after.ll", "alone.ll");
    for (size_t i = 0; i < SP_COUNT_OF(hooks); i++)
        if (hooks[i])
            link =
                sp_format(arena, "%s &&\n    %s <alone.ll >hooked.ll &&\n    mv hooked.ll alone.ll",
                          link, hooks[i]);
    if (caller->hooks_lives)
        demo->remark = sp_format(arena, "%s%sIt fills a local with junk where its life starts.",
                                 demo->remark ? demo->remark : "", demo->remark ? " " : "");
    demo->link = sp_format(
        arena,
        "%s &&\n    %s -o code.o alone.ll &&\n    %s\"$CC\" -w -o program caller.c code.o%s -lm%s",
        link, llc, caller->glue ? sp_format(arena, "%s -o glue.o glue.ll &&\n    ", llc) : "",
        caller->glue ? " glue.o" : "", caller->needs_cxx_library ? " -lstdc++" : "");
}

static sp_caller caller_for(sp_demo *demo, const sp_filtered *filtered) {
    sp_runner *runner = sp_runner_new();
    sp_caller caller = {.obstacle = "the stock compiler shows no wrong value on this machine"};
    bool is_found = true;
    for (uint32_t i = 0; caller.obstacle && is_found && i < SEEDS_AN_ATTEMPT; i++) {
        sp_counterexample *found = sp_find_harm(demo, runner, filtered, SP_HARM_VALUE,
                                                (uint64_t)demo->attempt * SEEDS_AN_ATTEMPT + i);
        if (!found && !demo->attempt && !i)
            found = solve(runner, filtered);
        is_found = found;
        if (found) {
            sp_scene scene = sp_scene_of_difference(&demo->arena, runner, filtered->funcs[0],
                                                    filtered->funcs[1], &found->input);
            caller = sp_write_caller(&demo->arena, &scene, NULL);
        }
        sp_counterexample_free(found);
    }
    demo->can_retry = is_found && demo->attempt + 1 < INPUT_ATTEMPTS;
    sp_runner_free(runner);
    return caller;
}

static bool needs_this_machine(const sp_demo *demo) {
    const char *text = demo->finding->texts[SP_FILE_BEFORE];
    sp_program *program =
        sp_program_read("before.ll", text, strlen(text), SP_LANGUAGE_LL, &(sp_error){0});
    bool needs = program && !is_native(sp_program_module(program, false));
    sp_program_free(program);
    return needs;
}

void sp_stage_filter(sp_demo *demo, sp_words argv, const char *opt, bool bodies_used) {
    sp_arena *arena = &demo->arena;
    const json_t *facts = demo->finding->facts;
    if (!strcmp(sp_json_member(facts, "kind"), sp_fault_name(SP_INVALID)) && !opt) {
        sp_demo_tool(demo, "OPT", sp_llvm_tool(arena, "opt", NULL, ""));
        demo->verify = "\"$OPT\" -passes=verify -disable-output after.ll";
    }
    if (!sp_demo_is_miscompile(demo) || demo->only_words)
        return;
    if (sp_finding_harm(facts) != SP_HARM_VALUE || json_object_get(facts, "reversed")) {
        demo->obstacle = "no wrong value comes of it in a run of one thread";
        return;
    }
    if (needs_this_machine(demo)) {
        demo->input = for_this_machine(arena, demo->finding->texts[SP_FILE_BEFORE]);
        demo->remark =
            "It gives the input a little-endian data layout with 64-bit pointers, to run it.";
    }
    sp_filtered filtered = sp_run_filter(
        demo, argv, demo->input ? demo->input : demo->finding->texts[SP_FILE_BEFORE], bodies_used);
    sp_caller caller =
        filtered.funcs[0]
            ? caller_for(demo, &filtered)
            : (sp_caller){.obstacle = "the stock compiler is missing, or fails on it"};
    demo->obstacle = sp_strdup(arena, caller.obstacle);
    if (!caller.obstacle)
        add_link(demo, &caller, filtered.funcs[0]->name, opt);
    sp_filtered_free(&filtered);
}
