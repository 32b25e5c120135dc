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

typedef struct sp_pass {
    const char *name;
    const char *summary;
    const char *const *rules; // their names, ended by NULL
    void (*run)(struct sp_run *run);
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

typedef struct sp_observer {
    // Called after each rewrite. Returning false ends the run there, which is no error.
    bool (*rewrote)(void *context, const sp_func *func, const sp_rewrite *rewrite);
    void *context;
} sp_observer;

// Passes in order, with their compiled rules. Making one takes far longer than running it on a
// small function, so keep it. It does not change when run.
typedef struct sp_pipeline sp_pipeline;

// `text` is `a,b=N`, where N is the most rewrites that the pass may make in a function. NULL and
// the name `default` stand for SP_DEFAULT_PIPELINE, and `all` for SP_FULL_PIPELINE. Returns NULL on
// an error.
sp_pipeline *sp_pipeline_parse(const char *text, sp_error *error);
// NULL is ignored.
void sp_pipeline_free(sp_pipeline *pipeline);

#define SP_DEFAULT_PIPELINE "copyelim,deadcode,dse,memcombine,copyelim,deadcode"
#define SP_FULL_PIPELINE                                                                           \
    "copyelim,phielim,zcse,cse,deadcode,store-retype,memcpy-form,call-slot,store-split,"           \
    "store-forward,deadcode,unread-locals,dead-locals,dse,dse-global,memset-merge,memcombine,"     \
    "copyelim,deadcode"

// Rewrites a valid function in place; new constants go in its module's arena. `observer` and
// `rewrites`, which is added to, may be NULL. Fails, naming the pass, where one leaves the function
// invalid. An `unsupported` function is left alone.
bool sp_pipeline_run(const sp_pipeline *pipeline, sp_func *func, const sp_observer *observer,
                     uint64_t *rewrites, sp_error *error);

#endif
