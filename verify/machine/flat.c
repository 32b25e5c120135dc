// Reads and writes that the layer does not settle are unknown functions of a state and an address.
// That only loses facts, so terms that are equal here are equal in any real memory.
#include "verify/machine/flat.h"

#include <string.h>

enum { NEAR_BITS = 40 };

sp_flat_span sp_flat_span_at(sp_terms *t, sp_term address, uint64_t size) {
    sp_term sum = address->kind == SP_T_ADD ? address->args[1] : address;
    int64_t start = sp_t_is_const(sum) ? (int64_t)sp_sign_extend(sum->value, NEAR_BITS) : 0;
    sp_term base = start ? sp_t_offset(t, address, -start) : address;
    return (sp_flat_span){base, start, start + (int64_t)size};
}

sp_flat sp_flat_of(sp_terms *t, bool big_endian, sp_term state) {
    return (sp_flat){t, big_endian, state, .whole = state};
}

sp_flat sp_flat_copy(const sp_flat *memory) {
    sp_flat copy = *memory;
    copy.pieces.capacity = copy.pieces.count;
    copy.pieces.at = sp_memdup(&memory->t->arena, memory->pieces.at,
                               memory->pieces.count * sizeof(sp_flat_piece));
    return copy;
}

sp_term sp_flat_whole(sp_flat *memory) {
    sp_terms *t = memory->t;
    if (memory->whole)
        return memory->whole;
    sp_term state = memory->under;
    for (uint32_t i = 0; i < memory->pieces.count; i++) {
        sp_flat_piece piece = memory->pieces.at[i];
        sp_term address = sp_t_offset(t, memory->base, piece.start);
        state = piece.value ? SP_T_CALL(t, "write", 64, state, address, piece.value)
                            : SP_T_CALL(t, "clear", 64, state, address,
                                        sp_t_const(t, 64, (uint64_t)(piece.end - piece.start)));
    }
    return memory->whole = state;
}

static sp_flat_piece slice(const sp_flat *memory, sp_flat_piece piece, int64_t start, int64_t end) {
    int64_t skipped = memory->big_endian ? piece.end - end : start - piece.start;
    sp_term value = piece.value ? sp_t_extract(memory->t, piece.value, 8 * (uint32_t)skipped,
                                               8 * (uint32_t)(end - start))
                                : NULL;
    return (sp_flat_piece){start, end, value && !sp_t_is_false(value) ? value : NULL};
}

// The first piece that ends after the offset.
static uint32_t first_past(const sp_flat *memory, int64_t offset) {
    uint32_t low = 0, high = memory->pieces.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (memory->pieces.at[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void append(sp_flat_piece *run, uint32_t *count, sp_flat_piece piece) {
    sp_flat_piece *last = *count ? &run[*count - 1] : NULL;
    if (last && !last->value && !piece.value && last->end == piece.start)
        last->end = piece.end;
    else
        run[(*count)++] = piece;
}

void sp_flat_write(sp_flat *memory, sp_flat_span span, sp_term value) {
    if (memory->base != span.base) {
        memory->under = sp_flat_whole(memory);
        memory->base = span.base;
        memory->pieces.count = 0;
    }
    // The pieces that it overlaps, and one more at each end, are made anew.
    sp_flat_piece run[5], *old = memory->pieces.at;
    uint32_t first = first_past(memory, span.start), last = first, count = 0;
    uint32_t total = memory->pieces.count;
    while (last < total && old[last].start < span.end)
        last++;
    if (first)
        append(run, &count, old[first - 1]);
    if (first < last && old[first].start < span.start)
        append(run, &count, slice(memory, old[first], old[first].start, span.start));
    append(run, &count,
           slice(memory, (sp_flat_piece){span.start, span.end, value}, span.start, span.end));
    if (first < last && old[last - 1].end > span.end)
        append(run, &count, slice(memory, old[last - 1], span.end, old[last - 1].end));
    if (last < total)
        append(run, &count, old[last++]);
    first -= first > 0;
    while (memory->pieces.count < total + 2)
        SP_PUSH(&memory->t->arena, memory->pieces, run[0]);
    sp_flat_piece *all = memory->pieces.at;
    memmove(all + first + count, all + last, (total - last) * sizeof *all);
    memcpy(all + first, run, count * sizeof *all);
    memory->pieces.count = first + count + total - last;
    memory->whole = NULL;
}

static sp_term read_state(sp_terms *t, sp_term state, sp_term base, int64_t start, int64_t end) {
    return SP_T_CALL(t, "read", 8 * (uint32_t)(end - start), state, sp_t_offset(t, base, start));
}

sp_term sp_flat_read(sp_flat *memory, sp_flat_span span) {
    sp_terms *t = memory->t;
    if (memory->base != span.base)
        return read_state(t, sp_flat_whole(memory), span.base, span.start, span.end);
    sp_term result = NULL;
    uint32_t next = first_past(memory, span.start);
    for (int64_t at = span.start, end; at < span.end; at = end) {
        const sp_flat_piece *piece = next < memory->pieces.count ? &memory->pieces.at[next] : NULL;
        bool inside = piece && piece->start <= at;
        end = !piece ? span.end : inside ? piece->end : piece->start;
        end = end < span.end ? end : span.end;
        sp_term part = inside ? slice(memory, *piece, at, end).value
                              : read_state(t, memory->under, span.base, at, end);
        part = part ? part : sp_t_const(t, 8 * (uint32_t)(end - at), 0);
        result = !result              ? part
                 : memory->big_endian ? sp_t_concat(t, result, part)
                                      : sp_t_concat(t, part, result);
        next += inside;
    }
    return result;
}
