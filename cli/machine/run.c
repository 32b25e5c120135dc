// `storeproof run` on machine code: the direct interpreter, and the replay of a counterexample.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/system/disk.h"
#include "cli/findings/replay.h"
#include "cli/machine/machine.h"
#include "core/base/format.h"

enum { DEFAULT_STEPS = 1 << 21 };

static bool read_bytes(sp_arena *arena, const char *text, uint64_t address, sp_mach_input *input) {
    for (; text[0] && text[1]; text += 2) {
        uint64_t byte;
        if (!sp_read_word((char[]){'0', 'x', text[0], text[1]}, 4, &byte))
            return false;
        SP_PUSH(arena, input->bytes, (sp_mach_byte){address++, (uint8_t)byte});
    }
    return !*text;
}

// VALUE, which goes to the next register from r0 on; REGISTER=VALUE; or ADDRESS=BYTES.
static bool read_argument(sp_arena *arena, const char *text, sp_reg *next, sp_mach_input *input) {
    const char *equals = strchr(text, '=');
    size_t length = equals ? (size_t)(equals - text) : 0;
    sp_reg reg = equals ? sp_reg_named(text, length) : *next < SP_INT_REGS ? (*next)++ : SP_NO_REG;
    const char *value = equals ? equals + 1 : text;
    uint64_t address;
    if (reg != SP_NO_REG)
        return sp_read_word(value, strlen(value), &input->regs[reg]);
    return equals && sp_read_word(text, length, &address) && address < SP_ADDRESS_LIMIT &&
           read_bytes(arena, value, address, input);
}

static bool read_input(sp_arena *arena, const sp_options *options, const sp_mach_func *func,
                       sp_mach_input *input, sp_error *error) {
    uint64_t seed = 0;
    sp_reg next = 0;
    if (!sp_option_number(options, "seed", 0, UINT64_MAX, &seed, error))
        return false;
    *input = seed ? sp_draw_mach_input(sp_pointer_regs(func), seed) : (sp_mach_input){0};
    for (uint32_t i = 1; i < options->operands.count; i++)
        if (!read_argument(arena, options->operands.at[i], &next, input))
            return sp_fail(error, NULL, 0,
                           "argument %u: `%s` is not a number, REGISTER=NUMBER or ADDRESS=BYTES", i,
                           options->operands.at[i]);
    return true;
}

static int by_address(const void *left, const void *right) {
    const sp_page *a = *(const sp_page *const *)left, *b = *(const sp_page *const *)right;
    return (a->address > b->address) - (a->address < b->address);
}

// Each run of written bytes, by where it starts. The private slots are no one else's to see.
static json_t *writes_json(sp_mach_state *state) {
    json_t *writes = json_object();
    if (state->pages.count)
        qsort((void *)state->pages.at, state->pages.count, sizeof *state->pages.at, by_address);
    for (uint32_t i = 0; i < state->pages.count; i++) {
        const sp_page *page = state->pages.at[i];
        for (uint32_t first = 0; first < SP_PAGE_BYTES && page->address < SP_PRIVATE_FRAME;
             first++) {
            char text[2 * SP_PAGE_BYTES + 1];
            uint32_t length = 0;
            for (; first + length < SP_PAGE_BYTES && page->written >> (first + length) & 1;
                 length++)
                snprintf(text + 2 * length, 3, "%02x", page->bytes[first + length]);
            if (length)
                json_object_set_new(
                    writes, sp_address_words(state->arena, state->func, page->address + first),
                    json_string(text));
            first += length;
        }
    }
    return writes;
}

static json_t *run_json(sp_mach_state *state, sp_mach_stop stop) {
    json_t *registers = json_object(), *result = json_array(), *calls = json_array();
    for (sp_regs left = stop == SP_AT_RETURN ? state->at->listed : 0; left; left &= left - 1) {
        json_t *value = json_sprintf("0x%" PRIx64, state->regs[sp_first_reg(left)]);
        json_object_set(registers, sp_reg_name(sp_first_reg(left)).text, value);
        json_array_append_new(result, value);
    }
    for (uint32_t i = 0; i < state->calls.count; i++)
        json_array_append_new(calls, sp_json_text(state->calls.at[i].instr->symbol));
    return json_pack("{so ss ss* sI sI so so so so}", "function", sp_json_text(state->func->name),
                     "end",
                     stop == SP_AT_RETURN  ? "returned"
                     : stop == SP_AT_LIMIT ? "too long"
                                           : "undefined",
                     "reason", state->why, "line", (json_int_t)state->at->line, "steps",
                     (json_int_t)state->steps, "result", result, "registers", registers, "calls",
                     calls, "writes", writes_json(state));
}

static void print_run(const sp_mach_state *state, json_t *run) {
    const char *key;
    size_t index;
    json_t *value;
    printf("%s at line %u, after %" PRIu64 " steps%s%s\n", sp_json_member(run, "end"),
           state->at->line, state->steps, state->why ? ": " : "", state->why ? state->why : "");
    json_object_foreach(json_object_get(run, "registers"), key, value) {
        printf("  %s = %s\n", key, json_string_value(value));
    }
    json_array_foreach(json_object_get(run, "calls"), index, value) {
        sp_print_plain(stdout, sp_format(state->arena, "  called @%s\n", json_string_value(value)));
    }
    json_object_foreach(json_object_get(run, "writes"), key, value) {
        printf("  %s holds %s\n", key, json_string_value(value));
    }
}

static const sp_mach_func *choose_func(const sp_program *program, const char *name,
                                       sp_error *error) {
    const sp_mach_module *module = program->mach;
    const sp_mach_func *func = !name && module->funcs.count == 1
                                   ? module->funcs.at[0]
                                   : sp_mach_func_named(module, name ? name : "main");
    if (!func && name)
        sp_fail(error, program->file, 0, "there is no function @%s", name);
    else if (!func)
        sp_fail(error, program->file, 0, "it has %u functions: choose one with --function",
                module->funcs.count);
    return func;
}

static sp_exit interpret(const sp_options *options, sp_mach_state state) {
    state.trace = !sp_option_text(options, "trace") ? NULL : options->json ? stderr : stdout;
    sp_mach_stop stop = sp_mach_finish(&state);
    json_t *run = run_json(&state, stop);
    if (options->json)
        sp_print_json(stdout, run);
    else
        print_run(&state, run);
    json_decref(run);
    return stop == SP_AT_RETURN  ? SP_EXIT_OK
           : stop == SP_AT_LIMIT ? SP_EXIT_UNDECIDED
                                 : SP_EXIT_FOUND;
}

sp_exit sp_run_machine(const sp_options *options, sp_program *program) {
    sp_arena arena = {0};
    sp_error error;
    sp_mach_input input;
    uint64_t steps = DEFAULT_STEPS;
    const sp_mach_func *func = choose_func(program, options->function, &error);
    bool ready = func && read_input(&arena, options, func, &input, &error) &&
                 sp_option_number(options, "steps", 1, (uint64_t)1 << 31, &steps, &error);
    sp_exit status = ready ? interpret(options, sp_mach_start(&arena, func, &input, steps))
                           : sp_complain(&error);
    sp_arena_free(&arena);
    return status;
}

// The SSA interpreter takes no machine input, so a fault of `lower` is looked for again.
static sp_mach_difference *replay_lowering(sp_arena *arena, const sp_options *options,
                                           const sp_stage_step *pair, FILE *trace) {
    sp_mach_checker checker = {0};
    sp_mach_difference *difference =
        sp_check_lowering(&checker, pair->before.ssa, pair->after.code, &options->check).difference;
    sp_mach_checker_close(&checker);
    if (difference) {
        sp_mach_state state =
            sp_mach_start(arena, pair->after.code, &difference->input, DEFAULT_STEPS);
        state.trace = trace;
        fputs("after:\n", trace);
        sp_mach_finish(&state);
    }
    return difference;
}

static sp_exit report_replay(const sp_options *options, const char *name,
                             sp_mach_difference *found) {
    char *text = found ? sp_mach_difference_text(found) : NULL;
    json_t *line = json_pack("{so ss so so*}", "function", sp_json_text(name), "verdict",
                             sp_verdict_name(found ? SP_REFUTED : SP_UNKNOWN), "reason",
                             sp_json_text(found ? found->summary : "the runs do not differ"),
                             "counterexample", found ? sp_mach_difference_json(found) : NULL);
    if (options->json) {
        sp_print_json(stdout, line);
    } else {
        puts(found ? "refuted:" : "no difference: the runs agree, or before is undefined");
        sp_print_plain(stdout, text ? text : "");
    }
    json_decref(line);
    free(text);
    sp_mach_difference_free(found);
    return found ? SP_EXIT_FOUND : SP_EXIT_UNDECIDED;
}

sp_exit sp_replay_machine(const sp_options *options, const json_t *facts, const char *path,
                          const char *const files[2]) {
    const char *name = json_string_value(json_object_get(facts, "function"));
    bool reversed = json_is_true(json_object_get(facts, "reversed"));
    FILE *trace = options->json ? stderr : stdout;
    sp_arena arena = {0};
    sp_error error;
    sp_any_funcs funcs = {0};
    sp_stage_step pair;
    sp_mach_input input;
    sp_program *before = sp_load_any_program(files[0], &error);
    sp_program *after = before && files[1] ? sp_load_any_program(files[1], &error) : before;
    bool ready = after && sp_select_any_funcs(&arena, before, name, &funcs, &error);
    name = ready ? sp_any_name(funcs.at[0]) : "";
    const char *twin = ready ? sp_replayed_twin(&arena, files, name, &error) : NULL;
    ready = twin && sp_pair_with_machine(funcs.at[0], after, twin, &pair, &error) &&
            sp_mach_input_from_json(&arena, json_object_get(facts, "counterexample"), path, &input,
                                    &error);
    sp_exit status = ready ? SP_EXIT_OK : sp_complain(&error);
    if (ready) {
        const sp_mach_func *sides[] = {pair.before.code, pair.after.code};
        status = report_replay(
            options, name,
            pair.before.ssa ? replay_lowering(&arena, options, &pair, trace)
                            : sp_mach_replay(sides[reversed], sides[!reversed], &input, trace));
    }
    if (after != before)
        sp_program_free(after);
    sp_program_free(before);
    sp_arena_free(&arena);
    return status;
}
