// References to memory: where their bytes lie, and what they promise about them.
#include "bridge/gcc/plugin/snapshot.h"

enum { WHOLE = -1 }; // the position of an access that may be anywhere in its type

// A `count` of 0 is no bound. GCC may go by the `likely` one, which is no promise.
void Snapshot::index(tree value, HOST_WIDE_INT low, HOST_WIDE_INT stride, HOST_WIDE_INT count,
                     HOST_WIDE_INT likely) {
    body.open("index");
    operand(value);
    body.number(low).number(stride).number(count).number(likely).close();
}

void Snapshot::base_address(tree base) {
    if (!is_indirect(base)) {
        body.word(declare(base).c_str());
        return;
    }
    body.open("address");
    operand(TREE_OPERAND(base, 0));
    if (TREE_CODE(base) == TARGET_MEM_REF && TMR_INDEX(base))
        index(TMR_INDEX(base), 0, TMR_STEP(base) ? TREE_INT_CST_LOW(TMR_STEP(base)) : 1, 0, 0);
    if (TREE_CODE(base) == TARGET_MEM_REF && TMR_INDEX2(base))
        index(TMR_INDEX2(base), 0, 1, 0, 0);
    offset(mem_ref_offset(base).coeffs[0] << LOG2_BITS_PER_UNIT);
    body.close();
}

// 0 where it is not known.
static HOST_WIDE_INT declared_count(tree ref) {
    tree low = array_ref_low_bound(ref), high = array_ref_up_bound(ref);
    return high && tree_fits_shwi_p(low) && tree_fits_shwi_p(high)
               ? MAX(tree_to_shwi(high) - tree_to_shwi(low) + 1, 0)
               : 0;
}

// An array that ends its object may be longer than it is declared, but starts where it does.
static HOST_WIDE_INT element_count(tree ref) {
#if GCCPLUGIN_VERSION_MAJOR >= 13
    bool is_flexible = array_ref_flexible_size_p(ref);
#else
    bool is_flexible = array_at_struct_end_p(ref);
#endif
    tree array = TREE_OPERAND(ref, 0);
    if (TREE_CODE(array) == VIEW_CONVERT_EXPR && VECTOR_TYPE_P(TREE_TYPE(TREE_OPERAND(array, 0))))
        is_flexible = false;
    if (is_flexible || !declared_count(ref))
        return wi::to_widest(TYPE_MAX_VALUE(ptrdiff_type_node)).to_shwi() /
               MAX(int_size_in_bytes(TREE_TYPE(ref)), 1);
    return declared_count(ref);
}

// An address may be that of the end.
static HOST_WIDE_INT likely_count(tree ref, bool is_access) {
    return (declared_count(ref) > 1 ? declared_count(ref) : element_count(ref) - 1 + is_access) +
           !is_access;
}

// Writes the indexes that are no constants, and returns the rest of the offset, in bits.
offset_int Snapshot::components(tree ref, bool is_access) {
    offset_int bits = 0;
    for (; handled_component_p(ref); ref = TREE_OPERAND(ref, 0)) {
        tree_code code = TREE_CODE(ref);
        if (code == COMPONENT_REF) {
            tree field = TREE_OPERAND(ref, 1);
            bits += offset_int(size_of(DECL_FIELD_OFFSET(field))) << LOG2_BITS_PER_UNIT;
            bits += size_of(DECL_FIELD_BIT_OFFSET(field));
        } else if (code == BIT_FIELD_REF) {
            bits += size_of(TREE_OPERAND(ref, 2));
        } else if (code == IMAGPART_EXPR) {
            bits += size_of(TYPE_SIZE(TREE_TYPE(ref)));
        } else if (code == ARRAY_REF || code == ARRAY_RANGE_REF) {
            tree at = TREE_OPERAND(ref, 1), element = TREE_TYPE(TREE_TYPE(TREE_OPERAND(ref, 0)));
            HOST_WIDE_INT low = size_of(array_ref_low_bound(ref)),
                          stride = size_of(TYPE_SIZE_UNIT(element));
            if (TREE_CODE(at) == INTEGER_CST)
                bits += (wi::to_offset(at) - low) * stride << LOG2_BITS_PER_UNIT;
            else
                index(at, low, stride, is_access && code == ARRAY_REF ? element_count(ref) : 0,
                      code == ARRAY_REF ? likely_count(ref, is_access) : 0);
        }
    }
    return bits;
}

void Snapshot::offset(const offset_int &bits) {
    if (bits != 0)
        body.open("offset")
            .number(wi::arshift(bits, LOG2_BITS_PER_UNIT).to_shwi())
            .number(bits.to_uhwi() % BITS_PER_UNIT)
            .close();
}

void Snapshot::address(tree of) {
    if (!handled_component_p(of)) {
        base_address(of);
        return;
    }
    body.open("address");
    base_address(base_of(of));
    offset(components(of, false));
    body.close();
}

// Neighbouring bit-fields are one memory location, which an access to any of them may rewrite.
void Snapshot::region(tree ref) {
    tree field = TREE_CODE(ref) == COMPONENT_REF ? TREE_OPERAND(ref, 1) : NULL_TREE;
    tree all =
        field && DECL_BIT_FIELD_TYPE(field) ? DECL_BIT_FIELD_REPRESENTATIVE(field) : NULL_TREE;
    if (!all || TREE_CODE(DECL_FIELD_OFFSET(field)) != INTEGER_CST)
        return;
    body.open("region").number(int_byte_position(all) - int_bit_position(field) / BITS_PER_UNIT);
    body.number(size_of(DECL_SIZE_UNIT(all))).close();
}

void Snapshot::level(alias_set_type set, tree of, HOST_WIDE_INT position) {
    sets.emplace(set, int_size_in_bytes(strip_array_types(of)));
    body.number(set).number(position);
}

// The alias sets of the objects that the access lies in, outermost first, each with the offset of
// the field that it goes on into. Arrays have their elements' set, and so make no level.
void Snapshot::access_path(tree ref, tree base) {
    alias_set_type set = get_alias_set(base);
    // A field keeps its own set in a struct that is storage for any type.
    if (!set && get_alias_set(ref)) {
        body.open("path");
        level(get_alias_set(ref), void_type_node, WHOLE);
        body.close();
    }
    if (!set)
        return;
    std::vector<tree> steps;
    for (; ref != base; ref = TREE_OPERAND(ref, 0))
        steps.push_back(ref);
    // Fields say nothing where the memory is viewed as another type than its own.
    tree of = is_indirect(base) ? TREE_TYPE(TREE_TYPE(TREE_OPERAND(base, 1))) : TREE_TYPE(base);
    if (TYPE_MAIN_VARIANT(of) != TYPE_MAIN_VARIANT(TREE_TYPE(base)) &&
        (!AGGREGATE_TYPE_P(of) || !TYPE_CANONICAL(of) ||
         TYPE_CANONICAL(TYPE_MAIN_VARIANT(of)) !=
             TYPE_CANONICAL(TYPE_MAIN_VARIANT(TREE_TYPE(base)))))
        steps.clear();
    body.open("path");
    for (; !steps.empty(); steps.pop_back()) {
        tree step = steps.back(), outer = TREE_TYPE(TREE_OPERAND(step, 0));
        if (TREE_CODE(step) == ARRAY_REF && !TYPE_NONALIASED_COMPONENT(outer))
            continue;
        tree field = TREE_CODE(step) == COMPONENT_REF ? TREE_OPERAND(step, 1) : NULL_TREE;
        if (!field || TREE_CODE(outer) != RECORD_TYPE ||
            TREE_CODE(DECL_FIELD_OFFSET(field)) != INTEGER_CST)
            break;
        if (DECL_BIT_FIELD_TYPE(field) && DECL_BIT_FIELD_REPRESENTATIVE(field)) {
            level(set, of, int_byte_position(DECL_BIT_FIELD_REPRESENTATIVE(field)));
            body.close();
            return;
        }
        alias_set_type inner = DECL_NONADDRESSABLE_P(field) ? -1 : get_alias_set(TREE_TYPE(step));
        if (inner < 0 || (!inner && RECORD_OR_UNION_TYPE_P(strip_array_types(TREE_TYPE(step)))) ||
            (!inner && AGGREGATE_TYPE_P(TREE_TYPE(steps.front()))))
            break;
        level(set, of, int_byte_position(field));
        set = inner;
        of = TREE_TYPE(step);
    }
    level(set, of, WHOLE);
    body.close();
}

void Snapshot::reference(tree ref) {
    tree base = base_of(ref), object = get_base_address(ref);
    tree size = TREE_CODE(ref) == COMPONENT_REF   ? DECL_SIZE(TREE_OPERAND(ref, 1))
                : TREE_CODE(ref) == BIT_FIELD_REF ? TREE_OPERAND(ref, 1)
                : DECL_P(ref)                     ? DECL_SIZE(ref)
                                                  : TYPE_SIZE(TREE_TYPE(ref));
    if (TYPE_ADDR_SPACE(TREE_TYPE(base)))
        refuse("memory of another address space");
    body.open("ref");
    type(TREE_TYPE(ref));
    base_address(base);
    body.number(is_indirect(base) ? min_align_of_type(TREE_TYPE(base)) : 1).number(size_of(size));
    offset(components(ref, true));
    region(ref);
    // No type can set apart two accesses that name one variable.
    if (flag_strict_aliasing && object && (!DECL_P(object) || may_be_aliased(object)) &&
        TREE_CODE(object) != STRING_CST)
        access_path(ref, base);
    if (is_indirect(base) && MR_DEPENDENCE_CLIQUE(base))
        body.open("restrict")
            .number(MR_DEPENDENCE_CLIQUE(base))
            .number(MR_DEPENDENCE_BASE(base))
            .close();
    body.flag(TREE_THIS_VOLATILE(ref), "volatile")
        .flag(handled_component_p(ref), "member")
        .flag(reverse_storage_order_for_component_p(ref) ||
                  (TREE_CODE(ref) == MEM_REF && REF_REVERSE_STORAGE_ORDER(ref) &&
                   !AGGREGATE_TYPE_P(TREE_TYPE(ref))),
              "reversed")
        .close();
}
