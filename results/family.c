// Each mistake is told from a census of the two functions. The reducer has left only what the fault
// needs, so a volatile load or a call that is still there has a part in it.
#include "results/family.h"

#include <string.h>

typedef struct census {
    int ordered[SP_OP_COUNT];
    int unordered_loads, odd_loads; // the second are of a type with spare bits
    int locals, ranged_loads;
    int unfolded;       // ops of two constants, or that change nothing
    int widenings, ors; // by which one integer is put into another
    uint64_t alignment; // summed over the locals
    int reading_calls, writing_calls;
    int volatile_loads, pointer_stores, pointer_comparisons;
    int odd_vectors, odd_stores; // accesses of lanes of no usual size; stores with spare bits
    int idle_lives;              // markers of a local that nothing else uses
    int loaded, stored, writes, leavers; // bytes; bytes; ops; ops that may not return
    int loads_ahead, stored_ahead, writes_ahead, writes_behind; // summed over the leavers
    int masked_loads, changers, changers_ahead; // ops that change memory; summed over those loads
} census;

bool sp_is_write(const sp_value *value) {
    return value->op == SP_OP_STORE || value->op == SP_OP_FILL || value->op == SP_OP_MEMCPY ||
           value->op == SP_OP_MEMMOVE || value->op == SP_OP_MASKED_STORE;
}

static bool is_pointer(const sp_value *value) {
    return value->type->kind == SP_TYPE_PTR;
}

static bool only_reads(const sp_value *call) {
    return (sp_call_effects(call)->flags & SP_FN_NO_WRITE) == SP_FN_NO_WRITE;
}

static bool may_not_return(const sp_value *value) {
    uint32_t returns = SP_FN_NOUNWIND | SP_FN_WILLRETURN;
    if (value->op == SP_OP_CALL)
        return (sp_call_effects(value)->flags & returns) != returns;
    return sp_is_write(value) && (value->flags & SP_VOLATILE);
}

static const sp_type *accessed_type(const sp_value *value) {
    return value->op == SP_OP_LOAD    ? value->type
           : value->op == SP_OP_STORE ? value->args[1]->type
                                      : &sp_void_type;
}

static bool is_odd_vector(const sp_type *type) {
    uint32_t bits = type->kind == SP_TYPE_VECTOR ? type->element->bits : 8;
    return bits < 8 || (bits & (bits - 1));
}

// Whether a store of it leaves some of its bytes' bits uninitialised.
static bool has_spare_bits(const sp_type *type) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < type->lane_count; i++)
        bits += type->lanes[i].type->bits;
    return bits < 8 * type->size;
}

static bool could_be_folded(const sp_value *value) {
    if (value->mem || value->op == SP_OP_BUILD || value->op == SP_OP_PHI || value->arg_count != 2 ||
        value->args[1]->op != SP_OP_CONST)
        return false;
    bool keeps_by_zero = value->op == SP_OP_ADD || value->op == SP_OP_SUB ||
                         (value->op >= SP_OP_OR && value->op <= SP_OP_ASHR);
    return value->args[0]->op == SP_OP_CONST || (keeps_by_zero && !sp_const_bits(value->args[1]));
}

static bool is_idle_life(const sp_value *marker) {
    if (marker->op != SP_OP_LIFE_START && marker->op != SP_OP_LIFE_END)
        return false;
    SP_EACH_BLOCK(block, marker->block->func)
        SP_EACH_VALUE(user, block)
            for (uint32_t i = 0; i < user->arg_count; i++)
                if (user->args[i] == marker->args[0] && user->op != SP_OP_LIFE_START &&
                    user->op != SP_OP_LIFE_END)
                    return false;
    return true;
}

// With those of the module's own callees, which the reducer leaves whole.
static void count_ordered(const sp_func *func, uint32_t depth, census *found) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            found->ordered[value->op == SP_OP_MEMMOVE ? SP_OP_MEMCPY : value->op] +=
                sp_is_ordered(value);
            const sp_func *callee =
                depth && value->op == SP_OP_CALL && value->args[0]->op == SP_OP_GLOBAL
                    ? sp_module_func(func->module, value->args[0]->global->name)
                    : NULL;
            if (callee)
                count_ordered(callee, depth - 1, found);
        }
    }
}

static census census_of(const sp_func *func) {
    census found = {0};
    count_ordered(func, 1, &found);
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            found.unordered_loads += value->op == SP_OP_LOAD && value->ordering == SP_UNORDERED;
            found.ranged_loads += value->op == SP_OP_LOAD && sp_result_attrs(value)->range_count;
            found.locals += value->op == SP_OP_LOCAL;
            found.alignment += value->op == SP_OP_LOCAL ? value->align : 0;
            found.odd_loads += value->op == SP_OP_LOAD && has_spare_bits(value->type);
            found.volatile_loads += value->op == SP_OP_LOAD && (value->flags & SP_VOLATILE);
            if (value->op == SP_OP_CALL && !sp_call_effects(value)->heap)
                ++*(only_reads(value) ? &found.reading_calls : &found.writing_calls);
            found.pointer_stores += value->op == SP_OP_STORE && is_pointer(value->args[1]);
            found.pointer_comparisons += value->op == SP_OP_CMP && is_pointer(value->args[0]);
            found.odd_vectors += is_odd_vector(accessed_type(value));
            found.odd_stores += value->op == SP_OP_STORE && has_spare_bits(accessed_type(value));
            found.unfolded += could_be_folded(value);
            found.widenings += value->op == SP_OP_ZEXT;
            found.ors += value->op == SP_OP_OR;
            found.idle_lives += is_idle_life(value);
            found.masked_loads += value->op == SP_OP_MASKED_LOAD;
            found.changers_ahead += value->op == SP_OP_MASKED_LOAD ? found.changers : 0;
            found.changers += sp_is_write(value) || value->op == SP_OP_RMW ||
                              value->op == SP_OP_CMPXCHG || value->op == SP_OP_CALL;
            found.loads_ahead += may_not_return(value) ? found.loaded : 0;
            found.loaded += value->op == SP_OP_LOAD ? (int)value->type->size : 0;
            found.stored_ahead += may_not_return(value) ? found.stored : 0;
            found.stored += value->op == SP_OP_STORE ? (int)accessed_type(value)->size : 0;
            found.writes_ahead += may_not_return(value) ? found.writes : 0;
            found.writes_behind += sp_is_write(value) ? found.leavers : 0;
            found.writes += sp_is_write(value);
            found.leavers += may_not_return(value);
        }
    }
    return found;
}

static const char *lost_event(const census *before, const census *after) {
    static const struct {
        sp_op op;
        const char *text;
    } events[] = {{SP_OP_STORE, "drops a volatile or atomic store"},
                  {SP_OP_LOAD, "drops a volatile or atomic load"},
                  {SP_OP_FILL, "drops a volatile fill"},
                  {SP_OP_MEMCPY, "drops a volatile copy"}};
    for (size_t i = 0; i < SP_COUNT_OF(events); i++)
        if (after->ordered[events[i].op] < before->ordered[events[i].op])
            return events[i].text;
    return NULL;
}

const char *sp_lost_event(const sp_func *before, const sp_func *after,
                          const sp_counterexample *counterexample) {
    if (counterexample->kind != SP_DIFFERENT_EVENT)
        return NULL;
    census old = census_of(before), new = census_of(after);
    return lost_event(&old, &new);
}

static bool has_ending(const sp_counterexample *counterexample, sp_ending ending) {
    for (uint32_t i = 0; i < counterexample->input.scripts.count; i++)
        if (counterexample->input.scripts.at[i].ending == ending)
            return true;
    return false;
}

bool sp_has_unwinding_call(const sp_counterexample *counterexample) {
    return has_ending(counterexample, SP_UNWINDS);
}

bool sp_is_undef_turned_poison(const sp_counterexample *found) {
    return sp_text_equal(found->before.value, "uninitialised") &&
           sp_text_equal(found->after.value, "poison");
}

// Whether other bits are uninitialised in after than in before.
static bool has_lost_bits(const sp_counterexample *found) {
    const char *had = found->before.value, *got = found->after.value;
    return had && got && strstr(got, "uninitialised") &&
           (!strstr(had, "uninitialised") ||
            !sp_text_equal(strstr(had, " with bits"), strstr(got, " with bits")));
}

static const char *moved_access(const census *before, const census *after,
                                const sp_counterexample *counterexample) {
    if (after->loads_ahead > before->loads_ahead && counterexample->kind == SP_AFTER_UNDEFINED &&
        (sp_has_unwinding_call(counterexample) || has_ending(counterexample, SP_NEVER_RETURNS)))
        return "moves a load ahead of an op that may not return";
    if ((after->writes_ahead > before->writes_ahead ||
         after->stored_ahead > before->stored_ahead) &&
        after->writes_behind < before->writes_behind)
        return "moves a write ahead of an op that may not return";
    if (after->writes_ahead < before->writes_ahead && sp_has_unwinding_call(counterexample))
        return "drops or delays a write ahead of a call that unwinds";
    if (after->masked_loads == before->masked_loads &&
        after->changers_ahead > before->changers_ahead)
        return "moves a masked load past a write";
    return NULL;
}

const char *sp_family_of_rewrite(const sp_func *before, const sp_func *after,
                                 const sp_counterexample *counterexample) {
    census old = census_of(before), new = census_of(after);
    if (old.idle_lives)
        return "lets the life of one local bear on other memory";
    const char *lost = lost_event(&old, &new);
    if (lost)
        return lost;
    if (counterexample->kind == SP_DIFFERENT_EVENT &&
        has_ending(counterexample, SP_NEVER_RETURNS) && old.reading_calls &&
        old.reading_calls == new.reading_calls)
        return "moves a call that may not return ahead of an event";
    if (new.unordered_loads < old.unordered_loads && counterexample->harm == SP_HARM_VALUE)
        return "loses the value of an atomic load";
    if (old.odd_stores && new.odd_stores &&
        (has_lost_bits(counterexample) || (new.odd_loads && !old.odd_loads)))
        return "adds a store that spoils spare bits";
    if (new.locals == old.locals && new.alignment < old.alignment)
        return "lowers the alignment of a local";
    if (new.widenings > old.widenings && new.ors > old.ors &&
        sp_text_equal(counterexample->after.value, "poison"))
        return "joins integers, so that poison spreads from one";
    if (old.ranged_loads && new.ranged_loads && counterexample->harm == SP_HARM_UNDEFINED)
        return "lets the range of one load make another value poison";
    if (old.pointer_comparisons && new.pointer_stores < old.pointer_stores)
        return "takes pointers that compare equal for the same";
    const char *moved = moved_access(&old, &new, counterexample);
    if (moved)
        return moved;
    if (new.odd_vectors < old.odd_vectors && !sp_is_undef_turned_poison(counterexample))
        return "splits a vector whose lanes have an odd size";
    // Where undef turns to poison, any load or call would have done.
    if (sp_is_undef_turned_poison(counterexample))
        return NULL;
    if (new.reading_calls && new.writes + new.writing_calls < old.writes + old.writing_calls)
        return "drops a write ahead of a call that only reads";
    if (old.unfolded && before->blocks.count == 1 && counterexample->harm == SP_HARM_VALUE)
        return "gets an op that could be folded wrong";
    return new.volatile_loads ? "looks past a volatile load" : NULL;
}
