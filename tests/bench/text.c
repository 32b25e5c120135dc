// Processor time to parse, validate and print one function, at three sizes.
#include <stdlib.h>
#include <time.h>

#include "core/ir/validate.h"
#include "core/text/text.h"

enum { OPS_PER_BLOCK = 5, OPS_IN_ALL = 500000 };

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

// A chain of small loops, so that every block has a phi of values and one of memory.
static void write_function(FILE *out, uint32_t blocks) {
    fputs("ssa 1\nfunc @f(%p0: ptr, %end: ptr) {\nb0:\n  jump b1\n", out);
    for (uint32_t i = 1; i <= blocks; i++) {
        fprintf(out, "b%u:\n  %%q%u: ptr = phi b%u: %%p%u, b%u: %%p%u\n", i, i, i - 1, i - 1, i, i);
        fprintf(out, "  store %%q%u, i32 %u align=4\n  %%p%u = ptradd %%q%u, 4\n", i, i, i, i);
        fprintf(out, "  %%c%u = cmp eq %%p%u, %%end\n  branch %%c%u, b%u, b%u\n", i, i, i, i + 1,
                i);
    }
    fprintf(out, "b%u:\n  ret\n}\n", blocks + 1);
}

static bool measure(const char *text, size_t size, uint32_t ops, FILE *sink) {
    double parse = 0, validate = 0, print = 0;
    for (uint32_t done = 0; done < OPS_IN_ALL; done += ops) {
        sp_error error;
        double started = cpu_seconds();
        sp_module *module = sp_parse("bench.ssa", text, size, &error);
        double parsed = cpu_seconds();
        if (!module || !sp_validate(module->funcs.at[0], &error)) {
            fprintf(stderr, "line %u: %s\n", error.line, error.cause);
            return false;
        }
        double validated = cpu_seconds();
        sp_print_module(sink, module);
        print += cpu_seconds() - validated;
        validate += validated - parsed;
        parse += parsed - started;
        sp_module_free(module);
    }
    double scale = 1e9 / (double)OPS_IN_ALL;
    printf("%7u ops: parse %5.0f, validate %4.0f, print %5.0f ns an op\n", ops, parse * scale,
           validate * scale, print * scale);
    return true;
}

int main(void) {
    FILE *sink = fopen("/dev/null", "we");
    bool measured = sink;
    for (uint32_t ops = 1000; measured && ops <= 100000; ops *= 10) {
        char *text = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&text, &size);
        if (!out)
            abort();
        write_function(out, ops / OPS_PER_BLOCK);
        measured = !fclose(out) && measure(text, size, ops, sink);
        free(text);
    }
    if (sink)
        fclose(sink);
    return !measured;
}
