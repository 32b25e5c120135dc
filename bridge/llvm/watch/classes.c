#include "bridge/llvm/watch/classes.h"

#include "bridge/llvm/watch/runs.h"
#include "core/base/format.h"

static const struct {
    const char *name, *class_name;
} classes[] = {
    {"adce", "ADCEPass"},
    {"aggressive-instcombine", "AggressiveInstCombinePass"},
    {"alignment-from-assumptions", "AlignmentFromAssumptionsPass"},
    {"always-inline", "AlwaysInlinerPass"},
    {"argpromotion", "ArgumentPromotionPass"},
    {"bdce", "BDCEPass"},
    {"called-value-propagation", "CalledValuePropagationPass"},
    {"callsite-splitting", "CallSiteSplittingPass"},
    {"chr", "ControlHeightReductionPass"},
    {"constmerge", "ConstantMergePass"},
    {"constraint-elimination", "ConstraintEliminationPass"},
    {"coro-cleanup", "CoroCleanupPass"},
    {"coro-early", "CoroEarlyPass"},
    {"coro-elide", "CoroElidePass"},
    {"coro-split", "CoroSplitPass"},
    {"correlated-propagation", "CorrelatedValuePropagationPass"},
    {"deadargelim", "DeadArgumentEliminationPass"},
    {"div-rem-pairs", "DivRemPairsPass"},
    {"drop-unnecessary-assumes", "DropUnnecessaryAssumesPass"},
    {"dse", "DSEPass"},
    {"early-cse", "EarlyCSEPass"},
    {"elim-avail-extern", "EliminateAvailableExternallyPass"},
    {"expand-memcmp", "ExpandMemCmpPass"},
    {"float2int", "Float2IntPass"},
    {"function-attrs", "PostOrderFunctionAttrsPass"},
    {"globaldce", "GlobalDCEPass"},
    {"globalopt", "GlobalOptPass"},
    {"globalsplit", "GlobalSplitPass"},
    {"gvn", "GVNPass"},
    {"gvn-hoist", "GVNHoistPass"},
    {"gvn-sink", "GVNSinkPass"},
    {"indvars", "IndVarSimplifyPass"},
    {"infer-alignment", "InferAlignmentPass"},
    {"inferattrs", "InferFunctionAttrsPass"},
    {"inject-tli-mappings", "InjectTLIMappings"},
    {"inline", "InlinerPass"},
    {"instcombine", "InstCombinePass"},
    {"instsimplify", "InstSimplifyPass"},
    {"ipsccp", "IPSCCPPass"},
    {"jump-threading", "JumpThreadingPass"},
    {"lcssa", "LCSSAPass"},
    {"libcalls-shrinkwrap", "LibCallsShrinkWrapPass"},
    {"licm", "LICMPass"},
    {"loop-deletion", "LoopDeletionPass"},
    {"loop-distribute", "LoopDistributePass"},
    {"loop-idiom", "LoopIdiomRecognizePass"},
    {"loop-instsimplify", "LoopInstSimplifyPass"},
    {"loop-load-elim", "LoopLoadEliminationPass"},
    {"loop-rotate", "LoopRotatePass"},
    {"loop-simplify", "LoopSimplifyPass"},
    {"loop-simplifycfg", "LoopSimplifyCFGPass"},
    {"loop-sink", "LoopSinkPass"},
    {"loop-unroll", "LoopUnrollPass"},
    {"loop-unroll-full", "LoopFullUnrollPass"},
    {"loop-vectorize", "LoopVectorizePass"},
    {"lower-constant-intrinsics", "LowerConstantIntrinsicsPass"},
    {"lower-expect", "LowerExpectIntrinsicPass"},
    {"mem2reg", "PromotePass"},
    {"memcpyopt", "MemCpyOptPass"},
    {"mldst-motion", "MergedLoadStoreMotionPass"},
    {"move-auto-init", "MoveAutoInitPass"},
    {"newgvn", "NewGVNPass"},
    {"reassociate", "ReassociatePass"},
    {"rel-lookup-table-converter", "RelLookupTableConverterPass"},
    {"rpo-function-attrs", "ReversePostOrderFunctionAttrsPass"},
    {"sccp", "SCCPPass"},
    {"simple-loop-unswitch", "SimpleLoopUnswitchPass"},
    {"simplifycfg", "SimplifyCFGPass"},
    {"slp-vectorizer", "SLPVectorizerPass"},
    {"speculative-execution", "SpeculativeExecutionPass"},
    {"sroa", "SROAPass"},
    {"tailcallelim", "TailCallElimPass"},
    {"vector-combine", "VectorCombinePass"},
    {"wholeprogramdevirt", "WholeProgramDevirtPass"},
};

const char *sp_pass_of_class(const char *class_name) {
    const char *colon = strrchr(class_name, ':'), *plain = colon ? colon + 1 : class_name;
    for (size_t i = 0; i < SP_COUNT_OF(classes); i++)
        if (!strcmp(plain, classes[i].class_name))
            return classes[i].name;
    return plain;
}

const char *sp_passes_and_classes(sp_arena *arena, const char *passes) {
    const char *both = passes;
    for (size_t i = 0; i < SP_COUNT_OF(classes); i++)
        if (sp_lists(passes, classes[i].name))
            both = sp_format(arena, "%s,%s", both, classes[i].class_name);
    return both;
}
