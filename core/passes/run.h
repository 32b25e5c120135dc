// One run of one pass over one function, and the edits that several passes share.
//
// To apply a rule, a pass calls sp_touch on each value before it removes or changes it, and
// sp_rewrote once the function is valid again. It makes no further change once `stopped` is set.
#ifndef SP_CORE_PASSES_RUN_H
#define SP_CORE_PASSES_RUN_H

#include "core/analysis/describe.h"
#include "core/ir/edit.h"
#include "core/ir/forms.h"
#include "core/passes/passes.h"

typedef struct sp_run {
    sp_func *func;
    sp_rules rules;
    sp_arena arena; // freed when the pass ends
    bool stopped;
    sp_form *leaves; // set by a pass that promises one; checked unless the run was cut short

    const sp_pass *pass;
    const sp_observer *observer;
    uint64_t made, allowed;
    bool cancelled; // by the observer
    SP_VEC(uint32_t) touched;
    sp_position position;
} sp_run;

#define SP_PASS(identifier, ...)                                                                   \
    void sp_run_##identifier(sp_run *run);                                                         \
    extern const char *const sp_##identifier##_rule_names[];
#include "core/passes/passes.def"
#undef SP_PASS

void sp_touch(sp_run *run, const sp_value *value);
// `rule` is an index in the pass's rule names.
void sp_rewrote(sp_run *run, uint32_t rule);
// The same where anything was touched, after deriving the memory states anew.
void sp_rewrote_order(sp_run *run, uint32_t rule);
// Fills in the pass, and hands the remark to the observer.
void sp_make_remark(sp_run *run, sp_remark remark);

// Offers `rewrite` each op of this kind in the reachable blocks, in order.
void sp_rewrite_each(sp_run *run, sp_op op,
                     void (*rewrite)(sp_run *run, sp_objects *objects, sp_value *value));

// Leaves a copy of the memory state in the op's place, for copyelim.
void sp_remove_effect(sp_run *run, sp_value *value);
// Removes the values that are not `live`, as one rewrite.
void sp_remove_unused(sp_run *run, const bool *live, uint32_t rule);
// Removes each value that has a replacement, by its id, as one rewrite. Replacements may have
// replacements, but not in a cycle.
void sp_replace_values(sp_run *run, sp_value **replacements, uint32_t rule);
// The end of a value's chain of replacements.
sp_value *sp_replacement_of(sp_value **replacements, sp_value *value);

// A copy of a value that takes no memory, with the same operands.
sp_value *sp_emit_again(sp_place place, const sp_value *value);
// The last place in the block, ahead of its terminator and of a call that is caught.
sp_place sp_end_of(sp_block *block);
// A constant as wide as the pointer.
sp_value *sp_emit_offset(sp_place place, const sp_value *pointer, uint64_t offset);
sp_value *sp_emit_ptradd(sp_place place, sp_value *pointer, uint64_t offset);
// `bits` of the integer, from bit `shift` up.
sp_value *sp_emit_slice(sp_place place, sp_value *integer, uint64_t shift, uint32_t bits);
// Makes a write into another kind of write, with no flags, attributes or tags.
void sp_become_write(sp_value *write, sp_op op, sp_value *const args[3], uint64_t align);

#endif
