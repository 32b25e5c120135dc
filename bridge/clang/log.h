// How storeproof and its Clang plugin talk. Two environment variables name the log and the passes
// to watch. The plugin appends entries to the log: a word, and then its fields, each ended by a
// zero byte.
#ifndef SP_BRIDGE_CLANG_LOG_H
#define SP_BRIDGE_CLANG_LOG_H

#define SP_LOG_VARIABLE "STOREPROOF_PLUGIN_LOG"
#define SP_LOG_PASSES_VARIABLE "STOREPROOF_PLUGIN_PASSES"

// A run that changed a function: pass, function, demangled name, source file, before, after.
#define SP_LOG_PAIR "pair"
// A pipeline has ended: the number of runs that changed nothing.
#define SP_LOG_END "end"

#endif
