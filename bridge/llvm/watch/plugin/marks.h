// Hashes that tell whether a pass has changed a function, at a small part of the cost of a copy.
// They hold addresses, so they compare only two states of one function.
#ifndef SP_BRIDGE_LLVM_WATCH_PLUGIN_MARKS_H
#define SP_BRIDGE_LLVM_WATCH_PLUGIN_MARKS_H

#include <llvm/IR/Function.h>

namespace storeproof {

struct Marks {
    uint64_t whole;    // of its instructions and their promises
    uint64_t accesses; // of its loads and stores, and their places among blocks and calls
};

Marks marks_of(const llvm::Function &function);

} // namespace storeproof

#endif
