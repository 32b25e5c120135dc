// Go's rewrite rules know more than its SSA says: what some functions of the runtime do, what
// read-only symbols hold, and which pointers cannot be nil or cannot meet. Each such fact is either
// stated here, or keeps a difference from counting as a fault.
#include "bridge/go/importer.h"

enum { LONGEST_COMPARED = 16, MOST_STEPS = 64 };

void sp_go_assume(importer *m, sp_value *truth) {
    EMIT(m, ASSUME, &sp_void_type, truth);
}

// Rules take a `bool` for 0 or 1.
void sp_go_know_truth(importer *m, sp_value *operand) {
    if (operand && operand->op != SP_OP_ZEXT && operand->op != SP_OP_CONST && m->rewrites &&
        m->which == SP_GO_BEFORE)
        sp_go_assume(m, sp_go_compare(m, SP_ULE, operand, sp_go_constant(m, operand->type, 1)));
}

// Whether the other side has the same op under this ID, whatever its operands.
static bool is_kept(const importer *m, const sp_go_value *value) {
    const sp_go_value *twin = sp_go_value_at(&m->pair->sides[!m->which], value->id);
    return twin && twin->live && sp_go_is(twin, value->op) && twin->aux_int == value->aux_int &&
           !strcmp(twin->aux, value->aux);
}

// A value whose block no path reaches any more has only gone with that.
static bool is_cut_off(const importer *m, const sp_go_value *value) {
    const sp_go_side *other = &m->pair->sides[!m->which];
    for (uint32_t i = 0; i < other->blocks.count; i++)
        if (other->blocks.at[i]->id == value->block->id)
            return false;
    return true;
}

void sp_go_note_unknown(importer *m, const sp_go_value *value) {
    if (m->rewrites && !m->blur && !is_kept(m, value) && !is_cut_off(m, value))
        m->blur =
            sp_format(m->arena, "what the compiler knows of %s", sp_go_value_text(m->arena, value));
}

static const sp_value *origin_of(const sp_value *address) {
    while (address->op == SP_OP_PTRADD || address->op == SP_OP_PTRTOINT ||
           address->op == SP_OP_INTTOPTR)
        address = address->args[0];
    return address;
}

static bool is_known_symbol(const importer *m, const sp_value *origin) {
    const char *name = origin->op == SP_OP_GLOBAL ? origin->global->name : NULL;
    return name && sp_map_get(&m->known_symbols, name, strlen(name));
}

sp_value *sp_go_known_symbol(importer *m, const char *name, int64_t size) {
    sp_value *address = sp_go_global(m, name, size, SP_GLOBAL_EXTERNAL);
    *sp_map_slot(m->arena, &m->known_symbols, name, strlen(name)) = address;
    return address;
}

sp_value *sp_go_known_word(importer *m, const sp_value *address) {
    bool has_offset = address->op == SP_OP_PTRADD && address->args[1]->op == SP_OP_CONST;
    const sp_value *base = has_offset ? address->args[0] : address;
    int64_t offset = has_offset ? (int64_t)sp_const_bits(address->args[1]) : 0;
    for (uint32_t i = 0; m->rewrites && base->op == SP_OP_GLOBAL && i < m->pair->words.count; i++) {
        sp_go_word word = m->pair->words.at[i];
        if (word.offset == offset && !strcmp(word.symbol, base->global->name))
            return sp_go_known_symbol(m, word.target, 0);
    }
    return NULL;
}

void sp_go_note_store(importer *m, const sp_value *stored) {
    for (uint32_t i = 0; stored->op == SP_OP_BUILD && i < stored->arg_count; i++)
        sp_go_note_store(m, stored->args[i]);
    m->stores_known |= is_known_symbol(m, origin_of(stored));
}

// The pass may first have forwarded the symbol's address from a store, or through a phi.
void sp_go_note_read(importer *m, const sp_go_value *value, const sp_value *address) {
    const sp_value *origin = origin_of(address);
    if (is_known_symbol(m, origin) || (origin->op == SP_OP_LOAD && m->stores_known) ||
        (origin->op == SP_OP_PHI && m->known_symbols.count))
        sp_go_note_unknown(m, value);
}

static bool drops_wide_write(const importer *m) {
    EACH_LIVE(value, &m->pair->sides[SP_GO_BEFORE]) {
        if ((sp_go_is(value, "Zero") || sp_go_is(value, "Move")) && !is_kept(m, value))
            return true;
    }
    return false;
}

// Rules take the store of a struct to cover all of it, and then drop what wrote there earlier.
void sp_go_spoil_padding(importer *m, sp_value *address, sp_go_shape shape) {
    int64_t end = 0;
    for (uint32_t i = 0; m->rewrites && m->which == SP_GO_BEFORE && i <= shape.leaves.count; i++) {
        const sp_go_shape *leaf = i < shape.leaves.count ? &shape.leaves.at[i] : NULL;
        int64_t gap = (leaf ? leaf->offset : shape.size) - end;
        if (gap > 0 && drops_wide_write(m))
            EMIT(m, STORE, &sp_void_type, sp_go_offset(m, address, end),
                 sp_go_emit(m, SP_OP_UNDEF, sp_go_bytes_type(m, gap), 0, NULL));
        if (leaf)
            end = leaf->offset + (int64_t)sp_go_shape_type(m, *leaf)->size;
    }
}

static const sp_go_value *first_of(const sp_go_value *value) {
    return value->args.count ? value->args.at[0] : NULL;
}

static const sp_go_value *base_of(const sp_go_value *pointer) {
    for (int steps = 0; pointer && steps < MOST_STEPS; steps++, pointer = first_of(pointer))
        if (!sp_go_is(pointer, "OffPtr") && !sp_go_is(pointer, "Copy") &&
            !sp_go_is(pointer, "NilCheck"))
            break;
    return pointer;
}

static bool is_allocation(const sp_go_value *call) {
    return call && (!strcmp(call->aux, "gruntime.newobject") ||
                    !strncmp(call->aux, "gruntime.mallocgc", strlen("gruntime.mallocgc")));
}

bool sp_go_is_never_nil(const sp_go_value *pointer) {
    for (int steps = 0; pointer && steps < MOST_STEPS; steps++, pointer = first_of(pointer)) {
        if (sp_go_is(pointer, "GetG") || sp_go_is(pointer, "Addr") ||
            (sp_go_is(pointer, "Arg") && pointer->var && !strcmp(pointer->var->name, ".dict")))
            return true;
        if (!sp_go_is(pointer, "Copy") && !sp_go_is(pointer, "Convert"))
            break;
    }
    const sp_go_value *base = base_of(pointer);
    return base && sp_go_is(base, "SelectN") && !base->aux_int && is_allocation(first_of(base));
}

// The size of a new object shows only in the type of the pointer that selects it.
static int64_t allocated_size(const importer *m, const sp_go_value *call) {
    const sp_go_value *old = sp_go_value_at(&m->pair->sides[SP_GO_BEFORE], call->id);
    for (uint32_t i = 0; is_allocation(old) && i < old->block->values.count; i++) {
        const sp_go_value *user = old->block->values.at[i];
        if (sp_go_is(user, "SelectN") && first_of(user) == old && !user->is_tuple &&
            user->shapes.at[0].kind == 'p')
            return user->shapes.at[0].size;
    }
    return 0;
}

void sp_go_know_not_nil(importer *m, sp_value *pointer) {
    if (m->rewrites && m->which == SP_GO_BEFORE && pointer && pointer->type == m->pointer)
        sp_go_assume(m, sp_go_compare(m, SP_NE, pointer, sp_go_constant(m, m->pointer, 0)));
}

// A slice that has grown has the length that was asked for.
static sp_value *grown_slice(importer *m, sp_value *result) {
    if (sp_go_leaf_count(result) != 3 || result->arg_count < 3 || result->args[2]->type != m->word)
        return result;
    sp_value *leaves[] = {sp_go_leaf(m, result, 0), result->args[2], sp_go_leaf(m, result, 2)};
    return sp_go_join_leaves(m, leaves, SP_COUNT_OF(leaves));
}

// A new object is zero already, so to clear it again changes nothing but what the checker knows.
sp_value *sp_go_known_result(importer *m, const sp_go_value *call, sp_value *result) {
    if (m->rewrites && !strncmp(call->aux, "gruntime.growslice", strlen("gruntime.growslice")) &&
        sp_go_operand_count(call) >= 5)
        return grown_slice(m, result);
    if (is_allocation(call))
        sp_go_know_not_nil(m, result);
    bool clears = is_allocation(call) && strcmp(call->aux, "gruntime.mallocgc") != 0;
    int64_t size =
        m->rewrites && clears && result->type == m->pointer ? allocated_size(m, call) : 0;
    if (size)
        EMIT(m, FILL, &sp_void_type, result, sp_go_constant(m, sp_go_bytes_type(m, 1), 0),
             sp_go_constant(m, m->word, size));
    return result;
}

static sp_value *compare_bytes(importer *m, const sp_go_value *call) {
    sp_value *size = sp_go_operand(m, call, 2, m->word);
    if (sp_go_operand(m, call, 0, m->pointer) == sp_go_operand(m, call, 1, m->pointer))
        return sp_go_constant(m, sp_go_bytes_type(m, 1), 1);
    if (size->op != SP_OP_CONST || sp_const_bits(size) > LONGEST_COMPARED)
        return NULL;
    const sp_type *byte = sp_go_bytes_type(m, 1),
                  *type = sp_go_bytes_type(m, (int64_t)sp_const_bits(size));
    if (!sp_const_bits(size))
        return sp_go_constant(m, byte, 1);
    sp_value *left = EMIT(m, LOAD, type, sp_go_operand(m, call, 0, m->pointer));
    sp_value *right = EMIT(m, LOAD, type, sp_go_operand(m, call, 1, m->pointer));
    return EMIT(m, ZEXT, byte, sp_go_compare(m, SP_EQ, left, right));
}

sp_value *sp_go_replaced_call(importer *m, const sp_go_value *call) {
    if (!m->rewrites || m->which != SP_GO_BEFORE || is_kept(m, call) || is_cut_off(m, call))
        return NULL;
    uint32_t count = sp_go_operand_count(call);
    if (count == 3 && !strcmp(call->aux, "gruntime.memequal"))
        return compare_bytes(m, call);
    bool moves = count == 3 && !strcmp(call->aux, "gruntime.memmove");
    if (!moves && (count != 2 || strcmp(call->aux, "gruntime.memclrNoHeapPointers") != 0))
        return NULL;
    sp_value *args[] = {sp_go_operand(m, call, 0, m->pointer),
                        moves ? sp_go_operand(m, call, 1, m->pointer)
                              : sp_go_constant(m, sp_go_bytes_type(m, 1), 0),
                        sp_go_operand(m, call, count - 1, m->word)};
    if (moves)
        sp_go_note_read(m, call, args[1]);
    return sp_go_emit(m, moves ? SP_OP_MEMMOVE : SP_OP_FILL, &sp_void_type, 3, args);
}

static char mark_of(const sp_go_value *pointer) {
    return pointer && !pointer->is_tuple && pointer->shapes.at[0].kind == 'p' &&
                   pointer->shapes.at[0].mark != 'N'
               ? pointer->shapes.at[0].mark
               : '\0';
}

static int64_t offset_of(const sp_go_value *pointer) {
    uint64_t sum = 0;
    for (const sp_go_value *base = base_of(pointer); pointer != base; pointer = first_of(pointer))
        sum += sp_go_is(pointer, "OffPtr") ? (uint64_t)pointer->aux_int : 0;
    return (int64_t)sum;
}

// Through `unsafe`, one place may have both kinds of type. To promise otherwise would make before
// undefined there, and any rewrite of it right.
static bool is_punned(const importer *m, const sp_go_value *pointer) {
    const sp_go_value *base = base_of(pointer);
    EACH_LIVE(other, &m->pair->sides[SP_GO_BEFORE]) {
        if (!mark_of(other) || mark_of(other) == mark_of(pointer) || base_of(other) != base)
            continue;
        sp_i128 distance = (sp_i128)offset_of(other) - offset_of(pointer);
        if (distance < pointer->shapes.at[0].size && -distance < other->shapes.at[0].size)
            return true;
    }
    return false;
}

// Both sides read what after has stored, so a store that the pass has kept needs its tag there too.
static const sp_go_value *typed_pointer(const importer *m, const sp_go_value *access) {
    const sp_go_value *old = sp_go_value_at(&m->pair->sides[SP_GO_BEFORE], access->id);
    bool is_kept = old && sp_go_is(old, "Store") && sp_go_is(access, "Store") &&
                   old->args.at[0]->id == access->args.at[0]->id;
    return m->which == SP_GO_BEFORE ? access->args.at[0] : is_kept ? old->args.at[0] : NULL;
}

void sp_go_tag_access(importer *m, sp_value *access, const sp_go_value *value) {
    const sp_go_value *pointer = typed_pointer(m, value);
    char mark = mark_of(pointer);
    if (!m->rewrites || (mark != 'P' && mark != 'S'))
        return;
    m->has_kinds[mark == 'P'] = true;
    if (!m->with_types || is_punned(m, pointer))
        return;
    static const sp_alias_type root = {.name = "Go"};
    static const sp_alias_member in_root = {&root, 0};
    static const sp_alias_type kinds[] = {{"no pointers", 1, .members = &in_root},
                                          {"a pointer", 1, .members = &in_root}};
    static const sp_tags tags[] = {{.base = &kinds[0], .access = &kinds[0]},
                                   {.base = &kinds[1], .access = &kinds[1]}};
    access->tags = &tags[mark == 'P'];
}
