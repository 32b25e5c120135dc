// The plugin that `storeproof cc` loads into Clang 22. It adds no pass. Around each run of a
// watched pass it copies the function into a module of its own, and where the pass changed the
// function it writes both copies to the log that log.h describes. It is C++ because LLVM's C API
// has no hooks into a pipeline.
//
// The object file must not change, so a copy never uses a value of the real module, and adds
// nothing to the context that a bitcode file lists.
#include <dlfcn.h>
#include <fcntl.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/ValueMapper.h>
#include <unistd.h>

#include "bridge/clang/log.h"

using namespace llvm;

namespace {

// Strings and unnamed globals are numbered by their first use in the pair, so that an edit
// elsewhere in the source leaves the pair's text alone.
class Names {
    DenseMap<const GlobalValue *, unsigned> numbers;

  public:
    std::string of(const GlobalValue &global) {
        if (global.hasName() && !global.getName().starts_with(".str"))
            return global.getName().str();
        unsigned number = numbers.try_emplace(&global, numbers.size()).first->second;
        return ".str." + std::to_string(number);
    }
};

auto metadata_of(const Instruction &instruction) {
    SmallVector<std::pair<unsigned, MDNode *>> entries;
    instruction.getAllMetadataOtherThanDebugLoc(entries);
    erase_if(entries, [](auto entry) { return entry.first == LLVMContext::MD_DIAssignID; });
    return entries;
}

// Alignments, orderings, attributes, flags and metadata.
bool same_promises(const Instruction &a, const Instruction &b) {
    return a.isSameOperationAs(&b) && a.hasSameSubclassOptionalData(&b) &&
           metadata_of(a) == metadata_of(b);
}

// A function as it is now, with declarations of what it names. Most copies are thrown away, so
// whatever no pass can change is left until `text`.
class Copy final : ValueMaterializer {
    Module module;
    Names &names;
    GlobalsAAResult *summaries; // may be null
    Function *function;
    DenseMap<const Value *, Constant *> constants;
    SmallVector<std::pair<const GlobalVariable *, GlobalVariable *>> unfilled;

    Function *declare(const Function &real) {
        Function *copy =
            Function::Create(real.getFunctionType(),
                             real.hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage
                                                           : GlobalValue::ExternalLinkage,
                             real.getAddressSpace(), names.of(real), &module);
        copy->setAttributes(real.getAttributes());
        copy->setCallingConv(real.getCallingConv());
        copy->setAlignment(real.getAlign());
        return copy;
    }

    // The body stays behind, so attributes must say all that the pass may know of it.
    Function *declare_callee(const Function &real) {
        Function *copy = declare(real);
        if (real.hasLocalLinkage())
            copy->addFnAttr(Attribute::NoBuiltin);
        if (!summaries || real.isDeclaration())
            return copy;
        MemoryEffects known = real.getMemoryEffects() & summaries->getMemoryEffects(&real);
        if (known != real.getMemoryEffects())
            copy->setMemoryEffects(known);
        return copy;
    }

    GlobalVariable *declare(const GlobalVariable &real) {
        auto *copy = new GlobalVariable(module, real.getValueType(), real.isConstant(),
                                        real.hasAppendingLinkage() ? GlobalValue::ExternalLinkage
                                                                   : real.getLinkage(),
                                        nullptr, names.of(real), nullptr, real.getThreadLocalMode(),
                                        real.getAddressSpace(), real.isExternallyInitialized());
        copy->setAlignment(real.getAlign());
        copy->setUnnamedAddr(real.getUnnamedAddr());
        copy->setMetadata(LLVMContext::MD_absolute_symbol,
                          real.getMetadata(LLVMContext::MD_absolute_symbol));
        if (real.hasInitializer())
            unfilled.emplace_back(&real, copy);
        return copy;
    }

    // An address of which nothing is known.
    Constant *declare_unknown(const Value &real, const std::string &name) {
        return Function::Create(FunctionType::get(Type::getVoidTy(module.getContext()), false),
                                GlobalValue::ExternalWeakLinkage,
                                real.getType()->getPointerAddressSpace(), name, &module);
    }

    Constant *counterpart(const Value &real) {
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
                                       alias->getLinkage(), names.of(*alias),
                                       copy_of(alias->getAliasee()), &module);
        auto *global = dyn_cast<GlobalValue>(&real);
        return declare_unknown(real, global ? names.of(*global) : "label.elsewhere");
    }

    Value *materialize(Value *real) override {
        if (!isa<GlobalValue, BlockAddress>(real))
            return nullptr;
        if (Constant *known = constants.lookup(real))
            return known;
        Constant *made = counterpart(*real);
        return constants[real] = made;
    }

    Constant *copy_of(const Constant *real) {
        ValueToValueMapTy values;
        return MapValue(real, values, RF_NoModuleLevelChanges, nullptr, this);
    }

    void copy_block(const BasicBlock &real, ValueToValueMapTy &values) {
        BasicBlock *block = BasicBlock::Create(module.getContext(), real.getName(), function);
        values[&real] = block;
        if (const BlockAddress *address = BlockAddress::lookup(&real))
            constants[address] = BlockAddress::get(function, block);
        for (const Instruction &instruction : real) {
            Instruction *copy = instruction.clone();
            copy->insertInto(block, block->end());
            copy->setName(instruction.getName());
            values[&instruction] = copy;
            // LLVM keeps an index of the instructions that have this, and passes consult it.
            copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
        }
    }

    // These point into the real module, or differ from one edit of the source to the next. To ask
    // for a kind by its name would add it to the context, and so to any bitcode that Clang writes.
    void drop_metadata() {
        static const StringRef dropped[] = {"callees", "callsite", "memprof", "srcloc",
                                            "heapallocsite"};
        SmallVector<StringRef> kinds;
        module.getMDKindNames(kinds);
        for (Instruction &instruction : instructions(function)) {
            instruction.eraseMetadataIf(
                [&](unsigned kind, MDNode *) { return is_contained(dropped, kinds[kind]); });
            updateLoopMetadataDebugLocations(
                instruction, [](Metadata *part) { return isa<DILocation>(part) ? nullptr : part; });
        }
    }

    // Passes know nothing of what a variable holds, so only constants get their bytes.
    void fill_globals() {
        while (!unfilled.empty()) {
            auto [real, copy] = unfilled.pop_back_val();
            copy->setInitializer(real->isConstant() ? copy_of(real->getInitializer())
                                                    : Constant::getNullValue(real->getValueType()));
        }
    }

    // Debug information reaches all the types of the unit. Files and lines are enough.
    void keep_only_lines(const DISubprogram *real) {
        if (!real) {
            for (Instruction &instruction : instructions(function))
                instruction.setDebugLoc({});
            return;
        }
        DIBuilder builder(module);
        DIFile *home = builder.createFile(real->getFilename(), real->getDirectory());
        builder.createCompileUnit(dwarf::DW_LANG_C, home, "", true, "", 0, "",
                                  DICompileUnit::LineTablesOnly);
        DISubprogram *scope = builder.createFunction(
            home, real->getName(), "", home, real->getLine(),
            builder.createSubroutineType(builder.getOrCreateTypeArray({})), real->getLine(),
            DINode::FlagZero, DISubprogram::SPFlagDefinition);
        function->setSubprogram(scope);
        for (Instruction &instruction : instructions(function)) {
            const DILocation *place = instruction.getDebugLoc().get();
            bool known = place && place->getLine();
            DIFile *file =
                known ? builder.createFile(place->getFilename(), place->getDirectory()) : home;
            instruction.setDebugLoc(DILocation::get(module.getContext(),
                                                    known ? place->getLine() : real->getLine(), 0,
                                                    builder.createLexicalBlockFile(scope, file)));
        }
        builder.finalize();
        module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    }

  public:
    Copy(const Function &real, Names &names, GlobalsAAResult *summaries)
        : module("", real.getContext()), names(names), summaries(summaries) {
        module.setDataLayout(real.getDataLayout());
        module.setTargetTriple(real.getParent()->getTargetTriple());
        constants[&real] = function = declare(real);
        if (real.hasGC())
            function->setGC(real.getGC());
        if (real.hasPersonalityFn())
            function->setPersonalityFn(copy_of(real.getPersonalityFn()));
        ValueToValueMapTy values;
        for (const Argument &argument : real.args()) {
            values[&argument] = function->getArg(argument.getArgNo());
            function->getArg(argument.getArgNo())->setName(argument.getName());
        }
        for (const BasicBlock &block : real)
            copy_block(block, values);
        ValueMapper mapper(values, RF_NoModuleLevelChanges, nullptr, this);
        for (Instruction &instruction : instructions(function))
            mapper.remapInstruction(instruction);
    }

    // Whether the real function, whose shape is as it was, still makes the same promises.
    bool promises_match(const Function &real) const {
        return function->getAttributes() == real.getAttributes() &&
               std::equal(inst_begin(function), inst_end(function), inst_begin(real),
                          inst_end(real), same_promises);
    }

    std::string name() const {
        return function->getName().str();
    }

    std::string text(const DISubprogram *subprogram) {
        module.getOrInsertNamedMetadata(SP_LOG_EXCERPT);
        fill_globals();
        drop_metadata();
        keep_only_lines(subprogram);
        std::string printed;
        raw_string_ostream out(printed);
        module.print(out, nullptr);
        return printed;
    }
};

// Follows one pipeline.
class Watcher {
    PassInstrumentationCallbacks &hooks;
    std::string log, passes;
    unsigned unchanged = 0;
    StringSet<> ran;
    bool surveyed = false, has_loops = false, lost = false;

    // The run that is under way, if `before` is set.
    const Function *function = nullptr;
    StringRef running;
    std::string pass;
    stable_hash shape = 0;
    Names names;
    std::unique_ptr<Copy> before;

    void append(ArrayRef<std::string> fields) {
        std::string entry;
        for (const std::string &field : fields)
            entry.append(field.c_str(), field.size() + 1);
        int file = open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
        lost |= file < 0 || write(file, entry.data(), entry.size()) != ssize_t(entry.size());
        close(file);
    }

    void survey(const Any &unit) {
        if (any_cast<const Loop *>(&unit) && !std::exchange(has_loops, true))
            append({SP_LOG_LOOPS});
        auto *module = any_cast<const Module *>(&unit);
        if (!module || !optimizes || std::exchange(surveyed, true))
            return;
        for (const Function &each : **module)
            if (!each.isDeclaration())
                append({SP_LOG_FUNCTION, each.getName().str(), each.hasOptNone() ? "optnone" : ""});
    }

    bool is_watched(StringRef name) {
        if (name.empty() || passes.find("," + name.str() + ",") == std::string::npos)
            return false;
        if (ran.insert(name).second)
            append({SP_LOG_RAN, name.str()});
        return true;
    }

    GlobalsAAResult *summaries() const {
        Module &module = *const_cast<Module *>(function->getParent());
        return analyses ? analyses->getCachedResult<GlobalsAA>(module) : nullptr;
    }

    static const Function *function_of(const Any &unit) {
        if (auto *loop = any_cast<const Loop *>(&unit))
            return (*loop)->getHeader()->getParent();
        auto *function = any_cast<const Function *>(&unit);
        return function ? *function : nullptr;
    }

  public:
    ModuleAnalysisManager *analyses = nullptr;
    bool optimizes = true;

    Watcher(PassInstrumentationCallbacks &hooks, StringRef log, const std::string &passes)
        : hooks(hooks), log(log), passes("," + passes + ",") {
    }

    ~Watcher() {
        if (!lost)
            append({SP_LOG_END, std::to_string(unchanged)});
    }

    void begin(StringRef class_name, const Any &unit) {
        survey(unit);
        if (before || !(function = function_of(unit)))
            return;
        // A plugin's pass may have no name but its class's, which may be in a namespace.
        StringRef name = hooks.getPassNameForClassName(class_name);
        StringRef plain_class = class_name.substr(class_name.rfind(':') + 1);
        bool by_name = is_watched(name), by_class = is_watched(plain_class);
        if (!by_name && !by_class)
            return;
        pass = name.empty() ? plain_class : name;
        running = class_name;
        shape = StructuralHash(*function, true);
        names = {};
        before = std::make_unique<Copy>(*function, names, summaries());
    }

    // A pass may deny its change, as `infer-alignment` does, so the function is compared as well.
    void end(StringRef class_name, const PreservedAnalyses &preserved) {
        if (!before || class_name != running)
            return;
        std::unique_ptr<Copy> old = std::move(before);
        if (preserved.areAllPreserved() && shape == StructuralHash(*function, true) &&
            old->promises_match(*function)) {
            unchanged++;
            return;
        }
        Copy now(*function, names, summaries());
        std::string old_text = old->text(function->getSubprogram());
        append({SP_LOG_PAIR, pass, now.name(), demangle(now.name()),
                function->getParent()->getSourceFileName(), old_text,
                now.text(function->getSubprogram())});
    }
};

void watch(PassBuilder &builder) {
    PassInstrumentationCallbacks *hooks = builder.getPassInstrumentationCallbacks();
    Dl_info self;
    if (!hooks || !dladdr(reinterpret_cast<void *>(watch), &self))
        return;
    auto image = MemoryBuffer::getFile(self.dli_fname);
    if (!image)
        return;
    auto [rest, passes] = (*image)->getBuffer().rsplit('\n');
    auto watcher = std::make_shared<Watcher>(*hooks, rest.rsplit('\n').second, passes.str());
    builder.registerPipelineStartEPCallback(
        [watcher](ModulePassManager &, OptimizationLevel level) {
            watcher->optimizes = level != OptimizationLevel::O0;
        });
    builder.registerAnalysisRegistrationCallback(
        [watcher](ModuleAnalysisManager &analyses) { watcher->analyses = &analyses; });
    hooks->registerBeforeNonSkippedPassCallback(
        [watcher](StringRef pass, Any unit) { watcher->begin(pass, unit); });
    hooks->registerAfterPassCallback([watcher](StringRef pass, Any, const PreservedAnalyses &kept) {
        watcher->end(pass, kept);
    });
    hooks->registerAfterPassInvalidatedCallback(
        [watcher](StringRef pass, const PreservedAnalyses &kept) { watcher->end(pass, kept); });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
    return {LLVM_PLUGIN_API_VERSION, "storeproof", "1", watch};
}
