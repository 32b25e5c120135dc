// Times each call of the library, on a function of 10 stores and on one of 10,000.
// `generate` and `fuzz` make as many programs.
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/stream.h"
#include "library/storeproof.h"

enum { SMALL = 10, LARGE = 10000, MOST_LAPS = 24 };

static char *source_of(uint32_t stores) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    fputs("ssa 1 llvm little ptr=64\nfunc @f(%p: ptr, %x: i32) {\n", out);
    for (uint32_t i = 0; i < stores / 2; i++)
        fprintf(out, "  %%at%u = ptradd %%p, i64 %u\n  store %%at%u, i32 0\n  store %%at%u, %%x\n",
                i, 4 * i, i, i);
    fputs("  ret\n}\n", out);
    return sp_text_close(&stream);
}

static void do_nothing(storeproof_function *function, void *context) {
    (void)function, (void)context;
}

// It goes through the calls that read and edit ops.
static void drop_overwritten(storeproof_function *function, void *context) {
    (void)context;
    for (storeproof_op *op = storeproof_first_op(function, 0), *next; op; op = next) {
        next = storeproof_next_op(op);
        if (next && !strcmp(storeproof_op_name(op), "store") &&
            !strcmp(storeproof_op_name(next), "store") && storeproof_is_plain(op) &&
            storeproof_operand(op, 0) == storeproof_operand(next, 0) &&
            storeproof_result_size(storeproof_operand(op, 1)) <=
                storeproof_result_size(storeproof_operand(next, 1)))
            storeproof_remove(op);
    }
}

typedef struct timer {
    const char *names[MOST_LAPS];
    double seconds[MOST_LAPS], since;
    uint32_t laps;
    bool failed;
} timer;

static void lap(timer *t, const char *name, bool succeeded) {
    t->names[t->laps] = name;
    t->seconds[t->laps++] = sp_cpu_now() - t->since;
    t->failed |= !succeeded;
    t->since = sp_cpu_now();
}

static bool reads(storeproof_function *function, storeproof_op *store) {
    uint64_t value = 0;
    storeproof_constant(storeproof_operand(store, 1), &value);
    return !value && storeproof_touches_memory(store) && storeproof_alignment(store) &&
           storeproof_block_count(function) == 1 &&
           storeproof_successor(function, 0, 0) == UINT32_MAX;
}

// The store gets its value plus zero.
static bool edits(storeproof_function *function, storeproof_op *store) {
    (void)function;
    storeproof_op *terms[] = {storeproof_operand(store, 1),
                              storeproof_insert_constant(store, 32, 0)};
    storeproof_set_alignment(store, 1);
    return storeproof_set_operand(store, 1, storeproof_insert(store, "add", 0, terms, 2));
}

// Every use of that sum gets the value back.
static bool replaces(storeproof_function *function, storeproof_op *store) {
    storeproof_op *sum = storeproof_operand(store, 1), *value = storeproof_operand(sum, 0);
    storeproof_replace_uses(function, sum, value);
    return storeproof_operand(store, 1) == value;
}

static bool on_each_store(storeproof_function *function,
                          bool (*call)(storeproof_function *, storeproof_op *)) {
    bool succeeded = true;
    for (storeproof_op *op = storeproof_first_op(function, 0); op; op = storeproof_next_op(op))
        succeeded &= strcmp(storeproof_op_name(op), "store") != 0 || call(function, op);
    return succeeded;
}

static void time_ops(storeproof_function *function, void *context) {
    timer *t = context;
    t->since = sp_cpu_now();
    lap(t, "reading each store", on_each_store(function, reads));
    lap(t, "editing each store", on_each_store(function, edits));
    lap(t, "replace_uses for each", on_each_store(function, replaces));
}

static bool was_made(char *text) {
    bool made = text;
    free(text);
    return made;
}

static bool is_proof(storeproof_result *result) {
    bool proved = result && result->verdict == STOREPROOF_PROVED;
    storeproof_result_free(result);
    return proved;
}

static void time_calls(timer *t, uint32_t size, char *text, FILE *file, FILE *out) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    storeproof_error error;
    storeproof_pass idle = {do_nothing, NULL}, dropping = {drop_overwritten, NULL};
    t->since = sp_cpu_now();
    storeproof_checker *checker = storeproof_checker_new(60);
    storeproof_checker_fail_on(checker, STOREPROOF_HARM_VALUE);
    lap(t, "making a checker", storeproof_checker_tolerate(checker, "nan-bits"));
    storeproof_module *module = storeproof_parse("f.ssa", text, strlen(text), &error);
    lap(t, "parse", module);
    storeproof_module *again = storeproof_read(path, &error);
    lap(t, "read", again);
    if (t->failed)
        abort();
    lap(t, "names",
        storeproof_version() && storeproof_function_name(module, 0) &&
            storeproof_verdict_name(STOREPROOF_PROVED) &&
            storeproof_harm_name(STOREPROOF_HARM_VALUE));
    lap(t, "print", was_made(storeproof_print(module)));
    lap(t, "print_llvm", was_made(storeproof_print_llvm(module, 22, &error)));
    for (uint32_t i = 0; i < size; i++)
        storeproof_module_free(storeproof_generate(77, i));
    lap(t, "generate", true);
    lap(t, "check_pass, no change",
        is_proof(storeproof_check_pass(checker, idle, module, "f", &error)));
    lap(t, "check_pass, edits",
        is_proof(storeproof_check_pass(checker, dropping, module, "f", &error)));
    lap(t, "check", is_proof(storeproof_check(checker, module, again, "f", &error)));
    lap(t, "filter", !fseek(file, 0, SEEK_SET) && storeproof_filter(dropping, file, out, &error));
    storeproof_fuzz_result fuzzed =
        storeproof_fuzz(checker, idle, &(storeproof_fuzz_options){.seed = 77, .programs = size});
    lap(t, "fuzz", fuzzed.programs == size);
    storeproof_module_free(module);
    lap(t, "module_free", true);
    if (fseek(file, 0, SEEK_SET) ||
        !storeproof_filter((storeproof_pass){time_ops, t}, file, out, &error))
        abort();
    storeproof_module_free(again);
    storeproof_checker_free(checker);
}

static timer measure(uint32_t size) {
    char *text = source_of(size);
    FILE *file = tmpfile(), *out = fopen("/dev/null", "we");
    if (!file || !out || fputs(text, file) < 0 || fflush(file))
        abort();
    timer t = {0};
    time_calls(&t, size, text, file, out);
    fclose(file);
    fclose(out);
    free(text);
    return t;
}

int main(void) {
    timer small = measure(SMALL), large = measure(LARGE);
    printf("%-24s%10s%10s\n", "milliseconds", "small", "large");
    for (uint32_t i = 0; i < small.laps; i++)
        printf("%-24s%10.2f%10.2f\n", small.names[i], 1000 * small.seconds[i],
               1000 * large.seconds[i]);
    return small.failed || large.failed;
}
