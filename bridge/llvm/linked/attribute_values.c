// Reads the attributes for which the C API has no getter, through the accessors of LLVM's C++
// class. They are called from C, by their mangled names, so that one build works with any library.
#include "bridge/llvm/linked/import.h"

#include <stdlib.h>
#include <string.h>

// llvm::APInt, llvm::ConstantRange, and an llvm::ArrayRef of those. An llvm::Attribute holds
// nothing but its reference, so the address of that is `this`.
typedef struct wide_integer {
    union {
        uint64_t value; // up to 64 bits
        const uint64_t *words;
    };
    unsigned bits;
} wide_integer;
typedef struct constant_range {
    wide_integer lower, upper;
} constant_range;
typedef struct constant_ranges {
    const constant_range *at;
    size_t count;
} constant_ranges;

typedef const constant_range *range_getter(const LLVMAttributeRef *attribute);
typedef constant_ranges ranges_getter(const LLVMAttributeRef *attribute);
#define RANGE_OF SP_BOUND_AS(range_getter, "_ZNK4llvm9Attribute8getRangeEv")
#define INITIALIZED_BY SP_BOUND_AS(ranges_getter, "_ZNK4llvm9Attribute14getInitializesEv")

// Only to name an attribute that has no meaning here. It is put on a declaration of its own, since
// printing the instruction would cost as much as its whole function.
static const char *print_attribute(sp_importer *im, LLVMAttributeRef attribute) {
    if (!im->printing_module)
        im->printing_module = LLVMModuleCreateWithNameInContext("attributes", im->context);
    LLVMTypeRef byte = LLVMInt8TypeInContext(im->context);
    LLVMValueRef holder =
        LLVMAddFunction(im->printing_module, "f", LLVMFunctionType(byte, &byte, 1, false));
    LLVMAddAttributeAtIndex(holder, 1, attribute);
    char *declaration = LLVMPrintValueToString(holder);
    const char *start = strstr(declaration, "(i8 ") + strlen("(i8 ");
    const char *end = strrchr(start, ')');
    // The printer numbers the parameter in some versions.
    if (end - start > 3 && !strncmp(end - 3, " %0", 3))
        end -= 3;
    const char *text = sp_li_text(im, start, (size_t)(end - start));
    LLVMDisposeMessage(declaration);
    LLVMDeleteFunction(holder);
    return text;
}

const char *sp_li_attribute_text(sp_importer *im, LLVMAttributeRef attribute) {
    const char *text = sp_li_get(&im->attribute_texts, attribute);
    if (!text) {
        text = print_attribute(im, attribute);
        sp_li_put(&im->arena, &im->attribute_texts, attribute, text);
    }
    return text;
}

static sp_u128 low_words(const wide_integer *number) {
    return number->bits <= 64 ? number->value : (sp_u128)number->words[1] << 64 | number->words[0];
}

// Its first and last values. A range that wraps gives two of these.
typedef struct {
    sp_u128 first, last;
} interval;

static uint32_t unwrap(sp_value_range range, interval parts[2]) {
    if (range.low < range.high || !range.high) {
        parts[0] = (interval){range.low, range.high - 1};
        return 1;
    }
    parts[0] = (interval){0, range.high - 1};
    parts[1] = (interval){range.low, ~(sp_u128)0};
    return 2;
}

static uint32_t intersect(sp_value_range a, sp_value_range b, sp_value_range *out) {
    interval left[2], right[2];
    uint32_t left_count = unwrap(a, left), right_count = unwrap(b, right), count = 0;
    for (uint32_t i = 0; i < left_count; i++) {
        for (uint32_t j = 0; j < right_count; j++) {
            sp_u128 first = left[i].first > right[j].first ? left[i].first : right[j].first;
            sp_u128 last = left[i].last < right[j].last ? left[i].last : right[j].last;
            if (first <= last)
                out[count++] = (sp_value_range){first, last + 1};
        }
    }
    return count;
}

void sp_li_narrow(sp_importer *im, sp_attrs *attrs, const sp_value_range *ranges, uint32_t count) {
    ranges = sp_li_share(im, ranges, count * sizeof *ranges);
    if (attrs->range_count && attrs->ranges != ranges) {
        sp_value_range *both =
            SP_NEW_ARRAY(&im->f->arena, sp_value_range, (size_t)4 * count * attrs->range_count);
        uint32_t found = 0;
        for (uint32_t i = 0; i < attrs->range_count; i++)
            for (uint32_t j = 0; j < count; j++)
                found += intersect(attrs->ranges[i], ranges[j], both + found);
        count = found;
        ranges = sp_li_share(im, both, count * sizeof *both);
    }
    if (!count)
        sp_li_append(im, &attrs->unmodelled, "an empty range");
    attrs->ranges = ranges;
    attrs->range_count = count;
}

void sp_li_add_range(sp_importer *im, sp_attrs *attrs, LLVMAttributeRef attribute) {
    const constant_range *given = RANGE_OF(&attribute);
    sp_value_range range = {low_words(&given->lower), low_words(&given->upper)};
    if (given->lower.bits > SP_WORD_BITS || range.low == range.high)
        sp_li_append(im, &attrs->unmodelled, sp_li_attribute_text(im, attribute));
    else
        sp_li_narrow(im, attrs, &range, 1);
}

static int by_start(const void *a, const void *b) {
    const sp_byte_range *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

// The ranges join those that `attrs` has already.
void sp_li_add_initializes(sp_importer *im, sp_attrs *attrs, LLVMAttributeRef attribute) {
    SP_VEC(sp_byte_range) all = {0};
    for (uint32_t i = 0; i < attrs->initializes_count; i++)
        SP_PUSH(&im->f->arena, all, attrs->initializes[i]);
    constant_ranges given = INITIALIZED_BY(&attribute);
    for (size_t i = 0; i < given.count; i++)
        SP_PUSH(
            &im->f->arena, all,
            (sp_byte_range){(int64_t)given.at[i].lower.value, (int64_t)given.at[i].upper.value});
    if (!all.count)
        return;
    qsort(all.at, all.count, sizeof *all.at, by_start);
    uint32_t count = 1;
    for (uint32_t i = 1; i < all.count; i++) {
        if (all.at[i].start > all.at[count - 1].end)
            all.at[count++] = all.at[i];
        else if (all.at[i].end > all.at[count - 1].end)
            all.at[count - 1].end = all.at[i].end;
    }
    attrs->initializes = sp_li_share(im, all.at, count * sizeof *all.at);
    attrs->initializes_count = count;
}
