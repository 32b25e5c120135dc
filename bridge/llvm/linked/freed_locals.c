// A `stackrestore` is imported as `life.end`, which is weaker: a dead local can be loaded from, and
// started again. This finds the functions in which that could matter.
#include "bridge/llvm/linked/import.h"

// How surely a value points into the local.
typedef enum { NEVER, IF_ESCAPED, DERIVED } link;

typedef struct {
    const sp_value *local;
    uint8_t *links; // by value id
    bool escapes;
} tracing;

static link link_of(const tracing *t, const sp_value *op) {
    if (op == t->local)
        return DERIVED;
    if (!sp_type_has_pointer(op->type))
        return NEVER;
    bool fetches = sp_has_trait(op, SP_TAKES_MEMORY);
    link found = fetches || op->op == SP_OP_INTTOPTR ? IF_ESCAPED : NEVER;
    for (uint32_t i = 0; !fetches && i < op->arg_count; i++)
        found = t->links[op->args[i]->id] > found ? t->links[op->args[i]->id] : found;
    return found;
}

static bool lets_escape(const sp_value *op, uint32_t operand) {
    if (op->op == SP_OP_CALL)
        return (sp_arg_attrs(op, operand)->flags & SP_ATTR_NOCAPTURE) != SP_ATTR_NOCAPTURE;
    bool copies = op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
    return op->op == SP_OP_PTRTOINT || (operand && !copies && sp_has_trait(op, SP_TAKES_MEMORY));
}

static void trace(const sp_cfg *cfg, tracing *t) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = 0; rank < cfg->count; rank++) {
            SP_EACH_VALUE(op, cfg->order[rank]) {
                link found = link_of(t, op);
                changed |= found != t->links[op->id];
                t->links[op->id] = (uint8_t)found;
                for (uint32_t i = 0; i < op->arg_count; i++)
                    t->escapes |= t->links[op->args[i]->id] == DERIVED && lets_escape(op, i);
            }
        }
    }
}

// A phi may bring the freed local to where its `alloca` has made the next one. What a callee does
// through an escaped pointer is the same on both sides.
static link use_by(const tracing *t, const sp_value *op) {
    link found = NEVER;
    if (op->op == SP_OP_LIFE_END || (op->op != SP_OP_PHI && !sp_has_trait(op, SP_TAKES_MEMORY)))
        return NEVER;
    for (uint32_t i = 0; i < op->arg_count; i++)
        found = t->links[op->args[i]->id] > found ? t->links[op->args[i]->id] : found;
    bool reads = op->op == SP_OP_LOAD || op->op == SP_OP_MASKED_LOAD || op->op == SP_OP_MEMCPY ||
                 op->op == SP_OP_MEMMOVE;
    return found == DERIVED || (reads && t->escapes) ? found : NEVER;
}

static link use_after(sp_arena *arena, const tracing *t, const sp_value *end) {
    bool *seen = SP_NEW_ARRAY(arena, bool, end->block->func->block_limit);
    SP_VEC(const sp_value *) waiting = {0};
    SP_PUSH(arena, waiting, end);
    link worst = NEVER;
    while (waiting.count) {
        const sp_value *op = waiting.at[--waiting.count];
        const sp_block *block = op->block;
        for (; op && op != t->local; op = op->next)
            worst = use_by(t, op) > worst ? use_by(t, op) : worst;
        for (uint32_t i = 0; !op && i < block->succs.count; i++) {
            if (!seen[block->succs.at[i]->id])
                SP_PUSH(arena, waiting, block->succs.at[i]->first);
            seen[block->succs.at[i]->id] = true;
        }
    }
    return worst;
}

void sp_li_check_freed_locals(sp_importer *im) {
    sp_function_import *f = im->f;
    for (uint32_t i = 0; i < f->frees.count; i++) {
        sp_value *end = f->frees.at[i];
        sp_arena arena = {0};
        tracing t = {end->args[0], SP_NEW_ARRAY(&arena, uint8_t, f->func->value_limit), false};
        trace(&f->cfg, &t);
        link use = use_after(&arena, &t, end);
        sp_arena_free(&arena);
        if (use == DERIVED)
            end->unmodelled = "a use of a local after its stackrestore";
        if (use != NEVER)
            sp_li_bar_proofs(im, use == DERIVED
                                     ? end->unmodelled
                                     : "!stackrestore of a local that may be read later");
    }
}
