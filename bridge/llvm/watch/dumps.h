// Watches a pipeline through what any LLVM can print of it: the lines of `-debug-pass-manager`, and
// the dumps of `-print-changed`. This is far slower than the plugin, and knows no facts about the
// module, so no counterexample runs through a call to one of its functions.
#ifndef SP_BRIDGE_LLVM_WATCH_DUMPS_H
#define SP_BRIDGE_LLVM_WATCH_DUMPS_H

#include "bridge/llvm/watch/runs.h"

// The options that make LLVM print the dumps, beside its pass manager's lines.
#define SP_DUMP_OPTIONS "-print-changed", "-print-before-changed", "-print-module-scope"

typedef struct sp_dump_reader sp_dump_reader;

typedef struct sp_dump_counts {
    uint64_t runs;    // of any pass
    uint64_t changes; // that have a dump
    sp_words changed; // the functions that those are of, each once
} sp_dump_counts;

// log.h says what `watched` may list. With NULL, it only notes what ran and counts the dumps, which
// need not be of whole modules.
sp_dump_reader *sp_dumps_open(sp_pass_runs *runs, const char *watched);
void sp_dumps_feed(sp_dump_reader *reader, const char *bytes, size_t size);
// `output` is the module as the pipeline has left it, or NULL. The counts live in the runs' arena.
sp_dump_counts sp_dumps_close(sp_dump_reader *reader, const char *output);

#endif
