// The cause is read off the one changed value that the counterexample blames: what became of it,
// and what it was made from. Widths and offsets are left out, as one fault shows with many.
#include "bridge/go/target/cause.h"

#include <ctype.h>

enum { DEEPEST = 12 };

static bool is_gone(const sp_go_value *twin) {
    return !twin || !twin->live || sp_go_is(twin, "Copy");
}

static bool only_moves_address(const sp_go_value *value) {
    return sp_go_is(value, "OffPtr") || sp_go_is(value, "AddPtr") || sp_go_is(value, "Copy");
}

// The first op but plain arithmetic on the way from a local's address to this value: "" if there is
// none, and NULL if no such address reaches it.
static const char *carrier(const sp_go_value *value, int depth) {
    if (!value || !depth || sp_go_is_memory(value) || sp_go_is(value, "Phi"))
        return NULL;
    if (sp_go_is(value, "LocalAddr"))
        return "";
    for (uint32_t i = 0; i < value->args.count; i++) {
        const char *op = carrier(value->args.at[i], depth - 1);
        if (op && !*op && !only_moves_address(value))
            return strstr(value->op, "qPtr") || sp_go_is(value, "IsNonNil") ? "a comparison"
                                                                            : value->op;
        if (op)
            return op;
    }
    return NULL;
}

// NULL where the write's address is a local's own, or comes from none.
static const char *carrier_of_write(const sp_go_pair *pair, const sp_go_value *write) {
    bool may_have =
        !strcmp(pair->head.pass, "dead auto elim") && sp_go_is_memory(write) && write->args.count;
    const char *op = may_have ? carrier(write->args.at[0], DEEPEST) : NULL;
    return op && *op ? op : NULL;
}

// The likeliest of the changed values: a write to a carried address, or else one on the line at
// fault.
static const sp_go_value *culprit(const sp_go_pair *pair, const sp_counterexample *found) {
    const sp_go_side *before = &pair->sides[SP_GO_BEFORE], *after = &pair->sides[SP_GO_AFTER];
    const sp_go_value *best = NULL;
    int best_score = 0;
    for (uint32_t id = 0; id < before->value_limit; id++) {
        const sp_go_value *old = before->by_id[id], *twin = sp_go_value_at(after, id);
        if (!old || !old->live || !twin || sp_go_is(old, "VarDef") || sp_go_same_value(old, twin))
            continue;
        uint32_t line = found->fault.position.line;
        int score = 1 + sp_go_is_memory(old) + 4 * (carrier_of_write(pair, old) != NULL) +
                    2 * (old->position.line == line || twin->position.line == line);
        if (score > best_score) {
            best = old;
            best_score = score;
        }
    }
    return best;
}

// What is odd about the shifts that a stored value is made by.
static const char *shift_oddity(const sp_go_value *store) {
    const sp_go_value *shift = store->args.count == 3 ? store->args.at[1] : NULL;
    if (shift && !strncmp(shift->op, "Trunc", 5) && shift->args.count == 1)
        shift = shift->args.at[0];
    if (!shift || strncmp(shift->op, "Rsh", 3) != 0 || shift->args.count != 2 || shift->is_tuple)
        return NULL;
    const sp_go_value *count = shift->args.at[1];
    if (strncmp(count->op, "Const", 5) != 0)
        return "a variable";
    return (uint64_t)count->aux_int >= 8 * (uint64_t)shift->shapes.at[0].size ? "the width or more"
                                                                              : NULL;
}

static bool is_store(const sp_go_value *value) {
    return value && sp_go_is(value, "Store") && value->args.count == 3;
}

static const char *joined_stores(sp_arena *arena, const sp_go_pair *pair, const sp_go_value *root) {
    if (root->args.count != 3 || !strncmp(root->args.at[1]->op, "Const", 5))
        return "joins stores of constants wrongly";
    if (sp_go_is(root->args.at[1], "Load"))
        return "joins stores of loads wrongly";
    const char *oddity = NULL;
    const sp_go_value *store = root;
    do {
        const char *own = shift_oddity(store);
        oddity = own && (!oddity || *own == 'a') ? own : oddity;
        store = store->args.at[2];
    } while (is_store(store) && !is_store(sp_go_value_at(&pair->sides[SP_GO_AFTER], store->id)));
    return oddity ? sp_format(arena, "joins stores though one shifts by %s", oddity)
                  : "joins stores of shifts wrongly";
}

// What is odd about the loads and shifts that a value is joined from, or NULL.
static const char *load_oddity(const sp_go_value *value, const sp_go_value **memory, int depth) {
    if (sp_go_is(value, "Load") && value->args.count == 2) {
        *memory = *memory ? *memory : value->args.at[1];
        return *memory == value->args.at[1] ? NULL : "of different memory states";
    }
    bool shifts = !strncmp(value->op, "Lsh", 3) && value->args.count == 2 && !value->is_tuple;
    if (shifts && (strncmp(value->args.at[1]->op, "Const", 5) != 0 ||
                   (uint64_t)value->args.at[1]->aux_int >= 8 * (uint64_t)value->shapes.at[0].size))
        return "though one shifts by a variable, or by the width or more";
    const char *oddity = NULL;
    for (uint32_t i = 0; depth && !oddity && !sp_go_is(value, "Phi") && i < value->args.count; i++)
        oddity = load_oddity(value->args.at[i], memory, depth - 1);
    return oddity;
}

const char *sp_go_cause(sp_arena *arena, const sp_go_pair *pair, const sp_counterexample *found) {
    const sp_go_value *old = culprit(pair, found);
    if (found->after.at.op && strstr(found->after.at.op, "collector"))
        return "leaves a pointer unset for the collector";
    if (found->kind == SP_AFTER_UNDEFINED && !strcmp(pair->head.pass, "memcombine"))
        return "widens an access past what is known to exist";
    if (!old)
        return sp_format(arena, "changes the %s", sp_difference_name(found->kind));
    if (!sp_go_is_memory(old)) {
        const char *oddity = load_oddity(old, &(const sp_go_value *){NULL}, DEEPEST);
        return sp_format(arena, "joins loads %s", oddity ? oddity : "wrongly");
    }
    if (!is_gone(sp_go_value_at(&pair->sides[SP_GO_AFTER], old->id)))
        return sp_go_is(old, "Store") ? joined_stores(arena, pair, old)
                                      : sp_format(arena, "changes a %s", old->op);
    const char *through = carrier_of_write(pair, old);
    return through ? sp_format(arena, "removes a write whose address comes through %s", through)
                   : "removes a write that is seen";
}

const char *sp_go_crash_cause(sp_arena *arena, const char *errors) {
    const char *start = strstr(errors, "internal compiler error: ");
    start = start ? start + strlen("internal compiler error: ") : errors;
    if (*start == '\'' && strstr(start, "': ")) // the function's name
        start = strstr(start, "': ") + 3;
    char *cause = sp_strndup(arena, start, strcspn(start, "\n")), *end = cause;
    for (const char *at = cause; *at; at++)
        if (!isdigit((unsigned char)*at))
            *end++ = *at;
    *end = '\0';
    return *cause ? cause : "the compiler gave no reason";
}
