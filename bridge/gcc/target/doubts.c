#include "bridge/gcc/target/doubts.h"

#include <string.h>

#include "bridge/gcc/habits.h"

typedef SP_VEC(const sp_input_lane *) pointers;

static bool is_shifted(sp_arena *arena, pointers *seen, const sp_input *input,
                       const sp_input_lane *it) {
    if (it->kind != SP_LANE_OBJECT)
        return false;
    for (uint32_t i = 0; i < seen->count; i++)
        if (seen->at[i]->index == it->index)
            return seen->at[i]->bits != it->bits;
    SP_PUSH(arena, *seen, it);
    return it->bits && input->objects.at[it->index].global;
}

// Two structs of one type are the same or lie apart, which type tags do not say.
static bool overlaps_in_part(sp_arena *arena, const sp_input *input) {
    pointers seen = {0};
    bool found = false;
    for (uint32_t i = 0; i < input->args.count; i++)
        found |= is_shifted(arena, &seen, input, &input->args.at[i]);
    for (uint32_t i = 0; i < input->objects.count; i++)
        for (uint32_t j = 0; j < input->objects.at[i].bytes.count; j++)
            found |= is_shifted(arena, &seen, input, &input->objects.at[i].bytes.at[j].value);
    for (uint32_t i = 0; i < input->scripts.count; i++)
        for (uint32_t j = 0; j < input->scripts.at[i].result.count; j++)
            found |= is_shifted(arena, &seen, input, &input->scripts.at[i].result.at[j]);
    return found;
}

static bool stops_at_volatile(const sp_input *input) {
    for (uint32_t i = 0; i < input->scripts.count; i++)
        if (input->scripts.at[i].site.op != SP_OP_CALL && input->scripts.at[i].ending != SP_RETURNS)
            return true;
    return false;
}

const char *sp_gcc_doubt(sp_arena *arena, const sp_gcc_import *import, const sp_step *step,
                         const sp_counterexample *found) {
    if (found->harm == SP_HARM_RACE && import->may_race)
        return "it adds a store, as -fallow-store-data-races lets it";
    if (import->has_records && overlaps_in_part(arena, &found->input))
        return "it differs where structs overlap in part, which GCC may have ruled out";
    if (found->kind == SP_AFTER_UNDEFINED && stops_at_volatile(&found->input))
        return "it differs where a volatile access never ends, which GCC rules out";
    if (strstr(step->function, ".constprop") && sp_gcc_has_habit(step->pass, SP_GCC_KNOWS_CALLERS))
        return "GCC may know what the callers of this clone have in memory";
    return import->doubt;
}
