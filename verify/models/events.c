// The world outside: the caller's arguments, what callees do, and what they all are shown.
#include "verify/models/encoding.h"

enum { NAME_BITS = 16, OPERAND_BITS = 128 };

static sp_term leaves_object(void *context, pointer from, sp_term result) {
    encoding *e = context;
    pointer to = from;
    to.bits = result;
    sp_term none = sp_m_word(e, 0);
    return sp_t_not(e->t, sp_t_and(e->t, sp_m_inside(e, from, none), sp_m_inside(e, to, none)));
}

// Gives the pointers among unknown lanes their objects.
static sp_sym_value from_outside(encoding *e, const sp_type *type, sp_sym_value unknown) {
    sp_sym_lane *lanes = sp_sym_new_value(&e->symbolic, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lanes[i] = sp_m_rooted(e, unknown[i]);
        if (lanes[i].provenance)
            e->assumed = sp_t_and(e->t, e->assumed, sp_m_is_possible(e, lanes[i].bits));
    }
    return lanes;
}

static sp_sym_value new_argument(encoding *e, const sp_value *param) {
    sp_terms *t = e->t;
    uint32_t flags = sp_result_attrs(param)->flags;
    sp_sym_lane *lanes = sp_m_unknown(&e->symbolic, "argument", param->type, 0, NULL);
    if (param->type->kind != SP_TYPE_PTR || param->type->bits != e->width)
        return from_outside(e, param->type, lanes);
    if (flags & (SP_ATTR_NOALIAS | SP_ATTR_BYVAL)) {
        object own = {.is_seen = !(flags & (SP_ATTR_BYVAL | SP_ATTR_DEAD_ON_RETURN))};
        sp_term skew = sp_t_zext(t, sp_t_zext(t, lanes->bits, NUMBER_BITS - 2), e->width);
        *lanes = sp_m_past(e, sp_m_new_object(e, own, false), skew);
        return lanes;
    }
    sp_term number = sp_t_var(t, "argument's object", NUMBER_BITS - 1);
    lanes->provenance = sp_t_zext(t, number, SP_PROVENANCE_BITS);
    sp_term start = sp_m_base_of(e, lanes->provenance), is_null = sp_t_is_zero(t, lanes->bits);
    sp_term owner = sp_t_extract(t, lanes->bits, e->slot_bits, number->width);
    sp_term own = sp_t_const(t, number->width, 1 + param->aux % CALLERS_OBJECTS);
    e->assumed = SP_T_ALL(t, e->assumed, sp_m_is_possible(e, start),
                          sp_t_eq(t, is_null, sp_t_is_zero(t, number)));
    e->kept_near =
        SP_T_ALL(t, e->kept_near, sp_m_is_possible(e, lanes->bits), sp_t_eq(t, owner, number));
    e->kept_apart = sp_t_and(t, e->kept_apart, sp_t_or(t, is_null, sp_t_eq(t, number, own)));
    return lanes;
}

static void list_globals(encoding *e, const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (op->op == SP_OP_GLOBAL)
                sp_m_global(e, op->global);
}

void sp_m_begin(encoding *e, const sp_func *src, const sp_func *tgt) {
    sp_terms *t = e->t;
    e->arena = &t->arena;
    e->symbolic = (sp_symbolic){t, src->module, .leaves_object = leaves_object, .context = e};
    e->width = src->module->pointer_bits;
    // As far apart as the interpreter lets objects grow.
    e->slot_bits = e->width * 5 / 8;
    e->slot_bits = e->slot_bits + NUMBER_BITS > e->width ? e->width - NUMBER_BITS : e->slot_bits;
    e->assumed = e->kept_near = e->kept_apart = sp_t_bool(t, true);
    sp_m_new_object(e, (object){.size = sp_m_word(e, 0)}, false);
    while (e->outer_count <= CALLERS_OBJECTS)
        sp_m_new_object(e, (object){.is_shared = true, .is_seen = true}, false);
    list_globals(e, src);
    list_globals(e, tgt);
    e->input = SP_NEW_ARRAY(e->arena, sp_sym_value, src->params.count);
    for (uint32_t i = 0; i < src->params.count; i++)
        e->input[i] = new_argument(e, src->params.at[i]);

    e->watched_event = sp_t_var(t, "watched event", COUNT_BITS);
    e->watched_operand = sp_t_var(t, "watched operand", COUNT_BITS);
    e->watched_offset = sp_t_zext(t, sp_t_var(t, "watched offset", NUMBER_BITS), e->width);
    e->watched_byte = sp_m_rooted(e, sp_sym_defined(&e->symbolic, sp_t_var(t, "watched", e->width),
                                                    sp_m_start_of(e, 0).provenance));
    sp_term is_seen = sp_t_bool(t, false);
    for (uint32_t i = 0; i < e->outer_count; i++)
        if (e->objects[i].is_seen)
            is_seen = sp_t_or(
                t, is_seen, sp_t_eq(t, e->watched_byte.provenance, sp_m_start_of(e, i).provenance));
    e->assumed = SP_T_ALL(t, e->assumed, is_seen, sp_m_inside(e, e->watched_byte, sp_m_word(e, 1)));
}

// The two sides number their locals apart, so a part of such an address counts as any byte.
static sp_sym_lane byte_as_lane(side *s, pointer at) {
    encoding *e = s->e;
    sp_sym_byte byte = sp_m_read(e, s->memory, at);
    sp_term is_local = sp_m_is_made(e, (pointer){.provenance = byte.provenance});
    sp_term hidden = sp_t_mask(e->t, s->is_src ? is_local : sp_t_bool(e->t, false), NUMBER_BITS);
    return (sp_sym_lane){byte.data, sp_t_or(e->t, byte.undef, hidden),
                         sp_t_nonzero(e->t, byte.poison), NULL};
}

static sp_sym_lane widened(sp_terms *t, sp_sym_lane lane) {
    return (sp_sym_lane){sp_t_zext(t, lane.bits, OPERAND_BITS),
                         sp_t_zext(t, lane.undef, OPERAND_BITS), lane.poison, NULL};
}

// A pointer to a local is compared by the bytes behind it.
static sp_sym_lane shown(side *s, sp_sym_lane lane, sp_sym_lane anything) {
    encoding *e = s->e;
    if (!lane.provenance || lane.bits->width != e->width || sp_t_is_false(sp_m_is_made(e, lane)))
        return widened(e->t, lane);
    pointer at = sp_m_past(e, lane, e->watched_offset);
    sp_sym_lane behind = sp_m_choose(e->t, sp_m_inside(e, at, sp_m_word(e, 1)),
                                     widened(e->t, byte_as_lane(s, at)), anything);
    return sp_m_choose(e->t, sp_m_is_made(e, lane), behind, widened(e->t, lane));
}

void sp_m_observe(side *s, sp_term when, uint32_t count, const sp_sym_value *args) {
    encoding *e = s->e;
    sp_terms *t = e->t;
    const sp_value *op = s->op;
    sp_sym_lane anything = sp_sym_defined(&e->symbolic, sp_t_const(t, OPERAND_BITS, 0), NULL);
    anything.undef = s->is_src ? sp_t_ones(t, OPERAND_BITS) : anything.undef;
    sight seen = {SP_T_ALL(t, s->now.reach, when, sp_t_eq(t, s->now.events, e->watched_event)),
                  sp_t_const(t, NAME_BITS, op->op == SP_OP_NILCHECK ? SP_OP_PANIC : op->op),
                  anything, byte_as_lane(s, e->watched_byte)};
    for (uint32_t i = 0, index = 0; i < count; i++)
        for (uint32_t j = 0; j < op->args[i]->type->lane_count; j++)
            seen.operand =
                sp_m_choose(t, sp_t_eq(t, e->watched_operand, sp_t_const(t, COUNT_BITS, index++)),
                            shown(s, args[i][j], anything), seen.operand);
    uint32_t blind = SP_FN_NO_READ_OTHER | SP_FN_NO_READ_ARG | SP_FN_NOUNWIND;
    if (s->is_src && op->op == SP_OP_CALL && (sp_call_effects(op)->flags & blind) == blind)
        seen.byte.poison = sp_t_bool(t, true);
    const sight *old = s->sight.name ? &s->sight : &seen;
    s->sight = (sight){sp_t_or(t, s->sight.happens, seen.happens),
                       sp_t_ite(t, seen.happens, seen.name, old->name),
                       sp_m_choose(t, seen.happens, seen.operand, old->operand),
                       sp_m_choose(t, seen.happens, seen.byte, old->byte)};
}

// An allocation succeeds, and a block that is freed or resized keeps no bytes.
static sp_sym_value run_heap(side *s, const sp_sym_value *args, const sp_effects *effects) {
    encoding *e = s->e;
    sp_sym_lane *result = sp_m_unknown(&e->symbolic, "result", s->op->type, 0, NULL);
    if (effects->freed_arg && args[effects->freed_arg]->bits->width == e->width)
        sp_m_fill_object(s, *args[effects->freed_arg], sp_sym_undef_byte(&e->symbolic));
    if (s->op->type->kind != SP_TYPE_PTR || s->op->type->bits != e->width)
        return result;
    object block = {0};
    if (effects->size_arg)
        block.size = sp_t_zext(e->t, args[effects->size_arg]->bits, e->width);
    if (effects->size_arg && effects->count_arg)
        block.size = sp_t_arith(e->t, SP_T_MUL, block.size,
                                sp_t_zext(e->t, args[effects->count_arg]->bits, e->width));
    *result = sp_m_new_object(e, block, true);
    if (effects->heap == SP_HEAP_ALLOC_ZEROED)
        sp_m_fill_object(s, *result, sp_sym_data_byte(&e->symbolic, sp_t_const(e->t, 8, 0)));
    return result;
}

// A callee may fill the start of each local that it gets, and may change one shared byte.
static void let_callee_write(side *s, const sp_sym_value *args, uint32_t effects) {
    encoding *e = s->e;
    sp_terms *t = e->t;
    for (uint32_t i = 0; i < s->op->arg_count; i++) {
        change write = {.kind = BY_CALLEE, .length = sp_m_word(e, 1), .operand = i};
        write.event = sp_t_concat(t, s->now.events, sp_t_const(t, COUNT_BITS, i));
        write.guard = SP_T_CALL(t, "callee writes", SP_BOOL, write.event);
        if (!i && !(effects & SP_FN_NO_WRITE_OTHER)) {
            sp_term address = SP_T_CALL(t, "callee's address", e->width, write.event);
            write.to = sp_m_rooted(
                e, sp_sym_defined(&e->symbolic, address, sp_m_start_of(e, 0).provenance));
            write.guard = SP_T_ALL(t, write.guard, sp_m_is_possible(e, address),
                                   sp_m_inside(e, write.to, write.length));
            sp_m_write(s, write);
        } else if (i && !(effects & SP_FN_NO_WRITE_ARG) &&
                   s->op->args[i]->type->kind == SP_TYPE_PTR &&
                   !(sp_arg_attrs(s->op, i)->flags & (SP_ATTR_NO_WRITE | SP_ATTR_BYVAL)) &&
                   sp_t_is_true(sp_m_is_made(e, *args[i]))) {
            write.to = *args[i];
            write.length = sp_m_word(e, FILLED_BY_CALLEE);
            sp_m_write(s, write);
        }
    }
}

sp_sym_value sp_m_run_call(side *s, const sp_sym_value *args, path *unwound) {
    encoding *e = s->e;
    sp_terms *t = e->t;
    const sp_value *op = s->op;
    const sp_effects *effects = sp_call_effects(op);
    for (uint32_t i = 1; i < op->arg_count; i++)
        sp_m_promised(s, op->args[i]->type, args[i], sp_arg_attrs(op, i));
    if (effects->heap)
        return run_heap(s, args, effects);
    uint32_t quiet = SP_FN_NO_WRITE | SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    call made = {op, s->now.reach, sp_t_bool(t, false), .older = s->memory};
    if ((effects->flags & quiet) == quiet) {
        bool reads = (effects->flags & SP_FN_NO_READ) != SP_FN_NO_READ;
        made.result = sp_m_opaque(&e->symbolic, op, args, reads ? s->now.events : made.unwinds);
    } else {
        sp_m_observe(s, sp_t_bool(t, true), op->arg_count, args);
        let_callee_write(s, args, effects->flags);
        made.result = sp_m_unknown(&e->symbolic, "result", op->type, 1, &s->now.events);
        if (op->next->op == SP_OP_CAUGHT && !(effects->flags & SP_FN_NOUNWIND))
            made.unwinds = SP_T_CALL(t, "unwinds", SP_BOOL, s->now.events);
        s->now.events = sp_t_offset(t, s->now.events, 1);
    }
    made.result = from_outside(e, op->type, made.result);
    made.writes = s->memory;
    if (s->is_src)
        SP_PUSH(e->arena, e->calls, made);
    *unwound = (path){sp_t_and(t, s->now.reach, made.unwinds), s->now.events};
    s->now.reach = effects->flags & SP_FN_NORETURN ? sp_t_bool(t, false)
                                                   : sp_m_unless(t, s->now.reach, made.unwinds);
    return sp_m_promised(s, op->type, made.result, sp_result_attrs(op));
}
