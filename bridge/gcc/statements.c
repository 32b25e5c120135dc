// Assignments, and the exceptions that they may throw.
#include "bridge/gcc/importer.h"

static void throw_if(importer *im, sp_value *condition) {
    sp_block *rest = sp_gcc_branch(im, condition, "trap");
    sp_gcc_throw(im, -1);
    im->at = rest;
}

// Null stands for all the addresses that fault. Any other that does is still undefined.
static bool trap_on_null(importer *im, const node *ref) {
    const node *base = sp_gcc_is(ref, "ref") ? NTH(ref, 1) : NULL;
    if (!base || !sp_gcc_is(base, "address") || *NTH(base, 0)->word != '_')
        return base;
    sp_value *pointer = sp_gcc_value(im, NTH(base, 0)).value;
    throw_if(im, sp_gcc_compare(im, SP_EQ, pointer, sp_gcc_constant(im, pointer->type, 0)));
    return true;
}

void sp_gcc_trap(importer *im, const node *lhs, const node *rhs) {
    im->throwers[im->is_before]++;
    bool reads = trap_on_null(im, rhs);
    if (trap_on_null(im, lhs) || reads)
        return;
    typed args[3];
    uint32_t count = 0;
    for (const node *it = NTH(rhs, 0)->next; it && count < SP_COUNT_OF(args); it = it->next)
        args[count++] = sp_gcc_value(im, it);
    sp_value *divisor = count == 2 ? args[1].value : NULL;
    if (divisor && divisor->type->kind == SP_TYPE_INT &&
        (strstr(rhs->word, "_div_") || strstr(rhs->word, "_mod_")))
        throw_if(im, sp_gcc_compare(im, SP_EQ, divisor, sp_gcc_constant(im, divisor->type, 0)));
    else
        throw_if(im, sp_gcc_opaque(im, sp_format(im->arena, "traps:%s", rhs->word),
                                   sp_int_type(im->module, 1), args, count));
}

// An empty constructor clears the padding too.
void sp_gcc_store_aggregate(importer *im, place to, const node *value) {
    if (sp_gcc_is(value, "view_convert_expr"))
        sp_gcc_store(im, to, sp_gcc_value(im, NTH(value, 1)).value);
    else if (sp_gcc_is(value, "constructor") && !NTH(value, 0)->next)
        sp_gcc_fill(im, to, sp_gcc_constant(im, sp_int_type(im->module, 8), 0));
    else
        sp_gcc_refuse(im, sp_format(im->arena, "%s of an aggregate", value->word));
}

static void clobber(importer *im, place to, bool ends) {
    to.is_volatile = false;
    if (!to.bits)
        return;
    sp_value *fill = sp_gcc_fill(im, to, NULL);
    if (ends && !im->frame->caller)
        SP_PUSH(im->arena, im->scope_ends, fill);
}

void sp_gcc_assignment(importer *im, const node *statement) {
    const node *lhs = NTH(statement, 1), *rhs = NTH(statement, 2);
    if (sp_gcc_find(rhs->next, "throws"))
        sp_gcc_trap(im, lhs, rhs);
    if (sp_gcc_is(lhs, "ref") && sp_gcc_is(rhs, "clobber")) {
        clobber(im, sp_gcc_place(im, lhs), list_has(rhs, "ends"));
    } else if (!sp_gcc_is(lhs, "ref") || !sp_gcc_is(NTH(lhs, 0), "aggregate")) {
        sp_gcc_assign(im, lhs, sp_gcc_value(im, rhs).value);
    } else if (sp_gcc_is(rhs, "ref")) {
        place from = sp_gcc_place(im, rhs);
        sp_gcc_copy(im, sp_gcc_place(im, lhs), from);
    } else {
        sp_gcc_store_aggregate(im, sp_gcc_place(im, lhs), rhs);
    }
}
