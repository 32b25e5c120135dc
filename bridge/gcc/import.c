// A pair as a whole, and how each function begins.
#include "bridge/gcc/importer.h"
#include "core/ir/validate.h"

void sp_gcc_bind_parameter(importer *im, const node *param, sp_value *value) {
    const node *home = NTH(param, 2);
    if (value->type->kind == SP_TYPE_INT)
        value =
            sp_gcc_resize(im, (typed){value, 'u', NULL}, sp_gcc_type(im, NTH(param, 1)).ir->bits);
    if (!sp_gcc_is(NTH(param, 1), "aggregate"))
        sp_gcc_assign(im, home, value);
    else if (im->frame->caller)
        sp_gcc_copy(im, sp_gcc_place(im, home),
                    sp_gcc_place_at(sp_gcc_type(im, NTH(param, 1)), value));
    else
        sp_gcc_place_local(im, NTH(home, 1), value);
}

static sp_value *add_pointer(importer *im, const char *name, sp_attrs attrs) {
    return sp_add_param(im->func, name, sp_ptr_type(im->module),
                        sp_memdup(&im->module->arena, &attrs, sizeof attrs));
}

// GCC's points-to sets give a `restrict` parameter an object of its own.
static sp_value *add_parameter(importer *im, const node *param) {
    const char *name = sp_gcc_bytes(im->arena, NTH(param, 0), NULL);
    type of = sp_gcc_type(im, NTH(param, 1));
    if (!of.ir)
        return add_pointer(im, name,
                           (sp_attrs){SP_ATTR_BYVAL, .align = (uint64_t)number_at(of.aggregate, 1),
                                      .pointee_size = (uint64_t)number_at(of.aggregate, 0)});
    bool is_restricted = of.ir->kind == SP_TYPE_PTR && list_has(param, "restrict");
    if (is_restricted)
        im->made->restricted = name;
    if (is_restricted && (im->reading.to_refute || im->reading.summaries))
        return add_pointer(im, name, (sp_attrs){.flags = SP_ATTR_NOALIAS});
    return sp_add_param(im->func, name, of.ir, NULL);
}

static void add_parameters(importer *im, frame *own) {
    const node *first = sp_gcc_find(own->function->first, "param");
    if (!own->result.type.ir) {
        const node *of = own->result.type.aggregate;
        own->result = sp_gcc_place_at(
            own->result.type,
            add_pointer(im, "result",
                        (sp_attrs){SP_ATTR_NOALIAS | SP_ATTR_WRITABLE | SP_ATTR_DEAD_ON_UNWIND,
                                   .dereferenceable = (uint64_t)number_at(of, 0)}));
    }
    SP_VEC(sp_value *) values = {0};
    for (const node *it = first; sp_gcc_is(it, "param"); it = it->next) {
        sp_value *value = add_parameter(im, it);
        SP_PUSH(im->arena, values, value);
    }
    for (uint32_t i = 0; i < im->statics.count; i++) {
        const node *variable = im->statics.at[i].declaration;
        im->statics.at[i].param = add_pointer(
            im, sp_gcc_bytes(im->arena, NTH(variable, 1), NULL),
            (sp_attrs){SP_ATTR_NOALIAS | SP_ATTR_NOUNDEF, .align = (uint64_t)number_at(variable, 3),
                       .dereferenceable = (uint64_t)number_at(variable, 2)});
    }
    for (uint32_t i = 0; i < values.count; i++, first = first->next)
        sp_gcc_bind_parameter(im, first, values.at[i]);
}

static void translate(importer *im, const node *side) {
    frame *own = im->frame = SP_NEW(im->arena, frame);
    *own = (frame){.function = NTH(side, 1), .prefix = ""};
    im->at = sp_add_block(im->func, "entry");
    const node *obstacle = sp_gcc_find(NTH(side, 0)->first, "unsupported");
    if (obstacle)
        sp_gcc_refuse(im, sp_gcc_bytes(im->arena, NTH(obstacle, 0), NULL));
    own->result.type = sp_gcc_type(im, NTH(own->function, 0));
    im->func->result = own->result.type.ir ? own->result.type.ir : &sp_void_type;
    im->func->null_is_valid = sp_gcc_has_flag(im, "null_is_valid");
    im->func->abi = sp_gcc_has_flag(im, "variadic") ? "variadic" : NULL;
    add_parameters(im, own);
    sp_gcc_run_frame(im, own);
}

static sp_func *import_side(importer *im, const node *side, const char *name) {
    sp_func *func = im->func = sp_module_add_func(im->module, name, &sp_void_type);
    im->locals = im->aligned = (sp_map){0};
    im->position = func->position = im->start;
    im->inlined = 0;
    if (!setjmp(im->stop))
        translate(im, side);
    return func;
}

// Passes claim a type's usual alignment wherever the machine does without it.
static void forgive(sp_gcc_import *made, const char *pass) {
    SP_EACH_BLOCK(each, made->after) {
        SP_EACH_VALUE(op, each) {
            if ((op->op == SP_OP_LOAD && op->type->kind != SP_TYPE_VECTOR) ||
                (op->op == SP_OP_STORE && op->args[1]->type->kind != SP_TYPE_VECTOR))
                op->align = 1;
            if (op->op == SP_OP_LOAD && op->attrs && op->attrs->range_count &&
                sp_gcc_has_habit(pass, SP_GCC_STORES_BOOLS_BACK))
                made->doubt = "it stores a `bool` back, which GCC takes to keep any byte";
            if (op->op == SP_OP_FILL)
                op->arg_attrs = NULL;
            if (op->op == SP_OP_FILL || op->op == SP_OP_MEMCPY || op->op == SP_OP_MEMMOVE)
                op->align = op->source_align = 0;
            if (op->flags & SP_NSW && sp_has_trait(op, SP_LANEWISE) &&
                sp_gcc_has_habit(pass, SP_GCC_HOISTS_OVERFLOW))
                op->flags &= ~(uint32_t)SP_NSW;
            if (op->op == SP_OP_LOAD && sp_gcc_has_habit(pass, SP_GCC_LOADS_ANY_TYPE))
                op->tags = NULL;
            if (op->op == SP_OP_MEMCPY && op->tags && op->tags->source &&
                sp_gcc_has_habit(pass, SP_GCC_COPIES_ANY_TYPE))
                *(sp_tags *)op->tags->source = (sp_tags){0};
        }
    }
}

// One that is unsupported has one `unreachable` for a body.
static void finish(sp_func *func) {
    sp_error error;
    if (!func->unsupported) {
        sp_thread_memory(func);
        if (sp_validate(func, &error))
            return;
        func->unsupported = sp_strdup(&func->module->arena, error.cause);
    }
    func->blocks.count = 0;
    sp_emit((sp_place){sp_add_block(func, "entry"), NULL}, SP_OP_UNREACHABLE, &sp_void_type, 0,
            NULL);
    sp_thread_memory(func);
}

static void declare_all(importer *im) {
    SP_GCC_EACH(it, im->pair->first) {
        bool is_callee = sp_gcc_is(it, "callee");
        if (is_callee)
            *sp_map_slot(im->arena, &im->callees, it->first->word, strlen(it->first->word)) =
                (void *)it;
        if (sp_gcc_is(it, "side") || (is_callee && im->reading.bodies))
            sp_gcc_declare(im, NTH(it, is_callee));
    }
    for (uint32_t side = 2; side <= 3; side++)
        sp_gcc_add_contents(im, NTH(NTH(im->pair, side), 0));
}

static void note_licences(importer *im) {
    const node *flags = NTH(NTH(NTH(im->pair, 2), 1), 1);
    im->made->may_race = list_has(flags, "races");
    if (list_has(flags, "ipa_pta"))
        im->made->doubt = "-fipa-pta tells GCC more of the callers than the function says";
    if (list_has(flags, "drops_exceptions") && im->throwers[false] < im->throwers[true])
        im->made->doubt = "-fdelete-dead-exceptions lets GCC drop a statement that may throw";
}

sp_gcc_import sp_gcc_import_pair(sp_arena *arena, const node *pair, sp_position position,
                                 sp_gcc_reading reading) {
    sp_gcc_import *made = SP_NEW(arena, sp_gcc_import);
    made->module = sp_module_new(SP_DIALECT_GCC, sp_gcc_is(NTH(pair, 1), "big"),
                                 number_at(pair, 0) == 64   ? 64
                                 : number_at(pair, 0) == 32 ? 32
                                                            : 16);
    importer *im = SP_NEW(arena, importer);
    *im =
        (importer){arena, made->module, pair, reading, made, .start = position, .is_before = true};
    declare_all(im);
    made->before = import_side(im, NTH(pair, 2), "before");
    im->is_before = false;
    made->after = import_side(im, NTH(pair, 3), "after");
    if (!made->before->unsupported && !made->after->unsupported) {
        sp_gcc_add_scopes(im);
        sp_gcc_end_lifetimes(im);
    }
    if (reading.to_refute && !made->after->unsupported)
        forgive(made, reading.pass);
    note_licences(im);
    finish(made->before);
    finish(made->after);
    return *made;
}
