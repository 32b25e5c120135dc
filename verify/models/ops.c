// Runs the ops that are no calls. There is one thread, so a volatile or atomic access is a plain
// one.
#include "core/ir/intrinsics.h"
#include "verify/models/encoding.h"

enum { BYTE = 8, LARGEST_ACCESS = 256 };

void sp_m_undefined(side *s, sp_term condition) {
    s->undefined = sp_t_or(s->e->t, s->undefined, sp_t_and(s->e->t, s->now.reach, condition));
}

static sp_term breaks_attrs(sp_terms *t, sp_sym_lane lane, const sp_attrs *attrs) {
    if (lane.provenance)
        return sp_t_or(
            t, sp_m_misaligned(t, lane.bits, attrs->align),
            sp_t_and(t, sp_t_bool(t, attrs->flags & SP_ATTR_NONNULL), sp_t_is_zero(t, lane.bits)));
    sp_term outside = sp_t_bool(t, attrs->range_count);
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        sp_term low = sp_t_const(t, lane.bits->width, attrs->ranges[i].low);
        sp_term high = sp_t_const(t, lane.bits->width, attrs->ranges[i].high);
        outside = sp_m_unless(t, outside,
                              sp_t_ult(t, sp_t_sub(t, lane.bits, low), sp_t_sub(t, high, low)));
    }
    return outside;
}

// `when` says whether the access is made at all.
static void touch(side *s, pointer at, sp_term length, uint64_t align, bool writes, sp_term when) {
    encoding *e = s->e;
    sp_terms *t = e->t;
    sp_term wrong = SP_T_ANY(t, sp_m_ill_defined(t, at), sp_m_misaligned(t, at.bits, align),
                             sp_t_not(t, sp_m_inside(e, at, length)));
    sp_m_undefined(s, sp_t_and(t, when, wrong));
    sp_term hit = SP_T_ALL(t, s->now.reach, when, sp_m_covers(e, at, length, e->watched_byte));
    s->touched = sp_t_or(t, s->touched, hit);
    s->wrote = writes ? sp_t_or(t, s->wrote, hit) : s->wrote;
}

sp_sym_value sp_m_promised(side *s, const sp_type *type, sp_sym_value value,
                           const sp_attrs *attrs) {
    if (attrs == &sp_no_attrs)
        return value;
    sp_terms *t = s->e->t;
    uint64_t readable = sp_attrs_dereferenceable(attrs);
    sp_sym_lane *lanes = sp_sym_new_value(&s->e->symbolic, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lanes[i] = value[i];
        lanes[i].poison = sp_t_or(t, value[i].poison, breaks_attrs(t, value[i], attrs));
        if (attrs->flags & SP_ATTR_NOUNDEF)
            sp_m_undefined(s, sp_m_ill_defined(t, lanes[i]));
        if (readable && lanes[i].provenance && lanes[i].bits->width == s->e->width)
            touch(s, lanes[i], sp_m_word(s->e, readable), 1, false, sp_t_bool(t, true));
    }
    return lanes;
}

// Where src loads a pointer, the caller's memory holds one that the caller can have.
static void expect_pointer(side *s, pointer cell) {
    encoding *e = s->e;
    if (!s->is_src || sp_t_is_true(sp_m_is_made(e, cell)))
        return;
    sp_term address = sp_m_initial_address(e, cell);
    sp_term is_read = sp_m_unless(e->t, s->now.reach, sp_m_is_made(e, cell));
    e->assumed =
        sp_t_and(e->t, e->assumed, sp_t_implies(e->t, is_read, sp_m_is_possible(e, address)));
    SP_PUSH(e->arena, e->pointer_cells, cell);
}

static sp_sym_value load(side *s, const sp_type *type, pointer from, uint64_t align, sp_term when) {
    encoding *e = s->e;
    touch(s, from, sp_m_word(e, type->size), align, false, when);
    sp_sym_byte *bytes = SP_NEW_ARRAY(e->arena, sp_sym_byte, type->size);
    for (uint64_t i = 0; i < type->size; i++)
        bytes[i] = sp_m_read(e, s->memory, sp_m_past(e, from, sp_m_word(e, i)));
    sp_sym_value loaded = sp_sym_from_bytes(&e->symbolic, type, bytes);
    sp_sym_lane *lanes = sp_sym_new_value(&e->symbolic, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_lane *shape = &type->lanes[i];
        lanes[i] = sp_m_rooted(e, loaded[i]);
        if (lanes[i].provenance && shape->type->bits == e->width)
            expect_pointer(
                s,
                sp_m_past(e, from, sp_m_word(e, shape->offset + shape->index * e->width / BYTE)));
    }
    return lanes;
}

static void store(side *s, const sp_type *type, sp_sym_value value, pointer to, uint64_t align,
                  sp_term when) {
    encoding *e = s->e;
    sp_sym_byte *bytes = SP_NEW_ARRAY(e->arena, sp_sym_byte, type->size + 1);
    for (uint64_t i = 0; i < type->size; i++)
        bytes[i] = sp_sym_byte_of(&e->symbolic, type, value, i);
    change write = {NULL, STORED, when, sp_m_word(e, type->size), to, .bytes = bytes};
    touch(s, to, write.length, align, true, when);
    sp_m_write(s, write);
}

// Lane by lane. The second operand of a load is its mask, and the third of a store.
static sp_sym_value run_masked(side *s, const sp_sym_value *args, bool loads) {
    encoding *e = s->e;
    const sp_type *type = loads ? s->op->type : s->op->args[1]->type, *scalar = type->lanes[0].type;
    sp_sym_lane *lanes = sp_sym_new_value(&e->symbolic, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_term on = sp_t_nonzero(e->t, args[loads ? 1 : 2][i].bits);
        pointer at = sp_m_past(e, *args[0], sp_m_word(e, i * scalar->size));
        if (loads)
            lanes[i] = sp_m_choose(e->t, on, *load(s, scalar, at, 1, on), args[2][i]);
        else
            store(s, scalar, &args[1][i], at, 1, on);
    }
    return lanes;
}

static void run_ranged(side *s, const sp_sym_value *args) {
    encoding *e = s->e;
    sp_terms *t = e->t;
    const sp_value *op = s->op;
    change write = {.kind = COPIED, .length = args[2]->bits, .to = *args[0], .from = *args[1]};
    sp_term any = sp_t_nonzero(t, write.length);
    sp_m_undefined(s, sp_m_ill_defined(t, *args[2]));
    touch(s, write.to, write.length, op->align, true, any);
    if (op->op == SP_OP_FILL) {
        sp_sym_byte byte = sp_sym_byte_of(&e->symbolic, op->args[1]->type, args[1], 0);
        write.kind = FILLED;
        write.bytes = sp_memdup(e->arena, &byte, sizeof byte);
    } else {
        touch(s, write.from, write.length, op->source_align, false, any);
    }
    if (op->op == SP_OP_MEMCPY)
        sp_m_undefined(s, sp_t_and(t, sp_t_ne(t, write.to.bits, write.from.bits),
                                   sp_t_or(t, sp_m_covers(e, write.to, write.length, write.from),
                                           sp_m_covers(e, write.from, write.length, write.to))));
    sp_m_write(s, write);
}

void sp_m_fill_object(side *s, pointer start, sp_sym_byte byte) {
    encoding *e = s->e;
    sp_term all = sp_m_word(e, (uint64_t)1 << e->slot_bits);
    sp_m_write(s, (change){NULL, FILLED, NULL, all, start,
                           .bytes = sp_memdup(e->arena, &byte, sizeof byte)});
}

// The interpreter takes src's choice for unknown, and tgt's for zero.
static sp_sym_value freeze(side *s, sp_sym_value value) {
    sp_terms *t = s->e->t;
    sp_sym_lane *lanes = sp_sym_new_value(&s->e->symbolic, s->op->type);
    for (uint32_t i = 0; i < s->op->type->lane_count; i++) {
        sp_term chosen =
            sp_t_or(t, value[i].undef, sp_t_mask(t, value[i].poison, value[i].bits->width));
        lanes[i] = sp_sym_defined(&s->e->symbolic, sp_m_unless(t, value[i].bits, chosen),
                                  value[i].provenance);
        lanes[i].undef = s->is_src ? chosen : lanes[i].undef;
    }
    return lanes;
}

static bool fits(const side *s) {
    const sp_value *op = s->op;
    bool accesses = sp_has_trait(op, SP_TAKES_MEMORY) && op->op != SP_OP_CALL;
    for (uint32_t i = 0; accesses && i < op->arg_count; i++) {
        const sp_type *type = op->args[i]->type;
        if (type->size > LARGEST_ACCESS || (type->kind == SP_TYPE_PTR && type->bits != s->e->width))
            return false;
    }
    bool makes_object = op->op == SP_OP_GLOBAL || op->op == SP_OP_LOCAL;
    return op->type->size <= LARGEST_ACCESS && (!makes_object || op->type->bits == s->e->width);
}

static sp_sym_value one_lane(side *s, sp_sym_lane lane) {
    return sp_memdup(s->e->arena, &lane, sizeof lane);
}

sp_sym_value sp_m_run_op(side *s, const sp_sym_value *args, path *unwound) {
    encoding *e = s->e;
    sp_terms *t = e->t;
    const sp_value *op = s->op;
    sp_term always = sp_t_bool(t, true), size = sp_m_word(e, op->aux);
    e->stopped |= !fits(s);
    if (e->stopped)
        return NULL;
    switch (sp_plain_op(op->op)) {
    case SP_OP_GLOBAL:
        return one_lane(s, sp_m_global(e, op->global));
    case SP_OP_LOCAL:
        size = op->arg_count ? sp_t_arith(t, SP_T_MUL, size, args[0]->bits) : size;
        return one_lane(s, sp_m_new_object(e, (object){.size = size}, true));
    case SP_OP_LIFE_START:
    case SP_OP_LIFE_END:
        sp_m_fill_object(s, *args[0], sp_sym_undef_byte(&e->symbolic));
        return NULL;
    case SP_OP_LOAD:
        return sp_m_promised(s, op->type, load(s, op->type, *args[0], op->align, always),
                             sp_result_attrs(op));
    case SP_OP_STORE:
        store(s, op->args[1]->type, args[1], *args[0], op->align, always);
        return NULL;
    case SP_OP_MASKED_LOAD:
    case SP_OP_MASKED_STORE:
        return run_masked(s, args, op->op == SP_OP_MASKED_LOAD);
    case SP_OP_FILL:
    case SP_OP_MEMCPY:
    case SP_OP_MEMMOVE:
        run_ranged(s, args);
        return NULL;
    case SP_OP_CALL:
        return sp_m_run_call(s, args, unwound);
    case SP_OP_NILCHECK:
        sp_m_observe(s, sp_t_is_zero(t, args[0]->bits), 0, args);
        s->now.reach = sp_t_and(t, s->now.reach, sp_t_nonzero(t, args[0]->bits));
        return args[0];
    case SP_OP_ASSUME:
        sp_m_undefined(s,
                       sp_t_or(t, sp_m_ill_defined(t, *args[0]), sp_t_is_zero(t, args[0]->bits)));
        return NULL;
    case SP_OP_FREEZE:
        return freeze(s, args[0]);
    default:
        break;
    }
    if (op->op == SP_OP_OPAQUE || sp_has_trait(op, SP_TAKES_MEMORY | SP_DERIVED | SP_KEPT))
        return sp_m_opaque(&e->symbolic, op, args, op->op == SP_OP_OPAQUE ? always : s->now.events);
    sp_m_undefined(s, sp_m_traps(&e->symbolic, op, args));
    sp_sym_value result = sp_m_pure(&e->symbolic, op, args);
    bool is_cast = op->op == SP_OP_INTTOPTR && op->type->lane_count == 1;
    return is_cast ? one_lane(s, sp_m_rooted(e, *result)) : result;
}
