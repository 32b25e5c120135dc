// The glue is built in our IR, so the exporter spells its types and the ways to pass them.
#include "bridge/llvm/stage/glue.h"

#include <string.h>

#include "bridge/llvm/export.h"
#include "core/base/stream.h"
#include "core/base/words.h"
#include "core/ir/edit.h"
#include "verify/concrete/scene.h"

enum { IN_MEMORY = SP_ATTR_BYVAL | SP_ATTR_SRET, VARIABLE_ALIGN = 256 };

static void finish_signature(sp_arena *arena, sp_signature *s, const char *abi) {
    uint32_t words = 0;
    for (char *rest = sp_strdup(arena, abi), *word; (word = strsep(&rest, " "));)
        if (sp_starts_with(word, "cc"))
            s->convention = word;
    for (uint32_t i = 0; i <= s->params.count; i++) {
        const sp_passed *passed = i ? &s->params.at[i - 1] : &s->result;
        words += sp_word_count(passed->type);
        for (uint32_t lane = 0; lane < passed->type->lane_count; lane++)
            if (passed->type->lanes[lane].type->bits > SP_WORD_BITS)
                s->obstacle = "it passes an integer of more than 128 bits";
    }
    if (words > SP_MOST_WORDS)
        s->obstacle = "it passes too many values";
}

sp_signature sp_signature_of_func(sp_arena *arena, const sp_func *func) {
    sp_signature s = {.result = {func->result, &func->result_attrs}};
    for (uint32_t i = 0; i < func->params.count; i++)
        SP_PUSH(arena, s.params,
                (sp_passed){func->params.at[i]->type, sp_result_attrs(func->params.at[i])});
    finish_signature(arena, &s, func->abi);
    if (sp_among_words(func->abi, "variadic", strlen("variadic")))
        s.obstacle = "it takes variable arguments";
    return s;
}

// On the machines at hand, a variable argument is passed as a fixed one if it is a plain word.
sp_signature sp_signature_of_call(sp_arena *arena, const sp_value *call) {
    sp_signature s = {.result = {call->type, sp_result_attrs(call)}};
    for (uint32_t i = 1; i < call->arg_count; i++) {
        sp_passed passed = {call->args[i]->type, sp_arg_attrs(call, i)};
        SP_PUSH(arena, s.params, passed);
        if (call->text && strstr(call->text, "variadic") && !sp_is_plain_word(passed))
            s.obstacle = "it passes variable arguments that are no integers or pointers";
    }
    finish_signature(arena, &s, call->text);
    return s;
}

static bool are_passed_alike(sp_passed a, sp_passed b) {
    return sp_type_equal(a.type, b.type) && sp_text_equal(a.attrs->abi, b.attrs->abi) &&
           !((a.attrs->flags ^ b.attrs->flags) & IN_MEMORY) &&
           a.attrs->pointee_size == b.attrs->pointee_size &&
           (!(a.attrs->flags & SP_ATTR_BYVAL) || a.attrs->align == b.attrs->align);
}

bool sp_signatures_agree(const sp_signature *a, const sp_signature *b) {
    bool agree = a->params.count == b->params.count && are_passed_alike(a->result, b->result) &&
                 sp_text_equal(a->convention, b->convention);
    for (uint32_t i = 0; agree && i < a->params.count; i++)
        agree = are_passed_alike(a->params.at[i], b->params.at[i]);
    return agree;
}

bool sp_is_sign_extended(sp_passed passed) {
    return sp_text_equal(passed.attrs->abi, "signext");
}

bool sp_is_plain_word(sp_passed passed) {
    const sp_type *type = passed.type;
    bool is_word =
        type->kind == SP_TYPE_PTR ? !type->space : type->kind == SP_TYPE_INT && type->bits <= 64;
    return is_word && !(passed.attrs->flags & IN_MEMORY) &&
           (!passed.attrs->abi || sp_is_sign_extended(passed) ||
            sp_text_equal(passed.attrs->abi, "zeroext"));
}

typedef struct builder {
    sp_module *module;
    sp_func *func;
    sp_place place;
    const sp_type *word;
    uint32_t next; // word
} builder;

static builder begin(sp_module *glue, const char *name, const sp_type *result) {
    sp_func *func = sp_module_add_func(glue, name, result);
    return (builder){glue, func, {sp_add_block(func, NULL), NULL}, sp_int_type(glue, 64), 0};
}

static sp_value *address_of(builder *b, const char *name, uint32_t flags, uint64_t size) {
    sp_global *global = sp_module_global(b->module, name);
    if (!global) {
        global = sp_module_add_global(b->module, name, size, size ? VARIABLE_ALIGN : 1);
        global->flags = flags;
    }
    sp_value *address = sp_emit(b->place, SP_OP_GLOBAL, sp_ptr_type(b->module), 0, NULL);
    address->global = global;
    return address;
}

static sp_value *next_word(builder *b) {
    sp_value *words = address_of(b, SP_GLUE_WORDS, SP_GLOBAL_EXTERNAL, 0);
    sp_value *offset = sp_emit_const(b->place, b->word, 8 * (sp_u128)b->next++);
    return SP_EMIT(b->place, SP_OP_PTRADD, words->type, words, offset);
}

static sp_value *resized(builder *b, sp_value *value, uint32_t bits) {
    sp_op op = value->type->bits < bits ? SP_OP_ZEXT : SP_OP_TRUNC;
    return value->type->bits == bits ? value
                                     : SP_EMIT(b->place, op, sp_int_type(b->module, bits), value);
}

static sp_value *load_word(builder *b, uint32_t bits) {
    sp_value *address = next_word(b), *word = SP_EMIT(b->place, SP_OP_LOAD, b->word, address);
    word->align = 8;
    return resized(b, word, bits);
}

static sp_value *load(builder *b, const sp_type *type) {
    if (!sp_type_is_scalar(type)) {
        sp_value **members = SP_NEW_ARRAY(&b->module->arena, sp_value *, type->count);
        for (uint32_t i = 0; i < type->count; i++)
            members[i] = load(b, sp_type_member(type, i).type);
        return sp_emit(b->place, SP_OP_BUILD, type, type->count, members);
    }
    sp_value *value = load_word(b, type->bits);
    if (type->bits > 64) {
        sp_value *high = load_word(b, type->bits), *by = sp_emit_const(b->place, high->type, 64);
        high = SP_EMIT(b->place, SP_OP_SHL, high->type, high, by);
        value = SP_EMIT(b->place, SP_OP_OR, high->type, high, value);
    }
    sp_op cast = type->kind == SP_TYPE_PTR ? SP_OP_INTTOPTR : SP_OP_BITCAST;
    return type->kind == SP_TYPE_INT ? value : SP_EMIT(b->place, cast, type, value);
}

static void store(builder *b, sp_value *value) {
    const sp_type *type = value->type;
    if (!sp_type_is_scalar(type)) {
        for (uint32_t i = 0; type->lane_count && i < type->count; i++) {
            sp_value *member =
                SP_EMIT(b->place, SP_OP_EXTRACT, sp_type_member(type, i).type, value);
            member->aux = i;
            store(b, member);
        }
        return;
    }
    if (type->kind != SP_TYPE_INT)
        value = SP_EMIT(b->place, type->kind == SP_TYPE_PTR ? SP_OP_PTRTOINT : SP_OP_BITCAST,
                        sp_int_type(b->module, type->bits), value);
    for (uint32_t shift = 0; shift < type->bits; shift += 64) {
        sp_value *by = sp_emit_const(b->place, value->type, shift);
        sp_value *word =
            resized(b, shift ? SP_EMIT(b->place, SP_OP_LSHR, value->type, value, by) : value, 64);
        sp_value *address = next_word(b);
        SP_EMIT(b->place, SP_OP_STORE, &sp_void_type, address, word)->align = 8;
    }
}

// The glue makes no promises.
static sp_attrs passing_of(sp_passed passed) {
    const sp_attrs *attrs = passed.attrs;
    return (sp_attrs){attrs->flags & IN_MEMORY,
                      .align = attrs->flags & SP_ATTR_BYVAL ? attrs->align : 0,
                      .pointee_size = attrs->pointee_size, .abi = attrs->abi};
}

void sp_glue_entry(sp_module *glue, const char *name, const sp_signature *signature) {
    builder b = begin(glue, name, &sp_void_type);
    uint32_t count = signature->params.count + 1;
    sp_value **args = SP_NEW_ARRAY(&glue->arena, sp_value *, count);
    sp_attrs *attrs = SP_NEW_ARRAY(&glue->arena, sp_attrs, count + 1);
    args[0] = sp_add_param(b.func, "function", sp_ptr_type(glue), NULL);
    for (uint32_t i = 1; i < count; i++) {
        args[i] = load(&b, signature->params.at[i - 1].type);
        attrs[i] = passing_of(signature->params.at[i - 1]);
    }
    attrs[count] = passing_of(signature->result);
    sp_value *call = sp_emit(b.place, SP_OP_CALL, signature->result.type, count, args);
    call->arg_attrs = attrs;
    call->attrs = &attrs[count];
    call->text = signature->convention;
    b.next = 0;
    store(&b, call);
    sp_emit(b.place, SP_OP_RETURN, &sp_void_type, 0, NULL);
}

void sp_glue_callee(sp_module *glue, const char *name, const sp_signature *signature,
                    const char *handler, uint32_t number) {
    const sp_type *result = signature->result.type;
    builder b = begin(glue, name, result);
    b.func->abi = signature->convention;
    b.func->result_attrs = passing_of(signature->result);
    for (uint32_t i = 0; i < signature->params.count; i++) {
        sp_attrs *attrs = SP_NEW(&glue->arena, sp_attrs);
        *attrs = passing_of(signature->params.at[i]);
        store(&b, sp_add_param(b.func, NULL, signature->params.at[i].type, attrs));
    }
    sp_value *callee = address_of(&b, handler, SP_GLOBAL_FUNCTION | SP_GLOBAL_EXTERNAL, 0);
    sp_value *argument = sp_emit_const(b.place, b.word, number);
    SP_EMIT(b.place, SP_OP_CALL, &sp_void_type, callee, argument);
    b.next = 0;
    sp_value *value = result->kind == SP_TYPE_VOID ? NULL : load(&b, result);
    sp_emit(b.place, SP_OP_RETURN, &sp_void_type, value != NULL, &value);
}

void sp_glue_address(sp_module *glue, const char *name, const sp_global *global, uint64_t size) {
    builder b = begin(glue, name, sp_ptr_type(glue));
    uint32_t flags = (global->flags & SP_GLOBAL_FUNCTION) | (size ? 0 : SP_GLOBAL_EXTERNAL);
    sp_value *address = address_of(&b, global->name, flags, size);
    SP_EMIT(b.place, SP_OP_RETURN, &sp_void_type, address);
}

const char *sp_glue_text(sp_arena *arena, const sp_module *glue, sp_error *error) {
    sp_text_stream stream;
    bool written = sp_llvm_export(sp_text_open(&stream), glue, SP_LLVM_OLDEST, error);
    char *text = sp_text_close(&stream);
    const char *kept = written ? sp_strdup(arena, strchrnul(text, '\n')) : NULL;
    free(text);
    return kept;
}
