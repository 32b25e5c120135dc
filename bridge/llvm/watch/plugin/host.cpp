// Stands in for `opt` where storeproof has loaded the plugin itself. LLVMRunPasses sets up the same
// pipeline, but lets nobody watch it or print it.
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Target/TargetMachine.h>

#include "bridge/llvm/watch/plugin/watcher.h"

using namespace llvm;

namespace {

bool parse(PassBuilder &builder, ModulePassManager &pipeline, const char *passes) {
    Error error = builder.parsePassPipeline(pipeline, passes);
    bool failed = bool(error);
    if (failed)
        errs() << toString(std::move(error));
    return !failed;
}

} // namespace

extern "C" int sp_plugin_run(LLVMModuleRef module, const char *passes, TargetMachine *machine) {
    PassInstrumentationCallbacks hooks;
    PassBuilder builder(machine, {}, std::nullopt, &hooks);
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager call_graph;
    ModuleAnalysisManager modules;
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(call_graph);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, call_graph, modules);
    StandardInstrumentations standard(unwrap(module)->getContext(), false);
    standard.registerCallbacks(hooks, &modules);
    storeproof::watch(builder);
    ModulePassManager pipeline;
    if (!parse(builder, pipeline, passes))
        return 1;
    pipeline.run(*unwrap(module), modules);
    return 0;
}

extern "C" int sp_plugin_spell(const char *passes) {
    PassInstrumentationCallbacks hooks;
    PassBuilder builder(nullptr, {}, std::nullopt, &hooks);
    ModulePassManager pipeline;
    if (!parse(builder, pipeline, passes))
        return 1;
    pipeline.printPipeline(outs(), [&](StringRef class_name) {
        StringRef name = hooks.getPassNameForClassName(class_name);
        return name.empty() ? class_name : name;
    });
    outs().flush();
    return 0;
}
