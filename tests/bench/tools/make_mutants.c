// usage: make_mutants OUT BEFORE.ll AFTER.ll
//
// Spoils the after half of a right pair in up to five ways: a live store is deleted, narrowed,
// moved past a call that can read it, or given another value; or a value that takes a load's place
// is changed. Writes each to the folder OUT, and prints a row of index.tsv.
//
// The checker has no part in choosing the store. One counts as live where nothing earlier writes
// its bytes through the same base, and every path from it comes to a call that can read them, or
// returns them to the caller, before anything writes them again. That it can be reached is assumed.
#include <ctype.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/llvm/llvm.h"
#include "core/ir/cfg.h"

typedef struct {
    const sp_value *root;  // the parameter, global, local, load or call; NULL if there are several
    const sp_value *start; // the pointer without its last constant steps
    int64_t offset, size;
} span;

typedef struct {
    sp_arena arena;
    const sp_func *func, *before;
    sp_cfg cfg;
    const char *text;
} subject;

typedef struct {
    char *text;
    sp_llvm *llvm;
    sp_module *module;
} source;

static const sp_value *root_of(const sp_value *pointer, bool *seen, bool *mixed) {
    while (pointer->op == SP_OP_PTRADD)
        pointer = pointer->args[0];
    if (pointer->op != SP_OP_PHI && pointer->op != SP_OP_SELECT)
        return pointer;
    if (seen[pointer->id])
        return NULL;
    seen[pointer->id] = true;
    const sp_value *root = NULL;
    for (uint32_t i = pointer->op == SP_OP_SELECT; i < pointer->arg_count; i++) {
        const sp_value *other = root_of(pointer->args[i], seen, mixed);
        *mixed |= root && other && other != root;
        root = other ? other : root;
    }
    return root;
}

static span span_of(subject *s, const sp_value *pointer, int64_t size) {
    bool mixed = false;
    const sp_value *root =
        root_of(pointer, SP_NEW_ARRAY(&s->arena, bool, s->func->value_limit), &mixed);
    span result = {mixed ? NULL : root, pointer, 0, size};
    for (; result.start->op == SP_OP_PTRADD && result.start->args[1]->op == SP_OP_CONST;
         result.start = result.start->args[0])
        result.offset += (int64_t)sp_const_bits(result.start->args[1]);
    return result;
}

static bool may_overlap(span a, span b) {
    if (a.start == b.start)
        return a.offset < b.offset + b.size && b.offset < a.offset + a.size;
    // Two loads may well give one pointer.
    return !b.root || a.root == b.root || (a.root->op == SP_OP_LOAD && b.root->op == SP_OP_LOAD);
}

static bool accesses(subject *s, const sp_value *op, span bytes) {
    int64_t size = INT32_MAX;
    if (op->op == SP_OP_STORE || op->op == SP_OP_LOAD)
        size = (int64_t)(op->op == SP_OP_STORE ? op->args[1] : op)->type->size;
    else if (op->arg_count == 3 && op->args[2]->op == SP_OP_CONST)
        size = (int64_t)sp_const_bits(op->args[2]);
    return may_overlap(bytes, span_of(s, op->args[0], size));
}

static bool overwrites(subject *s, const sp_value *op, span bytes) {
    return op->op >= SP_OP_STORE && op->op <= SP_OP_CMPXCHG && op->op != SP_OP_MASKED_LOAD &&
           accesses(s, op, bytes);
}

static bool is_callers(span bytes) {
    uint32_t flags = sp_result_attrs(bytes.root)->flags;
    return bytes.root->op == SP_OP_GLOBAL || bytes.root->op == SP_OP_LOAD ||
           (bytes.root->op == SP_OP_PARAM && !(flags & (SP_ATTR_BYVAL | SP_ATTR_DEAD_ON_RETURN)));
}

typedef enum { PASSES, READS, ENDS } meeting;

static meeting meet_call(subject *s, const sp_value *call, span bytes) {
    const sp_effects *effects = sp_call_effects(call);
    bool passed = false, blind = false;
    for (uint32_t i = 1; i < call->arg_count; i++) {
        if (call->args[i]->type->kind != SP_TYPE_PTR ||
            span_of(s, call->args[i], 1).root != bytes.root)
            continue;
        const sp_attrs *attrs = sp_arg_attrs(call, i);
        passed = true;
        blind |= attrs->initializes_count || (attrs->flags & (SP_ATTR_NO_READ | SP_ATTR_BYVAL));
    }
    if (effects->heap == SP_HEAP_FREE || effects->heap == SP_HEAP_REALLOC)
        return passed || bytes.root->op == SP_OP_LOAD ? ENDS : PASSES;
    // Only a callee that is sure to be an event counts as a reader.
    bool plain = !effects->heap && !(effects->flags & (SP_FN_LIBRARY | SP_FN_NO_WRITE_OTHER));
    if (passed)
        return plain && !blind && !(effects->flags & SP_FN_NO_READ_ARG) ? READS : ENDS;
    bool shared = is_callers(bytes) && !(sp_result_attrs(bytes.root)->flags & SP_ATTR_NOALIAS);
    return plain && shared && !call->tags && !(effects->flags & SP_FN_NO_READ_OTHER) ? READS
                                                                                     : PASSES;
}

static meeting meet(subject *s, const sp_value *op, span bytes) {
    if (!bytes.root)
        return ENDS;
    if (op->op == SP_OP_CALL)
        return meet_call(s, op, bytes);
    if (op->op == SP_OP_RETURN)
        return is_callers(bytes) ? READS : ENDS;
    if (op->op == SP_OP_LIFE_END || op->op == SP_OP_LIFE_START)
        return op->args[0] == bytes.root ? ENDS : PASSES;
    return overwrites(s, op, bytes) ? ENDS : PASSES;
}

typedef struct {
    const sp_value *store;
    span bytes;
    bool *seen;
    bool read, lost;
} search;

static void follow(subject *s, search *found, const sp_value *op) {
    const sp_block *block = op->block;
    for (; op; op = op->next) {
        meeting met = op == found->store ? PASSES : meet(s, op, found->bytes);
        found->read |= met == READS;
        found->lost |= met == ENDS;
        if (met != PASSES)
            return;
    }
    for (uint32_t i = 0; i < block->succs.count; i++) {
        const sp_block *next = block->succs.at[i];
        if (!found->seen[next->id]) {
            found->seen[next->id] = true;
            follow(s, found, next->first);
        }
    }
}

// Whether an earlier op writes the bytes, or with `loads` reads them: then the store may change
// less than it seems to, as when a branch has shown that they hold its constant already.
static bool has_history(subject *s, const sp_value *store, span bytes, bool loads) {
    for (uint32_t i = 0; i < s->cfg.count; i++) {
        SP_EACH_VALUE(op, s->cfg.order[i]) {
            if (op == store)
                return false;
            if (overwrites(s, op, bytes) ||
                (op->op == SP_OP_LOAD && (loads || op == store->args[1]) && accesses(s, op, bytes)))
                return true;
        }
    }
    return false;
}

static bool is_read(subject *s, const sp_value *store, span bytes) {
    sp_op stored = store->args[1]->op;
    if (sp_is_ordered(store) || stored == SP_OP_UNDEF || stored == SP_OP_POISON || !bytes.root ||
        (!is_callers(bytes) && bytes.root->op != SP_OP_LOCAL))
        return false;
    search found = {store, bytes, SP_NEW_ARRAY(&s->arena, bool, s->func->block_limit), false,
                    false};
    follow(s, &found, store);
    return found.read && !found.lost;
}

static bool is_live(subject *s, const sp_value *store, span bytes) {
    return is_read(s, store, bytes) &&
           !has_history(s, store, bytes, store->args[1]->op == SP_OP_CONST);
}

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
    return reaches(op->block, op->block, SP_NEW_ARRAY(&s->arena, bool, s->func->block_limit));
}

// A call later in the block that reads the bytes, and that a line can follow.
static const sp_value *next_reader(subject *s, const sp_value *store, span bytes) {
    const sp_value *op = store->next;
    while (op && meet(s, op, bytes) == PASSES)
        op = op->next;
    return op && op->op == SP_OP_CALL && op->next->op != SP_OP_CAUGHT ? op : NULL;
}

static span stored_by(subject *s, const sp_value *store) {
    return span_of(s, store->args[0], (int64_t)store->args[1]->type->size);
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
                (op->op == SP_OP_STORE && is_read(s, op, stored_by(s, op))) ||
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
    span bytes = stored_by(s, op);
    const sp_type *type = op->args[1]->type;
    if (how == CHANGED)
        return type->kind == SP_TYPE_INT && is_read(s, op, bytes);
    if (!is_live(s, op, bytes))
        return false;
    if (how == NARROWED)
        return type->kind == SP_TYPE_INT && type->bits % 16 == 0 &&
               !has_history(s, op, bytes, true);
    return how == DELETED || next_reader(s, op, bytes);
}

// One of the ops that suit, by the hash of its line. Any in a loop comes first.
static const sp_value *choose(subject *s, kind how) {
    const sp_value *best = NULL;
    uint64_t best_score = 0;
    SP_EACH_BLOCK(block, s->func) {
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
            line_start(s->text, next_reader(s, op, stored_by(s, op))->position.line + 1);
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
        printf("%s %s\trefuted\t%d\t%s\t%u\t%d\n", before, name, s->cfg.has_cycle, kind_names[how],
               op->position.line, is_in_loop(s, op));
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
    s.func = s.before ? read_source(&sources[1], arguments[3], &error) : NULL;
    bool done = s.func;
    if (done) {
        s.text = sources[1].text;
        s.cfg = sp_cfg_of(&s.arena, s.func);
        done = write_mutants(&s, arguments[1], basename(arguments[2]), arguments[3]);
        sp_arena_free(&s.arena);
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
