#include "tests/support/liveness.h"

typedef struct {
    const sp_value *root;  // the parameter, global, local, load or call; NULL if there are several
    const sp_value *start; // the pointer without its last constant steps
    int64_t offset, size;
} span;

liveness liveness_of(const sp_func *func) {
    liveness made = {.func = func};
    made.cfg = sp_cfg_of(&made.arena, func);
    return made;
}

static const sp_value *root_of(const sp_value *pointer, bool *seen, bool *mixed) {
    while (pointer->op == SP_OP_PTRADD)
        pointer = pointer->args[0];
    if (pointer->op != SP_OP_PHI && pointer->op != SP_OP_SELECT)
        return pointer;
    if (seen[pointer->id])
        return NULL;
    seen[pointer->id] = true;
    const sp_value *root = NULL;
    for (uint32_t i = pointer->op == SP_OP_SELECT; i < pointer->arg_count; i++) {
        const sp_value *other = root_of(pointer->args[i], seen, mixed);
        *mixed |= root && other && other != root;
        root = other ? other : root;
    }
    return root;
}

static span span_of(liveness *s, const sp_value *pointer, int64_t size) {
    bool mixed = false;
    const sp_value *root =
        root_of(pointer, SP_NEW_ARRAY(&s->arena, bool, s->func->value_limit), &mixed);
    span result = {mixed ? NULL : root, pointer, 0, size};
    for (; result.start->op == SP_OP_PTRADD && result.start->args[1]->op == SP_OP_CONST;
         result.start = result.start->args[0])
        result.offset += (int64_t)sp_const_bits(result.start->args[1]);
    return result;
}

static span stored_by(liveness *s, const sp_value *store) {
    return span_of(s, store->args[0], (int64_t)store->args[1]->type->size);
}

static bool may_overlap(span a, span b) {
    if (a.start == b.start)
        return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
    // Two loads may well give one pointer.
    return !b.root || a.root == b.root || (a.root->op == SP_OP_LOAD && b.root->op == SP_OP_LOAD);
}

static bool accesses(liveness *s, const sp_value *op, span bytes) {
    int64_t size = INT32_MAX;
    if (op->op == SP_OP_STORE || op->op == SP_OP_LOAD)
        size = (int64_t)(op->op == SP_OP_STORE ? op->args[1] : op)->type->size;
    else if (op->arg_count == 3 && op->args[2]->op == SP_OP_CONST)
        size = (int64_t)sp_const_bits(op->args[2]);
    return may_overlap(bytes, span_of(s, op->args[0], size));
}

static bool overwrites(liveness *s, const sp_value *op, span bytes) {
    return op->op >= SP_OP_STORE && op->op <= SP_OP_CMPXCHG && op->op != SP_OP_MASKED_LOAD &&
           accesses(s, op, bytes);
}

static bool is_callers(span bytes) {
    uint32_t flags = sp_result_attrs(bytes.root)->flags;
    return bytes.root->op == SP_OP_GLOBAL || bytes.root->op == SP_OP_LOAD ||
           (bytes.root->op == SP_OP_PARAM && !(flags & (SP_ATTR_BYVAL | SP_ATTR_DEAD_ON_RETURN)));
}

typedef enum { PASSES, READS, ENDS } meeting;

static meeting meet_call(liveness *s, const sp_value *call, span bytes) {
    const sp_effects *effects = sp_call_effects(call);
    bool passed = false, blind = false;
    for (uint32_t i = 1; i < call->arg_count; i++) {
        if (call->args[i]->type->kind != SP_TYPE_PTR ||
            span_of(s, call->args[i], 1).root != bytes.root)
            continue;
        const sp_attrs *attrs = sp_arg_attrs(call, i);
        passed = true;
        blind |= attrs->initializes_count || (attrs->flags & (SP_ATTR_NO_READ | SP_ATTR_BYVAL));
    }
    if (effects->heap == SP_HEAP_FREE || effects->heap == SP_HEAP_REALLOC)
        return passed || bytes.root->op == SP_OP_LOAD ? ENDS : PASSES;
    // Only a callee that is sure to be an event counts as a reader.
    bool plain = !effects->heap && !(effects->flags & (SP_FN_LIBRARY | SP_FN_NO_WRITE_OTHER));
    if (passed)
        return plain && !blind && !(effects->flags & SP_FN_NO_READ_ARG) ? READS : ENDS;
    bool shared = is_callers(bytes) && !(sp_result_attrs(bytes.root)->flags & SP_ATTR_NOALIAS);
    return plain && shared && !call->tags && !(effects->flags & SP_FN_NO_READ_OTHER) ? READS
                                                                                     : PASSES;
}

static meeting meet(liveness *s, const sp_value *op, span bytes) {
    if (!bytes.root)
        return ENDS;
    if (op->op == SP_OP_CALL)
        return meet_call(s, op, bytes);
    if (op->op == SP_OP_RETURN)
        return is_callers(bytes) ? READS : ENDS;
    if (op->op == SP_OP_LIFE_END || op->op == SP_OP_LIFE_START)
        return op->args[0] == bytes.root ? ENDS : PASSES;
    return overwrites(s, op, bytes) ? ENDS : PASSES;
}

typedef struct {
    const sp_value *store;
    span bytes;
    bool *seen;
    bool read, lost;
} search;

static void follow(liveness *s, search *found, const sp_value *op) {
    const sp_block *block = op->block;
    for (; op; op = op->next) {
        meeting met = op == found->store ? PASSES : meet(s, op, found->bytes);
        found->read |= met == READS;
        found->lost |= met == ENDS;
        if (met != PASSES)
            return;
    }
    for (uint32_t i = 0; i < block->succs.count; i++) {
        const sp_block *next = block->succs.at[i];
        if (!found->seen[next->id]) {
            found->seen[next->id] = true;
            follow(s, found, next->first);
        }
    }
}

bool store_has_history(liveness *s, const sp_value *store, bool loads) {
    span bytes = stored_by(s, store);
    for (uint32_t i = 0; i < s->cfg.count; i++) {
        SP_EACH_VALUE(op, s->cfg.order[i]) {
            if (op == store)
                return false;
            if (overwrites(s, op, bytes) ||
                (op->op == SP_OP_LOAD && (loads || op == store->args[1]) && accesses(s, op, bytes)))
                return true;
        }
    }
    return false;
}

bool store_is_read(liveness *s, const sp_value *store) {
    span bytes = stored_by(s, store);
    sp_op stored = store->args[1]->op;
    if (sp_is_ordered(store) || stored == SP_OP_UNDEF || stored == SP_OP_POISON || !bytes.root ||
        (!is_callers(bytes) && bytes.root->op != SP_OP_LOCAL))
        return false;
    search found = {store, bytes, SP_NEW_ARRAY(&s->arena, bool, s->func->block_limit), false,
                    false};
    follow(s, &found, store);
    return found.read && !found.lost;
}

bool store_is_live(liveness *s, const sp_value *store) {
    return store_is_read(s, store) &&
           !store_has_history(s, store, store->args[1]->op == SP_OP_CONST);
}

const sp_value *store_next_reader(liveness *s, const sp_value *store) {
    span bytes = stored_by(s, store);
    const sp_value *op = store->next;
    while (op && meet(s, op, bytes) == PASSES)
        op = op->next;
    return op && op->op == SP_OP_CALL && op->next->op != SP_OP_CAUGHT ? op : NULL;
}
