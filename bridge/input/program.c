// Reads a program in any language, and imports or prints LLVM's only when asked.
#include "bridge/input/program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "bridge/input/limits.h"
#include "core/base/format.h"
#include "core/base/words.h"
#include "core/machine/machine.h"
#include "core/text/text.h"

static void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static char *copy_of(const char *data, size_t size) {
    return memcpy(allocate(size + 1), size ? data : "", size);
}

static sp_program *new_program(const char *file, sp_language language) {
    sp_program *program = allocate(sizeof *program);
    program->language = language;
    program->file = copy_of(file, strlen(file));
    return program;
}

static void parse_ir(sp_program *program, sp_error *error) {
    if (program->language == SP_LANGUAGE_SSA)
        program->modules[0] = sp_parse(program->file, program->data, program->size, error);
    else if (sp_check_llvm_limits(program->file, program->data, error))
        program->llvm = sp_llvm_read(program->file, program->data, program->size, error);
}

sp_program *sp_program_read(const char *file, const char *data, size_t size, sp_language language,
                            sp_error *error) {
    sp_program *program = new_program(file, language);
    program->data = copy_of(data, size);
    program->size = size;
    if (language == SP_LANGUAGE_MACH)
        program->mach = sp_mach_parse(file, program->data, error);
    else if (language == SP_LANGUAGE_BC)
        program->llvm = sp_llvm_read(file, program->data, size, error);
    else if (sp_check_function_sizes(file, program->data, error))
        parse_ir(program, error);
    if (program->modules[0] || program->llvm || program->mach)
        return program;
    sp_program_free(program);
    return NULL;
}

bool sp_program_is_ir(const sp_program *program) {
    return !program->mach;
}

sp_program *sp_only_ir(sp_program *program, sp_error *error) {
    if (!program || sp_program_is_ir(program))
        return program;
    sp_fail(error, program->file, 0, "it is machine code, and only SSA or LLVM's IR will do here");
    sp_program_free(program);
    return NULL;
}

sp_program *sp_program_of_module(sp_module *module) {
    sp_program *program = new_program("", SP_LANGUAGE_SSA);
    program->modules[0] = module;
    return program;
}

sp_program *sp_program_of_llvm(const char *file, sp_llvm *llvm) {
    sp_program *program = new_program(file, SP_LANGUAGE_LL);
    program->llvm = llvm;
    return program;
}

static void move_position(sp_position *position, const char *from, const char *to) {
    if (position->file == from)
        position->file = to;
}

static void rename_module(sp_module *module, const char *file) {
    const char *old = module->file;
    module->file = sp_strdup(&module->arena, file);
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        move_position(&module->funcs.at[i]->position, old, module->file);
        SP_EACH_BLOCK(block, module->funcs.at[i])
            SP_EACH_VALUE(value, block)
                move_position(&value->position, old, module->file);
    }
}

const char *sp_program_extension(const sp_program *program) {
    return program->mach ? "mach" : program->llvm ? "ll" : "ssa";
}

void sp_program_rename(sp_program *program, const char *file) {
    free(program->file);
    program->file = copy_of(file, strlen(file));
    for (size_t i = 0; i < SP_COUNT_OF(program->modules); i++)
        if (program->modules[i])
            rename_module(program->modules[i], file);
}

void sp_program_free(sp_program *program) {
    if (!program)
        return;
    sp_module_free(program->modules[0]);
    sp_module_free(program->modules[1]);
    sp_llvm_free(program->llvm);
    sp_mach_module_free(program->mach);
    free(program->printed);
    free(program->data);
    free(program->file);
    free(program);
}

sp_module *sp_program_module(sp_program *program, bool bodies_used) {
    sp_module **module = &program->modules[program->llvm && bodies_used];
    if (!*module)
        *module = sp_llvm_import(
            program->llvm, &(sp_llvm_import_options){.bodies_used = bodies_used,
                                                     .file = program->file,
                                                     .without_lines = program->without_lines});
    return *module;
}

const char *sp_program_text(sp_program *program) {
    if (program->language == SP_LANGUAGE_BC) {
        if (!program->printed)
            program->printed = sp_llvm_print(program->llvm);
        return program->printed;
    }
    if (!program->data) {
        program->data = sp_llvm_print(program->llvm);
        program->size = strlen(program->data);
    }
    return program->data;
}

const char *sp_twin_name(sp_arena *arena, const char *name) {
    bool is_source = strncmp(name, "src", 3) == 0 && (!name[3] || strchr("0123456789_.", name[3]));
    return is_source ? sp_format(arena, "tgt%s", name + 3) : NULL;
}

static bool lacks(const char *file, const char *name, sp_error *error) {
    return name ? sp_fail(error, file, 0, "there is no function @%s", name)
                : sp_fail(error, file, 0, "no function is defined");
}

bool sp_select_funcs(sp_arena *arena, const sp_module *module, const char *name, sp_funcs *funcs,
                     sp_error *error) {
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (!name || !strcmp(name, module->funcs.at[i]->name))
            SP_PUSH(arena, *funcs, module->funcs.at[i]);
    return funcs->count || lacks(module->file, name, error);
}

bool sp_select_names(sp_arena *arena, sp_program *program, const char *name, sp_names *names,
                     sp_error *error) {
    const sp_mach_module *mach = program->mach;
    const sp_module *ir = mach ? NULL : sp_program_module(program, false);
    for (uint32_t i = 0; i < (mach ? mach->funcs.count : ir->funcs.count); i++) {
        const char *own = mach ? mach->funcs.at[i]->name : ir->funcs.at[i]->name;
        if (!name || !strcmp(name, own))
            SP_PUSH(arena, *names, own);
    }
    return names->count || lacks(program->file, name, error);
}
