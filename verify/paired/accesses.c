// The memory that each step touches through its operands.
#include "verify/paired/product.h"

static access *add(product *p, uint32_t index, side s, uint32_t operand_index, uint8_t how) {
    step *at = &p->steps.at[index];
    const sp_value *op = at->op[s];
    if (!at->accesses[s])
        at->accesses[s] = SP_NEW_ARRAY(p->arena, access, op->arg_count);
    node *pointer = operand(p, s, op, operand_index);
    access *added = &at->accesses[s][at->access_count[s]++];
    *added = (access){.span = {pointer->base, pointer->offset, OPEN, .loose = true},
                      .op = op,
                      .step = index,
                      .operand = operand_index,
                      .how = how};
    return added;
}

static bool fits_an_object(const node *base, uint64_t size) {
    return size < (uint64_t)OPEN && (sp_u128)size <= sp_low_bits(base->op->type->bits - 1);
}

static void set_size(access *a, uint64_t size) {
    a->span.loose = !fits_an_object(a->span.base, size);
    a->span.size = a->span.loose ? OPEN : (int64_t)size;
}

static void set_length(access *a, node *length) {
    int64_t size;
    if (sp_pair_constant(length, &size) && fits_an_object(a->span.base, (uint64_t)size)) {
        set_size(a, (uint64_t)size);
    } else {
        a->span.loose = false;
        a->span.length = length;
    }
}

// An inbounds step starts inside the object too.
static int64_t room_needed(const node *pointer, int64_t size) {
    int64_t by, room = size;
    for (const node *n = pointer; n != n->stem && (n->op->flags & SP_INBOUNDS); n = n->args[0]) {
        bool constant = sp_pair_constant(n->args[1], &by);
        if (constant ? by < 0 || by > INT32_MAX / 2 || room > INT32_MAX / 2
                     : !(n->op->flags & SP_NUW))
            break;
        room += constant ? by : 0;
    }
    return room;
}

static void make_certain(product *p, side s, access *a, uint64_t align) {
    a->certain = !a->span.loose;
    a->align = align;
    if (a->certain && a->span.size && !a->span.length) {
        a->span.whole = a->span.size;
        a->span.pointer = operand(p, s, a->op, a->operand);
        a->span.room = room_needed(a->span.pointer, a->span.size);
    }
}

static void add_argument(product *p, uint32_t index, side s, uint32_t i) {
    const sp_value *call = p->steps.at[index].op[s];
    const sp_attrs *attrs = sp_arg_attrs(call, i);
    const sp_effects *effects = sp_call_effects(call);
    if (attrs->flags & SP_ATTR_BYVAL) {
        access *copied = add(p, index, s, i, READS);
        set_size(copied, attrs->pointee_size);
        make_certain(p, s, copied, 1);
    } else if (effects->heap == SP_HEAP_FREE && effects->freed_arg == i) {
        access *freed = add(p, index, s, i, WRITES);
        freed->everything = freed->span.base == freed->span.base->stem && !freed->span.start;
    } else {
        bool reads = !(attrs->flags & SP_ATTR_NO_READ) && !(effects->flags & SP_FN_NO_READ_ARG);
        bool writes = !(attrs->flags & SP_ATTR_NO_WRITE) && !(effects->flags & SP_FN_NO_WRITE_ARG);
        access *passed = add(p, index, s, i, (uint8_t)(READS * reads | WRITES * writes));
        if (attrs->extent_arg && call->args[i]->type->kind == SP_TYPE_PTR)
            set_length(passed, operand(p, s, call, attrs->extent_arg));
    }
}

static void add_sized(product *p, uint32_t index, side s, uint8_t how, const sp_type *type,
                      bool certain) {
    access *added = add(p, index, s, 0, how);
    set_size(added, type->size);
    if (certain)
        make_certain(p, s, added, added->op->align);
}

static void add_ranged(product *p, uint32_t index, side s, uint32_t operand_index, uint8_t how) {
    access *added = add(p, index, s, operand_index, how);
    set_length(added, operand(p, s, added->op, 2));
    // What a volatile copy reads may change under it.
    make_certain(p, s, added, operand_index ? added->op->source_align : added->op->align);
    if (how == READS && sp_is_ordered(added->op))
        added->how |= WRITES;
}

static void add_marker(product *p, uint32_t index, side s) {
    access *marker = add(p, index, s, 0, WRITES);
    marker->certain = marker->everything = true;
    node *local = marker->span.base->stem;
    if (!local->markers.count || local->markers.at[local->markers.count - 1] != index)
        SP_PUSH(p->arena, local->markers, index);
}

static bool touches_no_operand(const sp_value *op) {
    return !sp_has_trait(op, SP_TAKES_MEMORY) || sp_has_trait(op, SP_ENDS_BLOCK) ||
           op->op == SP_OP_FENCE || op->op == SP_OP_LANDING || op->op == SP_OP_NILCHECK ||
           op->op == SP_OP_VARDEF || op->op == SP_OP_KEEPALIVE || op->op == SP_OP_SCOPE;
}

static bool list_side(product *p, uint32_t index, side s) {
    const sp_value *op = p->steps.at[index].op[s];
    sp_op kind = op->op;
    if (kind == SP_OP_LOAD || kind == SP_OP_MASKED_LOAD) {
        add_sized(p, index, s, sp_is_ordered(op) ? READS | WRITES : READS, op->type,
                  kind == SP_OP_LOAD);
    } else if (kind == SP_OP_STORE || kind == SP_OP_MASKED_STORE) {
        add_sized(p, index, s, WRITES, op->args[1]->type, kind == SP_OP_STORE);
    } else if (kind == SP_OP_RMW || kind == SP_OP_CMPXCHG) {
        add_sized(p, index, s, READS | WRITES, op->args[1]->type, true);
    } else if (kind == SP_OP_MEMCPY || kind == SP_OP_MEMMOVE || kind == SP_OP_FILL) {
        add_ranged(p, index, s, 0, WRITES);
        if (kind != SP_OP_FILL)
            add_ranged(p, index, s, 1, READS);
    } else if (kind == SP_OP_LIFE_START || kind == SP_OP_LIFE_END) {
        add_marker(p, index, s);
    } else if (kind == SP_OP_CALL) {
        for (uint32_t i = 1; i < op->arg_count; i++)
            if (sp_type_has_pointer(op->args[i]->type))
                add_argument(p, index, s, i);
    } else {
        return touches_no_operand(op);
    }
    return true;
}

// The callee stays inside before's object, so that is the range that must agree.
static bool redirect_argument(access *before, access *after) {
    if (sp_arg_attrs(before->op, before->operand)->flags & SP_ATTR_BYVAL)
        return before->certain;
    const node *object = before->span.base;
    int64_t size = object->op->op == SP_OP_LOCAL ? sp_pair_extent(object, BEFORE) : 0;
    if (!size || before->everything || before->span.start < 0 || before->span.start > size)
        return false;
    uint64_t distance = (uint64_t)after->span.start - (uint64_t)before->span.start;
    if (before->span.size == OPEN || before->span.start + before->span.size > size)
        before->span = (span){.base = before->span.base, .size = size};
    after->span = (span){after->span.base, wrapped(object, (uint64_t)before->span.start + distance),
                         .size = before->span.size};
    after->how = before->how;
    return true;
}

static void match_twins(product *p, access *before, access *after) {
    const sp_value *op = before->op;
    bool same = sp_pair_refines(operand(p, BEFORE, op, before->operand),
                                operand(p, AFTER, after->op, after->operand));
    if (op->op == SP_OP_LOAD && sp_pair_may_stand_alone(AFTER, op)) {
        after->unproved = !same || (after->align > 1 && after->align > before->align);
        before->redirected = after->redirected = !same_place(&before->span, &after->span);
    } else if (op->op == SP_OP_CALL && !same && !op->unmodelled &&
               !same_place(&before->span, &after->span) && redirect_argument(before, after)) {
        before->redirected = after->redirected = after->unproved = true;
    }
    if (!after->redirected) {
        after->span.tagged = before->span.tagged;
        after->how = before->how;
    }
}

bool sp_pair_list_accesses(product *p, uint32_t index) {
    step *at = &p->steps.at[index];
    EACH_SIDE(s)
        if (at->op[s] && !list_side(p, index, s))
            return false;
    uint32_t twins =
        at->access_count[BEFORE] == at->access_count[AFTER] ? at->access_count[AFTER] : 0;
    EACH_ACCESS(each, at, BEFORE) {
        each->span.tagged = each->op->tags ? each : NULL;
        if (each->certain && !each->everything && each->span.size)
            SP_PUSH(p->arena, each->span.base->stem->witnesses, each);
    }
    for (uint32_t i = 0; i < twins; i++)
        match_twins(p, &at->accesses[BEFORE][i], &at->accesses[AFTER][i]);
    EACH_SIDE(s) {
        EACH_ACCESS(each, at, s) {
            each->unproved |= s == AFTER && !is_shared(at) && !each->everything;
            if (each->redirected)
                each->span.tagged = s == BEFORE && each->op->tags ? each : NULL;
            if ((each->how & WRITES) && (each->redirected || !is_shared(at)))
                SP_PUSH(p->arena, p->changes, each);
        }
    }
    return true;
}
