// Plants the fault that STOREPROOF_FAULT names, by editing the rule texts as they are read. The
// linker puts this in the way of sp_rules_text, and only in test builds.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/faults/plant.h"

#include "core/rules/definitions.h"

static const struct fault {
    const char *name, *pass, *right, *wrong;
} faults[] = {
#define FAULT(name, pass, right, wrong) {name, pass, right, wrong},
#include "tests/faults/faults.def"
#undef FAULT
};

static const struct code_fault {
    const char *name, *pass;
} code_faults[] = {
#define CODE_FAULT(name, pass, ...) {name, pass},
#include "tests/faults/code.def"
#undef CODE_FAULT
};

sp_rule_text real_text(sp_arena *arena, uint32_t index) __asm__("__real_sp_rules_text");
// NOLINTNEXTLINE(misc-use-internal-linkage): the linker calls it by this name
sp_rule_text planted_text(sp_arena *arena, uint32_t index) __asm__("__wrap_sp_rules_text");

static const char *chosen_fault(void) {
    const char *name = getenv("STOREPROOF_FAULT");
    return name ? name : "";
}

bool sp_is_planted(const char *name) {
    return strcmp(name, chosen_fault()) == 0;
}

sp_rule_text planted_text(sp_arena *arena, uint32_t index) {
    sp_rule_text source = real_text(arena, index);
    for (const struct fault *f = faults; source.file && f < faults + SP_COUNT_OF(faults); f++) {
        const char *at = strcmp(f->name, chosen_fault()) ? NULL : strstr(source.text, f->right);
        if (!at)
            continue;
        size_t size = strlen(source.text) + strlen(f->wrong) + 1;
        char *text = sp_alloc(arena, 1, size);
        snprintf(text, size, "%.*s%s%s", (int)(at - source.text), source.text, f->wrong,
                 at + strlen(f->right));
        source.text = text;
    }
    return source;
}

static uint32_t places_of(const struct fault *fault) {
    uint32_t count = 0;
    sp_rule_text source;
    for (uint32_t i = 0; (source = real_text(NULL, i)).file; i++)
        for (const char *at = source.text; (at = strstr(at, fault->right)); at++)
            count++;
    return count;
}

// A fault that silently did nothing would spoil a measurement.
__attribute__((constructor)) static void check_choice(void) {
    bool lists = strcmp(chosen_fault(), "list") == 0, found = !*chosen_fault();
    for (const struct fault *f = faults; f < faults + SP_COUNT_OF(faults); f++) {
        if (!lists && strcmp(f->name, chosen_fault()) != 0)
            continue;
        if (places_of(f) != 1) {
            fprintf(stderr, "fault %s: `%s` is not in the rules exactly once\n", f->name, f->right);
            exit(2);
        }
        if (lists && (f == faults || strcmp(f->name, f[-1].name) != 0))
            printf("%s %s\n", f->name, f->pass);
        found = true;
    }
    for (const struct code_fault *f = code_faults; f < code_faults + SP_COUNT_OF(code_faults);
         f++) {
        found |= sp_is_planted(f->name);
        if (sp_is_planted("list-code"))
            printf("%s %s\n", f->name, f->pass);
    }
    if (sp_is_planted("list-code"))
        exit(0);
    if (!found)
        fprintf(stderr, "there is no fault `%s`; STOREPROOF_FAULT=list lists them\n",
                chosen_fault());
    if (lists || !found)
        exit(lists ? 0 : 2);
}
