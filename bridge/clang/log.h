// How storeproof and its Clang plugin talk. The plugin's own file ends with two lines: the path of
// the log, and the passes to watch. A wrapper around Clang may clear the environment, but cannot
// lose these. The plugin appends entries to the log: a word, and then its fields, each ended by a
// zero byte.
#ifndef SP_BRIDGE_CLANG_LOG_H
#define SP_BRIDGE_CLANG_LOG_H

// Marks a module as SP_LLVM_EXCERPT does, whose header is not for C++.
#define SP_LOG_EXCERPT "storeproof.excerpt"

// A function is defined where an optimizing pipeline begins: its name, and "optnone" or nothing.
#define SP_LOG_FUNCTION "function"
// A watched pass runs for the first time: its name, as it was given.
#define SP_LOG_RAN "ran"
// Some loop pass runs for the first time.
#define SP_LOG_LOOPS "loops"
// A run that changed a function: pass, function, demangled name, source file, before, after.
#define SP_LOG_PAIR "pair"
// A pipeline has ended, and no entry was lost: the number of runs that changed nothing.
#define SP_LOG_END "end"

#endif
