// A counterexample on machine code as JSON and as text, and its input read back.
#include <inttypes.h>
#include <string.h>

#include "bridge/machine/stages.h"
#include "bridge/system/disk.h"
#include "core/base/stream.h"

static json_t *word_json(uint64_t word) {
    return json_sprintf("0x%" PRIx64, word);
}

static json_t *optional(const char *text) {
    return text ? sp_json_text(text) : NULL;
}

static json_t *mention_json(sp_mach_mention mention) {
    return mention.text ? json_pack("{so so* sI}", "op", optional(mention.text), "file",
                                    optional(mention.file), "line", (json_int_t)mention.line)
                        : NULL;
}

static json_t *account_json(const sp_mach_account *account) {
    return json_pack("{so* so* so*}", "value", optional(account->value), "at",
                     mention_json(account->at), "writer", mention_json(account->writer));
}

static json_t *input_json(const sp_mach_input *input) {
    json_t *registers = json_object(), *bytes = json_object();
    for (sp_reg reg = 0; reg < (sp_reg)SP_REGS; reg++)
        if (input->regs[reg])
            json_object_set_new(registers, sp_reg_name(reg).text, word_json(input->regs[reg]));
    for (uint32_t i = 0; i < input->bytes.count; i++) {
        char address[24];
        snprintf(address, sizeof address, "0x%" PRIx64, input->bytes.at[i].address);
        json_object_set_new(bytes, address, word_json(input->bytes.at[i].value));
    }
    return json_pack("{so so so so}", "registers", registers, "bytes", bytes, "memory_seed",
                     word_json(input->memory_seed), "callee_seed", word_json(input->callee_seed));
}

static const char *harm_of(const sp_mach_difference *d) {
    return sp_harm_name(strcmp(d->kind, "undefined") == 0 ? SP_HARM_UNDEFINED : SP_HARM_VALUE);
}

json_t *sp_mach_difference_json(const sp_mach_difference *d) {
    bool in_before = !d->after.writer.text && d->before.writer.text;
    json_t *fault = mention_json(in_before              ? d->before.writer
                                 : d->after.writer.text ? d->after.writer
                                                        : d->after.at);
    json_object_set_new(fault, "side", json_string(in_before ? "before" : "after"));
    return json_pack("{ss ss so so* so so so* so}", "kind", d->kind, "harm", harm_of(d), "summary",
                     optional(d->summary), "place", optional(d->place), "before",
                     account_json(&d->before), "after", account_json(&d->after), "fault", fault,
                     "input", input_json(&d->input));
}

static void print_writer(FILE *out, const char *side, const sp_mach_account *account) {
    if (account->writer.text)
        fprintf(out, "  %s writes it with `%s`, at line %u\n", side, account->writer.text,
                account->writer.line);
}

char *sp_mach_difference_text(const sp_mach_difference *d) {
    sp_text_stream stream;
    FILE *out = sp_text_open(&stream);
    fprintf(out, "  %s (line %u)\n  harm: %s\n", d->summary, d->after.at.line, harm_of(d));
    print_writer(out, "before", &d->before);
    print_writer(out, "after", &d->after);
    fputs(d->story.count ? "  input (what is not listed is zero):\n" : "  input: all zero\n", out);
    for (uint32_t i = 0; i < d->story.count; i++)
        fprintf(out, "    %s\n", d->story.at[i]);
    return sp_text_close(&stream);
}

static bool read_word(const char *text, uint64_t *word) {
    return text && sp_read_word(text, strlen(text), word);
}

bool sp_mach_input_from_json(sp_arena *arena, const json_t *counterexample, const char *file,
                             sp_mach_input *input, sp_error *error) {
    const json_t *json = json_object_get(counterexample, "input"), *value;
    const char *key;
    *input = (sp_mach_input){0};
    json_object_foreach(json_object_get(json, "registers"), key, value) {
        sp_reg reg = sp_reg_named(key, strlen(key));
        if (reg == SP_NO_REG || !read_word(json_string_value(value), &input->regs[reg]))
            return sp_fail(error, file, 0, "the input's register \"%s\" is not valid", key);
    }
    json_object_foreach(json_object_get(json, "bytes"), key, value) {
        uint64_t address, byte;
        if (!read_word(key, &address) || !read_word(json_string_value(value), &byte) || byte > 255)
            return sp_fail(error, file, 0, "the input's byte \"%s\" is not valid", key);
        SP_PUSH(arena, input->bytes, (sp_mach_byte){address, (uint8_t)byte});
    }
    return (read_word(sp_json_member(json, "memory_seed"), &input->memory_seed) &&
            read_word(sp_json_member(json, "callee_seed"), &input->callee_seed)) ||
           sp_fail(error, file, 0, "the input's \"memory_seed\" or \"callee_seed\" is not valid");
}
