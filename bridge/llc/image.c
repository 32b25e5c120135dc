// The user's text goes to llc as it is. Behind it come the glue for each signature, and a table of
// addresses, which is read back from the linked program. The linker binds what the text only
// declares: a function to its glue, and a variable to pages of its own.
#include "bridge/llc/image.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bridge/llc/runtime/protocol.h"
#include "bridge/llvm/watch/plugin_file.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"

#define OWN "storeproof_"
// It reads the same in either byte order, and marks the start of the table.
static const uint64_t MARK = 0x5e7a91c3c3917a5e;
static const uint64_t VARIABLES = 0x400000, CODE = 0x20000000;
enum { USUAL_WORDS = 10, LINK_SECONDS = 60 };

typedef struct builder {
    sp_image *image;
    sp_llc *llc;
    sp_arena *arena;
    const char *text;
    sp_module *glue;
    FILE *bindings; // lines of the linker's script
} builder;

const sp_symbol *sp_image_symbol(const sp_image *image, const char *name) {
    const uint32_t *number = sp_map_get(&image->numbers, name, strlen(name));
    return number ? &image->symbols.at[*number] : NULL;
}

static const char *spelt(sp_arena *arena, const char *name) {
    char *text = sp_alloc(arena, 3, strlen(name) + 2), *end = text;
    bool is_number = !name[strspn(name, "0123456789")], is_plain = !isdigit((unsigned char)*name);
    for (const char *at = name; *at; at++) {
        unsigned char c = (unsigned char)*at;
        is_plain &= isalnum(c) || strchr("-$._", c);
        end += snprintf(end, sizeof "\\00", isprint(c) && !strchr("\"\\", c) ? "%c" : "\\%02X", c);
    }
    return sp_format(arena, is_number || is_plain ? "@%s" : "@\"%s\"", text);
}

static uint32_t add_symbol(builder *b, const char *name) {
    sp_image *image = b->image;
    void **slot = sp_map_slot(b->arena, &image->numbers, name, strlen(name));
    if (!*slot) {
        *slot = sp_memdup(b->arena, &image->symbols.count, sizeof image->symbols.count);
        SP_PUSH(b->arena, image->symbols, (sp_symbol){.name = name});
    }
    return *(uint32_t *)*slot;
}

// The importer makes up a callee for inline assembly and for some instructions.
static bool has_address(builder *b, const sp_global *global) {
    return !global->space && !(global->flags & SP_GLOBAL_PER_THREAD) &&
           !sp_starts_with(global->name, "llvm.") && strstr(b->text, spelt(b->arena, global->name));
}

static bool is_bare_word(sp_passed passed) {
    return sp_is_plain_word(passed) && !sp_is_sign_extended(passed);
}

// Each of these machines passes a plain word as it does an i64, and a callee ignores further ones.
static sp_signature widened(builder *b, sp_signature signature) {
    bool fits = !signature.convention && signature.params.count <= USUAL_WORDS &&
                (signature.result.type->kind == SP_TYPE_VOID || sp_is_plain_word(signature.result));
    for (uint32_t i = 0; i < signature.params.count; i++)
        fits &= is_bare_word(signature.params.at[i]);
    if (!fits)
        return signature;
    sp_signature usual = {.result = {sp_int_type(b->glue, 64), &sp_no_attrs}};
    while (usual.params.count < USUAL_WORDS)
        SP_PUSH(b->arena, usual.params, usual.result);
    return usual;
}

// Functions with one signature share their glue, which costs llc as much as they do.
static void add_function(builder *b, const sp_func *func) {
    sp_signature signature = sp_signature_of_func(b->arena, func);
    if (signature.obstacle || func->unsupported)
        return;
    signature = widened(b, signature);
    uint32_t entry = 0;
    for (uint32_t i = 0; !entry && i < b->image->symbols.count; i++) {
        const sp_symbol *other = &b->image->symbols.at[i];
        entry =
            other->entry && sp_signatures_agree(&other->signature, &signature) ? other->entry : 0;
    }
    uint32_t own = add_symbol(b, func->name);
    if (!entry) {
        const char *name = sp_format(b->arena, OWN "entry%u", own);
        sp_glue_entry(b->glue, name, &signature);
        entry = add_symbol(b, name);
    }
    b->image->symbols.at[own].entry = entry;
    b->image->symbols.at[own].signature = signature;
}

// A linker's script cannot spell these.
static bool can_bind(const char *name) {
    return !strpbrk(name, "\"\n");
}

static void add_callee(builder *b, const sp_value *call) {
    const sp_global *callee = call->args[0]->op == SP_OP_GLOBAL ? call->args[0]->global : NULL;
    const sp_effects *effects = sp_call_effects(call);
    if (!callee || !(callee->flags & SP_GLOBAL_FUNCTION) || !can_bind(callee->name) ||
        sp_module_func(b->image->module, callee->name) || effects->heap ||
        (effects->flags & SP_FN_LIBRARY) || !has_address(b, callee))
        return;
    uint32_t number = add_symbol(b, callee->name);
    sp_symbol *symbol = &b->image->symbols.at[number];
    sp_signature signature = sp_signature_of_call(b->arena, call);
    if (symbol->callee || signature.obstacle)
        return;
    symbol->callee = number + 1;
    symbol->signature = signature;
    const char *name = sp_format(b->arena, OWN "callee%u", number);
    sp_glue_callee(b->glue, name, &signature, OWN "called", symbol->callee);
    fprintf(b->bindings, "PROVIDE(\"%s\" = %s);\n", callee->name, name);
}

static void add_global(builder *b, const sp_global *global) {
    if (!has_address(b, global))
        return;
    add_symbol(b, global->name);
    if ((global->flags & (SP_GLOBAL_EXTERNAL | SP_GLOBAL_FUNCTION)) == SP_GLOBAL_EXTERNAL &&
        can_bind(global->name))
        fprintf(b->bindings, ". = ALIGN(%d); PROVIDE(\"%s\" = .); . += %" PRIu64 ";\n", SP_PAGE,
                global->name, global->size > SP_EXTERNAL_SIZE ? global->size : SP_EXTERNAL_SIZE);
}

static void add_symbols(builder *b) {
    const sp_module *module = b->image->module;
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        add_function(b, module->funcs.at[i]);
        SP_EACH_BLOCK(block, module->funcs.at[i])
            SP_EACH_VALUE(value, block)
                if (value->op == SP_OP_CALL)
                    add_callee(b, value);
    }
    for (uint32_t i = 0; i < module->globals.count; i++)
        add_global(b, module->globals.at[i]);
}

// The caller frees it. NULL where the glue cannot be written.
static char *whole_text(builder *b) {
    sp_error error;
    const char *glue = sp_glue_text(b->arena, b->glue, &error);
    if (!glue) {
        b->image->obstacle = sp_strdup(b->arena, error.cause);
        return NULL;
    }
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    fprintf(out,
            "%s\n%s\n@" OWN "table = constant [%u x ptr] [ptr inttoptr (i64 %" PRIu64 " to ptr)",
            b->text, glue, b->image->symbols.count + 1, MARK);
    for (uint32_t i = 0; i < b->image->symbols.count; i++)
        fprintf(out, ",\n  ptr %s", spelt(b->arena, b->image->symbols.at[i].name));
    fputs("]\n", out);
    return sp_text_close(&stream);
}

static sp_target_status status_of(const sp_child_result *ran) {
    enum { SIGNAL_BASE = 128 };
    if (ran->end == SP_CHILD_EXITED && !ran->code)
        return SP_TARGET_RAN;
    if (ran->end == SP_CHILD_TIMED_OUT)
        return SP_TARGET_HUNG;
    return ran->end == SP_CHILD_SIGNALLED || strstr(ran->errors, "LLVM ERROR") ||
                   (ran->end == SP_CHILD_EXITED && ran->code > SIGNAL_BASE)
               ? SP_TARGET_CRASHED
               : SP_TARGET_REJECTED;
}

static void hear(void *stream, const char *bytes, size_t size) {
    fwrite(bytes, 1, size, stream);
}

// The result's errors are all of them, in `errors`.
static sp_child_result run_heard(builder *b, const char *program, sp_words first, sp_words more,
                                 sp_child child, const char **errors) {
    sp_text_stream stream;
    child.hear = hear;
    child.context = sp_text_open(&stream);
    sp_child_result ran = sp_run_with(program, first, more, child);
    char *said = sp_text_close(&stream);
    *errors = sp_strdup(b->arena, said);
    free(said);
    return ran;
}

static sp_child_result compile(builder *b, const char *text, const char *flag, double seconds) {
    sp_words more = SP_WORDS("-filetype=obj", "-data-sections", "-disable-symbolication", flag);
    more.count -= !flag;
    sp_child_result ran =
        run_heard(b, b->llc->program, b->llc->flags, more,
                  (sp_child){.input = text, .input_size = strlen(text), .timeout = seconds},
                  &b->image->errors);
    b->image->status = status_of(&ran);
    return ran;
}

static bool pass_on(sp_passing_file *passing, const char *bytes, size_t size) {
    char self[32] = "";
    passing->file = sp_memory_file("storeproof-llc");
    return passing->file && readlink("/proc/self", self, sizeof self - 1) > 0 &&
           fwrite(bytes, 1, size, passing->file) == size && !fflush(passing->file) &&
           snprintf(passing->path, sizeof passing->path, "/proc/%s/fd/%d", self,
                    fileno(passing->file));
}

static void drop(sp_passing_file *passing) {
    if (passing->file)
        fclose(passing->file);
    passing->file = NULL;
}

// Only the code under test has a section for each variable.
static const char *linker_script(builder *b, const char *bindings) {
    const char *lacking = "";
    for (uint32_t i = 0; i < b->llc->lacking.count; i++)
        if (!strstr(bindings, sp_format(b->arena, "(\"%s\" =", b->llc->lacking.at[i])))
            lacking = sp_format(b->arena, "%sPROVIDE(\"%s\" = " OWN "lacks);\n", lacking,
                                b->llc->lacking.at[i]);
    return sp_format(
        b->arena,
        "SECTIONS {\n. = %" PRIu64 ";\n"
        ".variables : SUBALIGN(%d) { *(.data.* .sdata.*) }\n"
        ".zeros : SUBALIGN(%d) { *(.bss.* .sbss.*)\n%s . = ALIGN(%d); }\n"
        ". = %" PRIu64 ";\n.text : { *(.text .text.*) }\n"
        ". = ALIGN(%d);\n.rodata : { *(.rodata .rodata.*) }\n"
        ". = ALIGN(%d);\n.data : { *(.data .sdata) }\n.bss : { *(.bss .sbss COMMON) }\n}\n%s",
        VARIABLES, SP_PAGE, SP_PAGE, bindings, SP_PAGE, CODE, SP_PAGE, SP_PAGE, lacking);
}

// Returns whether there are new ones.
static bool note_lacking(sp_llc *llc, const char *errors) {
    static const char *const leads[] = {"undefined symbol: ", "undefined hidden symbol: "};
    uint32_t known = llc->lacking.count;
    for (size_t i = 0; i < SP_COUNT_OF(leads); i++) {
        for (const char *at = errors; (at = strstr(at, leads[i]));) {
            at += strlen(leads[i]);
            const char *name = sp_strndup(llc->arena, at, strcspn(at, "\n"));
            if (can_bind(name))
                SP_PUSH(llc->arena, llc->lacking, name);
        }
    }
    return llc->lacking.count > known;
}

static sp_child_result link_with(builder *b, const char *bindings, const sp_passing_file files[2],
                                 const char **errors) {
    const char *script = linker_script(b, bindings);
    return run_heard(
        b, b->llc->linker,
        SP_WORDS("-static", "--threads=1", "--error-limit=0", "--no-demangle", "--no-relax", "-s",
                 "-z", "norelro", "-z", "max-page-size=4096"),
        SP_WORDS("-T", "/dev/stdin", "-o", "-", files[0].path, files[1].path),
        (sp_child){.input = script, .input_size = strlen(script), .timeout = LINK_SECONDS}, errors);
}

static bool read_table(sp_image *image, const char *bytes, size_t size) {
    const unsigned char *at = memmem(bytes, size, &MARK, sizeof MARK);
    uint32_t count = image->symbols.count;
    if (!at || (size_t)((const unsigned char *)bytes + size - at) < 8 * (count + 1ULL))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        at += 8;
        for (int byte = 0; byte < 8; byte++)
            image->symbols.at[i].address |=
                (uint64_t)at[image->module->big_endian ? 7 - byte : byte] << 8 * byte;
    }
    for (sp_symbol *symbol = image->symbols.at; symbol < image->symbols.at + count; symbol++) {
        if (symbol->address < VARIABLES || symbol->address >= CODE || symbol->address % SP_PAGE)
            continue;
        symbol->room = CODE - symbol->address;
        for (const sp_symbol *next = image->symbols.at; next < image->symbols.at + count; next++)
            if (next != symbol && next->address - symbol->address < symbol->room)
                symbol->room = next->address - symbol->address;
    }
    return true;
}

static void link_program(builder *b, const sp_child_result *code, const char *bindings) {
    sp_image *image = b->image;
    sp_passing_file files[2] = {0};
    const char *errors = "its files cannot be passed through /proc";
    bool is_linked = false;
    if (pass_on(&files[0], code->output, code->output_size) &&
        pass_on(&files[1], b->llc->player, b->llc->player_size)) {
        sp_child_result ran = link_with(b, bindings, files, &errors);
        if (ran.code && note_lacking(b->llc, errors)) {
            free(ran.output);
            ran = link_with(b, bindings, files, &errors);
        }
        is_linked = ran.end == SP_CHILD_EXITED && !ran.code &&
                    read_table(image, ran.output, ran.output_size) &&
                    pass_on(&image->program, ran.output, ran.output_size);
        free(ran.output);
    }
    if (!is_linked)
        image->obstacle = sp_format(b->arena, "the code cannot be linked: %.*s",
                                    (int)strcspn(errors, "\n"), errors);
    drop(&files[0]);
    drop(&files[1]);
}

void sp_image_build(sp_image *image, sp_llc *llc, const sp_module *module, const char *text,
                    const char *flag, double seconds) {
    *image = (sp_image){.module = module};
    sp_text_stream stream;
    builder b = {image,
                 llc,
                 &image->arena,
                 text,
                 sp_module_new(SP_DIALECT_LLVM, module->big_endian, 64),
                 sp_text_open(&stream)};
    add_symbols(&b);
    char *bindings = sp_text_close(&stream), *whole = whole_text(&b);
    sp_child_result code = whole ? compile(&b, whole, flag, seconds) : (sp_child_result){0};
    if (whole && image->status == SP_TARGET_RAN) {
        link_program(&b, &code, bindings);
    } else if (!whole || !strstr(image->errors, "' on function '@") || strstr(image->errors, OWN)) {
        // A failure counts only if the text has it without our additions.
        const char *errors = whole ? image->errors : "";
        free(code.output);
        code = compile(&b, text, flag, seconds);
        if (whole && image->status == SP_TARGET_RAN)
            image->obstacle = sp_format(b.arena, "llc fails on the code that calls it: %.*s",
                                        (int)strcspn(errors, "\n"), errors);
    }
    free(code.output);
    free(whole);
    free(bindings);
    sp_module_free(b.glue);
}

void sp_image_free(sp_image *image) {
    drop(&image->program);
    sp_arena_free(&image->arena);
    *image = (sp_image){0};
}
