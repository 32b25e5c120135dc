// The real meaning of those opaque ops that are plain IEEE arithmetic, by the names that the LLVM
// importer gives them. Where the target may choose the result, as with a NaN's bits, a subnormal
// number or a fused multiplication, it is not known. Nor is that of any op with fast-math flags.
#include <float.h>
#include <math.h>
#include <string.h>

#include "verify/concrete/machine.h"

// It holds every number of the other formats, and every 64-bit integer where it is the x87's.
typedef long double real;

enum { X87_BITS = 80, HAS_X87 = LDBL_MANT_DIG == 64 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

static bool is_format(const sp_type *type) {
    return type->kind == SP_TYPE_FLOAT && FLT_EVAL_METHOD == 0 &&
           (type->bits == 32 || type->bits == 64 || (type->bits == X87_BITS && HAS_X87));
}

static bool is_subnormal(real number, uint32_t width) {
    real least = width == 32 ? FLT_MIN : width == 64 ? DBL_MIN : LDBL_MIN;
    return number != 0 && number < least && number > -least;
}

static bool decode(sp_u128 bits, uint32_t width, real *number) {
    uint32_t low = (uint32_t)bits;
    uint64_t word = (uint64_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &word, sizeof wide);
    *number = width == 32 ? narrow : wide;
    if (width == X87_BITS) {
        bool has_exponent = bits >> 64 & INT16_MAX;
        if (has_exponent != word >> 63)
            return false; // not a canonical encoding
        memcpy(number, &bits, sizeof *number < sizeof bits ? sizeof *number : sizeof bits);
    }
    return !is_subnormal(*number, width);
}

sp_u128 sp_float_bits(long double number, uint32_t width) {
    float narrow = (float)number;
    double wide = (double)number;
    uint32_t low;
    uint64_t word;
    sp_u128 bits = 0;
    memcpy(&low, &narrow, sizeof low);
    memcpy(&word, &wide, sizeof word);
    if (width == X87_BITS && HAS_X87)
        memcpy(&bits, &number, X87_BITS / 8);
    else
        bits = width == 32 ? low : word;
    return bits & sp_low_bits(width);
}

static sp_scalar any_number(const sp_machine *machine, uint32_t width) {
    return machine->cautious ? (sp_scalar){.unknown = sp_low_bits(width)} : sp_vague();
}

static sp_scalar encode(const sp_machine *machine, real number, uint32_t width) {
    if (isnan(number) || is_subnormal(number, width))
        return any_number(machine, width);
    return (sp_scalar){.bits = sp_float_bits(number, width)};
}

#define APPLY(type, sign, a, b)                                                                    \
    ((sign) == '+'   ? (type)(a) + (type)(b)                                                       \
     : (sign) == '-' ? (type)(a) - (type)(b)                                                       \
     : (sign) == '*' ? (type)(a) * (type)(b)                                                       \
                     : (type)(a) / (type)(b))

// Rounds once, in the format itself.
static real arithmetic(char sign, real a, real b, uint32_t width) {
    if (width == 32)
        return APPLY(float, sign, a, b);
    return width == 64 ? APPLY(double, sign, a, b) : APPLY(real, sign, a, b);
}

// Fusing changes nothing where the product is exact, as a double is for two floats.
static bool is_exact_product(real a, real b, uint32_t width) {
    if (width == 32)
        return arithmetic('*', a, b, 32) == arithmetic('*', a, b, 64);
    return (float)a == a && (float)b == b;
}

static real rounded(real number, int direction) {
    const real whole = 0x1p62L;
    if (!(number > -whole && number < whole))
        return LDBL_MANT_DIG > 62 && !isinf(number) ? (real)NAN : number;
    real cut = (real)(int64_t)number;
    cut += (direction > 0 && cut < number) - (direction < 0 && cut > number);
    return cut == 0 && signbit(number) ? -0.0L : cut;
}

// Takes a word off the front of the text, with the space after it.
static bool take(const char **text, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0 || ((*text)[length] && (*text)[length] != ' '))
        return false;
    *text += length + ((*text)[length] == ' ');
    return true;
}

static bool is_intrinsic(const char *text, const char *stem) {
    return !strncmp(text, stem, strlen(stem));
}

static sp_scalar compare(const char *text, real a, real b) {
    // In LLVM's order, in which the bits stand for equal, greater, less and unordered.
    static const char *const names[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                        "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    uint32_t outcome = a == b ? 1 : a > b ? 2 : a < b ? 4 : 8;
    for (uint32_t i = 0; i < SP_COUNT_OF(names); i++)
        if (take(&text, names[i]))
            return (sp_scalar){.bits = (i & outcome) != 0};
    return sp_vague();
}

static sp_scalar to_integer(real number, bool is_signed, uint32_t width) {
    if (width > 64 || !HAS_X87)
        return sp_vague();
    real limit = (real)((sp_u128)1 << (width - is_signed));
    if (!(number < limit && number > (is_signed ? -limit : 0) - 1))
        return sp_poison();
    return (sp_scalar){.bits = (sp_u128)(sp_i128)number & sp_low_bits(width)};
}

static sp_scalar from_integer(const sp_machine *machine, const char *text, sp_u128 bits,
                              const sp_type *from, const sp_type *to) {
    bool is_signed = take(&text, "sitofp");
    if ((!is_signed && !take(&text, "uitofp")) || !is_format(to) || from->bits > 64 || !HAS_X87)
        return sp_vague();
    sp_i128 number = sp_sign_extend(bits, from->bits);
    if (take(&text, "nneg") && number < 0)
        return sp_poison();
    return encode(machine, (real)(is_signed ? number : (sp_i128)bits), to->bits);
}

static sp_scalar intrinsic(const sp_machine *machine, const char *text, const real *x,
                           uint32_t width) {
    if (is_intrinsic(text, "llvm.fmuladd.") || is_intrinsic(text, "llvm.fma.")) {
        real product = arithmetic('*', x[0], x[1], width);
        if (!is_exact_product(x[0], x[1], width) || is_subnormal(product, width))
            return any_number(machine, width);
        return encode(machine, arithmetic('+', product, x[2], width), width);
    }
    static const char *const roundings[] = {"llvm.floor.", "llvm.trunc.", "llvm.ceil."};
    for (int i = 0; i < 3; i++)
        if (is_intrinsic(text, roundings[i]))
            return encode(machine, rounded(x[0], i - 1), width);
    return sp_vague();
}

static sp_scalar on_numbers(const sp_machine *machine, const char *text, const real *x,
                            const sp_type *to) {
    static const char *const names[] = {"fadd", "fsub", "fmul", "fdiv"};
    if (take(&text, "fcmp"))
        return compare(text, x[0], x[1]);
    if (to->kind == SP_TYPE_INT && take(&text, "fptosi"))
        return to_integer(x[0], true, to->bits);
    if (to->kind == SP_TYPE_INT && take(&text, "fptoui"))
        return to_integer(x[0], false, to->bits);
    if (!is_format(to))
        return sp_vague();
    if (take(&text, "fpext") || take(&text, "fptrunc"))
        return encode(machine, x[0], to->bits);
    for (size_t i = 0; i < SP_COUNT_OF(names); i++)
        if (take(&text, names[i]))
            return encode(machine, arithmetic("+-*/"[i], x[0], x[1], to->bits), to->bits);
    return intrinsic(machine, text, x, to->bits);
}

static bool is_fast(const char *text) {
    static const char *const flags[] = {" reassoc", " nnan",     " ninf", " nsz",
                                        " arcp",    " contract", " afn"};
    for (size_t i = 0; i < SP_COUNT_OF(flags); i++)
        if (strstr(text, flags[i]))
            return true;
    return false;
}

bool sp_may_be_float_op(const sp_value *op) {
    if (!op->text || !op->arg_count || op->arg_count > 3 || !op->type->lane_count ||
        is_fast(op->text))
        return false;
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (op->args[i]->type->lane_count != op->type->lane_count ||
            !sp_type_equal(op->args[i]->type, op->args[0]->type))
            return false;
    return sp_type_is_scalar(op->type) || op->type->kind == SP_TYPE_VECTOR;
}

sp_scalar sp_float_op(const sp_machine *machine, const sp_value *op, const sp_scalar *args) {
    const sp_type *from = sp_lane_type(op->args[0]->type);
    const sp_type *to = sp_lane_type(op->type);
    const char *text = op->text;
    if (!sp_is_known(&args[0]) || !sp_is_known(&args[1]) || !sp_is_known(&args[2]))
        return sp_vague();
    if (from->kind == SP_TYPE_INT)
        return from_integer(machine, text, args->bits, from, to);
    real x[3] = {0};
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (!is_format(from) || !decode(args[i].bits, from->bits, &x[i]))
            return sp_vague();
    sp_u128 sign = (sp_u128)1 << (from->bits - 1);
    if (from->bits == to->bits && take(&text, "fneg"))
        return (sp_scalar){.bits = args->bits ^ sign};
    if (from->bits == to->bits && is_intrinsic(text, "llvm.fabs."))
        return (sp_scalar){.bits = args->bits & ~sign};
    return on_numbers(machine, text, x, to);
}
