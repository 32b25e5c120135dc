// access-summary: puts what core/analysis/summary.h finds into words. The turns of the loops around
// an access are i0, i1 and so on, from the outermost in, and each counts from 0.
#include <inttypes.h>

#include "core/analysis/summary.h"
#include "core/base/format.h"
#include "core/passes/run.h"

// In the order of sp_access_kind.
const char *const sp_access_summary_rule_names[] = {"read", "must-write", "may-write", NULL};

static const char *name_of(sp_arena *arena, const sp_value *value) {
    if (value->op == SP_OP_GLOBAL)
        return sp_format(arena, "@%s", value->global->name);
    if (value->op == SP_OP_CONST && !value->name)
        return sp_format(arena, "%" PRIu64, (uint64_t)sp_const_bits(value));
    return value->name ? sp_format(arena, "%%%s", value->name)
                       : sp_format(arena, "%%%u", value->id);
}

// Without its sign.
static const char *term_words(sp_arena *arena, const sp_monomial *term, uint64_t magnitude) {
    static const char *const forms[] = {"", "sext ", "zext "};
    const char *text = "";
    for (uint32_t i = 0; i < term->symbol_count; i++) {
        sp_symbol symbol = term->symbols[i];
        text = sp_format(arena, symbol.extension ? "%s*(%s%s)" : "%s*%s%s", text,
                         forms[symbol.extension], name_of(arena, symbol.value));
    }
    if (term->loop)
        text = sp_format(arena, "%s*i%u", text, term->loop->depth - 1);
    return magnitude == 1 && *text ? text + 1 : sp_format(arena, "%" PRIu64 "%s", magnitude, text);
}

// Loops come first, from the outermost in, and the number last.
static uint32_t order_of(const sp_monomial *term) {
    return term->loop ? term->loop->depth - 1 : SP_DEEPEST_NEST + !term->symbol_count;
}

static const char *sum_words(sp_arena *arena, const sp_affine *sum) {
    const char *text = NULL;
    for (uint32_t order = 0; order <= SP_DEEPEST_NEST + 1; order++) {
        for (const sp_monomial *term = sum->terms; term < sum->terms + sum->count; term++) {
            if (order_of(term) != order)
                continue;
            bool minus = (int64_t)term->factor < 0;
            const char *words = term_words(arena, term, minus ? -term->factor : term->factor);
            text = text ? sp_format(arena, "%s %c %s", text, minus ? '-' : '+', words)
                        : sp_format(arena, "%s%s", minus ? "-" : "", words);
        }
    }
    return text ? text : "0";
}

static const char *turns_words(sp_arena *arena, const sp_turns *turns) {
    static const char *const signs[] = {"==",  "!=", "<u",  "<=u", ">u",
                                        ">=u", "<s", "<=s", ">s",  ">=s"};
    uint32_t number = turns->loop->depth - 1;
    if (!turns->counted)
        return sp_format(arena, "some i%u", number);
    return sp_format(arena, "i%u while %s%s %s %s", number,
                     turns->at_least_once ? sp_format(arena, "i%u == 0 or ", number) : "",
                     sum_words(arena, &turns->value), signs[turns->holds],
                     sum_words(arena, &turns->limit));
}

static const char *joined(sp_arena *arena, const sp_detail *list, const char *open,
                          const char *close) {
    const char *text = "";
    for (uint64_t i = 0; i < list->number; i++)
        text = sp_format(arena, "%s%s%s%s", text, open, list->list[i], close);
    return text;
}

enum { BASE, SUBSCRIPTS, DIMENSIONS, UNIT, SIZE, TURNS, DETAIL_COUNT };

static const char *line_of(sp_arena *arena, const sp_detail *d) {
    const char *place = "all that the callee can reach";
    if (d[BASE].text && d[SUBSCRIPTS].number)
        place = sp_format(arena, "%s%s in %s x %" PRIu64, d[BASE].text,
                          joined(arena, &d[SUBSCRIPTS], "[", "]"),
                          joined(arena, &d[DIMENSIONS], "[", "]"), d[UNIT].number);
    else if (d[BASE].text)
        place = sp_format(arena, "%s[?]", d[BASE].text);
    return sp_format(arena, "%s, size %s%s", place, d[SIZE].text ? d[SIZE].text : "?",
                     joined(arena, &d[TURNS], ", for ", ""));
}

static void report(sp_run *run, sp_arena *arena, const sp_access_summary *access) {
    const sp_reference *at = &access->at;
    const char *subscripts[SP_MOST_DIMENSIONS], *extents[SP_MOST_DIMENSIONS],
        *domain[SP_DEEPEST_NEST];
    for (uint32_t d = 0; d < at->count; d++) {
        subscripts[d] = sum_words(arena, &at->subscripts[d]);
        extents[d] = d ? term_words(arena, &at->extents[d], at->extents[d].factor) : "*";
    }
    for (uint32_t i = 0; i < access->depth; i++)
        domain[i] = turns_words(arena, &access->domain[i]);
    const sp_detail details[] = {
        [BASE] = {"base", SP_DETAIL_TEXT,
                  .text = access->base ? name_of(arena, access->base) : NULL},
        [SUBSCRIPTS] = {"subscripts", SP_DETAIL_LIST, at->count, .list = subscripts},
        [DIMENSIONS] = {"dimensions", SP_DETAIL_LIST, at->count, .list = extents},
        [UNIT] = {"unit", SP_DETAIL_NUMBER, .number = at->count ? at->unit : 1},
        [SIZE] = {"size", SP_DETAIL_TEXT,
                  .text = access->sized ? sum_words(arena, &access->size) : NULL},
        [TURNS] = {"domain", SP_DETAIL_LIST, access->depth, .list = domain}};
    sp_make_remark(run, (sp_remark){.rule_index = access->kind,
                                    .value = access->op,
                                    .text = line_of(arena, details),
                                    .detail_count = DETAIL_COUNT,
                                    .details = details});
}

void sp_run_access_summary(sp_run *run) {
    if (!run->observer || !run->observer->remarked)
        return;
    sp_summariser summariser = sp_summariser_of(&run->arena, run->func);
    SP_EACH_BLOCK(block, run->func) {
        if (summariser.loops.cfg.rank[block->id] == SP_UNREACHED)
            continue;
        SP_EACH_VALUE(op, block) {
            sp_arena scratch = {0};
            sp_access_summaries all = sp_summarise(&scratch, &summariser, op);
            for (uint32_t i = 0; i < all.count; i++)
                report(run, &scratch, &all.at[i]);
            sp_arena_free(&scratch);
        }
    }
}
