// Holds type-puns to traces, in both directions. A load that is reported as a pun must find another
// type every time that it runs. A load that finds another type, left by a store through the same
// base pointer, must be reported as at least a possible pun.
#include "core/ir/accesses.h"
#include "fuzz/audit/audit.h"
#include "verify/concrete/watch.h"

// Past these, the analysis does not promise to find every pun.
enum { MOST_BYTES = 64, MOST_VALUES = 1024, LARGEST_WRITE = 4096 };

typedef enum claim { SILENT, CERTAIN, POSSIBLE } claim;

// One pointer of the run: a value, and how often its block had been entered.
typedef struct base {
    const sp_value *value;
    uint64_t entries;
} base;

typedef struct stored_byte {
    const sp_value *store;
    const sp_type *type;
    base through;
} stored_byte;

typedef struct auditor {
    claim *claims; // by value id
    // Of one run:
    sp_arena arena;
    uint64_t *entries; // by block id
    sp_map bytes;      // by address
    const sp_value *last, *wrong;
    const char *why;
    uint64_t loads, puns, confirmed;
    bool gave_up;
} auditor;

static base base_of(const auditor *a, const sp_value *access) {
    const sp_value *pointer = access->args[0];
    while (!pointer->unmodelled &&
           (pointer->op == SP_OP_COPY ||
            (pointer->op == SP_OP_PTRADD && pointer->args[1]->op == SP_OP_CONST)))
        pointer = pointer->args[0];
    return (base){pointer, pointer->block ? a->entries[pointer->block->id] : 0};
}

static void note_write(auditor *a, const sp_watched_access *access, bool is_store) {
    a->gave_up |= access->size > LARGEST_WRITE;
    for (uint64_t i = 0; i < access->size && !a->gave_up; i++) {
        stored_byte byte = {0};
        if (is_store)
            byte = (stored_byte){access->op, sp_type_at(access->op->args[1]->type, i),
                                 base_of(a, access->op)};
        *sp_map_slot(&a->arena, &a->bytes, &(uint64_t){access->address + i}, sizeof(uint64_t)) =
            byte.type ? sp_memdup(&a->arena, &byte, sizeof byte) : NULL;
    }
}

static void note_load(auditor *a, struct sp_machine *machine, const sp_watched_access *access) {
    const sp_value *load = access->op;
    const sp_func *func = load->block->func;
    base own = base_of(a, load);
    bool is_pun = false, is_evident = false;
    for (uint64_t i = 0; i < access->size && i < MOST_BYTES; i++) {
        const stored_byte *byte =
            sp_map_get(&a->bytes, &(uint64_t){access->address + i}, sizeof(uint64_t));
        const sp_type *type = sp_type_at(load->type, i);
        const sp_value *writer = byte && type ? sp_watched_writer(machine, access, i) : NULL;
        if (!writer || writer->id != byte->store->id || sp_type_equal(type, byte->type))
            continue;
        is_pun = true;
        is_evident |= byte->through.value == own.value && byte->through.entries == own.entries;
    }
    a->loads++;
    a->puns += is_pun;
    a->confirmed += is_pun && a->claims[load->id] == CERTAIN;
    bool missed = is_evident && a->claims[load->id] == SILENT && func->value_limit <= MOST_VALUES &&
                  own.value->type->bits == func->module->pointer_bits;
    if (!a->wrong && (missed || (!is_pun && a->claims[load->id] == CERTAIN))) {
        a->wrong = load;
        a->why = missed ? "is a pun, and is not reported" : "is reported as a pun, and is none";
    }
}

// An op's own access comes first. Any more are the work of a device or of other threads.
static void on_access(void *context, struct sp_machine *machine, const sp_watched_access *access) {
    auditor *a = context;
    sp_op op = sp_plain_op(access->op->op);
    bool is_own = a->last != access->op;
    a->last = access->op;
    if (access->writes && (op != SP_OP_STORE || is_own))
        note_write(a, access, op == SP_OP_STORE);
    else if (!access->writes && op == SP_OP_LOAD)
        note_load(a, machine, access);
}

static void on_edge(void *context, struct sp_machine *machine, const sp_block *block,
                    uint32_t succ) {
    auditor *a = context;
    (void)machine;
    a->last = NULL;
    a->entries[block->succs.at[succ]->id]++;
}

static void note_claim(void *context, const sp_func *func, const sp_remark *remark) {
    claim *claims = context;
    (void)func;
    claims[remark->value->id] =
        sp_text_equal(remark->pass->rules[remark->rule_index], "pun") ? CERTAIN : POSSIBLE;
}

bool sp_audit_puns(sp_audit *audit, const sp_pipeline *pipeline, sp_func *func, sp_error *error) {
    sp_arena arena = {0};
    claim *claims = SP_NEW_ARRAY(&arena, claim, func->value_limit);
    sp_pipeline_report(pipeline, sp_pass_named("type-puns"), func,
                       &(sp_observer){.context = claims, .remarked = note_claim});
    bool holds = true;
    for (uint32_t seed = 0; holds && seed < audit->tries; seed++) {
        auditor a = {.claims = claims};
        a.entries = SP_NEW_ARRAY(&a.arena, uint64_t, func->block_limit);
        sp_watcher watcher = {.accesses = on_access, .leaves = on_edge, .context = &a};
        if (sp_run_watched(audit->runner, func, seed, &watcher) < SP_RUN_UNDEFINED && !a.gave_up) {
            audit->runs++;
            audit->loads += a.loads;
            audit->puns += a.puns;
            audit->confirmed += a.confirmed;
            holds = !a.wrong || sp_fail(error, a.wrong->position.file, a.wrong->position.line,
                                        "after pass type-puns: @%s: a load %s", func->name, a.why);
        }
        sp_arena_free(&a.arena);
    }
    sp_arena_free(&arena);
    return holds;
}
