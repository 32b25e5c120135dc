// Refutes `lower`: runs its input on the SSA interpreter, which knows what is undefined and what is
// poison, and its output on the machine's, with the same addresses and bytes. Callees are idle. A
// run that needs a rare routine, or a callee that must do something, shows nothing.
#include <inttypes.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/format.h"
#include "core/base/random.h"
#include "core/machine/convention.h"
#include "verify/concrete/concrete.h"
#include "verify/machine/difference.h"

enum { BUFFER_BYTES = 768, POINTED_AT = 256, SOURCE_STEPS = 4000, STEPS_FOR_EACH = 64 };

typedef struct trial {
    sp_arena arena;
    sp_runner *runner;
    const sp_func *source;
    sp_input input;
    sp_run run;
    sp_mach_input regs;
    sp_mach_state state;
} trial;

static uint64_t buffer_address(uint32_t index) {
    return SP_FIRST_BUFFER + 0x2000 * (uint64_t)index - POINTED_AT;
}

static void add_buffer(trial *t, sp_random *random) {
    sp_input_object buffer = {.address = buffer_address(t->input.objects.count),
                              .size = BUFFER_BYTES};
    for (int64_t offset = POINTED_AT - 16; offset < POINTED_AT + 64; offset += 8)
        SP_PUSH(&t->arena, buffer.bytes,
                (sp_piece){.value.bits = sp_random_next(random), .offset = offset, .size = 8});
    SP_PUSH(&t->arena, t->input.objects, buffer);
}

static void add_argument(trial *t, const sp_type *type, sp_reg reg, sp_random *random) {
    uint64_t number =
        sp_random_percent(random, 40) ? sp_random_below(random, 5) : sp_random_next(random);
    sp_input_lane lane = {.bits = number & sp_low_bits(type->bits)};
    t->regs.regs[reg] = (uint64_t)lane.bits;
    if (type->kind == SP_TYPE_PTR) {
        if (!t->input.objects.count || sp_random_percent(random, 60))
            add_buffer(t, random);
        lane = (sp_input_lane){.kind = SP_LANE_OBJECT,
                               .index = t->input.objects.count - 1,
                               .bits = POINTED_AT + 16 * sp_random_below(random, 2)};
        t->regs.regs[reg] = buffer_address(lane.index) + (uint64_t)lane.bits;
    }
    // The upper bits of a narrow argument are anything.
    if (type->bits < 64 && sp_random_percent(random, 50))
        t->regs.regs[reg] |= (uint64_t)1 << type->bits;
    SP_PUSH(&t->arena, t->input.args, lane);
}

static void draw_input(trial *t, uint64_t seed) {
    const sp_module *module = t->source->module;
    sp_random random = {seed};
    sp_regs taken = 0;
    for (uint32_t i = 0; i < t->source->params.count; i++) {
        const sp_type *type = t->source->params.at[i]->type;
        for (const sp_lane *lane = type->lanes; lane < type->lanes + type->lane_count; lane++)
            add_argument(t, lane->type, sp_pass_lane(&taken, lane->type), &random);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const char *name = module->globals.at[i]->name;
        uint64_t address = sp_symbol_address(name) & (uint64_t)sp_low_bits(module->pointer_bits);
        SP_PUSH(&t->arena, t->input.objects, (sp_input_object){.global = name, .address = address});
    }
}

static bool calls_can_be_idle(const sp_func *func) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if (value->op != SP_OP_CALL)
                continue;
            const sp_effects *effects = sp_call_effects(value);
            if (effects->heap || (effects->flags & SP_FN_LIBRARY))
                return false;
            for (uint32_t i = 0; i < value->arg_count; i++)
                if (sp_arg_attrs(value, i)->initializes_count ||
                    sp_arg_attrs(value, i)->flags & (SP_ATTR_SRET | SP_ATTR_RETURNED))
                    return false;
        }
    }
    return true;
}

// Whether the world did nothing that the machine's run lacks.
static bool world_was_idle(const trial *t) {
    const sp_input *used = t->run.input;
    for (uint32_t i = 0; i < used->scripts.count; i++) {
        const sp_script *script = &used->scripts.at[i];
        if (script->writes.count || script->frees.count || script->fails)
            return false;
        for (uint32_t lane = 0; lane < script->result.count; lane++)
            if (script->result.at[lane].kind != SP_LANE_DATA || script->result.at[lane].bits)
                return false;
    }
    for (uint32_t i = 0; i < t->input.objects.count; i++)
        if (!t->input.objects.at[i].address)
            return false;
    return used->objects.count == t->input.objects.count;
}

static uint8_t initial_byte(void *context, uint64_t address) {
    trial *t = context;
    for (uint32_t i = 0; i < t->input.objects.count; i++) {
        const sp_input_object *object = &t->run.input->objects.at[i];
        if (address - object->address < object->size)
            return (uint8_t)sp_initial_byte(t->runner, i, (int64_t)(address - object->address))
                .bits;
    }
    return 0;
}

static bool is_refined(sp_observed own, uint64_t other) {
    return own.poison || !(((uint64_t)own.bits ^ other) & ~(uint64_t)own.unknown);
}

static sp_mach_difference *values_differ(trial *t, const char *kind, const char *place,
                                         const uint64_t values[2], const sp_instr *writer) {
    sp_mach_difference *d = sp_new_difference(kind, &t->state);
    d->place = sp_strdup(&d->arena, place);
    d->before.value = sp_format(&d->arena, "0x%" PRIx64, values[0]);
    d->before.at = sp_mention_at(d, "ret", t->run.at->position);
    d->after.value = sp_format(&d->arena, "0x%" PRIx64, values[1]);
    d->after.writer = sp_mention_instr(d, t->state.func, writer);
    d->summary = sp_format(&d->arena, "at `%s`, %s should be %s, and is %s", d->after.at.text,
                           place, d->before.value, d->after.value);
    return d;
}

static sp_mach_difference *compare_results(trial *t) {
    sp_regs taken = 0;
    for (uint32_t i = 0; i < t->run.result_count; i++) {
        sp_reg reg = sp_pass_lane(&taken, t->source->result->lanes[i].type);
        if (!is_refined(t->run.result[i], t->state.regs[reg]))
            return values_differ(t, "result", sp_reg_name(reg).text,
                                 (uint64_t[]){(uint64_t)t->run.result[i].bits, t->state.regs[reg]},
                                 t->state.writers[reg]);
    }
    return NULL;
}

static sp_mach_difference *compare_object(trial *t, uint32_t index) {
    const sp_input_object *object = &t->run.input->objects.at[index];
    for (uint64_t offset = 0; offset < object->size && offset < BUFFER_BYTES; offset++) {
        uint64_t address = object->address + offset;
        sp_observed own = sp_final_byte(t->runner, index, (int64_t)offset);
        sp_page *page = sp_mach_page(&t->state, address);
        uint8_t other = page->bytes[address % SP_PAGE_BYTES];
        if (is_refined(own, other))
            continue;
        page->read_first |= (uint64_t)1 << address % SP_PAGE_BYTES;
        return values_differ(t, "byte", sp_address_words(&t->arena, t->state.func, address),
                             (uint64_t[]){(uint64_t)own.bits, other},
                             sp_byte_writer(&t->state, address));
    }
    return NULL;
}

static sp_mach_difference *run_lowered(trial *t, const sp_mach_func *lowered, uint64_t *defined) {
    t->state = sp_mach_start(&t->arena, lowered, &t->regs, STEPS_FOR_EACH * t->run.steps);
    t->state.initial_byte = initial_byte;
    t->state.context = t;
    sp_mach_stop stop;
    while ((stop = sp_mach_advance(&t->state)) == SP_AT_CALL) {
        if (!sp_is_routine(t->state.at->symbol))
            sp_mach_make_call(&t->state);
        else if (!sp_mach_run_routine(&t->state))
            return NULL;
    }
    if (stop == SP_AT_UNDEFINED) {
        sp_mach_difference *d = sp_new_difference("undefined", &t->state);
        d->summary = sp_format(&d->arena, "the machine code is undefined at `%s`: %s",
                               d->after.at.text, t->state.why);
        return d;
    }
    if (stop != SP_AT_RETURN)
        return NULL;
    ++*defined;
    sp_mach_difference *d = compare_results(t);
    for (uint32_t i = 0; i < t->input.objects.count && !d; i++)
        d = compare_object(t, i);
    return d;
}

sp_mach_difference *sp_find_lowering_difference(const sp_func *source, const sp_mach_func *lowered,
                                                sp_mach_search *search) {
    if (!calls_can_be_idle(source) || source->module->pointer_bits < 32)
        return NULL;
    sp_runner *runner = sp_runner_new();
    sp_mach_difference *d = NULL;
    for (uint64_t run = search->first; run < search->first + search->runs && !d; run++) {
        if (run > search->first && sp_cpu_now() > search->deadline)
            break;
        trial t = {.runner = runner, .source = source};
        draw_input(&t, run);
        t.run = sp_run_func(
            runner, source, &t.input,
            &(sp_run_options){.cautious = true, .steps = SOURCE_STEPS + 8 * source->value_limit});
        if (t.run.end == SP_RUN_RETURNED && world_was_idle(&t))
            d = run_lowered(&t, lowered, &search->defined);
        if (d) {
            sp_list_bytes_read(&d->arena, &t.state, &d->input);
            sp_tell_input(d, &t.state);
        }
        sp_arena_free(&t.arena);
    }
    sp_runner_free(runner);
    return d;
}
