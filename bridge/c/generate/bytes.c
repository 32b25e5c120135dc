// Statements that treat a place as bytes. Where those are not dense, they may only be cleared, or
// copied from the same offset of the same type, and are never read.
#include "bridge/c/generate/writer.h"

enum { MOST_LETTERS = 32 };

typedef struct window {
    place in;
    uint32_t offset, size;
} window;

static bool has_any_bits(const sp_c_type *type) {
    return !(type->traits & SP_C_HAS_BAD_BITS);
}

static const char *filler(writer *w, const sp_c_type *type) {
    return has_any_bits(type) && chance(w, 45) ? ONE_OF("1", "0xff", "0x5a", "0x80", "x") : "0";
}

static const char *copier(writer *w, place to, place from) {
    return sp_cg_are_apart(to, from) && chance(w, 80) ? "__builtin_memcpy" : "__builtin_memmove";
}

void sp_cg_copy_bytes(writer *w, place to, place from) {
    const char *function = copier(w, to, from), *address = sp_cg_address(w, to);
    const char *source = sp_cg_address(w, from);
    LINE("%s(%s, %s, %s);", function, address, source, sp_cg_size(w, to.spot->type));
}

bool sp_cg_write_letters(writer *w, place to) {
    const sp_c_type *type = to.spot->type;
    if (type->kind != SP_C_ARRAY || type->element->kind != SP_C_INTEGER ||
        type->element->size > 1 || type->size > MOST_LETTERS)
        return false;
    const char *address = sp_cg_address(w, to);
    LINE("__builtin_memcpy(%s, %s, %u);", address,
         sp_cg_letters(w, type->size - (sp_c_is_string(type) || chance(w, 50))), type->size);
    return true;
}

void sp_cg_write_all_bytes(writer *w, place to) {
    const sp_c_type *type = to.spot->type;
    place from = sp_cg_twin(w, to, false);
    if (from.spot->has_bytes && chance(w, 40)) {
        sp_cg_copy_bytes(w, to, from);
    } else if (chance(w, 40) || !sp_cg_write_letters(w, to)) {
        const char *address = sp_cg_address(w, to);
        LINE("__builtin_memset(%s, %s, %s);", address, filler(w, type), sp_cg_size(w, type));
    }
}

static bool has_windows(const sp_c_spot *spot) {
    return spot->has_bytes && spot->type->size > 1;
}

static bool has_dense_windows(const sp_c_spot *spot) {
    return has_windows(spot) && sp_cg_is_dense(spot);
}

// Of at most `most` bytes, and mostly at the focus.
static window window_in(writer *w, place in, uint32_t most) {
    uint32_t whole = in.spot->type->size,
             size = chance(w, 50) ? 1U << below(w, 5) : 1 + below(w, whole);
    size = size < most ? size : most;
    size = size < whole ? size : whole;
    uint32_t offset = (w->focus - in.spot->offset) / 8 % whole, back = below(w, size + 1);
    offset = chance(w, 25) ? 0 : offset > back ? offset - back : 0;
    sp_cg_pin(w, in.spot->type);
    return (window){in, offset + size > whole || chance(w, 10) ? whole - size : offset, size};
}

static const char *start_of(writer *w, window of) {
    const char *address = sp_cg_address(w, of.in);
    return of.offset ? TEXT("(char *)%s + %u", address, of.offset) : address;
}

static const char *length_of(writer *w, window of) {
    if (!chance(w, 12))
        return TEXT("%u", of.size);
    return of.size > SP_C_MOST_N ? TEXT("n + %u", of.size - SP_C_MOST_N)
                                 : TEXT("d ? %u : %u", of.size, below(w, of.size));
}

// NULL where there is none. GCC forbids reaching one number in both byte orders.
static const char *overlay(writer *w, window of) {
    if (of.size > (of.in.spot->type->traits & SP_C_HAS_REVERSED ? 1 : 8) || of.size & (of.size - 1))
        return NULL;
    return TEXT("*(any%u *)(%s)", 8 * of.size, start_of(w, of));
}

// A call that is trimmed must still return its first argument.
static void write_call(writer *w, const char *start, const char *call) {
    if (chance(w, 8))
        sp_cg_use(w, TEXT("(keep(%s) == %s)", call, start));
    else
        LINE("%s;", call);
}

static void copy_window(writer *w, window to) {
    window from = {sp_cg_twin(w, to.in, false), to.offset, to.size};
    if (has_any_bits(to.in.spot->type) && chance(w, 60)) {
        place dense = sp_cg_pick(w, (wish){.fits = has_dense_windows});
        from = dense.spot ? window_in(w, dense, to.size) : from;
    }
    from.in = from.in.spot->has_bytes ? from.in : to.in;
    const char *function = copier(w, to.in, from.in), *start = start_of(w, to);
    const char *source = start_of(w, from);
    write_call(w, start, TEXT("%s(%s, %s, %s)", function, start, source, length_of(w, from)));
}

static void store_window(writer *w, window to) {
    const char *name = chance(w, 60) ? overlay(w, to) : NULL, *start = start_of(w, to);
    if (name)
        LINE("%s = %s;", name, chance(w, 50) ? sp_cg_word(w) : sp_cg_constant(w, 8 * to.size));
    else if (to.size <= 8 && chance(w, 50))
        LINE("__builtin_memcpy(%s, &(u64){%s}, %u);", start, sp_cg_word(w), to.size);
    else if (to.size <= MOST_LETTERS && chance(w, 70))
        LINE("__builtin_memcpy(%s, %s, %u);", start, sp_cg_letters(w, to.size), to.size);
    else
        LINE("__builtin_strncpy((char *)(%s), %s, %u);", start, sp_cg_letters(w, below(w, 9)),
             to.size);
}

bool sp_cg_write_bytes(writer *w) {
    place in = sp_cg_pick(w, (wish){has_windows, .is_written = true});
    if (!in.spot)
        return false;
    window to = window_in(w, in, UINT32_MAX);
    if (has_any_bits(in.spot->type) && chance(w, 45)) {
        store_window(w, to);
    } else if (chance(w, 50)) {
        copy_window(w, to);
    } else {
        const char *start = start_of(w, to), *byte = filler(w, in.spot->type);
        write_call(w, start, TEXT("__builtin_memset(%s, %s, %s)", start, byte, length_of(w, to)));
    }
    return true;
}

bool sp_cg_read_bytes(writer *w) {
    place in = sp_cg_pick(w, (wish){.fits = has_dense_windows});
    if (!in.spot)
        return false;
    window from = window_in(w, in, 8);
    const char *name = chance(w, 60) ? overlay(w, from) : NULL, *start = start_of(w, from);
    if (name) {
        sp_cg_use(w, name);
    } else if (chance(w, 20)) {
        sp_cg_use(w, TEXT("!__builtin_memcmp(%s, %s, %u)", start, sp_cg_letters(w, from.size),
                          from.size));
    } else {
        name = sp_cg_hold(w, "u64", "0");
        LINE("__builtin_memcpy(&%s, %s, %u);", name, start, from.size);
        sp_cg_use(w, name);
    }
    return true;
}
