// `run` on machine code: the direct interpreter, and the replay of a counterexample.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/machine/tools.h"
#include "core/base/format.h"
#include "core/base/plain.h"

enum { REPLAYED_STEPS = 1 << 21 };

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

static bool read_input(sp_arena *arena, sp_words words, sp_mach_input *input, sp_error *error) {
    sp_reg next = 0;
    for (uint32_t i = 0; i < words.count; i++)
        if (!read_argument(arena, words.at[i], &next, input))
            return sp_fail(error, NULL, 0,
                           "argument %u: `%s` is not a number, REGISTER=NUMBER or ADDRESS=BYTES",
                           i + 1, words.at[i]);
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

static void print_run(FILE *out, const sp_mach_state *state, json_t *run) {
    const char *key;
    size_t index;
    json_t *value;
    fprintf(out, "%s at line %u, after %" PRIu64 " steps%s%s\n", sp_json_member(run, "end"),
            state->at->line, state->steps, state->why ? ": " : "", state->why ? state->why : "");
    json_object_foreach(json_object_get(run, "registers"), key, value) {
        fprintf(out, "  %s = %s\n", key, json_string_value(value));
    }
    json_array_foreach(json_object_get(run, "calls"), index, value) {
        sp_print_plain(out, sp_format(state->arena, "  called @%s\n", json_string_value(value)));
    }
    json_object_foreach(json_object_get(run, "writes"), key, value) {
        fprintf(out, "  %s holds %s\n", key, json_string_value(value));
    }
}

json_t *sp_machine_interpret(sp_program *program, const sp_interpreting *how, sp_error *error) {
    const sp_mach_func *func = sp_mach_func_named(program->mach, how->function);
    sp_mach_input input =
        how->seed ? sp_draw_mach_input(sp_pointer_regs(func), how->seed) : (sp_mach_input){0};
    sp_arena arena = {0};
    json_t *run = NULL;
    if (read_input(&arena, how->arguments, &input, error)) {
        sp_mach_state state = sp_mach_start(&arena, func, &input, how->steps);
        state.trace = how->trace;
        run = run_json(&state, sp_mach_finish(&state));
        if (how->out)
            print_run(how->out, &state, run);
    }
    sp_arena_free(&arena);
    return run;
}

// The SSA interpreter takes no machine input, so a fault of `lower` is looked for again.
static sp_mach_difference *replay_lowering(sp_arena *arena, const sp_replaying *how,
                                           const sp_stage_step *pair) {
    sp_mach_checker checker = {0};
    sp_mach_difference *difference =
        sp_check_lowering(&checker, pair->before.ssa, pair->after.code, how->check).difference;
    sp_mach_checker_close(&checker);
    if (difference && how->trace) {
        sp_mach_state state =
            sp_mach_start(arena, pair->after.code, &difference->input, REPLAYED_STEPS);
        state.trace = how->trace;
        fputs("after:\n", how->trace);
        sp_mach_finish(&state);
    }
    return difference;
}

// It frees the difference, which may be NULL.
static json_t *replay_json(sp_mach_difference *found) {
    if (!found)
        return json_pack("{ss}", "reason", "the runs agree, or before is undefined");
    char *text = sp_mach_difference_text(found);
    json_t *json = json_pack("{so so so}", "reason", sp_json_text(found->summary), "counterexample",
                             sp_mach_difference_json(found), "text", sp_json_text(text));
    free(text);
    sp_mach_difference_free(found);
    return json;
}

json_t *sp_machine_replay(const sp_replaying *how, sp_error *error) {
    bool reversed = json_is_true(json_object_get(how->facts, "reversed"));
    sp_arena arena = {0};
    sp_stage_step pair;
    sp_mach_input input;
    json_t *json = NULL;
    if (sp_pair_with_machine(&how->pair, &pair, error) &&
        sp_mach_input_from_json(&arena, json_object_get(how->facts, "counterexample"), how->file,
                                &input, error)) {
        const sp_mach_func *sides[] = {pair.before.code, pair.after.code};
        json = replay_json(pair.before.ssa ? replay_lowering(&arena, how, &pair)
                                           : sp_mach_replay(sides[reversed], sides[!reversed],
                                                            &input, how->trace));
    }
    sp_arena_free(&arena);
    return json;
}
