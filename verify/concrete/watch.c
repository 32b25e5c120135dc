// What a watcher may ask of the run that it follows.
#include "verify/concrete/watch.h"

#include "verify/concrete/runner.h"

enum { WATCHED_STEPS = 20000 };

sp_run_end sp_run_watched(sp_runner *runner, const sp_func *func, uint64_t seed,
                          const sp_watcher *watcher) {
    sp_input input = {.seed = seed};
    sp_runner_load(runner, func, NULL);
    sp_run_before(runner, &(sp_attempt){.input = &input,
                                        .steps = WATCHED_STEPS + (uint64_t)func->value_limit,
                                        .watcher = watcher});
    if (watcher->returns && runner->machines[SP_BEFORE].end == SP_RUN_RETURNED)
        watcher->returns(watcher->context, &runner->machines[SP_BEFORE]);
    runner->world.input = NULL;
    return runner->machines[SP_BEFORE].end;
}

// The address of an object that the run has made is known in this run, if not in all.
bool sp_watched_bits(const sp_machine *machine, const sp_value *scalar, uint64_t *bits) {
    const sp_scalar *lane = sp_lanes_of(machine, scalar);
    *bits = (uint64_t)lane->bits;
    return sp_is_known(lane) || (lane->object && !(lane->flags & (SP_IS_UNUSABLE | SP_IS_UNDEF)));
}

const sp_object *sp_watched_object(const sp_machine *machine, const sp_value *pointer) {
    const sp_scalar *lane = sp_lanes_of(machine, pointer);
    return lane->flags & SP_IS_POINTER ? lane->object : NULL;
}

const sp_value *sp_watched_writer(sp_machine *machine, const sp_watched_access *access,
                                  uint64_t index) {
    int64_t offset = sp_offset_in(access->object, access->address + index);
    return sp_find_span(machine, access->object, offset, machine->time).writer;
}
