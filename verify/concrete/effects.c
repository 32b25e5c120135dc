// Ops that touch memory, other than calls.
#include "core/ir/spaces.h"
#include "verify/concrete/threads.h"
#include "verify/concrete/trail.h"

static sp_access access_of(const sp_value *op, uint64_t size, bool writes) {
    return (sp_access){.size = size,
                       .align = op->align,
                       .writes = writes,
                       .by_tail_call = op->flags & SP_TAIL,
                       .tags = op->tags};
}

static sp_need need_of(const sp_machine *machine, const sp_value *op, const sp_type *type) {
    return (sp_need){.type = type,
                     .attrs = sp_result_attrs(op),
                     .steers = machine->plan->marks[op->id] & SP_MARK_STEERS};
}

// The first write to the bytes that a parameter `initializes` must be a plain one. A callee's may
// have come by another way, and so does not count.
static bool initializes_plainly(sp_machine *machine, const sp_value *op, const sp_scalar *pointer,
                                const sp_access *access) {
    if (!access->writes || !(op->ordering || (op->flags & SP_VOLATILE)) ||
        !sp_base_attrs(machine, pointer->param)->initializes_count || !machine->cautious)
        return true;
    for (int64_t at = access->start; at < access->start + (int64_t)access->size;) {
        sp_span span = sp_find_span(machine, access->object, at, machine->time);
        if (span.writer && (span.writer->op == SP_OP_PARAM || span.writer->op == SP_OP_CALL))
            return sp_stop_undefined(machine, "the first write for `initializes` may not be plain");
        at += span.length;
    }
    return true;
}

static bool is_event(const sp_machine *machine, const sp_value *op) {
    return machine->world->terms.alone ? op->flags & SP_VOLATILE : sp_is_ordered(op);
}

// Checks the access through the op's first operand, and lets the world have its turn.
static bool begin_access(sp_machine *machine, const sp_value *op, sp_access *access) {
    sp_scalar pointer = *sp_operand(machine, op, 0);
    const sp_type *type = op->args[0]->type;
    if (!pointer.object && sp_is_known(&pointer)) {
        if (op->flags & SP_VOLATILE)
            return sp_stop_doubtful(machine, "the volatile access may reach a device");
        if ((sp_null_is_valid_in(type->space) || machine->func->null_is_valid) &&
            pointer.bits < SP_FIRST_PAGE) {
            pointer.object = sp_world_first_page(machine->world, type->bits);
            if (!pointer.object)
                return sp_stop_doubtful(machine, "the pointer is null, which may be valid here");
        }
    }
    // Which of the other side's atomics stands for this one is not known.
    if (op->ordering && pointer.object && pointer.object->is_one_sided &&
        !machine->world->terms.alone)
        return sp_stop_unsure(machine, "an atomic is on a global that only one side has");
    if (!sp_check_access(machine, &pointer, access) ||
        !initializes_plainly(machine, op, &pointer, access) ||
        (is_event(machine, op) && !sp_run_access_event(machine, op, access->size)))
        return false;
    if (op->ordering == SP_UNORDERED)
        sp_hold(machine, access, false);
    return !machine->before || !sp_leaves_index_range(machine, op, access) ||
           sp_break_promise(machine, "the bytes lie outside its pointer's `inrange`");
}

static void run_load(sp_machine *machine, const sp_value *op) {
    sp_access access = access_of(op, op->type->size, false);
    uint32_t time = machine->time;
    if (access.size && !begin_access(machine, op, &access))
        return;
    sp_scalar *result = sp_lanes_of(machine, op);
    sp_read_value(machine, access.object, access.start, need_of(machine, op, op->type), result);
    if (access.size && !op->ordering)
        sp_blur_contended(machine, op, &access);
    for (uint32_t i = 0; access.gives_poison && i < op->type->lane_count; i++)
        result[i] = sp_poison();
    if (access.size && (machine->plan->marks[op->id] & SP_MARK_GROUPED))
        sp_check_group(machine, op, result, access.size);
    // Compilers move plain loads past a volatile one, whatever the device has put there.
    if (access.size && (op->flags & SP_VOLATILE) && machine->time != time)
        sp_write_fill(machine, access.object, access.start, access.size,
                      (sp_cell){.flags = SP_IS_VAGUE});
    if (access.size && !result->origin && machine->world->trail && sp_is_constant(access.object))
        result->origin = sp_trail_op(machine, op, (sp_scalar[3]){*sp_operand(machine, op, 0)});
    sp_keep_result_promises(machine, op);
}

static void run_store(sp_machine *machine, const sp_value *op) {
    const sp_type *type = op->args[1]->type;
    sp_access access = access_of(op, type->size, true);
    if (!access.size || !begin_access(machine, op, &access))
        return;
    sp_write_value(machine, access.object, access.start, type, sp_operand(machine, op, 1));
    if (machine->plan->marks[op->id] & SP_MARK_CAPTURES)
        sp_limit_capture(machine, op, &access);
    if (machine->plan->marks[op->id] & SP_MARK_GROUPED)
        sp_check_group(machine, op, sp_operand(machine, op, 1), access.size);
}

static void run_masked(sp_machine *machine, const sp_value *op) {
    bool writes = op->op == SP_OP_MASKED_STORE;
    const sp_type *type = writes ? op->args[1]->type : op->type;
    const sp_type *element = sp_lane_type(type);
    const sp_value *mask = op->args[writes ? 2 : 1];
    sp_scalar promised = *sp_operand(machine, op, 0);
    const sp_scalar *base = &promised;
    if (op->arg_attrs && !sp_keep_promises(machine, &promised, op->args[0]->type, op->arg_attrs))
        return;
    if (element->bits % 8) {
        sp_stop_doubtful(machine, "a masked access is not of whole bytes");
        return;
    }
    // The LangRef does not say whether the alignment is needed with every lane off.
    if (machine->cautious && base->object && !sp_is_aligned(machine, base, op->align)) {
        sp_stop_doubtful(machine, "the address is not aligned as claimed");
        return;
    }
    for (uint32_t i = 0; i < type->lane_count; i++) {
        sp_scalar on =
            sp_use(machine, op, sp_lanes_of(machine, mask)[mask->type->lane_count > 1 ? i : 0], i);
        if (on.flags & SP_IS_UNUSABLE) {
            sp_stop_doubtful(machine, "the mask is poison");
            return;
        }
        // An uninitialised lane may be either, so it must be able to access, and gives what is not
        // known.
        sp_scalar either = sp_vague();
        on.bits |= on.unknown;
        sp_scalar pointer = *base;
        pointer.bits = (pointer.bits + i * element->size) & sp_low_bits(op->args[0]->type->bits);
        sp_access access = access_of(op, element->size, writes);
        access.align = 1;
        if (on.bits && (!sp_check_access(machine, &pointer, &access) ||
                        (!sp_is_aligned(machine, base, op->align) &&
                         !sp_break_promise(machine, "the address is not aligned as claimed"))))
            return;
        sp_need need = need_of(machine, op, element);
        if (!writes)
            sp_lanes_of(machine, op)[i] =
                on.unknown ? either
                : on.bits  ? sp_read_scalar(machine, access.object, access.start, &need)
                           : sp_operand(machine, op, 2)[i];
        else if (on.bits)
            sp_write_scalar(machine, access.object, access.start,
                            on.unknown ? &either : sp_operand(machine, op, 1) + i, element->bits);
    }
}

// Fills and copies check the attributes of their operands even where they touch nothing.
static bool begin_block_op(sp_machine *machine, const sp_value *op, sp_scalar *args) {
    for (uint32_t i = 0; i < op->arg_count; i++) {
        args[i] = *sp_operand(machine, op, i);
        if (op->arg_attrs &&
            !sp_keep_promises(machine, &args[i], op->args[i]->type, &op->arg_attrs[i]))
            return false;
    }
    if (!sp_need_known(machine, &args[2], "the length is poison or uninitialised"))
        return false;
    if (args[2].bits && ((sp_arg_attrs(op, 0)->flags & SP_ATTR_NO_WRITE) ||
                         (op->op != SP_OP_FILL && (sp_arg_attrs(op, 1)->flags & SP_ATTR_NO_READ))))
        return sp_stop_undefined(machine, "an operand's attributes forbid the access");
    return args[2].bits &&
           sp_need_defined(machine, &args[0], "the pointer is poison or uninitialised");
}

static void run_fill(sp_machine *machine, const sp_value *op) {
    sp_scalar args[3] = {0};
    if (!begin_block_op(machine, op, args))
        return;
    sp_access access = access_of(op, (uint64_t)args[2].bits, true);
    if (begin_access(machine, op, &access))
        sp_write_fill(machine, access.object, access.start, access.size,
                      sp_scalar_cell(&args[1], 8, 0, false));
}

static bool check_fields(sp_machine *machine, const sp_tags *tags, uint16_t param,
                         sp_access whole) {
    for (size_t i = 0; tags && i < tags->field_count; i++) {
        const sp_tagged_field *field = &tags->fields[i];
        if (field->start >= whole.size)
            continue;
        void **slot = sp_map_slot(machine->arena, &machine->field_tags, (const void *)&field,
                                  sizeof(const void *));
        if (!*slot)
            *slot = sp_memdup(
                machine->arena,
                &(sp_tags){.base = field->base, .access = field->access, .offset = field->offset},
                sizeof(sp_tags));
        sp_access part = whole;
        part.start += (int64_t)field->start;
        part.size =
            field->size < whole.size - field->start ? field->size : whole.size - field->start;
        part.tags = *slot;
        if (!sp_check_aliasing(machine, param, &part))
            return false;
    }
    return true;
}

// A struct's copy need not copy its padding.
static void blur_padding(sp_machine *machine, const sp_tags *tags, const sp_access *to) {
    for (uint64_t done = 0, next; tags && tags->field_count && done < to->size; done = next) {
        uint64_t covered = done;
        next = to->size;
        for (const sp_tagged_field *at = tags->fields; at < tags->fields + tags->field_count;
             at++) {
            if (at->start <= done && at->start + at->size > covered)
                covered = at->start + at->size;
            if (at->start > done && at->start < next)
                next = at->start;
        }
        if (covered > done)
            next = covered;
        else
            sp_write_fill(machine, to->object, to->start + (int64_t)done, next - done,
                          (sp_cell){.flags = SP_IS_VAGUE});
    }
}

static void run_copy(sp_machine *machine, const sp_value *op) {
    sp_scalar args[3] = {0};
    if (!begin_block_op(machine, op, args))
        return;
    sp_access to = access_of(op, (uint64_t)args[2].bits, true);
    sp_access from = access_of(op, to.size, false);
    from.align = op->source_align;
    from.tags = sp_source_tags(op->tags);
    if (!sp_check_access(machine, &args[1], &from) || !begin_access(machine, op, &to) ||
        !check_fields(machine, op->tags, args[1].param, from) ||
        !check_fields(machine, op->tags, args[0].param, to))
        return;
    int64_t distance = to.start > from.start ? to.start - from.start : from.start - to.start;
    if (op->op == SP_OP_MEMCPY && to.object == from.object && distance &&
        (uint64_t)distance < to.size)
        sp_stop_undefined(machine, "the copy's ranges overlap");
    else
        sp_write_copy(machine, to.object, to.start, from.object, from.start, to.size);
    if (machine->cautious)
        blur_padding(machine, op->tags, &to);
}

static sp_scalar combine(sp_machine *machine, const sp_value *op, sp_scalar old, sp_scalar given) {
    static const struct {
        const char *name;
        sp_op op;
    } kinds[] = {{"add", SP_OP_ADD},  {"sub", SP_OP_SUB},   {"and", SP_OP_AND},
                 {"or", SP_OP_OR},    {"xor", SP_OP_XOR},   {"max", SP_OP_SMAX},
                 {"min", SP_OP_SMIN}, {"umax", SP_OP_UMAX}, {"umin", SP_OP_UMIN}};
    if (sp_text_equal(op->text, "xchg"))
        return given;
    for (size_t i = 0; i < SP_COUNT_OF(kinds) && op->type->kind == SP_TYPE_INT; i++)
        if (sp_text_equal(op->text, kinds[i].name) && !old.unknown && !given.unknown) {
            sp_value step = {.op = kinds[i].op, .type = op->type, .args = op->args + 1};
            return sp_integer_op(machine, &step, (sp_scalar[3]){old, given});
        }
    return sp_vague();
}

static void run_rmw(sp_machine *machine, const sp_value *op) {
    sp_access access = access_of(op, op->type->size, true);
    if (op->type->lane_count != 1) {
        sp_stop_unsure(machine, "an atomic update of a vector is not modelled");
        return;
    }
    if (!begin_access(machine, op, &access))
        return;
    sp_need need = need_of(machine, op, op->type);
    sp_scalar old = sp_read_scalar(machine, access.object, access.start, &need);
    sp_scalar updated = combine(machine, op, old, *sp_operand(machine, op, 1));
    sp_write_scalar(machine, access.object, access.start, &updated, op->type->bits);
    *sp_lanes_of(machine, op) = old;
}

static void run_cmpxchg(sp_machine *machine, const sp_value *op) {
    const sp_type *type = op->args[1]->type;
    sp_access access = access_of(op, type->size, true);
    if (!begin_access(machine, op, &access))
        return;
    sp_call *event = is_event(machine, op) && !machine->adds_atomic
                         ? machine->events.at[machine->events.count - 1]
                         : NULL;
    sp_need need = {.type = type, .attrs = &sp_no_attrs, .steers = true};
    sp_scalar old = sp_read_scalar(machine, access.object, access.start, &need);
    const sp_scalar *expected = sp_operand(machine, op, 1);
    if (!sp_is_known(&old) || !sp_is_known(expected)) {
        sp_stop_doubtful(machine, "it compares values that are not known");
        return;
    }
    bool fails = (op->flags & SP_WEAK) && event && event->act->fails;
    bool swaps = old.bits == expected->bits && !fails;
    if (!swaps && event)
        event->flags |= SP_FN_NO_READ_OTHER; // it releases nothing
    if (swaps)
        sp_write_scalar(machine, access.object, access.start, sp_operand(machine, op, 2),
                        type->bits);
    sp_lanes_of(machine, op)[0] = old;
    sp_lanes_of(machine, op)[1] = (sp_scalar){.bits = swaps};
}

static void run_local(sp_machine *machine, const sp_value *op) {
    sp_scalar count = op->arg_count ? *sp_operand(machine, op, 0) : (sp_scalar){.bits = 1};
    if (!sp_is_known(&count) || count.bits * op->aux >= SP_FAR) {
        sp_stop_doubtful(machine, "the local's size is not known, or too large");
        return;
    }
    sp_object *object =
        sp_make_object(machine, op, SP_OBJECT_LOCAL, (uint64_t)count.bits * op->aux, op->align);
    if (!object)
        return;
    if (machine->plan->marks[op->id] & SP_MARK_STARTS_DEAD)
        sp_end_life(machine, object);
    *sp_lanes_of(machine, op) = sp_pointer_to(machine, object, 0);
}

static void run_lifetime(sp_machine *machine, const sp_value *op) {
    sp_object *object = sp_operand(machine, op, 0)->object;
    if (!object || object->kind != SP_OBJECT_LOCAL) {
        sp_stop_unsure(machine, "a lifetime marker's operand is not a local");
    } else if (op->op == SP_OP_LIFE_END) {
        sp_end_life(machine, object);
        if (machine->plan->marks[op->id] & SP_MARK_POPS)
            object->state[machine->side].is_popped =
                !machine->cautious || sp_stop_doubtful(machine, op->unmodelled);
    } else if (!object->state[machine->side].is_popped) {
        object->state[machine->side].dead = false;
        object->state[machine->side].touches.count = 0;
        sp_write_fill(machine, object, 0, (uint64_t)object->end, sp_undef_cell());
    }
}

static void run_nilcheck(sp_machine *machine, const sp_value *op) {
    const sp_scalar *pointer = sp_operand(machine, op, 0);
    if (!sp_points_inside(pointer, true) &&
        !sp_need_known(machine, pointer, "the pointer is poison or uninitialised"))
        return;
    if (pointer->bits)
        *sp_lanes_of(machine, op) = *pointer;
    else
        sp_leave(machine, SP_RUN_PANICKED, NULL);
}

void sp_run_wide(sp_machine *machine, const sp_value *op) {
    for (uint32_t i = 0; i < op->type->lane_count; i++)
        sp_lanes_of(machine, op)[i] = sp_vague();
    if (op->op != SP_OP_LOAD && op->op != SP_OP_STORE)
        return;
    sp_access access = access_of(op, sp_accessed_type(op)->size, op->op == SP_OP_STORE);
    if (begin_access(machine, op, &access) && access.writes)
        sp_write_fill(machine, access.object, access.start, access.size,
                      (sp_cell){.flags = SP_IS_VAGUE});
}

void sp_run_memory_op(sp_machine *machine, const sp_value *op) {
    static void (*const handlers[SP_OP_COUNT])(sp_machine *, const sp_value *) = {
        [SP_OP_LOAD] = run_load,
        [SP_OP_STORE] = run_store,
        [SP_OP_MASKED_LOAD] = run_masked,
        [SP_OP_MASKED_STORE] = run_masked,
        [SP_OP_FILL] = run_fill,
        [SP_OP_MEMCPY] = run_copy,
        [SP_OP_MEMMOVE] = run_copy,
        [SP_OP_RMW] = run_rmw,
        [SP_OP_CMPXCHG] = run_cmpxchg,
        [SP_OP_CALL] = sp_run_call,
        [SP_OP_LANDING] = sp_run_landing,
        [SP_OP_LOCAL] = run_local,
        [SP_OP_LIFE_START] = run_lifetime,
        [SP_OP_LIFE_END] = run_lifetime,
        [SP_OP_NILCHECK] = run_nilcheck,
        [SP_OP_BOUNDSCHECK] = sp_run_boundscheck,
        [SP_OP_REF_RETAIN] = sp_run_counting,
        [SP_OP_REF_RELEASE] = sp_run_counting,
        [SP_OP_REF_UNOWNED] = sp_run_counting,
        [SP_OP_KEEPALIVE] = sp_run_keepalive,
    };
    machine->adds_atomic = NULL;
    if (handlers[op->op])
        handlers[op->op](machine, op);
    else if (op->op == SP_OP_FENCE && is_event(machine, op))
        sp_run_access_event(machine, op, 0);
    else if (op->op == SP_OP_SCOPE)
        SP_PUSH(machine->arena, machine->scopes_begun, op->tags);
}
