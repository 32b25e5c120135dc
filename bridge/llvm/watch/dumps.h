// Watches a pipeline through what any LLVM can print of it: the lines of `-debug-pass-manager`, and
// the dumps of `-print-changed`. This is far slower than the plugin, and knows fewer facts about
// the module.
#ifndef SP_BRIDGE_LLVM_WATCH_DUMPS_H
#define SP_BRIDGE_LLVM_WATCH_DUMPS_H

#include "bridge/llvm/watch/runs.h"

// The options that make LLVM print the dumps, beside its pass manager's lines.
#define SP_DUMP_OPTIONS "-print-changed", "-print-before-changed", "-print-module-scope"

typedef struct sp_dump_reader sp_dump_reader;

// The same for sp_dumps_survey. They print only the function, which takes far less time.
#define SP_SURVEY_OPTIONS                                                                          \
    "-print-changed", "-print-before-changed", "-print-loop-func-scope", "-print-pass-numbers"

typedef struct sp_numbered_run {
    uint64_t number;      // as LLVM counts the runs of a pipeline
    uint64_t module_size; // about, in bytes of text
    bool follows;         // it begins with the module that the last wanted run left
} sp_numbered_run;

typedef struct sp_dump_counts {
    uint64_t runs;                  // of any pass
    uint64_t changes;               // that have a dump
    sp_words changed;               // the functions that those are of, each once
    SP_VEC(sp_numbered_run) wanted; // of a survey
} sp_dump_counts;

// log.h says what `watched` may list. With NULL, it only notes what ran and counts the dumps, which
// need not be of whole modules.
sp_dump_reader *sp_dumps_open(sp_pass_runs *runs, const char *watched);
// Only lists the runs that are `wanted`, whose modules can then be asked for by number.
sp_dump_reader *sp_dumps_survey(sp_pass_runs *runs, const char *watched);
void sp_dumps_feed(sp_dump_reader *reader, const char *bytes, size_t size);
// `output` is the module as the pipeline has left it, or NULL. The counts live in the runs' arena.
sp_dump_counts sp_dumps_close(sp_dump_reader *reader, const char *output);

#endif
