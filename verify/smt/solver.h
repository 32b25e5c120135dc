// The one module that calls Z3.
#ifndef SP_VERIFY_SMT_SOLVER_H
#define SP_VERIFY_SMT_SOLVER_H

#include <stdio.h>

#include "verify/smt/formula.h"

typedef enum sp_answer { SP_UNSAT, SP_SAT, SP_NO_ANSWER } sp_answer;

typedef struct sp_query {
    sp_term formula;
    double deadline; // of sp_cpu_now
    // A small question goes to a kept solver, which starts in microseconds but gives up after a
    // fixed amount of work. Any other gets a new solver, with preprocessing and until the deadline.
    bool small;
    bool local; // and sooner still
    enum { SP_AS_BITS, SP_AS_INTEGERS, SP_EITHER_WAY } encoding;
    bool no_cache;
    bool want_model; // never answered from the cache
    // Spares Z3 where it finds the formula satisfiable; may be NULL.
    bool (*satisfy)(void *context, const sp_formula *formula);
    void *context;
} sp_query;

typedef struct sp_solver sp_solver;

sp_solver *sp_solver_new(void);
void sp_solver_free(sp_solver *solver);

// Whether the formula can hold. Answers are cached by the whole formula, with its variables
// numbered in order of appearance. So is the lack of one, where a small question used up its work.
sp_answer sp_solve(sp_solver *solver, const sp_query *query);
// The low 128 bits of a term in the model of the last query, which wanted one and was satisfiable.
sp_u128 sp_model_value(sp_solver *solver, sp_term term);
// How many queries have reached Z3.
uint64_t sp_solver_queries(const sp_solver *solver);

// Writes an SMT-LIB script that asks whether the formula can hold.
void sp_write_smtlib(sp_solver *solver, FILE *out, sp_term formula);
const char *sp_solver_version(void);

#endif
