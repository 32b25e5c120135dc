// An input has one of two forms. Decisions are short, and an engine's own edits of them change the
// program a little at a time. Text holds what mutation on the IR makes, and the seed corpus.
#include "fuzz/campaign/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"
#include "core/ir/edit.h"
#include "core/ir/validate.h"
#include "core/text/text.h"
#include "fuzz/mutate/mutate.h"

enum { TEXT_PREFIX = 24, MAX_STACKED = 4, FRESH_PERCENT = 30, FRESH_SIZE = 512 };
// LLVM is slow enough for small programs to pay, and for most of its inputs to build on others.
enum { LLVM_SIZE = 6, LLVM_GROWN = 50, LLVM_FRESH_PERCENT = 15 };
enum { LINEUPS = 1 << 16, LONGEST_BLOCK = 1 << 17 };

bool sp_is_program_text(const uint8_t *data, size_t size) {
    if (size < TEXT_PREFIX)
        return false;
    for (size_t i = 0; i < TEXT_PREFIX; i++)
        if (data[i] > '~' || (data[i] < ' ' && data[i] != '\n'))
            return false;
    return true;
}

static uint64_t lineup_named(const sp_coding *encoding, const char *name) {
    uint64_t number = sp_hash_bytes(name, strlen(name)) | LINEUPS;
    while (encoding->lineups &&
           !*encoding->lineups->numbered(number, encoding->settings.llvm_version).target)
        number++;
    return number;
}

uint64_t sp_lineup_of(const sp_coding *encoding, const sp_func *func) {
    return lineup_named(encoding, func->name);
}

// The settings point into `lineup`.
static sp_gen_settings settings_for(const sp_coding *encoding, const char *name,
                                    sp_lineup *lineup) {
    sp_gen_settings settings = encoding->settings;
    settings.size = settings.llvm_version ? LLVM_SIZE : 0;
    if (encoding->lineups) {
        *lineup = encoding->lineups->numbered(lineup_named(encoding, name), settings.llvm_version);
        settings.aim = lineup->aim;
    }
    return settings;
}

static sp_module *generate(const sp_coding *encoding, sp_choices *choices) {
    char name[16] = "f";
    if (encoding->lineups)
        snprintf(name, sizeof name, "f%" PRIu32, sp_choose(choices, LINEUPS));
    sp_lineup lineup;
    sp_gen_settings settings = settings_for(encoding, name, &lineup);
    sp_module *module = sp_gen_module(&settings, choices);
    sp_gen_func(module, name, &settings, choices, NULL);
    return module;
}

sp_module *sp_decode_program(const sp_coding *encoding, const uint8_t *data, size_t size) {
    sp_choices choices = sp_choices_of_bytes(data, size);
    if (sp_is_program_text(data, size)) {
        sp_error error;
        sp_module *module = sp_parse("input", (const char *)data, size, &error);
        if (module && module->funcs.count)
            return module;
        sp_module_free(module);
        // Spoilt texts all begin alike, and as decisions would all give much the same program.
        choices = sp_choices_of_seed(sp_hash_bytes(data, size), 0);
    }
    return generate(encoding, &choices);
}

static sp_func *any_func(const sp_module *module, sp_choices *choices) {
    return module->funcs.at[sp_choose(choices, module->funcs.count)];
}

static bool edit(const sp_coding *encoding, sp_func *func, sp_bytes donor, sp_choices *choices) {
    if (func->unsupported)
        return false;
    bool edited = false;
    bool grows = !encoding->settings.llvm_version || func->value_limit < LLVM_GROWN ||
                 sp_chance(choices, 15);
    if (donor.data && grows) {
        sp_module *other = sp_decode_program(encoding, donor.data, donor.size);
        edited = sp_crossover(func, any_func(other, choices), choices);
        sp_module_free(other);
    }
    sp_lineup lineup;
    sp_gen_settings settings = settings_for(encoding, func->name, &lineup);
    for (uint32_t left = edited ? 0 : 1 + sp_choose(choices, MAX_STACKED); left; left--)
        edited |= sp_mutate(func, grows ? SP_MUTATE_ANY : SP_MUTATE_ANY & ~SP_MUTATE_GROW,
                            &settings, choices) != NULL;
    return edited;
}

// Returns 0 where the text does not fit.
static size_t encode(const sp_func *func, uint8_t *out, size_t room) {
    sp_text_stream stream;
    sp_print_funcs(sp_text_open(&stream), &func, 1);
    char *text = sp_text_close(&stream);
    size_t size = stream.size;
    if (size <= room)
        memcpy(out, text, size);
    free(text);
    return size <= room ? size : 0;
}

static size_t fresh_decisions(sp_choices *choices, uint8_t *out, size_t room) {
    size_t size = room < FRESH_SIZE ? room : FRESH_SIZE;
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)sp_choose_word(choices);
    return size;
}

size_t sp_mutate_encoded(const sp_coding *encoding, sp_bytes input, sp_bytes donor, uint64_t seed,
                         uint8_t *out, size_t room) {
    sp_choices choices = sp_choices_of_seed(seed, 0);
    size_t size = 0;
    if (donor.data || !sp_chance(&choices, encoding->settings.llvm_version ? LLVM_FRESH_PERCENT
                                                                           : FRESH_PERCENT)) {
        sp_module *module = sp_decode_program(encoding, input.data, input.size);
        sp_func *func = any_func(module, &choices);
        if (edit(encoding, func, donor, &choices))
            size = encode(func, out, room);
        sp_module_free(module);
    }
    return size ? size : fresh_decisions(&choices, out, room);
}

// Some passes take time in proportion to a length.
static bool has_vast_block(const sp_func *func) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (op->op >= SP_OP_FILL && op->op <= SP_OP_MEMMOVE && op->args[2]->op == SP_OP_CONST &&
                sp_const_bits(op->args[2]) > LONGEST_BLOCK)
                return true;
    return false;
}

static bool edit_constant(sp_func *func, sp_comparand *comparand, sp_choices *choices) {
    sp_value *user = NULL;
    uint32_t operand = 0;
    uint64_t wanted = 0, number;
    double total = 0;
    SP_EACH_BLOCK(block, func) {
        SP_EACH_VALUE(op, block) {
            for (uint32_t i = 0; op->op != SP_OP_PHI && i < op->arg_count; i++) {
                const sp_value *old = op->args[i];
                if (old->op != SP_OP_CONST || old->type->kind != SP_TYPE_INT)
                    continue;
                double weight = comparand((uint64_t)sp_const_bits(old), choices, &number);
                total += weight;
                if (total * sp_choose(choices, UINT16_MAX) < weight * UINT16_MAX)
                    user = op, operand = i, wanted = number;
            }
        }
    }
    if (user)
        user->args[operand] = sp_emit_const(sp_ahead_of(user), user->args[operand]->type, wanted);
    return user;
}

size_t sp_edit_constant(const sp_coding *encoding, sp_bytes input, sp_comparand *comparand,
                        uint64_t seed, uint8_t *out, size_t room) {
    sp_choices choices = sp_choices_of_seed(seed, 1);
    sp_module *module = sp_decode_program(encoding, input.data, input.size);
    sp_func *func = any_func(module, &choices);
    bool edited = edit_constant(func, comparand, &choices) && !has_vast_block(func) &&
                  sp_validate(func, &(sp_error){0});
    size_t size = edited ? encode(func, out, room) : 0;
    sp_module_free(module);
    return size;
}
