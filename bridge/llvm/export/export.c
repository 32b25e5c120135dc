// Writes functions, and then a file around them with the globals and declarations that they use.
#include "bridge/llvm/export/writer.h"

#define PERSONALITY "__gxx_personality_v0"

static bool arrives_unwinding(const sp_block *from, const sp_block *to) {
    return from->last->op == SP_OP_CAUGHT && from->succs.at[1] == to;
}

static bool is_landing_pad(sp_exporter *ex, const sp_block *block) {
    bool unwinding = false, plain = false;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        const sp_block *from = block->preds.at[i];
        if (!ex->labels[from->id])
            continue;
        unwinding |= arrives_unwinding(from, block);
        plain |= !arrives_unwinding(from, block) || from->succs.at[0] == block;
    }
    if (unwinding && plain)
        sp_le_refuse(ex, "a block that is reached both by unwinding and otherwise");
    return unwinding;
}

// The importer's clauses are "cleanup", "catch @name", "catch ptr null" and "filter TYPE VALUE".
static const char *clauses_of(sp_exporter *ex, const char *text) {
    const char *clauses = "";
    for (const char *at; (at = strstr(text, "catch @"));) {
        const char *name = sp_le_detail(ex, at, "catch @");
        const sp_global *global = sp_module_global(ex->module, name);
        if (!global)
            return sp_le_refuse(ex, "a catch of an unknown type");
        clauses = sp_le_text(ex, "%s%.*scatch ptr %s", clauses, (int)(at - text), text,
                             sp_le_use_global(ex, global));
        text = at + strlen("catch @") + strlen(name);
    }
    return sp_le_text(ex, "%s%s", clauses, text);
}

// LLVM wants it right after the phis, whether or not the block asks for the exception.
static const sp_value *write_landing_pad(sp_exporter *ex, const sp_block *block) {
    const sp_value *landing = block->first;
    while (landing && landing->op != SP_OP_LANDING)
        landing = landing->next;
    const char *clauses = landing && landing->text ? clauses_of(ex, landing->text) : "cleanup";
    if (landing && landing->type->kind != SP_TYPE_VOID)
        sp_le_line(ex, "%s = landingpad %s %s", sp_le_operand(ex, landing),
                   sp_le_type(ex, landing->type), clauses);
    else
        sp_le_line(ex, "%s = landingpad { ptr, i32 } %s", sp_le_local_name(ex, NULL, "v"), clauses);
    return landing;
}

static void write_op(sp_exporter *ex, const sp_value *op) {
    ex->position = op->position;
    if (op->type->kind == SP_TYPE_MEMORY || op->op == SP_OP_START || op->op == SP_OP_CAUGHT ||
        (sp_le_is_inline(op) && !op->unmodelled) || sp_le_is_scaled_index(ex, op) ||
        (ex->in_helper && sp_is_about_callers(op)))
        return;
    const char *text = sp_le_op(ex, op), *metadata = sp_le_metadata(ex, op);
    if (op->type->kind == SP_TYPE_VOID)
        sp_le_line(ex, "%s%s", text, metadata);
    else
        sp_le_line(ex, "%s = %s%s", sp_le_operand(ex, op), text, metadata);
}

static void write_block(sp_exporter *ex, const sp_block *block) {
    SP_PUSH(&ex->arena, ex->lines, sp_le_text(ex, "%s:", ex->labels[block->id] + 1));
    const sp_value *op = block->first;
    for (; op->op == SP_OP_PHI; op = op->next)
        write_op(ex, op);
    const sp_value *landing = is_landing_pad(ex, block) ? write_landing_pad(ex, block) : NULL;
    for (; op; op = op->next)
        if (op != landing)
            write_op(ex, op);
}

static const char *personality_of(sp_exporter *ex, const sp_func *func) {
    const char *name = sp_le_detail(ex, func->abi, "personality(");
    SP_EACH_BLOCK(block, func) {
        if (!name && (block->last->op == SP_OP_CAUGHT || block->last->op == SP_OP_UNWIND))
            name = PERSONALITY;
    }
    if (!name)
        return "";
    const char *symbol = sp_le_symbol(ex, name);
    sp_le_declare(ex, name, sp_le_text(ex, "declare i32 %s(...)", symbol));
    return sp_le_text(ex, " personality ptr %s", symbol);
}

static const char *features_of(sp_exporter *ex) {
    const char *features = sp_le_triple(ex->module) ? ex->module->features : NULL;
    return features ? sp_le_text(ex, " \"target-features\"=%s",
                                 sp_le_quoted(ex, features, strlen(features)))
                    : "";
}

static const char *heading(sp_exporter *ex, const sp_func *func) {
    sp_words params = {0};
    for (uint32_t i = 0; i < func->params.count; i++) {
        const sp_value *param = func->params.at[i];
        const char *attrs =
            sp_le_operand_attrs(ex, sp_result_attrs(param), param->type, &func->effects, i + 1);
        SP_PUSH(&ex->arena, params,
                sp_le_text(ex, "%s%s %s", sp_le_type(ex, param->type), attrs,
                           sp_le_operand(ex, param)));
    }
    if (sp_among_words(func->abi, "variadic", strlen("variadic")))
        SP_PUSH(&ex->arena, params, "...");
    const char *convention = sp_le_detail(ex, func->abi, "cc");
    return sp_le_text(ex, "define%s%s%s%s %s %s(%s)%s%s%s%s {", ex->in_helper ? " internal" : "",
                      convention ? " cc " : "", convention ? convention : "",
                      sp_le_attrs(ex, &func->result_attrs, func->result, SP_ON_RESULT),
                      sp_le_type(ex, func->result), sp_le_symbol(ex, func->name),
                      sp_le_join(ex, &params, ", "), sp_le_effects(ex, &func->effects, func->abi),
                      func->null_is_valid ? " null_pointer_is_valid" : "", features_of(ex),
                      personality_of(ex, func));
}

// Blocks that cannot be reached get no label, and are left out.
static void write_func(sp_exporter *ex, const sp_func *func) {
    ex->position = func->position;
    if (func->unsupported)
        sp_le_refuse(ex, sp_le_text(ex, "a function that was not read: %s", func->unsupported));
    ex->operands = SP_NEW_ARRAY(&ex->arena, const char *, func->value_limit);
    ex->labels = SP_NEW_ARRAY(&ex->arena, const char *, func->block_limit);
    ex->local_names = (sp_map){0};
    sp_le_survey(ex, func);
    SP_PUSH(&ex->arena, ex->lines, heading(ex, func));
    sp_cfg cfg = sp_cfg_of(&ex->arena, func);
    SP_EACH_BLOCK(block, func) {
        if (cfg.rank[block->id] != SP_UNREACHED)
            ex->labels[block->id] = sp_le_local_name(ex, block->name, "b");
    }
    SP_EACH_BLOCK(block, func) {
        if (ex->labels[block->id])
            write_block(ex, block);
    }
    SP_PUSH(&ex->arena, ex->lines, "}\n");
}

static void write_section(FILE *out, const sp_words *lines, const char *after) {
    for (uint32_t i = 0; i < lines->count; i++)
        (void)fprintf(out, "%s\n", lines->at[i]);
    (void)fputs(lines->count ? after : "", out);
}

static void write_file(sp_exporter *ex, FILE *out, const sp_func *const *funcs, uint32_t count) {
    if (ex->module->dialect != SP_DIALECT_LLVM)
        sp_le_refuse(ex, "the go dialect");
    for (uint32_t i = 0; i < count; i++)
        sp_le_declare(ex, funcs[i]->name, NULL);
    for (uint32_t i = 0; i < count && !ex->refused; i++)
        write_func(ex, funcs[i]);
    ex->in_helper = true;
    for (uint32_t i = 0; i < ex->helpers.count && !ex->refused; i++) // each may add more
        write_func(ex, ex->helpers.at[i]);
    sp_words globals = {0};
    for (uint32_t i = 0; i < ex->globals.count; i++) { // a constant may add more
        const char *line = sp_le_global(ex, ex->globals.at[i]);
        if (line)
            SP_PUSH(&ex->arena, globals, line);
    }
    if (ex->refused)
        return;
    const char *triple = sp_le_triple(ex->module);
    (void)fprintf(out, "target datalayout = \"%s\"\n", sp_le_layout(ex));
    if (triple)
        (void)fprintf(out, "target triple = %s\n", sp_le_quoted(ex, triple, strlen(triple)));
    (void)fputc('\n', out);
    write_section(out, &globals, "\n");
    write_section(out, &ex->lines, "");
    write_section(out, &ex->declarations, ex->nodes.count ? "\n" : "");
    write_section(out, &ex->nodes, "");
    // Passes know the library's wide strings only by this, which Clang always writes.
    if (triple)
        (void)fprintf(out, "!llvm.module.flags = !{!%u}\n!%u = !{i32 1, !\"wchar_size\", i32 4}\n",
                      ex->nodes.count, ex->nodes.count);
}

static bool export(FILE *out, const sp_module *module, const sp_func *const *funcs, uint32_t count,
                   uint32_t version, sp_error *error) {
    if (version < SP_LLVM_OLDEST)
        return sp_fail(error, NULL, 0, "LLVM %u is too old: the oldest that can be written is %d",
                       version, SP_LLVM_OLDEST);
    sp_exporter ex = {
        .module = module, .version = version, .error = error, .position = {.file = module->file}};
    write_file(&ex, out, funcs, count);
    sp_arena_free(&ex.arena);
    return !ex.refused;
}

bool sp_llvm_export(FILE *out, const sp_module *module, uint32_t version, sp_error *error) {
    return export(out, module, (const sp_func *const *)module->funcs.at, module->funcs.count,
                  version, error);
}

bool sp_llvm_export_funcs(FILE *out, const sp_func *const *funcs, uint32_t count, uint32_t version,
                          sp_error *error) {
    return !count || export(out, funcs[0]->module, funcs, count, version, error);
}
