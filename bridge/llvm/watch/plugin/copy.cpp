#include "bridge/llvm/watch/plugin/copy.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "bridge/llvm/watch/log.h"

using namespace llvm;

namespace storeproof {

std::string Names::of(const GlobalValue &global) {
    if (global.hasName() && !global.getName().starts_with(".str"))
        return global.getName().str();
    unsigned number = globals.try_emplace(&global, globals.size()).first->second;
    return ".str." + std::to_string(number);
}

unsigned Names::number_of(const Value &local) {
    unsigned &number = locals[&local];
    return number ? number : number = ++local_count;
}

void Names::clear() {
    globals.clear();
    locals.clear();
    local_count = 0;
}

Function *Copy::declare(const Function &real) {
    Function *copy =
        Function::Create(real.getFunctionType(),
                         real.hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage
                                                       : GlobalValue::ExternalLinkage,
                         real.getAddressSpace(), setting.names.of(real), &module);
    copy->setAttributes(real.getAttributes());
    copy->setCallingConv(real.getCallingConv());
    copy->setAlignment(real.getAlign());
    return copy;
}

Function *Copy::declare_callee(const Function &real) {
    Function *copy = declare(real);
    if (!real.isIntrinsic())
        callees.emplace_back(&real, copy);
    return copy;
}

// A variable whose address is handed on is as good as external.
GlobalVariable *Copy::declare(const GlobalVariable &real) {
    bool is_confined = setting.facts.is_confined(real);
    bool is_exposed = real.hasLocalLinkage() && !real.isConstant() && !is_confined;
    auto *copy = new GlobalVariable(
        module, real.getValueType(), real.isConstant(),
        is_exposed || real.hasAppendingLinkage() ? GlobalValue::ExternalLinkage : real.getLinkage(),
        nullptr, setting.names.of(real), nullptr, real.getThreadLocalMode(), real.getAddressSpace(),
        real.isExternallyInitialized());
    copy->setAlignment(real.getAlign());
    copy->setUnnamedAddr(real.getUnnamedAddr());
    copy->setMetadata(LLVMContext::MD_absolute_symbol,
                      real.getMetadata(LLVMContext::MD_absolute_symbol));
    if (real.hasInitializer())
        unfilled.emplace_back(&real, copy);
    if (is_confined)
        confined.emplace_back(&real, copy);
    return copy;
}

// An address of which nothing is known.
Constant *Copy::declare_unknown(const Value &real, const std::string &name) {
    return Function::Create(FunctionType::get(Type::getVoidTy(module.getContext()), false),
                            GlobalValue::ExternalWeakLinkage,
                            real.getType()->getPointerAddressSpace(), name, &module);
}

Constant *Copy::counterpart(const Value &real) {
    if (auto *callee = dyn_cast<Function>(&real))
        return declare_callee(*callee);
    if (auto *variable = dyn_cast<GlobalVariable>(&real))
        return declare(*variable);
    auto *alias = dyn_cast<GlobalAlias>(&real);
    if (alias && !alias->isInterposable())
        return copy_of(alias->getAliasee());
    // Under a name of its own, it would pass for an object apart from its variable.
    if (alias && isa_and_nonnull<GlobalVariable>(alias->getAliaseeObject()))
        return GlobalAlias::create(alias->getValueType(), alias->getAddressSpace(),
                                   alias->getLinkage(), setting.names.of(*alias),
                                   copy_of(alias->getAliasee()), &module);
    auto *global = dyn_cast<GlobalValue>(&real);
    return declare_unknown(real, global ? setting.names.of(*global) : "label.elsewhere");
}

Value *Copy::materialize(Value *real) {
    if (!isa<GlobalValue, BlockAddress>(real))
        return nullptr;
    if (Constant *known = constants.lookup(real))
        return known;
    Constant *made = counterpart(*real);
    return constants[real] = made;
}

Constant *Copy::copy_of(const Constant *real) {
    if (isa<ConstantData>(real))
        return const_cast<Constant *>(real);
    if (Constant *known = constants.lookup(real))
        return known;
    ValueToValueMapTy values;
    Constant *made = MapValue(real, values, RF_NoModuleLevelChanges, nullptr, this);
    return constants[real] = made;
}

void Copy::name_after(Value &copy, const Value &real) {
    if (real.hasName())
        copy.setName(real.getName());
    else if (!real.getType()->isVoidTy())
        unnamed.emplace_back(&copy, setting.names.number_of(real));
}

void Copy::name_the_rest() {
    LLVMContext &context = module.getContext();
    bool discards = context.shouldDiscardValueNames();
    context.setDiscardValueNames(false);
    for (auto [value, number] : unnamed)
        value->setName((isa<BasicBlock>(value) ? "b" : "v") + Twine(number));
    context.setDiscardValueNames(discards);
}

// LLVM's own mapper is slower, since it keeps a handle on every value.
void Copy::copy_body(const Function &real) {
    DenseMap<const Value *, Value *> values(real.getInstructionCount() + real.size());
    for (const Argument &argument : real.args()) {
        values[&argument] = function->getArg(argument.getArgNo());
        function->getArg(argument.getArgNo())->setName(argument.getName());
    }
    for (const BasicBlock &real_block : real) {
        BasicBlock *block = BasicBlock::Create(module.getContext(), "", function);
        name_after(*block, real_block);
        values[&real_block] = block;
        if (const BlockAddress *address = BlockAddress::lookup(&real_block))
            constants[address] = BlockAddress::get(function, block);
        for (const Instruction &instruction : real_block) {
            Instruction *copy = instruction.clone();
            copy->insertInto(block, block->end());
            name_after(*copy, instruction);
            values[&instruction] = copy;
            // LLVM keeps an index of the instructions that have this, and passes consult it.
            if (copy->hasMetadataOtherThanDebugLoc())
                copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
        }
    }
    for (Instruction &instruction : instructions(function)) {
        for (Use &operand : instruction.operands()) {
            auto *constant = dyn_cast<Constant>(operand);
            auto *wrapper = dyn_cast<MetadataAsValue>(operand);
            auto *local = wrapper ? dyn_cast<LocalAsMetadata>(wrapper->getMetadata()) : nullptr;
            Value *copy = constant ? copy_of(constant) : values.lookup(operand);
            if (local)
                copy = MetadataAsValue::get(module.getContext(),
                                            LocalAsMetadata::get(values.lookup(local->getValue())));
            if (copy && copy != operand)
                operand.set(copy);
        }
        if (auto *phi = dyn_cast<PHINode>(&instruction))
            for (unsigned i = 0; i < phi->getNumIncomingValues(); i++)
                phi->setIncomingBlock(i, cast<BasicBlock>(values[phi->getIncomingBlock(i)]));
    }
}

// These point into the real module, or differ from one edit of the source to the next. To ask for a
// kind by its name would add it to the context, and so to any bitcode that Clang writes.
void Copy::drop_metadata() {
    static const StringRef dropped[] = {"callees", "callsite", "memprof", "srcloc",
                                        "heapallocsite"};
    SmallVector<StringRef, 64> kinds;
    module.getMDKindNames(kinds);
    for (Instruction &instruction : instructions(function)) {
        if (!instruction.hasMetadataOtherThanDebugLoc())
            continue;
        instruction.eraseMetadataIf(
            [&](unsigned kind, MDNode *) { return is_contained(dropped, kinds[kind]); });
        updateLoopMetadataDebugLocations(
            instruction, [](Metadata *part) { return isa<DILocation>(part) ? nullptr : part; });
    }
}

// Passes know nothing of what a variable holds, so only constants get their bytes.
void Copy::fill_globals() {
    while (!unfilled.empty()) {
        auto [real, copy] = unfilled.pop_back_val();
        copy->setInitializer(real->isConstant() ? copy_of(real->getInitializer())
                                                : Constant::getNullValue(real->getValueType()));
    }
}

// The bodies stay behind, so attributes must say all that the pass may know of them.
void Copy::describe_callees() {
    LLVMContext &context = module.getContext();
    for (auto [real, copy] : callees) {
        if (real->hasLocalLinkage())
            copy->addFnAttr(Attribute::NoBuiltin);
        MemoryEffects known =
            copy->getMemoryEffects() & MemoryEffects(setting.facts.effects_of(*real));
        if (known != copy->getMemoryEffects())
            copy->setMemoryEffects(known);
        std::string unread, unwritten;
        for (auto [variable, its_copy] : confined) {
            ModRefInfo effects = setting.facts.effects_on(*real, *variable);
            if (!isRefSet(effects))
                unread += (unread.empty() ? "" : " ") + its_copy->getName().str();
            if (!isModSet(effects))
                unwritten += (unwritten.empty() ? "" : " ") + its_copy->getName().str();
        }
        if (!unread.empty())
            copy->addFnAttr(SP_LOG_NEVER_READS, unread);
        if (!unwritten.empty())
            copy->addFnAttr(SP_LOG_NEVER_WRITES, unwritten);
        if (setting.sees_callees && !real->isDeclaration())
            new UnreachableInst(context, BasicBlock::Create(context, "", copy));
    }
    if (!confined.empty())
        module.getOrInsertNamedMetadata(SP_LOG_SURVEYED);
}

// Nearly every access in Rust is inlined from its library, whose lines tell the user nothing.
static const DILocation *outside_rust_library(const DILocation *place) {
    auto is_library = [](StringRef file) {
        return file.starts_with("/rustc/") || file.contains("/lib/rustlib/src/");
    };
    while (place && place->getInlinedAt() &&
           (is_library(place->getFilename()) || is_library(place->getDirectory())))
        place = place->getInlinedAt();
    return place;
}

// Debug information reaches all the types of the unit. Files and lines are enough.
void Copy::keep_only_lines() {
    if (!subprogram) {
        for (Instruction &instruction : instructions(function))
            instruction.setDebugLoc({});
        return;
    }
    DIBuilder builder(module);
    DIFile *home = builder.createFile(subprogram->getFilename(), subprogram->getDirectory());
    builder.createCompileUnit(dwarf::DW_LANG_C, home, "", true, "", 0, "",
                              DICompileUnit::LineTablesOnly);
    unsigned first = subprogram->getLine();
    DISubprogram *scope =
        builder.createFunction(home, subprogram->getName(), "", home, first,
                               builder.createSubroutineType(builder.getOrCreateTypeArray({})),
                               first, DINode::FlagZero, DISubprogram::SPFlagDefinition);
    function->setSubprogram(scope);
    DenseMap<const DIFile *, DILocalScope *> scopes;
    for (Instruction &instruction : instructions(function)) {
        const DILocation *place = outside_rust_library(instruction.getDebugLoc().get());
        bool known = place && place->getLine();
        DILocalScope *&in_file = scopes[known ? place->getFile() : nullptr];
        if (!in_file)
            in_file = builder.createLexicalBlockFile(
                scope,
                known ? builder.createFile(place->getFilename(), place->getDirectory()) : home);
        instruction.setDebugLoc(
            DILocation::get(module.getContext(), known ? place->getLine() : first, 0, in_file));
    }
    builder.finalize();
    module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

Copy::Copy(const Function &real, Setting setting)
    : module("", real.getContext()), setting(setting), subprogram(real.getSubprogram()) {
    module.setDataLayout(real.getDataLayout());
    module.setTargetTriple(real.getParent()->getTargetTriple());
    constants[&real] = function = declare(real);
    if (real.hasGC())
        function->setGC(real.getGC());
    if (real.hasPersonalityFn())
        function->setPersonalityFn(copy_of(real.getPersonalityFn()));
    copy_body(real);
}

std::string Copy::name() const {
    return function->getName().str();
}

const std::string &Copy::text() {
    if (!printed.empty())
        return printed;
    module.getOrInsertNamedMetadata(SP_LOG_EXCERPT);
    name_the_rest();
    fill_globals();
    describe_callees();
    drop_metadata();
    keep_only_lines();
    raw_string_ostream out(printed);
    out.SetBuffered();
    module.print(out, nullptr);
    out.flush();
    return printed;
}

} // namespace storeproof
