// Loads, stores, fills and copies that are no events ("Memory Access and Addressing Operations",
// "Standard C/C++ Library Intrinsics", "Masked Vector Load and Store Intrinsics").
//
// Memory holds what a plain load would give. So a byte that another thread may be writing is undef
// there ("Memory Model for Concurrent Operations").
#include <string.h>

#include "verify/semantics/semantics.h"

enum { BYTE = 8, LARGEST_VALUE = 1 << 14 };

region sp_e_region(lane pointer, sp_term length) {
    return (region){pointer.origins, pointer.object, pointer.bits, length, false};
}

// Any bytes of a known object can be read, and those of a live private one written. But a release
// orders the writes even to an object that gets out only later.
static sp_term evidence(step *s, region bytes, right wanted) {
    const origin *known = sp_e_known_object(s->c, bytes.origins);
    if (!known || !known->size || known->pointer->object != bytes.object ||
        (wanted != MAY_READ && (!sp_e_is_private(s, bytes.origins) || s->frame->has_releases)))
        return NULL;
    sp_terms *t = s->t;
    sp_term offset = sp_t_sub(t, bytes.address, known->pointer->bits);
    sp_term inside = sp_t_and(t, sp_t_ule(t, bytes.length, known->size),
                              sp_t_ule(t, offset, sp_t_sub(t, known->size, bytes.length)));
    return wanted == MAY_READ ? inside
                              : sp_t_and(t, inside, sp_c_alive(s, sp_only_origin(bytes.origins)));
}

void sp_e_require_address(step *s, lane pointer, sp_term touches, uint64_t align) {
    if (pointer.bits->width != s->c->width)
        sp_c_stop(s, "memory with pointers of another width is not modelled");
    sp_c_require(s, sp_t_implies(s->t, touches, sp_t_not(s->t, sp_e_ill_defined(s->c, pointer))));
    sp_c_require(s, sp_t_implies(s->t, touches, sp_e_aligned(s->c, pointer.bits, align)));
}

// `writeonly` lets a function read back what it has written, so one such read excuses no other.
// `readnone` does not.
static void use_to_read(step *s, lane pointer, region bytes) {
    const origins *const *forbidden = s->frame->forbidden;
    const origins *unread = sp_origins_and(&s->c->sets, pointer.origins, forbidden[USE_READ]);
    if (!unread->count || (s->frame->side == TGT && sp_c_has_written(s, bytes)))
        return;
    sp_e_use(s, pointer, USE_READ, false);
    EACH_ORIGIN(index, unread) {
        const origins *alone = s->c->origins.at[index].alone;
        sp_term which = sp_t_const(s->t, TOKEN_BITS, index);
        sp_c_require(s, sp_origins_meet(alone, forbidden[USE_WRITE])
                            ? SP_T_CALL(s->t, "not based on", SP_BOOL, which, bytes.object)
                            : SP_T_CALL(s->t, "read back", SP_BOOL, bytes.object, bytes.address,
                                        bytes.length));
    }
}

region sp_e_access(step *s, lane pointer, sp_term length, uint64_t align, claim how) {
    context *c = s->c;
    sp_terms *t = s->t;

    if (length->width > c->width)
        sp_c_stop(s, "a length that is wider than a pointer is not modelled");
    sp_term touches = sp_t_nonzero(t, length);
    if (how.guard)
        touches = sp_t_and(t, how.guard, touches);
    sp_e_require_address(s, pointer, touches, align);
    how.region = sp_e_region(pointer, sp_t_zext(t, length, c->width));
    how.region.bounded = !how.guard;
    if (sp_t_is_false(touches))
        return how.region;
    if (s->frame->side == SRC && !sp_t_is_const(length) && !c->null_may_be_valid)
        sp_c_know(s, sp_t_implies(t, touches, sp_t_nonzero(t, pointer.bits)));
    if (how.right == MAY_READ) {
        use_to_read(s, pointer, how.region);
    } else {
        sp_e_use(s, pointer, USE_WRITE, false);
        sp_c_barrier(s, pointer.origins, sp_e_retyped_by(s, how.labels), NULL);
        how.labels = sp_e_binding_writes(c, how.labels);
    }
    bool is_read_only = sp_origins_within(pointer.origins, c->immutable) ||
                        sp_origins_within(pointer.origins, s->frame->read_only);
    if ((how.right != MAY_READ && is_read_only) ||
        (s->op->flags & SP_TAIL && s->op->op != SP_OP_CALL &&
         sp_origins_within(pointer.origins, c->stack)))
        sp_c_require(s, sp_t_not(t, touches));
    // `tail`: it touches none of the function's own stack.
    if (s->op->flags & SP_TAIL && s->op->op != SP_OP_CALL &&
        sp_origins_meet(pointer.origins, c->stack))
        sp_c_require(
            s, sp_t_implies(t, touches, SP_T_CALL(t, "off the stack", SP_BOOL, pointer.object)));
    // 'invariant.load' Metadata: even a passing value would break it.
    how.exact |= how.right != MAY_READ && s->frame->has_invariant_loads &&
                 !sp_e_is_private(s, pointer.origins);
    if (how.labels && how.labels->promise && sp_e_is_invariant(s->op) &&
        sp_origins_meet(pointer.origins, c->stack) && sp_e_is_private(s, pointer.origins))
        sp_c_stop(s, "an invariant load of a local is not modelled");
    how.evident = how.labels || how.exact ? NULL : evidence(s, how.region, how.right);
    sp_c_claim(s, how);
    return how.region;
}

// The spare bits of a width such as i1 must be as a store of that type leaves them ('load').
static void require_own_type(step *s, const sp_type *type, const sp_sym_byte *bytes) {
    for (uint32_t i = 0; i < type->lane_count; i++) {
        const sp_lane *shape = &type->lanes[i];
        if (shape->index || !(shape->unit_bits % BYTE))
            continue;
        sp_sym_byte top = bytes[shape->offset +
                                (s->c->symbolic.module->big_endian ? 0 : shape->unit_bits / BYTE)];
        sp_c_require(s, SP_T_CALL(s->t, "stored as this type", SP_BOOL, top.data, top.undef,
                                  sp_t_const(s->t, TOKEN_BITS, shape->unit_bits)));
    }
}

static value read_value(step *s, region from, const labels *with, const sp_type *type) {
    value whole = NULL;
    const sp_sym_byte *bytes = sp_c_read(s, from, with, type, &whole);
    if (whole)
        return whole;
    if (s->c->rules->odd_loads_are_typed)
        require_own_type(s, type, bytes);
    // A pointer that is read as an integer may be made a pointer again.
    for (uint64_t i = 0; type->kind != SP_TYPE_PTR && i < type->size; i++)
        if (!sp_t_is_false(bytes[i].provenance))
            sp_e_escape_contents(s, from.origins);
    const origins *held = s->escapes->readable;
    if (sp_origins_meet(from.origins, s->escapes->holders))
        held = sp_origins_or(&s->c->sets, held, s->escapes->stored);
    return sp_e_from_bytes(s->c, type, bytes, held);
}

// Whether another thread may be writing the bytes, which `key` names.
static sp_term races(step *s, region bytes, sp_term key) {
    return sp_e_is_private(s, bytes.origins) || sp_c_owns(s, bytes)
               ? sp_t_bool(s->t, false)
               : SP_T_CALL(s->t, "races", SP_BOOL, key);
}

// Where a plain load races, an unordered one gives one of the values that were written.
static value read_unordered(step *s, region from, const sp_type *type, value plain) {
    context *c = s->c;
    sp_term key = sp_e_with_value(c, sp_e_pair(c, from.object, from.address), type, plain);
    value written = sp_e_unknown(c, "unordered", sp_c_choose(s, key), type, s->escapes->readable);
    lane *lanes = sp_e_new_value(c, type);
    for (uint32_t i = 0; i < type->lane_count; i++) {
        if (c->rules->has_vague_inputs)
            sp_c_know(
                s, sp_t_implies(c->t, races(s, from, key),
                                SP_T_ALL(c->t, plain[i].varies,
                                         sp_t_is_zero(c->t, sp_t_not(c->t, plain[i].undef)),
                                         sp_t_implies(c->t, written[i].poison, plain[i].poison))));
        lanes[i] = sp_e_choose(c, races(s, from, key), written[i], plain[i]);
    }
    return lanes;
}

// What an access promises may be about the bytes that it finds, or leaves.
static const labels *labels_of(step *s, region bytes, value stored) {
    context *c = s->c;
    sp_term place = bytes.address;
    if (s->op->unmodelled)
        place = sp_e_pair(c, place, sp_c_version(s, bytes));
    if (stored && sp_e_is_invariant(s->op))
        place = sp_e_with_value(c, place, s->op->args[1]->type->lanes->type, stored);
    // `syncscope`: it is atomic only for some threads.
    if (s->op->ordering && s->op->text)
        sp_e_promise_bits(s,
                          SP_T_CALL(c->t, "scope", TOKEN_BITS, bytes.address, bytes.length,
                                    sp_c_version(s, bytes), sp_e_name(c, s->op->text)),
                          s->op->op, 1);
    return sp_e_access_labels(s, 0, place);
}

value sp_e_load(step *s, lane pointer, const sp_type *type, uint64_t align, sp_term guard) {
    region bytes = sp_e_region(pointer, sp_e_word(s->c, type->size));
    const labels *with = labels_of(s, bytes, NULL);
    region from = sp_e_access(s, pointer, bytes.length, align,
                              (claim){.right = MAY_READ, .guard = guard, .labels = with});
    value loaded = read_value(s, from, with, type);
    return s->op->ordering ? read_unordered(s, from, type, loaded) : loaded;
}

static void store(step *s, lane pointer, const sp_type *type, value stored, uint64_t align,
                  sp_term guard) {
    context *c = s->c;
    bool is_atomic =
        s->op->ordering && (s->frame->publishes || !sp_e_is_private(s, pointer.origins));
    const labels *with = labels_of(s, sp_e_region(pointer, sp_e_word(c, type->size)), stored);
    content bytes = {.kind = OF_VALUE, .value = stored, .type = type};
    region to = sp_e_access(s, pointer, sp_e_word(c, type->size), align,
                            (claim){.right = is_atomic ? MAY_WRITE_ATOMICALLY : MAY_WRITE,
                                    .guard = guard,
                                    .labels = with,
                                    .contents = sp_memdup(c->arena, &bytes, sizeof bytes),
                                    .exact = is_atomic});
    // `initializes`: an atomic write is undefined if no plain one has come first.
    if (s->op->ordering && sp_origins_meet(to.origins, s->frame->initialized) &&
        !(s->frame->side == SRC ? sp_c_owns : sp_c_has_written)(s, to))
        sp_c_require(s, SP_T_CALL(c->t, "initialized", SP_BOOL, to.object, to.address, to.length));
    for (uint32_t i = 0; i < type->lane_count; i++)
        if (stored[i].object)
            sp_e_hold(s, to.origins, stored[i].origins);
    // Others may be writing there too, and then a plain load finds some other value.
    if (is_atomic) {
        sp_term place = sp_e_pair(c, to.object, to.address);
        lane *lanes = (lane *)sp_e_unknown(c, "raced", sp_e_with_value(c, place, type, stored),
                                           type, s->escapes->readable);
        for (uint32_t i = 0; i < type->lane_count; i++)
            lanes[i] = sp_e_choose(c, races(s, to, place), lanes[i], stored[i]);
        bytes.value = lanes;
    }
    sp_c_write(s, to, bytes, with, guard);
}

static value run_masked(step *s, const value *args) {
    context *c = s->c;
    const sp_value *op = s->op;
    bool writes = op->op == SP_OP_MASKED_STORE;
    const sp_type *type = writes ? op->args[1]->type : op->type, *element = type->lanes[0].type;
    uint32_t mask_operand = writes ? 2 : 1;
    lane *lanes = sp_e_new_value(c, type);
    if (element->bits % BYTE || op->args[mask_operand]->type->lane_count != type->lane_count)
        sp_c_stop(s, "a masked access to lanes that are not whole bytes is not modelled");
    for (uint32_t i = 0; i < type->lane_count; i++) {
        lane mask = args[mask_operand][i], pointer = *args[0];
        sp_term on = sp_t_nonzero(c->t, mask.bits), unsure = sp_e_ill_defined(c, mask);
        // An undef lane of the mask is not undefined, and a poison one may not be. Nothing is
        // assumed of an op that has either, but that it is the same op.
        sp_term which =
                    SP_T_CALL(c->t, "mask", TOKEN_BITS, sp_e_word(c, i), sp_e_word(c, op->align),
                              sp_e_word(c, element->size << 1 | writes)),
                same_op = sp_e_with_value(c, sp_e_with_value(c, which, element, &mask), element,
                                          &pointer);
        sp_c_require(s, sp_t_implies(c->t, unsure, SP_T_CALL(c->t, "kept", SP_BOOL, same_op)));
        sp_c_require(s, sp_t_implies(c->t, on, sp_e_aligned(c, pointer.bits, op->align)));
        pointer.bits = sp_t_offset(c->t, pointer.bits, (int64_t)(i * element->size));
        lane data = writes ? args[1][i] : args[2][i];
        value blurred = sp_e_unknown(c, "masked", sp_e_with_value(c, same_op, element, &data),
                                     element, s->escapes->readable);
        if (writes) {
            store(s, pointer, element, &args[1][i], 1, on);
            if (!sp_t_is_false(unsure))
                sp_c_write(s, sp_e_region(pointer, sp_e_word(c, element->size)),
                           (content){.kind = OF_VALUE, .value = blurred, .type = element}, NULL,
                           unsure);
            continue;
        }
        lane loaded = *sp_e_load(s, pointer, element, 1, on);
        blurred = sp_e_unknown(
            c, "masked", sp_e_with_value(c, sp_e_pair(c, same_op, blurred->bits), element, &loaded),
            element, s->escapes->readable);
        lanes[i] = sp_e_choose(c, unsure, *blurred, sp_e_choose(c, on, loaded, data));
    }
    return writes ? NULL : lanes;
}

// Attributes that say how the op uses an operand are true of any fill or copy, but for a few.
static void promise_operand(step *s, const value *args, uint32_t operand) {
    context *c = s->c;
    const sp_value *op = s->op;
    const sp_attrs *attrs = sp_arg_attrs(op, operand);
    bool is_written = !operand && op->op != SP_OP_MASKED_LOAD;
    uint32_t flags = attrs->flags & ~(uint32_t)(SP_ATTR_NOUNDEF | SP_ATTR_NONNULL |
                                                SP_ATTR_NOCAPTURE | SP_ATTR_NOFREE |
                                                (is_written ? SP_ATTR_NO_READ : SP_ATTR_NO_WRITE));
    if (op->op == SP_OP_MEMCPY)
        flags &= ~(uint32_t)SP_ATTR_NOALIAS;
    if (!flags && !sp_e_counts_bytes(attrs))
        return;
    sp_term token = sp_t_const(c->t, TOKEN_BITS, op->op);
    for (uint32_t i = 0; i < op->arg_count; i++)
        token = sp_e_with_value(c, token, op->args[i]->type, args[i]);
    sp_e_promise_pointer(s, token, operand, attrs, flags);
}

static void fill(step *s, const value *args) {
    context *c = s->c;
    const labels *with = sp_e_access_labels(s, 0, args[0]->bits);
    sp_sym_byte byte = sp_e_byte_of(c, s->op->args[1]->type, args[1], 0);
    content bytes = {.kind = FILLED, .byte = sp_memdup(c->arena, &byte, sizeof byte)};
    region to = sp_e_access(s, *args[0], args[2]->bits, s->op->align,
                            (claim){.right = MAY_WRITE,
                                    .labels = with,
                                    .contents = sp_memdup(c->arena, &bytes, sizeof bytes)});
    sp_c_write(s, to, bytes, with, NULL);
}

// 'tbaa.struct' Metadata: each field of a copy has a type tag of its own. The bytes between them
// need not be copied, which is a promise that those of the destination are of no use.
// Returns whether there are fields. Their writes and the padding's then make up all of the copy.
static bool use_fields(step *s, region bytes, const content *written, const labels *of_whole) {
    if (!sp_t_is_const(bytes.length) || sp_e_is_closed(s, !written))
        return false;
    layout parts = sp_e_layout(s->c, s->op->tags, (uint64_t)bytes.length->value);
    for (uint32_t i = 0; i < parts.count; i++) {
        const sp_tagged_field *field = &parts.at[i];
        region part = {bytes.origins, bytes.object,
                       sp_t_offset(s->t, bytes.address, (int64_t)field->start),
                       sp_e_word(s->c, field->size), true};
        const labels *with = sp_e_field_labels(s, field);
        if (field->access || written)
            sp_c_claim(
                s,
                (claim){.region = part, .right = written ? MAY_WRITE : MAY_READ, .labels = with});
        if (!written)
            continue;
        content own = *written;
        own.offset = (int64_t)field->start;
        if (!field->access && s->c->loses_padding)
            own = (content){.kind = FILLED, .byte = s->c->poison_byte};
        s->c->tgt_has_padding |= !field->access && s->frame->side == TGT;
        sp_c_write(s, part, own, field->access ? with : of_whole, NULL);
    }
    return parts.count;
}

static void copy(step *s, const value *args) {
    context *c = s->c;
    sp_terms *t = s->t;
    const sp_value *op = s->op;
    // What it reads would be claimed to have its type after the write, which may overlap it.
    if (op->op == SP_OP_MEMMOVE && op->tags && op->tags->field_count)
        sp_c_stop(s, "a memmove with type tags for its fields is not modelled");
    if (c->rules->stores_set_types && op->tags && op->tags->field_count)
        sp_c_stop(s, "type tags for a copy's fields are not modelled in this dialect");
    const labels *with = sp_e_access_labels(s, 0, args[0]->bits);
    const labels *read = sp_e_access_labels(s, 1, args[1]->bits);
    region from = sp_e_access(s, *args[1], args[2]->bits, op->source_align,
                              (claim){.right = MAY_READ, .labels = read});
    content bytes = sp_c_contents(s, from);
    region to = sp_e_access(s, *args[0], args[2]->bits, op->align,
                            (claim){.right = MAY_WRITE,
                                    .labels = with,
                                    .contents = sp_memdup(c->arena, &bytes, sizeof bytes)});
    use_fields(s, from, NULL, read);
    // 'llvm.memcpy': the ranges are apart, or the same.
    if (op->op == SP_OP_MEMCPY && sp_e_may_alias(c, to.origins, from.origins) &&
        !sp_origins_within(from.origins, c->immutable)) {
        sp_c_require(s, sp_t_or(t, sp_t_is_zero(t, sp_t_sub(t, to.address, from.address)),
                                sp_e_disjoint(c, from, to)));
    }
    const origins *copied =
        use_fields(s, to, &bytes, with) ? NULL : sp_c_copy(s, to, from, with, read);
    if (sp_origins_meet(from.origins, s->escapes->holders))
        sp_e_hold(s, to.origins, copied ? copied : s->escapes->stored);
}

value sp_e_run_access(step *s, const value *args) {
    const sp_value *op = s->op;
    const sp_type *type =
        op->op == SP_OP_LOAD || op->op == SP_OP_MASKED_LOAD ? op->type : op->args[1]->type;
    if (type->size > LARGEST_VALUE)
        sp_c_stop(s, "a value is too large");
    for (uint32_t i = 0; op->arg_attrs && i < op->arg_count; i++)
        promise_operand(s, args, i);
    if (op->op == SP_OP_LOAD)
        return sp_e_load(s, *args[0], type, op->align, NULL);
    if (op->op == SP_OP_MASKED_LOAD || op->op == SP_OP_MASKED_STORE)
        return run_masked(s, args);
    if (op->op == SP_OP_STORE) {
        store(s, *args[0], type, args[1], op->align, NULL);
        return NULL;
    }
    sp_e_require_defined(s, *args[2]);
    (op->op == SP_OP_FILL ? fill : copy)(s, args);
    return NULL;
}

void sp_e_renew(step *s, lane pointer, const sp_sym_byte *fill_with, uint32_t barrier) {
    sp_c_write(s, (region){pointer.origins, pointer.object, NULL, NULL, false},
               (content){.kind = FILLED, .byte = fill_with}, NULL, NULL);
    sp_c_barrier(s, pointer.origins, barrier | RETYPES | OUTDATES, NULL);
}
