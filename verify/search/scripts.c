#include "verify/search/scripts.h"

#include "core/base/stream.h"

enum { FOLDS_IN_A_SCRIPT = 256 };

typedef SP_VEC(sp_term) term_list;

// NULL where it cannot be written.
static const char *script_of(kernel *k, sp_arena *arena, sp_term formula) {
    sp_text_stream stream;
    sp_write_smtlib(k->solver, sp_text_open(&stream), formula);
    char *text = sp_text_close(&stream);
    const char *script = *text ? sp_strdup(arena, text) : NULL;
    free(text);
    return script;
}

// Without `false`, which the folds account for.
static term_list distinct(kernel *k, const sp_term *terms, uint32_t count) {
    bool *seen = SP_NEW_ARRAY(k->c.arena, bool, k->terms.count + 1);
    term_list list = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!seen[terms[i]->id] && !sp_t_is_false(terms[i]))
            SP_PUSH(k->c.arena, list, terms[i]);
        seen[terms[i]->id] = true;
    }
    return list;
}

// That one of the equations is false. It is not folded, since that is what is in doubt.
static sp_term denial(sp_terms *t, const sp_term *equations, uint32_t count) {
    if (count == 1)
        return sp_t_node(t, SP_T_NOT, SP_BOOL, 0, 1, equations);
    sp_term halves[] = {denial(t, equations, count / 2),
                        denial(t, equations + count / 2, count - count / 2)};
    return sp_t_node(t, SP_T_OR, SP_BOOL, 0, 2, halves);
}

static bool write_proof(kernel *k, sp_scripts *to) {
    term_list formulas =
        distinct(k, k->transcript->unsatisfiable.at, k->transcript->unsatisfiable.count);
    term_list folds = distinct(k, k->terms.folds.at, k->terms.folds.count);
    to->goal_count = formulas.count;
    for (uint32_t i = 0; i < folds.count; i += FOLDS_IN_A_SCRIPT) {
        uint32_t left = folds.count - i;
        SP_PUSH(k->c.arena, formulas,
                denial(k->c.t, folds.at + i, left < FOLDS_IN_A_SCRIPT ? left : FOLDS_IN_A_SCRIPT));
    }
    for (uint32_t i = 0; i < formulas.count; i++) {
        const char *script = script_of(k, to->arena, formulas.at[i]);
        if (!script)
            return false;
        SP_PUSH(to->arena, to->shown, script);
    }
    return true;
}

void sp_s_write_scripts(kernel *k, sp_scripts *to, sp_proof *proof) {
    transcript *log = k->transcript;
    *to = (sp_scripts){.arena = to->arena};
    if (proof->proved && !write_proof(k, to))
        proof->proved = false;
    else if (!proof->proved && log->unshown)
        to->unshown = script_of(k, to->arena, sp_k_query(k, &log->stuck, log->unshown));
}
