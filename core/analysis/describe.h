// Turns ops and types into the records that the rules ask about.
#ifndef SP_CORE_ANALYSIS_DESCRIBE_H
#define SP_CORE_ANALYSIS_DESCRIBE_H

#include "core/analysis/objects.h"

// Whether the rules give the op no effect on memory, whatever its operands.
static inline bool sp_is_inert(const sp_objects *objects, const sp_value *value) {
    return objects->rules->definitions->inert[value->op];
}

sp_op_facts sp_describe(const sp_objects *objects, const sp_value *value);
// All of a local's bytes. Of any other pointer, some bytes of its object.
sp_place_facts sp_whole_of(const sp_objects *objects, const sp_value *pointer);
sp_shape_facts sp_shape_of(const sp_type *type);

#endif
