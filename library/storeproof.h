// libstoreproof: proves, refutes and fuzzes memory optimizations. Build with
// `pkg-config --cflags --libs storeproof`. The manual's library.md is the guide.
//
// Nothing here keeps global state, so threads may work side by side, each with its own modules and
// checker. All of it runs in the caller's process, which ends if memory runs out.
#ifndef STOREPROOF_H
#define STOREPROOF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// Such as "0.1.0".
const char *storeproof_version(void);

// A function that fails fills one in, unless it is given NULL.
typedef struct storeproof_error {
    char file[1024]; // empty where no file is at fault
    uint32_t line;   // 0 where no line is
    char cause[1024];
} storeproof_error;

// ---- Modules

typedef struct storeproof_module storeproof_module;

// The data is `.ssa`, `.ll` or `.bc`, and is copied. `name` is for errors and counterexamples.
// These two give NULL on an error. LLVM's reader can crash on damaged bitcode.
storeproof_module *storeproof_parse(const char *name, const char *data, size_t size,
                                    storeproof_error *error);
storeproof_module *storeproof_read(const char *path, storeproof_error *error);
// One random function, `f`. It is the same for the same numbers.
storeproof_module *storeproof_generate(uint64_t seed, uint64_t index);
// NULL is ignored.
void storeproof_module_free(storeproof_module *module);

// The name of its nth function, or NULL past the last.
const char *storeproof_function_name(const storeproof_module *module, uint32_t index);
// As `.ssa` text, or as `.ll` for that major version of LLVM. Free the text with free(). The second
// gives NULL where LLVM's IR cannot express the module.
char *storeproof_print(const storeproof_module *module);
char *storeproof_print_llvm(const storeproof_module *module, uint32_t version,
                            storeproof_error *error);

// ---- Passes

typedef struct storeproof_function storeproof_function;
// An instruction, a constant or a parameter, which also stands for its result.
typedef struct storeproof_op storeproof_op;

// `run` changes the function in place. It must do the same each time that it is given the same
// function, and keep no pointer into it.
typedef struct storeproof_pass {
    void (*run)(storeproof_function *function, void *context);
    void *context;
} storeproof_pass;

uint32_t storeproof_block_count(const storeproof_function *function);
// The ops of a block are in order of execution. These give NULL past the end.
storeproof_op *storeproof_first_op(const storeproof_function *function, uint32_t block);
storeproof_op *storeproof_next_op(const storeproof_op *op);
// The block that this one's nth edge leads to, or UINT32_MAX past the last.
uint32_t storeproof_successor(const storeproof_function *function, uint32_t block, uint32_t edge);

// Its name in `.ssa` text, such as "store"; or "const", "global" or "param".
const char *storeproof_op_name(const storeproof_op *op);
// In the order of `.ssa` text: a store has its pointer, and then its value. NULL past the last.
storeproof_op *storeproof_operand(const storeproof_op *op, uint32_t index);
// The bytes that a store of its result writes; 0 where it has no result.
uint64_t storeproof_result_size(const storeproof_op *op);
// Whether it is an integer constant of up to 64 bits. If so, its bits go in `value`.
bool storeproof_constant(const storeproof_op *op, uint64_t *value);
// Whether it may read or write memory, or shows it to the caller.
bool storeproof_touches_memory(const storeproof_op *op);
// Whether it is neither volatile nor atomic.
bool storeproof_is_plain(const storeproof_op *op);
// Of an access or a local; at least 1.
uint64_t storeproof_alignment(const storeproof_op *op);

// Types and uses are checked once the pass is done: a mistake makes the result STOREPROOF_INVALID.
// Those that return false or NULL have changed nothing.
void storeproof_set_alignment(storeproof_op *op, uint64_t alignment);
bool storeproof_set_operand(storeproof_op *op, uint32_t index, storeproof_op *operand);
// Of the uses that there are now. It does nothing where either op is NULL.
void storeproof_replace_uses(storeproof_function *function, const storeproof_op *op,
                             storeproof_op *replacement);
// Not a parameter, nor the op that ends a block.
bool storeproof_remove(storeproof_op *op);
// These two put the new op ahead of `next`. The second takes arithmetic, casts, `select`, `ptradd`,
// `load`, `store`, `fill`, `memcpy` and `memmove`. The result, if any, is an integer of `bits`
// bits, or with 0 of the type that the operands imply.
storeproof_op *storeproof_insert_constant(storeproof_op *next, uint32_t bits, uint64_t value);
storeproof_op *storeproof_insert(storeproof_op *next, const char *name, uint32_t bits,
                                 storeproof_op *const *operands, uint32_t operand_count);

// ---- Checking

typedef enum storeproof_verdict {
    STOREPROOF_PROVED,  // for all inputs, all aliasing and any number of loop iterations
    STOREPROOF_REFUTED, // an input shows the difference, and has been replayed
    STOREPROOF_BOUNDED, // no difference in a loop's first iterations, and no proof
    STOREPROOF_UNKNOWN, // out of time, or not modelled
    STOREPROOF_INVALID, // the pass left a function that is not valid
} storeproof_verdict;

// Such as "proved".
const char *storeproof_verdict_name(storeproof_verdict verdict);

// What `after` does on an input where `before` is defined, worst first. They can be joined by `|`.
typedef enum storeproof_harm {
    STOREPROOF_HARM_NONE = 0,      // it is not refuted
    STOREPROOF_HARM_VALUE = 1,     // it gives other bytes, results or events, or ends otherwise
    STOREPROOF_HARM_UNDEFINED = 2, // it has new undefined behaviour or poison
    STOREPROOF_HARM_RACE = 4,      // it differs only when another thread runs
    STOREPROOF_HARM_TOLERATED = 8, // it differs only by a known looseness
} storeproof_harm;

// Such as "value", or "none".
const char *storeproof_harm_name(storeproof_harm harm);

// Only the library makes one. It owns its texts, and outlives the modules and the checker.
typedef struct storeproof_result {
    storeproof_verdict verdict;
    bool changed; // false where the two functions are identical
    double seconds;
    const char *reason; // one sentence; may be empty for a proof
    // These four are NULL unless it is refuted; but `before` is there for an invalid one too.
    const char *counterexample;      // lines for people
    const char *counterexample_json; // as in `storeproof check --json`
    const char *before, *after;      // whole `.ssa` files
    storeproof_harm harm;            // the worst that was found
    const char *looseness;           // such as "poison-spreads"; NULL unless the harm is tolerated
    bool otherwise; // it is not proved, but it is once the known loosenesses are granted
} storeproof_result;

// NULL is ignored.
void storeproof_result_free(storeproof_result *result);

// Holds a solver and its cache, so keep one for many checks.
typedef struct storeproof_checker storeproof_checker;

// `timeout` is the seconds for each check, or 0 for ten. The solver can overrun it.
storeproof_checker *storeproof_checker_new(double timeout);
// NULL is ignored.
void storeproof_checker_free(storeproof_checker *checker);
// A pass has no known loosenesses until it is granted them, each by its name or all of LLVM's by
// "llvm". storeproof_check also grants LLVM's to LLVM's IR. False where the name is none of these.
bool storeproof_checker_tolerate(storeproof_checker *checker, const char *looseness);
// The harms that storeproof_fuzz takes for a fault; at first all but STOREPROOF_HARM_TOLERATED.
void storeproof_checker_fail_on(storeproof_checker *checker, unsigned harms);

// Whether `after`'s function of this name refines `before`'s. NULL where one of them lacks it, or
// where their signatures differ.
storeproof_result *storeproof_check(storeproof_checker *checker, storeproof_module *before,
                                    storeproof_module *after, const char *function,
                                    storeproof_error *error);
// The same for what the pass makes of a copy of the function. One that the IR cannot express is not
// given to the pass, and is STOREPROOF_UNKNOWN.
storeproof_result *storeproof_check_pass(storeproof_checker *checker, storeproof_pass pass,
                                         storeproof_module *module, const char *function,
                                         storeproof_error *error);

// ---- Fuzzing

typedef struct storeproof_fuzz_options {
    uint64_t seed;
    uint64_t programs;      // stop after this many; 0 for no limit
    double seconds;         // stop after this long; 0 for no limit
    uint32_t prove_percent; // of the changed programs. The rest are only run on chosen inputs
} storeproof_fuzz_options;

typedef struct storeproof_fuzz_result {
    uint64_t programs, changed;
    uint64_t proved, tested, undecided; // of the changed ones
    storeproof_result *finding;         // reduced; NULL where there is none. The caller frees it
} storeproof_fuzz_result;

// Gives random functions to the pass, up to a limit or to its first fault. A refutation that is no
// fault counts as undecided, or as proved where it is tolerated and otherwise proved.
storeproof_fuzz_result storeproof_fuzz(storeproof_checker *checker, storeproof_pass pass,
                                       const storeproof_fuzz_options *options);

// Runs the pass on each function of the input, and prints them as `.ssa`. A program that calls this
// on its standard streams is a `cmd:` target, for whole campaigns and their reports.
bool storeproof_filter(storeproof_pass pass, FILE *in, FILE *out, storeproof_error *error);

#ifdef __cplusplus
}
#endif

#endif
