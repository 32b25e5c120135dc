// What tags say of each byte of a struct's copy ('tbaa.struct' Metadata), and the locals of which
// they are evidently true.
//
// Tags are a promise about other accesses of the same bytes. A local is `closed` if its address is
// used for nothing but plain accesses at constant offsets, so that those are all there are. If no
// two of them disagree about a byte, their tags are true on every run, and need no permit.
#include <string.h>

#include "core/base/words.h"
#include "verify/semantics/semantics.h"

enum { MOST_PARTS = 512 };

layout sp_e_layout(context *c, const sp_tags *tags, uint64_t length) {
    layout parts = {0};
    size_t count = tags ? tags->field_count : 0;
    for (size_t i = 0; i < count; i++) {
        sp_tagged_field field = tags->fields[i];
        if (field.start >= length || !field.size)
            continue;
        field.size = field.size < length - field.start ? field.size : length - field.start;
        SP_PUSH(c->arena, parts, field);
    }
    // Fields may come in any order, and overlap.
    uint32_t fields = parts.count;
    for (uint64_t done = 0; count && done < length;) {
        sp_tagged_field next = {.start = length};
        for (uint32_t i = 0; i < fields; i++)
            if (parts.at[i].start + parts.at[i].size > done && parts.at[i].start < next.start)
                next = parts.at[i];
        if (next.start > done)
            SP_PUSH(c->arena, parts, (sp_tagged_field){.start = done, .size = next.start - done});
        done = next.start + next.size;
    }
    return parts;
}

static bool is_copy(const sp_value *op) {
    return op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE;
}

bool sp_e_layout_says_all(const sp_value *op) {
    return is_copy(op) && op->tags && op->tags->field_count && op->args[2]->op == SP_OP_CONST &&
           sp_starts_with(op->unmodelled, "!tbaa.struct ") && !strchr(op->unmodelled + 1, '!');
}

typedef struct local_part {
    uint64_t start, end;
    sp_tags tags;
    bool is_read, is_padding;
} local_part;

typedef struct local_uses {
    SP_VEC(local_part) parts;
    bool is_open;
} local_uses;

static bool disagree(const local_part *a, const local_part *b) {
    return a->start < b->end && b->start < a->end &&
           (sp_tags_exclude(&a->tags, &b->tags) || (a->is_padding && b->is_read) ||
            (b->is_padding && a->is_read));
}

static void add_part(context *c, local_uses *of, local_part part) {
    of->is_open |= of->parts.count == MOST_PARTS;
    for (uint32_t i = 0; !of->is_open && i < of->parts.count; i++)
        of->is_open = disagree(&of->parts.at[i], &part);
    if (!of->is_open)
        SP_PUSH(c->arena, of->parts, part);
}

// How many bytes the op plainly accesses through its operand. UINT64_MAX for any other use.
static uint64_t length_of(const sp_value *op, uint32_t operand) {
    if (op->ordering || op->flags & SP_VOLATILE || operand > (is_copy(op) ? 1 : 0))
        return UINT64_MAX;
    if (op->op == SP_OP_LOAD || op->op == SP_OP_STORE)
        return (op->op == SP_OP_LOAD ? op : op->args[1])->type->size;
    bool is_known = (is_copy(op) || op->op == SP_OP_FILL) && op->args[2]->op == SP_OP_CONST &&
                    op->args[2]->type->bits <= 64;
    return is_known ? (uint64_t)sp_const_bits(op->args[2]) : UINT64_MAX;
}

static void note_use(step *s, uint32_t operand) {
    context *c = s->c;
    const sp_value *op = s->op;
    uint64_t start = 0, length = length_of(op, operand);
    const sp_value *local = sp_e_constant_base(op->args[operand], &start);
    if (local->op != SP_OP_LOCAL || op->op == SP_OP_LIFE_START || op->op == SP_OP_LIFE_END ||
        (op->op == SP_OP_PTRADD && op->args[1]->op == SP_OP_CONST))
        return;
    void **slot = sp_map_slot(c->arena, &s->frame->local_uses, &local->id, sizeof local->id);
    local_uses *of = *slot ? *slot : (*slot = SP_NEW(c->arena, local_uses));
    of->is_open |= start > local->aux || length > local->aux - start;
    if (of->is_open)
        return;
    bool reads = operand || op->op == SP_OP_LOAD;
    layout parts = sp_e_layout(c, op->tags, length);
    add_part(c, of,
             (local_part){start, start + length, op->tags ? *op->tags : (sp_tags){0},
                          .is_read = reads && !parts.count});
    for (uint32_t i = 0; i < parts.count; i++) {
        const sp_tagged_field *it = &parts.at[i];
        add_part(c, of,
                 (local_part){start + it->start,
                              start + it->start + it->size,
                              {it->base, it->access, .offset = it->offset},
                              .is_read = reads && it->access,
                              .is_padding = !reads && !it->access});
    }
}

// Src's tags are assumed in any case. Where stores set types, verify/kernel/types.c has the rule.
void sp_e_note_local_uses(step *s) {
    const frame *f = s->frame;
    if (f->side == TGT && (f->has_types || f->scopes_used.count) && !s->c->rules->stores_set_types)
        for (uint32_t i = 0; i < s->op->arg_count; i++)
            note_use(s, i);
}

bool sp_e_is_closed(const step *s, uint32_t operand) {
    uint64_t start = 0;
    const sp_value *local = sp_e_constant_base(s->op->args[operand], &start);
    const local_uses *of = sp_map_get(&s->frame->local_uses, &local->id, sizeof local->id);
    return local->op == SP_OP_LOCAL && of && !of->is_open;
}
