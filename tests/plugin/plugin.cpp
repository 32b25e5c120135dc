// An out-of-tree `opt` plugin, as a user might write one, for the tests of --opt-arg and
// --baseline.
//
//   overwritten  removes a store that the next access overwrites. faulty.so forgets the sizes
//   trap-on-fill, break-on-fill  crash, or leave invalid IR at a memset
//   under-fill   removes a store that a memset overwrites, in the builds that have deep.c
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

// Defined in fault.c, so that this slow file is compiled once for both builds.
extern "C" const int compares_sizes;
extern "C" __attribute__((weak)) void remove_store_under_fill(LLVMValueRef instruction);

namespace {

Instruction *nextEffect(Instruction *at) {
    do
        at = at->getNextNode();
    while (at && !at->mayReadOrWriteMemory() && !at->mayHaveSideEffects());
    return at;
}

bool isOverwritten(StoreInst *store) {
    auto *next = dyn_cast_or_null<StoreInst>(nextEffect(store));
    if (!next || !store->isSimple() || !next->isSimple() ||
        store->getPointerOperand() != next->getPointerOperand() ||
        !next->getValueOperand()->getType()->isIntegerTy())
        return false;
    auto size = [](StoreInst *s) {
        return s->getDataLayout().getTypeStoreSize(s->getValueOperand()->getType()).getFixedValue();
    };
    return !compares_sizes || size(next) >= size(store);
}

void removeOverwritten(Instruction &at) {
    if (auto *store = dyn_cast<StoreInst>(&at); store && isOverwritten(store))
        store->eraseFromParent();
}

void trapOnFill(Instruction &at) {
    if (isa<MemSetInst>(at))
        __builtin_trap();
}

void breakOnFill(Instruction &at) {
    if (isa<MemSetInst>(at))
        new UnreachableInst(at.getContext(), at.getIterator());
}

void removeUnderFill(Instruction &at) {
    if (remove_store_under_fill)
        remove_store_under_fill(wrap(&at));
}

struct EachInstruction : PassInfoMixin<EachInstruction> {
    void (*visit)(Instruction &);

    PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
        for (Instruction &at : make_early_inc_range(instructions(function)))
            visit(at);
        return PreservedAnalyses::none();
    }
};

bool addPass(StringRef name, FunctionPassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
    auto *visit = name == "overwritten"     ? removeOverwritten
                  : name == "trap-on-fill"  ? trapOnFill
                  : name == "break-on-fill" ? breakOnFill
                  : name == "under-fill"    ? removeUnderFill
                                            : nullptr;
    if (visit)
        passes.addPass(EachInstruction{{}, visit});
    return visit;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "storeproof-test", "1",
            [](PassBuilder &builder) { builder.registerPipelineParsingCallback(addPass); }};
}
