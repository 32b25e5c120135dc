// What holds of a module's internal variables and of its functions, worked out from their uses and
// bodies. A function pass may learn as much from LLVM's analysis of globals. We do not ask that
// analysis, since a fault in it would then pass for a fact.
#ifndef SP_BRIDGE_LLVM_WATCH_PLUGIN_FACTS_H
#define SP_BRIDGE_LLVM_WATCH_PLUGIN_FACTS_H

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueMap.h>

namespace storeproof {

class Facts {
  public:
    // What a call may do, with the help of other threads if it synchronizes with them.
    struct Reach {
        llvm::ModRefInfo any = llvm::ModRefInfo::NoModRef;     // to memory of any kind
        llvm::ModRefInfo unnamed = llvm::ModRefInfo::NoModRef; // to every confined variable
        llvm::BitVector reads, writes;                         // of those, by their numbers

        // Returns whether it has grown.
        bool join(const Reach &other);
    };

    // Facts stay true as passes run, so this is needed only where more may have become known.
    void survey(const llvm::Module &module);
    // Whether the variable is internal and its address is never handed on. One that is newer than
    // the survey may be.
    bool is_confined(const llvm::GlobalVariable &variable) const;
    llvm::ModRefInfo effects_of(const llvm::Function &callee) const;
    // Other than through its arguments.
    llvm::ModRefInfo effects_on(const llvm::Function &callee,
                                const llvm::GlobalVariable &confined) const;

  private:
    // A value that replaces another does not inherit its facts.
    struct Own : llvm::ValueMapConfig<const llvm::Value *> {
        enum { FollowRAUW = false };
    };
    static constexpr int EXPOSED = -1;
    llvm::ValueMap<const llvm::Value *, int, Own> numbers;
    llvm::ValueMap<const llvm::Value *, Reach, Own> reaches;

    void number_variables(const llvm::Module &module);
    void spread_to_callers(const llvm::Module &module);
};

} // namespace storeproof

#endif
