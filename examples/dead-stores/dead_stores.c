// A pass written outside storeproof's tree, and a program that checks and fuzzes it. The pass
// removes a store that a later one in its block overwrites. With --careless it has a classic fault:
// it takes a load through another pointer for a load of other bytes.
#include <inttypes.h>
#include <storeproof.h>
#include <string.h>

static bool is_plain(const storeproof_op *op, const char *name) {
    return !strcmp(storeproof_op_name(op), name) && storeproof_is_plain(op);
}

static uint64_t bytes_stored(const storeproof_op *store) {
    return storeproof_result_size(storeproof_operand(store, 1));
}

static bool is_overwritten(const storeproof_op *store, bool careless) {
    const storeproof_op *pointer = storeproof_operand(store, 0);
    for (const storeproof_op *op = storeproof_next_op(store); op; op = storeproof_next_op(op)) {
        bool same_pointer = storeproof_operand(op, 0) == pointer;
        if (is_plain(op, "store") && same_pointer && bytes_stored(op) >= bytes_stored(store))
            return true;
        bool harmless = !storeproof_touches_memory(op) || is_plain(op, "store") ||
                        (careless && is_plain(op, "load") && !same_pointer);
        if (!harmless)
            return false;
    }
    return false;
}

static void remove_dead_stores(storeproof_function *function, void *careless) {
    for (uint32_t block = 0; block < storeproof_block_count(function); block++) {
        for (storeproof_op *op = storeproof_first_op(function, block), *next; op; op = next) {
            next = storeproof_next_op(op);
            if (is_plain(op, "store") && is_overwritten(op, *(bool *)careless))
                storeproof_remove(op);
        }
    }
}

static int complain(const storeproof_error *error) {
    fprintf(stderr, "%s:%" PRIu32 ": %s\n", error->file, error->line, error->cause);
    return 2;
}

static int check(storeproof_checker *checker, storeproof_pass pass, const char *path) {
    storeproof_error error;
    storeproof_module *module = storeproof_read(path, &error);
    if (!module)
        return complain(&error);
    int status = 0;
    const char *name;
    for (uint32_t i = 0; (name = storeproof_function_name(module, i)); i++) {
        storeproof_result *result = storeproof_check_pass(checker, pass, module, name, NULL);
        bool is_idle = result->verdict == STOREPROOF_PROVED && !result->changed;
        printf("%s: %s\n%s", name, is_idle ? "unchanged" : storeproof_verdict_name(result->verdict),
               result->counterexample ? result->counterexample : "");
        status |= result->verdict != STOREPROOF_PROVED;
        storeproof_result_free(result);
    }
    storeproof_module_free(module);
    return status;
}

static int fuzz(storeproof_checker *checker, storeproof_pass pass) {
    storeproof_fuzz_options options = {.seed = 1, .programs = 1000, .prove_percent = 10};
    storeproof_fuzz_result totals = storeproof_fuzz(checker, pass, &options);
    storeproof_result *finding = totals.finding;
    printf("%" PRIu64 " programs, %" PRIu64 " changed, %" PRIu64 " proved, %s\n", totals.programs,
           totals.changed, totals.proved, finding ? "and a fault:" : "no fault");
    if (!finding)
        return 0;
    printf("%s%s\n", finding->before,
           finding->counterexample ? finding->counterexample : finding->reason);
    storeproof_result_free(finding);
    return 1;
}

int main(int argc, char **argv) {
    bool careless = argc > 1 && !strcmp(argv[1], "--careless");
    storeproof_pass pass = {remove_dead_stores, &careless};
    const char *command = argc > 1 + careless ? argv[1 + careless] : "";
    storeproof_error error;
    if (!strcmp(command, "filter"))
        return storeproof_filter(pass, stdin, stdout, &error) ? 0 : complain(&error);
    storeproof_checker *checker = storeproof_checker_new(0);
    int status = 2;
    if (!strcmp(command, "fuzz"))
        status = fuzz(checker, pass);
    else if (!strcmp(command, "check") && argc == 3 + careless)
        status = check(checker, pass, argv[2 + careless]);
    else
        fputs("usage: dead-stores [--careless] check FILE | fuzz | filter\n", stderr);
    storeproof_checker_free(checker);
    return status;
}
