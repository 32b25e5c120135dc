// Questions to the solver. A query holds the goal, the facts near it, and the definitions of some
// of their terms. What lies further off is a variable, which can only make it harder to prove.
#include "verify/kernel/kernel.h"

typedef struct reach {
    uint32_t goal_terms, fact_terms; // how many of each are kept
    uint32_t facts, entries;         // the most that are taken, and looked at
    uint32_t definitions;
    bool functions; // else their results are variables
} reach;

static const reach reaches[] = {
    [BY_LOCAL_QUERY] = {200, 30, 24, 200, 0, false},
    [BY_SMALL_QUERY] = {1500, 100, 60, 600, 32, true},
    [BY_ANY_QUERY] = {40000, 2000, 400, 4000, 600, true},
};

typedef struct query {
    kernel *k;
    const state *at;
    reach reach;
    uint32_t visit;
    uint32_t unasked; // the latest facts that are taken whether or not they are near
    bool cut_short;
    SP_VEC(sp_term) kept, premises, queue;
} query;

sp_term sp_k_rebuild(sp_terms *t, sp_term term, const sp_term *args) {
    switch (term->kind) {
    case SP_T_NOT:
        return sp_t_not(t, args[0]);
    case SP_T_AND:
    case SP_T_OR:
        return sp_t_join(t, term->kind, 2, args);
    case SP_T_XOR:
        return sp_t_xor(t, args[0], args[1]);
    case SP_T_ITE:
        return sp_t_ite(t, args[0], args[1], args[2]);
    case SP_T_EQ:
        return sp_t_eq(t, args[0], args[1]);
    case SP_T_ULT:
        return sp_t_ult(t, args[0], args[1]);
    case SP_T_SLT:
        return sp_t_slt(t, args[0], args[1]);
    case SP_T_CONCAT:
        return sp_t_concat(t, args[0], args[1]);
    case SP_T_EXTRACT:
        return sp_t_extract(t, args[0], (uint32_t)term->value, term->width);
    case SP_T_SEXT:
        return sp_t_sext(t, args[0], term->width);
    case SP_T_APPLY:
        return sp_t_apply(t, term->name, term->width, term->arg_count, args);
        // clang-format off
    case SP_T_ADD: case SP_T_SUB: case SP_T_MUL: case SP_T_UDIV: case SP_T_SDIV: case SP_T_UREM:
    case SP_T_SREM: case SP_T_SHL: case SP_T_LSHR: case SP_T_ASHR:
        // clang-format on
        return sp_t_arith(t, term->kind, args[0], args[1]);
    case SP_T_CONST:
    case SP_T_VAR:
        break;
    }
    return term;
}

static bool is_kept(query *q, sp_term term) {
    return sp_k_note(q->k, term)->visit == q->visit;
}

static truth decided(query *q, sp_term term) {
    return term->width == SP_BOOL ? sp_k_truth(q->k, q->at, term) : UNSURE;
}

// Most masks of undef and poison are known to be zero, and the formula is far simpler without them.
static sp_term zero_field(query *q, sp_term term) {
    sp_terms *t = q->k->c.t;
    if (term->kind != SP_T_EXTRACT || term->args[0]->width != BYTE_BITS || !term->value)
        return NULL;
    sp_term is_zero = sp_t_is_zero(t, term);
    return decided(q, is_zero) == IS_TRUE ? sp_t_const(t, term->width, 0) : NULL;
}

static bool has_parts(query *q, sp_term term) {
    return term->arg_count &&
           (term->kind != SP_T_APPLY ||
            (q->reach.functions && !(q->k->only_counts && term->width == BYTE_BITS)));
}

// Keeps the nearest parts of the term. Those that the facts decide have none.
static void keep(query *q, sp_term root, uint32_t most) {
    sp_arena *arena = q->k->c.arena;
    q->queue.count = 0;
    SP_PUSH(arena, q->queue, root);
    for (uint32_t next = 0, taken = 0; next < q->queue.count; next++) {
        sp_term term = q->queue.at[next];
        if (sp_t_is_const(term) || is_kept(q, term))
            continue;
        if (taken++ >= most) {
            q->cut_short = true;
            return;
        }
        truth known = term == root || (root->kind == SP_T_NOT && term == root->args[0])
                          ? UNSURE
                          : decided(q, term);
        sp_term image = known ? sp_t_bool(q->k->c.t, known == IS_TRUE) : zero_field(q, term);
        sp_k_note(q->k, term)->visit = q->visit;
        sp_k_note(q->k, term)->image = image;
        if (image)
            continue;
        SP_PUSH(arena, q->kept, term);
        q->cut_short |= term->arg_count && !has_parts(q, term);
        truth arm = term->kind == SP_T_ITE ? decided(q, term->args[0]) : UNSURE;
        for (uint32_t i = 0; has_parts(q, term) && i < term->arg_count; i++)
            if (!arm || i != (arm == IS_TRUE ? 2U : 1U))
                SP_PUSH(arena, q->queue, term->args[i]);
    }
}

// Whether some part near the top is kept already.
static bool touches(query *q, sp_term term, uint32_t depth) {
    if (sp_t_is_const(term))
        return false;
    if (is_kept(q, term) && !sp_k_note(q->k, term)->image)
        return true;
    // A comparison that the goal has as a constant still tells of its operands.
    if (is_kept(q, term) && term->kind != SP_T_EQ && term->kind != SP_T_ULT &&
        term->kind != SP_T_SLT)
        return false;
    for (uint32_t i = 0; depth && has_parts(q, term) && i < term->arg_count; i++)
        if (touches(q, term->args[i], depth - 1))
            return true;
    return false;
}

static void add_premise(query *q, sp_term premise, uint32_t most) {
    SP_PUSH(q->k->c.arena, q->premises, premise);
    keep(q, premise, most);
}

static sp_term in_bounds(query *q, const claim *permit) {
    context *c = &q->k->c;
    region bytes = permit->region;
    sp_term touched = sp_t_nonzero(c->t, bytes.length);
    return sp_t_implies(c->t, permit->guard ? sp_t_and(c->t, permit->guard, touched) : touched,
                        sp_t_and(c->t, sp_e_inside(c, bytes), sp_e_object_fits(c, bytes.object)));
}

// A conjunction is left to its parts, which are facts too.
static bool is_split(sp_term fact) {
    return fact->kind == SP_T_NOT ? fact->args[0]->kind == SP_T_OR : fact->kind == SP_T_AND;
}

static bool is_near(query *q, const entry *e) {
    enum { NEAR = 6 };
    if (e->kind == FACT)
        return !is_split(e->fact) && (q->premises.count <= q->unasked || touches(q, e->fact, NEAR));
    return e->permit->region.origins->count && q->reach.functions &&
           (touches(q, e->permit->region.address, NEAR) ||
            touches(q, e->permit->region.length, NEAR));
}

// The path's conditions go first, since the ops' own facts are many.
static void add_facts(query *q) {
    enum { CONDITIONS, FACTS, PERMITS };
    uint32_t mark = ++q->k->marks, taken = 0;
    bool is_bare = q->k->only_counts && !q->reach.functions;
    for (int round = CONDITIONS; round <= PERMITS; round++) {
        bool only_conditions = round == CONDITIONS || is_bare;
        uint32_t seen = 0, most = round == CONDITIONS ? q->reach.facts / 2 : q->reach.facts;
        for (const entry *e = q->at->history; e; e = (const entry *)e->link.older) {
            if (e->kind == FACT ? e->is_required && only_conditions
                                : e->kind != PERMIT || round != PERMITS)
                continue;
            if (seen++ >= q->reach.entries / (only_conditions ? 4 : 1) || taken >= most) {
                q->cut_short = true;
                break;
            }
            if ((e->kind == FACT && e->slot->mark == mark) || !is_near(q, e))
                continue;
            e->slot->mark = mark;
            taken++;
            add_premise(q, e->kind == FACT ? e->fact : in_bounds(q, e->permit),
                        q->reach.fact_terms);
        }
    }
}

static void add_definitions(query *q, uint32_t *next, uint32_t *made) {
    context *c = &q->k->c;
    for (; *next < q->kept.count; ++*next) {
        sp_term term = q->kept.at[*next], definition = NULL;
        if (term->kind != SP_T_APPLY || (q->reach.functions && !has_parts(q, term)))
            continue;
        if (*made >= q->reach.definitions) {
            q->cut_short = true;
            return;
        }
        if (sp_e_is_within(c, term)) {
            region point = {c->none, term->args[0], term->args[1], sp_e_word(c, 0), false};
            definition = sp_t_and(c->t, sp_t_eq(c->t, term, sp_e_inside(c, point)),
                                  sp_e_object_fits(c, point.object));
        } else {
            definition = sp_k_define_byte(q->k, q->at, term);
        }
        *made += definition != NULL;
        if (definition)
            add_premise(q, definition, q->reach.goal_terms);
    }
}

static void relate_bytes(query *q) {
    enum { MOST_BYTES = 48 };
    sp_term bytes[MOST_BYTES];
    for (uint32_t i = 0, count = 0;
         i < q->kept.count && count < MOST_BYTES && q->reach.definitions && !q->k->only_counts;
         i++) {
        if (q->kept.at[i]->kind != SP_T_APPLY || q->kept.at[i]->width != BYTE_BITS)
            continue;
        for (uint32_t j = 0; j < count; j++) {
            sp_term relation = sp_k_relate_bytes(q->k, bytes[j], q->kept.at[i]);
            if (relation)
                add_premise(q, relation, q->reach.fact_terms);
        }
        bytes[count++] = q->kept.at[i];
    }
}

static sp_term image_of(query *q, sp_term term) {
    if (sp_t_is_const(term) || term->kind == SP_T_VAR)
        return term;
    if (is_kept(q, term) && sp_k_note(q->k, term)->image)
        return sp_k_note(q->k, term)->image;
    sp_term image = sp_k_note(q->k, term)->stand_in;
    if (is_kept(q, term) && has_parts(q, term)) {
        sp_term *args = SP_NEW_ARRAY(q->k->c.arena, sp_term, term->arg_count);
        for (uint32_t i = 0; i < term->arg_count; i++)
            args[i] = image_of(q, term->args[i]);
        image = sp_k_rebuild(q->k->c.t, term, args);
    } else if (!image) {
        image = sp_t_var(q->k->c.t, term->name ? term->name : "far", term->width);
        sp_k_note(q->k, term)->stand_in = image;
    }
    if (is_kept(q, term))
        sp_k_note(q->k, term)->image = image;
    return image;
}

// A fact that the goal has as a part is a constant there, so its own top is rebuilt apart.
static sp_term image_of_premise(query *q, sp_term premise) {
    sp_terms *t = q->k->c.t;
    if (premise->kind == SP_T_NOT)
        return sp_t_not(t, image_of_premise(q, premise->args[0]));
    if (!premise->arg_count || !has_parts(q, premise))
        return image_of(q, premise);
    sp_term *args = SP_NEW_ARRAY(q->k->c.arena, sp_term, premise->arg_count);
    for (uint32_t i = 0; i < premise->arg_count; i++)
        args[i] = image_of(q, premise->args[i]);
    return sp_k_rebuild(t, premise, args);
}

static sp_term formula_of(query *q, sp_term goal) {
    kernel *k = q->k;
    uint32_t next = 0, made = 0;
    // A byte's definition reads memory, which must not ask a question within this one.
    effort allowed = k->effort;
    k->effort = BY_FOLDING;
    q->visit = ++k->marks;
    q->unasked = sp_t_is_false(goal) ? 4 : 0;
    add_premise(q, sp_t_not(k->c.t, goal), q->reach.goal_terms);
    add_definitions(q, &next, &made);
    add_facts(q);
    add_definitions(q, &next, &made);
    relate_bytes(q);
    k->effort = allowed;
    for (uint32_t i = 0; i < q->premises.count; i++)
        q->premises.at[i] = image_of_premise(q, q->premises.at[i]);
    return sp_t_join(k->c.t, SP_T_AND, q->premises.count, q->premises.at);
}

sp_term sp_k_query(kernel *k, const state *at, sp_term goal) {
    return formula_of(&(query){.k = k, .at = at, .reach = reaches[BY_ANY_QUERY]}, goal);
}

bool sp_k_ask(kernel *k, const state *at, sp_term goal) {
    for (effort level = BY_LOCAL_QUERY; level <= k->effort; level++) {
        query q = {.k = k, .at = at, .reach = reaches[level]};
        sp_query asked = k->settings;
        asked.formula = formula_of(&q, goal);
        asked.local = k->effort == BY_LOCAL_QUERY;
        asked.encoding = k->only_counts ? SP_AS_INTEGERS : SP_EITHER_WAY;
        asked.small = level < BY_ANY_QUERY;
        sp_answer answer = sp_t_is_const(asked.formula) ? (asked.formula->value ? SP_SAT : SP_UNSAT)
                                                        : sp_solve(k->solver, &asked);
        if (answer == SP_UNSAT) {
            if (k->transcript)
                SP_PUSH(k->c.arena, k->transcript->unsatisfiable, asked.formula);
            return true;
        }
        if (answer == SP_SAT && !q.cut_short && level > BY_LOCAL_QUERY)
            break;
        // More facts will not make a small query easier.
        level += answer == SP_NO_ANSWER && level == BY_LOCAL_QUERY && k->effort == BY_ANY_QUERY;
    }
    return false;
}
