// Holds the kernel against the interpreter: nothing that a run refutes may be proved.
//
// ORACLE_SEED picks other programs. With ORACLE_SCALE=N there are N times as many, and if N
// is above 1 a test goes on past a wrong proof.
#ifndef SP_TESTS_SUPPORT_ORACLE_H
#define SP_TESTS_SUPPORT_ORACLE_H

#include "core/base/random.h"
#include "tests/support/grammar.h"
#include "verify/concrete/concrete.h"
#include "verify/proof.h"

typedef struct oracle {
    grammar programs;
    sp_arena arena; // for one pair's texts
    sp_solver *solver;
    sp_runner *runner;
    sp_random random;
    double scale;
    uint32_t valid, refuted, wrong; // pairs so far
} oracle;

// A cmocka test's set-up and tear-down. The second fails if there was a wrong proof.
int start_oracle(void **state);
int finish_oracle(void **state);
#define ORACLE_TEST(name) cmocka_unit_test_setup_teardown(name, start_oracle, finish_oracle)

// How hard to look for a wrong proof.
typedef struct attack {
    bool thorough;     // some of the searches try every tactic
    bool solver;       // some of the searches may ask it, which takes twenty times as long
    uint32_t mischief; // searches that make wrong moves, where there is more than one block
    bool is_wrong;     // though no run may show it
} attack;

bool is_proved(oracle *with, const sp_func *src, const sp_func *tgt, sp_proof_options how);
// Whether the pair is wrong and yet proved. `why` then says what shows it.
bool is_wrongly_proved(oracle *with, const sp_func *src, const sp_func *tgt, attack how,
                       const char **why);
void report_wrong_proof(oracle *with, const char *why, const char *src, const char *tgt);
// The same for `@test` of two texts, if both are valid. A wrong proof is shrunk and reported.
void attack_texts(oracle *with, const char *src, const char *tgt, attack how);

// One side of a whole file, whose function is this line of the grammar.
draft draft_file(oracle *with, const char *line, uint64_t seed, char side, uint64_t redone);
// Both sides of one. Tgt may make one of src's choices anew.
void draft_pair(oracle *with, const char *line, const char *texts[2]);

#endif
