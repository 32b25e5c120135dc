// Runs two machine functions side by side, from call to call, and puts what differs in words.
#include "verify/machine/difference.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/format.h"

enum { SHORT_RUN = 2000, LONG_RUN = 1 << 15, RUNS_FOR_A_LONG_ONE = 64, MOST_SIMPLIFIED = 256 };

void sp_mach_difference_free(sp_mach_difference *difference) {
    if (!difference)
        return;
    sp_arena arena = difference->arena;
    sp_arena_free(&arena);
}

sp_mach_mention sp_mention_at(sp_mach_difference *d, const char *text, sp_position position) {
    return (sp_mach_mention){text, position.line,
                             position.file ? sp_strdup(&d->arena, position.file) : NULL};
}

sp_mach_mention sp_mention_instr(sp_mach_difference *d, const sp_mach_func *func,
                                 const sp_instr *instr) {
    return instr ? sp_mention_at(d, sp_instr_text(&d->arena, func, instr),
                                 (sp_position){func->file, instr->line})
                 : (sp_mach_mention){0};
}

sp_mach_difference *sp_new_difference(const char *kind, const sp_mach_state *after) {
    sp_arena arena = {0};
    sp_mach_difference *d = SP_NEW(&arena, sp_mach_difference);
    *d = (sp_mach_difference){arena, kind, .input = *after->input};
    d->input.bytes.capacity = d->input.bytes.count;
    d->input.bytes.at =
        sp_memdup(&d->arena, d->input.bytes.at, d->input.bytes.count * sizeof(sp_mach_byte));
    d->after.at = sp_mention_instr(d, after->func, after->at);
    return d;
}

const sp_instr *sp_byte_writer(sp_mach_state *state, uint64_t address) {
    const sp_page *page = sp_mach_page(state, address);
    uint64_t into = address % SP_PAGE_BYTES;
    return page->written >> into & 1 ? &state->func->code.at[page->writers[into]] : NULL;
}

static uint8_t byte_at(sp_mach_state *state, uint64_t address) {
    return sp_mach_page(state, address)->bytes[address % SP_PAGE_BYTES];
}

static int by_address(const void *left, const void *right) {
    const sp_mach_byte *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static void list_byte(sp_arena *arena, sp_mach_input *input, sp_mach_byte byte) {
    uint32_t place = input->bytes.count;
    if (!byte.value || (place && bsearch(&byte, input->bytes.at, place, sizeof byte, by_address)))
        return;
    SP_PUSH(arena, input->bytes, byte);
    for (; place && input->bytes.at[place - 1].address > byte.address; place--)
        input->bytes.at[place] = input->bytes.at[place - 1];
    input->bytes.at[place] = byte;
}

void sp_list_bytes_read(sp_arena *arena, const sp_mach_state *state, sp_mach_input *input) {
    for (uint32_t i = 0; i < state->pages.count; i++) {
        const sp_page *page = state->pages.at[i];
        for (uint32_t into = 0; into < SP_PAGE_BYTES; into++)
            if (page->read_first >> into & 1)
                list_byte(arena, input, (sp_mach_byte){page->address + into, page->initial[into]});
    }
}

static void tell_calls(sp_mach_difference *d, const sp_mach_state *state) {
    for (uint32_t i = 0; i < state->calls.count && state->calls.at[i].value && i < 8; i++) {
        const sp_mach_call *call = &state->calls.at[i];
        const char *line = sp_format(
            &d->arena, "call %u, of @%s, leaves r0 = 0x%" PRIx64 ", r1 = r0 + 1 and so on", i + 1,
            call->instr->symbol, call->value);
        for (uint32_t n = 0; n < call->addresses.count; n++)
            line = sp_format(&d->arena, "%s%s%s", line, n ? ", " : ", and stores that r0 at ",
                             sp_address_words(&d->arena, state->func, call->addresses.at[n]));
        SP_PUSH(&d->arena, d->story, line);
    }
}

void sp_tell_input(sp_mach_difference *d, const sp_mach_state *state) {
    const sp_mach_input *input = &d->input;
    for (sp_reg reg = 0; reg < (sp_reg)SP_REGS; reg++)
        if (input->regs[reg])
            SP_PUSH(
                &d->arena, d->story,
                sp_format(&d->arena, "%s = 0x%" PRIx64, sp_reg_name(reg).text, input->regs[reg]));
    for (uint32_t i = 0, end; i < input->bytes.count; i = end) {
        const sp_mach_byte *bytes = input->bytes.at;
        const char *line = sp_format(&d->arena, "%s holds",
                                     sp_address_words(&d->arena, state->func, bytes[i].address));
        for (end = i; end < input->bytes.count && end < i + 16 &&
                      bytes[end].address == bytes[i].address + (end - i);
             end++)
            line = sp_format(&d->arena, "%s %02x", line, bytes[end].value);
        SP_PUSH(&d->arena, d->story, line);
    }
    if (input->memory_seed)
        SP_PUSH(&d->arena, d->story,
                sp_format(&d->arena, "other bytes are drawn from the seed %" PRIu64,
                          input->memory_seed));
    tell_calls(d, state);
}

typedef struct duel {
    sp_mach_state before, after;
    bool defined;     // before ran to its return
    uint64_t address; // of the byte that differs, if one does
} duel;

static sp_mach_difference *begin(duel *both, const char *kind) {
    sp_mach_difference *d = sp_new_difference(kind, &both->after);
    d->before.at = sp_mention_instr(d, both->before.func, both->before.at);
    return d;
}

static sp_mach_difference *values_differ(duel *both, sp_mach_difference *d,
                                         const uint64_t values[2],
                                         const sp_instr *const writers[2]) {
    d->before.value = sp_format(&d->arena, "0x%" PRIx64, values[0]);
    d->after.value = sp_format(&d->arena, "0x%" PRIx64, values[1]);
    d->before.writer = sp_mention_instr(d, both->before.func, writers[0]);
    d->after.writer = sp_mention_instr(d, both->after.func, writers[1]);
    d->summary = sp_format(&d->arena, "at `%s`, %s is %s in before and %s in after",
                           d->before.at.text, d->place, d->before.value, d->after.value);
    return d;
}

static sp_mach_difference *compare_registers(duel *both) {
    const sp_mach_state *before = &both->before, *after = &both->after;
    for (sp_regs left = before->at->listed; left; left &= left - 1) {
        sp_reg reg = sp_first_reg(left);
        if (before->regs[reg] == after->regs[reg])
            continue;
        sp_mach_difference *d = begin(both, before->at->op == SP_M_RET ? "result" : "argument");
        d->place = sp_strdup(&d->arena, sp_reg_name(reg).text);
        return values_differ(both, d, (uint64_t[]){before->regs[reg], after->regs[reg]},
                             (const sp_instr *[]){before->writers[reg], after->writers[reg]});
    }
    return NULL;
}

// Among the bytes that `own` has written.
static bool find_differing_byte(sp_mach_state *own, sp_mach_state *other, uint64_t *address) {
    for (uint32_t i = 0; i < own->pages.count; i++) {
        const sp_page *page = own->pages.at[i];
        if (!page->written || page->address >= SP_PRIVATE_FRAME)
            continue;
        const sp_page *twin = sp_mach_page(other, page->address);
        for (uint32_t into = 0; into < SP_PAGE_BYTES; into++) {
            *address = page->address + into;
            if (page->bytes[into] != twin->bytes[into])
                return true;
        }
    }
    return false;
}

static sp_mach_difference *compare_memory(duel *both) {
    sp_mach_state *before = &both->before, *after = &both->after;
    uint64_t at;
    if (!find_differing_byte(before, after, &at) && !find_differing_byte(after, before, &at))
        return NULL;
    sp_mach_difference *d = begin(both, "byte");
    both->address = at;
    d->place = sp_address_words(&d->arena, before->func, at);
    return values_differ(
        both, d, (uint64_t[]){byte_at(before, at), byte_at(after, at)},
        (const sp_instr *[]){sp_byte_writer(before, at), sp_byte_writer(after, at)});
}

static sp_mach_difference *after_is_undefined(duel *both, const char *why) {
    sp_mach_difference *d = sp_new_difference("undefined", &both->after);
    d->summary = sp_format(&d->arena, "after is undefined at `%s`: %s", d->after.at.text, why);
    return d;
}

static sp_mach_difference *compare_stops(duel *both) {
    const sp_instr *own = both->before.at, *other = both->after.at;
    if (own->op != other->op || own->listed != other->listed ||
        (own->op == SP_M_CALL && strcmp(own->symbol, other->symbol) != 0)) {
        sp_mach_difference *d = begin(both, "event");
        d->summary = sp_format(&d->arena, "before comes to `%s`, and after to `%s`",
                               d->before.at.text, d->after.at.text);
        return d;
    }
    sp_mach_difference *d = compare_registers(both);
    d = d ? d : compare_memory(both);
    if (d || own->op == SP_M_CALL || both->after.reach <= both->before.reach)
        return d;
    both->after.at = both->after.reacher;
    return after_is_undefined(both, "memory may end with the last byte that before touches");
}

static sp_mach_stop advance_aloud(sp_mach_state *state, const char *side) {
    if (state->trace)
        fprintf(state->trace, "%s:\n", side);
    if (state->steps)
        sp_mach_make_call(state);
    return sp_mach_advance(state);
}

// A callee need not return, so a difference at a call counts whatever before would do later.
static sp_mach_difference *fight(duel *both) {
    for (;;) {
        sp_mach_stop own = advance_aloud(&both->before, "before");
        if (own == SP_AT_UNDEFINED || own == SP_AT_LIMIT)
            return NULL;
        both->defined = own == SP_AT_RETURN;
        sp_mach_stop other = advance_aloud(&both->after, "after");
        if (other == SP_AT_UNDEFINED)
            return after_is_undefined(both, both->after.why);
        sp_mach_difference *d = other == SP_AT_LIMIT ? NULL : compare_stops(both);
        if (d || own == SP_AT_RETURN || other == SP_AT_LIMIT)
            return d;
    }
}

static duel start_duel(sp_arena *arena, const sp_mach_func *before, const sp_mach_func *after,
                       const sp_mach_input *input, uint64_t steps) {
    steps += 4 * before->code.count;
    return (duel){.before = sp_mach_start(arena, before, input, steps),
                  .after = sp_mach_start(arena, after, input, 4 * steps)};
}

sp_mach_difference *sp_mach_replay(const sp_mach_func *before, const sp_mach_func *after,
                                   const sp_mach_input *input, FILE *trace) {
    sp_arena arena = {0};
    duel both = start_duel(&arena, before, after, input, LONG_RUN);
    both.before.trace = both.after.trace = trace;
    sp_mach_difference *d = fight(&both);
    if (d)
        sp_tell_input(d, &both.before);
    sp_arena_free(&arena);
    return d;
}

typedef struct simplifier {
    const sp_mach_func *before, *after;
    sp_mach_input input;
    uint64_t steps;
    const char *kind; // of the first difference, which the others must share
} simplifier;

static bool still_differs(simplifier *s) {
    sp_arena arena = {0};
    duel both = start_duel(&arena, s->before, s->after, &s->input, s->steps);
    sp_mach_difference *d = fight(&both);
    s->kind = d && !s->kind ? d->kind : s->kind;
    bool differs = d && strcmp(d->kind, s->kind) == 0;
    sp_mach_difference_free(d);
    sp_arena_free(&arena);
    return differs;
}

static void simplify_word(simplifier *s, uint64_t *word) {
    const uint64_t old = *word, plainer[] = {0, 1, SP_FIRST_BUFFER, old & 0xFFFF, old & -old};
    for (size_t i = 0; i < SP_COUNT_OF(plainer) && plainer[i] != old; i++) {
        *word = plainer[i];
        if (still_differs(s))
            return;
    }
    *word = old;
}

// Trades the memory's seed for the bytes that matter.
static void simplify_memory(sp_arena *arena, simplifier *s) {
    duel both = start_duel(arena, s->before, s->after, &s->input, s->steps);
    sp_mach_difference_free(fight(&both));
    sp_mach_input drawn = s->input, listed = drawn;
    listed.memory_seed = 0;
    memset(&listed.bytes, 0, sizeof listed.bytes);
    sp_list_bytes_read(arena, &both.before, &listed);
    sp_list_bytes_read(arena, &both.after, &listed);
    const sp_page *page = sp_mach_page(&both.before, both.address);
    list_byte(arena, &listed,
              (sp_mach_byte){both.address, page->initial[both.address % SP_PAGE_BYTES]});
    s->input = listed;
    if (listed.bytes.count > MOST_SIMPLIFIED || !still_differs(s)) {
        s->input = drawn;
        return;
    }
    sp_mach_byte *bytes = listed.bytes.at;
    for (uint32_t i = 0; i < listed.bytes.count; i++) {
        uint8_t old = bytes[i].value;
        bytes[i].value = 0;
        bytes[i].value = still_differs(s) ? 0 : old;
    }
    s->input.bytes.count = 0;
    for (uint32_t i = 0; i < listed.bytes.count; i++)
        if (bytes[i].value)
            bytes[s->input.bytes.count++] = bytes[i];
}

sp_mach_difference *sp_mach_replay_plainly(const sp_mach_func *before, const sp_mach_func *after,
                                           const sp_mach_input *input) {
    sp_arena arena = {0};
    simplifier s = {before, after, *input, SHORT_RUN, NULL};
    if (still_differs(&s)) {
        simplify_word(&s, &s.input.callee_seed);
        for (sp_reg reg = 0; reg < (sp_reg)SP_REGS; reg++)
            simplify_word(&s, &s.input.regs[reg]);
        simplify_memory(&arena, &s);
    }
    sp_mach_difference *d = sp_mach_replay(before, after, &s.input, NULL);
    sp_arena_free(&arena);
    return d;
}

sp_mach_difference *sp_mach_find_difference(const sp_mach_func *before, const sp_mach_func *after,
                                            sp_mach_search *search) {
    sp_regs pointers = sp_pointer_regs(before);
    sp_mach_difference *d = NULL;
    for (uint64_t run = search->first; run < search->first + search->runs && !d; run++) {
        if (run > search->first && sp_cpu_now() > search->deadline)
            break;
        sp_arena arena = {0};
        sp_mach_input input = sp_draw_mach_input(pointers, run);
        bool is_long = search->runs > 1 && (run + 1) % RUNS_FOR_A_LONG_ONE == 0;
        duel both = start_duel(&arena, before, after, &input, is_long ? LONG_RUN : SHORT_RUN);
        d = fight(&both);
        search->defined += both.defined;
        sp_arena_free(&arena);
        if (d && !search->rough) {
            sp_mach_difference_free(d);
            d = sp_mach_replay_plainly(before, after, &input);
        }
    }
    return d;
}
