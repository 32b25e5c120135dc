// Times each call of the library that does work, on a function of 10 stores and on one of 10,000.
// `generate` and `fuzz` make as many programs.
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/stream.h"
#include "library/storeproof.h"

enum { SMALL = 10, LARGE = 10000, CALLS = 11 };

static const char *const names[CALLS] = {"parse",
                                         "read",
                                         "print",
                                         "print_llvm",
                                         "generate",
                                         "check_pass, no change",
                                         "check_pass, edits",
                                         "check",
                                         "filter",
                                         "fuzz",
                                         "module_free"};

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
    double *seconds, since;
    bool failed;
} timer;

static void lap(timer *t, bool succeeded) {
    *t->seconds++ = sp_cpu_now() - t->since;
    t->failed |= !succeeded;
    t->since = sp_cpu_now();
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

static bool time_calls(uint32_t size, char *text, FILE *file, FILE *out, double seconds[CALLS]) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    storeproof_error error;
    storeproof_checker *checker = storeproof_checker_new(60);
    storeproof_pass idle = {do_nothing, NULL}, dropping = {drop_overwritten, NULL};
    timer t = {.since = sp_cpu_now()};
    t.seconds = seconds;
    storeproof_module *module = storeproof_parse("f.ssa", text, strlen(text), &error);
    lap(&t, module);
    storeproof_module *again = storeproof_read(path, &error);
    lap(&t, again);
    if (t.failed)
        abort();
    lap(&t, was_made(storeproof_print(module)));
    lap(&t, was_made(storeproof_print_llvm(module, 22, &error)));
    for (uint32_t i = 0; i < size; i++)
        storeproof_module_free(storeproof_generate(77, i));
    lap(&t, true);
    lap(&t, is_proof(storeproof_check_pass(checker, idle, module, "f", &error)));
    lap(&t, is_proof(storeproof_check_pass(checker, dropping, module, "f", &error)));
    lap(&t, is_proof(storeproof_check(checker, module, again, "f", &error)));
    lap(&t, !fseek(file, 0, SEEK_SET) && storeproof_filter(dropping, file, out, &error));
    storeproof_fuzz_result fuzzed =
        storeproof_fuzz(checker, idle, &(storeproof_fuzz_options){.seed = 77, .programs = size});
    lap(&t, fuzzed.programs == size);
    storeproof_module_free(module);
    lap(&t, true);
    storeproof_module_free(again);
    storeproof_checker_free(checker);
    return !t.failed;
}

static bool measure(uint32_t size, double seconds[CALLS]) {
    char *text = source_of(size);
    FILE *file = tmpfile(), *out = fopen("/dev/null", "we");
    if (!file || !out || fputs(text, file) < 0 || fflush(file))
        abort();
    bool right = time_calls(size, text, file, out, seconds);
    fclose(file);
    fclose(out);
    free(text);
    return right;
}

int main(void) {
    double small[CALLS], large[CALLS];
    bool right = measure(SMALL, small);
    right = measure(LARGE, large) && right;
    printf("%-24s%10s%10s\n", "milliseconds", "small", "large");
    for (int i = 0; i < CALLS; i++)
        printf("%-24s%10.2f%10.2f\n", names[i], 1000 * small[i], 1000 * large[i]);
    return !right;
}
