// Each route gets a block of its own, with copies of what it computes on the way, and blocks that
// follow each other with no choice are joined. A value that is now made in several places becomes a
// variable, and its phis are built where a use asks for them.
#include "verify/paired/reshape.h"

#include "core/ir/edit.h"

// An operand that is filled in once all definitions are known.
typedef struct request {
    sp_value **slot;
    const sp_value *value;
    sp_block *block;
    enum { ITS_ONLY_COPY, ON_ENTRY, ON_EXIT } when;
} request;

typedef struct shaper {
    sp_arena arena;
    sp_func *out;
    routes routes;
    sp_value **only_copy; // by value id
    sp_block **heads;     // by block id
    sp_map at_exit, at_entry;
    SP_VEC(request) requests;
    SP_VEC(const sp_block *) pending;
} shaper;

static void **slot_of(shaper *s, sp_map *map, const sp_value *value, const sp_block *block) {
    uint32_t key[] = {value->id, block->id};
    return sp_map_slot(&s->arena, map, key, sizeof key);
}

static bool is_variable(const shaper *s, const sp_value *value) {
    return value->block && s->routes.passed[value->block->id];
}

static void ask_for_variable(shaper *s, sp_value **slot, const sp_value *value, sp_block *block) {
    *slot = *slot_of(s, &s->at_exit, value, block);
    if (!*slot)
        SP_PUSH(&s->arena, s->requests, (request){slot, value, block, ON_ENTRY});
}

static void ask_for(shaper *s, sp_value **slot, const sp_value *value, sp_block *block) {
    if (is_variable(s, value))
        ask_for_variable(s, slot, value, block);
    else
        SP_PUSH(&s->arena, s->requests, (request){slot, value, block, ITS_ONLY_COPY});
}

static void define(shaper *s, const sp_value *value, sp_value *copy) {
    if (is_variable(s, value))
        *slot_of(s, &s->at_exit, value, copy->block) = copy;
    else
        s->only_copy[value->id] = copy;
}

static void copy_op(shaper *s, const sp_value *op, sp_block *block) {
    sp_value *copy = sp_emit((sp_place){block, NULL}, op->op, op->type, op->arg_count, NULL);
    sp_value linked = *copy;
    *copy = *op;
    copy->id = linked.id;
    copy->args = linked.args;
    copy->block = block;
    copy->prev = linked.prev;
    copy->next = copy->mem = NULL;
    for (uint32_t i = 0; i < op->arg_count; i++)
        ask_for(s, &copy->args[i], op->args[i], block);
    define(s, op, copy);
}

static bool is_value_phi(const sp_value *op) {
    return op->op == SP_OP_PHI && op->type->kind != SP_TYPE_MEMORY;
}

// No route leads through a phi that is not modelled, so it is no variable, and its copy stays so.
static void copy_body(shaper *s, const sp_block *from, sp_block *block) {
    SP_EACH_VALUE(op, from) {
        if (is_value_phi(op) && !is_variable(s, op)) {
            sp_value *copy = sp_emit((sp_place){block, NULL}, SP_OP_COPY, op->type, 1, NULL);
            copy->unmodelled = op->unmodelled;
            ask_for_variable(s, copy->args, op, block);
            define(s, op, copy);
        } else if (op->op != SP_OP_PHI && op->type->kind != SP_TYPE_MEMORY && op != from->last) {
            copy_op(s, op, block);
        }
    }
}

// All inputs are read before any phi is set.
static void set_phis(shaper *s, const sp_block *entered, uint32_t entry, sp_block *block) {
    sp_value *last = block->last;
    SP_EACH_VALUE(phi, entered)
        if (is_value_phi(phi))
            ask_for(s, sp_emit((sp_place){block, NULL}, SP_OP_COPY, phi->type, 1, NULL)->args,
                    phi->args[entry], block);
    SP_EACH_VALUE(phi, entered)
        if (is_value_phi(phi))
            *slot_of(s, &s->at_exit, phi, block) = last = last ? last->next : block->first;
}

static void jump(sp_block *from, sp_block *to) {
    sp_emit((sp_place){from, NULL}, SP_OP_JUMP, &sp_void_type, 0, NULL);
    sp_add_edge(from, to);
}

// The block that goes on in this one, or NULL once this one has ended.
static const sp_block *take_route(shaper *s, const route *r, sp_block *block) {
    if (r->spins) {
        sp_block *loop = sp_add_block(s->out, NULL);
        jump(block, loop);
        jump(loop, loop);
        return NULL;
    }
    const sp_block *end = r->blocks.at[r->blocks.count - 1];
    for (uint32_t i = 0; i < r->blocks.count; i++) {
        set_phis(s, r->blocks.at[i], r->entries.at[i], block);
        if (i + 1 < r->blocks.count)
            copy_body(s, r->blocks.at[i], block);
    }
    if (!s->heads[end->id] && s->routes.arrivals[end->id] == 1)
        return end;
    if (!s->heads[end->id]) {
        s->heads[end->id] = sp_add_block(s->out, end->name);
        SP_PUSH(&s->arena, s->pending, end);
    }
    jump(block, s->heads[end->id]);
    return NULL;
}

// Whether an exception passes on is read from the landing in the very next block, and the real one
// may now lie elsewhere. So the way by which a call unwinds begins with one that says it.
static void keep_unwinding(const sp_value *call, sp_block *way) {
    sp_value *landing = sp_emit((sp_place){way, NULL}, SP_OP_LANDING, &sp_void_type, 0, NULL);
    landing->text = sp_may_unwind_out(call) ? "catch some" : NULL;
    landing->position = call->position;
}

static void fill_block(shaper *s, const sp_block *from, sp_block *block) {
    for (;;) {
        copy_body(s, from, block);
        if (s->routes.count[from->id] != 1 || from->last->op == SP_OP_SWITCH ||
            from->last->unmodelled)
            break;
        from = take_route(s, s->routes.from[from->id], block);
        if (!from)
            return;
    }
    copy_op(s, from->last, block);
    for (uint32_t i = 0; i < s->routes.count[from->id]; i++) {
        sp_block *way = sp_add_block(s->out, NULL);
        sp_add_edge(block, way);
        if (from->last->op == SP_OP_CAUGHT && i)
            keep_unwinding(from->last->prev, way);
        const sp_block *next = take_route(s, &s->routes.from[from->id][i], way);
        if (next) {
            s->heads[next->id] = way;
            SP_PUSH(&s->arena, s->pending, next);
        }
    }
}

// False where a variable has no definition on some path.
static bool answer(shaper *s, request r) {
    if (r.when == ITS_ONLY_COPY)
        return (*r.slot = s->only_copy[r.value->id]);
    for (;; r.block = r.block->preds.at[0], r.when = ON_EXIT) {
        *r.slot = r.when == ON_EXIT ? *slot_of(s, &s->at_exit, r.value, r.block) : NULL;
        if (*r.slot)
            return true;
        if (r.block->preds.count != 1)
            break;
    }
    void **known = slot_of(s, &s->at_entry, r.value, r.block);
    if (!*known && r.block->preds.count) {
        sp_value *phi = *known = sp_emit((sp_place){r.block, r.block->first}, SP_OP_PHI,
                                         r.value->type, r.block->preds.count, NULL);
        phi->name = r.value->name;
        for (uint32_t i = 0; i < phi->arg_count; i++)
            SP_PUSH(&s->arena, s->requests,
                    (request){&phi->args[i], r.value, r.block->preds.at[i], ON_EXIT});
    }
    return (*r.slot = *known);
}

// A local is dead at first even if its `life.start` can never run.
static void keep_starts(shaper *s, const sp_func *func) {
    sp_place unreached = {sp_add_block(s->out, NULL), NULL};
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (op->op == SP_OP_LIFE_START && s->only_copy[op->args[0]->id])
                SP_EMIT(unreached, op->op, op->type, s->only_copy[op->args[0]->id]);
    sp_emit(unreached, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
}

static sp_func *without_body(shaper *s, const sp_func *func) {
    sp_arena arena = {0};
    sp_func *out = sp_memdup(&arena, func, sizeof *func);
    out->arena = arena;
    out->params.at = NULL;
    out->blocks.at = NULL;
    out->params.count = out->params.capacity = out->blocks.count = out->blocks.capacity = 0;
    out->value_limit = out->block_limit = 0;
    out->name = NULL; // its ids are not the original's
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_value *param = func->params.at[i];
        s->only_copy[param->id] = sp_add_param(out, param->name, param->type, param->attrs);
    }
    return out;
}

sp_func *sp_pair_reshape(const sp_func *func) {
    shaper s = {0};
    s.only_copy = SP_NEW_ARRAY(&s.arena, sp_value *, func->value_limit);
    s.heads = SP_NEW_ARRAY(&s.arena, sp_block *, func->block_limit);
    s.out = without_body(&s, func);
    bool whole = sp_pair_find_routes(&s.arena, func, &s.routes);
    if (whole)
        fill_block(&s, func->blocks.at[0], sp_add_block(s.out, NULL));
    for (uint32_t i = 0; i < s.pending.count; i++)
        fill_block(&s, s.pending.at[i], s.heads[s.pending.at[i]->id]);
    while (whole && s.requests.count)
        whole = answer(&s, s.requests.at[--s.requests.count]);
    keep_starts(&s, func);
    sp_arena_free(&s.arena);
    if (!whole)
        sp_func_free(s.out);
    return whole ? s.out : NULL;
}
