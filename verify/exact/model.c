// Reads the solver's model as an input for the interpreter. Nothing here is trusted: a wrong input
// only fails to replay.
#include "verify/exact/encoder.h"

enum { BYTE = 8, MOST_BYTES = 4096 };

typedef struct reader {
    sp_encoder *x;
    sp_arena *arena;
    const sp_formula *parts;
    sp_input input;
    const sp_x_call *call;     // whose script is being read, or NULL
    SP_VEC(uint32_t) numbers;  // of each of input.objects
    uint32_t mentioned, bytes; // how many of the encoder's foreign objects and outside bytes count
} reader;

static uint64_t value_of(reader *r, sp_term term) {
    return (uint64_t)sp_model_value(r->x->solver, term);
}

static sp_term number_term(reader *r, uint32_t number) {
    return sp_t_const(r->x->t, SP_OBJECT_BITS, number);
}

static uint64_t base_of(reader *r, uint32_t number) {
    return value_of(r, sp_x_base(r->x, number_term(r, number)));
}

static int64_t offset_in(reader *r, uint32_t number, uint64_t address) {
    return (int64_t)sp_sign_extend(address - base_of(r, number), r->x->width);
}

static const sp_x_object *made_object(const reader *r, uint32_t number) {
    return number - SP_X_MADE < r->x->objects.count ? &r->x->objects.at[number - SP_X_MADE] : NULL;
}

// Whether the formula says anything of the object's bounds.
static bool is_bounded(reader *r, uint32_t number) {
    for (uint32_t i = 0; i < r->mentioned; i++)
        if (value_of(r, r->x->foreign.at[i]) == number)
            return true;
    return made_object(r, number);
}

static uint32_t input_object(reader *r, uint32_t number, uint64_t address) {
    sp_encoder *x = r->x;
    for (uint32_t i = 0; i < r->numbers.count; i++)
        if (r->numbers.at[i] == number)
            return i;
    sp_term term = number_term(r, number);
    const sp_global *global = sp_x_global_of(x, term);
    sp_input_object object = {
        .global = global ? global->name : NULL, .address = address, .fitted = true};
    if (is_bounded(r, number)) {
        object.address = base_of(r, number);
        object.size = value_of(r, sp_x_size(&x->sides[SP_X_BEFORE], term));
        object.read_only = value_of(r, sp_x_read_only(x, term));
        object.fitted = false;
    }
    SP_PUSH(r->arena, r->numbers, number);
    SP_PUSH(r->arena, r->input.objects, object);
    return r->numbers.count - 1;
}

static sp_site site_of(reader *r, const sp_x_side *side, uint32_t step) {
    uint32_t turn = 0;
    for (uint32_t i = 0; i < step; i++)
        turn +=
            side->steps.at[i].op == side->steps.at[step].op && value_of(r, side->steps.at[i].reach);
    return sp_site_of(side->steps.at[step].op, turn);
}

static uint32_t object_in(reader *r, sp_term provenance) {
    return (uint32_t)(value_of(r, provenance) & sp_low_bits(SP_OBJECT_BITS));
}

// A callee names a private object by an operand that points into it, without these attributes.
static bool by_operand(reader *r, uint32_t number, uint64_t address, uint32_t barred,
                       sp_input_lane *lane) {
    const sp_x_call *call = r->call;
    for (uint32_t i = call && call->op->op == SP_OP_CALL; call && i < call->op->arg_count; i++) {
        if (call->op->args[i]->type->kind != SP_TYPE_PTR ||
            sp_arg_attrs(call->op, i)->flags & (barred | SP_ATTR_BYVAL) ||
            value_of(r, call->args[i]->poison) || object_in(r, call->args[i]->provenance) != number)
            continue;
        uint64_t offset = address - value_of(r, call->args[i]->bits);
        *lane = (sp_input_lane){.kind = SP_LANE_OPERAND,
                                .index = i,
                                .bits = (uint64_t)sp_sign_extend(offset, r->x->width)};
        return true;
    }
    return false;
}

static sp_input_lane pointer_to(reader *r, uint32_t number, uint64_t address) {
    const sp_x_object *made = made_object(r, number);
    sp_input_lane lane;
    if (made && by_operand(r, number, address, SP_ATTR_RETURNS_NO_ACCESS, &lane))
        return lane;
    if (!number || (number & SP_X_MADE && !made))
        return (sp_input_lane){.bits = address};
    if (!made || made->kind == SP_X_NOALIAS) {
        uint32_t index = input_object(r, number, address);
        uint64_t offset = address - r->input.objects.at[index].address;
        return (sp_input_lane){.kind = SP_LANE_OBJECT,
                               .index = index,
                               .bits = (uint64_t)sp_sign_extend(offset, r->x->width)};
    }
    if (!made->size[SP_X_BEFORE])
        return (sp_input_lane){.bits = address};
    return (sp_input_lane){.kind = SP_LANE_MADE,
                           .bits = (uint64_t)offset_in(r, number, address),
                           .made = made->kind == SP_X_BYVAL
                                       ? sp_site_of(made->op, 0)
                                       : site_of(r, &r->x->sides[SP_X_BEFORE], made->step)};
}

static void read_lanes(reader *r, const sp_type *type, sp_sym_value value, sp_input_lanes *lanes) {
    for (uint32_t i = 0; value && i < type->lane_count; i++) {
        sp_input_lane lane = {.bits = sp_model_value(r->x->solver, value[i].bits)};
        if (value_of(r, value[i].poison))
            lane = (sp_input_lane){.kind = SP_LANE_POISON};
        else if (value[i].provenance && lane.bits)
            lane = pointer_to(r, object_in(r, value[i].provenance), (uint64_t)lane.bits);
        SP_PUSH(r->arena, *lanes, lane);
    }
}

// A byte of a pointer needs the whole address, which the bytes beside it give.
static sp_piece read_piece(reader *r, const sp_x_outside_byte *outside, uint32_t number,
                           uint64_t address) {
    sp_encoder *x = r->x;
    bool big_endian = x->sides[SP_X_BEFORE].func->module->big_endian;
    sp_piece piece = {.size = 1, .value.bits = value_of(r, outside->byte.data)};
    uint32_t size = x->width / BYTE, target = object_in(r, outside->byte.provenance);
    uint32_t rank = (uint32_t)value_of(r, outside->byte.part);
    if (value_of(r, outside->byte.poison))
        piece.value = (sp_input_lane){.kind = SP_LANE_POISON};
    if (piece.value.kind == SP_LANE_POISON || !target || rank >= size)
        return piece;
    piece.part = (uint8_t)(big_endian ? size - 1 - rank : rank);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < size; i++) {
        sp_x_place beside = sp_x_at(number_term(r, number), sp_x_word(x, address - piece.part + i));
        bits |= value_of(r, sp_x_outside(x, outside->call, beside)->byte.data)
                << BYTE * (big_endian ? size - 1 - i : i);
    }
    sp_input_lane pointer = pointer_to(r, target, bits);
    if (pointer.kind == SP_LANE_DATA)
        piece.part = 0;
    else
        piece.value = pointer;
    return piece;
}

static bool is_inside(reader *r, uint32_t number, uint64_t address) {
    sp_x_side *before = &r->x->sides[SP_X_BEFORE];
    return number && is_bounded(r, number) &&
           (uint64_t)offset_in(r, number, address) <
               value_of(r, sp_x_size(before, number_term(r, number)));
}

static void read_initial_byte(reader *r, const sp_x_outside_byte *outside) {
    uint32_t number = (uint32_t)value_of(r, outside->place.object);
    uint64_t address = value_of(r, outside->place.address);
    const sp_x_object *made = made_object(r, number);
    const sp_global *global = sp_x_global_of(r->x, number_term(r, number));
    if ((made && made->kind < SP_X_BYVAL) || (global && global->contents) ||
        !is_inside(r, number, address))
        return;
    sp_piece piece = read_piece(r, outside, number, address);
    piece.offset = offset_in(r, number, address);
    uint32_t index = input_object(r, number, address);
    SP_PUSH(r->arena, r->input.objects.at[index].bytes, piece);
}

static void read_write(reader *r, const sp_x_outside_byte *outside, sp_script *script) {
    sp_encoder *x = r->x;
    uint32_t number = (uint32_t)value_of(r, outside->place.object);
    uint64_t address = value_of(r, outside->place.address);
    if (!value_of(r, sp_x_call_writes(x, outside->call, outside->place, NULL)) ||
        !is_inside(r, number, address) ||
        !value_of(r, sp_x_alive(x, outside->call->state.memory, outside->place.object)))
        return;
    sp_write write = {.size = 1};
    if (!by_operand(r, number, address, SP_ATTR_NO_WRITE, &write.to))
        write.to = pointer_to(r, number, address);
    SP_PUSH(r->arena, write.bytes, read_piece(r, outside, number, address));
    SP_PUSH(r->arena, script->writes, write);
}

static void read_call(reader *r, const sp_x_call *call, sp_script *script) {
    sp_encoder *x = r->x;
    script->ending = value_of(r, call->never_returns) ? SP_NEVER_RETURNS
                     : value_of(r, call->unwinds)     ? SP_UNWINDS
                                                      : SP_RETURNS;
    read_lanes(r, call->op->type, call->result, &script->result);
    for (uint32_t i = 0; i < r->bytes; i++) {
        sp_x_outside_byte outside = x->outside.at[i];
        if (outside.call == call &&
            (sp_x_is_listed(r->parts, outside.raw) || sp_x_is_listed(r->parts, outside.written)))
            read_write(r, &outside, script);
    }
}

static void read_steps(reader *r) {
    const sp_x_side *before = &r->x->sides[SP_X_BEFORE], *after = &r->x->sides[SP_X_AFTER];
    for (uint32_t i = 0; i < before->steps.count; i++) {
        const sp_x_step *step = &before->steps.at[i];
        if (step->op->op == SP_OP_LOCAL || step->op->op == SP_OP_FREEZE ||
            !value_of(r, step->reach))
            continue;
        sp_script script = {.site = site_of(r, before, i),
                            .fails = step->fails && value_of(r, step->fails)};
        r->call = step->call;
        read_lanes(r, step->op->type, step->value, &script.result);
        if (step->call)
            read_call(r, step->call, &script);
        SP_PUSH(r->arena, r->input.scripts, script);
    }
    for (uint32_t i = 0; i < after->steps.count; i++) {
        const sp_x_step *step = &after->steps.at[i];
        if (step->op->op != SP_OP_FREEZE || !value_of(r, step->reach))
            continue;
        for (uint32_t lane = 0; lane < step->op->type->lane_count; lane++)
            SP_PUSH(r->arena, r->input.choices,
                    (sp_choice){site_of(r, after, i), lane,
                                sp_model_value(r->x->solver, step->value[lane].bits)});
    }
}

// A byval parameter's copy starts as the bytes of a caller's object like it.
static void read_argument(reader *r, const sp_value *param, sp_sym_value value) {
    if (!(sp_result_attrs(param)->flags & SP_ATTR_BYVAL)) {
        read_lanes(r, param->type, value, &r->input.args);
        return;
    }
    uint32_t index = input_object(r, object_in(r, value->provenance), 0);
    SP_PUSH(r->arena, r->input.args, (sp_input_lane){.kind = SP_LANE_OBJECT, .index = index});
}

sp_input sp_x_input_of_model(sp_encoder *x, const sp_formula *parts) {
    reader r = {.x = x,
                .arena = &x->t->arena,
                .parts = parts,
                .mentioned = x->foreign.count,
                .bytes = x->outside.count < MOST_BYTES ? x->outside.count : MOST_BYTES};
    const sp_func *before = x->sides[SP_X_BEFORE].func;
    for (uint32_t i = 0; i < before->params.count; i++)
        read_argument(&r, before->params.at[i], x->inputs[i]);
    for (uint32_t i = 0; i < x->globals.count; i++)
        input_object(&r, i + 1, 0);
    for (uint32_t i = 0; i < r.bytes; i++) {
        sp_x_outside_byte outside = x->outside.at[i];
        if (!outside.call && sp_x_is_listed(parts, outside.raw))
            read_initial_byte(&r, &outside);
    }
    read_steps(&r);
    // Reading the model has made terms for objects that the formula does not mention.
    x->foreign.count = r.mentioned;
    return r.input;
}
