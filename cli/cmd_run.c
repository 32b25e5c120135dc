// `storeproof run`: interprets one function on arguments from the command line, or with --replay
// hands over to findings/replay.c.
#include "cli/common/input.h"
#include "cli/common/output.h"
#include "cli/findings/replay.h"

enum { DEFAULT_STEPS = 1 << 21 };

static bool choose_function(sp_arena *arena, sp_program *program, const char **name,
                            sp_error *error) {
    sp_names names = {0};
    if (!sp_select_names(arena, program, *name, &names, error))
        return false;
    *name = names.count == 1 ? names.at[0] : "main";
    return sp_select_names(arena, program, *name, &(sp_names){0}, error) ||
           sp_fail(error, program->file, 0, "it has %u functions: choose one with --function",
                   names.count);
}

static json_t *interpret(sp_arena *arena, const sp_options *options, sp_program *program,
                         sp_error *error) {
    sp_interpreting how = {options->function,
                           {options->operands.at + 1, options->operands.count - 1, 0},
                           .steps = DEFAULT_STEPS,
                           .out = options->json ? NULL : stdout};
    if (sp_option_text(options, "trace"))
        how.trace = options->json ? stderr : stdout;
    bool ready = choose_function(arena, program, &how.function, error) &&
                 sp_option_number(options, "seed", 0, UINT64_MAX, &how.seed, error) &&
                 sp_option_number(options, "steps", 1, (uint64_t)1 << 31, &how.steps, error);
    return ready
               ? sp_tools_for(NULL, sp_program_extension(program))->interpret(program, &how, error)
               : NULL;
}

static sp_exit run(const sp_options *options) {
    const char *finding = sp_option_text(options, "replay");
    if (finding)
        return sp_replay_command(options, finding);
    if (!options->operands.count)
        return sp_refuse("run needs a FILE, or --replay FINDING");
    sp_arena arena = {0};
    sp_error error;
    sp_program *program = sp_load_any_program(options->operands.at[0], &error);
    json_t *outcome = program ? interpret(&arena, options, program, &error) : NULL;
    if (outcome && options->json)
        sp_print_json(stdout, outcome);
    const char *end = sp_json_member(outcome, "end");
    sp_exit status = !outcome                           ? sp_complain(&error)
                     : !strcmp(end, "undefined")        ? SP_EXIT_FOUND
                     : sp_lists("unsure,too long", end) ? SP_EXIT_UNDECIDED
                                                        : SP_EXIT_OK;
    json_decref(outcome);
    sp_program_free(program);
    sp_arena_free(&arena);
    return status;
}

static const sp_option own_options[] = {
    {"replay", "FINDING", "show a counterexample step by step", 0, 0},
    {"trace", NULL, "print each step", 0, 0},
    {"seed", "N", "decides what is not given (default 0: zeros, and idle callees)", 0, 0},
    {"steps", "N", "give up after this many steps (default 2097152)", 0, 0},
    {0},
};

const sp_command sp_command_run = {
    .name = "run",
    .summary = "interpret a function, or replay a counterexample",
    .usage = "FILE [ARG...]\n--replay FINDING\n--replay RESULT.json FILE [AFTER]",
    .details =
        "An ARG is a number, `poison`, `null` or a pointer, and for a vector or a struct one for\n"
        "each lane, with commas between. A pointer is NAME[+OFFSET][=BYTES]: those of one NAME\n"
        "share an object, which is as large as the run needs, and @NAME is a global. BYTES are\n"
        "hexadecimal, from offset 0. Put `--` ahead of the first negative number.\n"
        "For a .mach file, numbers go to r0 on, and an ARG may be REGISTER=N or ADDRESS=BYTES.\n\n"
        "FINDING is a finding's folder. RESULT.json holds what `check --json` printed for FILE.\n\n"
        "Exit status: 0 the run is defined; 1 it is undefined, or the replay shows its\n"
        "difference; 3 the run cannot go on, or the replay shows no difference.\n",
    .options = own_options,
    .common = SP_USES_LLVM | SP_USES_FUNCTION | SP_USES_JSON,
    .max_operands = UINT32_MAX,
    .run = run,
};
