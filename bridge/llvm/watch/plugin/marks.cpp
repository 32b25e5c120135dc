#include "bridge/llvm/watch/plugin/marks.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace storeproof {
namespace {

struct Hash {
    uint64_t bits = 0;

    void add(uint64_t word) {
        bits = (bits ^ word) * 0x9E3779B97F4A7C15 + 1;
        bits ^= bits >> 29;
    }

    void add(const void *address) {
        add(uint64_t(reinterpret_cast<uintptr_t>(address)));
    }
};

template <typename Access> void add_manner(Hash &hash, const Access &access) {
    hash.add(access.getAlign().value());
    hash.add(uint64_t(access.getOrdering()) << 16 | uint64_t(access.getSyncScopeID()) << 8 |
             access.isVolatile());
}

// What a pass may change in place, but for the operands.
uint64_t hash_promises(const Instruction &instruction) {
    Hash hash;
    hash.add(&instruction);
    hash.add(instruction.getType());
    hash.add(uint64_t(instruction.getOpcode()) << 8 | instruction.getRawSubclassOptionalData());
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
        add_manner(hash, *load);
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
        add_manner(hash, *store);
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
        add_manner(hash, *update);
        hash.add(uint64_t(update->getOperation()));
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        hash.add(swap->getAlign().value());
        hash.add(uint64_t(swap->getSuccessOrdering()) << 16 |
                 uint64_t(swap->getFailureOrdering()) << 8 | swap->isVolatile());
    } else if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
        hash.add(uint64_t(fence->getOrdering()));
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
        hash.add(call->getAttributes().getRawPointer());
    } else if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
        hash.add(local->getAlign().value());
        hash.add(local->getAllocatedType());
    } else if (auto *comparison = dyn_cast<CmpInst>(&instruction)) {
        hash.add(uint64_t(comparison->getPredicate()));
    } else if (auto *phi = dyn_cast<PHINode>(&instruction)) {
        for (const BasicBlock *from : phi->blocks())
            hash.add(from);
    }
    if (instruction.hasMetadataOtherThanDebugLoc()) {
        SmallVector<std::pair<unsigned, MDNode *>> entries;
        instruction.getAllMetadataOtherThanDebugLoc(entries);
        for (auto [kind, node] : entries)
            if (kind != LLVMContext::MD_DIAssignID)
                hash.add(node);
    }
    return hash.bits;
}

// Markers such as `lifetime.start` and `assume` only claim to touch memory.
bool is_access(const Instruction &instruction) {
    auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic)
        return !intrinsic->isAssumeLikeIntrinsic() && intrinsic->mayReadOrWriteMemory() &&
               !intrinsic->onlyAccessesInaccessibleMemory();
    return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(instruction);
}

// An operand is replaced whenever a pass simplifies what computes it. That is no change to the
// access, so only what is constant of it counts.
uint64_t hash_constants(const Instruction &access) {
    Hash hash;
    for (const Value *operand : access.operand_values())
        hash.add(isa<Constant>(operand) ? static_cast<const void *>(operand) : operand->getType());
    return hash.bits;
}

} // namespace

Marks marks_of(const Function &function) {
    Hash whole;
    uint64_t accesses = 0;
    whole.add(function.getAttributes().getRawPointer());
    for (const BasicBlock &block : function) {
        Hash here;
        uint64_t calls = 0;
        whole.add(&block);
        for (const Instruction &instruction : block) {
            uint64_t promises = hash_promises(instruction);
            whole.add(promises);
            for (const Value *operand : instruction.operand_values())
                whole.add(operand);
            if (is_access(instruction)) {
                here.add(&block);
                here.add(calls);
                here.add(promises);
                here.add(hash_constants(instruction));
            } else {
                calls += isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction);
            }
        }
        accesses += here.bits; // a sum, since the order of the blocks means nothing
    }
    return {whole.bits, accesses};
}

} // namespace storeproof
