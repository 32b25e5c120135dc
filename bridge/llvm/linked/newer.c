// Guards against misreading an LLVM that is newer than the importer. An unknown opcode, type,
// attribute or kind of metadata shows in the C API. A new flag on an old instruction does not, and
// nor does a new encoding of an old attribute.
#include <ctype.h>
#include <stdio.h>

#include "bridge/llvm/linked/import.h"

// Of instructions and constants in LLVM 22, and the byte type's. Attributes are LLVM's to list.
static const char known_words[] =
    " add addrspacecast alloca and ashr atomicrmw bitcast br call cmpxchg extractelement"
    " extractvalue fadd fcmp fdiv fence fmul fneg fpext fptosi fptoui fptrunc freeze frem fsub"
    " getelementptr icmp indirectbr insertelement insertvalue inttoptr invoke landingpad load lshr"
    " mul or phi ptrtoaddr ptrtoint resume ret sdiv select sext shl shufflevector sitofp srem store"
    " sub switch trunc udiv uitofp unreachable urem va_arg xor zext"
    " nuw nsw nusw nneg exact disjoint samesign inbounds inrange volatile atomic weak tail musttail"
    " notail fast nnan ninf nsz arcp contract afn reassoc to unwind cleanup catch filter align"
    " addrspace syncscope unordered monotonic acquire release acq_rel seq_cst"
    " eq ne ugt uge ult ule sgt sge slt sle oeq ogt oge olt ole one ord ueq une uno"
    " xchg nand max min umax umin fmax fmin fmaximum fminimum uinc_wrap udec_wrap usub_cond "
    "usub_sat"
    " asm sideeffect inteldialect void ptr half bfloat float double label metadata vscale x c"
    " true false null undef poison zeroinitializer splat blockaddress inf nan qnan snan ";

static bool is_known(const char *word, size_t length) {
    bool is_convention = length >= 2 && !strncmp(word + length - 2, "cc", 2);
    // Types and floats, such as `i32` and `f0x3F800000`.
    return is_convention || strcspn(word, "0123456789") < length ||
           sp_among_words(known_words, word, length) ||
           LLVMGetEnumAttributeKindForName(word, length);
}

static size_t name_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || (at[length] && strchr("_.$-+\\", at[length])))
        length++;
    return length;
}

// The parentheses after a word or a name hold an attribute's value, or a call's arguments.
static const char *past_parentheses(const char *at) {
    for (int depth = 0; *at && (depth || *at == '('); at++) {
        depth += (*at == '(') - (*at == ')');
        at = *at == '"' && strchr(at + 1, '"') ? strchr(at + 1, '"') : at;
        if (!depth)
            return at + 1;
    }
    return at;
}

static const char *past_token(sp_importer *im, const char *at) {
    if (*at == ';')
        return strchrnul(at, '\n');
    if (*at == '"')
        return past_parentheses(strchr(at + 1, '"') + 1);
    bool is_name = strchr("%@!#$", *at);
    size_t length = is_name + name_length(at + is_name);
    if (islower((unsigned char)*at) && at[length] != ':' && !is_known(at, length))
        sp_li_unsupported(im, "`%.*s`, which is new in this LLVM", (int)length, at);
    return length ? past_parentheses(at + length) : at + 1;
}

void sp_li_refuse_new_words(sp_importer *im) {
    if (sp_llvm_major() <= SP_NEWEST_KNOWN_LLVM)
        return;
    sp_li_index_definitions(im);
    const char *text = im->printed_lines.at[im->f->definition].text;
    for (const char *at = strchrnul(text, '\n'); *at && !sp_starts_with(at, "\n}");)
        at = past_token(im, at);
}

const char *sp_li_strange_encoding(void) {
    // Each is on the function, or else on its parameter.
    static const struct {
        const char *name, *declaration;
        uint64_t value;
    } probes[] = {
        {"memory", "(ptr) memory(readwrite)", 0xFFF},
        {"memory", "(ptr) memory(argmem: read, inaccessiblemem: write, errnomem: readwrite)", 0x39},
        {"memory", "(ptr) memory(read, target_mem0: write, target_mem1: none)", 0x255},
        {"captures", "(ptr captures(address_is_null, ret: address, provenance))", 0x1F},
        {"captures", "(ptr captures(read_provenance))", 0x44},
        {"allockind", "(ptr) allockind(\"realloc,zeroed,aligned\")", 0x32},
        {"allocsize", "(i64, i64) allocsize(1, 0)", 1ULL << 32},
        {"vscale_range", "(ptr) vscale_range(1, 4)", (1ULL << 32) + 4},
    };
    const char *strange = NULL;
    LLVMContextRef context = LLVMContextCreate();
    for (size_t i = 0; !strange && i < SP_COUNT_OF(probes); i++) {
        char text[160], *message = NULL;
        snprintf(text, sizeof text, "declare ptr @f%s", probes[i].declaration);
        LLVMMemoryBufferRef buffer =
            LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "probe");
        LLVMModuleRef module = NULL;
        LLVMAttributeRef attribute = NULL;
        if (!LLVMParseIRInContext2(context, buffer, &module, &message)) {
            LLVMValueRef function = LLVMGetFirstFunction(module);
            attribute = sp_li_attribute(function, LLVMAttributeFunctionIndex, probes[i].name);
            attribute = attribute ? attribute : sp_li_attribute(function, 1, probes[i].name);
        }
        if (!attribute || LLVMGetEnumAttributeValue(attribute) != probes[i].value)
            strange = probes[i].name;
        LLVMDisposeMessage(message);
        LLVMDisposeMemoryBuffer(buffer);
    }
    LLVMContextDispose(context); // with its modules
    return strange;
}
