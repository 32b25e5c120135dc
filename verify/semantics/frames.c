// How a function begins and ends: its parameters, globals and locals, and what its caller sees.
#include <string.h>

#include "core/ir/cfg.h"
#include "core/ir/spaces.h"
#include "verify/semantics/semantics.h"

enum {
    // What a parameter says that the caller does, or asks of the function as a whole.
    TAKEN_ON_TRUST = SP_ATTR_NOALIAS | SP_ATTR_WRITABLE | SP_ATTR_RETURNED |
                     SP_ATTR_DEAD_ON_RETURN | SP_ATTR_DEAD_ON_UNWIND,
};

const sp_value sp_e_unwinding = {.op = SP_OP_UNWIND, .type = &sp_void_type},
               sp_e_panicking = {.op = SP_OP_PANIC, .type = &sp_void_type};

static void add_to(context *c, const origins **set, uint32_t index) {
    *set = sp_origins_or(&c->sets, *set, c->origins.at[index].alone);
}

// An object that is there from the start, at any address that is aligned.
static origin *place_object(context *c, uint32_t index, uint32_t width, uint64_t align) {
    uint32_t zeros = align > 1 ? (uint32_t)__builtin_ctzll(align) : 0;
    zeros = zeros < width ? zeros : width - 1;
    sp_term address = sp_t_var(c->t, "address", width - zeros);
    if (zeros)
        address = sp_t_concat(c->t, address, sp_t_const(c->t, zeros, 0));
    origin *it = &c->origins.at[index];
    lane pointer =
        sp_e_pointer(c, address, sp_t_var(c->t, "object", SP_PROVENANCE_BITS), it->alone);
    it->pointer = sp_memdup(c->arena, &pointer, sizeof pointer);
    return it;
}

// "Global Variables". One that may be an alias, or null, is like a pointer that the caller gives.
value sp_e_global(context *c, const sp_global *global) {
    value known = sp_map_get(&c->globals, global->name, strlen(global->name));
    if (known)
        return known;
    uint32_t index = sp_e_new_origin(c);
    bool uncertain = global->flags & SP_GLOBAL_UNCERTAIN;
    origin *it = place_object(c, index, c->width, uncertain ? 1 : global->align);
    known = *sp_map_slot(c->arena, &c->globals, global->name, strlen(global->name)) =
        (void *)it->pointer;
    add_to(c, &c->outer, index);
    if (uncertain) {
        it->pointer = NULL;
        add_to(c, &c->wild, index);
        return known;
    }
    it->global = global;
    it->size = global->flags & SP_GLOBAL_FUNCTION ? NULL : sp_e_word(c, global->size);
    it->exact_size = it->size && !(global->flags & (SP_GLOBAL_EXTERNAL | SP_GLOBAL_MERGED));
    add_to(c, &c->timeless, index);
    if (global->flags & SP_GLOBAL_CONSTANT)
        add_to(c, &c->immutable, index);
    return known;
}

bool sp_e_is_fixed(const sp_value *op) {
    if (op->op == SP_OP_LOCAL)
        return !op->arg_count && !op->block->preds.count && !op->unmodelled;
    return !op->unmodelled && (op->op == SP_OP_CONST || op->op == SP_OP_UNDEF ||
                               op->op == SP_OP_POISON || op->op == SP_OP_GLOBAL);
}

value sp_e_fixed(context *c, frame *f, const sp_value *op) {
    if (f->fixed[op->id])
        return f->fixed[op->id];
    if (op->op != SP_OP_GLOBAL && op->op != SP_OP_LOCAL)
        return f->fixed[op->id] = sp_e_constant(c, op);
    lane pointer = op->op == SP_OP_GLOBAL ? *sp_e_global(c, op->global)
                                          : *c->origins.at[f->origin_of[op->id]].pointer;
    if (op->type->bits != c->width)
        pointer.bits = SP_T_CALL(c->t, "in another space", op->type->bits, pointer.bits);
    return f->fixed[op->id] = sp_memdup(c->arena, &pointer, sizeof pointer);
}

// `namesake` is src's, where it is to be one object with this of tgt's.
static void add_local(context *c, frame frames[2], side owner, const sp_value *placed,
                      const sp_value *namesake) {
    uint32_t index = sp_e_new_origin(c);
    origin *it = place_object(c, index, c->width, placed->align);
    it->size = sp_e_word(c, placed->aux);
    it->exact_size = true;
    it->local[SRC] = namesake;
    it->local[owner] = placed;
    it->first_byte = c->undef_byte;
    add_to(c, &c->stack, index);
    add_to(c, &c->timeless, index);
    for (side which = SRC; which <= TGT; which++)
        if (it->local[which])
            frames[which].origin_of[it->local[which]->id] = index;
}

// `byval` and `noalias` parameters are objects of their own.
static value make_input(context *c, const sp_value *param, const origins **from) {
    const sp_attrs *attrs = sp_result_attrs(param);
    bool is_own =
        param->type->kind == SP_TYPE_PTR && attrs->flags & (SP_ATTR_BYVAL | SP_ATTR_NOALIAS) &&
        (attrs->flags & SP_ATTR_BYVAL || !(param->type->space || c->symbolic.null_is_valid));
    uint32_t index = sp_e_new_origin(c);
    *from = c->origins.at[index].alone;
    if (is_own && attrs->flags & SP_ATTR_BYVAL && param->type->bits == c->width) {
        origin *it = place_object(c, index, c->width, attrs->align);
        it->size = sp_e_word(c, attrs->pointee_size);
        it->exact_size = true;
        add_to(c, &c->stack, index);
        add_to(c, &c->timeless, index);
        return it->pointer;
    }
    add_to(c, is_own ? &c->lent : &c->wild, index);
    if (!is_own)
        add_to(c, &c->outer, index);
    else if (attrs->flags & SP_ATTR_NO_WRITE)
        add_to(c, &c->immutable, index);
    lane *lanes = (lane *)sp_e_unknown(c, "argument", sp_t_var(c->t, "parameter", TOKEN_BITS),
                                       param->type, *from);
    for (uint32_t i = 0; i < param->type->lane_count && attrs->flags & SP_ATTR_NOUNDEF; i++)
        lanes[i] = sp_e_pointer(c, lanes[i].bits, lanes[i].object, lanes[i].origins);
    return lanes;
}

static void note_parameter(context *c, frame *f, const sp_attrs *attrs, const origins *from) {
    uint32_t flags = attrs->flags, effects = f->func->effects.flags;
    const bool says[] = {flags & SP_ATTR_NO_READ || effects & SP_FN_NO_READ_ARG,
                         flags & SP_ATTR_NO_WRITE || effects & SP_FN_NO_WRITE_ARG,
                         flags & SP_ATTR_NOCAPTURE,
                         flags & (SP_ATTR_KEEPS_NO_ADDRESS | SP_ATTR_RETURNS_NO_ADDRESS),
                         flags & SP_ATTR_NOFREE,
                         flags & (SP_ATTR_RETURNS_NO_ACCESS | SP_ATTR_RETURNS_NO_ADDRESS),
                         flags & SP_ATTR_DEAD_ON_RETURN,
                         flags & SP_ATTR_DEAD_ON_UNWIND,
                         attrs->initializes_count,
                         flags & SP_ATTR_NO_WRITE};
    const origins **sets[] = {&f->forbidden[USE_READ], &f->forbidden[USE_WRITE],
                              &f->forbidden[USE_KEEP], &f->forbidden[USE_ADDRESS],
                              &f->forbidden[USE_FREE], &f->forbidden[USE_RETURN],
                              &f->dead_on[0],          &f->dead_on[1],
                              &f->initialized,         &f->read_only};
    for (size_t i = 0; i < SP_COUNT_OF(sets); i++)
        *sets[i] = sp_origins_or(&c->sets, *sets[i] ? *sets[i] : c->none, says[i] ? from : c->none);
}

// A type tag that is not modelled may say that its memory is constant.
bool sp_e_is_invariant(const sp_value *op) {
    return op->unmodelled &&
           (strstr(op->unmodelled, "invariant") || strstr(op->unmodelled, "!tbaa "));
}

// Memory is indexed by addresses alone, so one number must not stand for a place in two spaces.
static void note_space(context *c, const sp_value *op) {
    bool makes = op->op == SP_OP_INTTOPTR || op->op == SP_OP_LOAD;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        const sp_type *type = makes ? op->type : op->args[i]->type;
        bool is_number = makes || op->op == SP_OP_PTRTOINT ||
                         (op->args[i]->op == SP_OP_CONST && (op->op != SP_OP_CMP || type->space));
        if (!is_number || !type->lane_count || type->lanes->type->kind != SP_TYPE_PTR)
            continue;
        uint32_t space = type->lanes->type->space;
        space = sp_null_is_valid_in(space) ? space + 1 : 1;
        c->mixes_spaces |= c->numbered_space && c->numbered_space != space;
        c->numbered_space = space;
    }
}

static void note_op(context *c, frame *f, const sp_value *op) {
    note_space(c, op);
    sp_e_note_scopes(c, f, op);
    f->has_types |= op->tags && (op->tags->access || op->tags->field_count);
    f->publishes |= op->ordering && op->arg_count > 1 && !(sp_e_order(op) & RELEASES) &&
                    op->args[op->arg_count - 1]->op != SP_OP_CONST &&
                    op->args[1]->type->size >= c->width / 8;
    f->has_releases |= f->publishes || sp_e_order(op) & RELEASES;
    f->has_invariant_loads |= sp_e_is_invariant(op);
    c->resizes |= op->op == SP_OP_CALL && sp_call_effects(op)->heap == SP_HEAP_REALLOC;
    for (uint32_t i = 0; i < op->arg_count; i++)
        c->null_may_be_valid |=
            f->func->null_is_valid || sp_null_is_valid_in(op->args[i]->type->space);
    if (op->op == SP_OP_LIFE_START)
        f->starts_dead[op->args[0]->id] = true;
    if (op->op != SP_OP_PTRTOINT)
        return;
    for (op = op->args[0]; op->op == SP_OP_PTRADD && op->args[0]->id < op->id;)
        op = op->args[0];
    add_to(c, &c->exposed, f->origin_of[op->id]);
}

static void add_objects(context *c, frame frames[2], frame *f, const sp_value *op) {
    bool allocates = op->op == SP_OP_CALL && f->side == SRC && op->type->kind == SP_TYPE_PTR &&
                     (sp_call_effects(op)->heap || sp_result_attrs(op)->flags & SP_ATTR_NOALIAS);
    if (op->op == SP_OP_GLOBAL) {
        sp_e_global(c, op->global);
    } else if (op->op == SP_OP_LOCAL && sp_e_is_fixed(op)) {
        if (!f->origin_of[op->id])
            add_local(c, frames, f->side, op, NULL);
    } else if (op->op == SP_OP_LOCAL || allocates) {
        f->origin_of[op->id] = sp_e_new_origin(c);
        add_to(c, &c->unmatched, sp_e_new_origin(c));
        // A `noalias` result is the only way to its block.
        for (frame *any = frames; allocates && any < frames + 2; any++)
            if (any->func->result_attrs.flags & SP_ATTR_NOALIAS)
                add_to(c, &any->forbidden[USE_KEEP], f->origin_of[op->id]);
        for (uint32_t i = 0; i < 2 && op->op == SP_OP_LOCAL; i++)
            add_to(c, &c->stack, f->origin_of[op->id] + i);
    }
}

static void survey(context *c, frame frames[2], frame *f) {
    SP_EACH_BLOCK(block, f->func) {
        SP_EACH_VALUE(op, block) {
            add_objects(c, frames, f, op);
            note_op(c, f, op);
        }
    }
}

// 'memory': "other" is what is neither an argument's nor the function's own, and `errno` may be any
// of the caller's. Constants may be read.
static void forbid_others(context *c, frame *f, const origins *parameters) {
    const origins *others = sp_origins_without(&c->sets, c->outer, parameters);
    const uint32_t effects = f->func->effects.flags;
    if (effects & SP_FN_NO_READ_OTHER)
        f->forbidden[USE_READ] = sp_origins_or(&c->sets, f->forbidden[USE_READ],
                                               sp_origins_without(&c->sets, others, c->immutable));
    if (effects & SP_FN_NO_WRITE_OTHER)
        f->forbidden[USE_WRITE] = sp_origins_or(&c->sets, f->forbidden[USE_WRITE], others);
    if (effects & SP_FN_NO_READ_ERRNO)
        add_to(c, &f->forbidden[USE_READ], OUTSIDE);
    if (effects & SP_FN_NO_WRITE_ERRNO)
        add_to(c, &f->forbidden[USE_WRITE], OUTSIDE);
}

// Src must be able to take the address that tgt's local has.
static bool pair_locals(context *c, frame frames[2], const sp_value *const pair[2]) {
    for (side which = SRC; which <= TGT; which++)
        if (pair[which]->op != SP_OP_LOCAL || !sp_e_is_fixed(pair[which]) ||
            pair[which]->block->func != frames[which].func ||
            frames[which].origin_of[pair[which]->id])
            return false;
    if (pair[SRC]->aux != pair[TGT]->aux ||
        (pair[SRC]->align > 1 && pair[SRC]->align > pair[TGT]->align))
        return false;
    add_local(c, frames, TGT, pair[TGT], pair[SRC]);
    return true;
}

static const sp_sym_byte *keep_byte(context *c, sp_sym_byte byte) {
    return sp_memdup(c->arena, &byte, sizeof byte);
}

bool sp_e_begin(context *c, frame frames[2], const sp_value *const *locals, uint32_t count,
                value **inputs) {
    const sp_func *src = frames[SRC].func;
    c->symbolic =
        (sp_symbolic){.t = c->t, .module = src->module, .null_is_valid = src->null_is_valid};
    c->width = src->module->pointer_bits;
    c->rules = sp_properties_of(src->module);
    c->undef_byte = keep_byte(c, sp_sym_undef_byte(&c->symbolic));
    c->poison_byte = keep_byte(c, sp_sym_poison_byte(&c->symbolic));
    c->zero_byte = keep_byte(c, sp_sym_data_byte(&c->symbolic, sp_t_const(c->t, 8, 0)));
    c->none = c->exposed = c->all = c->stack = c->lent = c->immutable = c->unmatched = c->timeless =
        sp_no_origins(&c->sets);
    sp_e_new_origin(c);
    sp_e_new_origin(c);
    c->promised = frames[SRC].forbidden;
    c->wild = c->outer = c->origins.at[OUTSIDE].alone;
    *inputs = SP_NEW_ARRAY(c->arena, value, src->params.count);
    const origins *parameters = c->none;
    for (frame *f = frames; f < frames + 2; f++) {
        f->fixed = SP_NEW_ARRAY(c->arena, value, f->func->value_limit);
        f->origin_of = SP_NEW_ARRAY(c->arena, uint32_t, f->func->value_limit);
        f->starts_dead = SP_NEW_ARRAY(c->arena, bool, f->func->value_limit);
        note_parameter(c, f, &sp_no_attrs, c->none);
    }
    for (uint32_t i = 0; i < src->params.count; i++) {
        const origins *from;
        (*inputs)[i] = make_input(c, src->params.at[i], &from);
        const sp_type *type = src->params.at[i]->type;
        if (type->kind != SP_TYPE_STRUCT && type->kind != SP_TYPE_ARRAY)
            parameters = sp_origins_or(&c->sets, parameters, from);
        for (frame *f = frames; f < frames + 2; f++) {
            const sp_attrs *attrs = sp_result_attrs(f->func->params.at[i]);
            note_parameter(c, f, attrs, from);
            // A larger size would wrap round to the bytes ahead of the pointer.
            if (attrs->dead_bytes && type->bits == c->width &&
                !(attrs->dead_bytes >> (c->width - 1)))
                SP_PUSH(c->arena, f->dead_bytes,
                        sp_e_region(*(*inputs)[i], sp_e_word(c, attrs->dead_bytes)));
            c->origins.at[sp_only_origin(from)].captures[f->side] =
                attrs->flags & SP_ATTR_NOCAPTURE;
        }
    }
    for (uint32_t i = 0; i + 1 < count; i += 2)
        if (!pair_locals(c, frames, &locals[i]))
            return false;
    // A global's alignment may have risen.
    survey(c, frames, &frames[TGT]);
    survey(c, frames, &frames[SRC]);
    for (frame *f = frames; f < frames + 2; f++)
        forbid_others(c, f, parameters);
    return true;
}

sp_term sp_e_interface(context *c, const sp_func *func) {
    sp_term name = sp_e_name(c, func->abi);
    for (uint32_t i = 0; i < func->params.count; i++)
        name = sp_e_passing(c, name, sp_result_attrs(func->params.at[i]));
    return sp_e_passing(c, name, &func->result_attrs);
}

// 'llvm.lifetime.start': a local that has one anywhere is dead until it runs.
static void begin_lifetimes(step *s) {
    context *c = s->c;
    for (uint32_t i = 0; i < c->origins.count; i++) {
        origin *it = &c->origins.at[i];
        const sp_value *local = it->local[s->frame->side];
        bool is_dead = local && s->frame->starts_dead[local->id];
        if (it->pointer && !it->global && (local || !it->first_byte))
            sp_c_set_alive(s, i, !is_dead);
        if (is_dead && (s->frame->side == TGT || !it->local[TGT]))
            it->first_byte = c->poison_byte;
    }
}

static void read_ahead(step *s) {
    SP_EACH_BLOCK(block, s->frame->func) {
        SP_EACH_VALUE(op, block) {
            s->op = op;
            if (!sp_e_is_known(op))
                sp_c_stop(s, "it has a flag or attribute that is not modelled");
            sp_e_promise_total(s);
            sp_e_note_types(s);
            sp_e_note_local_uses(s);
        }
    }
}

void sp_e_enter(step *s, const value *inputs) {
    context *c = s->c;
    const sp_func *func = s->frame->func;
    const sp_effects *effects = &func->effects;
    if (func->unsupported)
        sp_c_stop(s, func->unsupported);
    if (c->mixes_spaces)
        sp_c_stop(s, "addresses as numbers in several address spaces are not modelled");
    if (effects->flags / 2 >= SP_FN_LIBRARY || func->result_attrs.flags / 2 >= SP_ATTR_SRET)
        sp_c_stop(s, "the function has an attribute that is not modelled");
    sp_term caller = sp_e_name(c, "the caller");
    sp_cfg cfg = sp_cfg_of(c->arena, func);
    s->frame->rank = cfg.rank;
    s->frame->finite_parts = sp_e_finite_parts(c, s->frame, &cfg);
    uint32_t endless = cfg.has_cycle ? SP_FN_WILLRETURN | SP_FN_MUSTPROGRESS : 0;
    uint64_t flags = effects->flags | (effects->flags & SP_FN_WILLRETURN ? SP_FN_MUSTPROGRESS : 0);
    flags &= s->frame->side == SRC ? UINT32_MAX : SP_FN_SPECULATABLE | endless;
    sp_e_promise_bits(s, caller, 0, flags | (uint64_t)!func->null_is_valid << 32);
    sp_e_promise_role(s, caller, effects);
    sp_e_promise_pointer(s, caller, 1, &func->result_attrs,
                         func->result_attrs.flags & TAKEN_ON_TRUST);
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_value *param = s->op = func->params.at[i];
        const sp_attrs *attrs = sp_result_attrs(param);
        if (!sp_e_is_known(param))
            sp_c_stop(s, "a parameter has an attribute that is not modelled");
        sp_e_promise_pointer(s, caller, i + 2, attrs, attrs->flags & TAKEN_ON_TRUST);
        sp_c_set(s, param, sp_e_promised(s, param->type, inputs[i], attrs, true));
    }
    begin_lifetimes(s);
    read_ahead(s);
}

bool sp_e_is_exit(const sp_value *op) {
    return op->op == SP_OP_RETURN || op->op == SP_OP_UNWIND || op->op == SP_OP_PANIC;
}

// 'landingpad'
value sp_e_exception(step *s, const sp_type *type) {
    return sp_e_unknown(s->c, "exception", sp_c_thrown(s), type, s->escapes->readable);
}

// Whether `unwind` only passes on what a callee threw.
static bool passes_on(step *s, const sp_value *op) {
    if (!op->arg_count || !sp_c_thrown(s))
        return !op->arg_count && op == &sp_e_unwinding;
    value thrown = sp_e_exception(s, op->args[0]->type), given = sp_c_get(s, op->args[0]);
    for (uint32_t i = 0; i < op->args[0]->type->lane_count; i++)
        if (!sp_t_is_true(sp_e_refines(s->c, thrown[i], given[i])))
            return false;
    return true;
}

// What `noalias` and `returned` say of the result.
static void promise_result(step *s, value result) {
    context *c = s->c;
    const sp_func *func = s->frame->func;
    if (func->result_attrs.flags & SP_ATTR_NOALIAS && result->object)
        sp_c_require(s, sp_t_implies(c->t, sp_t_nonzero(c->t, result->bits),
                                     SP_T_CALL(c->t, "is new", SP_BOOL, result->object)));
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_value *param = func->params.at[i];
        if (sp_result_attrs(param)->flags & SP_ATTR_RETURNED &&
            sp_c_get(s, param) != sp_c_get(s, s->op->args[0]))
            sp_e_promise_bits(s, sp_e_with_value(c, sp_e_name(c, "returned"), func->result, result),
                              0, 1);
    }
}

// The caller sees its own objects, the globals, and the blocks that have got out.
event sp_e_exit(step *s) {
    context *c = s->c;
    const sp_value *op = s->op;
    const sp_func *func = s->frame->func;
    bool returns = op->op == SP_OP_RETURN, unwinds = op->op == SP_OP_UNWIND;
    if (func->effects.flags & (returns ? SP_FN_NORETURN : unwinds ? SP_FN_NOUNWIND : 0))
        sp_c_require(s, sp_t_bool(c->t, false));
    value *operands = SP_NEW_ARRAY(c->arena, value, op->arg_count + 1);
    const sp_type **types = SP_NEW_ARRAY(c->arena, const sp_type *, op->arg_count + 1);
    event e = {.name = sp_e_pair(c, sp_t_const(c->t, TOKEN_BITS, op->op), sp_e_name(c, op->text)),
               .operand_count = op->arg_count,
               .operands = operands,
               .types = types,
               .result = &sp_void_type,
               .unseen = returns || unwinds ? s->frame->dead_on[unwinds] : c->none,
               .discarded = returns || unwinds ? s->frame->dead_bytes : (regions){0}};
    for (uint32_t i = 0; i < op->arg_count; i++) {
        types[i] = op->args[i]->type;
        operands[i] = sp_c_get(s, op->args[i]);
        if (returns) {
            promise_result(s, operands[i]);
            operands[i] = sp_e_promised(s, types[i], operands[i], &func->result_attrs, false);
        }
        for (uint32_t j = 0; j < types[i]->lane_count; j++)
            if (operands[i][j].object)
                sp_e_give_away(s, operands[i][j], returns);
    }
    if (unwinds && passes_on(s, op)) {
        lane token = sp_e_defined(c, sp_c_thrown(s));
        operands[0] = sp_memdup(c->arena, &token, sizeof token);
        types[0] = sp_type_scalar(c->arena, SP_TYPE_INT, TOKEN_BITS, 0);
        e.operand_count = 1;
    }
    sp_e_escape_contents(s, c->lent);
    const origins *seen = sp_origins_or(&c->sets, s->escapes->readable, c->lent);
    SP_PUSH(c->arena, e.ways,
            (way){.region.origins = sp_origins_without(&c->sets, seen, c->stack),
                  .how = READS,
                  .operand = NO_OPERAND});
    return e;
}
