// The optimizer core: a table of passes, and pipelines of them.
//
// A pass changes a function only by applying a named rule, and leaves it valid after each. Value
// ids are stable. To check each rewrite alone, clone the function before the run, and in the
// observer check the clone against the function and then clone anew.
#ifndef SP_CORE_PASSES_PASSES_H
#define SP_CORE_PASSES_PASSES_H

#include "core/base/error.h"
#include "core/ir/ir.h"

struct sp_run;

typedef enum sp_pass_kind {
    SP_PASS_REWRITES,
    SP_PASS_REPORTS, // an analysis: it changes nothing, and its rules name what it reports
    SP_PASS_MUTATES, // it lists its choices, and `name=N` makes the Nth, right or wrong
} sp_pass_kind;

typedef struct sp_pass {
    const char *name;
    const char *summary;
    const char *const *rules; // their names, ended by NULL
    void (*run)(struct sp_run *run);
    sp_pass_kind kind;
} sp_pass;

enum { SP_MAX_PASSES = 64, SP_MAX_PASS_RULES = 8 };

extern const sp_pass sp_passes[];
extern const uint32_t sp_pass_count;

// NULL where there is none.
const sp_pass *sp_pass_named(const char *name);

typedef struct sp_rewrite {
    const sp_pass *pass;
    const char *rule;
    uint32_t rule_index; // in pass->rules
    uint32_t value_count;
    const uint32_t *values; // ids, in the function as it was, of the values removed or changed
    sp_position position;   // of the first of them
} sp_rewrite;

// A detail of a remark: a number, a text, or a list of texts.
typedef struct sp_detail {
    const char *name;
    enum { SP_DETAIL_NUMBER, SP_DETAIL_TEXT, SP_DETAIL_LIST } kind;
    uint64_t number; // or the length of the list
    const char *text;
    const char *const *list;
} sp_detail;

// What a pass has to say about one op. It lasts until the observer returns.
typedef struct sp_remark {
    const sp_pass *pass;
    uint32_t rule_index; // in pass->rules
    const sp_value *value;
    const char *text;
    bool refuses; // the op is an error in the input, so the pass leaves the function alone
    uint32_t detail_count;
    const sp_detail *details;
} sp_remark;

// Either function may be NULL.
typedef struct sp_observer {
    // Called after each rewrite. Returning false ends the run there, which is no error.
    bool (*rewrote)(void *context, const sp_func *func, const sp_rewrite *rewrite);
    void *context;
    void (*remarked)(void *context, const sp_func *func, const sp_remark *remark);
} sp_observer;

// Passes in order, with their compiled rules. Making one takes far longer than running it on a
// small function, so keep it. It does not change when run.
typedef struct sp_pipeline sp_pipeline;

// `text` is `a,b=N`, where N is the most rewrites that the pass may make in a function. NULL and
// the name `default` stand for SP_DEFAULT_PIPELINE, `all` for SP_FULL_PIPELINE, and `late` for
// SP_LATE_PIPELINE. Returns NULL on an error.
sp_pipeline *sp_pipeline_parse(const char *text, sp_error *error);
// NULL is ignored.
void sp_pipeline_free(sp_pipeline *pipeline);
// The pass of its Nth stage, or NULL past the last.
const sp_pass *sp_pipeline_pass(const sp_pipeline *pipeline, uint32_t index);
// Whether that stage only reports.
bool sp_stage_reports(const sp_pipeline *pipeline, uint32_t index);
// Runs one analysis, which need not be a stage, with the pipeline's rules.
void sp_pipeline_report(const sp_pipeline *pipeline, const sp_pass *analysis, sp_func *func,
                        const sp_observer *observer);

#define SP_DEFAULT_PIPELINE "copyelim,deadcode,dse,memcombine,copyelim,deadcode"
#define SP_FULL_PIPELINE                                                                           \
    "copyelim,phielim,zcse,cse,deadcode,store-retype,memcpy-form,call-slot,store-split,"           \
    "store-forward,deadcode,unread-locals,dead-locals,dse,dse-global,memset-merge,memcombine,"     \
    "copyelim,deadcode"
// What follows `all`: control flow, lowering and instrumentation.
#define SP_LATE_PIPELINE                                                                           \
    "addrspace-lift,refcount,loop-invert,shortcircuit,phi-tighten,trim,lower-atomics,"             \
    "store-checks,resched-checks,flag-remat"

// Rewrites a valid function in place; new constants go in its module's arena. `observer` and
// `rewrites`, which is added to, may be NULL. Fails, naming the pass, where one leaves the function
// invalid. An `unsupported` function is left alone.
bool sp_pipeline_run(const sp_pipeline *pipeline, sp_func *func, const sp_observer *observer,
                     uint64_t *rewrites, sp_error *error);

// Sees a rewrite as a pair of functions. Returning false ends the run.
typedef bool sp_rewrite_visitor(void *context, const sp_func *before, const sp_func *after,
                                const sp_rewrite *rewrite);

#endif
