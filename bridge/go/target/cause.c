// The cause is read off the one changed value that the counterexample blames: what became of it,
// and what it was made from. Widths and offsets are left out, as one fault shows with many.
// A cause that names nothing odd is general: it fits any number of faults.
#include "bridge/go/target/cause.h"

#include <ctype.h>

#include "core/base/words.h"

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

// The root of a tree that `memcombine` has turned into one load.
static bool is_joined(const sp_go_pair *pair, const sp_go_value *old) {
    const sp_go_value *twin = sp_go_value_at(&pair->sides[SP_GO_AFTER], old->id);
    return !strcmp(pair->head.pass, "memcombine") && sp_starts_with(old->op, "Or") &&
           sp_go_is(twin, "Copy");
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
        int score = 1 + is_joined(pair, old) + 2 * sp_go_is_memory(old) +
                    4 * (old->position.line == line || twin->position.line == line) +
                    8 * (carrier_of_write(pair, old) != NULL);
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

static sp_go_cause general(const char *words) {
    return (sp_go_cause){words, .is_general = true};
}

static sp_go_cause joined_stores(sp_arena *arena, const sp_go_pair *pair, const sp_go_value *root) {
    if (root->args.count != 3 || !strncmp(root->args.at[1]->op, "Const", 5))
        return general("joins stores of constants wrongly");
    if (sp_go_is(root->args.at[1], "Load"))
        return general("joins stores of loads wrongly");
    const char *oddity = NULL;
    const sp_go_value *store = root;
    do {
        const char *own = shift_oddity(store);
        oddity = own && (!oddity || *own == 'a') ? own : oddity;
        store = store->args.at[2];
    } while (is_store(store) && !is_store(sp_go_value_at(&pair->sides[SP_GO_AFTER], store->id)));
    return oddity ? (sp_go_cause){sp_format(arena, "joins stores though one shifts by %s", oddity),
                                  false}
                  : general("joins stores of shifts wrongly");
}

// Of the loads and shifts that a value is joined from. A later one says more.
typedef enum load_oddity { USUAL, WIDE, WRAPPED, VARIABLE, TWO_STATES } load_oddity;

static load_oddity oddity_of(const sp_go_value *value, const sp_go_value **memory, int depth) {
    if (sp_go_is(value, "Load") && value->args.count == 2) {
        *memory = *memory ? *memory : value->args.at[1];
        return *memory == value->args.at[1] ? USUAL : TWO_STATES;
    }
    load_oddity oddest = USUAL;
    bool shifts = sp_starts_with(value->op, "Lsh") && value->args.count == 2 && !value->is_tuple;
    if (shifts) {
        const sp_go_value *count = value->args.at[1];
        oddest = !sp_starts_with(count->op, "Const")              ? VARIABLE
                 : count->aux_int < 0                             ? WRAPPED
                 : count->aux_int >= 8 * value->shapes.at[0].size ? WIDE
                                                                  : USUAL;
    }
    uint32_t parts = !depth || sp_go_is(value, "Phi") ? 0 : shifts ? 1 : value->args.count;
    for (uint32_t i = 0; i < parts; i++) {
        load_oddity own = oddity_of(value->args.at[i], memory, depth - 1);
        oddest = own > oddest ? own : oddest;
    }
    return oddest;
}

static sp_go_cause joined_loads(const sp_go_value *root) {
    static const char *const words[] = {
        [USUAL] = "joins loads wrongly",
        [WIDE] = "joins loads though one shifts by the width or more",
        [WRAPPED] = "joins loads though a shift count has wrapped round",
        [VARIABLE] = "joins loads though one shifts by a variable",
        [TWO_STATES] = "joins loads of different memory states"};
    load_oddity oddity = oddity_of(root, &(const sp_go_value *){NULL}, DEEPEST);
    return (sp_go_cause){words[oddity], oddity == USUAL};
}

sp_go_cause sp_go_cause_of(sp_arena *arena, const sp_go_pair *pair,
                           const sp_counterexample *found) {
    const sp_go_value *old = culprit(pair, found);
    if (found->after.at.op && strstr(found->after.at.op, "collector"))
        return (sp_go_cause){"leaves a pointer unset for the collector", false};
    if (found->kind == SP_AFTER_UNDEFINED && !strcmp(pair->head.pass, "memcombine"))
        return (sp_go_cause){"widens an access past what is known to exist", false};
    if (old && is_joined(pair, old))
        return joined_loads(old);
    if (!old || !sp_go_is_memory(old))
        return general(sp_format(arena, "changes the %s", sp_difference_name(found->kind)));
    if (!is_gone(sp_go_value_at(&pair->sides[SP_GO_AFTER], old->id)))
        return sp_go_is(old, "Store") ? joined_stores(arena, pair, old)
                                      : general(sp_format(arena, "changes a %s", old->op));
    const char *through = carrier_of_write(pair, old);
    if (!through)
        return general("removes a write that is seen");
    return (sp_go_cause){
        sp_format(arena, "removes a write whose address comes through %s", through), false};
}

const char *sp_go_setting(sp_arena *arena, const sp_go_pair *pair) {
    static const char *const kinds[] = {"Atomic",  "Bswap",   "Call",  "CondSelect",
                                        "Convert", "Load",    "Move",  "NilCheck",
                                        "Phi",     "SignExt", "Store", "Zero"};
    const sp_go_side *before = &pair->sides[SP_GO_BEFORE];
    const char *found = "";
    for (size_t i = 0; i < SP_COUNT_OF(kinds); i++) {
        bool has = false;
        for (uint32_t id = 0; id < before->value_limit && !has; id++) {
            const sp_go_value *value = before->by_id[id];
            has = value && value->live && strstr(value->op, kinds[i]) &&
                  !sp_starts_with(value->op, "ZeroExt");
        }
        found = has ? sp_format(arena, "%s%s%s", found, *found ? ", " : "among ", kinds[i]) : found;
    }
    return *found ? found : "among no accesses";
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
