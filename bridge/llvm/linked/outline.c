// Compares what two modules hold outside the bodies of their functions: initializers, aliases,
// linkage, assembly and the like. No check of a function would notice a change there.
#include "bridge/llvm/linked/import.h"

#include <inttypes.h>

#include "core/base/format.h"

// A symbol, or another part of a module.
typedef struct {
    const char *name, *kind;
    const char *text;    // all of it that must stay
    LLVMValueRef symbol; // NULL for the other parts
} part;

typedef struct {
    sp_importer im;
    sp_function_import scratch;
    SP_VEC(part *) parts;
    sp_map symbols, others; // by name
} outline;

static void add(outline *o, part made) {
    part *kept = sp_memdup(&o->im.arena, &made, sizeof made);
    SP_PUSH(&o->im.arena, o->parts, kept);
    *sp_map_slot(&o->im.arena, made.symbol ? &o->symbols : &o->others, made.name,
                 strlen(made.name)) = kept;
}

static const char *hash_of_line(outline *o, const char *line) {
    uint64_t hash[2];
    sp_li_hash_line(&o->im, line, hash);
    return sp_format(&o->im.arena, "%" PRIx64 ":%" PRIx64, hash[0], hash[1]);
}

static const char *printed(outline *o, LLVMValueRef value) {
    char *message = LLVMPrintValueToString(value);
    const char *text = sp_strdup(&o->im.arena, message);
    LLVMDisposeMessage(message);
    return text;
}

static const char *string_attribute(outline *o, LLVMValueRef function, const char *key) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
        function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, key, (unsigned)strlen(key));
    unsigned length = 0;
    const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";
    return sp_format(&o->im.arena, "%.*s", (int)length, value ? value : "");
}

// The word of a `define` line that starts so, or "".
static const char *word_of(outline *o, const char *line, const char *start) {
    const char *word = memmem(line, strcspn(line, "\n"), start, strlen(start));
    int length = word ? (int)(strlen(start) + strcspn(word + strlen(start), " \n")) : 0;
    return sp_format(&o->im.arena, "%.*s", length, word ? word : "");
}

// Each run of `opt -mattr` adds its features again.
static const char *features_of(outline *o, LLVMValueRef function) {
    const char *all =
        sp_format(&o->im.arena, ",%s,", string_attribute(o, function, "target-features"));
    char *kept = SP_NEW_ARRAY(&o->im.arena, char, strlen(all) + 1), *end = kept;
    for (size_t length; all[1]; all += length) {
        length = 1 + strcspn(all + 1, ",");
        if (!memmem(all + length, strlen(all + length), all, length + 1))
            end = mempcpy(end, all, length);
    }
    return kept;
}

// The target's features decide how vectors are passed, and which machines can run the code.
static const char *function_text(outline *o, LLVMValueRef function, const char *line) {
    const char *section = LLVMGetSection(function);
    LLVMValueRef prefix = LLVMHasPrefixData(function) ? LLVMGetPrefixData(function) : NULL;
    return sp_format(&o->im.arena, "%d %d %u%s%s%s|%s|%s|%s|%s", LLVMGetVisibility(function),
                     LLVMGetDLLStorageClass(function),
                     LLVMGetPointerAddressSpace(LLVMTypeOf(function)),
                     word_of(o, line, " dso_local"), word_of(o, line, " comdat"),
                     word_of(o, line, " partition "), section ? section : "",
                     !prefix                      ? ""
                     : LLVMIsAGlobalValue(prefix) ? sp_li_global_name(&o->im, prefix)
                                                  : printed(o, prefix),
                     string_attribute(o, function, "target-cpu"), features_of(o, function));
}

static void add_symbol(outline *o, LLVMValueRef symbol, const char *kind, const char *text) {
    LLVMComdatRef comdat = LLVMIsAGlobalObject(symbol) ? LLVMGetComdat(symbol) : NULL;
    text = sp_format(&o->im.arena, "%s %d %s", kind,
                     comdat ? (int)LLVMGetComdatSelectionKind(comdat) : -1, text);
    add(o, (part){sp_li_global_name(&o->im, symbol), kind, text, symbol});
}

// The number that LLVM prints for a block changes with the values ahead of it.
static uint64_t hash_labels(outline *o, LLVMValueRef constant, uint64_t hash) {
    if (LLVMIsABlockAddress(constant)) {
        const char *name = sp_li_label_name(&o->im, constant);
        return sp_hash_mix(hash, sp_hash_bytes(name, strlen(name)));
    }
    for (int i = 0; !LLVMIsAGlobalValue(constant) && i < LLVMGetNumOperands(constant); i++)
        hash = hash_labels(o, LLVMGetOperand(constant, (unsigned)i), hash);
    return hash;
}

static const char *definition_text(outline *o, LLVMValueRef symbol, const char *line) {
    return sp_format(&o->im.arena, "%s %" PRIx64, hash_of_line(o, line),
                     hash_labels(o, LLVMGetOperand(symbol, 0), 0));
}

// LLVM prints variables, aliases and ifuncs in this order, each on a line that starts with `@`.
static void add_next_line(outline *o, LLVMValueRef symbol, const char *kind, const char **line) {
    while (**line && **line != '@')
        *line = sp_li_next_line(*line);
    add_symbol(o, symbol, kind, LLVMIsDeclaration(symbol) ? "" : definition_text(o, symbol, *line));
    *line = sp_li_next_line(*line);
}

static void add_symbols(outline *o) {
    LLVMModuleRef module = o->im.source;
    const char *line = sp_li_printed_module(&o->im);
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
        add_next_line(o, g, "variable", &line);
    for (LLVMValueRef g = LLVMGetFirstGlobalAlias(module); g; g = LLVMGetNextGlobalAlias(g))
        add_next_line(o, g, "alias", &line);
    for (LLVMValueRef g = LLVMGetFirstGlobalIFunc(module); g; g = LLVMGetNextGlobalIFunc(g))
        add_next_line(o, g, "ifunc", &line);
    const sp_defined_lines *next = o->im.printed_lines.at;
    for (LLVMValueRef g = LLVMGetFirstFunction(module); g; g = LLVMGetNextFunction(g))
        add_symbol(o, g, "function", LLVMIsDeclaration(g) ? "" : function_text(o, g, next++->text));
}

// The flags that are nodes hold profiles. Readers drop the version of absent debug information.
static void add_flags(outline *o) {
    size_t count, length;
    LLVMModuleFlagEntry *flags = LLVMCopyModuleFlagsMetadata(o->im.source, &count);
    for (unsigned i = 0; i < count; i++) {
        const char *key = LLVMModuleFlagEntriesGetKey(flags, i, &length);
        LLVMValueRef value = LLVMMetadataAsValue(LLVMGetModuleContext(o->im.source),
                                                 LLVMModuleFlagEntriesGetMetadata(flags, i));
        key = sp_format(&o->im.arena, "flag \"%.*s\"", (int)length, key);
        if ((LLVMIsAValueAsMetadata(value) || LLVMIsAMDString(value)) &&
            strcmp(key, "flag \"Debug Info Version\"") != 0)
            add(o, (part){.name = key, .text = printed(o, value)});
    }
    LLVMDisposeModuleFlagsMetadata(flags);
}

static void read_outline(outline *o, const sp_llvm *llvm) {
    static const char *const for_linker[] = {"!llvm.linker.options", "!llvm.dependent-libraries"};
    *o = (outline){.im = {.source = llvm->module, .f = &o->scratch}};
    o->im.module = sp_module_new(SP_DIALECT_LLVM, false, 64); // it only holds texts
    sp_li_name_unnamed_globals(&o->im);
    sp_li_index_definitions(&o->im);
    add_symbols(o);
    add_flags(o);
    size_t length;
    const char *assembly = LLVMGetModuleInlineAsm(llvm->module, &length);
    if (length)
        add(o, (part){.name = "assembly", .text = assembly});
    for (size_t i = 0; i < SP_COUNT_OF(for_linker); i++) {
        const char *line = sp_map_get(&o->im.definitions, for_linker[i], strlen(for_linker[i]));
        if (line && LLVMGetNamedMetadataNumOperands(llvm->module, for_linker[i] + 1))
            add(o, (part){.name = for_linker[i], .text = hash_of_line(o, line)});
    }
}

static void free_outline(outline *o) {
    LLVMDisposeMessage(o->im.printed);
    sp_module_free(o->im.module);
    sp_arena_free(&o->scratch.arena);
    sp_arena_free(&o->im.arena);
}

static const part *namesake(const outline *o, const part *of) {
    return sp_map_get(of->symbol ? &o->symbols : &o->others, of->name, strlen(of->name));
}

static bool is_defined(const part *p) {
    return p && (!p->symbol || (!LLVMIsDeclaration(p->symbol) &&
                                LLVMGetLinkage(p->symbol) != LLVMAvailableExternallyLinkage));
}

static bool has_section(LLVMValueRef symbol) {
    const char *section = LLVMIsAGlobalObject(symbol) ? LLVMGetSection(symbol) : NULL;
    return section && *section;
}

// Whether nothing can miss a symbol that its module no longer names.
static bool is_discardable(LLVMValueRef symbol) {
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    return sp_li_is_internal(symbol) || linkage == LLVMLinkOnceAnyLinkage ||
           linkage == LLVMLinkOnceODRLinkage;
}

// A symbol may be aligned more strictly, but not in a section, whose entries may form an array.
static const char *symbol_change(const part *before, const part *after) {
    if (LLVMGetLinkage(before->symbol) != LLVMGetLinkage(after->symbol))
        return "has another linkage";
    if (strcmp(before->text, after->text) != 0)
        return LLVMIsAFunction(before->symbol) ? "has another section, visibility, prefix or target"
               : LLVMIsAGlobalVariable(before->symbol) ? "has another initializer or definition"
                                                       : "has another target or definition";
    if (LLVMIsDeclaration(after->symbol))
        return NULL;
    if (LLVMGetUnnamedAddress(after->symbol) > LLVMGetUnnamedAddress(before->symbol))
        return "has become unnamed_addr";
    if (!LLVMIsAGlobalVariable(after->symbol) && !LLVMIsAFunction(after->symbol))
        return NULL;
    unsigned old = LLVMGetAlignment(before->symbol), new = LLVMGetAlignment(after->symbol);
    return new < old || (new > old && has_section(after->symbol)) ? "has another alignment" : NULL;
}

// Either may be NULL.
static const char *change(const part *before, const part *after) {
    const part *either = before ? before : after;
    if (!is_defined(before) && is_defined(after))
        return !before && either->symbol && sp_li_is_internal(either->symbol) &&
                       !has_section(either->symbol)
                   ? NULL
                   : "is new";
    if (is_defined(before) && !is_defined(after)) {
        bool excused = either->symbol && !after && is_discardable(either->symbol);
        bool has_own_check = either->symbol && LLVMIsAFunction(either->symbol) &&
                             (!after || LLVMIsDeclaration(after->symbol));
        return excused || has_own_check ? NULL : "is gone";
    }
    if (!before || !after)
        return NULL;
    if (!either->symbol)
        return strcmp(before->text, after->text) ? "has changed" : NULL;
    return LLVMIsDeclaration(before->symbol) == LLVMIsDeclaration(after->symbol)
               ? symbol_change(before, after)
               : NULL;
}

static void note(sp_arena *arena, sp_llvm_changes *changes, const part *p, const char *how) {
    if (!how)
        return;
    sp_llvm_change made = {p->symbol ? sp_strdup(arena, p->name) : NULL,
                           p->symbol ? sp_format(arena, "the %s @%s %s", p->kind, p->name, how)
                                     : sp_format(arena, "the module's %s %s", p->name, how)};
    SP_PUSH(arena, *changes, made);
}

// `opt` fills in a triple or a layout that its input leaves out.
static const char *setting_change(const char *before, const char *after) {
    return *before && strcmp(before, after) != 0 ? "has changed" : NULL;
}

sp_llvm_changes sp_llvm_module_changes(sp_arena *arena, const sp_llvm *before,
                                       const sp_llvm *after) {
    sp_llvm_changes changes = {0};
    outline old, new;
    read_outline(&old, before);
    read_outline(&new, after);
    for (uint32_t i = 0; i < old.parts.count; i++)
        note(arena, &changes, old.parts.at[i],
             change(old.parts.at[i], namesake(&new, old.parts.at[i])));
    for (uint32_t i = 0; i < new.parts.count; i++)
        if (!namesake(&old, new.parts.at[i]))
            note(arena, &changes, new.parts.at[i], change(NULL, new.parts.at[i]));
    note(arena, &changes, &(part){.name = "target triple"},
         setting_change(LLVMGetTarget(before->module), LLVMGetTarget(after->module)));
    note(arena, &changes, &(part){.name = "data layout"},
         setting_change(LLVMGetDataLayoutStr(before->module), LLVMGetDataLayoutStr(after->module)));
    free_outline(&old);
    free_outline(&new);
    return changes;
}

bool sp_llvm_may_drop(const sp_llvm *before, const sp_llvm *after, const char *function) {
    LLVMValueRef old = LLVMGetNamedFunction(before->module, function);
    LLVMValueRef new = LLVMGetNamedFunction(after->module, function);
    if (old && LLVMGetLinkage(old) == LLVMAvailableExternallyLinkage)
        return !new || LLVMIsDeclaration(new);
    return old && (new ? sp_li_is_internal(old) && sp_li_is_internal(new) &&
                             !LLVMGetFirstUse(old) && !LLVMGetFirstUse(new)
                       : is_discardable(old));
}
