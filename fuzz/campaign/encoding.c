// An input has one of two forms. Decisions are short, and an engine's own edits of them change the
// program a little at a time. Text holds what mutation on the IR makes, and the seed corpus.
#include "fuzz/campaign/encoding.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/stream.h"
#include "core/text/text.h"
#include "fuzz/mutate/mutate.h"

enum { TEXT_PREFIX = 24, MAX_STACKED = 4, FRESH_PERCENT = 30, FRESH_SIZE = 512 };

bool sp_is_program_text(const uint8_t *data, size_t size) {
    if (size < TEXT_PREFIX)
        return false;
    for (size_t i = 0; i < TEXT_PREFIX; i++)
        if (data[i] > '~' || (data[i] < ' ' && data[i] != '\n'))
            return false;
    return true;
}

sp_module *sp_decode_program(const uint8_t *data, size_t size) {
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
    return sp_generate(&(sp_gen_settings){0}, &choices, NULL);
}

static sp_func *any_func(const sp_module *module, sp_choices *choices) {
    return module->funcs.at[sp_choose(choices, module->funcs.count)];
}

static bool edit(sp_func *func, sp_bytes donor, sp_choices *choices) {
    if (func->unsupported)
        return false;
    bool edited = false;
    if (donor.data) {
        sp_module *other = sp_decode_program(donor.data, donor.size);
        edited = sp_crossover(func, any_func(other, choices), choices);
        sp_module_free(other);
    }
    for (uint32_t left = edited ? 0 : 1 + sp_choose(choices, MAX_STACKED); left; left--)
        edited |= sp_mutate(func, SP_MUTATE_ANY, &(sp_gen_settings){0}, choices) != NULL;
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

size_t sp_mutate_encoded(sp_bytes input, sp_bytes donor, uint64_t seed, uint8_t *out, size_t room) {
    sp_choices choices = sp_choices_of_seed(seed, 0);
    size_t size = 0;
    if (donor.data || !sp_chance(&choices, FRESH_PERCENT)) {
        sp_module *module = sp_decode_program(input.data, input.size);
        sp_func *func = any_func(module, &choices);
        if (edit(func, donor, &choices))
            size = encode(func, out, room);
        sp_module_free(module);
    }
    return size ? size : fresh_decisions(&choices, out, room);
}
