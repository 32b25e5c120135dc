// The variables, functions, labels and literals that a function names.
#include "bridge/gcc/plugin/snapshot.h"

enum { LARGEST_CONSTANT = 1 << 14, MOST_CONSTANTS = 64 };

// The assembler's name is never asked for. To give one out early could change the object file.
static const char *name_of(tree decl) {
    const char *name = DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "unnamed";
    if (TREE_CODE(decl) == FUNCTION_DECL && fndecl_built_in_p(decl, BUILT_IN_NORMAL))
        return startswith(name, "__builtin_") ? name + strlen("__builtin_") : name;
    if (HAS_DECL_ASSEMBLER_NAME_P(decl) && DECL_ASSEMBLER_NAME_SET_P(decl))
        name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(decl));
    return name + (*name == '*');
}

static symtab_node *symbol_of(tree decl) {
    return VAR_OR_FUNCTION_DECL_P(decl) ? symtab_node::get(decl) : nullptr;
}

void Snapshot::declare_global(tree decl, const std::string &id) {
    bool is_code = TREE_CODE(decl) == FUNCTION_DECL || TREE_CODE(decl) == LABEL_DECL;
    bool is_sized = !is_code && DECL_SIZE_UNIT(decl) && tree_fits_shwi_p(DECL_SIZE_UNIT(decl));
    bool is_constant = !is_code && !TREE_THIS_VOLATILE(decl) &&
                       (TREE_READONLY(decl) || TREE_CODE(decl) == CONST_DECL);
    symtab_node *symbol = symbol_of(decl);
    // The linker may choose a larger one.
    bool may_grow = DECL_COMMON(decl) || (symbol && DECL_WEAK(decl));
    bool is_alias = symbol && (symbol->alias || symbol->has_aliases_p()) && VAR_P(decl);
    bool may_be_null = symbol && DECL_WEAK(decl) && DECL_EXTERNAL(decl) && !DECL_COMDAT(decl);
    bool is_unaliased = VAR_P(decl) && !is_constant && !may_be_aliased(decl);
    declarations.open("global").word(id.c_str()).name(name_of(decl));
    declarations.number(is_sized ? tree_to_shwi(DECL_SIZE_UNIT(decl)) : 0)
        .number(is_code ? 1 : DECL_ALIGN_UNIT(decl))
        .flag(is_code, "function")
        .flag(is_constant, "constant")
        .flag(is_code || !is_sized || may_grow || DECL_EXTERNAL(decl), "external")
        .flag(is_alias || may_be_null, "uncertain")
        .flag(VAR_P(decl) && DECL_THREAD_LOCAL_P(decl), "per_thread")
        .flag(is_unaliased, "unaliased")
        .close();
    if (is_unaliased)
        statics.push_back(decl);
    if (is_constant && is_sized && symbol)
        constants.push_back(decl);
}

// Returns the word that stands for its address.
std::string Snapshot::declare(tree decl) {
    if (TREE_CODE(decl) == STRING_CST) {
        std::string bytes(TREE_STRING_POINTER(decl), TREE_STRING_LENGTH(decl));
        bytes.resize(MAX(int_size_in_bytes(TREE_TYPE(decl)), 0));
        Text literal;
        literal.open("literal").number(TYPE_ALIGN_UNIT(TREE_TYPE(decl)));
        return literal.hex((const unsigned char *)bytes.data(), bytes.size()).close().bytes;
    }
    if (!DECL_P(decl) || (VAR_P(decl) && DECL_HARD_REGISTER(decl))) {
        refuse(DECL_P(decl) ? "a register variable" : get_tree_code_name(TREE_CODE(decl)));
        return "none";
    }
    bool is_builtin = TREE_CODE(decl) == FUNCTION_DECL && fndecl_built_in_p(decl, BUILT_IN_NORMAL);
    bool is_local = TREE_CODE(decl) == PARM_DECL || TREE_CODE(decl) == RESULT_DECL ||
                    (VAR_P(decl) && !is_global_var(decl));
    std::string id = is_builtin ? "b" + std::to_string(DECL_FUNCTION_CODE(decl))
                                : (is_local ? "l" : "g") + std::to_string(DECL_UID(decl));
    if (!declared.insert(decl).second)
        return id;
    if (is_local && DECL_NONLOCAL(decl))
        refuse("a variable of an enclosing function");
    if (is_local)
        declarations.open("local")
            .word(id.c_str())
            .name(name_of(decl))
            .number(size_of(DECL_SIZE_UNIT(decl)))
            .number(DECL_ALIGN_UNIT(decl))
            .close();
    else
        declare_global(decl, id);
    return id;
}

bool Snapshot::encode(tree value, unsigned char *bytes, HOST_WIDE_INT offset, HOST_WIDE_INT size,
                      Text &pointers) {
    STRIP_NOPS(value);
    HOST_WIDE_INT length = int_size_in_bytes(TREE_TYPE(value));
    if (length < 0 || offset < 0 || offset + length > size)
        return false;
    if (!length || native_encode_initializer(value, bytes + offset, (int)length) == length)
        return true;
    memset(bytes + offset, 0, length);
    poly_int64 addend = 0;
    if (TREE_CODE(value) == POINTER_PLUS_EXPR && ptrdiff_tree_p(TREE_OPERAND(value, 1), &addend))
        value = tree_strip_nop_conversions(TREE_OPERAND(value, 0));
    if (TREE_CODE(value) == ADDR_EXPR) {
        poly_int64 inner;
        tree target = get_addr_base_and_unit_offset(TREE_OPERAND(value, 0), &inner);
        if (!target || !(DECL_P(target) || TREE_CODE(target) == STRING_CST) ||
            length * 8 != POINTER_SIZE)
            return false;
        pointers.open("pointer").number(offset).word(declare(target).c_str());
        pointers.number((addend + inner).to_constant()).close();
        return true;
    }
    if (TREE_CODE(value) != CONSTRUCTOR || TYPE_REVERSE_STORAGE_ORDER(TREE_TYPE(value)))
        return false;
    HOST_WIDE_INT next = 0;
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(value); i++) {
        tree key = CONSTRUCTOR_ELT(value, i)->index, member = CONSTRUCTOR_ELT(value, i)->value;
        HOST_WIDE_INT start;
        if (key && TREE_CODE(key) == FIELD_DECL && !DECL_BIT_FIELD(key)) {
            start = int_byte_position(key);
        } else if (TREE_CODE(TREE_TYPE(value)) == ARRAY_TYPE && (!key || tree_fits_shwi_p(key))) {
            next = key ? tree_to_shwi(key) : next;
            start = next++ * int_size_in_bytes(TREE_TYPE(TREE_TYPE(value)));
        } else {
            return false;
        }
        if (!encode(member, bytes, offset + start, size, pointers))
            return false;
    }
    return true;
}

// The list grows, since one constant may point to another.
void Snapshot::add_contents() {
    for (size_t i = 0; i < constants.size() && i < MOST_CONSTANTS; i++) {
        tree decl = constants[i], value = ctor_for_folding(decl);
        HOST_WIDE_INT size = tree_to_shwi(DECL_SIZE_UNIT(decl));
        if (value == error_mark_node || size > LARGEST_CONSTANT)
            continue;
        std::vector<unsigned char> bytes(size);
        Text pointers;
        if (value && !encode(value, bytes.data(), 0, size, pointers))
            continue;
        std::string id = declare(decl);
        declarations.open("contents").word(id.c_str()).hex(bytes.data(), size).bytes +=
            pointers.bytes;
        declarations.close();
    }
}
