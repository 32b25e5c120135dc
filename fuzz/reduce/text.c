// Each kind of edit is tried on runs of lines, from all of them down to one. Every edit makes the
// text shorter or takes an instruction away, so reduction ends.
#include "fuzz/reduce/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "fuzz/reduce/listing.h"

typedef struct reducer {
    const sp_text_oracle *oracle;
    sp_arena arena; // holds the best listing
    sp_listing best;
    char *text;
} reducer;

// A copy of the best listing, to edit.
typedef struct draft {
    sp_arena arena;
    sp_listing lines;
    uint32_t header; // of the function that holds the line in hand
} draft;

typedef struct edit {
    bool (*fits)(const char *line, bool inside);
    bool (*apply)(draft *d, uint32_t line, uint32_t variant);
    uint32_t first_variant, variants;
    bool in_runs;
} edit;

static bool out_of_time(const reducer *r) {
    return r->oracle->deadline > 0 && sp_now() > r->oracle->deadline;
}

static bool is_header(const char *line, bool inside) {
    return !inside && sp_begins(line, "define ");
}

static bool is_entity(const char *line, bool inside) {
    return !inside && !sp_begins(line, "define ");
}

static bool is_branch(const char *line, bool inside) {
    return inside && sp_is_terminator(line);
}

static bool is_instruction(const char *line, bool inside) {
    return inside && !sp_is_terminator(line) && !sp_is_label(line) && !sp_begins(line, "}");
}

// Leaves a declaration, which goes too once nothing mentions it.
static bool drop_body(draft *d, uint32_t line, uint32_t variant) {
    static const char *const linkages[] = {
        "internal ", "private ", "linkonce_odr ",        "linkonce ",
        "weak_odr ", "weak ",    "available_externally "};
    static const char *const tails[] = {" comdat", " personality ", " section ", " !"};
    (void)variant;
    const char *header = d->lines.at[line];
    const char *rest = header + strlen("define ");
    for (size_t i = 0; i < SP_COUNT_OF(linkages); i++)
        rest += sp_begins(rest, linkages[i]) ? strlen(linkages[i]) : 0;
    char *declaration = (char *)sp_splice(&d->arena, header, header, rest, "declare ");
    declaration[strlen(declaration) - 1] = '\0';
    for (size_t i = 0; i < SP_COUNT_OF(tails); i++)
        if (strstr(declaration, tails[i]))
            *strstr(declaration, tails[i]) = '\0';
    for (uint32_t i = sp_function_end(d->lines, line); i > line; i--)
        d->lines.at[i] = NULL;
    d->lines.at[line] = declaration;
    return true;
}

static bool drop_line(draft *d, uint32_t line, uint32_t variant) {
    (void)variant;
    d->lines.at[line] = NULL;
    return true;
}

static const char *token_at(draft *d, const char *at) {
    return sp_strndup(&d->arena, at, (size_t)(sp_token_end(at) - at));
}

// The nth `%` name in the text, or NULL.
static const char *nth_name(draft *d, const char *text, uint32_t n) {
    for (; text && *text; text = sp_token_end(text))
        if (*text == '%' && !n--)
            return token_at(d, text);
    return NULL;
}

// Its users get zero, one of its operands, or one of the parameters.
static bool drop_instruction(draft *d, uint32_t line, uint32_t variant) {
    const char *text = d->lines.at[line];
    const char *replacement = "zeroinitializer";
    if (variant)
        replacement = variant <= 2 ? nth_name(d, text, variant)
                                   : nth_name(d, strchr(d->lines.at[d->header], '@'), variant - 3);
    if (!replacement || (variant && *text != '%'))
        return false;
    d->lines.at[line] = NULL;
    const char *name = *text == '%' ? token_at(d, text) : NULL;
    for (uint32_t i = d->header + 1, end = sp_function_end(d->lines, i); name && i < end; i++)
        if (d->lines.at[i])
            d->lines.at[i] = sp_replace_token(&d->arena, d->lines.at[i], name, replacement);
    return true;
}

// Keeps one successor, or none.
static bool simplify_branch(draft *d, uint32_t line, uint32_t variant) {
    const char *text = d->lines.at[line];
    const char *kept = strstr(text, "label %");
    if (!kept || (variant && sp_begins(text, "br label ")))
        return false;
    for (uint32_t i = 1; kept && i < variant; i++)
        kept = strstr(kept + 1, "label %");
    const char *simpler = NULL;
    for (uint32_t i = d->header, end = sp_function_end(d->lines, i); !variant && i < end; i++)
        if (sp_begins(d->lines.at[i], "ret "))
            simpler = d->lines.at[i];
    if (variant && kept) {
        const char *target = token_at(d, kept + strlen("label "));
        simpler = sp_splice(&d->arena, target, target, target, "br label ");
    } else if (simpler && strrchr(simpler, '%')) {
        simpler = sp_splice(&d->arena, simpler, strrchr(simpler, '%'), "", "zeroinitializer");
    }
    d->lines.at[line] = simpler ? simpler : text;
    return simpler;
}

static const char *past_brackets(const char *at) {
    for (int depth = 0; *at && (depth += (*at == '(') - (*at == ')'));)
        at = sp_token_end(at);
    return at + (*at == ')');
}

// The end of what can go as a whole from `at` on, or NULL: a word with its brackets, an attribute,
// an alignment or an attachment.
static const char *detail_end(const char *at) {
    if (sp_begins(at, ", !") || sp_begins(at, ", align ") || sp_begins(at, " align ") ||
        sp_begins(at, " !")) {
        const char *end = sp_token_end(at + 1 + (*at == ','));
        return *end == ' ' ? sp_token_end(end + 1) : NULL;
    }
    if (*at != ' ' || !(isalpha((unsigned char)at[1]) || at[1] == '#' || at[1] == '"'))
        return NULL;
    const char *end = sp_token_end(at + 1);
    return *end == '(' ? past_brackets(end) : *end == '=' ? sp_token_end(end + 1) : end;
}

static const edit edits[] = {
    {is_header, drop_body, 0, 1, true},
    {is_branch, simplify_branch, 0, 3, false},
    {is_instruction, drop_instruction, 0, 1, true},
    {is_instruction, drop_instruction, 1, 6, false},
    {is_entity, drop_line, 0, 1, true},
};

static draft draft_of(const reducer *r) {
    draft d = {.lines = r->best};
    d.lines.at = sp_memdup(&d.arena, (const void *)r->best.at, r->best.count * sizeof *r->best.at);
    return d;
}

static void tidy_up(draft *d) {
    for (uint32_t i = 0; i < d->lines.count; i++)
        if (sp_begins(d->lines.at[i], "define "))
            sp_tidy_blocks(&d->arena, d->lines, i);
    sp_drop_unused_entities(&d->arena, d->lines);
}

// Lines keep their numbers. It frees the draft.
static bool adopt_if_failing(reducer *r, draft *d, bool tidies) {
    if (tidies)
        tidy_up(d);
    char *text = sp_listing_text(d->lines);
    bool fails = strcmp(text, r->text) != 0 && r->oracle->fails(r->oracle->context, text);
    for (uint32_t i = 0; fails && i < d->lines.count; i++)
        if (d->lines.at[i] != r->best.at[i])
            r->best.at[i] = sp_strdup(&r->arena, d->lines.at[i]);
    free(fails ? r->text : text);
    r->text = fails ? text : r->text;
    sp_arena_free(&d->arena);
    return fails;
}

typedef struct spot {
    uint32_t line, header;
} spot;

typedef SP_VEC(spot) spots;

static spots spots_for(sp_arena *arena, sp_listing lines, bool (*fits)(const char *, bool)) {
    spots found = {0};
    bool inside = false;
    for (uint32_t i = 0, header = 0; i < lines.count; i++) {
        if (lines.at[i] && fits(lines.at[i], inside))
            SP_PUSH(arena, found, (spot){i, header});
        header = sp_begins(lines.at[i], "define ") ? i : header;
        inside = sp_begins(lines.at[i], "define ") || (inside && !sp_begins(lines.at[i], "}"));
    }
    return found;
}

static bool try_run(reducer *r, const edit *e, const spot *run, uint32_t count, uint32_t variant,
                    bool tidies) {
    draft d = draft_of(r);
    bool applied = false;
    for (uint32_t i = count; i--;) {
        d.header = run[i].header;
        applied |= d.lines.at[run[i].line] && e->apply(&d, run[i].line, variant);
    }
    if (applied)
        return adopt_if_failing(r, &d, tidies);
    sp_arena_free(&d.arena);
    return false;
}

static bool sweep(reducer *r, const edit *e, bool tidies) {
    sp_arena arena = {0};
    spots all = spots_for(&arena, r->best, e->fits);
    bool improved = false;
    for (uint32_t run = e->in_runs ? all.count : 1; run; run = run > 1 ? (run + 1) / 2 : 0)
        for (uint32_t end = all.count; end && !out_of_time(r);) {
            uint32_t count = run < end ? run : end;
            end -= count;
            for (uint32_t variant = e->first_variant; variant < e->variants; variant++)
                improved |= try_run(r, e, all.at + end, count, variant, tidies);
        }
    sp_arena_free(&arena);
    return improved;
}

static bool drop_details(reducer *r, bool tidies) {
    bool improved = false;
    for (uint32_t i = 0; i < r->best.count; i++)
        for (size_t at = 0; r->best.at[i] && r->best.at[i][at] && !out_of_time(r);) {
            const char *line = r->best.at[i];
            const char *end = detail_end(line + at);
            draft d = end ? draft_of(r) : (draft){0};
            if (end)
                d.lines.at[i] = sp_splice(&d.arena, line, line + at, end, "");
            if (end && adopt_if_failing(r, &d, tidies))
                improved = true;
            else
                at = (size_t)(sp_token_end(line + at) - line);
        }
    return improved;
}

char *sp_reduce_text(const char *text, const sp_text_oracle *oracle) {
    reducer r = {.oracle = oracle, .text = strdup(text)};
    if (!r.text)
        abort();
    r.best = sp_listing_of(&r.arena, text);
    // A fault may need a block that nothing reaches, or an entity that nothing names.
    draft plain = draft_of(&r);
    adopt_if_failing(&r, &plain, false);
    draft tidy = draft_of(&r);
    tidy_up(&tidy);
    bool tidies = memcmp((const void *)tidy.lines.at, (const void *)r.best.at,
                         r.best.count * sizeof *r.best.at) == 0;
    tidies |= adopt_if_failing(&r, &tidy, false);
    for (bool improved = true; improved && !out_of_time(&r);) {
        improved = false;
        for (size_t i = 0; i < SP_COUNT_OF(edits); i++)
            improved |= sweep(&r, &edits[i], tidies);
        improved = improved || drop_details(&r, tidies);
    }
    sp_arena_free(&r.arena);
    return r.text;
}
