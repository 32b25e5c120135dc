// Reads the attributes for which the C API has no getter. Each is put on a declaration of its own,
// which LLVM prints: printing the instruction would cost as much as its whole function.
#include "bridge/llvm/linked/import.h"

#include <stdlib.h>
#include <string.h>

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

// Reads the next signed number, and steps past it.
static sp_u128 next_number(const char **text) {
    *text += strcspn(*text, "-0123456789");
    bool negative = **text == '-';
    sp_u128 number = 0;
    for (*text += negative; **text >= '0' && **text <= '9'; ++*text)
        number = number * 10 + (unsigned)(**text - '0');
    return negative ? -number : number;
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

// The text is "range(iBITS LOW, HIGH)".
void sp_li_add_range(sp_importer *im, sp_attrs *attrs, LLVMAttributeRef attribute) {
    const char *text = sp_li_attribute_text(im, attribute), *at = text;
    uint32_t bits = (uint32_t)next_number(&at);
    sp_value_range range;
    range.low = next_number(&at) & sp_low_bits(bits);
    range.high = next_number(&at) & sp_low_bits(bits);
    if (bits > SP_WORD_BITS || range.low == range.high)
        sp_li_append(im, &attrs->unmodelled, text);
    else
        sp_li_narrow(im, attrs, &range, 1);
}

static int by_start(const void *a, const void *b) {
    const sp_byte_range *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

// The text is "initializes((START, END), ...)". The ranges join those that `attrs` has already.
void sp_li_add_initializes(sp_importer *im, sp_attrs *attrs, LLVMAttributeRef attribute) {
    SP_VEC(sp_byte_range) all = {0};
    for (uint32_t i = 0; i < attrs->initializes_count; i++)
        SP_PUSH(&im->f->arena, all, attrs->initializes[i]);
    for (const char *at = sp_li_attribute_text(im, attribute); strchr(at, '(');) {
        sp_byte_range range;
        range.start = (int64_t)next_number(&at);
        range.end = (int64_t)next_number(&at);
        SP_PUSH(&im->f->arena, all, range);
    }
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
