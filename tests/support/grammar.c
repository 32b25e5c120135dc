#include "tests/support/grammar.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/format.h"
#include "core/base/random.h"
#include "tests/support/support.h"

typedef SP_VEC(const char *) rule;

// One use of one of a rule's lines.
typedef struct instance {
    const char *line, *label;
    uint64_t seed;
} instance;

grammar read_grammar(const char *path) {
    grammar made = {0};
    char *whole = read_text(path);
    rule *current = SP_NEW(&made.arena, rule);
    for (char *rest = whole, *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        char *text = line + strspn(line, " ");
        if (isupper(*line)) {
            current = *sp_map_slot(&made.arena, &made.rules, line, strlen(line)) =
                SP_NEW(&made.arena, rule);
        } else if (text - line > 2 && current->count) {
            const char *begun = current->at[current->count - 1];
            const char *longer = sp_format(&made.arena, "%s%s", begun, text);
            for (uint32_t i = current->count; i && current->at[i - 1] == begun; i--)
                current->at[i - 1] = longer;
        } else if (text > line) {
            unsigned long weight = isdigit(*text) && text[1] == '*' ? strtoul(text, NULL, 10) : 0;
            text = sp_strdup(&made.arena, weight ? text + 2 : text);
            for (weight += !weight; weight; weight--)
                SP_PUSH(&made.arena, *current, text);
        }
    }
    free(whole);
    return made;
}

void add_text(draft *to, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        SP_PUSH(to->arena, to->text, text[i]);
        SP_PUSH(to->arena, to->in_scope, text[i]);
    }
}

const char *text_of(draft *whole) {
    return sp_strndup(whole->arena, whole->text.at, whole->text.count);
}

static uint32_t choose(draft *to, uint64_t seed, uint32_t count) {
    sp_random random = {seed};
    uint32_t choice = sp_random_below(&random, count);
    if (count > 1)
        SP_PUSH(to->arena, to->choices, seed);
    return seed == to->redone ? (choice + 1 + sp_random_below(&random, count - 1)) % count : choice;
}

// Each value draws a lot by its name, so one that only one side defines seldom changes the pick.
static void add_value(draft *to, const char *type, uint64_t seed) {
    const char *text = to->in_scope.at, *end = memrchr(text, '\n', to->in_scope.count);
    const char *best = sp_format(to->arena, "%s zero", type);
    size_t best_length = strlen(best), type_length = strlen(type);
    uint64_t best_lot = 0, salt = sp_hash_mix(seed, choose(to, seed, UINT32_MAX));
    for (const char *at = text; at < end && (at = memchr(at, '%', (size_t)(end - at))); at++) {
        size_t length = strcspn(at, ":, \n"), stem = strcspn(at, ":, \n.");
        const char *rest = at + length;
        if (*rest != ':' || strncmp(rest + 2, type, type_length) != 0 ||
            !strchr(" ,)", rest[2 + type_length]))
            continue;
        uint64_t lot = sp_random_next(&(sp_random){salt ^ sp_hash_bytes(at, stem)});
        if (lot > best_lot) {
            best_lot = lot;
            best = to->text.at + (at - text);
            best_length = length;
        }
    }
    add_text(to, best, best_length);
}

// The next `|` or `}` that is not in braces.
static const char *end_of_choice(const char *at) {
    for (int depth = 0; *at && (depth || !strchr("|}", *at)); at += 1 + (*at == '\\'))
        depth += (*at == '{') - (*at == '}');
    return at;
}

static void derive(draft *to, const instance *in, const char *at, const char *end);

static void add_instance(draft *to, const char *line, const char *label, uint64_t seed) {
    if (!label) {
        uint32_t earlier = 0;
        for (uint32_t i = 0; i < to->instances.count; i++)
            earlier += to->instances.at[i] == seed;
        SP_PUSH(to->arena, to->instances, seed);
        label = sp_format(to->arena, "%05x.%u", (uint32_t)(seed >> 44), earlier);
    }
    derive(to, &(instance){line, label, seed}, line, line + strlen(line));
}

void add_derived(draft *to, const char *line, uint64_t seed) {
    add_instance(to, line, NULL, sp_hash_mix(seed, 1));
}

// These two return where the line goes on.
static const char *derive_braces(draft *to, const instance *in, const char *at, uint64_t seed) {
    const char *ends[64] = {at};
    uint32_t count = 0, start = to->text.count;
    for (; *ends[count] != '}'; count++) {
        assert_true(*ends[count] && count + 1 < SP_COUNT_OF(ends));
        ends[count + 1] = end_of_choice(ends[count] + 1);
    }
    uint32_t choice = choose(to, seed, count);
    bool is_marked = count == 1 && strchr("-+:", at[1]);
    if (!is_marked || at[1] == ':' || at[1] == to->side)
        derive(to, in, ends[choice] + 1 + is_marked, ends[choice + 1]);
    if (is_marked && at[1] == ':')
        memset(to->in_scope.at + start, '\n', to->text.count - start);
    return ends[count] + 1;
}

static const char *derive_name(draft *to, const instance *in, const char *at, uint64_t seed) {
    const char *end = at + 1;
    while (isalnum(*end))
        end++;
    const char *name = sp_strndup(to->arena, at + 1, (size_t)(end - at - 1));
    if (*end == '\'') {
        end += 2;
        seed = sp_hash_mix(in->seed, sp_hash_bytes(at, (size_t)(end - at)));
    }
    if (islower(*name)) {
        add_value(to, name, seed);
        return end;
    }
    const rule *found = sp_map_get(&to->grammar->rules, name, strlen(name));
    if (!found || !found->count) {
        fail_msg("the grammar has no rule %s", name);
        return end;
    }
    add_instance(to, found->at[choose(to, seed, found->count)], *at == '&' ? in->label : NULL,
                 seed);
    return end;
}

static void derive(draft *to, const instance *in, const char *at, const char *end) {
    while (at < end) {
        uint64_t seed = sp_hash_mix(in->seed, (uint64_t)(at - in->line));
        if (*at == '{') {
            at = derive_braces(to, in, at, seed);
        } else if (*at == '$' || *at == '&') {
            at = derive_name(to, in, at, seed);
        } else {
            const char *text = *at == '#' ? in->label : *at == ';' ? "\n" : at + (*at == '\\');
            add_text(to, text, *at == '#' ? strlen(text) : 1);
            at += 1 + (*at == '\\');
        }
    }
}
