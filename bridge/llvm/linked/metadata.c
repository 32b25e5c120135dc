// Imports the metadata on instructions: alias tags, and promises about loaded values.
#include "bridge/llvm/linked/import.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef enum {
    UNMODELLED,
    IGNORED,
    TYPE_TAG,
    FIELD_TAGS,
    SCOPES,
    NOALIAS,
    NONTEMPORAL,
    // The rest are about the result of a load or a call.
    RANGE,
    NONNULL,
    NOUNDEF,
    ALIGN,
    DEREFERENCEABLE,
    OR_NULL,
} treatment;

typedef struct {
    const char *name;
    treatment how;
} rule;

static const rule rules[] = {
    {"tbaa", TYPE_TAG},
    {"tbaa.struct", FIELD_TAGS},
    {"alias.scope", SCOPES},
    {"noalias", NOALIAS},
    {"nontemporal", NONTEMPORAL},
    {"range", RANGE},
    {"nonnull", NONNULL},
    {"noundef", NOUNDEF},
    {"align", ALIGN},
    {"dereferenceable", DEREFERENCEABLE},
    {"dereferenceable_or_null", OR_NULL},

    {"DIAssignID", IGNORED},
    {"PGOFuncName", IGNORED},
    {"alloc_token", IGNORED},
    {"annotation", IGNORED},
    {"callsite", IGNORED},
    {"dbg", IGNORED}, // read as the position
    {"guid", IGNORED},
    {"heapallocsite", IGNORED},
    {"irr_loop", IGNORED},
    {"llvm.loop", IGNORED}, // read by sp_li_add_loop_promises
    {"make.implicit", IGNORED},
    {"memprof", IGNORED},
    {"nosanitize", IGNORED},
    {"pcsections", IGNORED},
    {"prof", IGNORED},
    {"section_prefix", IGNORED},
    {"srcloc", IGNORED},
    {"unpredictable", IGNORED},

    // These are listed only because the C API cannot give the name of a kind.
    {"callees", UNMODELLED},
    {"captures", UNMODELLED},
    {"fpmath", UNMODELLED},
    {"invariant.group", UNMODELLED},
    {"invariant.load", UNMODELLED},
    {"llvm.access.group", UNMODELLED},
    {"llvm.mem.parallel_loop_access", UNMODELLED},
    {"mmra", UNMODELLED},
    {"noalias.addrspace", UNMODELLED},
    {"nofree", UNMODELLED},
};

// The name of a kind that only this module knows stands in the printed instruction or `define`,
// where the kinds come last and in order.
static const rule *unknown_rule(sp_importer *im, LLVMValueRef holder, size_t from_end) {
    const char *text = sp_li_take_message(im, LLVMPrintValueToString(holder));
    const char *at = LLVMIsAFunction(holder) ? strstr(text, " {\n") : text + strlen(text);
    for (size_t seen = 0; at > text && seen <= from_end;)
        seen += !strncmp(--at, " !", 2) && !isdigit((unsigned char)at[2]);
    rule *made = SP_NEW(&im->arena, rule);
    made->name = sp_li_text(im, at + 2, strcspn(at + 2, " "));
    return made;
}

static const rule *rule_for(sp_importer *im, unsigned kind, LLVMValueRef instruction,
                            size_t from_end) {
    for (size_t i = im->metadata_rules.count ? SP_COUNT_OF(rules) : 0; i < SP_COUNT_OF(rules);
         i++) {
        unsigned id =
            LLVMGetMDKindIDInContext(im->context, rules[i].name, (unsigned)strlen(rules[i].name));
        *sp_map_slot(&im->arena, &im->metadata_rules, &id, sizeof id) = (void *)&rules[i];
    }
    void **slot = sp_map_slot(&im->arena, &im->metadata_rules, &kind, sizeof kind);
    if (!*slot)
        *slot = (void *)unknown_rule(im, instruction, from_end);
    return *slot;
}

typedef struct {
    LLVMValueRef *at; // an operand may be NULL
    uint32_t count;
} operands;

static operands operands_of(sp_importer *im, LLVMValueRef node) {
    operands list = {.count = node && LLVMIsAMDNode(node) ? LLVMGetMDNodeNumOperands(node) : 0};
    list.at = SP_NEW_ARRAY(&im->f->arena, LLVMValueRef, list.count);
    if (list.count)
        LLVMGetMDNodeOperands(node, list.at);
    return list;
}

static const char *string_of(sp_importer *im, LLVMValueRef value) {
    unsigned length;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return text ? sp_li_text(im, text, length) : NULL;
}

// Distinct nodes, such as access groups, can spell the same. Each but the function's first gets a
// number.
static const char *tell_apart(sp_importer *im, const char *text) {
    void **slot = sp_map_slot(&im->f->arena, &im->f->spelt_nodes, text, strlen(text));
    uint32_t *count = *slot = *slot ? *slot : SP_NEW(&im->f->arena, uint32_t);
    return ++*count > 1 ? sp_li_format(im, "%s#%u", text, *count) : text;
}

static const char *text_within(sp_importer *im, LLVMValueRef metadata, uint32_t depth) {
    enum { MAX_DEPTH = 200, MAX_LENGTH = 60 };
    if (!metadata || LLVMIsAConstant(metadata))
        return metadata ? sp_li_take_message(im, LLVMPrintValueToString(metadata)) : "null";
    const char *text = sp_li_get(&im->f->metadata_texts, metadata);
    text = text ? text : string_of(im, metadata);
    if (text)
        return text;
    if (depth > MAX_DEPTH || !LLVMIsAMDNode(metadata))
        sp_li_unsupported(im, "metadata that names a value or is nested too deeply");
    sp_li_put(&im->f->arena, &im->f->metadata_texts, metadata, "itself");
    operands list = operands_of(im, metadata);
    text = "";
    for (uint32_t i = 0; i < list.count; i++) {
        text =
            sp_li_format(im, "%s%s%s", text, i ? ", " : "", text_within(im, list.at[i], depth + 1));
        if (strlen(text) > MAX_LENGTH)
            text = sp_li_format(im, "#%016" PRIx64, sp_hash_bytes(text, strlen(text)));
    }
    text = tell_apart(im, sp_li_format(im, "{%s}", text));
    sp_li_put(&im->f->arena, &im->f->metadata_texts, metadata, text);
    return text;
}

// By content, so that it is the same in two modules.
const char *sp_li_metadata_text(sp_importer *im, LLVMValueRef metadata) {
    return text_within(im, metadata, 0);
}

static bool is_number(LLVMValueRef value) {
    return value && LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

// LLVM tells types apart by their nodes, of which several can spell the same. Between modules only
// the spelling counts, so each but the first gets a longer name.
static void name_apart(sp_importer *im, sp_alias_type *type) {
    const void *members =
        sp_li_share(im, type->members, type->member_count * sizeof *type->members);
    const char *given = type->name;
    for (;;) {
        const void *shape[] = {sp_li_format(im, "%s", type->name), members};
        void **slot = sp_map_slot(&im->arena, &im->alias_shapes, (const void *)shape, sizeof shape);
        if (!*slot) {
            *slot = type;
            return;
        }
        type->name = sp_li_format(im, "%s#%u", given, ++im->renamed_alias_types);
    }
}

// A node is !{name, type, offset, type, offset, ...}, and a scalar may leave out its offset. Gives
// NULL for any other shape, such as that of the newer format with sizes.
static const sp_alias_type *alias_type(sp_importer *im, LLVMValueRef node, uint32_t depth) {
    enum { MAX_DEPTH = 200 };
    const sp_alias_type *known = sp_li_get(&im->alias_types, node);
    if (known || !node || !LLVMIsAMDNode(node) || depth > MAX_DEPTH)
        return known;
    operands list = operands_of(im, node);
    const char *name = list.count ? string_of(im, list.at[0]) : NULL;
    if (!name && list.count > 1)
        return NULL;
    sp_alias_type *type = SP_NEW(&im->module->arena, sp_alias_type);
    sp_alias_member *members = SP_NEW_ARRAY(&im->module->arena, sp_alias_member, list.count / 2);
    *type = (sp_alias_type){name ? name : "", list.count / 2, .members = members};
    for (uint32_t i = 1; i < list.count; i += 2) {
        members[i / 2].type = alias_type(im, list.at[i], depth + 1);
        if (!members[i / 2].type || (i + 1 < list.count && !is_number(list.at[i + 1])))
            return NULL;
        members[i / 2].offset = i + 1 < list.count ? LLVMConstIntGetZExtValue(list.at[i + 1]) : 0;
    }
    name_apart(im, type);
    sp_li_put(&im->arena, &im->alias_types, node, type);
    return type;
}

// A tag is !{base, access, offset}. A fourth operand of 1 says that the memory never changes.
static bool read_type_tag(sp_importer *im, LLVMValueRef node, sp_tags *tags) {
    operands list = operands_of(im, node);
    if (list.count < 3 || list.count > 4 || !is_number(list.at[2]))
        return false;
    const sp_alias_type *base = alias_type(im, list.at[0], 0);
    const sp_alias_type *access = alias_type(im, list.at[1], 0);
    if (!base || !access)
        return false;
    tags->base = base;
    tags->access = access;
    tags->offset = LLVMConstIntGetZExtValue(list.at[2]);
    return list.count == 3 || (list.at[3] && LLVMIsNull(list.at[3]));
}

// The node is !{start, size, tag, start, size, tag, ...}.
static void read_field_tags(sp_importer *im, LLVMValueRef node, sp_tags *tags) {
    operands list = operands_of(im, node);
    size_t count = list.count / 3;
    sp_tagged_field *fields = SP_NEW_ARRAY(&im->f->arena, sp_tagged_field, count);
    for (size_t i = 0; i < count; i++) {
        const LLVMValueRef *at = list.at + 3 * i;
        sp_tags tag = {0};
        if (!is_number(at[0]) || !is_number(at[1]) || !read_type_tag(im, at[2], &tag) ||
            (LLVMConstIntGetZExtValue(at[0]) | LLVMConstIntGetZExtValue(at[1])) > UINT32_MAX)
            return;
        fields[i] =
            (sp_tagged_field){LLVMConstIntGetZExtValue(at[0]), LLVMConstIntGetZExtValue(at[1]),
                              tag.base, tag.access, tag.offset};
    }
    tags->fields = sp_li_share(im, fields, count * sizeof *fields);
    tags->field_count = count;
}

static bool is_versioning_domain(sp_importer *im, LLVMValueRef domain) {
    operands list = operands_of(im, domain);
    return list.count == 2 && sp_text_equal(string_of(im, list.at[1]), "LVerDomain");
}

// Scopes and domains are numbered in the order in which their function first names them.
static uint32_t scope_number(sp_importer *im, LLVMValueRef node) {
    uint32_t *number = sp_li_get(&im->f->scope_ids, node);
    if (!number) {
        number = SP_NEW(&im->f->arena, uint32_t);
        *number = im->f->scope_ids.count;
        sp_li_put(&im->f->arena, &im->f->scope_ids, node, number);
    }
    return *number;
}

static const sp_scope *read_scopes(sp_importer *im, LLVMValueRef node, uint32_t *count) {
    operands list = operands_of(im, node);
    sp_scope *scopes = SP_NEW_ARRAY(&im->f->arena, sp_scope, list.count);
    for (uint32_t i = 0; i < list.count; i++) {
        operands scope = operands_of(im, list.at[i]);
        if (scope.count < 2)
            sp_li_unsupported(im, "an alias scope without a domain");
        scopes[i].domain = scope_number(im, scope.at[1]) |
                           (is_versioning_domain(im, scope.at[1]) ? SP_VERSIONED_DOMAIN : 0);
        scopes[i].id = scope_number(im, list.at[i]);
    }
    *count = list.count;
    return sp_li_share(im, scopes, list.count * sizeof *scopes);
}

const sp_tags *sp_li_declared_scopes(sp_importer *im, LLVMValueRef list) {
    sp_tags tags = {0};
    tags.scopes = read_scopes(im, list, &tags.scope_count);
    return sp_li_share(im, &tags, sizeof tags);
}

static bool read_ranges(sp_importer *im, LLVMValueRef node, sp_attrs *attrs) {
    operands list = operands_of(im, node);
    sp_value_range *ranges = SP_NEW_ARRAY(&im->f->arena, sp_value_range, list.count / 2);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t bits = LLVMGetIntTypeWidth(LLVMTypeOf(list.at[i]));
        if (bits > SP_WORD_BITS)
            return false;
        const uint64_t *words = sp_li_words(im, list.at[i]);
        sp_u128 bound = (bits > 64 ? (sp_u128)words[1] << 64 : 0) | words[0];
        *(i % 2 ? &ranges[i / 2].high : &ranges[i / 2].low) = bound;
    }
    sp_li_narrow(im, attrs, ranges, list.count / 2);
    return true;
}

static bool read_promise(sp_importer *im, treatment how, LLVMValueRef node, sp_attrs *attrs) {
    if (how == RANGE)
        return read_ranges(im, node, attrs);
    if (how != ALIGN)
        attrs->flags |= how == NONNULL ? SP_ATTR_NONNULL : SP_ATTR_NOUNDEF;
    if (how == NONNULL || how == NOUNDEF)
        return true;
    operands list = operands_of(im, node);
    if (list.count != 1 || !is_number(list.at[0]))
        return false;
    uint64_t number = LLVMConstIntGetZExtValue(list.at[0]);
    if (how == ALIGN)
        attrs->align = number;
    else
        *(how == OR_NULL ? &attrs->dereferenceable_or_null : &attrs->dereferenceable) = number;
    return true;
}

static bool only_steers_loop_passes(const char *property) {
    static const char *const stems[] = {"irce.",
                                        "llvm.licm.",
                                        "llvm.loop.disable_nonforced",
                                        "llvm.loop.distribute.",
                                        "llvm.loop.estimated_trip_count",
                                        "llvm.loop.interleave.",
                                        "llvm.loop.isdistributed",
                                        "llvm.loop.isvectorized",
                                        "llvm.loop.licm_versioning.",
                                        "llvm.loop.peeled.",
                                        "llvm.loop.pipeline.",
                                        "llvm.loop.unroll.",
                                        "llvm.loop.unroll_and_jam.",
                                        "llvm.loop.unswitch.",
                                        "llvm.loop.vectorize.",
                                        "loop_constrainer."};
    for (size_t i = 0; i < SP_COUNT_OF(stems); i++)
        if (sp_starts_with(property, stems[i]))
            return true;
    return false;
}

// A property without a name is a debug location.
void sp_li_add_loop_promises(sp_importer *im, LLVMValueRef terminator, sp_value *op) {
    static const char kind_name[] = "llvm.loop";
    unsigned kind = LLVMGetMDKindIDInContext(im->context, kind_name, sizeof kind_name - 1);
    LLVMValueRef loop = LLVMGetMetadata(terminator, kind);
    operands list = operands_of(im, loop);
    for (uint32_t i = 1; i < list.count; i++) {
        operands property = operands_of(im, list.at[i]);
        const char *name = property.count ? string_of(im, property.at[0]) : NULL;
        if (!name || only_steers_loop_passes(name))
            continue;
        if (strcmp(name, "llvm.loop.mustprogress") != 0)
            sp_li_append(im, &op->text, sp_li_metadata_text(im, list.at[i]));
        else if (!(im->f->func->effects.flags & SP_FN_MUSTPROGRESS))
            sp_li_append(im, &op->text, name);
    }
    // `!llvm.mem.parallel_loop_access` names the loop itself.
    if (loop)
        sp_li_append(im, &op->text, sp_li_get(&im->f->metadata_texts, loop));
}

// Gives false for what is not modelled.
static bool read_entry(sp_importer *im, treatment how, LLVMValueRef node, sp_value *op,
                       sp_tags *tags, sp_attrs *attrs) {
    switch (how) {
    case UNMODELLED:
        return false;
    case IGNORED:
        return true;
    case TYPE_TAG:
        return read_type_tag(im, node, tags);
    case FIELD_TAGS:
        if (op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE)
            read_field_tags(im, node, tags);
        return false;
    case SCOPES:
        tags->scopes = read_scopes(im, node, &tags->scope_count);
        return true;
    case NOALIAS:
        tags->noalias = read_scopes(im, node, &tags->noalias_count);
        return true;
    case NONTEMPORAL:
        op->flags |= sp_ops[op->op].flags & SP_NONTEMPORAL;
        return true;
    default:
        return (op->op == SP_OP_LOAD || op->op == SP_OP_CALL) && read_promise(im, how, node, attrs);
    }
}

typedef struct {
    unsigned kind;
    LLVMValueRef node;
} entry;

static entry *entries_of(sp_importer *im, LLVMValueRef holder, size_t *count) {
    LLVMValueMetadataEntry *all =
        LLVMIsAFunction(holder) ? LLVMGlobalCopyAllMetadata(holder, count)
                                : LLVMInstructionGetAllMetadataOtherThanDebugLoc(holder, count);
    entry *entries = SP_NEW_ARRAY(&im->f->arena, entry, *count);
    for (unsigned i = 0; i < *count; i++)
        entries[i] =
            (entry){LLVMValueMetadataEntriesGetKind(all, i),
                    LLVMMetadataAsValue(im->context, LLVMValueMetadataEntriesGetMetadata(all, i))};
    LLVMDisposeValueMetadataEntries(all);
    return entries;
}

static bool takes_tags(sp_op op) {
    return op == SP_OP_LOAD || op == SP_OP_STORE || op == SP_OP_MASKED_LOAD ||
           op == SP_OP_MASKED_STORE || op == SP_OP_FILL || op == SP_OP_MEMCPY ||
           op == SP_OP_MEMMOVE || op == SP_OP_RMW || op == SP_OP_CMPXCHG || op == SP_OP_CALL ||
           op == SP_OP_FENCE;
}

const char *sp_li_add_metadata(sp_importer *im, LLVMValueRef instruction, sp_value *op) {
    if (!LLVMHasMetadata(instruction))
        return NULL;
    size_t count;
    const entry *entries = entries_of(im, instruction, &count);
    sp_tags tags = {0};
    sp_attrs attrs = *sp_result_attrs(op);
    const char *unmodelled = NULL;
    for (size_t i = 0; i < count; i++) {
        const rule *found = rule_for(im, entries[i].kind, instruction, count - 1 - i);
        if (read_entry(im, found->how, entries[i].node, op, &tags, &attrs))
            continue;
        const char *text =
            sp_li_format(im, "!%s %s", found->name, sp_li_metadata_text(im, entries[i].node));
        sp_li_append(im, &unmodelled, text);
        // These give poison, and so bind only the value that they are on.
        if (found->how == RANGE || !strcmp(found->name, "nofpclass"))
            sp_li_append(im, &attrs.unmodelled, text);
    }
    // Tags say nothing about an op that accesses no memory.
    if (takes_tags(op->op) &&
        (tags.access || tags.field_count || tags.scope_count || tags.noalias_count))
        op->tags = sp_li_share(im, &tags, sizeof tags);
    op->attrs = sp_li_keep_attrs(im, &attrs, 1);
    return unmodelled;
}

const char *sp_li_function_metadata(sp_importer *im) {
    size_t count;
    const entry *entries = entries_of(im, im->f->source, &count);
    const char *text = NULL;
    for (size_t i = 0; i < count; i++) {
        const rule *found = rule_for(im, entries[i].kind, im->f->source, count - 1 - i);
        if (found->how != IGNORED)
            sp_li_append(im, &text,
                         sp_li_format(im, "a change to the function's !%s %s", found->name,
                                      sp_li_metadata_text(im, entries[i].node)));
    }
    return text;
}
