// The built-in and internal functions whose meaning is more than their flags say.
#include "bridge/gcc/importer.h"
#include "core/base/words.h"

enum { MOST_ARGUMENTS = 8 };

typedef struct builtin {
    const char *name;
    type result;
    typed args[MOST_ARGUMENTS];
    uint32_t count;
} builtin;

static const char *name_of(const node *call) {
    const node *known =
        sp_gcc_is(NTH(call, 3), "internal") ? NTH(call, 3) : call_flag(call, "builtin");
    return known ? NTH(known, 0)->word : "";
}

static bool is_among(const char *name, const char *names) {
    return sp_among_words(names, name, strlen(name));
}

// A checked one aborts where it would overflow its buffer. GCC takes that for undefined.
static sp_value *move_memory(importer *im, const builtin *b) {
    sp_value *to = b->args[0].value, *size = b->args[2].value, *from = b->args[1].value;
    if (b->count > 3)
        EMIT(im, SP_OP_ASSUME, &sp_void_type, sp_gcc_compare(im, SP_ULE, size, b->args[3].value));
    // A move onto itself is not taken to rid the bytes of their type.
    if (strstr(b->name, "memmove") && im->reading.to_refute && im->is_before)
        EMIT(im, SP_OP_ASSUME, &sp_void_type, sp_gcc_compare(im, SP_NE, to, from));
    if (strstr(b->name, "memset"))
        EMIT(im, SP_OP_FILL, &sp_void_type, to, sp_gcc_resize(im, b->args[1], 8), size);
    else
        EMIT(im, strstr(b->name, "memmove") ? SP_OP_MEMMOVE : SP_OP_MEMCPY, &sp_void_type, to, from,
             size);
    return strstr(b->name, "mempcpy") ? EMIT(im, SP_OP_PTRADD, to->type, to, size) : to;
}

// It works on the operands' whole values, and tells whether the result's type holds the outcome.
static sp_value *with_overflow(importer *im, const builtin *b) {
    const sp_type *of = b->result.ir->fields->type;
    sp_overflow kind = *b->name == 'A' ? SP_UADD : *b->name == 'S' ? SP_USUB : SP_UMUL;
    for (int i = 0; i < 2; i++)
        if (b->args[i].value->type != of || is_signed(b->args[i].kind) != is_signed(b->result.kind))
            return NULL;
    sp_value *x = b->args[0].value, *y = b->args[1].value;
    sp_value *result = EMIT(im,
                            kind == SP_UADD   ? SP_OP_ADD
                            : kind == SP_USUB ? SP_OP_SUB
                                              : SP_OP_MUL,
                            of, x, y);
    sp_value *overflows = EMIT(im, SP_OP_OVERFLOWS, sp_int_type(im->module, 1), x, y);
    overflows->aux = kind + is_signed(b->result.kind);
    return EMIT(im, SP_OP_BUILD, b->result.ir, result,
                sp_gcc_resize(im, (typed){overflows, 'u', NULL}, of->bits));
}

static sp_value *count_bits(importer *im, const builtin *b) {
    sp_value *value = b->args[0].value;
    sp_op op = *b->name == 'p' ? SP_OP_CTPOP : b->name[1] == 'l' ? SP_OP_CTLZ : SP_OP_CTTZ;
    sp_value *count = EMIT(im, op, value->type, value);
    if (op != SP_OP_CTPOP) {
        sp_value *is_zero = sp_gcc_compare(im, SP_EQ, value, sp_gcc_constant(im, value->type, 0));
        sp_value *poison = sp_gcc_emit(im, SP_OP_POISON, value->type, 0, NULL);
        count = EMIT(im, SP_OP_SELECT, value->type, is_zero, poison, count);
    }
    return sp_gcc_resize(im, (typed){count, 'u', NULL}, b->result.ir->bits);
}

static sp_value *sum_lanes(importer *im, sp_value *vector) {
    sp_value *sum = sp_gcc_member(im, vector, 0);
    for (uint32_t i = 1; i < vector->type->count; i++)
        sum = EMIT(im, SP_OP_ADD, sum->type, sum, sp_gcc_member(im, vector, i));
    return sum;
}

static sp_value *allocate(importer *im, const builtin *b) {
    enum { BIGGEST_ALIGNMENT = 16 };
    sp_value *made = EMIT(im, SP_OP_LOCAL, b->result.ir, b->args[0].value);
    made->aux = 1;
    made->align = b->count > 1 ? (uint64_t)sp_const_bits(b->args[1].value) / 8 : BIGGEST_ALIGNMENT;
    return made;
}

static sp_value *expand(importer *im, const node *call, const builtin *b) {
    if (!b->count)
        return NULL;
    if (b->count >= 3 &&
        is_among(b->name, "memcpy memmove mempcpy memset __memcpy_chk __memmove_chk __mempcpy_chk "
                          "__memset_chk"))
        return move_memory(im, b);
    if (is_among(b->name, "expect expect_with_probability BUILTIN_EXPECT"))
        return b->args[0].value;
    if (is_among(b->name, "alloca alloca_with_align alloca_with_align_and_max"))
        return allocate(im, b);
    if (!b->result.ir->lane_count)
        return NULL;
    if (is_among(b->name, "bswap16 bswap32 bswap64 bswap128"))
        return EMIT(im, SP_OP_BSWAP, b->result.ir,
                    sp_gcc_resize(im, b->args[0], b->result.ir->bits)); // it may be promoted
    if (is_among(b->name, "popcount popcountl popcountll clz clzl clzll ctz ctzl ctzll"))
        return count_bits(im, b);
    if (is_among(b->name, "REDUC_PLUS") && b->result.ir->kind == SP_TYPE_INT)
        return sum_lanes(im, b->args[0].value);
    sp_value *made = is_among(b->name, "ADD_OVERFLOW SUB_OVERFLOW MUL_OVERFLOW") && b->count == 2 &&
                             b->result.ir->kind == SP_TYPE_STRUCT
                         ? with_overflow(im, b)
                         : NULL;
    bool computes = call_flag(call, "const") && call_flag(call, "nothrow") &&
                    !call_flag(call, "looping") && b->result.kind != 'p';
    for (uint32_t i = 0; i < b->count; i++)
        computes &= b->args[i].kind != 'p';
    if (made || !computes)
        return made;
    return sp_gcc_opaque(im, sp_format(im->arena, "%s:%c", b->name, b->result.kind), b->result.ir,
                         b->args, b->count);
}

bool sp_gcc_expand_builtin(importer *im, const node *call) {
    builtin b = {name_of(call), sp_gcc_type(im, NTH(call, 2)), .count = 0};
    if (!strcmp(b.name, "unreachable")) {
        sp_gcc_emit(im, SP_OP_UNREACHABLE, &sp_void_type, 0, NULL);
        im->at = NULL;
        return true;
    }
    if (!*b.name || !b.result.ir)
        return false;
    SP_GCC_EACH(it, NTH(call, 4)->first) {
        if (b.count == MOST_ARGUMENTS || sp_gcc_is(it, "ref"))
            return false;
        b.args[b.count++] = sp_gcc_value(im, it);
    }
    sp_value *result = expand(im, call, &b);
    if (result)
        sp_gcc_assign(im, NTH(call, 1), result);
    return result;
}

static void know_allocator(const node *call, sp_effects *effects) {
    static const struct {
        const char *name;
        sp_effects role;
    } allocators[] = {
        {"malloc", {.heap = SP_HEAP_ALLOC, .size_arg = 1, .family = "malloc"}},
        {"calloc",
         {.heap = SP_HEAP_ALLOC_ZEROED, .size_arg = 1, .count_arg = 2, .family = "malloc"}},
        {"realloc", {.heap = SP_HEAP_REALLOC, .size_arg = 2, .freed_arg = 1, .family = "malloc"}},
        {"free", {.heap = SP_HEAP_FREE, .freed_arg = 1, .family = "malloc"}},
        {"new", {.heap = SP_HEAP_ALLOC, .size_arg = 1, .family = "new"}},
        {"delete", {.heap = SP_HEAP_FREE, .freed_arg = 1, .family = "new"}},
    };
    for (size_t i = 0; i < SP_COUNT_OF(allocators); i++) {
        bool is_operator = !strcmp(allocators[i].role.family, "new");
        if (is_operator ? !call_flag(call, allocators[i].name)
                        : strcmp(name_of(call), allocators[i].name) != 0)
            continue;
        uint32_t flags = effects->flags | SP_FN_LIBRARY | SP_FN_WILLRETURN;
        *effects = allocators[i].role;
        effects->flags = flags;
    }
}

static bool tests_for_zero(const node *list) {
    return (sp_gcc_is(list, "eq_expr") || sp_gcc_is(list, "ne_expr")) &&
           sp_gcc_is(NTH(list, 2), "const") && !sp_gcc_bits(NTH(NTH(list, 2), 1));
}

static bool is_only_tested(const node *list, const char *name) {
    SP_GCC_EACH(it, list->first)
    if (it->is_list ? !is_only_tested(it, name)
                    : sp_gcc_is(it, name) && !sp_gcc_is(list, "def") && !tests_for_zero(list))
        return false;
    return true;
}

// Its result is zero just where memcmp's is. So the two are one where nothing else is asked of
// that.
static void know_memcmp_eq(importer *im, const node *call, sp_value *op) {
    const node *result = NTH(call, 1);
    if (op->args[0]->op != SP_OP_GLOBAL || !sp_gcc_is(result, "def") ||
        !is_only_tested(im->frame->function, NTH(result, 0)->word))
        return;
    sp_global *plain = sp_module_global(im->module, "memcmp");
    if (!plain) {
        plain = sp_module_add_global(im->module, "memcmp", 0, 1);
        plain->flags = op->args[0]->global->flags;
    }
    op->args[0]->global = plain;
}

void sp_gcc_know_library(importer *im, const node *call, sp_value *op, sp_effects *effects,
                         sp_attrs *attrs) {
    const char *name = name_of(call);
    know_allocator(call, effects);
    if (!strcmp(name, "memcmp_eq"))
        know_memcmp_eq(im, call, op);
    if (is_among(name, "strcpy stpcpy strncpy stpncpy strcat strncat bzero bcopy __strcpy_chk "
                       "__stpcpy_chk __strncpy_chk __stpncpy_chk __strcat_chk __strncat_chk"))
        effects->flags |= SP_FN_WILLRETURN | SP_FN_NO_READ_HIDDEN | SP_FN_NO_WRITE_HIDDEN |
                          SP_FN_NOFREE | SP_FN_NOSYNC;
    // The variable arguments are among what only callees can name.
    if (is_among(name, "va_start va_end va_copy VA_ARG")) {
        effects->flags |= SP_FN_WILLRETURN | SP_FN_NOFREE | SP_FN_NOSYNC | SP_FN_NO_WRITE_OTHER |
                          SP_FN_NO_WRITE_HIDDEN | SP_FN_NO_WRITE_ERRNO | SP_FN_NO_READ_OTHER |
                          SP_FN_NO_READ_ERRNO;
        for (uint32_t i = 1; i < op->arg_count; i++)
            attrs[i].flags |= op->args[i]->type->kind == SP_TYPE_PTR ? SP_ATTR_NOCAPTURE : 0;
        attrs[op->arg_count - 1].flags |= !strcmp(name, "va_end") ? SP_ATTR_NO_READ : 0;
    }
    if (is_among(name, "strncpy __strncpy_chk") && op->args[3]->op == SP_OP_CONST &&
        sp_const_bits(op->args[3]) - 1 < INT64_MAX) {
        sp_byte_range all = {0, (int64_t)sp_const_bits(op->args[3])};
        attrs[1].initializes = sp_memdup(&im->module->arena, &all, sizeof all);
        attrs[1].initializes_count = 1;
    }
}
