// What LLVM prints names a pass by its class, and a pipeline by another name.
#ifndef SP_BRIDGE_LLVM_WATCH_CLASSES_H
#define SP_BRIDGE_LLVM_WATCH_CLASSES_H

#include "core/base/arena.h"

// A class that is not known keeps its name, without any namespace.
const char *sp_pass_of_class(const char *class_name);
// For `-filter-passes`: the passes under both of the names that one version or another expects.
const char *sp_passes_and_classes(sp_arena *arena, const char *passes);

#endif
