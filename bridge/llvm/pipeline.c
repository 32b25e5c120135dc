// A pipeline is a list, with commas, of `name`, `name<parameters>` and `adaptor(pipeline)`.
#include "bridge/llvm/pipeline.h"

#include <string.h>

#include "bridge/llvm/watch/log.h"
#include "core/base/words.h"

enum { MAX_DEPTH = 32, FIRST_WITH_FIXPOINT_CHECK = 18 };

// These run their pipeline over each part of the module.
static const char adaptors[] = " module cgscc devirt function loop loop-mssa ";

// These stand for one of LLVM's own pipelines.
static const char aliases[] = " default thinlto-pre-link thinlto lto-pre-link lto fatlto-pre-link ";

static const char idle_passes[] =
    " annotation-remarks invalidate recompute-globalsaa require transform-warning verify ";

// Passes that look at one function at a time, and leave its attributes alone, which `sccp` and
// `correlated-propagation` do not. Any other, a plugin's for one, may look further.
static const char function_passes[] =
    " adce aggressive-instcombine alignment-from-assumptions bdce break-crit-edges"
    " callsite-splitting consthoist constraint-elimination dce"
    " dfa-jump-threading div-rem-pairs dse early-cse expand-memcmp fix-irreducible flatten-cfg "
    "float2int gvn"
    " gvn-hoist gvn-sink indvars infer-alignment instcombine instnamer instsimplify invalidate irce"
    " jump-threading lcssa licm lnicm load-store-vectorizer loop-deletion loop-distribute"
    " loop-flatten loop-fusion loop-idiom loop-instsimplify loop-interchange loop-load-elim"
    " loop-reduce loop-rotate loop-simplify loop-simplifycfg loop-sink loop-unroll"
    " loop-unroll-and-jam loop-unroll-full loop-vectorize loop-versioning lower-expect"
    " lower-invoke lower-switch mem2reg memcpyopt mergeicmps mergereturn mldst-motion"
    " move-auto-init nary-reassociate newgvn no-op-function no-op-loop no-op-module reassociate"
    " reg2mem scalarize-masked-mem-intrin scalarizer separate-const-offset-from-gep "
    "simple-loop-unswitch simplifycfg"
    " sink slp-vectorizer slsr speculative-execution sroa vector-combine verify ";

typedef struct {
    sp_arena *arena;
    sp_llvm_pipeline *pipeline;
    sp_error *error;
    const char *whole, *at;
    bool globals_analysed;
    bool is_spelt; // by LLVM, with all that only tunes its pass managers
} splitter;

// What stands around each pass at one level of nesting.
typedef struct {
    const char *opening, *closing;
    uint32_t depth;
} wrapping;

static const char *join(sp_arena *arena, const char *first, const char *second, size_t length,
                        const char *third) {
    char *text = sp_alloc(arena, 1, strlen(first) + length + strlen(third) + 1);
    stpcpy(mempcpy(stpcpy(text, first), second, length), third);
    return text;
}

static bool fail(const splitter *s, const char *cause) {
    return sp_fail(s->error, NULL, 0, "%s at column %td of the pipeline '%s'", cause,
                   s->at - s->whole + 1, s->whole);
}

static bool skip_brackets(splitter *s, char open, char close) {
    if (*s->at != open)
        return true;
    size_t depth = 0;
    do {
        if (!*s->at)
            return fail(s, open == '<' ? "a '>' is missing" : "a ')' is missing");
        depth = depth + (*s->at == open) - (*s->at == close);
        s->at++;
    } while (depth);
    return true;
}

static bool split_list(splitter *s, wrapping around);

static bool split_adaptor(splitter *s, const char *start, wrapping around) {
    if (around.depth == MAX_DEPTH)
        return fail(s, "adaptors are nested too deeply");
    s->at++;
    wrapping inner = {join(s->arena, around.opening, start, (size_t)(s->at - start), ""),
                      join(s->arena, ")", "", 0, around.closing), around.depth + 1};
    if (s->is_spelt && sp_starts_with(start, "function"))
        inner = (wrapping){"function(", ")", inner.depth};
    else if (sp_starts_with(start, "devirt")) // it only repeats its passes
        inner = (wrapping){around.opening, around.closing, inner.depth};
    if (!split_list(s, inner))
        return false;
    if (*s->at != ')')
        return fail(s, "a ')' is missing");
    s->at++;
    return true;
}

static bool split_element(splitter *s, wrapping *around) {
    const char *start = s->at;
    size_t length = strcspn(start, ",()<>");
    if (!length)
        return fail(s, "a pass is missing");
    s->at += length;
    if (!skip_brackets(s, '<', '>'))
        return false;
    if (*s->at == '(' && sp_among_words(adaptors, start, length))
        return split_adaptor(s, start, *around);
    if (!skip_brackets(s, '(', ')'))
        return false;
    size_t whole_length = (size_t)(s->at - start);
    if (s->is_spelt && sp_among_words(idle_passes, start, length))
        return true;
    if (*s->at == ',' && sp_among_words(" require ", start, length)) {
        const char *own =
            strrchr(around->opening, '(') ? strrchr(around->opening, '(') : around->opening;
        if (!memmem(own, strlen(own), start, whole_length))
            around->opening = join(s->arena, around->opening, start, whole_length, ",");
        s->globals_analysed |= sp_starts_with(start + length, "<globals-aa>");
        return true;
    }
    bool is_local = sp_among_words(function_passes, start, length);
    bool is_memory =
        !around->depth && whole_length == length && sp_among_words(SP_WATCH_MEMORY, start, length);
    const char *watched = is_memory                                ? SP_WATCH_MEMORY
                          : sp_among_words(aliases, start, length) ? SP_WATCH_PIPELINE
                          : is_local && s->globals_analysed        ? SP_WATCH_ALL
                                                                   : NULL;
    sp_llvm_pass pass = {sp_strndup(s->arena, start, length),
                         join(s->arena, around->opening, start, whole_length, around->closing),
                         s->globals_analysed || !is_local, watched};
    SP_PUSH(s->arena, *s->pipeline, pass);
    return true;
}

static bool split_list(splitter *s, wrapping around) {
    while (split_element(s, &around)) {
        if (*s->at != ',')
            return true;
        s->at++;
    }
    return false;
}

bool sp_llvm_split_pipeline(sp_arena *arena, const char *text, sp_llvm_pipeline *pipeline,
                            sp_error *error) {
    splitter s = {arena, pipeline, error, text, text, false, false};
    return split_list(&s, (wrapping){"", "", 0}) && (!*s.at || fail(&s, "a ',' is missing"));
}

bool sp_llvm_is_function_pass(const char *name) {
    return sp_among_words(function_passes, name, strlen(name));
}

bool sp_llvm_split_spelt_pipeline(sp_arena *arena, const char *text, sp_llvm_pipeline *pipeline) {
    sp_error ignored;
    splitter s = {arena, pipeline, &ignored, text, text, false, true};
    return split_list(&s, (wrapping){"", "", 0}) && !*s.at;
}

static const char *with_memory_spelt(sp_arena *arena, const char *text) {
    const char *done = "";
    for (const char *at = text; (at = strstr(at, SP_WATCH_MEMORY));) {
        const char *start = at;
        at += strlen(SP_WATCH_MEMORY);
        if ((start != text && start[-1] != ',') || (*at && *at != ','))
            continue;
        done = join(arena, done, text, (size_t)(start - text), "default<O2>");
        text = at;
    }
    return join(arena, done, text, strlen(text), "");
}

const char *sp_llvm_pipeline_to_run(sp_arena *arena, const char *text, uint32_t version) {
    static const char name[] = "instcombine", check[] = "verify-fixpoint";
    text = with_memory_spelt(arena, text);
    const char *done = "";
    for (const char *at = text; version >= FIRST_WITH_FIXPOINT_CHECK && (at = strstr(at, name));) {
        bool starts = at == text || at[-1] == ',' || at[-1] == '(';
        at += strlen(name);
        bool has_parameters = *at == '<';
        if (!starts || !strchr("<,)", *at) ||
            (has_parameters && memmem(at, strcspn(at, ">"), check, strlen(check))))
            continue;
        at += has_parameters;
        done = join(arena, done, text, (size_t)(at - text),
                    !has_parameters ? "<no-verify-fixpoint>"
                    : *at == '>'    ? "no-verify-fixpoint"
                                    : "no-verify-fixpoint;");
        text = at;
    }
    return join(arena, done, text, strlen(text), "");
}
