// Compares a program's two builds, with and without optimization, for any compiler.
#ifndef SP_BRIDGE_SOURCE_RUNNING_H
#define SP_BRIDGE_SOURCE_RUNNING_H

#include "bridge/steps.h"
#include "bridge/system/child.h"

typedef struct sp_two_builds {
    bool (*build)(const void *context, bool plain);
    // Runs the latest build, and gives its sp_behaviour.
    const char *(*run)(const void *context);
    const void *context;
    const char *plain_flags;
} sp_two_builds;

sp_shown_run sp_compare_builds(const sp_two_builds *builds);
// What a program printed, and how it ended if that was not well. NULL if it did not end.
const char *sp_behaviour(sp_arena *arena, const char *output, const sp_child_result *ran);
// The first line, counted from 0, in which the two outputs differ; 0 where they do not.
uint32_t sp_telling_line(const sp_shown_run *shown);

#endif
