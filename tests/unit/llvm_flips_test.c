// The importer fails closed. Each attribute and kind of metadata that LLVM's own headers list, and
// each flag, is put wherever LLVM accepts it. The import must then change, unless a row of
// `ignored` says why it need not.
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

#include "bridge/llvm/llvm.h"
#include "core/base/format.h"
#include "core/base/words.h"
#include "verify/identity.h"

static const char *const attributes[] = {
#ifndef SP_NO_LLVM
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(id, name) #name,
#define ATTRIBUTE_ALL(id, name) "\"" #name "\"",
#include <llvm/IR/Attributes.inc>
#endif
    "\"unheard-of\"",
};

static const char *const metadata_kinds[] = {
#ifndef SP_NO_LLVM
#define LLVM_FIXED_MD_KIND(id, name, number) name,
#include <llvm/IR/FixedMetadataKinds.def>
#endif
    "unheard.of",
};

// How to write those that need more than a name, or a name and an empty node.
static const char *const spellings[] = {
    "align 16",
    "alignstack(16)",
    "allockind(\"alloc,uninitialized\")",
    "allocsize(1)",
    "byref(i64)",
    "byval(i64)",
    "captures(none)",
    "dereferenceable(8)",
    "dereferenceable_or_null(8)",
    "elementtype(i8)",
    "inalloca(i64)",
    "initializes((0, 4))",
    "memory(none)",
    "nofpclass(nan)",
    "preallocated(i64)",
    "range(i64 1, 9)",
    "sret(i64)",
    "vscale_range(1,2)",
    "optnone noinline",
    "!tbaa !{!1, !1, i64 0}",
    "!prof !{!\"branch_weights\", i32 1}",
    "!fpmath !{float 2.5}",
    "!range !{i64 1, i64 9}",
    "!tbaa.struct !{i64 0, i64 4, !{!1, !1, i64 0}}",
    "!alias.scope !{!2}",
    "!noalias !{!2}",
    "!nontemporal !{i32 1}",
    "!dereferenceable !{i64 8}",
    "!align !{i64 8}",
    "!dereferenceable_or_null !{i64 8}",
    "!llvm.access.group !4",
    "!annotation !{!\"a\"}",
    "!kcfi_type !{i32 1}",
    "!noalias.addrspace !{i32 1, i32 2}",
    "!captures !{!\"address\"}",
    "!callsite !{i64 1}",
    "!alloc_token !{!\"t\", i1 0}",
    "!implicit.ref !{ptr @v}",
    "!memprof !{!{!{i64 1}, !\"cold\"}}",
    "!llvm.loop !{!4, !{!\"unheard.of\"}}",
};

static const char flags[] =
    "nuw nsw exact disjoint nneg samesign inbounds nusw inrange(0,4) volatile weak inalloca "
    "swifterror nnan ninf nsz arcp contract afn reassoc tail notail musttail fastcc sideeffect "
    "alignstack inteldialect unwind cleanup syncscope(\"singlethread\") [\"unheard-of\"()] "
    "addrspace(1) ";
static const char symbol_flags[] =
    "private internal available_externally linkonce linkonce_odr weak weak_odr common dso_local "
    "hidden protected dllexport thread_local thread_local(localexec) unnamed_addr "
    "local_unnamed_addr externally_initialized ,section\"s\" ,partition\"p\" ,comdat($c) "
    ",code_model\"large\" ,no_sanitize_address section\"s\" partition\"p\" comdat($c) gc\"erlang\" "
    "prefix{}{} prologue{}{} ";

// A line of a function's body, or with `define` or `declare` one of its module. `~` marks where an
// attribute goes, and `^` where metadata does. A flag goes at any space.
typedef struct {
    const char *kind, *line;
} place;

static const place places[] = {
    {"function", "define i64 @f(ptr %p, i64 %x) ~ ^ { ret i64 0 }"},
    {"value", "define ptr @f(ptr ~ %p) { ret ptr %p }"},
    {"value", "define i64 @f(i64 ~ %x) { ret i64 %x }"},
    {"value", "define ~ float @f(float %y) { ret float %y }"},
    {"value", "define ~ ptr @f(ptr %p) { ret ptr %p }"},
    {"call", "%r = call ptr @g(ptr %p, i64 %x) ~ ^"},
    {"value", "%r = call ptr @g(ptr ~ %p, i64 %x)"},
    {"value", "%r = call ptr @g(ptr %p, i64 ~ %x)"},
    {"value", "%r = call ~ ptr @g(ptr %p, i64 %x)"},
    {"call", "declare ptr @h(ptr, i64) ~"},
    {"value", "declare ptr @h(ptr ~, i64)"},
    {"value", "declare ~ ptr @h(ptr, i64)"},
    {"call assembly", "call void asm \"\", \"r,r\"(ptr %p, i64 %x) ~"},
    {"value assembly", "call void asm \"\", \"=*m\"(ptr elementtype(i64) ~ %p)"},
    {"op", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 %x, i1 false) ~ ^"},
    {"copied", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr ~ %p, i64 %x, i1 false)"},
    {"filled", "call void @llvm.memset.p0.i64(ptr ~ %p, i8 0, i64 %x, i1 false)"},
    {"op", "%r = call ptr @memmove(ptr %p, ptr %p, i64 %x) ~"},
    {"op pure-op", "%r = call i64 @llvm.ctpop.i64(i64 %x) ~ ^"},
    {"number", "%r = call i64 @llvm.ctpop.i64(i64 ~ %x)"},
    {"number", "%r = call ~ i64 @llvm.ctpop.i64(i64 %x)"},
    {"op pure-op", "%r = call float @llvm.sqrt.f32(float %y) ~ ^"},
    {"op", "call void @llvm.lifetime.end.p0(ptr %a) ~"},
    {"marked", "call void @llvm.lifetime.end.p0(ptr ~ %a)"},
    {"op", "call void @llvm.assume(i1 %c) ~"},
    {"op", "call void @llvm.donothing() ~"},
    {"op", "%r = call ptr @llvm.stacksave.p0() ~"},
    {"op", "call void @llvm.masked.store.v1i8.p0(<1 x i8> undef, ptr %p, <1 x i1> undef) ~ ^"},
    {"access", "%r = load ptr, ptr %p ^"},
    {"access", "%r = load atomic i64, ptr %p acquire, align 8 ^"},
    {"access", "store ptr %p, ptr %p ^"},
    {"update", "%r = atomicrmw add ptr %p, i64 1 monotonic ^"},
    {"update", "%r = cmpxchg ptr %p, i64 1, i64 2 monotonic monotonic ^"},
    {"update", "fence acquire ^"},
    {"pure slot", "%r = alloca ptr ^"},
    {"pure", "%r = add i64 %x, 1 ^"},
    {"pure", "%r = shl i64 %x, 1"},
    {"pure", "%r = sdiv i64 %x, 3"},
    {"pure", "%r = or i64 %x, 1"},
    {"pure", "%r = icmp ult i64 %x, 1"},
    {"pure", "%r = trunc i64 %x to i8"},
    {"pure", "%r = zext i64 %x to i65"},
    {"pure", "%r = uitofp i64 %x to float"},
    {"pure", "%r = fpext float %y to double"},
    {"pure", "%r = fdiv float %y, %y ^"},
    {"pure", "%r = fcmp oeq float %y, %y"},
    {"pure", "%r = select i1 %c, float %y, float 0.0 ^"},
    {"pure", "%r = inttoptr i64 %x to ptr ^"},
    {"pure", "%r = getelementptr i32, ptr %p, i64 %x ^"},
    {"pure", "store ptr getelementptr (i8, ptr @v, i64 2), ptr %p"},
    {"pure", "br label %b b: %r = phi float [%y,%0] ^"},
    {"end", "br label %b ^ b:"},
    {"pure",
     "invoke void @e() to label %b unwind label %l l: landingpad i8 catch ptr @v ret void b:"},
    {"symbol", "@w = global i64 0 "},
    {"symbol", "@w = alias i64, ptr @v "},
    {"symbol", "define void @f() { ret void }"},
};

// Words that leave the import as it is, by the kinds of place where they may. NULL is any place.
static const struct {
    const char *kinds, *words;
} ignored[] = {
    // Advice on inlining, size, instrumentation and hardening.
    {"function call op",
     "alwaysinline cold disable_sanitizer_instrumentation fn_ret_thunk_extern hot inlinehint "
     "minsize noduplicate noinline nomerge nonlazybind noprofile nosanitize_bounds "
     "nosanitize_coverage optdebug optforfuzzing optnone optsize safestack sanitize_address "
     "sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag "
     "sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread "
     "sanitize_type shadowcallstack skipprofile speculative_load_hardening ssp sspreq sspstrong "
     "uwtable \"no-jump-tables\""},
    // Debug information, profiles and advice to the code generator.
    {NULL, "!dbg !DIAssignID !prof !irr_loop !section_prefix !memprof !callsite !unpredictable "
           "!make.implicit !annotation !nosanitize !pcsections !alloc_token !nontemporal"},
    // It is read only on a terminator.
    {"function call op access update pure", "!llvm.loop"},
    // Tags on what touches no memory.
    {"pure end pure-op", "!tbaa !alias.scope !noalias"},
    // These only say whether a callee with a library's name is the library's.
    {"function call op", "builtin nobuiltin"},
    // It speaks of the body of the function that has it, and is read there.
    {"call op", "null_pointer_is_valid"},
    // It means nothing without `allockind`.
    {NULL, "allocptr"},
    // It only forbids a later `tail`.
    {NULL, "notail"},
    // A function may be aligned more strictly.
    {"function", "align"},
    // True of every op that a call can become, or stated by the intrinsic's own declaration.
    {"op", "mustprogress nocallback nodivergencesource nofree norecurse nosync nounwind willreturn "
           "speculatable memory readnone readonly writeonly"},
    {"pure-op", "tail"},
    {"copied", "captures nofree readonly"},
    {"filled", "captures nofree writeonly"},
    {"marked", "captures nonnull noundef"},
    // They shape or restrain a real call, and an op is none.
    {"op", "alignstack convergent hybrid_patchable naked nocf_check noimplicitfloat noredzone "
           "returns_twice strictfp vscale_range"},
    {"copied filled number",
     "alignstack elementtype inreg nest noext signext swiftasync swiftself zeroext"},
    {"op assembly", "addrspace(1)"},
    // Assembly that is not marked `unwind` has it anyway.
    {"assembly", "nounwind"},
    // They matter only to a call that takes the slot, which is unsupported. The address space is
    // that of the pointer in the slot, which only gives its size.
    {"slot", "inalloca swifterror addrspace(1)"},
};

// Those that LLVM's verifier takes at no place here.
static const char never_accepted[] = "immarg swifterror";

static bool has_word(const char *words, const char *word) {
    return sp_among_words(words, word, strlen(word));
}

static bool share_a_word(const char *words, const char *others) {
    for (; *others; others += strspn(others, " ")) {
        size_t length = strcspn(others, " ");
        if (sp_among_words(words, others, length))
            return true;
        others += length;
    }
    return false;
}

static const char *module_with(sp_arena *arena, const char *line) {
    static const char around[] =
        "$c = comdat any @v = global i64 0 declare ptr @g(ptr, i64) declare void @e() "
        "declare ptr @memmove(ptr, ptr, i64) !0 = !{!\"root\"} !1 = !{!\"int\", !0} "
        "!2 = distinct !{!2, !3} !3 = distinct !{!3} !4 = distinct !{}";
    if (sp_starts_with(line, "define") || *line == '@')
        return sp_format(arena, "%s\n%s\n", around, line);
    bool declares = sp_starts_with(line, "declare");
    return sp_format(
        arena,
        "%s %s\ndefine void @f(ptr %%p, i64 %%x, float %%y, i1 %%c) personality ptr @e "
        "{ %%a = alloca i64 %s ret void }\n",
        around, declares ? line : "", declares ? "call ptr @h(ptr %p, i64 %x)" : line);
}

// The line with `text` at `at`, and without its marks. NULL where LLVM refuses that.
static sp_llvm *read_with(const place *where, const char *at, const char *text) {
    sp_arena arena = {0};
    char *line = sp_format(&arena, "%.*s %s %s", (int)(at - where->line), where->line, text, at);
    for (char *mark = line; (mark = strpbrk(mark, "~^"));)
        *mark = ' ';
    const char *module = module_with(&arena, line + strspn(line, " "));
    sp_error error;
    sp_llvm *llvm = sp_llvm_read("in.ll", module, strlen(module), &error);
    sp_arena_free(&arena);
    return llvm;
}

static bool imports_differ(const sp_llvm *before, const sp_llvm *after) {
    sp_arena arena = {0};
    sp_module *old = sp_llvm_import(before, NULL), *new = sp_llvm_import(after, NULL);
    const sp_func *func = sp_module_func(old, "f");
    assert_true(!func || !func->unsupported);
    bool differ = (func && !sp_identical(func, func_or_fail(new, "f"))) ||
                  sp_llvm_module_changes(&arena, before, after).count;
    sp_module_free(old);
    sp_module_free(new);
    sp_arena_free(&arena);
    return differ;
}

static bool is_ignored(const place *where, const char *word) {
    for (size_t i = 0; i < SP_COUNT_OF(ignored); i++)
        if ((!ignored[i].kinds || share_a_word(ignored[i].kinds, where->kind)) &&
            has_word(ignored[i].words, word))
            return true;
    return false;
}

typedef struct {
    uint32_t accepted, lost;
} tally;

static void flip_at(tally *t, const place *where, const char *at, const char *word,
                    const char *text) {
    sp_llvm *after = read_with(where, at, text);
    if (!after)
        return;
    sp_llvm *before = read_with(where, at, "");
    assert_non_null(before);
    t->accepted++;
    if (!is_ignored(where, word) && !imports_differ(before, after)) {
        print_message("%s is lost at a place of the kind %s: %s\n", word, where->kind, where->line);
        t->lost++;
    }
    sp_llvm_free(before);
    sp_llvm_free(after);
}

static const char *spelling_of(sp_arena *arena, const char *word) {
    // On a call, LLVM's verifier takes the instruction for a global and reads stray memory.
    if (!strcmp(word, "jumptable"))
        return "unnamed_addr jumptable";
    for (size_t i = 0; i < SP_COUNT_OF(spellings); i++)
        if (sp_starts_with(spellings[i], word) && strchr("( ", spellings[i][strlen(word)]))
            return spellings[i];
    return *word == '!'   ? sp_format(arena, "%s !{}", word)
           : *word == '"' ? sp_format(arena, "%s=\"true\"", word)
                          : word;
}

// Tries the word at each of the marks, and gives the number of its faults.
static uint32_t flip(const char *word, char mark, bool on_symbols) {
    sp_arena arena = {0};
    tally t = {0};
    const char *text = mark == ' ' ? word : spelling_of(&arena, word);
    for (const place *where = places; where < places + SP_COUNT_OF(places); where++) {
        bool needs_comma = mark == '^' && !sp_starts_with(where->line, "define");
        if (on_symbols != !strcmp(where->kind, "symbol"))
            continue;
        // Places with a mark within the line repeat a line that is tried anyway.
        if (mark == ' ' && strchr(where->line, '~') && !strchr(where->line, '^') &&
            !strstr(where->line, "asm"))
            continue;
        for (const char *at = where->line; (at = strchr(at, mark)); at++)
            flip_at(&t, where, at, word, needs_comma ? sp_format(&arena, ", %s", text) : text);
        if (mark == ' ')
            flip_at(&t, where, where->line, word, text);
    }
    sp_arena_free(&arena);
    if (!t.accepted == (mark == '~' && has_word(never_accepted, word)))
        return t.lost;
    print_message("%s is accepted at %u places\n", word, t.accepted);
    return t.lost + 1;
}

static void every_attribute_counts(void **state) {
    (void)state;
    if (!sp_llvm_version())
        skip();
    uint32_t faults = 0;
    for (size_t i = 0; i < SP_COUNT_OF(attributes); i++)
        faults += flip(attributes[i], '~', false);
    assert_int_equal(faults, 0);
}

static void every_kind_of_metadata_counts(void **state) {
    (void)state;
    if (!sp_llvm_version())
        skip();
    uint32_t faults = 0;
    for (size_t i = 0; i < SP_COUNT_OF(metadata_kinds); i++) {
        char word[64];
        (void)snprintf(word, sizeof word, "!%s", metadata_kinds[i]);
        faults += flip(word, '^', false);
    }
    assert_int_equal(faults, 0);
}

static void flip_each(const char *words, bool on_symbols) {
    if (!sp_llvm_version())
        skip();
    uint32_t faults = 0;
    for (; *words; words = strchr(words, ' ') + 1) {
        char word[64];
        (void)snprintf(word, sizeof word, "%.*s", (int)strcspn(words, " "), words);
        faults += flip(word, ' ', on_symbols);
    }
    assert_int_equal(faults, 0);
}

static void every_flag_counts(void **state) {
    (void)state;
    flip_each(flags, false);
}

static void every_word_of_a_symbol_counts(void **state) {
    (void)state;
    flip_each(symbol_flags, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_attribute_counts),
        cmocka_unit_test(every_kind_of_metadata_counts),
        cmocka_unit_test(every_flag_counts),
        cmocka_unit_test(every_word_of_a_symbol_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
