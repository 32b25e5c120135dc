// Types, constants, SSA names, and conversions between types.
#include "bridge/gcc/importer.h"

_Noreturn void sp_gcc_refuse(importer *im, const char *what) {
    im->func->unsupported = sp_strdup(&im->module->arena, what);
    longjmp(im->stop, 1);
}

sp_value *sp_gcc_emit(importer *im, sp_op op, const sp_type *of, uint32_t count,
                      sp_value *const *args) {
    if (!of)
        sp_gcc_refuse(im, "an aggregate that is used as a value");
    sp_value *made = sp_emit((sp_place){im->at, NULL}, op, of, count, args);
    made->position = im->position;
    return made;
}

bool sp_gcc_has_flag(const importer *im, const char *flag) {
    return list_has(NTH(im->frame->function, 1), flag);
}

type sp_gcc_type(importer *im, const node *of) {
    sp_module *module = im->module;
    char kind = *of->word;
    if (sp_gcc_is(of, "void"))
        return (type){.ir = &sp_void_type};
    if (sp_gcc_is(of, "aggregate"))
        return (type){.aggregate = of};
    if (sp_gcc_is(of, "ptr"))
        return (type){sp_ptr_type(module), kind, NULL};
    int64_t bits = sp_gcc_number(of);
    if (!of->is_list && bits > 0 && bits <= 128)
        return (type){
            sp_scalar_type(module, kind == 'f' ? SP_TYPE_FLOAT : SP_TYPE_INT, (uint32_t)bits, 0),
            kind, NULL};
    type made = of->is_list ? sp_gcc_type(im, NTH(of, 0)) : (type){0};
    uint64_t size = (uint64_t)number_at(of, 1);
    if (made.ir && sp_type_is_scalar(made.ir))
        made.ir = sp_gcc_is(of, "vector")
                      ? sp_type_vector(&module->arena, made.ir, (uint32_t)size)
                      : sp_type_struct(&module->arena,
                                       (sp_field[]){{made.ir, 0}, {made.ir, size / 2}}, 2, size);
    if (!made.ir)
        sp_gcc_refuse(im, "a type that is too large");
    return made;
}

const sp_type *sp_gcc_lane(const sp_type *of) {
    return of->kind == SP_TYPE_VECTOR ? of->element : of;
}

const sp_type *sp_gcc_lanes_like(importer *im, const sp_type *scalar, const sp_type *like) {
    return like->kind == SP_TYPE_VECTOR ? sp_type_vector(&im->module->arena, scalar, like->count)
                                        : scalar;
}

sp_value *sp_gcc_constant(importer *im, const sp_type *of, sp_u128 bits) {
    if (!bits)
        return sp_gcc_emit(im, SP_OP_CONST, of, 0, NULL);
    sp_value *lane = sp_emit_const((sp_place){im->at, NULL}, sp_gcc_lane(of), bits);
    if (of->kind != SP_TYPE_VECTOR)
        return lane;
    sp_value *all = sp_gcc_emit(im, SP_OP_BUILD, of, of->count, NULL);
    for (uint32_t i = 0; i < of->count; i++)
        all->args[i] = lane;
    return all;
}

sp_value *sp_gcc_word(importer *im, uint64_t number) {
    return sp_gcc_constant(im, sp_int_type(im->module, im->module->pointer_bits), number);
}

sp_value *sp_gcc_undef(importer *im, const sp_type *of) {
    return sp_gcc_emit(im, SP_OP_UNDEF, of, 0, NULL);
}

sp_value *sp_gcc_compare(importer *im, sp_predicate predicate, sp_value *a, sp_value *b) {
    sp_value *made =
        EMIT(im, SP_OP_CMP, sp_gcc_lanes_like(im, sp_int_type(im->module, 1), a->type), a, b);
    made->aux = predicate;
    return made;
}

sp_value *sp_gcc_resize(importer *im, typed integer, uint32_t bits) {
    sp_value *value = integer.value;
    uint32_t had = sp_gcc_lane(value->type)->bits;
    if (had == bits)
        return value;
    const sp_type *to = sp_gcc_lanes_like(im, sp_int_type(im->module, bits), value->type);
    if (value->op == SP_OP_CONST && value->type->kind == SP_TYPE_INT && bits <= 128)
        return sp_gcc_constant(im, to,
                               is_signed(integer.kind)
                                   ? (sp_u128)sp_sign_extend(sp_const_bits(value), had)
                                   : sp_const_bits(value));
    return EMIT(im,
                had > bits                ? SP_OP_TRUNC
                : is_signed(integer.kind) ? SP_OP_SEXT
                                          : SP_OP_ZEXT,
                to, value);
}

sp_value *sp_gcc_member(importer *im, sp_value *whole, uint32_t index) {
    if (index >= whole->type->count)
        sp_gcc_refuse(im, "a part that lies outside its value");
    sp_value *part = EMIT(im, SP_OP_EXTRACT, sp_type_member(whole->type, index).type, whole);
    part->aux = index;
    return part;
}

static const sp_type *without_pointers(importer *im, const sp_type *of) {
    return sp_gcc_lane(of)->kind == SP_TYPE_PTR
               ? sp_gcc_lanes_like(im, sp_int_type(im->module, im->module->pointer_bits), of)
               : of;
}

// A complex number has the bits of a vector of its two parts.
sp_value *sp_gcc_reinterpret(importer *im, sp_value *value, const sp_type *as) {
    const sp_type *from = value->type;
    if (!as)
        sp_gcc_refuse(im, "a value that is viewed as an aggregate");
    if (sp_type_equal(from, as))
        return value;
    if (from->kind == SP_TYPE_STRUCT || as->kind == SP_TYPE_STRUCT) {
        const sp_type *complex = from->kind == SP_TYPE_STRUCT ? from : as;
        const sp_type *pair = sp_type_vector(&im->module->arena, complex->fields->type, 2);
        if (pair->size != complex->size)
            sp_gcc_refuse(im, "a view of a complex number that has padding");
        value = complex == from ? value : sp_gcc_reinterpret(im, value, pair);
        sp_value *real = sp_gcc_member(im, value, 0), *imaginary = sp_gcc_member(im, value, 1);
        return sp_gcc_reinterpret(
            im, EMIT(im, SP_OP_BUILD, complex == from ? pair : as, real, imaginary), as);
    }
    const sp_type *plain = without_pointers(im, as);
    if (sp_gcc_lane(from)->kind == SP_TYPE_PTR)
        value = EMIT(im, SP_OP_PTRTOINT, without_pointers(im, from), value);
    if (value->type->bits != plain->bits) {
        value = sp_gcc_reinterpret(im, value, sp_int_type(im->module, value->type->bits));
        if (plain->bits == 1 && im->reading.to_refute && im->is_before) // other bits make no `bool`
            EMIT(im, SP_OP_ASSUME, &sp_void_type,
                 sp_gcc_compare(im, SP_ULE, value, sp_gcc_constant(im, value->type, 1)));
        value = sp_gcc_resize(im, (typed){value, 'u', NULL}, plain->bits);
    }
    if (!sp_type_equal(value->type, plain))
        value = EMIT(im, SP_OP_BITCAST, plain, value);
    return plain == as ? value : EMIT(im, SP_OP_INTTOPTR, as, value);
}

typed sp_gcc_value(importer *im, const node *operand) {
    if (*operand->word == '_') {
        const typed *known = sp_map_get(&im->frame->names, operand->word, strlen(operand->word));
        if (!known)
            sp_gcc_refuse(im, "an SSA name that is used ahead of its definition");
        return *known;
    }
    if (!operand->is_list || sp_gcc_is(operand, "literal"))
        return (typed){sp_gcc_address_of(im, operand), 'p', NULL};
    if (sp_gcc_is(operand, "address"))
        return (typed){sp_gcc_address(im, operand), 'p', NULL};
    if (sp_gcc_is(operand, "ref")) {
        place from = sp_gcc_place(im, operand);
        return (typed){sp_gcc_load(im, from), from.type.kind, NULL};
    }
    bool is_constant = sp_gcc_is(operand, "const");
    if (!is_constant && !sp_gcc_is(operand, "ssa_name") && !sp_gcc_is(operand, "clobber"))
        return sp_gcc_compute(im, operand);
    type of = sp_gcc_type(im, NTH(operand, 0));
    if (!is_constant || !of.ir)
        return (typed){sp_gcc_undef(im, of.ir), of.kind, NULL};
    return (typed){sp_gcc_constant(im, of.ir, sp_gcc_bits(NTH(operand, 1))), of.kind, NULL};
}

void sp_gcc_assign(importer *im, const node *to, sp_value *value) {
    if (sp_gcc_is(to, "ref"))
        sp_gcc_store(im, sp_gcc_place(im, to), value);
    if (!sp_gcc_is(to, "def"))
        return;
    const char *name = NTH(to, 0)->word;
    type of = sp_gcc_type(im, NTH(to, 1));
    value = sp_gcc_reinterpret(im, value, of.ir);
    if (!value->name && value->op > SP_OP_LOCAL)
        value->name =
            im->frame->caller ? sp_format(im->arena, "%s%s", im->frame->prefix, name) : name;
    typed defined = {value, of.kind, NTH(to, 1)->next};
    defined.value = sp_gcc_with_facts(im, defined);
    *sp_map_slot(im->arena, &im->frame->names, name, strlen(name)) =
        sp_memdup(im->arena, &defined, sizeof defined);
}
