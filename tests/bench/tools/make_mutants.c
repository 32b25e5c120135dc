// usage: make_mutants OUT BEFORE.ll AFTER.ll
//
// Spoils the after half of a right pair in up to five ways: a live store is deleted, narrowed,
// moved past a call that can read it, or given another value; or a value that takes a load's place
// is changed. Writes each to the folder OUT, and prints a row of index.tsv.
#include <ctype.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/llvm.h"
#include "tests/support/liveness.h"

typedef struct {
    liveness stores;
    const sp_func *before;
    const char *text;
} subject;

typedef struct {
    char *text;
    sp_llvm *llvm;
    sp_module *module;
} source;

static bool reaches(const sp_block *from, const sp_block *to, bool *seen) {
    for (uint32_t i = 0; i < from->succs.count; i++) {
        const sp_block *next = from->succs.at[i];
        bool fresh = !seen[next->id];
        seen[next->id] = true;
        if (next == to || (fresh && reaches(next, to, seen)))
            return true;
    }
    return false;
}

static bool is_in_loop(subject *s, const sp_value *op) {
    return reaches(op->block, op->block,
                   SP_NEW_ARRAY(&s->stores.arena, bool, s->stores.func->block_limit));
}

// Whether another value of the operand gives another result.
static bool passes_on(const sp_value *op) {
    return op->op == SP_OP_ADD || op->op == SP_OP_SUB || op->op == SP_OP_XOR ||
           op->op == SP_OP_ZEXT || op->op == SP_OP_SEXT;
}

// Whether the rest of its block stores the value, returns it, hands it to a callee or branches on
// it.
static bool shows(subject *s, const sp_value *value) {
    for (const sp_value *op = value->next; op; op = op->next) {
        for (uint32_t i = 0; i < op->arg_count; i++) {
            if (op->args[i] != value)
                continue;
            if (op->op == SP_OP_RETURN || op->op == SP_OP_BRANCH ||
                (op->op == SP_OP_CALL && !(sp_call_effects(op)->flags & SP_FN_NO_WRITE_OTHER)) ||
                (op->op == SP_OP_STORE && store_is_read(&s->stores, op)) ||
                (passes_on(op) && shows(s, op)))
                return true;
        }
    }
    return false;
}

// Whether the op of that name has a load for an operand in before, and something else here.
static bool takes_forwarded(subject *s, const sp_value *op) {
    if (!op->name || isdigit((unsigned char)op->name[0]))
        return false;
    SP_EACH_BLOCK(block, s->before)
        SP_EACH_VALUE(old, block)
            if (old->op == op->op && sp_text_equal(old->name, op->name))
                for (uint32_t i = 0; i < op->arg_count; i++)
                    if (old->args[i]->op == SP_OP_LOAD && op->args[i]->op != SP_OP_LOAD)
                        return true;
    return false;
}

typedef enum { DELETED, NARROWED, MOVED, CHANGED, FORWARDED, KIND_COUNT } kind;
static const char *const kind_names[] = {"deleted", "narrowed", "moved", "changed", "forwarded"};

static bool suits(subject *s, const sp_value *op, kind how) {
    if (how == FORWARDED)
        return (passes_on(op) || op->op == SP_OP_CMP) && op->type->kind == SP_TYPE_INT &&
               takes_forwarded(s, op) && shows(s, op);
    if (op->op != SP_OP_STORE)
        return false;
    const sp_type *type = op->args[1]->type;
    if (how == CHANGED)
        return type->kind == SP_TYPE_INT && store_is_read(&s->stores, op);
    if (!store_is_live(&s->stores, op))
        return false;
    if (how == NARROWED)
        return type->kind == SP_TYPE_INT && type->bits % 16 == 0 &&
               !store_has_history(&s->stores, op, true);
    return how == DELETED || store_next_reader(&s->stores, op);
}

// One of the ops that suit, by the hash of its line. Any in a loop comes first.
static const sp_value *choose(subject *s, kind how) {
    const sp_value *best = NULL;
    uint64_t best_score = 0;
    SP_EACH_BLOCK(block, s->stores.func) {
        SP_EACH_VALUE(op, block) {
            if (!suits(s, op, how))
                continue;
            uint64_t score = sp_hash_mix(how, op->position.line) >> 1 | (uint64_t)is_in_loop(s, op)
                                                                            << 63;
            if (score >= best_score) {
                best = op;
                best_score = score;
            }
        }
    }
    return best;
}

static const char *line_start(const char *text, uint32_t line) {
    while (--line)
        text = strchr(text, '\n') + 1;
    return text;
}

static void write_lines(FILE *out, const char *start, const char *end) {
    (void)fwrite(start, 1, (size_t)(end - start), out);
}

// The line reads "store iBITS VALUE, ptr ADDRESS, ...".
static void write_store(FILE *out, const char *line, const char *end, uint32_t bits, kind how) {
    const char *value = strstr(line, "store ") + strlen("store "), *rest = strstr(value, ", ptr ");
    int length = (int)(rest - value);
    if (how == NARROWED)
        (void)fprintf(out, "  %%spoilt = trunc %.*s to i%u\n", length, value, bits /= 2);
    else
        (void)fprintf(out, "  %%spoilt = xor %.*s, 1\n", length, value);
    (void)fprintf(out, "  store i%u %%spoilt", bits);
    write_lines(out, rest, end);
}

// The line reads "%NAME = ...".
static void write_flipped(FILE *out, const char *line, const char *end, uint32_t bits) {
    const char *rest = strstr(line, " = ");
    (void)fputs("  %unspoilt", out);
    write_lines(out, rest, end);
    (void)fprintf(out, "%.*s = xor i%u %%unspoilt, 1\n", (int)(rest - line), line, bits);
}

static void write_mutant(subject *s, FILE *out, const sp_value *op, kind how) {
    const char *line = line_start(s->text, op->position.line), *rest = line_start(line, 2);
    write_lines(out, s->text, line);
    if (how == NARROWED || how == CHANGED)
        write_store(out, line, rest, op->args[1]->type->bits, how);
    if (how == FORWARDED)
        write_flipped(out, line, rest, op->type->bits);
    if (how == MOVED) {
        const char *past =
            line_start(s->text, store_next_reader(&s->stores, op)->position.line + 1);
        write_lines(out, rest, past);
        write_lines(out, line, rest);
        rest = past;
    }
    (void)fputs(rest, out);
}

static bool write_mutants(subject *s, const char *folder, const char *before, char *after) {
    const char *stem = basename(after);
    for (kind how = 0; how < KIND_COUNT; how++) {
        const sp_value *op = choose(s, how);
        if (!op)
            continue;
        char name[512], path[4096];
        (void)snprintf(name, sizeof name, "%s.%s", kind_names[how], stem);
        (void)snprintf(path, sizeof path, "%s/%s", folder, name);
        FILE *out = fopen(path, "w");
        if (out)
            write_mutant(s, out, op, how);
        if (!out || fclose(out)) {
            perror(path);
            return false;
        }
        printf("%s %s\trefuted\t%d\t%s\t%u\t%d\n", before, name, s->stores.cfg.has_cycle,
               kind_names[how], op->position.line, is_in_loop(s, op));
    }
    return true;
}

// NULL where the file has no function.
static const sp_func *read_source(source *into, const char *path, sp_error *error) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *in = fopen(path, "r");
    ssize_t size = in ? getdelim(&text, &capacity, '\0', in) : -1;
    into->text = text;
    if (in)
        (void)fclose(in);
    into->llvm = size > 0 ? sp_llvm_read(path, text, (size_t)size, error) : NULL;
    into->module = into->llvm ? sp_llvm_import(into->llvm, NULL) : NULL;
    return into->module && into->module->funcs.count ? into->module->funcs.at[0] : NULL;
}

int main(int count, char **arguments) {
    sp_error error = {.cause = "usage: make_mutants OUT BEFORE.ll AFTER.ll"};
    source sources[2] = {0};
    subject s = {.before = count == 4 ? read_source(&sources[0], arguments[2], &error) : NULL};
    const sp_func *after = s.before ? read_source(&sources[1], arguments[3], &error) : NULL;
    bool done = after;
    if (done) {
        s.text = sources[1].text;
        s.stores = liveness_of(after);
        done = write_mutants(&s, arguments[1], basename(arguments[2]), arguments[3]);
        sp_arena_free(&s.stores.arena);
    } else {
        (void)fprintf(stderr, "%s\n", error.cause);
    }
    for (int i = 0; i < 2; i++) {
        sp_module_free(sources[i].module);
        sp_llvm_free(sources[i].llvm);
        free(sources[i].text);
    }
    return !done;
}
