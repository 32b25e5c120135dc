// A function as it is now, in a module of its own with declarations of what it names.
//
// The object file must not change, so a copy never uses a value of the real module, and adds
// nothing to the context that a bitcode file lists.
#ifndef SP_BRIDGE_LLVM_WATCH_PLUGIN_COPY_H
#define SP_BRIDGE_LLVM_WATCH_PLUGIN_COPY_H

#include <llvm/Transforms/Utils/ValueMapper.h>

#include "bridge/llvm/watch/plugin/facts.h"

namespace storeproof {

// Numbers what has no name, by its first use in the copies of one function. So an edit elsewhere in
// the source leaves their text alone, and a value has the same name before and after a pass, which
// the search for a proof takes as a hint. A new value inherits the number of one that it replaces.
class Names {
    llvm::DenseMap<const llvm::GlobalValue *, unsigned> globals;
    llvm::ValueMap<const llvm::Value *, unsigned> locals;
    unsigned local_count = 0;

  public:
    std::string of(const llvm::GlobalValue &global);
    unsigned number_of(const llvm::Value &local);
    void clear();
};

struct Setting {
    Names &names;
    const Facts &facts;
    bool sees_callees; // so those that the real module defines get a body that stands for theirs
};

// Most copies are thrown away, so whatever no function pass can change is left until `text`.
class Copy final : llvm::ValueMaterializer {
  public:
    Copy(const llvm::Function &real, Setting setting);
    std::string name() const;
    // No global that the function named may have been deleted, unless this has been called before.
    const std::string &text();

  private:
    llvm::Module module;
    Setting setting;
    llvm::Function *function;
    const llvm::DISubprogram *subprogram;
    llvm::DenseMap<const llvm::Value *, llvm::Constant *> constants;
    llvm::SmallVector<std::pair<const llvm::GlobalVariable *, llvm::GlobalVariable *>> unfilled,
        confined;
    llvm::SmallVector<std::pair<const llvm::Function *, llvm::Function *>> callees;
    llvm::SmallVector<std::pair<llvm::Value *, unsigned>, 0> unnamed;
    std::string printed;

    llvm::Function *declare(const llvm::Function &real);
    llvm::Function *declare_callee(const llvm::Function &real);
    llvm::GlobalVariable *declare(const llvm::GlobalVariable &real);
    llvm::Constant *declare_unknown(const llvm::Value &real, const std::string &name);
    llvm::Constant *counterpart(const llvm::Value &real);
    llvm::Value *materialize(llvm::Value *real) override;
    llvm::Constant *copy_of(const llvm::Constant *real);
    void name_after(llvm::Value &copy, const llvm::Value &real);
    void name_the_rest();
    void copy_body(const llvm::Function &real);
    void drop_metadata();
    void fill_globals();
    void describe_callees();
    void keep_only_lines();
};

} // namespace storeproof

#endif
