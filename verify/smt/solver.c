#include "verify/smt/solver.h"

#include <stdlib.h>
#include <z3.h>

#include "core/base/clock.h"
#include "verify/smt/alarm.h"
#include "verify/smt/linear.h"

enum {
    // Z3 frees terms only with their context, so it is replaced after this many.
    TERMS_PER_CONTEXT = 100000,
    CACHE_BYTES = 24 << 20,
    MOST_CACHED_TERMS = 4096,
    LINEAR_QUERY_WORK = 60000,
    LOCAL_QUERY_WORK = 40000,
    SMALL_QUERY_WORK = 200000, // in Z3's deterministic units
};
static const double SECONDS_A_TERM = 50e-6; // that the kept solver takes, as a rule

struct sp_solver {
    Z3_context z3;
    Z3_solver kept;
    Z3_model model;
    bool failed;       // a call has gone wrong, so the context cannot be trusted
    bool names_wanted; // in place of numbers
    size_t terms_made;
    uint64_t queries;
    sp_formula formula;
    SP_VEC(Z3_ast) asts; // beside formula.terms, in its arena
    sp_arena cache_arena;
    sp_map cache, hopeless;
};

static const sp_answer answers[] = {SP_UNSAT, SP_SAT};

// Zero is no limit.
static void limit_work(Z3_context z3, Z3_solver solver, unsigned limit) {
    Z3_params params = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, params);
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "rlimit"), limit);
    // Z3 would otherwise swallow Ctrl-C.
    Z3_params_set_bool(z3, params, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    // The older simplex is several times quicker on questions as small as ours.
    Z3_params_set_uint(z3, params, Z3_mk_string_symbol(z3, "arith.solver"), 2);
    Z3_solver_set_params(z3, solver, params);
    Z3_params_dec_ref(z3, params);
}

static void drop_model(sp_solver *solver) {
    if (solver->model)
        Z3_model_dec_ref(solver->z3, solver->model);
    solver->model = NULL;
}

static void close_context(sp_solver *solver) {
    if (!solver->z3)
        return;
    drop_model(solver);
    Z3_solver_dec_ref(solver->z3, solver->kept);
    Z3_del_context(solver->z3);
    solver->z3 = NULL;
}

static void open_context(sp_solver *solver) {
    if (solver->failed || solver->terms_made > TERMS_PER_CONTEXT)
        close_context(solver);
    if (solver->z3)
        return;
    Z3_config config = Z3_mk_config();
    solver->z3 = Z3_mk_context(config);
    Z3_del_config(config);
    Z3_set_error_handler(solver->z3, NULL);
    solver->kept = Z3_mk_simple_solver(solver->z3);
    Z3_solver_inc_ref(solver->z3, solver->kept);

    solver->failed = false;
    solver->terms_made = 0;
}

sp_solver *sp_solver_new(void) {
    sp_arena arena = {0};
    sp_solver *solver = SP_NEW(&arena, sp_solver);
    solver->formula.arena = arena;
    return solver;
}

void sp_solver_free(sp_solver *solver) {
    if (!solver)
        return;
    close_context(solver);
    sp_arena_free(&solver->cache_arena);
    sp_arena arena = solver->formula.arena;
    sp_arena_free(&arena);
}

static Z3_sort sort_of(Z3_context z3, uint32_t width) {
    if (width == SP_INTEGER)
        return Z3_mk_int_sort(z3);
    return width == SP_BOOL ? Z3_mk_bool_sort(z3) : Z3_mk_bv_sort(z3, width);
}

static Z3_ast integer(Z3_context z3, sp_u128 value) {
    char digits[48] = {0}, *at = digits + sizeof digits - 1;
    bool negative = (sp_i128)value < 0;
    for (value = negative ? -value : value; value || !*at; value /= 10)
        *--at = (char)('0' + value % 10);
    if (negative)
        *--at = '-';
    return Z3_mk_numeral(z3, at, Z3_mk_int_sort(z3));
}

static Z3_ast on_integers(Z3_context z3, sp_term_kind kind, const Z3_ast *args) {
    if (kind == SP_T_ADD || kind == SP_T_SUB || kind == SP_T_MUL)
        return (kind == SP_T_ADD   ? Z3_mk_add
                : kind == SP_T_SUB ? Z3_mk_sub
                                   : Z3_mk_mul)(z3, 2, args);
    if (kind == SP_T_UDIV || kind == SP_T_UREM)
        return (kind == SP_T_UDIV ? Z3_mk_div : Z3_mk_mod)(z3, args[0], args[1]);
    return (kind == SP_T_EQ ? Z3_mk_eq : Z3_mk_lt)(z3, args[0], args[1]);
}

static Z3_ast constant(Z3_context z3, uint32_t width, sp_u128 value) {
    if (width == SP_INTEGER)
        return integer(z3, value);
    if (width == SP_BOOL)
        return value ? Z3_mk_true(z3) : Z3_mk_false(z3);
    if (value <= UINT64_MAX)
        return Z3_mk_unsigned_int64(z3, (uint64_t)value, Z3_mk_bv_sort(z3, width));
    return Z3_mk_concat(z3, constant(z3, width - 64, value >> 64),
                        constant(z3, 64, (uint64_t)value));
}

static Z3_symbol symbol_of(const sp_solver *solver, sp_term term) {
    if (!solver->names_wanted)
        return Z3_mk_int_symbol(solver->z3, (int)term->value);
    char name[96];
    snprintf(name, sizeof name, "%.64s.%d", term->name ? term->name : "v", (int)term->value);
    return Z3_mk_string_symbol(solver->z3, name);
}

static Z3_ast ast_of(const sp_solver *solver, sp_term term) {
    return solver->asts.at[sp_formula_place(&solver->formula, term)];
}

static Z3_ast application(const sp_solver *solver, sp_term term) {
    sp_arena scratch = {0};
    Z3_sort *sorts = SP_NEW_ARRAY(&scratch, Z3_sort, term->arg_count);
    Z3_ast *args = SP_NEW_ARRAY(&scratch, Z3_ast, term->arg_count);
    for (uint32_t i = 0; i < term->arg_count; i++) {
        sorts[i] = sort_of(solver->z3, term->args[i]->width);
        args[i] = ast_of(solver, term->args[i]);
    }
    Z3_func_decl function = Z3_mk_func_decl(solver->z3, symbol_of(solver, term), term->arg_count,
                                            sorts, sort_of(solver->z3, term->width));
    Z3_ast ast = function ? Z3_mk_app(solver->z3, function, term->arg_count, args) : NULL;
    sp_arena_free(&scratch);
    return ast;
}

static Z3_ast (*const binary_makers[])(Z3_context, Z3_ast, Z3_ast) = {
    [SP_T_AND] = Z3_mk_bvand,   [SP_T_OR] = Z3_mk_bvor,       [SP_T_XOR] = Z3_mk_bvxor,
    [SP_T_EQ] = Z3_mk_eq,       [SP_T_ULT] = Z3_mk_bvult,     [SP_T_SLT] = Z3_mk_bvslt,
    [SP_T_ADD] = Z3_mk_bvadd,   [SP_T_SUB] = Z3_mk_bvsub,     [SP_T_MUL] = Z3_mk_bvmul,
    [SP_T_UDIV] = Z3_mk_bvudiv, [SP_T_SDIV] = Z3_mk_bvsdiv,   [SP_T_UREM] = Z3_mk_bvurem,
    [SP_T_SREM] = Z3_mk_bvsrem, [SP_T_SHL] = Z3_mk_bvshl,     [SP_T_LSHR] = Z3_mk_bvlshr,
    [SP_T_ASHR] = Z3_mk_bvashr, [SP_T_CONCAT] = Z3_mk_concat,
};

static Z3_ast make_ast(const sp_solver *solver, sp_term term) {
    Z3_context z3 = solver->z3;
    Z3_ast args[3] = {0};
    for (uint32_t i = 0; i < term->arg_count && i < SP_COUNT_OF(args); i++)
        args[i] = ast_of(solver, term->args[i]);
    bool boolean = term->width == SP_BOOL;
    switch (term->kind) {
    case SP_T_CONST:
        return constant(z3, term->width, term->value);
    case SP_T_VAR:
        return Z3_mk_const(z3, symbol_of(solver, term), sort_of(z3, term->width));
    case SP_T_APPLY:
        return application(solver, term);
    case SP_T_NOT:
        return boolean ? Z3_mk_not(z3, args[0]) : Z3_mk_bvnot(z3, args[0]);
    case SP_T_AND:
        return boolean ? Z3_mk_and(z3, 2, args) : Z3_mk_bvand(z3, args[0], args[1]);
    case SP_T_OR:
        return boolean ? Z3_mk_or(z3, 2, args) : Z3_mk_bvor(z3, args[0], args[1]);
    case SP_T_XOR:
        return (boolean ? Z3_mk_xor : Z3_mk_bvxor)(z3, args[0], args[1]);
    case SP_T_ITE:
        return Z3_mk_ite(z3, args[0], args[1], args[2]);
    case SP_T_EXTRACT:
        return Z3_mk_extract(z3, (unsigned)term->value + term->width - 1, (unsigned)term->value,
                             args[0]);
    case SP_T_SEXT:
        return Z3_mk_sign_ext(z3, term->width - term->args[0]->width, args[0]);
    default:
        if (term->args[0]->width == SP_INTEGER)
            return on_integers(z3, term->kind, args);
        return binary_makers[term->kind](z3, args[0], args[1]);
    }
}

static bool went_well(sp_solver *solver) {
    solver->failed |= Z3_get_error_code(solver->z3) != Z3_OK;
    return !solver->failed;
}

// NULL where Z3 refuses a part.
static Z3_ast translate(sp_solver *solver, sp_term term) {
    sp_formula_add(&solver->formula, term);
    while (solver->asts.count < solver->formula.terms.count) {
        Z3_ast ast = make_ast(solver, solver->formula.terms.at[solver->asts.count]);
        if (!went_well(solver) || !ast)
            return NULL;
        SP_PUSH(&solver->formula.arena, solver->asts, ast);
        solver->terms_made++;
    }
    return ast_of(solver, term);
}

static void begin_formula(sp_solver *solver, sp_term formula) {
    sp_formula_clear(&solver->formula);
    sp_formula_add(&solver->formula, formula);
    solver->asts.count = 0;
}

static sp_answer check(sp_solver *solver, Z3_solver z3_solver, Z3_ast formula, bool want_model) {
    Z3_solver_assert(solver->z3, z3_solver, formula);
    if (!went_well(solver))
        return SP_NO_ANSWER;
    solver->queries++;
    Z3_lbool answer = Z3_solver_check(solver->z3, z3_solver);
    if (!went_well(solver) || answer == Z3_L_UNDEF)
        return SP_NO_ANSWER;
    if (answer == Z3_L_TRUE && want_model) {
        Z3_model model = Z3_solver_get_model(solver->z3, z3_solver);
        if (!went_well(solver) || !model)
            return SP_NO_ANSWER;
        Z3_model_inc_ref(solver->z3, solver->model = model);
    }
    return answer == Z3_L_TRUE ? SP_SAT : SP_UNSAT;
}

static sp_answer ask_kept_solver(sp_solver *solver, Z3_ast formula, unsigned work,
                                 bool want_model) {
    limit_work(solver->z3, solver->kept, work);
    Z3_solver_push(solver->z3, solver->kept);
    sp_answer answer = check(solver, solver->kept, formula, want_model);
    Z3_solver_pop(solver->z3, solver->kept, 1);
    // A solver that was stopped half way is not asked again.
    solver->failed |= answer == SP_NO_ANSWER;
    return answer;
}

typedef struct running {
    Z3_context z3;
    Z3_solver solver;
} running;

static void interrupt(void *context) {
    const running *check = context;
    Z3_solver_interrupt(check->z3, check->solver);
}

// Z3's own timeout is wall time, with which a busy machine would get fewer answers.
static sp_answer ask_new_solver(sp_solver *solver, Z3_ast formula, const sp_query *query) {
    Z3_solver fresh = Z3_mk_solver(solver->z3);
    Z3_solver_inc_ref(solver->z3, fresh);
    limit_work(solver->z3, fresh, 0);
    sp_alarm alarm = {query->deadline, interrupt, .context = &(running){solver->z3, fresh}};
    sp_answer answer = SP_NO_ANSWER;
    if (sp_alarm_start(&alarm)) {
        answer = check(solver, fresh, formula, query->want_model);
        sp_alarm_stop(&alarm);
    }
    Z3_solver_dec_ref(solver->z3, fresh);
    return answer;
}

// It has no answer where what was left out may matter.
static sp_answer ask_over_integers(sp_solver *solver, const sp_query *query) {
    sp_terms scratch = {0};
    sp_linear linear = sp_linearize(&scratch, &solver->formula);
    open_context(solver);
    begin_formula(solver, linear.formula);
    Z3_ast formula = translate(solver, linear.formula);
    sp_answer answer = formula
                           ? ask_kept_solver(solver, formula,
                                             query->encoding == SP_AS_INTEGERS ? SMALL_QUERY_WORK
                                                                               : LINEAR_QUERY_WORK,
                                             false)
                           : SP_NO_ANSWER;
    begin_formula(solver, query->formula);
    sp_terms_free(&scratch);
    return answer == SP_SAT && !linear.exact ? SP_NO_ANSWER : answer;
}

static sp_answer ask(sp_solver *solver, const sp_query *query) {
    if (query->satisfy && query->satisfy(query->context, &solver->formula))
        return SP_SAT;
    sp_answer answer =
        query->encoding != SP_AS_BITS ? ask_over_integers(solver, query) : SP_NO_ANSWER;
    if (answer != SP_NO_ANSWER || query->encoding == SP_AS_INTEGERS)
        return answer;
    open_context(solver);
    drop_model(solver);
    Z3_ast formula = translate(solver, query->formula);
    if (!formula)
        return SP_NO_ANSWER;
    return query->small ? ask_kept_solver(solver, formula,
                                          query->local ? LOCAL_QUERY_WORK : SMALL_QUERY_WORK,
                                          query->want_model)
                        : ask_new_solver(solver, formula, query);
}

// A query that has used up its fixed work is remembered too, under a key one word longer that holds
// its limits. Each tactic, and each rewrite of a function, would otherwise spend that work again.
sp_answer sp_solve(sp_solver *solver, const sp_query *query) {
    begin_formula(solver, query->formula);
    // The kept solver knows no deadline, so it begins nothing that would overrun one.
    double needed = query->small ? SECONDS_A_TERM * solver->formula.terms.count : 0;
    if (query->no_cache || query->want_model || solver->formula.terms.count > MOST_CACHED_TERMS)
        return sp_cpu_now() + needed < query->deadline ? ask(solver, query) : SP_NO_ANSWER;
    sp_formula_make_key(&solver->formula);
    size_t size = solver->formula.key.count * sizeof(uint32_t), longer = size + sizeof(uint32_t);
    SP_PUSH(&solver->formula.arena, solver->formula.key, query->encoding << 1 | query->local);
    const uint32_t *key = solver->formula.key.at;
    const sp_answer *known = sp_map_get(&solver->cache, key, size);
    if (known)
        return *known;
    if ((query->small && sp_map_get(&solver->hopeless, key, longer)) ||
        sp_cpu_now() + needed >= query->deadline)
        return SP_NO_ANSWER;
    sp_answer answer = ask(solver, query);
    if (solver->cache_arena.total > CACHE_BYTES) {
        sp_arena_free(&solver->cache_arena);
        solver->cache = solver->hopeless = (sp_map){0};
    }
    if (answer != SP_NO_ANSWER)
        *sp_map_slot(&solver->cache_arena, &solver->cache, key, size) = (void *)&answers[answer];
    else if (query->small)
        *sp_map_slot(&solver->cache_arena, &solver->hopeless, key, longer) = solver;
    return answer;
}

static uint64_t model_word(sp_solver *solver, Z3_ast ast, uint32_t lowest, uint32_t width) {
    uint32_t end = width - lowest > 64 ? lowest + 64 : width;
    Z3_ast value = NULL;
    uint64_t word = 0;
    if (Z3_model_eval(solver->z3, solver->model, Z3_mk_extract(solver->z3, end - 1, lowest, ast),
                      true, &value) &&
        Z3_is_numeral_ast(solver->z3, value))
        Z3_get_numeral_uint64(solver->z3, value, &word);
    return word;
}

sp_u128 sp_model_value(sp_solver *solver, sp_term term) {
    if (sp_t_is_const(term))
        return term->value;
    Z3_ast ast = solver->model ? translate(solver, term) : NULL;
    if (!ast)
        return 0;
    if (term->width == SP_INTEGER)
        return model_word(solver, Z3_mk_int2bv(solver->z3, 64, ast), 0, 64);
    if (term->width == SP_BOOL) {
        Z3_ast value = NULL;
        return Z3_model_eval(solver->z3, solver->model, ast, true, &value) &&
               Z3_get_bool_value(solver->z3, value) == Z3_L_TRUE;
    }
    sp_u128 high = term->width > 64 ? model_word(solver, ast, 64, term->width) : 0;
    return high << 64 | model_word(solver, ast, 0, term->width);
}

uint64_t sp_solver_queries(const sp_solver *solver) {
    return solver->queries;
}

void sp_write_smtlib(sp_solver *solver, FILE *out, sp_term formula) {
    open_context(solver);
    drop_model(solver);
    begin_formula(solver, formula);
    solver->names_wanted = true;
    Z3_ast ast = translate(solver, formula);
    solver->names_wanted = false;
    if (ast)
        fputs(Z3_benchmark_to_smtlib_string(solver->z3, "storeproof", "ALL", "unknown", "", 0, NULL,
                                            ast),
              out);
}

const char *sp_solver_version(void) {
    return Z3_get_full_version();
}
