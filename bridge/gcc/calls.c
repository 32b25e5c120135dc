// Calls, inlined or not, and inline assembly.
#include "bridge/gcc/importer.h"

enum { DEEPEST = 4, MOST_INLINED = 1500 }; // the second in statements, for a side

typedef struct operands {
    SP_VEC(sp_value *) values;
    SP_VEC(sp_attrs) attrs;
} operands;

static void add(importer *im, operands *list, sp_value *value, sp_attrs attrs) {
    SP_PUSH(im->arena, list->values, value);
    SP_PUSH(&im->module->arena, list->attrs, attrs);
}

static place temporary(importer *im, const char *name, type of) {
    return sp_gcc_place_at(of, sp_gcc_temporary(im, name, (uint64_t)number_at(of.aggregate, 0),
                                                (uint64_t)number_at(of.aggregate, 1)));
}

static bool is_aggregate(const node *operand) {
    return operand->is_list && sp_gcc_is(NTH(operand, 0), "aggregate");
}

// An aggregate is passed as the address of a copy.
static sp_value *argument(importer *im, const node *operand, uint32_t index) {
    if (!is_aggregate(operand))
        return sp_gcc_value(im, operand).value;
    place copy =
        temporary(im, sp_format(im->arena, "argument%u", index), sp_gcc_type(im, NTH(operand, 0)));
    if (sp_gcc_is(operand, "ref"))
        sp_gcc_copy(im, copy, sp_gcc_place(im, operand));
    else
        sp_gcc_store_aggregate(im, copy, operand);
    return copy.pointer;
}

// Where the callee leaves an aggregate. Only one that it constructs in place is in its sight.
static place result_slot(importer *im, const node *call) {
    type of = sp_gcc_type(im, NTH(call, 2));
    if (of.ir)
        return (place){of, .pointer = NULL};
    place slot =
        call_flag(call, "in_place") ? sp_gcc_place(im, NTH(call, 1)) : temporary(im, "result", of);
    slot.is_volatile = false;
    sp_gcc_fill(im, slot, NULL);
    return slot;
}

static void take_result(importer *im, const node *call, place slot, sp_value *result) {
    const node *lhs = NTH(call, 1);
    if (!slot.pointer && result && result->type->lane_count)
        sp_gcc_assign(im, lhs, result);
    else if (slot.pointer && !slot.ref && sp_gcc_is(lhs, "ref"))
        sp_gcc_copy(im, sp_gcc_place(im, lhs), slot);
    else if (!slot.pointer && lhs->is_list)
        sp_gcc_refuse(im, "a call that has another type than its result");
}

static sp_value *emit_call(importer *im, operands *list, const sp_type *result) {
    sp_value *op = sp_gcc_emit(im, SP_OP_CALL, result, list->values.count, list->values.at);
    op->arg_attrs = list->attrs.at;
    return op;
}

static void catch_exception(importer *im, const sp_value *op) {
    if (op->effects->flags & SP_FN_NOUNWIND || !im->handler.frame)
        return;
    sp_block *from = im->at, *returned = sp_gcc_new_block(im, "returned");
    sp_gcc_emit(im, SP_OP_CAUGHT, &sp_void_type, 0, NULL);
    sp_add_edge(from, returned);
    sp_add_edge(from, im->at = sp_gcc_new_block(im, "landing"));
    sp_gcc_emit(im, SP_OP_LANDING, &sp_void_type, 0, NULL);
    sp_gcc_throw(im, 0);
    im->at = returned;
}

// Returns whether the callee gets memory that its flags do not speak for.
static bool add_arguments(importer *im, const node *call, operands *list, bool gives_pointer) {
    bool passes_memory = false;
    uint32_t index = 0, first = list->values.count;
    SP_GCC_EACH(it, NTH(call, 4)->first) {
        sp_value *value = argument(im, it, index);
        sp_attrs attrs = {0};
        if (is_aggregate(it))
            attrs = (sp_attrs){SP_ATTR_BYVAL, .align = value->align, .pointee_size = value->aux};
        else if (value->type->kind == SP_TYPE_PTR)
            attrs = sp_gcc_argument_attrs(im, call, index, gives_pointer);
        attrs.extent_arg += attrs.extent_arg ? first - 1 : 0;
        passes_memory |= is_aggregate(it);
        add(im, list, value, attrs);
        index++;
    }
    return passes_memory;
}

static void note_summary(importer *im, const node *call, const sp_value *callee) {
    const node *summary = call_flag(call, "summary");
    if (summary && (summary->first->next || im->untouched.count) && !im->made->summarized &&
        callee->op == SP_OP_GLOBAL)
        im->made->summarized = callee->global->name;
}

// What no run can stand in for: the text that a pass works out, the bytes that a callee
// surely writes, and GCC's own functions.
static const char *obstacle_to_runs(const importer *im, const node *call) {
    if (!im->reading.to_refute)
        return NULL;
    const node *builtin = call_flag(call, "builtin");
    if (builtin && sp_gcc_has_habit(im->reading.pass, SP_GCC_WORKS_OUT_TEXT) &&
        strstr(NTH(builtin, 0)->word, "printf"))
        return "a formatted output";
    // The body was taken down before GCC knew all that it does now of this callee.
    if (im->frame->caller && call_flag(call, "summary"))
        return "a callee's callee";
    return list_has(call_flag(call, "summary"), "kills") ? "a callee that overwrites its operands"
           : sp_gcc_is(NTH(call, 3), "internal")         ? "an internal function"
                                                         : NULL;
}

static void call_unknown(importer *im, const node *call) {
    sp_arena *kept = &im->module->arena;
    const node *callee = NTH(call, 3), *declared = call_flag(call, "declared");
    operands list = {0};
    add(im, &list,
        sp_gcc_is(callee, "internal") ? sp_gcc_routine(im, NTH(callee, 0)->word)
                                      : sp_gcc_value(im, callee).value,
        sp_no_attrs);
    type of = sp_gcc_type(im, NTH(call, 2));
    if (!of.ir)
        add(im, &list, NULL, sp_no_attrs);
    sp_effects *effects = SP_NEW(kept, sp_effects);
    *effects = sp_gcc_effects(im, call);
    if (add_arguments(im, call, &list, of.ir && of.ir->kind == SP_TYPE_PTR))
        effects->flags &= ~(uint32_t)SP_FN_NO_READ_ARG;
    place slot = result_slot(im, call);
    if (slot.pointer) {
        list.values.at[1] = slot.pointer;
        list.attrs.at[1].flags = slot.ref ? 0 : SP_ATTR_NOCAPTURE | SP_ATTR_NOFREE;
        effects->flags &= ~(uint32_t)SP_FN_NO_WRITE_ARG;
    }
    sp_attrs attrs;
    for (uint32_t i = 0; i < im->statics.count; i++)
        if (sp_gcc_static_attrs(im, call, im->statics.at[i].declaration, &attrs))
            add(im, &list, im->statics.at[i].param, attrs);
    sp_value *op = emit_call(im, &list, of.ir ? of.ir : &sp_void_type);
    op->effects = effects;
    op->unmodelled = obstacle_to_runs(im, call);
    // An exception ends the program there, which after must keep.
    op->text = call_flag(call, "terminates") && !im->reading.to_refute ? "terminates" : NULL;
    if (call_flag(call, "malloc") && op->type->kind == SP_TYPE_PTR)
        op->attrs = sp_memdup(kept, &(sp_attrs){.flags = SP_ATTR_NOALIAS}, sizeof attrs);
    sp_gcc_know_library(im, call, op, effects, list.attrs.at);
    // Where it touches no memory but `errno`, that is an `int`.
    bool has_pointer = false;
    for (uint32_t i = 1; i < op->arg_count; i++)
        has_pointer |= sp_type_has_pointer(op->args[i]->type);
    if (list_has(declared, "path") && list_has(declared, "no_read") && !has_pointer &&
        list_has(declared, "no_write") && !(effects->flags & SP_FN_NO_WRITE_ERRNO)) {
        const sp_alias_type *path = sp_gcc_path(im, sp_gcc_find(declared->first, "path"));
        op->tags = sp_memdup(kept, &(sp_tags){.base = path, .access = path}, sizeof(sp_tags));
    }
    note_summary(im, call, op->args[0]);
    catch_exception(im, op);
    take_result(im, call, slot, op);
}

static bool is_passed_as(importer *im, const node *param, const node *operand) {
    type wanted = sp_gcc_type(im, NTH(param, 1));
    if (!wanted.ir || is_aggregate(operand))
        return !wanted.ir && is_aggregate(operand) &&
               number_at(wanted.aggregate, 0) == number_at(NTH(operand, 0), 0);
    const sp_type *given = sp_gcc_is(operand, "ref") ? NULL : sp_gcc_value(im, operand).value->type;
    // C promotes a narrow integer to `int`.
    return given && (sp_type_equal(wanted.ir, given) ||
                     (wanted.ir->kind == SP_TYPE_INT && given->kind == SP_TYPE_INT &&
                      given->bits > wanted.ir->bits));
}

static size_t statement_count(const node *function) {
    size_t count = 0;
    SP_GCC_EACH(it, function->first)
    SP_GCC_EACH(statement, it->first)
    count += statement->is_list;
    return count;
}

// The callee's list, where its body is at hand and fits the call.
static const node *callee_to_inline(importer *im, const node *call) {
    const node *summary = call_flag(call, "summary");
    const char *uid = summary ? NTH(summary, 0)->word : "";
    const node *callee = sp_map_get(&im->callees, uid, strlen(uid));
    if (!callee || list_has(summary, "replaceable") || list_has(NTH(callee, 1), "unsupported"))
        return NULL;
    im->made->has_bodies = true;
    const node *function = NTH(callee, 2), *operand = NTH(call, 4)->first;
    if (!im->reading.bodies || list_has(NTH(function, 1), "variadic"))
        return NULL;
    if (im->inlined + statement_count(function) > MOST_INLINED) {
        im->made->is_lopsided = true;
        return NULL;
    }
    uint32_t depth = 0;
    for (const frame *it = im->frame; it; it = it->caller)
        if (it->function == function || ++depth > DEEPEST)
            return NULL;
    const node *param = sp_gcc_find(function->first, "param");
    if (list_has(NTH(function, 1), "in_place"))
        param = sp_gcc_is(NTH(call, 2), "aggregate") ? param->next : NULL;
    else if (!sp_gcc_is(NTH(call, 2), NTH(function, 0)->word) ||
             !sp_gcc_same_nodes(NTH(call, 2)->first, NTH(function, 0)->first))
        return NULL;
    for (; sp_gcc_is(param, "param") && operand; param = param->next, operand = operand->next)
        if (!is_passed_as(im, param, operand))
            return NULL;
    return param && !sp_gcc_is(param, "param") && !operand ? callee : NULL;
}

// Its locals are the same objects at each call, and hold nothing from one to the next.
static void clear_locals(importer *im, const node *callee) {
    SP_GCC_EACH(it, NTH(callee, 1)->first) {
        if (!sp_gcc_is(it, "local") || !number_at(it, 2))
            continue;
        place all = {.pointer = sp_gcc_address_of(im, NTH(it, 0)),
                     .bits = (uint64_t)number_at(it, 2) * 8,
                     .align = 1};
        sp_gcc_fill(im, all, NULL);
    }
}

static void call_inline(importer *im, const node *call, const node *callee) {
    const node *function = NTH(callee, 2);
    SP_VEC(sp_value *) values = {0};
    if (list_has(NTH(function, 1), "in_place"))
        SP_PUSH(im->arena, values, NULL);
    SP_GCC_EACH(it, NTH(call, 4)->first) {
        sp_value *value = argument(im, it, values.count);
        SP_PUSH(im->arena, values, value);
    }
    place slot = result_slot(im, call);
    frame *caller = im->frame, *inner = SP_NEW(im->arena, frame);
    *inner = (frame){caller, function,
                     sp_format(im->arena, "%s%s.", caller->prefix, NTH(callee, 0)->word),
                     .outward = im->handler, .result = slot};
    inner->outward.is_forbidden |= call_flag(call, "nothrow") != NULL;
    inner->result.ref = NULL;
    im->inlined += statement_count(function);
    im->frame = inner;
    clear_locals(im, callee);
    const node *param = sp_gcc_find(function->first, "param");
    for (uint32_t i = 0; i < values.count; i++, param = param->next)
        sp_gcc_bind_parameter(im, param, values.at[i] ? values.at[i] : slot.pointer);
    sp_position position = im->position;
    sp_gcc_run_frame(im, inner);
    im->position = position;
    im->frame = caller;
    im->at = inner->continuation;
    if (!im->at)
        return;
    sp_value *result =
        inner->returned.count
            ? sp_gcc_emit(im, SP_OP_PHI, slot.type.ir, inner->returned.count, inner->returned.at)
            : NULL;
    take_result(im, call, slot, result);
}

void sp_gcc_call(importer *im, const node *statement) {
    if (sp_gcc_expand_builtin(im, statement))
        return;
    const node *callee = callee_to_inline(im, statement);
    if (callee)
        call_inline(im, statement, callee);
    else
        call_unknown(im, statement);
}

// It is a callee that gets the addresses of its operands in memory, and gives its other outputs.
void sp_gcc_assembly(importer *im, const node *statement) {
    sp_arena *kept = &im->module->arena;
    const node *outputs = NTH(statement, 1), *flags = NTH(statement, 3)->next;
    operands list = {0};
    SP_VEC(sp_field) fields = {0};
    uint64_t size = 0;
    bool names_memory = false, clobbers = sp_gcc_find(flags, "memory");
    add(im, &list, sp_gcc_routine(im, "asm"), sp_no_attrs);
    for (uint32_t group = 1; group <= 2; group++) {
        SP_GCC_EACH(it, NTH(statement, group)->first) {
            if (sp_gcc_is(it, "def")) {
                sp_field field = {sp_gcc_type(im, NTH(it, 1)).ir, size};
                SP_PUSH(im->arena, fields, field);
                size += field.type->size;
                continue;
            }
            bool is_memory = sp_gcc_is(it, "ref");
            names_memory |= is_memory;
            add(im, &list, is_memory ? sp_gcc_place(im, it).pointer : sp_gcc_value(im, it).value,
                (sp_attrs){.flags =
                               is_memory || clobbers ? 0 : SP_ATTR_NO_READ | SP_ATTR_NO_WRITE});
        }
    }
    for (uint32_t i = 0; clobbers && i < im->statics.count; i++)
        add(im, &list, im->statics.at[i].param, (sp_attrs){.flags = SP_ATTR_NOCAPTURE});
    sp_value *op = emit_call(im, &list,
                             fields.count ? sp_type_struct(kept, fields.at, fields.count, size)
                                          : &sp_void_type);
    sp_effects effects = {.flags = SP_FN_NOUNWIND};
    if (!clobbers)
        effects.flags |= SP_FN_NO_READ_OTHER | SP_FN_NO_WRITE_OTHER | SP_FN_NO_READ_ERRNO |
                         SP_FN_NO_WRITE_ERRNO | SP_FN_NOFREE | SP_FN_NOSYNC;
    if (!clobbers && !sp_gcc_find(flags, "volatile"))
        effects.flags |= SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN | SP_FN_WILLRETURN;
    op->effects = sp_memdup(kept, &effects, sizeof effects);
    op->text = sp_gcc_bytes(kept, NTH(statement, 3), NULL);
    if (im->reading.to_refute && (names_memory || (clobbers && !sp_gcc_find(flags, "volatile"))))
        op->unmodelled = "assembly that names memory";
    uint32_t index = 0;
    SP_GCC_EACH(it, outputs->first)
    if (sp_gcc_is(it, "def"))
        sp_gcc_assign(im, it, sp_gcc_member(im, op, index++));
}
