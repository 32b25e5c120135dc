#include "bridge/llvm/watch/plugin/facts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace storeproof {
namespace {

using Touches = SmallVector<std::pair<const Function *, ModRefInfo>>;

bool is_same_address(const User &user) {
    auto *intrinsic = dyn_cast<IntrinsicInst>(&user);
    return isa<GEPOperator, BitCastOperator, AddrSpaceCastOperator>(user) ||
           (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address);
}

// A callee that can run code of the module might hand the address to that.
bool only_borrows(const CallBase &call, const Use &use) {
    const Function *callee = call.getCalledFunction();
    if (!callee || !callee->isDeclaration() || !call.isArgOperand(&use))
        return false;
    unsigned index = call.getArgOperandNo(&use);
    return call.paramHasAttr(index, Attribute::AllocatedPointer) ||
           (call.hasFnAttr(Attribute::NoCallback) && call.doesNotCapture(index));
}

// Returns whether no use hands the address on, and lists who touches the memory.
bool follow(const Value &address, Touches &touches) {
    for (const Use &use : address.uses()) {
        const User *user = use.getUser();
        auto *instruction = dyn_cast<Instruction>(user);
        auto *call = dyn_cast<CallBase>(user);
        if (is_same_address(*user)) {
            if (!follow(*user, touches))
                return false;
        } else if (!instruction) {
            auto *constant = dyn_cast<Constant>(user);
            if (!constant || isa<GlobalValue>(constant) || constant->isConstantUsed())
                return false;
        } else if (isa<LoadInst>(user)) {
            touches.emplace_back(instruction->getFunction(), ModRefInfo::Ref);
        } else if (isa<StoreInst>(user) && use.getOperandNo() == 1) {
            touches.emplace_back(instruction->getFunction(), ModRefInfo::Mod);
        } else if ((isa<AtomicRMWInst, AtomicCmpXchgInst>(user) && !use.getOperandNo()) ||
                   (call && only_borrows(*call, use))) {
            touches.emplace_back(instruction->getFunction(), ModRefInfo::ModRef);
        } else if (!isa<ICmpInst>(user)) {
            return false;
        }
    }
    return true;
}

bool synchronizes(const Instruction &instruction) {
    if (auto *load = dyn_cast<LoadInst>(&instruction))
        return isStrongerThanMonotonic(load->getOrdering());
    if (auto *store = dyn_cast<StoreInst>(&instruction))
        return isStrongerThanMonotonic(store->getOrdering());
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
        return isStrongerThanMonotonic(update->getOrdering());
    if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
        return isStrongerThanMonotonic(swap->getMergedOrdering());
    return isa<FenceInst>(instruction);
}

// The linker may put another body in the place of an inexact one.
bool has_known_body(const Function &function) {
    return !function.isDeclaration() && function.isDefinitionExact();
}

Facts::Reach reach_by_attributes(const Function &function) {
    MemoryEffects effects = function.getMemoryEffects();
    bool keeps_out = function.isDeclaration() && function.hasNoSync() &&
                     function.hasFnAttribute(Attribute::NoCallback);
    Facts::Reach reach;
    reach.any = effects.getModRef();
    reach.unnamed = keeps_out ? ModRefInfo::NoModRef : effects.getModRef(IRMemLocation::Other);
    return reach;
}

// Calls to known bodies are left for later.
void add_instruction(Facts::Reach &reach, const Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (callee) {
        if (!has_known_body(*callee))
            reach.join(reach_by_attributes(*callee));
        if (call->hasReadingOperandBundles())
            reach.any = reach.unnamed = ModRefInfo::ModRef;
        return;
    }
    if (call || synchronizes(instruction))
        reach.any = reach.unnamed = ModRefInfo::ModRef;
    if (instruction.mayReadFromMemory())
        reach.any |= ModRefInfo::Ref;
    if (instruction.mayWriteToMemory())
        reach.any |= ModRefInfo::Mod;
}

void set(BitVector &bits, unsigned number) {
    bits.resize(std::max<unsigned>(bits.size(), number + 1));
    bits.set(number);
}

bool has(const BitVector &bits, unsigned number) {
    return number < bits.size() && bits[number];
}

} // namespace

bool Facts::Reach::join(const Reach &other) {
    bool grows = (any | other.any) != any || (unnamed | other.unnamed) != unnamed ||
                 other.reads.test(reads) || other.writes.test(writes);
    any |= other.any;
    unnamed |= other.unnamed;
    reads |= other.reads;
    writes |= other.writes;
    return grows;
}

void Facts::number_variables(const Module &module) {
    unsigned count = 0;
    for (const GlobalVariable &variable : module.globals()) {
        if (!variable.hasLocalLinkage() || variable.isConstant())
            continue;
        Touches touches;
        if (!follow(variable, touches)) {
            numbers[&variable] = EXPOSED;
            continue;
        }
        for (auto [function, effect] : touches) {
            if (isRefSet(effect))
                set(reaches[function].reads, count);
            if (isModSet(effect))
                set(reaches[function].writes, count);
        }
        numbers[&variable] = int(count++);
    }
}

void Facts::spread_to_callers(const Module &module) {
    SetVector<const Function *> grown;
    for (const Function &function : module)
        if (has_known_body(function))
            grown.insert(&function);
    while (!grown.empty()) {
        const Function *callee = grown.pop_back_val();
        Reach reach = reaches[callee];
        for (const Use &use : callee->uses()) {
            auto *call = dyn_cast<CallBase>(use.getUser());
            const Function *caller = call && call->isCallee(&use) ? call->getFunction() : nullptr;
            if (caller && has_known_body(*caller) && reaches[caller].join(reach))
                grown.insert(caller);
        }
    }
}

void Facts::survey(const Module &module) {
    numbers.clear();
    reaches.clear();
    number_variables(module);
    for (const Function &function : module) {
        if (!has_known_body(function)) {
            reaches.erase(&function);
            continue;
        }
        Reach &reach = reaches[&function];
        for (const Instruction &instruction : instructions(function))
            add_instruction(reach, instruction);
    }
    spread_to_callers(module);
}

bool Facts::is_confined(const GlobalVariable &variable) const {
    auto found = numbers.find(&variable);
    return variable.hasLocalLinkage() && !variable.isConstant() &&
           (found == numbers.end() || found->second != EXPOSED);
}

ModRefInfo Facts::effects_of(const Function &callee) const {
    auto found = reaches.find(&callee);
    return found == reaches.end() ? ModRefInfo::ModRef : found->second.any;
}

// These effects only admit counterexamples, so what the survey has not seen gets none.
ModRefInfo Facts::effects_on(const Function &callee, const GlobalVariable &confined) const {
    if (!has_known_body(callee))
        return reach_by_attributes(callee).unnamed;
    auto reach = reaches.find(&callee);
    auto number = numbers.find(&confined);
    if (reach == reaches.end() || number == numbers.end())
        return ModRefInfo::NoModRef;
    ModRefInfo effects = reach->second.unnamed;
    if (has(reach->second.reads, unsigned(number->second)))
        effects |= ModRefInfo::Ref;
    if (has(reach->second.writes, unsigned(number->second)))
        effects |= ModRefInfo::Mod;
    return effects;
}

} // namespace storeproof
