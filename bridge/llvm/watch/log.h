// How storeproof and its plugin talk. The plugin's own file ends with two lines: the path of the
// log, and what to watch. A wrapper around Clang may clear the environment, but cannot lose these.
// The plugin appends entries to the log: a word, and then its fields, each ended by a zero byte.
#ifndef SP_BRIDGE_LLVM_WATCH_LOG_H
#define SP_BRIDGE_LLVM_WATCH_LOG_H

// What to watch is a list with commas, of passes' names and of these.
// The runs of function and loop passes that change a function's loads or stores.
#define SP_WATCH_MEMORY "memory"
// Every run of a function or loop pass.
#define SP_WATCH_ALL "all"
// Those, and the runs of passes on modules and on parts of the call graph.
#define SP_WATCH_PIPELINE "<pipeline>"
// Every change by these counts as one to memory, though it may only be to the operand of a call.
#define SP_WATCH_MEMORY_PASSES "dse,memcpyopt"

// Marks a module as SP_LLVM_EXCERPT does, whose header is not for C++.
#define SP_LOG_EXCERPT "storeproof.excerpt"
// Attributes of an excerpt's function, and of the functions that it declares. docs/llvm.md has
// their meanings.
#define SP_LOG_SURVEYED "storeproof.surveyed"
#define SP_LOG_NEVER_READS "storeproof-never-reads"
#define SP_LOG_NEVER_WRITES "storeproof-never-writes"

// A function is defined where an optimizing pipeline begins: its name, and "optnone" or nothing.
#define SP_LOG_FUNCTION "function"
// A pass that is watched by name runs for the first time: its name, as it was given.
#define SP_LOG_RAN "ran"
// Some loop pass runs for the first time.
#define SP_LOG_LOOPS "loops"
// A pass begins, and takes the blame for a crash: its name. Only where SP_WATCH_BLAME is listed.
#define SP_LOG_BEGIN "begin"
#define SP_WATCH_BLAME "<blame>"
// A run that changed something: pass, function, demangled name, source file, traits, before, after.
// An empty `before` stands for the `after` of the last such entry. A pass on a whole module has no
// function, and both sides are empty where the change cannot be shown.
#define SP_LOG_PAIR "pair"
// The traits are a letter each.
#define SP_TRAIT_MEMORY 'm'     // it changed loads or stores
#define SP_TRAIT_NAMED 'n'      // the pass is watched by its name
#define SP_TRAIT_CALL_GRAPH 'g' // the pass works on the call graph, and sees the bodies of callees
// A pipeline has ended, and no entry was lost: the number of runs that changed nothing, and the
// microseconds of processor time that watching took.
#define SP_LOG_END "end"

// What the plugin offers to a process that has LLVM, but neither Clang nor `opt`. Both return zero
// where they succeed.
// int (LLVMModuleRef, const char *passes, LLVMTargetMachineRef, const char *const *plugins,
// int watches, char *error, size_t room): runs the passes, with the user's plugins of a list that
// ends with NULL.
#define SP_PLUGIN_RUN "sp_plugin_run"
// int (const char *passes): prints the pipeline, with `default<O2>` and its kin spelt out.
#define SP_PLUGIN_SPELL "sp_plugin_spell"

#endif
