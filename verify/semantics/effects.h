// What events.c, promises.c and results.c ask of an event's op.
#ifndef SP_VERIFY_SEMANTICS_EFFECTS_H
#define SP_VERIFY_SEMANTICS_EFFECTS_H

#include "verify/semantics/semantics.h"

enum { ENDS = SP_FN_NOUNWIND | SP_FN_WILLRETURN };

bool sp_e_is_opaque(const sp_value *op);
bool sp_e_is_marker(const sp_value *op);
sp_heap_role sp_e_heap_role(const sp_value *op);
bool sp_e_allocates(const sp_value *op);
bool sp_e_moves_block(const sp_value *op);
bool sp_e_is_malloc(const sp_value *op);
uint32_t sp_e_effects(const sp_value *op);
uint32_t sp_e_syncs(const sp_value *op);
uint32_t sp_e_operand_promises(const sp_value *op, uint32_t operand);

#endif
