// What a run makes of the phrases in an op's `unmodelled` text. The provers cannot see past any of
// them, but a run needs only one real behaviour of the op, or a promise that it can check.
#include <string.h>

#include "verify/concrete/world.h"

static const struct {
    const char *start;
    uint32_t marks;
} phrases[] = {
    // Promises that the op's fields hold too, or that no run can break.
    {"!tbaa.struct", 0},
    {"!inrange", 0},
    {"!inbounds", 0},
    {"!tail", 0},
    {"!call-site", 0},
    {"!nofree", 0},
    {"!noalias.addrspace", 0},
    {"!invariant.load", SP_MARK_INVARIANT},
    {"!invariant.group", SP_MARK_GROUPED},
    {"!llvm.access.group", SP_MARK_PARALLEL},
    {"!llvm.mem.parallel_loop_access", SP_MARK_PARALLEL},
    {"!captures", SP_MARK_CAPTURES},
    {"a use of a local after its stackrestore", SP_MARK_POPS},
    // Compilers know no more of these callees than their attributes say.
    {"inline assembly", 0},
    {"va_arg", 0},
    {"target_mem", 0},
    {"convergent", 0},
    {"llvm.va_start", SP_MARK_STARTS_LIST},
    {"llvm.va_", 0},
    {"llvm.eh.typeid.for", 0},
    {"llvm.debugtrap", 0},
    {"llvm.ubsantrap", 0},
    {"llvm.readcyclecounter", 0},
    {"llvm.x86.rdtsc", 0},
    {"llvm.x86.sse2.pause", 0},
    {"a callee that waits", SP_MARK_WAITS},
    {"an allocator(kind 0,", SP_MARK_SIZED},
    // These change nothing that a run looks at, and passes drop and rewrite them freely.
    {"llvm.fake.use", SP_MARK_IDLE},
    {"llvm.prefetch", SP_MARK_IDLE},
    {"llvm.instrprof.", SP_MARK_IDLE},
    {"llvm.pseudoprobe", SP_MARK_IDLE},
    {"llvm.donothing", SP_MARK_IDLE},
    {"llvm.var.annotation", SP_MARK_IDLE},
    {"llvm.objectsize", SP_MARK_IDLE},
    {"llvm.is.constant", SP_MARK_IDLE},
    {"llvm.returnaddress", SP_MARK_IDLE},
    {"llvm.frameaddress", SP_MARK_IDLE},
};

// A phrase ends at a space outside brackets, unless a metadata node follows.
static const char *next_phrase(const char *text, size_t matched) {
    int depth = 0;
    for (const char *start = text; *text; text++) {
        depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (*text == ' ' && !depth && text[1] != '{' && (size_t)(text - start) >= matched)
            return text + 1;
    }
    return text;
}

uint32_t sp_mark_unmodelled(const char *text, bool in_after) {
    // A promise can only make after worse, so what differs without it differs with it.
    uint32_t unknown = in_after && text && sp_is_only_promise(text) ? 0 : SP_MARK_NOT_MODELLED;
    uint32_t marks = 0;
    while (text && *text) {
        size_t i = 0;
        while (i < SP_COUNT_OF(phrases) &&
               strncmp(text, phrases[i].start, strlen(phrases[i].start)) != 0)
            i++;
        if (i == SP_COUNT_OF(phrases))
            return marks | unknown;
        marks |= phrases[i].marks;
        text = next_phrase(text, strlen(phrases[i].start));
    }
    return marks;
}
