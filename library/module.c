// Reads, generates and prints the library's modules.
#include <errno.h>
#include <string.h>

#include "bridge/input/source.h"
#include "bridge/llvm/export.h"
#include "core/base/stream.h"
#include "core/base/version.h"
#include "core/text/text.h"
#include "fuzz/generate/generate.h"
#include "library/inner.h"

const char *storeproof_version(void) {
    return SP_VERSION;
}

void *sp_give_error(storeproof_error *given, const sp_error *error) {
    if (!given)
        return NULL;
    snprintf(given->file, sizeof given->file, "%s", error->file);
    snprintf(given->cause, sizeof given->cause, "%s", error->cause);
    given->line = error->line;
    return NULL;
}

static storeproof_module *module_of(sp_program *program) {
    storeproof_module *module = malloc(sizeof *module);
    if (!module)
        abort();
    *module = (storeproof_module){program, sp_program_module(program, false)};
    return module;
}

storeproof_module *storeproof_parse(const char *name, const char *data, size_t size,
                                    storeproof_error *error) {
    sp_arena arena = {0};
    sp_error fault;
    sp_program *program = NULL;
    if (size > SP_MAX_INPUT_BYTES)
        sp_fail(&fault, name, 0, "larger than the limit, %d MiB", SP_MAX_INPUT_BYTES >> 20);
    else
        program = sp_only_ir(
            sp_program_parse(name, sp_strndup(&arena, size ? data : "", size), size, &fault),
            &fault);
    sp_arena_free(&arena);
    return program ? module_of(program) : sp_give_error(error, &fault);
}

storeproof_module *sp_module_from_stream(const char *name, FILE *in, storeproof_error *error) {
    sp_error fault;
    size_t size = 0;
    char *data = sp_read_stream(in, name, &size, &fault);
    storeproof_module *module =
        data ? storeproof_parse(name, data, size, error) : sp_give_error(error, &fault);
    free(data);
    return module;
}

storeproof_module *storeproof_read(const char *path, storeproof_error *error) {
    FILE *in = fopen(path, "re");
    if (!in) {
        sp_error fault;
        sp_fail(&fault, path, 0, "cannot open: %s", strerror(errno));
        return sp_give_error(error, &fault);
    }
    storeproof_module *module = sp_module_from_stream(path, in, error);
    fclose(in);
    return module;
}

const sp_gen_settings sp_public_generator = {.dialect = SP_GEN_LLVM,
                                             .llvm_version = SP_LLVM_NEWEST};

storeproof_module *storeproof_generate(uint64_t seed, uint64_t index) {
    sp_choices choices = sp_choices_of_seed(seed, index);
    return module_of(sp_program_of_module(sp_generate(&sp_public_generator, &choices, NULL)));
}

void storeproof_module_free(storeproof_module *module) {
    if (module)
        sp_program_free(module->program);
    free(module);
}

const char *storeproof_function_name(const storeproof_module *module, uint32_t index) {
    return index < module->ir->funcs.count ? module->ir->funcs.at[index]->name : NULL;
}

char *storeproof_print(const storeproof_module *module) {
    sp_text_stream stream;
    sp_print_module(sp_text_open(&stream), module->ir);
    return sp_text_close(&stream);
}

char *storeproof_print_llvm(const storeproof_module *module, uint32_t version,
                            storeproof_error *error) {
    sp_text_stream stream;
    sp_error fault;
    FILE *out = sp_text_open(&stream);
    bool written = version >= SP_LLVM_OLDEST && version <= SP_LLVM_NEWEST
                       ? sp_llvm_export(out, module->ir, version, &fault)
                       : sp_fail(&fault, NULL, 0, "the version of LLVM must be from %d to %d",
                                 SP_LLVM_OLDEST, SP_LLVM_NEWEST);
    char *text = sp_text_close(&stream);
    if (written)
        return text;
    free(text);
    return sp_give_error(error, &fault);
}
