// The real meaning of those opaque ops that are plain IEEE arithmetic, by the names that the LLVM
// importer gives them. Where the target may choose the result, as with a NaN's bits, a subnormal
// number or a fused multiplication, it is not known. Nor is that of an op with fast-math flags,
// unless after has the same opaque ops and the numbers are short.
#include <float.h>
#include <math.h>
#include <string.h>

#include "verify/concrete/machine.h"

// It holds every number of the other formats, and every 64-bit integer where it is the x87's.
typedef long double real;

enum {
    HALF_BITS = 16,
    X87_BITS = 80,
    HAS_X87 = LDBL_MANT_DIG == 64 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
};

static bool is_format(const sp_type *type) {
    return type->kind == SP_TYPE_FLOAT && FLT_EVAL_METHOD == 0 &&
           (type->bits == HALF_BITS || type->bits == 32 || type->bits == 64 ||
            (type->bits == X87_BITS && HAS_X87));
}

enum {
    HALF_SHIFT = 13,
    HALF_REBIAS = 112 << 10,
    HALF_INFINITY = 0x7c00,
    HALF_LEAST = 0x400,
    HALF_SIGN = 0x8000
};

// Takes subnormal numbers for zero.
static real half_number(uint32_t bits) {
    uint32_t size = bits % HALF_SIGN, wide = (size + HALF_REBIAS) << HALF_SHIFT;
    float number;
    memcpy(&number, &wide, sizeof number);
    number = size < HALF_LEAST       ? 0
             : size < HALF_INFINITY  ? number
             : size == HALF_INFINITY ? INFINITY
                                     : NAN;
    return bits & HALF_SIGN ? -number : number;
}

// Rounds towards zero.
static uint32_t half_bits(real number) {
    float narrow = (float)(signbit(number) ? -number : number);
    uint32_t wide;
    memcpy(&wide, &narrow, sizeof wide);
    wide >>= HALF_SHIFT;
    uint32_t size = wide < HALF_REBIAS + HALF_LEAST ? 0 : wide - HALF_REBIAS;
    size = isnan(number)          ? HALF_INFINITY + HALF_LEAST / 2
           : size < HALF_INFINITY ? size
                                  : HALF_INFINITY;
    return size | (signbit(number) ? HALF_SIGN : 0);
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
    if (width == HALF_BITS) {
        *number = half_number(low);
        return *number != 0 || low % HALF_SIGN == 0;
    }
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
        bits = width == HALF_BITS ? half_bits(number) : width == 32 ? low : word;
    return bits & sp_low_bits(width);
}

static sp_scalar any_number(const sp_machine *machine, uint32_t width) {
    return machine->cautious ? (sp_scalar){.unknown = sp_low_bits(width)} : sp_vague();
}

// After picks a sign, where that can tell it from before.
static sp_scalar any_nan(sp_machine *machine, uint32_t width) {
    machine->makes_nan = true;
    if (!machine->before || !machine->before->makes_nan ||
        sp_is_granted(machine, SP_LOOSE_NAN_BITS))
        return machine->cautious ? sp_free_pick(machine, width) : sp_vague();
    sp_u128 sign = (sp_u128)1 << (width - 1);
    return (sp_scalar){.bits = (sp_float_bits(NAN, width) & ~sign) |
                               (sp_draw_choice(machine, machine->at, 0) & sign)};
}

static sp_scalar encode(sp_machine *machine, real number, uint32_t width) {
    if (isnan(number))
        return any_nan(machine, width);
    // Of `half`, only the numbers that need no rounding are known.
    if (width == HALF_BITS && half_number(half_bits(number)) != number)
        return any_number(machine, width);
    if (is_subnormal(number, width))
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

// Sums and products of a few such numbers are exact, in whatever order they are taken.
static bool is_short(real number) {
    const real grain = 64, largest = 1024;
    return number >= -largest && number <= largest && rounded(number * grain, 0) == number * grain;
}

// Long division, in which each step is exact.
static real remainder_of(real a, real b) {
    real rest = a < 0 ? -a : a, unit = b < 0 ? -b : b, step = unit;
    if (!isfinite(a) || !isfinite(b) || b == 0 || rest / unit > 0x1p60L)
        return NAN;
    while (step * 2 <= rest)
        step *= 2;
    while (step >= unit) {
        rest -= rest >= step ? step : 0;
        step /= 2;
    }
    return a == 0 ? a : a < 0 ? -rest : rest;
}

static real short_root(real number) {
    enum { NEWTON_STEPS = 40 };
    real root = 1;
    for (int i = 0; i < NEWTON_STEPS; i++)
        root = (root + number / root) / 2;
    root = (float)root;
    return number == 0 ? number : root > 0 && root * root == number ? root : NAN;
}

static bool is_among(const char *names, const char *name, size_t length) {
    for (const char *at = names; *at; at += strcspn(at, " ") + 1)
        if (strcspn(at, " ") == length && !strncmp(at, name, length))
            return true;
    return false;
}

// The few points at which every C library gives the same.
static real fixed_point(const char *name, size_t length, const real *x) {
    if (is_among("round roundeven rint nearbyint ", name, length))
        return rounded(x[0], 0) == x[0] ? x[0] : NAN;
    if (is_among("pow ", name, length))
        return x[0] == 1 || x[1] == 0 ? 1 : x[0] == 0 && !signbit(x[0]) && x[1] > 0 ? 0 : NAN;
    if (x[0] == 0 &&
        is_among("sin tan asin atan sinh tanh asinh atanh expm1 log1p cbrt erf ", name, length))
        return x[0];
    if (x[0] == 0 && is_among("cos cosh exp exp2 exp10 ", name, length))
        return 1;
    return x[0] == 1 && is_among("log log2 log10 acos acosh ", name, length) ? 0 : NAN;
}

// Of a function that C and LLVM name alike. NaN where the value is not one that all agree on.
static real exact_value(const char *name, size_t length, const real *x) {
    enum { FLOOR, TRUNC, CEIL, FABS, SQRT, FMOD, MINNUM, MAXNUM, NONE };
    static const char *const names[] = {"floor", "trunc", "ceil",   "fabs",
                                        "sqrt",  "fmod",  "minnum", "maxnum"};
    int which = FLOOR;
    while (which < NONE &&
           (strlen(names[which]) != length || strncmp(name, names[which], length) != 0))
        which++;
    if (isnan(x[0]) || isnan(x[1]))
        return NAN;
    if (which == NONE)
        return fixed_point(name, length, x);
    if (which <= CEIL)
        return rounded(x[0], which - TRUNC);
    if (which >= MINNUM)
        return signbit(x[0]) != signbit(x[1]) && x[0] == x[1]
                   ? NAN
                   : x[(x[0] < x[1]) == (which == MAXNUM)];
    if (which == FABS)
        return signbit(x[0]) ? -x[0] : x[0];
    return which == SQRT ? short_root(x[0]) : remainder_of(x[0], x[1]);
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

static sp_scalar from_integer(sp_machine *machine, const char *text, sp_u128 bits,
                              const sp_type *from, const sp_type *to) {
    bool is_signed = take(&text, "sitofp");
    if ((!is_signed && !take(&text, "uitofp")) || !is_format(to) || from->bits > 64 || !HAS_X87)
        return sp_vague();
    sp_i128 number = sp_sign_extend(bits, from->bits);
    if (take(&text, "nneg") && number < 0)
        return sp_poison();
    return encode(machine, (real)(is_signed ? number : (sp_i128)bits), to->bits);
}

static sp_scalar intrinsic(sp_machine *machine, const char *text, const real *x, uint32_t width) {
    if (is_intrinsic(text, "llvm.fmuladd.") || is_intrinsic(text, "llvm.fma.")) {
        real product = arithmetic('*', x[0], x[1], width);
        if (!is_exact_product(x[0], x[1], width) || is_subnormal(product, width))
            return any_number(machine, width);
        return encode(machine, arithmetic('+', product, x[2], width), width);
    }
    size_t prefix = strlen("llvm.");
    real number = is_intrinsic(text, "llvm.")
                      ? exact_value(text + prefix, strcspn(text + prefix, "."), x)
                      : NAN;
    return isnan(number) ? sp_vague() : encode(machine, number, width);
}

static sp_scalar on_numbers(sp_machine *machine, const char *text, const real *x,
                            const sp_type *to) {
    static const char *const names[] = {"fadd", "fsub", "fmul", "fdiv"};
    if (take(&text, "fcmp"))
        return compare(text, x[0], x[1]);
    if (to->kind == SP_TYPE_INT && take(&text, "fptosi"))
        return to_integer(x[0], true, to->bits);
    if (to->kind == SP_TYPE_INT && take(&text, "fptoui"))
        return to_integer(x[0], false, to->bits);
    bool rounds = is_intrinsic(text, "llvm.lround.") || is_intrinsic(text, "llvm.lrint.");
    if (rounds && is_short(x[0]) && rounded(x[0], 0) == x[0])
        return to_integer(x[0], true, to->bits);
    if (!is_format(to))
        return sp_vague();
    if (take(&text, "frem"))
        return intrinsic(machine, "llvm.fmod", x, to->bits);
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
        strstr(op->text, "bfloat"))
        return false;
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (op->args[i]->type->lane_count != op->type->lane_count ||
            !sp_type_equal(op->args[i]->type, op->args[0]->type))
            return false;
    return sp_type_is_scalar(op->type) || op->type->kind == SP_TYPE_VECTOR;
}

sp_scalar sp_float_op(sp_machine *machine, const sp_value *op, const sp_scalar *args) {
    const sp_type *from = sp_lane_type(op->args[0]->type);
    const sp_type *to = sp_lane_type(op->type);
    const char *text = op->text;
    if (!sp_is_known(&args[0]) || !sp_is_known(&args[1]) || !sp_is_known(&args[2]))
        return sp_vague();
    const sp_plan *plan = machine->plan;
    bool fast = is_fast(text);
    if (fast && (!plan->rival || plan->rival->opaque_ops != plan->opaque_ops))
        return sp_vague();
    if (from->kind == SP_TYPE_INT)
        return from_integer(machine, text, args->bits, from, to);
    real x[3] = {0};
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (!is_format(from) || !decode(args[i].bits, from->bits, &x[i]) ||
            (fast && (!is_short(x[i]) || (x[i] == 0 && signbit(x[i])))))
            return sp_vague();
    sp_u128 sign = (sp_u128)1 << (from->bits - 1);
    if (from->bits == to->bits && take(&text, "fneg"))
        return (sp_scalar){.bits = args->bits ^ sign};
    if (from->bits == to->bits && is_intrinsic(text, "llvm.fabs."))
        return (sp_scalar){.bits = args->bits & ~sign};
    sp_scalar result = on_numbers(machine, text, x, to);
    real number = 0;
    if (fast && to->kind == SP_TYPE_FLOAT &&
        !(sp_is_known(&result) && decode(result.bits, to->bits, &number) && is_short(number)))
        return sp_vague();
    // Such flags may leave the sign of a zero open.
    if (fast && machine->cautious && to->kind == SP_TYPE_FLOAT && number == 0)
        return (sp_scalar){.unknown = (sp_u128)1 << (to->bits - 1)};
    return result;
}

bool sp_run_exact_function(sp_machine *machine, const sp_call *call, sp_scalar *result) {
    const sp_value *op = call->op;
    const char *name = call->args[0]->object->global;
    real x[3] = {0};
    if (!name || !is_format(op->type) || op->type->bits == HALF_BITS || op->arg_count > 3)
        return false;
    for (uint32_t i = 1; i < op->arg_count; i++)
        if (!sp_type_equal(op->args[i]->type, op->type) || !sp_is_known(call->args[i]) ||
            !decode(call->args[i]->bits, op->type->bits, &x[i - 1]))
            return false;
    // Those for other types than `double` end in a further letter.
    real number = exact_value(name, strlen(name) - (op->type->bits != 64), x);
    if (!isnan(number))
        *result = encode(machine, number, op->type->bits);
    return !isnan(number);
}
