// References: their addresses, and loads, stores and copies through them.
#include "bridge/gcc/importer.h"

enum { BYTE = 8, WIDEST = 128, LARGEST_REGION = 256 };

sp_value *sp_gcc_offset(importer *im, sp_value *pointer, uint64_t bytes) {
    return bytes ? EMIT(im, SP_OP_PTRADD, pointer->type, pointer, sp_gcc_word(im, bytes)) : pointer;
}

// An index stays within its own array, and not merely within the object.
static sp_value *scaled_index(importer *im, const node *step) {
    typed index = sp_gcc_value(im, NTH(step, 0));
    int64_t low = number_at(step, 1), stride = number_at(step, 2);
    int64_t count = number_at(step, im->reading.to_refute && im->is_before ? 4 : 3);
    uint32_t width = im->module->pointer_bits;
    if (index.kind == 'p')
        index.value = sp_gcc_reinterpret(im, index.value, sp_int_type(im->module, width));
    if (index.value->type->bits < width)
        index.value = sp_gcc_resize(im, index, width);
    const sp_type *of = index.value->type;
    if (low)
        index.value = EMIT(im, SP_OP_SUB, of, index.value, sp_gcc_constant(im, of, (sp_u128)low));
    if (count)
        EMIT(im, SP_OP_ASSUME, &sp_void_type,
             sp_gcc_compare(im, SP_ULT, index.value, sp_gcc_constant(im, of, (sp_u128)count)));
    sp_value *word = sp_gcc_resize(im, index, width);
    return stride == 1 ? word
                       : EMIT(im, SP_OP_MUL, word->type, word, sp_gcc_word(im, (uint64_t)stride));
}

// A sum that starts from a number is a number made into a pointer.
static sp_value *follow(importer *im, sp_value *pointer, const node *steps) {
    sp_value *sum = NULL;
    const node *offset = sp_gcc_find(steps, "offset");
    uint64_t bytes = offset ? (uint64_t)number_at(offset, 0) : 0;
    for (const node *it = sp_gcc_find(steps, "index"); it; it = sp_gcc_find(it->next, "index")) {
        sp_value *scaled = scaled_index(im, it);
        sum = sum ? EMIT(im, SP_OP_ADD, sum->type, sum, scaled) : scaled;
    }
    if (pointer->op != SP_OP_CONST)
        return sp_gcc_offset(
            im, sum ? EMIT(im, SP_OP_PTRADD, pointer->type, pointer, sum) : pointer, bytes);
    bytes += (uint64_t)sp_const_bits(pointer);
    return sum ? EMIT(im, SP_OP_INTTOPTR, pointer->type,
                      EMIT(im, SP_OP_ADD, sum->type, sum, sp_gcc_word(im, bytes)))
               : sp_gcc_constant(im, pointer->type, bytes);
}

sp_value *sp_gcc_address(importer *im, const node *address) {
    return follow(im, sp_gcc_value(im, NTH(address, 0)).value, NTH(address, 0)->next);
}

// Whether the block in hand has yet to say that the pointer is so aligned.
static bool is_new_alignment(importer *im, const sp_value *pointer, uint64_t align) {
    uint64_t offset = 0;
    for (; pointer->op == SP_OP_PTRADD && pointer->args[1]->op == SP_OP_CONST;
         pointer = pointer->args[0])
        offset += (uint64_t)sp_const_bits(pointer->args[1]);
    uint64_t own = pointer->op == SP_OP_GLOBAL  ? pointer->global->align
                   : pointer->op == SP_OP_LOCAL ? pointer->align
                                                : 1;
    if (align <= 1 || (own >= align && offset % align == 0))
        return false;
    uint64_t key[] = {im->at->id, pointer->id, align, offset % align};
    void **slot = sp_map_slot(im->arena, &im->aligned, key, sizeof key);
    bool is_new = !*slot;
    *slot = im;
    return is_new;
}

// A fill of no bytes, for what it promises of its pointer.
static void assume_aligned(importer *im, sp_value *pointer, uint64_t align) {
    if (!is_new_alignment(im, pointer, align))
        return;
    sp_value *byte = sp_gcc_constant(im, sp_int_type(im->module, BYTE), 0);
    sp_attrs *attrs = SP_NEW_ARRAY(&im->module->arena, sp_attrs, 3);
    *attrs = (sp_attrs){SP_ATTR_NOUNDEF, .align = align};
    EMIT(im, SP_OP_FILL, &sp_void_type, pointer, byte, sp_gcc_word(im, 0))->arg_attrs = attrs;
}

// GCC gives an access the alignment that it has noted of the pointer.
static void assume_noted_alignment(importer *im, const node *address) {
    if (!im->is_before || !address->is_list || *NTH(address, 0)->word != '_')
        return;
    typed pointer = sp_gcc_value(im, NTH(address, 0));
    const node *noted = sp_gcc_find(pointer.facts, "bits");
    if (noted && (im->reading.facts || im->reading.to_refute))
        assume_aligned(im, sp_gcc_offset(im, pointer.value, -(uint64_t)number_at(noted, 1)),
                       (uint64_t)number_at(noted, 0) + 1);
}

static uint64_t alignment_at(uint64_t align, uint64_t offset) {
    return offset % align ? offset & -offset : align;
}

static bool promises_all(const importer *im) {
    return im->reading.to_refute && im->is_before;
}

// The strlen pass turns a short memcmp into such a load, and leaves it the alignment of its type
// wherever the machine does not mind.
static bool is_untyped_word(const node *ref) {
    return *NTH(ref, 0)->word == 'u' && number_at(ref, 2) * BYTE == number_at(ref, 3) &&
           !list_has(ref, "path") && !list_has(ref, "offset") && !list_has(ref, "index");
}

// An access to a field promises that the whole struct is aligned.
place sp_gcc_place(importer *im, const node *ref) {
    const node *steps = NTH(ref, 3)->next, *offset = sp_gcc_find(steps, "offset");
    sp_value *base = sp_gcc_value(im, NTH(ref, 1)).value;
    uint64_t align = number_at(ref, 2) > 0 ? (uint64_t)number_at(ref, 2) : 1;
    align = is_untyped_word(ref) && !promises_all(im) ? 1 : align;
    place made = {.type = sp_gcc_type(im, NTH(ref, 0)),
                  .bit = offset ? (uint32_t)number_at(offset, 1) % BYTE : 0,
                  .bits = (uint64_t)number_at(ref, 3),
                  .align = alignment_at(align, offset ? (uint64_t)number_at(offset, 0) : 0),
                  .ref = ref,
                  .is_volatile = sp_gcc_find(steps, "volatile"),
                  .is_reversed = sp_gcc_find(steps, "reversed")};
    for (const node *it = sp_gcc_find(steps, "index"); it; it = sp_gcc_find(it->next, "index"))
        made.align = alignment_at(made.align, (uint64_t)number_at(it, 2));
    assume_noted_alignment(im, NTH(ref, 1));
    if (made.align < align || sp_gcc_find(steps, "index"))
        assume_aligned(im, base, align);
    else if (made.bits)
        is_new_alignment(im, base, align);
    made.pointer = follow(im, base, steps);
    return made;
}

place sp_gcc_place_at(type of, sp_value *pointer) {
    uint64_t size = of.ir ? of.ir->size : (uint64_t)number_at(of.aggregate, 0);
    return (place){of, pointer, .bits = size * BYTE, .align = 1};
}

static place part_of(importer *im, place whole, uint64_t start, uint64_t bits) {
    whole.pointer = sp_gcc_offset(im, whole.pointer, start);
    whole.align = alignment_at(whole.align, start);
    whole.bit = 0;
    whole.bits = bits;
    return whole;
}

static sp_value *marked(importer *im, sp_value *op, place at) {
    op->align = at.align > 1 ? at.align : 0;
    op->flags = at.is_volatile ? SP_VOLATILE : 0;
    op->tags = sp_gcc_tags(im, at);
    return op;
}

static uint64_t byte_size(importer *im, place of) {
    if (of.bit || of.bits % BYTE)
        sp_gcc_refuse(im, "an aggregate that is not whole bytes");
    return of.bits / BYTE;
}

sp_value *sp_gcc_fill(importer *im, place to, sp_value *byte) {
    byte = byte ? byte : sp_gcc_undef(im, sp_int_type(im->module, BYTE));
    sp_value *size = sp_gcc_word(im, byte_size(im, to));
    return marked(im, EMIT(im, SP_OP_FILL, &sp_void_type, to.pointer, byte, size), to);
}

static void move_bytes(importer *im, sp_op kind, place to, place from) {
    sp_value *size = sp_gcc_word(im, byte_size(im, to));
    to.is_volatile |= from.is_volatile;
    sp_value *op = marked(im, EMIT(im, kind, &sp_void_type, to.pointer, from.pointer, size), to);
    op->source_align = from.align > 1 ? from.align : 0;
    sp_tags *read = sp_gcc_tags(im, from), *written = (sp_tags *)op->tags;
    if (to.is_volatile) {
        op->tags = NULL;
    } else if (from.ref != to.ref && (read || written)) {
        op->tags = written = written ? written : SP_NEW(&im->module->arena, sp_tags);
        written->source = read ? read : SP_NEW(&im->module->arena, sp_tags);
    }
}

// A copy need not carry padding over, which SRA relies on. FRE counts on it that it does.
void sp_gcc_copy(importer *im, place to, place from) {
    // A copy onto itself is not taken to give the bytes a type.
    if (im->reading.to_refute && to.ref && from.ref && !to.is_volatile &&
        sp_gcc_same_nodes(to.ref->first, from.ref->first))
        return;
    to.bits = byte_size(im, from) < byte_size(im, to) ? from.bits : to.bits;
    if (to.bits)
        move_bytes(im, SP_OP_MEMCPY, to, from);
    to.is_volatile = false;
    bool is_whole = !to.type.aggregate || (im->reading.to_refute && !im->is_before);
    const node *gap = !is_whole ? NTH(to.type.aggregate, 1)->next : NULL;
    for (; gap && gap->next; gap = gap->next->next) {
        uint64_t start = (uint64_t)sp_gcc_number(gap), end = (uint64_t)sp_gcc_number(gap->next);
        end = end < to.bits / BYTE ? end : to.bits / BYTE;
        if (start < end)
            sp_gcc_fill(im, part_of(im, to, start, (end - start) * BYTE), NULL);
    }
}

// A store to a bit-field may be the first of a new object, and so must not fail for the type that
// its neighbours have.
static place as_neighbours(const importer *im, place field) {
    field.ref = im->reading.to_refute && !im->is_before ? NULL : field.ref;
    return field;
}

// An access to a bit-field may read, or rewrite, all of its neighbours. A store gives them its
// type, whichever they had.
static void touch_region(importer *im, place field, bool writes) {
    const node *region = field.ref ? sp_gcc_find(NTH(field.ref, 3), "region") : NULL;
    uint64_t size = region ? (uint64_t)number_at(region, 1) : 0;
    bool is_merged =
        !im->reading.to_refute && sp_gcc_has_habit(im->reading.pass, SP_GCC_LOADS_NEIGHBOURS);
    bool retypes = !is_merged && writes && size * BYTE > field.bits &&
                   list_has(field.ref, "path") && !promises_all(im);
    if ((size <= (field.bit + field.bits + BYTE - 1) / BYTE && !retypes) || size > LARGEST_REGION ||
        field.is_volatile)
        return;
    place all = part_of(im, field, (uint64_t)number_at(region, 0), size * BYTE);
    place old = as_neighbours(im, all);
    old.ref = retypes ? NULL : old.ref;
    const sp_type *bytes =
        sp_type_array(&im->module->arena, sp_int_type(im->module, BYTE), (uint32_t)size, 1);
    if (writes)
        move_bytes(im, SP_OP_MEMMOVE, all, old);
    else
        marked(im, EMIT(im, SP_OP_LOAD, bytes, all.pointer), all);
}

static sp_value *in_order(importer *im, place at, sp_value *bytes) {
    uint32_t width = bytes->type->bits;
    if (!at.is_reversed || width == BYTE)
        return bytes;
    if (width % (2 * BYTE) == 0)
        return EMIT(im, SP_OP_BSWAP, bytes->type, bytes);
    sp_value *even = in_order(im, at, sp_gcc_resize(im, (typed){bytes, 'u', NULL}, width + BYTE));
    even = EMIT(im, SP_OP_LSHR, even->type, even, sp_gcc_constant(im, even->type, BYTE));
    return sp_gcc_resize(im, (typed){even, 'u', NULL}, width);
}

// The whole bytes that hold the bits, as an integer.
static const sp_type *container(importer *im, place of) {
    if (!of.bits || of.bits > WIDEST)
        sp_gcc_refuse(im, "an access to no bits, or to very many");
    return sp_int_type(im->module, (uint32_t)(of.bit + of.bits + BYTE - 1) / BYTE * BYTE);
}

static bool is_big_endian(const importer *im, place at) {
    return im->module->big_endian != at.is_reversed;
}

static uint32_t shift_of(importer *im, place of) {
    return is_big_endian(im, of) ? container(im, of)->bits - of.bit - (uint32_t)of.bits : of.bit;
}

// Splits off the first byte's bits, where all would not fit in an integer. The low part comes
// first.
static void split(importer *im, place whole, place halves[2]) {
    bool is_big = is_big_endian(im, whole);
    halves[is_big] = whole;
    halves[is_big].bits = BYTE - whole.bit;
    halves[!is_big] = part_of(im, whole, 1, whole.bits - halves[is_big].bits);
}

static sp_value *low_bits(importer *im, sp_value *value, uint32_t shift, uint64_t count) {
    if (shift)
        value = EMIT(im, SP_OP_LSHR, value->type, value, sp_gcc_constant(im, value->type, shift));
    return sp_gcc_resize(im, (typed){value, 'u', NULL}, (uint32_t)count);
}

static sp_value *load_container(importer *im, place from) {
    return in_order(im, from,
                    marked(im, EMIT(im, SP_OP_LOAD, container(im, from), from.pointer), from));
}

static sp_value *load_bits(importer *im, place from) {
    if (container(im, from)->bits <= WIDEST)
        return low_bits(im, load_container(im, from), shift_of(im, from), from.bits);
    place halves[2];
    split(im, from, halves);
    sp_value *low = low_bits(im, load_bits(im, halves[0]), 0, from.bits);
    return sp_gcc_splice(im, low, load_bits(im, halves[1]), (uint32_t)halves[0].bits);
}

static void store_bits(importer *im, place to, sp_value *bits) {
    if (container(im, to)->bits > WIDEST) {
        place halves[2];
        split(im, to, halves);
        store_bits(im, halves[0], low_bits(im, bits, 0, halves[0].bits));
        store_bits(im, halves[1], low_bits(im, bits, (uint32_t)halves[0].bits, halves[1].bits));
        return;
    }
    if (container(im, to)->bits != to.bits)
        bits = sp_gcc_splice(im, load_container(im, as_neighbours(im, to)), bits, shift_of(im, to));
    marked(im, EMIT(im, SP_OP_STORE, &sp_void_type, to.pointer, in_order(im, to, bits)), to);
}

// Whether our own load or store of the type does it. An x87 number is shorter than its place.
static bool is_plain(importer *im, place at) {
    const sp_type *of = at.type.ir;
    if (!of || !of->lane_count)
        sp_gcc_refuse(im, "an aggregate that is used as a value");
    bool fits = of->kind == SP_TYPE_STRUCT || of->kind == SP_TYPE_FLOAT ? of->size * BYTE <= at.bits
                                                                        : of->bits == at.bits;
    if (fits && !at.bit && at.bits % BYTE == 0 && !at.is_reversed)
        return true;
    if (!sp_type_is_scalar(of) && at.is_reversed)
        sp_gcc_refuse(im, "a vector in reverse storage order");
    return false;
}

// A `bool` that is neither 0 nor 1 has no value.
static void bound_padded(importer *im, sp_value *load, type of) {
    sp_u128 span = (sp_u128)1 << of.ir->bits, low = is_signed(of.kind) ? -(span / 2) : 0;
    sp_u128 all = sp_low_bits(load->type->bits);
    sp_value_range range = {low & all, (low + span) & all};
    sp_attrs attrs = {im->reading.to_refute && im->is_before ? SP_ATTR_NOUNDEF : 0,
                      .range_count = 1,
                      .ranges = sp_memdup(&im->module->arena, &range, sizeof range)};
    load->attrs = sp_memdup(&im->module->arena, &attrs, sizeof attrs);
}

// Each part of a complex number is reversed by itself.
static bool is_reversed_complex(place at) {
    return at.is_reversed && at.type.ir && at.type.ir->kind == SP_TYPE_STRUCT;
}

static place half_of(importer *im, place complex, uint32_t index) {
    sp_field field = complex.type.ir->fields[index];
    place half = part_of(im, complex, field.offset, complex.bits / 2);
    half.type.ir = field.type;
    return half;
}

sp_value *sp_gcc_load(importer *im, place from) {
    const sp_type *of = from.type.ir;
    if (is_reversed_complex(from)) {
        sp_value *real = sp_gcc_load(im, half_of(im, from, 0));
        return EMIT(im, SP_OP_BUILD, of, real, sp_gcc_load(im, half_of(im, from, 1)));
    }
    touch_region(im, from, false);
    if (is_plain(im, from))
        return marked(im, EMIT(im, SP_OP_LOAD, of, from.pointer), from);
    sp_value *bits = load_bits(im, from);
    if (of->kind != SP_TYPE_INT)
        return sp_gcc_reinterpret(im, bits, of);
    if (bits->op == SP_OP_LOAD && of->bits < from.bits)
        bound_padded(im, bits, from.type);
    return sp_gcc_resize(im, (typed){bits, from.type.kind, NULL}, of->bits);
}

void sp_gcc_store(importer *im, place to, sp_value *value) {
    if (!to.type.ir)
        to.type = (type){value->type, 'u', NULL};
    value = sp_gcc_reinterpret(im, value, to.type.ir);
    if (is_reversed_complex(to)) {
        for (uint32_t i = 0; i < 2; i++) {
            sp_value *half = sp_gcc_member(im, value, i);
            sp_gcc_store(im, half_of(im, to, i), half);
        }
        return;
    }
    touch_region(im, to, true);
    if (!is_plain(im, to)) {
        if (value->type->kind != SP_TYPE_INT)
            value = sp_gcc_reinterpret(im, value, sp_int_type(im->module, (uint32_t)to.bits));
        store_bits(im, to,
                   sp_gcc_resize(im, (typed){value, to.type.kind, NULL}, (uint32_t)to.bits));
        return;
    }
    marked(im, EMIT(im, SP_OP_STORE, &sp_void_type, to.pointer, value), to);
    to.is_volatile = false;
    if (value->type->size * BYTE < to.bits)
        sp_gcc_fill(im, part_of(im, to, value->type->size, to.bits - value->type->size * BYTE),
                    NULL);
}
