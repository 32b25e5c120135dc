// A script only writes, but a callee may also write one way and read back another. So it can tell
// when after gives it two ways to bytes that were apart in before, and it can break a `noalias`
// that after adds.
#include "verify/concrete/sight.h"

enum { BYTES_TRIED = 16 };

// A way to some bytes: an operand, or with 0 the memory that is not private.
typedef struct way {
    uint32_t operand, flags;
    sp_object *left, *right;
    int64_t shift;      // from left offsets to right ones
    int64_t start, end; // on the right
    uint16_t param;
} way;

static bool find_way(const sp_view *view, uint32_t operand, way *found) {
    const sp_call *call = view->call[0];
    const sp_scalar *left = call->args[operand];
    const sp_scalar *right = view->call[1]->args[operand];
    if (call->op->args[operand]->type->kind != SP_TYPE_PTR ||
        !(left->flags & right->flags & SP_IS_POINTER) || !sp_points_inside(left, false) ||
        !sp_points_inside(right, false))
        return false;
    const sp_attrs *attrs = sp_arg_attrs(call->op, operand);
    int64_t offset = sp_offset_of(left);
    uint64_t extent = attrs->pointee_size ? attrs->pointee_size : sp_operand_extent(call, operand);
    int64_t start = extent == SP_FAR ? left->object->start : offset;
    int64_t end = extent < (uint64_t)(left->object->end - offset) ? offset + (int64_t)extent
                                                                  : left->object->end;
    int64_t shift = sp_offset_of(right) - offset;
    *found = (way){operand,      sp_operand_flags(view->machine[0], call, operand),
                   left->object, right->object,
                   shift,        start + shift,
                   end + shift,  left->param};
    return !(attrs->flags & SP_ATTR_BYVAL);
}

static bool can_write(const sp_view *view, const way *w) {
    return !(view->call[0]->op->flags & SP_TAIL && w->left->kind == SP_OBJECT_LOCAL) &&
           !(w->flags & SP_ATTR_NO_WRITE) && !w->left->read_only && !view->call[0]->op->tags &&
           sp_func_may_touch(view->machine[0], w->left, w->param, true);
}

// Finds a byte that the callee can write by one way, and that before lets it rely on by the other.
static bool find_shared_byte(const sp_view *view, const way *writer, const way *reader,
                             sp_mismatch *mismatch) {
    if (writer->right != reader->right || (reader->flags & SP_ATTR_NO_READ))
        return false;
    int64_t start = writer->start > reader->start ? writer->start : reader->start;
    int64_t end = writer->end < reader->end ? writer->end : reader->end;
    for (int64_t at = start; at < end && at < start + BYTES_TRIED; at++) {
        int64_t offset = at - reader->shift;
        sp_cell seen = sp_read_cell(view->machine[0], reader->left, offset, view->time[0]);
        sp_cell old =
            sp_read_cell(view->machine[0], writer->left, at - writer->shift, view->time[0]);
        if (!old.poison && !seen.poison && !seen.unknown && !(seen.flags & SP_IS_VAGUE) &&
            sp_callee_may_read(view, reader->left, reader->operand, reader->param, offset)) {
            *mismatch = (sp_mismatch){.found = true,
                                      .kind = SP_DIFFERENT_BYTE,
                                      .why = "whatever it has just written by another way",
                                      .object = {reader->left, reader->right},
                                      .offset = {offset, at},
                                      .time = {view->time[0], view->time[1]},
                                      .cell = {seen}};
            return true;
        }
    }
    return false;
}

static bool adds_noalias(const sp_view *view, uint32_t operand) {
    return sp_arg_attrs(view->call[1]->op, operand)->flags &
           ~sp_arg_attrs(view->call[0]->op, operand)->flags & SP_ATTR_NOALIAS;
}

static bool breaks_noalias(const sp_view *view, const way *writer, const way *other) {
    uint32_t promised = sp_arg_attrs(view->call[0]->op, writer->operand)->flags |
                        sp_arg_attrs(view->call[0]->op, other->operand)->flags;
    sp_mismatch unused;
    if ((promised & SP_ATTR_NOALIAS) || !view->remembers || sp_seeks_values(view->machine[1]) ||
        (!adds_noalias(view, writer->operand) && !adds_noalias(view, other->operand)) ||
        writer->right != other->right)
        return false;
    bool both_write =
        can_write(view, other) && writer->start < other->end && other->start < writer->end &&
        !sp_read_cell(view->machine[0], writer->left, writer->start - writer->shift, view->time[0])
             .poison;
    if (!both_write && !find_shared_byte(view, writer, other, &unused))
        return false;
    *view->mismatch = (sp_mismatch){
        .found = true,
        .kind = SP_AFTER_UNDEFINED,
        .why = "the callee may reach the bytes of a `noalias` argument through another"};
    return true;
}

// The way to a named way's bytes that needs no argument, if before has one to other bytes.
static bool find_unnamed_way(const sp_view *view, const way *named, way *found) {
    const sp_call *call = view->call[0];
    sp_object *right = named->right;
    sp_object *left = sp_is_made(right) ? right->partner : right;
    if (!left || left == named->left || (left != right && left->partner != right) ||
        left->uncertain)
        return false;
    const sp_object_state *state = &left->state[SP_BEFORE];
    bool reads = !left->is_private || (state->escaped_at && state->escaped_at < call->number);
    bool writes = !left->is_private || (state->writable_at && state->writable_at < call->number);
    int64_t shift = left == right ? 0 : left->partner_shift;
    *found = (way){0, 0, left, right, shift, left->start + shift, left->end + shift, left->owner};
    found->flags |= reads && view->follows ? 0 : SP_ATTR_NO_READ;
    found->flags |= writes && !(call->flags & SP_FN_NO_WRITE_OTHER) ? 0 : SP_ATTR_NO_WRITE;
    for (uint32_t i = 1; i < call->op->arg_count; i++)
        if (call->op->args[i]->type->kind == SP_TYPE_PTR && call->args[i]->object == left)
            return false; // that argument's attributes may forbid other ways
    return true;
}

static bool shows_write(const sp_view *view, const way *writer, const way *other) {
    if (!can_write(view, writer))
        return false;
    return other->left == writer->left ? breaks_noalias(view, writer, other)
                                       : find_shared_byte(view, writer, other, view->mismatch);
}

bool sp_ways_merge(const sp_view *view) {
    uint32_t count = view->call[0]->op->arg_count;
    for (uint32_t i = 1; i < count; i++) {
        way named;
        way other;
        if (!find_way(view, i, &named))
            continue;
        for (uint32_t j = 1; j < count; j++)
            if (j != i && find_way(view, j, &other) && shows_write(view, &named, &other))
                return true;
        if (find_unnamed_way(view, &named, &other) &&
            (shows_write(view, &named, &other) || shows_write(view, &other, &named)))
            return true;
    }
    return false;
}
