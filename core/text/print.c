// Prints modules, functions and ops. A value without a name goes by its id, and a name that is
// taken gets a suffix, so the texts of a function and of its changed clone line up.
#include <inttypes.h>
#include <string.h>

#include "core/ir/intrinsics.h"
#include "core/text/print_parts.h"

typedef struct printer {
    FILE *out;
    sp_module *module;
    bool with_memory;
    sp_arena scratch;
    sp_map alias_numbers;
    SP_VEC(const sp_alias_type *) alias_types; // members ahead of their holders
    const char **value_names, **block_names;   // by id
    uint32_t *block_places;                    // by id
    bool *printed;                             // by value id; NULL where one op is printed alone
} printer;

static bool is_literal(const sp_value *value) {
    return value->op >= SP_OP_CONST && value->op <= SP_OP_GLOBAL && !value->name &&
           !value->unmodelled && !value->text && !value->attrs;
}

static bool is_shown(const printer *p, const sp_value *value) {
    if (value->op == SP_OP_START || value->type->kind == SP_TYPE_MEMORY)
        return p->with_memory;
    return !is_literal(value);
}

static bool has_result(const sp_value *value) {
    return value->type->kind != SP_TYPE_VOID && value->type->kind != SP_TYPE_MEMORY;
}

static const char *fresh_name(printer *p, sp_map *taken, const char *name, uint32_t id) {
    char number[16];
    snprintf(number, sizeof number, "%u", id);
    if (!name)
        name = number;
    for (;;) {
        void **slot = sp_map_slot(&p->scratch, taken, name, strlen(name));
        if (!*slot) {
            *slot = sp_strdup(&p->scratch, name);
            return *slot;
        }
        size_t size = strlen(name) + 1 + sizeof number;
        char *longer = sp_alloc(&p->scratch, 1, size);
        snprintf(longer, size, "%s.%s", name, number);
        name = longer;
    }
}

static void name_values(printer *p, const sp_func *func, sp_map *taken, bool named) {
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_value *param = func->params.at[i];
        if ((param->name != NULL) == named)
            p->value_names[param->id] = fresh_name(p, taken, param->name, param->id);
    }
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            if ((value->name != NULL) == named && is_shown(p, value) &&
                (has_result(value) || (p->with_memory && sp_makes_memory(value))))
                p->value_names[value->id] = fresh_name(p, taken, value->name, value->id);
        }
    }
}

static void assign_names(printer *p, const sp_func *func) {
    sp_map values = {0}, blocks = {0};
    p->value_names = SP_NEW_ARRAY(&p->scratch, const char *, func->value_limit);
    p->block_names = SP_NEW_ARRAY(&p->scratch, const char *, func->block_limit);
    p->block_places = SP_NEW_ARRAY(&p->scratch, uint32_t, func->block_limit);
    name_values(p, func, &values, true);
    name_values(p, func, &values, false);
    for (uint32_t i = 0; i < func->blocks.count; i++) {
        const sp_block *block = func->blocks.at[i];
        char plain[16];
        snprintf(plain, sizeof plain, "b%u", block->id);
        p->block_names[block->id] =
            fresh_name(p, &blocks, block->name ? block->name : plain, block->id);
        p->block_places[block->id] = i;
    }
}

static uint32_t alias_number(printer *p, const sp_alias_type *type) {
    uintptr_t key = (uintptr_t)type;
    uint32_t *number = sp_map_get(&p->alias_numbers, &key, sizeof key);
    if (number)
        return *number;
    for (uint32_t i = 0; i < type->member_count; i++)
        alias_number(p, type->members[i].type);
    number = sp_memdup(&p->scratch, &p->alias_types.count, sizeof *number);
    *sp_map_slot(&p->scratch, &p->alias_numbers, &key, sizeof key) = number;
    SP_PUSH(&p->scratch, p->alias_types, type);
    return *number;
}

static void number_alias_types(printer *p, const sp_func *func) {
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(value, block) {
            for (const sp_tags *tags = value->tags; tags; tags = tags->source) {
                if (tags->access) {
                    alias_number(p, tags->access);
                    alias_number(p, tags->base);
                }
            }
            for (size_t i = 0; value->tags && i < value->tags->field_count; i++) {
                alias_number(p, value->tags->fields[i].access);
                alias_number(p, value->tags->fields[i].base);
            }
        }
    }
}

static void print_type(const printer *p, const sp_type *type) {
    sp_print_type_for(p->out, type, p->module->pointer_bits);
}

// Copes with links that are not valid, as such functions are printed to show their fault.
static void print_reference(const printer *p, const char *sigil, const sp_value *user,
                            const sp_value *value) {
    const sp_func *func = user->block ? user->block->func : NULL;
    bool known = func && value && value->id < func->value_limit && p->value_names[value->id];
    sp_print_name(p->out, sigil, known ? p->value_names[value->id] : "missing");
}

static void print_payload(const printer *p, const sp_value *value) {
    if (value->op == SP_OP_GLOBAL)
        sp_print_name(p->out, "@", value->global->name);
    else if (value->op == SP_OP_CONST)
        sp_print_constant(p->out, value);
    else
        fputs(sp_ops[value->op].name, p->out);
}

// The parser knows the first operand's type only if its definition comes earlier in the text.
static const sp_type *first_type(const printer *p, const sp_value *user) {
    const sp_value *first = user->args[0];
    bool known =
        first && (!first->block || is_literal(first) || !p->printed || p->printed[first->id]);
    return known ? first->type : NULL;
}

static void print_operand(const printer *p, const sp_value *user, uint32_t index) {
    const sp_value *operand = user->args[index];
    if (operand && is_literal(operand)) {
        const sp_type *implied = sp_implied_type(p->module, user, index, first_type(p, user));
        if (!implied && operand->op == SP_OP_GLOBAL)
            implied = sp_ptr_type(p->module);
        if (!implied || !sp_type_equal(implied, operand->type)) {
            print_type(p, operand->type);
            fputc(' ', p->out);
        }
        print_payload(p, operand);
    } else {
        print_reference(p, user->type->kind == SP_TYPE_MEMORY ? "$" : "%", user, operand);
    }
    if (user->arg_attrs)
        sp_print_attrs(p->out, &user->arg_attrs[index]);
}

static void print_label(const printer *p, const char *lead, const sp_block *block) {
    const char *name = p->block_names[block->id];
    sp_print_name(p->out, lead, name ? name : "missing");
}

static void print_phi_operands(printer *p, const sp_value *phi) {
    uint32_t count = phi->block->preds.count;
    if (count > phi->arg_count)
        count = phi->arg_count;
    uint64_t *keys = SP_NEW_ARRAY(&p->scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)p->block_places[phi->block->preds.at[i]->id] << 32 | i;
    sp_sort_keys(keys, count);
    for (uint32_t i = 0; i < count; i++) {
        print_label(p, i ? ", " : " ", phi->block->preds.at[(uint32_t)keys[i]]);
        fputs(": ", p->out);
        print_operand(p, phi, (uint32_t)keys[i]);
    }
}

static void print_operands(printer *p, const sp_value *value) {
    if (value->op == SP_OP_PHI) {
        print_phi_operands(p, value);
        return;
    }
    if (value->op == SP_OP_CONST || value->op == SP_OP_GLOBAL) {
        fputc(' ', p->out);
        print_payload(p, value);
    }
    bool has_cases = value->op == SP_OP_SWITCH;
    for (uint32_t i = 0; i < value->arg_count && !(has_cases && i); i++) {
        fputs(i ? ", " : " ", p->out);
        print_operand(p, value, i);
    }
    for (uint32_t i = 0; sp_has_trait(value, SP_ENDS_BLOCK) && i < value->block->succs.count; i++) {
        fputs(i || value->arg_count ? ", " : " ", p->out);
        if (has_cases && i && i < value->arg_count) {
            print_operand(p, value, i);
            fputs(": ", p->out);
        }
        print_label(p, "", value->block->succs.at[i]);
    }
}

static void print_scopes(FILE *out, const char *key, const sp_scope *scopes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, "%s%u:%u", i ? ", " : key, scopes[i].id, scopes[i].domain);
    if (count)
        fputc(')', out);
}

static void print_type_tag(printer *p, const char *lead, const sp_alias_type *base,
                           const sp_alias_type *access, uint64_t offset) {
    fprintf(p->out, "%s!%u", lead, alias_number(p, access));
    if (base != access || offset)
        fprintf(p->out, " in=!%u:%" PRIu64, alias_number(p, base), offset);
}

static void print_tags(printer *p, const sp_tags *tags) {
    if (tags->access)
        print_type_tag(p, " type=", tags->base, tags->access, tags->offset);
    for (size_t i = 0; i < tags->field_count; i++) {
        const sp_tagged_field *field = &tags->fields[i];
        fprintf(p->out, "%s%" PRIu64 ":%" PRIu64, i ? ", " : " fields=(", field->start,
                field->size);
        print_type_tag(p, " ", field->base, field->access, field->offset);
    }
    if (tags->field_count)
        fputc(')', p->out);
    print_scopes(p->out, " scopes=(", tags->scopes, tags->scope_count);
    print_scopes(p->out, " noalias=(", tags->noalias, tags->noalias_count);
    if (tags->source) {
        fputs(" source=(", p->out);
        print_tags(p, tags->source);
        fputs(" )", p->out);
    }
}

// A position in the module's own file is left out: the parser gives the op its new line.
static void print_position(const printer *p, sp_position position) {
    if (!position.file || sp_text_equal(position.file, p->module->file))
        return;
    fputs(" at=", p->out);
    sp_print_string(p->out, position.file);
    fprintf(p->out, ":%u", position.line);
}

static void print_typed_name(const printer *p, const char *name, const sp_value *value) {
    sp_print_name(p->out, "%", name);
    fputs(": ", p->out);
    print_type(p, value->type);
    sp_print_attrs(p->out, sp_result_attrs(value));
}

static void print_op(printer *p, const sp_value *value) {
    const char *name = p->value_names[value->id];
    if (name && has_result(value))
        print_typed_name(p, name, value);
    if (name && p->with_memory && sp_makes_memory(value))
        sp_print_name(p->out, has_result(value) ? ", $" : "$", name);
    fprintf(p->out, "%s%s", name ? " = " : "", sp_ops[value->op].name);
    sp_value rest = *value;
    if (value->op == SP_OP_CMP || value->op == SP_OP_OVERFLOWS) {
        fprintf(p->out, " %s", sp_aux_name(value));
    } else if (value->text && (value->op == SP_OP_OPAQUE || sp_plain_op(value->op) == SP_OP_RMW)) {
        fputc(' ', p->out);
        sp_print_string(p->out, value->text);
        rest.text = NULL;
    }
    print_operands(p, value);
    if (sp_aux_key(value->op))
        fprintf(p->out, " %s=%" PRIu64, sp_aux_key(value->op), value->aux);
    sp_print_properties(p->out, sp_value_properties, &rest);
    if (sp_plain_op(value->op) == SP_OP_CMPXCHG)
        fprintf(p->out, " failure=%s", sp_aux_name(value));
    if (value->op == SP_OP_CALL)
        sp_print_properties(p->out, sp_effects_properties, sp_call_effects(value));
    if (value->tags)
        print_tags(p, value->tags);
    if (p->with_memory && value->mem)
        print_reference(p, " mem=$", value, value->mem);
    print_position(p, value->position);
}

static void print_signature(const printer *p, const sp_func *func) {
    sp_print_name(p->out, "\nfunc @", func->name);
    fputc('(', p->out);
    for (uint32_t i = 0; i < func->params.count; i++) {
        fputs(i ? ", " : "", p->out);
        print_typed_name(p, p->value_names[func->params.at[i]->id], func->params.at[i]);
    }
    fputc(')', p->out);
    if (func->result->kind != SP_TYPE_VOID) {
        fputs(" -> ", p->out);
        print_type(p, func->result);
    }
    sp_print_attrs(p->out, &func->result_attrs);
    sp_print_properties(p->out, sp_effects_properties, &func->effects);
    sp_print_properties(p->out, sp_func_properties, func);
    if (func->null_is_valid)
        fputs(" null_is_valid", p->out);
    if (func->source_hash[0] || func->source_hash[1])
        fprintf(p->out, " hash=0x%" PRIx64 ":0x%" PRIx64, func->source_hash[0],
                func->source_hash[1]);
    print_position(p, func->position);
}

static void print_func(printer *p, const sp_func *func) {
    assign_names(p, func);
    p->printed = SP_NEW_ARRAY(&p->scratch, bool, func->value_limit);
    print_signature(p, func);
    fputs(" {\n", p->out);
    SP_EACH_BLOCK(block, func) {
        print_label(p, "", block);
        fputs(":\n", p->out);
        SP_EACH_VALUE(value, block) {
            if (!is_shown(p, value))
                continue;
            fputs("  ", p->out);
            print_op(p, value);
            p->printed[value->id] = true;
            fputc('\n', p->out);
        }
    }
    fputs("}\n", p->out);
}

static void print_alias_types(printer *p) {
    for (uint32_t i = 0; i < p->alias_types.count; i++) {
        const sp_alias_type *type = p->alias_types.at[i];
        fprintf(p->out, "alias !%u%s", i, type->name ? " " : "");
        if (type->name)
            sp_print_string(p->out, type->name);
        fputs(type->is_path ? " path" : "", p->out);
        for (uint32_t j = 0; j < type->member_count; j++) {
            uint64_t offset = type->members[j].offset;
            fprintf(p->out, "%s!%u", j ? ", " : " (", alias_number(p, type->members[j].type));
            if (!type->is_path || offset < SP_PATH_ANYWHERE)
                fprintf(p->out, ":%" PRIu64, offset);
            else if (offset != SP_PATH_ANYWHERE)
                fputs(" held", p->out);
        }
        fputs(type->member_count ? ")\n" : "\n", p->out);
    }
}

static void print_setting(FILE *out, const char *key, const char *text) {
    if (!text)
        return;
    fprintf(out, " %s=", key);
    sp_print_string(out, text);
}

static void print_file(FILE *out, const sp_module *module, const sp_func *const *funcs,
                       uint32_t count, bool with_memory) {
    // Implied types are looked up in the module's table of scalars, which may grow.
    printer p = {.out = out, .module = (sp_module *)module, .with_memory = with_memory};
    fprintf(out, "ssa %d %s %s ptr=%u", SP_TEXT_VERSION, sp_properties_of(module)->name,
            module->big_endian ? "big" : "little", module->pointer_bits);
    print_setting(out, "triple", module->triple);
    print_setting(out, "features", module->features);
    fputc('\n', out);
    for (uint32_t i = 0; i < module->globals.count; i++) {
        sp_print_global(out, module->globals.at[i]);
        fputc('\n', out);
    }
    for (uint32_t i = 0; i < count; i++)
        number_alias_types(&p, funcs[i]);
    print_alias_types(&p);
    for (uint32_t i = 0; i < count; i++)
        print_func(&p, funcs[i]);
    sp_arena_free(&p.scratch);
}

void sp_print_module(FILE *out, const sp_module *module) {
    print_file(out, module, (const sp_func *const *)module->funcs.at, module->funcs.count, false);
}

void sp_print_module_with_memory(FILE *out, const sp_module *module) {
    print_file(out, module, (const sp_func *const *)module->funcs.at, module->funcs.count, true);
}

void sp_print_funcs(FILE *out, const sp_func *const *funcs, uint32_t count) {
    if (count)
        print_file(out, funcs[0]->module, funcs, count, false);
}
