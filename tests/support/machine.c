#include "tests/support/machine.h"

#include <stdlib.h>

#include "bridge/machine/generate.h"
#include "core/ir/edit.h"
#include "core/ir/validate.h"
#include "fuzz/triage/step_faults.h"
#include "verify/machine/lift.h"

enum { MOST_STEPS = 5000, RUNS_AGAINST_A_PROOF = 24 };

// Eight bytes of a page as they were at first, as a load sees them.
static uint64_t initial_word(sp_mach_state *state, uint64_t address) {
    const uint8_t *bytes = sp_mach_page(state, address)->initial + address % SP_PAGE_BYTES;
    uint64_t word = 0;
    for (uint32_t i = 0; i < 8; i++)
        word = word << 8 | bytes[state->func->big_endian ? i : 7 - i];
    return word;
}

static void add_objects(sp_mach_state *state, const sp_module *module, sp_input *input) {
    sp_input_object memory = {.address = 2 * SP_ADDRESS_LIMIT, .size = SP_ADDRESS_LIMIT};
    for (uint32_t i = 0; i < state->pages.count; i++) {
        uint64_t start = state->pages.at[i]->address;
        for (uint64_t at = start; at < start + SP_PAGE_BYTES && at < SP_ADDRESS_LIMIT; at += 8)
            SP_PUSH(state->arena, memory.bytes,
                    (sp_piece){
                        .value.bits = initial_word(state, at), .offset = (int64_t)at, .size = 8});
    }
    SP_PUSH(state->arena, input->objects, memory);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const char *name = module->globals.at[i]->name;
        SP_PUSH(state->arena, input->objects,
                (sp_input_object){.global = name, .address = sp_symbol_address(name)});
    }
}

// A generated instruction has a line of its own.
static const sp_value *lifted_call(const sp_func *func, const sp_instr *instr) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->op == SP_OP_CALL && value->position.line == instr->line)
                return value;
        }
    }
    abort();
}

static sp_script script_of(const sp_mach_state *state, const sp_func *func, uint32_t index) {
    const sp_mach_call *call = &state->calls.at[index];
    uint32_t turn = 0;
    for (uint32_t i = 0; i < index; i++)
        turn += state->calls.at[i].instr == call->instr;
    sp_script script = {.site = sp_site_of(lifted_call(func, call->instr), turn)};
    for (uint64_t i = 0; i < (uint64_t)__builtin_popcountll(SP_CALL_CLOBBERED); i++)
        SP_PUSH(state->arena, script.result,
                (sp_input_lane){.bits = call->value ? call->value + i : 0});
    for (uint32_t i = 0; i < call->addresses.count; i++) {
        sp_write write = {{.kind = SP_LANE_OBJECT, .bits = call->addresses.at[i]}, .size = 8};
        SP_PUSH(state->arena, write.bytes, (sp_piece){.value.bits = call->value, .size = 8});
        SP_PUSH(state->arena, script.writes, write);
    }
    return script;
}

static sp_input input_like(sp_mach_state *state, const sp_func *func) {
    sp_input input = {0};
    for (uint32_t i = 0; i < func->params.count; i++) {
        sp_input_lane lane = {.kind = i == SP_LIFTED_MEMORY ? SP_LANE_OBJECT : SP_LANE_DATA};
        if (i >= SP_LIFTED_CELLS)
            lane.bits = initial_word(state, SP_PRIVATE_FRAME + 8 * (i - SP_LIFTED_CELLS));
        else if (i >= SP_LIFTED_FRAME)
            lane.bits =
                i == SP_LIFTED_FRAME ? SP_SHARED_FRAME : state->input->regs[i - SP_LIFTED_REGS];
        SP_PUSH(state->arena, input.args, lane);
    }
    add_objects(state, func->module, &input);
    for (uint32_t i = 0; i < state->calls.count; i++) {
        sp_script script = script_of(state, func, i);
        SP_PUSH(state->arena, input.scripts, script);
    }
    return input;
}

static bool is(sp_observed observed, uint64_t bits) {
    return observed.bits == bits && !observed.unknown && !observed.poison;
}

static bool ends_alike(sp_runner *runner, const sp_mach_state *state, const sp_run *run) {
    uint32_t lane = 0;
    bool same = run->end == SP_RUN_RETURNED && is(run->result[lane++], state->at->listed) &&
                run->input->scripts.count == state->calls.count;
    for (sp_regs left = state->at->listed; same && left; left &= left - 1)
        same = is(run->result[lane++], state->regs[sp_first_reg(left)]);
    for (uint32_t i = 0; i < state->pages.count; i++) {
        const sp_page *page = state->pages.at[i];
        for (uint32_t into = 0; same && into < SP_PAGE_BYTES && page->address < SP_ADDRESS_LIMIT;
             into++)
            same = is(sp_final_byte(runner, 0, (int64_t)(page->address + into)), page->bytes[into]);
    }
    return same;
}

void compare_interpreters(sp_runner *runner, uint64_t index, bool big_endian, agreement *counts) {
    sp_arena arena = {0};
    sp_choices choices = sp_choices_of_seed(0, index);
    sp_mach_func code = sp_gen_mach_func(&arena, "f", big_endian, &(sp_gen_settings){0}, &choices);
    sp_mach_input input = sp_draw_mach_input(sp_pointer_regs(&code), index);
    sp_mach_state state = sp_mach_start(&arena, &code, &input, MOST_STEPS);
    sp_mach_stop stop = sp_mach_finish(&state);
    sp_module *module = sp_lifting_module(big_endian);
    sp_func *lifted = sp_lift(module, "f", &code);
    sp_thread_memory(lifted);
    sp_error error = {0};
    sp_run run = {0};
    bool agree = sp_validate(lifted, &error);
    if (agree && stop != SP_AT_LIMIT) {
        sp_input given = input_like(&state, lifted);
        run = sp_run_func(runner, lifted, &given, &(sp_run_options){0});
        agree = stop == SP_AT_RETURN
                    ? ends_alike(runner, &state, &run)
                    : run.end == SP_RUN_UNDEFINED && run.at->position.line == state.at->line;
    }
    ++*(!agree                 ? &counts->disagreed
        : stop == SP_AT_RETURN ? &counts->returned
        : stop == SP_AT_LIMIT  ? &counts->too_long
                               : &counts->undefined);
    if (!agree && counts->disagreed <= 2) {
        printf("program %llu: direct: %s; lifted: %s %s\n", (unsigned long long)index,
               state.why ? state.why : "returns", run.why ? run.why : "returns", error.cause);
        sp_print_mach_func(stdout, &code);
    }
    sp_module_free(module);
    sp_arena_free(&arena);
}

static void damage(sp_instr *instr, sp_choices *choices) {
    sp_reg *regs[] = {&instr->d, &instr->a, &instr->b, &instr->at.base};
    uint32_t kind = sp_choose(choices, 10);
    if (kind < 4)
        *regs[kind] ^= *regs[kind] == SP_NO_REG ? 0 : 1;
    else if (kind == 4)
        instr->immediate++;
    else if (kind == 5)
        instr->at.displacement += SP_ONE_OF(choices, int32_t, -8, -1, 1, 8);
    else if (kind == 6)
        instr->bits = (uint8_t)(instr->bits == 64 ? 32 : 2 * instr->bits);
    else if (kind == 7)
        instr->align = 8;
    else if (kind == 8)
        instr->condition ^= 1;
    else
        *instr = (sp_instr){.op = SP_M_NOP};
}

typedef struct mutation {
    machine_bench *ctx;
    sp_choices choices;
    mutants *counts;
} mutation;

static bool check_damaged(void *context, const sp_stage_step *step) {
    mutation *m = context;
    if (!step->after.code)
        return true;
    sp_arena arena = {0};
    sp_mach_func mutant = sp_mach_copy(&arena, step->after.code);
    sp_stage_step damaged = *step;
    damaged.after.code = &mutant;
    damage(&mutant.code.at[sp_choose(&m->choices, mutant.code.count)], &m->choices);
    if (sp_mach_validate(&mutant, &(sp_error){0})) {
        sp_check_options options = {.timeout = 10, .no_runs = true, .quick = true};
        sp_verdict said = sp_judge_step(&m->ctx->checker, &damaged, &options).plain.verdict;
        sp_step_verdict runs = sp_test_step(&m->ctx->checker, &damaged, RUNS_AGAINST_A_PROOF);
        m->counts->verdicts[runs.counterexample ? SP_REFUTED : said]++;
        if (said == SP_PROVED && runs.counterexample && m->counts->wrong_proofs++ < 2) {
            char *before = sp_any_text(step->before, "src"),
                 *after = sp_any_text(damaged.after, "tgt");
            printf("a wrong proof:\n%s%s%s", runs.text, before, after);
            free(before);
            free(after);
        }
        sp_step_verdict_free(&runs);
    }
    sp_arena_free(&arena);
    return false;
}

void check_mutant(machine_bench *ctx, const char *passes, uint64_t index, mutants *counts) {
    sp_drawn_func drawn = sp_draw_func_for(ctx->pipeline, passes, 0, index);
    mutation m = {ctx, sp_choices_of_seed(1, index), counts};
    sp_each_stage_step(&(sp_stage_walk){ctx->pipeline, true, check_damaged, &m}, drawn.func);
    sp_drawn_func_free(&drawn);
}

uint64_t examine_generated(const char *passes, uint64_t seed, uint64_t programs, double seconds,
                           uint64_t *steps, uint64_t verdicts[SP_VERDICTS]) {
    char text[256];
    snprintf(text, sizeof text, "core:%s", passes);
    sp_context ctx;
    if (!sp_context_open(
            &ctx,
            &(sp_context_settings){.target = {text, .timeout = seconds}, .check.timeout = seconds},
            &(sp_error){0}))
        abort();
    const sp_target *target = ctx.whole.target;
    uint64_t changed = 0;
    for (uint64_t index = 0; index < programs; index++) {
        sp_compiled made = {0};
        target->compiler->source.draw(target, seed, index, &made);
        sp_diagnosis found = sp_judge_units(&ctx, target, &made, &(sp_fault_search){0});
        if (found.finding.facts)
            printf("%s: %s\n%s", passes, found.reason, found.finding.texts[SP_FILE_BEFORE]);
        changed += found.changed;
        verdicts[found.finding.facts ? SP_REFUTED : found.verdict] += found.changed;
        *steps += found.steps;
        sp_diagnosis_free(&found);
        sp_compiled_free(target, &made);
    }
    sp_context_close(&ctx);
    return changed;
}
