// Facts, and what follows from them by propagation alone.
#include "verify/kernel/kernel.h"

enum { DEEPEST = 200 };

struct note *sp_k_note(kernel *k, sp_term of) {
    while (k->notes.count <= of->id)
        SP_PUSH(k->c.arena, k->notes, (struct note){0});
    return &k->notes.at[of->id];
}

static truth opposite(truth of) {
    return of == UNSURE ? UNSURE : of == IS_TRUE ? IS_FALSE : IS_TRUE;
}

static truth stated(kernel *k, const state *at, sp_term atom) {
    const slot *about = atom->id < k->about.count ? k->about.at[atom->id] : NULL;
    const entry *found = about ? sp_k_find_recent(at, about->newest) : NULL;
    if (found && k->transcript)
        SP_PUSH(k->c.arena, k->transcript->used, found);
    return !found ? UNSURE : found->fact == atom ? IS_TRUE : IS_FALSE;
}

static truth evaluate(kernel *k, const state *at, sp_term term, uint32_t depth);

// Takes the arms of the choices that the facts decide.
static sp_term resolve(kernel *k, const state *at, sp_term term, uint32_t depth) {
    for (truth taken;
         term->kind == SP_T_ITE && (taken = evaluate(k, at, term->args[0], depth + 1));)
        term = term->args[taken == IS_TRUE ? 1 : 2];
    return term;
}

// Whether permits show the address to be in the object, or in any if that is NULL, and so the fact.
static bool is_in_object(kernel *k, const state *at, sp_term object, sp_term address,
                         sp_term fact) {
    int64_t low, high;
    bool is = address->width == k->c.width && sp_k_span(k, at, object, address, &low, &high) &&
              low <= 0 && high >= 0 && (object || low < high);
    if (is && k->transcript)
        SP_PUSH(k->c.arena, k->transcript->spanned, fact);
    return is;
}

static truth evaluate_equality(kernel *k, const state *at, sp_term term, uint32_t depth) {
    sp_terms *t = k->c.t;
    sp_term a = resolve(k, at, term->args[0], depth), b = resolve(k, at, term->args[1], depth);
    if (a != term->args[0] || b != term->args[1])
        return evaluate(k, at, sp_t_eq(t, a, b), depth + 1);
    if (sp_t_is_false(a) == sp_t_is_false(b))
        return UNSURE;
    a = sp_t_is_false(a) ? b : a;
    if (a->kind == SP_T_OR &&
        evaluate(k, at, sp_t_and(t, sp_t_is_zero(t, a->args[0]), sp_t_is_zero(t, a->args[1])),
                 depth + 1) == IS_TRUE)
        return IS_TRUE;
    if ((a->kind == SP_T_AND || a->kind == SP_T_EXTRACT) &&
        evaluate(
            k, at,
            sp_t_or(t, sp_t_is_zero(t, a->args[0]), sp_t_is_zero(t, a->args[a->arg_count - 1])),
            depth + 1) == IS_TRUE)
        return IS_TRUE;
    // No object lies at null, unless that is valid.
    return is_in_object(k, at, NULL, a, sp_t_not(t, term)) ? IS_FALSE : UNSURE;
}

static truth evaluate_parts(kernel *k, const state *at, sp_term term, uint32_t depth) {
    if (term->kind == SP_T_EQ)
        return evaluate_equality(k, at, term, depth);
    if (sp_e_is_within(&k->c, term))
        return is_in_object(k, at, term->args[0], term->args[1], term) ? IS_TRUE : UNSURE;
    if (term->kind != SP_T_AND && term->kind != SP_T_OR && term->kind != SP_T_XOR &&
        term->kind != SP_T_ITE)
        return UNSURE;
    truth first = evaluate(k, at, term->args[0], depth + 1);
    truth decisive = term->kind == SP_T_AND ? IS_FALSE : term->kind == SP_T_OR ? IS_TRUE : UNSURE;
    if (term->kind == SP_T_ITE && first)
        return evaluate(k, at, term->args[first == IS_TRUE ? 1 : 2], depth + 1);
    if (first == decisive && term->kind != SP_T_ITE)
        return first;
    truth second = evaluate(k, at, term->args[1], depth + 1);
    if (term->kind == SP_T_ITE)
        return second == evaluate(k, at, term->args[2], depth + 1) ? second : UNSURE;
    if (term->kind == SP_T_XOR)
        return first == IS_TRUE ? opposite(second) : second;
    return second == decisive || second == first ? second : UNSURE;
}

static truth evaluate(kernel *k, const state *at, sp_term term, uint32_t depth) {
    if (sp_t_is_const(term))
        return term->value ? IS_TRUE : IS_FALSE;
    if (term->kind == SP_T_NOT)
        return opposite(evaluate(k, at, term->args[0], depth));
    if (sp_k_note(k, term)->stamp == k->stamp)
        return sp_k_note(k, term)->truth;
    truth found = stated(k, at, term);
    if (!found && depth < DEEPEST)
        found = evaluate_parts(k, at, term, depth);
    if (!found && (term->kind == SP_T_EQ || term->kind == SP_T_ULT || term->kind == SP_T_SLT))
        found = sp_k_in_range(k, at, term);
    sp_k_note(k, term)->stamp = k->stamp;
    return sp_k_note(k, term)->truth = found;
}

truth sp_k_truth(kernel *k, const state *at, sp_term term) {
    k->stamp++;
    return evaluate(k, at, term, 0);
}

static bool assume(kernel *k, state *at, sp_term fact, bool is_required, uint32_t depth) {
    sp_terms *t = k->c.t;
    bool negated = fact->kind == SP_T_NOT;
    sp_term atom = negated ? fact->args[0] : fact;
    truth known = sp_t_is_const(atom) ? (atom->value ? IS_TRUE : IS_FALSE) : stated(k, at, atom);
    if (known)
        return (known == IS_FALSE) == negated;
    sp_k_add(k, at, sp_k_slot(k, atom),
             (entry){.kind = FACT, .fact = fact, .is_required = is_required});
    sp_k_note_range(k, at, fact);
    if (!negated && sp_e_is_within(&k->c, atom))
        sp_k_widen_span(k, at, atom->args[0], atom->args[1]);
    if ((atom->kind != SP_T_AND && atom->kind != SP_T_OR) || depth > DEEPEST)
        return true;
    sp_term parts[] = {atom->args[0], atom->args[1]};
    for (int i = 0; negated && i < 2; i++)
        parts[i] = sp_t_not(t, parts[i]);
    if ((atom->kind == SP_T_OR) == negated)
        return assume(k, at, parts[0], is_required, depth + 1) &&
               assume(k, at, parts[1], is_required, depth + 1);
    for (int i = 0; i < 2; i++) {
        k->stamp++;
        if (evaluate(k, at, parts[i], DEEPEST - 2) == IS_FALSE)
            return assume(k, at, parts[!i], is_required, depth + 1);
    }
    return true;
}

bool sp_k_assume(kernel *k, state *at, sp_term fact) {
    return assume(k, at, fact, false, 0);
}

bool sp_k_assume_required(kernel *k, state *at, sp_term fact) {
    return assume(k, at, fact, true, 0);
}

// To show `a or b`, it is enough to show b where a is false.
static bool follows(kernel *k, const state *at, sp_term goal, uint32_t depth) {
    sp_terms *t = k->c.t;
    truth found = sp_k_truth(k, at, goal);
    bool negated = goal->kind == SP_T_NOT;
    sp_term atom = negated ? goal->args[0] : goal;
    if (found || !depth || (atom->kind != SP_T_AND && atom->kind != SP_T_OR))
        return found == IS_TRUE;
    sp_term parts[] = {atom->args[0], atom->args[1]};
    for (int i = 0; negated && i < 2; i++)
        parts[i] = sp_t_not(t, parts[i]);
    if ((atom->kind == SP_T_OR) == negated)
        return follows(k, at, parts[0], depth - 1) && follows(k, at, parts[1], depth - 1);
    state supposed = *at;
    bool shown = !sp_k_assume(k, &supposed, sp_t_not(t, parts[0])) ||
                 follows(k, &supposed, parts[1], depth - 1);
    for (const entry *e = supposed.history; e != at->history; e = (const entry *)e->link.older)
        e->slot->newest = e->namesake;
    return shown;
}

static void transcribe(kernel *k, const state *at, sp_term goal) {
    transcript *log = k->transcript;
    sp_term formula = sp_t_join(k->c.t, SP_T_AND, log->spanned.count, log->spanned.at);
    for (uint32_t i = 0; i < log->used.count; i++)
        if (sp_k_descends(at->history, log->used.at[i]))
            formula = sp_t_and(k->c.t, formula, log->used.at[i]->fact);
    SP_PUSH(k->c.arena, log->unsatisfiable, sp_t_and(k->c.t, formula, sp_t_not(k->c.t, goal)));
}

bool sp_k_holds(kernel *k, const state *at, sp_term goal) {
    enum { MOST_CASES = 5 };
    transcript *log = k->transcript;
    if (log)
        log->used.count = log->spanned.count = 0;
    bool folds = sp_t_is_const(goal) ? goal->value : follows(k, at, goal, MOST_CASES);
    bool shown = folds || (!sp_t_is_const(goal) && k->effort > BY_FOLDING && sp_k_ask(k, at, goal));
    if (log && folds)
        transcribe(k, at, goal);
    if (log && !shown && k->effort > BY_FOLDING) {
        log->unshown = goal;
        log->stuck = *at;
    }
    return shown;
}

bool sp_k_refines(kernel *k, const state *at, const sp_type *type, value src, value tgt) {
    for (uint32_t i = 0; src != tgt && i < type->lane_count; i++)
        if (!sp_k_holds(k, at, sp_e_refines(&k->c, src[i], tgt[i])))
            return false;
    return true;
}
