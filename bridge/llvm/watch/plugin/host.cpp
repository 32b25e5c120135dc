// Stands in for `opt` where storeproof has loaded the plugin itself. LLVMRunPasses sets up the same
// pipeline, but lets nobody watch it, print it or add a plugin's passes to it.
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Target/TargetMachine.h>

#include "bridge/llvm/watch/plugin/watcher.h"

using namespace llvm;

namespace {

Error load(PassBuilder &builder, const char *const *paths) {
    for (; *paths; paths++) {
        Expected<PassPlugin> plugin = PassPlugin::Load(*paths);
        if (!plugin)
            return plugin.takeError();
        plugin->registerPassBuilderCallbacks(builder);
    }
    return Error::success();
}

int fail(Error error, char *text, size_t room) {
    snprintf(text, room, "%s", toString(std::move(error)).c_str());
    return 1;
}

} // namespace

extern "C" int sp_plugin_run(LLVMModuleRef module, const char *passes, TargetMachine *machine,
                             const char *const *plugins, int watches, char *text, size_t room) {
    PassInstrumentationCallbacks hooks;
    PassBuilder builder(machine, {}, std::nullopt, &hooks);
    if (Error error = load(builder, plugins))
        return fail(std::move(error), text, room);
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
    if (watches)
        storeproof::watch(builder);
    ModulePassManager pipeline;
    if (Error error = builder.parsePassPipeline(pipeline, passes))
        return fail(std::move(error), text, room);
    pipeline.run(*unwrap(module), modules);
    return 0;
}

extern "C" int sp_plugin_spell(const char *passes) {
    PassInstrumentationCallbacks hooks;
    PassBuilder builder(nullptr, {}, std::nullopt, &hooks);
    ModulePassManager pipeline;
    if (errorToBool(builder.parsePassPipeline(pipeline, passes)))
        return 1;
    pipeline.printPipeline(outs(), [&](StringRef class_name) {
        StringRef name = hooks.getPassNameForClassName(class_name);
        return name.empty() ? class_name : name;
    });
    outs().flush();
    return 0;
}
