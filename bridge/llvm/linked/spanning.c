// Finds the meanings that span a function's body and that no op can carry. They become the
// function's `unmodelled` and `kept` texts, which bar proofs and leave counterexamples alone.
#include "bridge/llvm/linked/import.h"

#include <inttypes.h>

void sp_li_bar_proofs(sp_importer *im, const char *why) {
    const char **text = &im->f->func->unmodelled;
    if (!*text || sp_is_only_promise(*text))
        *text = why;
}

static bool is_call_with(const sp_value *op, const char *attribute) {
    return op->op == SP_OP_CALL &&
           sp_among_words(sp_arg_attrs(op, 0)->abi, attribute, strlen(attribute));
}

static void keep_hash(sp_importer *im, uint64_t hash, const char *of) {
    sp_li_append(im, &im->f->func->kept,
                 sp_li_format(im, "a change to %s (%" PRIx64 ")", of, hash));
}

// Which threads meet at a convergent call depends on the shape of the control flow around it, and
// not only on whether each of them gets there.
static void keep_convergence(sp_importer *im) {
    sp_func *func = im->f->func;
    uint64_t shape = 0;
    bool converges = false;
    SP_EACH_BLOCK(block, func) {
        uint32_t calls = 0;
        SP_EACH_VALUE(op, block)
            calls += is_call_with(op, "convergent");
        converges |= calls != 0;
        shape = sp_hash_mix(sp_hash_mix(shape, calls), block->succs.count);
        for (uint32_t i = 0; i < block->succs.count; i++)
            shape = sp_hash_mix(shape, block->succs.at[i]->id);
    }
    if (converges)
        keep_hash(im, shape, "the control flow around convergent calls");
}

static void keep_count(sp_importer *im, uint32_t count, const char *of) {
    if (count)
        sp_li_append(im, &im->f->func->kept,
                     sp_li_format(im, "a change to the number of %s (%u)", of, count));
}

void sp_li_add_spanning_facts(sp_importer *im) {
    sp_function_import *f = im->f;
    SP_EACH_BLOCK(block, f->func) {
        SP_EACH_VALUE(op, block) {
            if (is_call_with(op, "returns_twice"))
                sp_li_bar_proofs(im, "a call that returns twice");
            // It limits what any later load of the stored pointer may be used for.
            if (op->op == SP_OP_STORE &&
                sp_among_words(op->unmodelled, "!captures", strlen("!captures")))
                sp_li_bar_proofs(im, "!captures on a store");
        }
    }
    keep_convergence(im);
    if (f->caught_allocations)
        keep_hash(im, f->caught_allocations, "what is caught around an allocation");
    keep_count(im, f->pointer_masks, "llvm.ptrmask calls");
    keep_count(im, f->whole_overflow_pairs, "with.overflow results that are used whole");
    keep_count(im, f->calls_beyond_target_memory, "calls that may touch forbidden target_mem");
    sp_li_append(im, &f->func->kept, sp_li_function_metadata(im));
    sp_li_check_freed_locals(im);
}
