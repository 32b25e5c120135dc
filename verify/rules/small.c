// Enumerates the small programs. small.programs describes their form.
#include "verify/rules/small.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/embed.h"
#include "core/ir/validate.h"
#include "core/text/text.h"
#include "verify/rules/claims.h"

SP_EMBED(sp_small_programs, "verify/rules/small.programs");

enum { MAX_SIZE = 8 };

typedef SP_VEC(const char *) lines;

typedef struct alphabet {
    sp_arena arena;
    lines machines, head, statements;
    bool is_machine_code;
} alphabet;

// Without `after`, the function that a pass made invalid.
static void keep_program(sp_trial *trial, const sp_func *before, const sp_func *after,
                         const char *reason) {
    sp_func target = after ? *after : *before;
    size_t size;
    target.name = "tgt";
    free(trial->program);
    trial->program = NULL;
    snprintf(trial->reason, sizeof trial->reason, "%.255s", reason);
    FILE *out = open_memstream(&trial->program, &size);
    if (!out)
        return;
    sp_print_funcs(out, (const sp_func *[]){before, &target}, after ? 2 : 1);
    fclose(out);
}

typedef struct watch {
    sp_trial *trial;
    sp_func *before; // as the last rewrite left it
} watch;

static bool check_rewrite(void *context, const sp_func *after, const sp_rewrite *rewrite) {
    watch *w = context;
    sp_trial *trial = w->trial;
    trial->fired |= 1U << rewrite->rule_index;
    if (!sp_validate(after, &(sp_error){0}))
        return false;
    sp_result result =
        sp_check(trial->checker, w->before, after, &(sp_check_options){.timeout = trial->timeout});
    trial->failed = result.verdict == SP_REFUTED;
    if (trial->failed || (result.verdict != SP_PROVED && !trial->undecided++))
        keep_program(trial, w->before, after, result.reason);
    sp_result_free(&result);
    sp_func_free(w->before);
    w->before = sp_func_clone(after);
    return !trial->failed;
}

void sp_try_program(sp_trial *trial, sp_func *func) {
    watch w = {trial, sp_func_clone(func)};
    uint64_t rewrites = 0;
    sp_error error;
    if (!sp_pipeline_run(trial->pipeline, func,
                         &(sp_observer){.rewrote = check_rewrite, .context = &w}, &rewrites,
                         &error)) {
        trial->failed = true;
        keep_program(trial, w.before, NULL, error.cause);
    }
    trial->programs++;
    trial->changed += rewrites != 0;
    sp_func_free(w.before);
}

static bool is_peephole(const sp_pass *pass) {
    return sp_is_mach_pass(pass) && pass != SP_LOWER;
}

static void read_alphabet(alphabet *a, const sp_pass *pass) {
    a->is_machine_code = is_peephole(pass);
    const char *machines = a->is_machine_code ? "mach-machines" : "machines";
    const char *head = a->is_machine_code ? "mach-head" : "head";
    lines *section = NULL;
    for (const char *at = sp_small_programs; *at; at += *at == '\n') {
        const char *line = sp_strndup(&a->arena, at, strcspn(at, "\n"));
        at += strlen(line);
        if (*line && *line != '#' && *line != ' ')
            section = sp_lists(line, machines)     ? &a->machines
                      : sp_lists(line, head)       ? &a->head
                      : sp_lists(line, pass->name) ? &a->statements
                                                   : NULL;
        else if (*line == ' ' && section)
            SP_PUSH(&a->arena, *section, line);
    }
}

static void write_statement(FILE *out, const char *statement, uint32_t number) {
    for (; *statement; statement++) {
        if (*statement == '$')
            fprintf(out, "%u", number);
        else
            fputc(*statement == '|' ? '\n' : *statement, out);
    }
    fputc('\n', out);
}

static void write_program(FILE *out, const alphabet *a, const char *machine, const uint32_t *chosen,
                          uint32_t size) {
    fprintf(out, "%s\n", machine + strspn(machine, " "));
    for (uint32_t i = 0; i < a->head.count; i++)
        write_statement(out, a->head.at[i], size);
    for (uint32_t i = 0; i < size; i++)
        write_statement(out, a->statements.at[chosen[i]], i);
    if (a->is_machine_code) {
        fputs("ret r0, r1, r2, r3, r20, f0\n}\n", out);
        return;
    }
    fprintf(out, "%%all: [%u x i32] = build", size);
    for (uint32_t i = 0; i < size; i++) {
        fputs(i ? ", " : " ", out);
        if (strstr(a->statements.at[chosen[i]], "%r$"))
            fprintf(out, "%%r%u", i);
        else
            fputs("i32 0", out);
    }
    fputs("\nret %all\n}\n", out);
}

static bool try_one(sp_trial *trial, const alphabet *a, const char *machine, const uint32_t *chosen,
                    uint32_t size, sp_error *error) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return sp_fail(error, NULL, 0, "out of memory");
    write_program(out, a, machine, chosen, size);
    fclose(out);
    sp_mach_module *code = a->is_machine_code ? sp_mach_parse("small.programs", text, error) : NULL;
    sp_module *module = a->is_machine_code ? NULL : sp_parse("small.programs", text, length, error);
    bool parsed = code || module;
    if (code)
        sp_try_peephole(trial, code->funcs.at[0]);
    else if (module && trial->machine)
        sp_try_lowering(trial, module->funcs.at[0]);
    else if (module)
        sp_try_program(trial, module->funcs.at[0]);
    sp_mach_module_free(code);
    sp_module_free(module);
    free(text);
    return parsed;
}

// Counts on in base `count`, and fails after the last number.
static bool next_choice(uint32_t *chosen, uint32_t size, uint32_t count) {
    for (uint32_t i = size; i--;) {
        chosen[i] = (chosen[i] + 1) % count;
        if (chosen[i])
            return true;
    }
    return false;
}

bool sp_try_small_programs(sp_trial *trial, const sp_pass *pass, uint32_t size, sp_error *error) {
    alphabet a = {0};
    read_alphabet(&a, pass);
    bool read = (a.statements.count && size <= MAX_SIZE) ||
                sp_fail(error, "verify/rules/small.programs", 0,
                        "there are no programs of %u statements for %s", size, pass->name);
    for (uint32_t length = 1; read && length <= size; length++) {
        uint32_t chosen[MAX_SIZE] = {0};
        do
            for (uint32_t i = 0; read && !trial->failed && i < a.machines.count; i++)
                read = try_one(trial, &a, a.machines.at[i], chosen, length, error);
        while (read && !trial->failed && (trial->deadline <= 0 || sp_cpu_now() < trial->deadline) &&
               next_choice(chosen, length, a.statements.count));
    }
    sp_arena_free(&a.arena);
    return read;
}
