// Types, operands, and what GCC has noted of SSA names.
#include "bridge/gcc/plugin/snapshot.h"

enum { WIDEST_INTEGER = 128, LARGEST_PADDED = 4096, MOST_RANGES = 8 };

void Snapshot::refuse(const char *what) {
    declarations.open("unsupported").name(what).close();
}

HOST_WIDE_INT Snapshot::size_of(tree size) {
    if (size && tree_fits_shwi_p(size))
        return tree_to_shwi(size);
    refuse("a size or offset that is no constant");
    return 0;
}

static bool is_ieee(tree type) {
    const real_format *format = REAL_MODE_FORMAT(TYPE_MODE(type));
    return format == &ieee_half_format || format == &ieee_single_format ||
           format == &ieee_double_format || format == &ieee_quad_format ||
           format == &ieee_extended_intel_96_format || format == &ieee_extended_intel_128_format;
}

// Marks the bytes that belong to some scalar. In a union, any member's do.
static void mark_data(tree type, HOST_WIDE_INT start, std::vector<bool> &data) {
    HOST_WIDE_INT size = int_size_in_bytes(type), limit = (HOST_WIDE_INT)data.size();
    auto mark = [&](HOST_WIDE_INT from, HOST_WIDE_INT to) {
        std::fill(data.begin() + MIN(from, limit), data.begin() + MIN(to, limit), true);
    };
    if (size < 0) {
        mark(start, limit);
    } else if (RECORD_OR_UNION_TYPE_P(type)) {
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
            if (TREE_CODE(field) != FIELD_DECL)
                continue;
            HOST_WIDE_INT bit = start * 8 + int_bit_position(field);
            if (DECL_BIT_FIELD(field))
                mark(bit / 8, (bit + tree_to_shwi(DECL_SIZE(field)) + 7) / 8);
            else
                mark_data(TREE_TYPE(field), bit / 8, data);
        }
    } else if (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(type) == COMPLEX_TYPE) {
        HOST_WIDE_INT stride = int_size_in_bytes(TREE_TYPE(type));
        if (INTEGRAL_TYPE_P(TREE_TYPE(type)) || stride <= 0)
            mark(start, start + size);
        else
            for (HOST_WIDE_INT at = 0; at < size; at += stride)
                mark_data(TREE_TYPE(type), start + at, data);
    } else {
        bool is_x87 = SCALAR_FLOAT_TYPE_P(type) && TYPE_PRECISION(type) == 80;
        mark(start, start + (is_x87 ? 10 : size));
    }
}

// No pass splits a larger copy, so that one copies its padding too.
void Snapshot::padding(tree of) {
    HOST_WIDE_INT size = int_size_in_bytes(of);
    if (size <= 0 || size > LARGEST_PADDED)
        return;
    std::vector<bool> data(size);
    mark_data(of, 0, data);
    for (HOST_WIDE_INT at = 0; at <= size; at++)
        if ((at < size && !data[at]) != (at && !data[at - 1]))
            body.number(at);
}

void Snapshot::type(tree of) {
    if (VOID_TYPE_P(of)) {
        body.word("void");
    } else if (POINTER_TYPE_P(of) || TREE_CODE(of) == NULLPTR_TYPE) {
        if (POINTER_TYPE_P(of) && (TYPE_ADDR_SPACE(TREE_TYPE(of)) || TYPE_MODE(of) != ptr_mode))
            refuse("a pointer of another address space or width");
        body.word("ptr");
    } else if (INTEGRAL_TYPE_P(of) || TREE_CODE(of) == OFFSET_TYPE) {
        if (TYPE_PRECISION(of) > WIDEST_INTEGER || !TYPE_PRECISION(of))
            refuse("an integer of more than 128 bits");
        body.number(TYPE_PRECISION(of), TYPE_UNSIGNED(of)         ? "u"
                                        : !INTEGRAL_TYPE_P(of)    ? "w"
                                        : TYPE_OVERFLOW_TRAPS(of) ? "t"
                                        : flag_wrapv              ? "w"
                                                                  : "s");
    } else if (SCALAR_FLOAT_TYPE_P(of) && is_ieee(of)) {
        body.number(TYPE_PRECISION(of), "f");
    } else if (VECTOR_TYPE_P(of) && TYPE_VECTOR_SUBPARTS(of).is_constant()) {
        body.open("vector");
        type(TREE_TYPE(of));
        body.number(TYPE_VECTOR_SUBPARTS(of).to_constant()).close();
    } else if (TREE_CODE(of) == COMPLEX_TYPE) {
        body.open("complex");
        type(TREE_TYPE(of));
        body.number(size_of(TYPE_SIZE_UNIT(of))).close();
    } else if (AGGREGATE_TYPE_P(of)) {
        body.open("aggregate").number(size_of(TYPE_SIZE_UNIT(of))).number(TYPE_ALIGN_UNIT(of));
        padding(of);
        body.close();
    } else {
        refuse(get_tree_code_name(TREE_CODE(of)));
        body.word("void");
    }
}

void Snapshot::constant(tree value) {
    body.open("const");
    type(TREE_TYPE(value));
    if (TREE_CODE(value) == INTEGER_CST) {
        body.bits(wi::to_wide(value));
    } else {
        unsigned char bytes[16] = {0};
        int size = native_encode_expr(value, bytes, sizeof bytes);
        if (!size)
            refuse("a constant whose bits are not known");
        if (!BYTES_BIG_ENDIAN)
            std::reverse(bytes, bytes + size);
        body.hex(bytes, size);
    }
    body.close();
}

static bool is_parameter(tree name) {
    tree variable = SSA_NAME_VAR(name);
    return variable && (TREE_CODE(variable) == PARM_DECL ||
                        (TREE_CODE(variable) == RESULT_DECL && DECL_BY_REFERENCE(variable)));
}

static tree base_of(tree ref) {
    while (handled_component_p(ref))
        ref = TREE_OPERAND(ref, 0);
    return ref;
}

static bool is_indirect(tree base) {
    return TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF;
}

static bool is_memory(tree value) {
    tree base = base_of(value);
    return DECL_P(base) || is_indirect(base) || TREE_CODE(base) == STRING_CST;
}

void Snapshot::operand(tree value) {
    tree_code code = TREE_CODE(value);
    if (code == SSA_NAME && (!SSA_NAME_IS_DEFAULT_DEF(value) || is_parameter(value))) {
        body.number(SSA_NAME_VERSION(value), "_");
    } else if (code == INTEGER_CST || code == REAL_CST) {
        constant(value);
    } else if (code == ADDR_EXPR) {
        address(TREE_OPERAND(value, 0));
    } else if (code == OBJ_TYPE_REF) {
        operand(OBJ_TYPE_REF_EXPR(value));
    } else if (is_memory(value)) {
        reference(value);
    } else {
        body.open(TREE_CLOBBER_P(value) ? "clobber" : get_tree_code_name(code));
        type(TREE_TYPE(value));
        if (code == VECTOR_CST && VECTOR_CST_NELTS(value).is_constant()) {
            for (unsigned i = 0; i < VECTOR_CST_NELTS(value).to_constant(); i++)
                operand(VECTOR_CST_ELT(value, i));
        } else if (code == COMPLEX_CST) {
            operand(TREE_REALPART(value));
            operand(TREE_IMAGPART(value));
        } else if (TREE_CLOBBER_P(value)) {
#if GCCPLUGIN_VERSION_MAJOR >= 14
            body.flag(CLOBBER_KIND(value) == CLOBBER_STORAGE_END, "ends");
#else
            body.flag(CLOBBER_KIND(value) == CLOBBER_EOL, "ends");
#endif
        } else if (code == CONSTRUCTOR) {
            for (unsigned i = 0; i < CONSTRUCTOR_NELTS(value); i++)
                operand(CONSTRUCTOR_ELT(value, i)->value);
        } else if (EXPR_P(value)) {
            for (int i = 0; i < TREE_OPERAND_LENGTH(value) && TREE_OPERAND(value, i); i++)
                operand(TREE_OPERAND(value, i));
        }
        body.close();
    }
}

void Snapshot::definition(tree name) {
    if (!name) {
        body.word("none");
    } else if (TREE_CODE(name) != SSA_NAME) {
        operand(name);
    } else {
        body.open("def").number(SSA_NAME_VERSION(name), "_");
        type(TREE_TYPE(name));
        facts(name);
        body.close();
    }
}

// Words that are equal only for equal ranges.
static std::string other_range(tree name) {
    std::string text;
#if GCCPLUGIN_VERSION_MAJOR >= 13
    frange range;
    if (!frange::supports_p(TREE_TYPE(name)) ||
        !get_global_range_query()->range_of_expr(range, name) || range.undefined_p())
        return text;
    text = {range.maybe_isnan(false) ? '+' : '.', range.maybe_isnan(true) ? '-' : '.'};
    for (int i = 0; i < 2 && !range.known_isnan(); i++) {
        char digits[64];
        real_to_hexadecimal(digits, i ? &range.upper_bound() : &range.lower_bound(), sizeof digits,
                            0, 1);
        (text += ' ') += digits;
    }
#else
    (void)name;
#endif
    return text;
}

// Points-to sets are left out: the prover works out for itself where a pointer may point.
void Snapshot::facts(tree name) {
    tree of = TREE_TYPE(name), variable = SSA_NAME_VAR(name);
    if (POINTER_TYPE_P(of)) {
        ptr_info_def *info = SSA_NAME_PTR_INFO(name);
        unsigned align, misalign;
        if (info && get_ptr_info_alignment(info, &align, &misalign) && align > 1)
            body.open("bits").number(align - 1).number(misalign).close();
        bool is_declared = SSA_NAME_IS_DEFAULT_DEF(name) &&
                           (TREE_CODE(variable) == RESULT_DECL || nonnull_arg_p(variable));
        if (is_declared || (info && !info->pt.null && !info->pt.anything))
            body.open("range").number(1).number(-1).close();
        return;
    }
    if (!SSA_NAME_RANGE_INFO(name))
        return;
    if (!INTEGRAL_TYPE_P(of) || TYPE_PRECISION(of) > WIDEST_INTEGER) {
        body.open("other").name(other_range(name).c_str()).close();
        return;
    }
    int_range<MOST_RANGES> range;
    get_global_range_query()->range_of_expr(range, name);
    if (range.undefined_p())
        return;
    if (!range.varying_p()) {
        body.open("range");
        for (unsigned i = 0; i < range.num_pairs(); i++)
            body.bits(range.lower_bound(i)).bits(range.upper_bound(i));
        body.close();
    }
#if GCCPLUGIN_VERSION_MAJOR >= 14
    wide_int known = ~range.get_bitmask().mask(), value = range.get_bitmask().value();
#else
    wide_int known = ~get_nonzero_bits(name), value = wi::zero(TYPE_PRECISION(of));
#endif
    if (known != 0)
        body.open("bits").bits(known).bits(value & known).close();
}
