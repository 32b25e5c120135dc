// Keeps what decides how a value is passed, where `sp_attrs` alone would lose it. Each fact becomes
// a word of the value's `abi`, spelt as a string attribute so that the exporter can write it.
#include "bridge/llvm/linked/import.h"

#include <inttypes.h>

static void add_word(sp_importer *im, sp_attrs *attrs, const char *key, const char *text) {
    sp_li_append(
        im, &attrs->abi,
        sp_li_format(im, "\"%s\"=\"%016" PRIx64 "\"", key, sp_hash_bytes(text, strlen(text))));
}

// Without `align`, the type decides where the copy lies. Bytes say no more than their size.
void sp_li_add_pointee_type(sp_importer *im, sp_attrs *attrs, LLVMValueRef holder, int index) {
    if (!(attrs->flags & (SP_ATTR_BYVAL | SP_ATTR_SRET)) || sp_li_attribute(holder, index, "align"))
        return;
    LLVMAttributeRef pointee =
        sp_li_attribute(holder, index, attrs->flags & SP_ATTR_BYVAL ? "byval" : "sret");
    LLVMTypeRef type = pointee ? LLVMGetTypeAttributeValue(pointee) : NULL;
    unsigned align = type ? LLVMABIAlignmentOfType(im->layout, type) : 1;
    if (align == 1)
        return;
    add_word(im, attrs, "pointee", sp_li_type_text(im, type));
    sp_li_append(im, &attrs->abi, sp_li_format(im, "\"pointee-align\"=\"%u\"", align));
}

// The code generator reads these from the call, whatever the callee declares.
static const char *passing_text(sp_importer *im, LLVMValueRef holder, int index) {
    static const char *const names[] = {"zeroext",    "signext",    "noext", "inreg",
                                        "nest",       "swiftself",  "byval", "byref",
                                        "swiftasync", "alignstack", "sret"};
    const char *text = NULL;
    for (size_t i = 0; i < SP_COUNT_OF(names); i++) {
        LLVMAttributeRef attribute = sp_li_attribute(holder, index, names[i]);
        if (attribute && LLVMIsTypeAttribute(attribute))
            sp_li_append(
                im, &text,
                sp_li_format(im, "%s(%" PRIu64 ")", names[i],
                             sp_li_allocated_size(im, LLVMGetTypeAttributeValue(attribute))));
        else if (attribute)
            sp_li_append(im, &text, sp_li_attribute_text(im, attribute));
    }
    LLVMAttributeRef align = sp_li_attribute(holder, index, "align");
    if (align && sp_li_attribute(holder, index, "byval"))
        sp_li_append(im, &text, sp_li_attribute_text(im, align));
    return text ? text : "";
}

void sp_li_add_site_passing(sp_importer *im, sp_signature *merged, LLVMValueRef call,
                            LLVMValueRef callee) {
    for (int i = 0; i <= (int)LLVMCountParams(callee); i++) {
        sp_attrs *attrs = i ? &merged->operands[i] : &merged->result;
        if (!attrs->abi && !attrs->unmodelled && !(attrs->flags & (SP_ATTR_BYVAL | SP_ATTR_SRET)))
            continue;
        const char *at_site = passing_text(im, call, i);
        if (strcmp(at_site, passing_text(im, callee, i)) != 0)
            add_word(im, attrs, "at-site", at_site);
    }
}
