// Each dump is a whole module after a heading such as `*** IR Dump Before DSEPass on f ***`. A loop
// pass that deletes its loop gets no dump, so its change is what lies between two others.
#include "bridge/llvm/watch/dumps.h"

#include <stdlib.h>

#include "bridge/llvm/watch/classes.h"
#include "bridge/llvm/watch/printed.h"
#include "core/base/format.h"
#include "core/base/stream.h"
#include "core/base/words.h"

#define OF_A_LOOP " in function "

typedef enum scope { FUNCTION, LOOP, CALL_GRAPH, MODULE } scope;

typedef struct pass_run {
    char class_name[128];
    scope scope;
    const char *unit; // a function, a loop's function, or a list of functions with ", "
} pass_run;

// The last change to a function that was wanted.
typedef struct kept_change {
    const char *function;
    uint64_t change;     // as `changes` counted it
    const char *excerpt; // of its result, for as long as that is the last dump
} kept_change;

struct sp_dump_reader {
    sp_pass_runs *runs;
    const char *watched;
    sp_dump_counts counts;
    sp_map names, changed;
    char *line; // so far
    size_t length, room;
    bool counts_instructions; // as this LLVM does for functions, and not for loops
    const char *last_function;
    pass_run running;
    sp_text_stream dump; // open while one is being read
    bool is_after;
    sp_printed_state state;
    pass_run dumped;
    char *last;                // the module in the last dump
    SP_VEC(pass_run) undumped; // since then
    kept_change latest;
    bool is_survey, is_numbered;
    sp_numbered_run numbered; // the last to begin
};

static const char *kept(sp_dump_reader *r, const char *name, size_t length) {
    void **slot = sp_map_slot(&r->runs->arena, &r->names, name, length);
    if (!*slot)
        *slot = sp_strndup(&r->runs->arena, name, length);
    return *slot;
}

static bool is_named(const sp_dump_reader *r, const pass_run *run) {
    const char *colon = strrchr(run->class_name, ':');
    return sp_lists(r->watched, sp_pass_of_class(run->class_name)) ||
           sp_lists(r->watched, colon ? colon + 1 : run->class_name);
}

static bool is_watched(const sp_dump_reader *r, const pass_run *run) {
    return run->scope > LOOP ? sp_lists(r->watched, SP_WATCH_PIPELINE)
                             : is_named(r, run) || sp_watches_any_pass(r->watched);
}

static sp_pass_run new_run(sp_dump_reader *r, const pass_run *run, const char *function) {
    const char *pass = sp_pass_of_class(run->class_name);
    return (sp_pass_run){.pass = kept(r, pass, strlen(pass)),
                         .function = function,
                         .source = sp_printed_source(&r->runs->arena, r->last ? r->last : ""),
                         .is_named = is_named(r, run),
                         .on_call_graph = run->scope == CALL_GRAPH};
}

// The bodies are those of the function before and after the run.
static bool is_wanted(const sp_dump_reader *r, const pass_run *run, const char *const bodies[2],
                      bool *changes_memory) {
    *changes_memory = run->scope <= LOOP &&
                      (sp_lists(SP_WATCH_MEMORY_PASSES, sp_pass_of_class(run->class_name)) ||
                       sp_printed_accesses(bodies[0]) != sp_printed_accesses(bodies[1]));
    return *changes_memory || is_named(r, run) || sp_lists(r->watched, SP_WATCH_ALL) ||
           sp_lists(r->watched, SP_WATCH_PIPELINE);
}

static void add_function(sp_dump_reader *r, const pass_run *run, const char *function,
                         const char *after) {
    sp_arena *arena = &r->runs->arena;
    sp_pass_run made = new_run(r, run, function);
    const char *bodies[] = {sp_printed_body(r->last, function), sp_printed_body(after, function)};
    if (!bodies[0] || !bodies[1]) {
        if (run->scope != CALL_GRAPH) // which may delete it
            SP_PUSH(arena, r->runs->pairs, made);
        return;
    }
    if (!is_wanted(r, run, bodies, &made.changes_memory))
        return;
    bool follows = r->is_numbered && r->latest.excerpt && r->latest.function == function &&
                   r->latest.change + 1 == r->counts.changes;
    made.before = follows ? r->latest.excerpt
                          : sp_printed_excerpt(arena, r->last, function, made.on_call_graph);
    made.after = sp_printed_excerpt(arena, after, function, made.on_call_graph);
    if (!made.before || !made.after)
        made.before = made.after = NULL;
    r->latest = (kept_change){function, r->counts.changes, made.after};
    SP_PUSH(arena, r->runs->pairs, made);
}

// `after` is NULL where the run has no dump.
static void survey_change(sp_dump_reader *r, const pass_run *run, const char *after) {
    const char *bodies[] = {sp_printed_body(r->last ? r->last : "", run->unit),
                            sp_printed_body(after ? after : "", run->unit)};
    if (bodies[0] && bodies[1] && !is_wanted(r, run, bodies, &(bool){0}))
        return;
    r->numbered.follows =
        after && r->latest.function == run->unit && r->latest.change + 1 == r->counts.changes;
    r->latest = (kept_change){after ? run->unit : NULL, r->counts.changes, NULL};
    SP_PUSH(&r->runs->arena, r->counts.wanted, r->numbered);
}

static void add_change(sp_dump_reader *r, const pass_run *run, const char *after) {
    sp_arena *arena = &r->runs->arena;
    sp_pass_run whole = new_run(r, run, NULL);
    bool is_local = !strcmp(whole.pass, "inline") || !strcmp(whole.pass, "function-attrs");
    if (!r->last || !after) {
        whole.function = run->scope <= LOOP ? run->unit : NULL;
        SP_PUSH(arena, r->runs->pairs, whole);
    } else if (run->scope <= LOOP) {
        add_function(r, run, run->unit, after);
    } else if (run->scope == CALL_GRAPH && is_local && !strstr(run->unit, "...")) {
        for (const char *at = run->unit; *at; at += strspn(at, ", ")) {
            size_t length = strcspn(at, ",");
            add_function(r, run, kept(r, at, length), after);
            at += length;
        }
    } else {
        whole.before = sp_strdup(arena, r->last);
        whole.after = sp_strdup(arena, after);
        SP_PUSH(arena, r->runs->pairs, whole);
    }
}

// Where only some passes are dumped, the last dump does not show how the run began.
static void settle_undumped(sp_dump_reader *r, const char *now) {
    for (uint32_t i = 0; i < r->undumped.count; i++)
        add_change(r, &r->undumped.at[i], sp_watches_any_pass(r->watched) ? now : NULL);
    r->undumped.count = 0;
}

static void end_dump(sp_dump_reader *r) {
    if (!r->dump.out)
        return;
    char *text = sp_text_close(&r->dump);
    r->dump.out = NULL;
    if (r->dumped.scope == MODULE)
        r->numbered.module_size = r->dump.size;
    r->latest.excerpt = r->is_after ? r->latest.excerpt : NULL;
    if (!r->is_after)
        settle_undumped(r, text);
    else if (r->is_numbered && r->last && !strcmp(r->last, text))
        r->counts.changes--; // a run that is asked for by its number is dumped in any case
    else if (is_watched(r, &r->dumped))
        (r->is_survey ? survey_change : add_change)(r, &r->dumped, text);
    free(r->last);
    r->last = text;
}

static void note_undumped(sp_dump_reader *r) {
    if (!r->watched || !r->running.unit || !is_watched(r, &r->running))
        return;
    if (r->is_survey) {
        survey_change(r, &r->running, NULL);
        r->running.unit = NULL; // the passes around it say the same
        return;
    }
    for (uint32_t i = 0; i < r->undumped.count; i++)
        if (r->undumped.at[i].unit == r->running.unit)
            return; // the first takes the blame for both
    SP_PUSH(&r->runs->arena, r->undumped, r->running);
}

// The rest of a line such as `Running pass: DSEPass on f (9 instructions)`, with `[module]`, a loop
// or `(f, g)` in the place of `f`.
static bool read_run(sp_dump_reader *r, const char *text, const char *ending, pass_run *run) {
    const char *on = strstr(text, " on ");
    if (!on)
        return false;
    snprintf(run->class_name, sizeof run->class_name, "%.*s", (int)(on - text), text);
    const char *unit = on + strlen(" on "), *end = strstr(unit, ending);
    bool is_counted = end && strstr(end, " instruction");
    size_t length = end ? (size_t)(end - unit) : strcspn(unit, "\n");
    r->counts_instructions |= is_counted;
    bool is_loop = sp_starts_with(unit, "Loop at ") || sp_starts_with(unit, "loop %") ||
                   sp_starts_with(unit, "Parallel Loop at ") ||
                   sp_starts_with(unit, "<unnamed loop>") ||
                   (r->counts_instructions && !is_counted && !strcmp(ending, " ("));
    run->scope = *unit == '[' ? MODULE : *unit == '(' ? CALL_GRAPH : is_loop ? LOOP : FUNCTION;
    const char *owner = is_loop ? strstr(unit, OF_A_LOOP) : NULL;
    if (owner && owner < unit + length) {
        owner += strlen(OF_A_LOOP);
        r->last_function = kept(r, owner, (size_t)(unit + length - owner));
    }
    run->unit = run->scope == LOOP         ? r->last_function
                : run->scope == CALL_GRAPH ? kept(r, unit + 1, strcspn(unit + 1, ")\n"))
                                           : kept(r, unit, length);
    return run->unit;
}

static void take_running(sp_dump_reader *r, const char *text) {
    sp_pass_runs *runs = r->runs;
    if (!read_run(r, text, " (", &r->running))
        return;
    const char *class_name = r->running.class_name, *colon = strrchr(class_name, ':');
    const char *pass = sp_pass_of_class(class_name);
    runs->last_begun = kept(r, pass, strlen(pass));
    sp_add_name(&runs->arena, &runs->passes, colon ? colon + 1 : class_name);
    sp_add_name(&runs->arena, &runs->passes, pass);
    r->counts.runs++;
    runs->has_loops |= r->running.scope == LOOP;
    if (r->running.scope == FUNCTION) {
        r->last_function = r->running.unit;
        sp_add_name(&runs->arena, &runs->functions, r->running.unit);
    }
}

static void take_skipping(sp_dump_reader *r, const char *text) {
    pass_run skipped;
    if (read_run(r, text, " due to optnone", &skipped) && skipped.scope == FUNCTION &&
        sp_add_name(&r->runs->arena, &r->runs->functions, skipped.unit))
        SP_PUSH(&r->runs->arena, r->runs->optnone, skipped.unit);
}

// A pass that runs others itself ends after them, so the last to begin need not be the one.
static void begin_dump(sp_dump_reader *r, const char *text, bool is_after) {
    pass_run headed;
    const char *ending = strstr(text, " (invalidated) ***") ? " (invalidated) ***" : " ***";
    size_t digits = strspn(text, "0123456789"); // of a run that was asked for by its number
    r->is_numbered |= digits;
    text += digits ? digits + 1 : 0;
    // The code generator's passes are dumped too, but are no part of the pipeline.
    if (!read_run(r, text, ending, &headed) ||
        !sp_has_name(&r->runs->passes, sp_pass_of_class(headed.class_name)))
        return;
    r->dumped = strcmp(headed.class_name, r->running.class_name) ? headed : r->running;
    r->is_after = is_after;
    r->state = (sp_printed_state){0};
    r->counts.changes += is_after;
    if (is_after && r->dumped.scope <= LOOP &&
        sp_add_name(&r->runs->arena, &r->changed, r->dumped.unit))
        SP_PUSH(&r->runs->arena, r->counts.changed, r->dumped.unit);
    if (r->watched)
        sp_text_open(&r->dump);
}

// Moves past the words, if the text starts with them.
static bool skips(const char **text, const char *words) {
    bool starts = sp_starts_with(*text, words);
    *text += starts ? strlen(words) : 0;
    return starts;
}

static void take_heading(sp_dump_reader *r, const char *text) {
    end_dump(r);
    if (strstr(text, " invalidated ***"))
        note_undumped(r);
    else if (strstr(text, " omitted because no change ***") || strstr(text, " filtered out ***"))
        return;
    else if (skips(&text, "Dump Before "))
        begin_dump(r, text, false);
    else if (skips(&text, "Dump After "))
        begin_dump(r, text, true);
}

static void take_line(sp_dump_reader *r, const char *line) {
    const char *heading = line + (*line == ';' ? strspn(line, "; ") : 0);
    if (skips(&heading, "*** IR ")) {
        take_heading(r, heading);
    } else if (skips(&line, "Running pass: ")) {
        end_dump(r);
        take_running(r, line);
    } else if (skips(&line, " Running pass ")) {
        end_dump(r);
        r->numbered.number = strtoull(line, NULL, 10);
    } else if (skips(&line, "Skipping pass ")) {
        take_skipping(r, line);
    } else if (r->dump.out && sp_printed_keeps(&r->state, line)) {
        fputs(line, r->dump.out);
    }
}

sp_dump_reader *sp_dumps_open(sp_pass_runs *runs, const char *watched) {
    sp_dump_reader *reader = SP_NEW(&runs->arena, sp_dump_reader);
    *reader = (sp_dump_reader){.runs = runs, .watched = watched};
    return reader;
}

sp_dump_reader *sp_dumps_survey(sp_pass_runs *runs, const char *watched) {
    sp_dump_reader *reader = sp_dumps_open(runs, watched);
    reader->is_survey = true;
    return reader;
}

void sp_dumps_feed(sp_dump_reader *r, const char *bytes, size_t size) {
    while (size) {
        const char *end = memchr(bytes, '\n', size);
        size_t taken = end ? (size_t)(end - bytes) + 1 : size;
        if (r->length + taken >= r->room) {
            r->room = 2 * (r->length + taken);
            char *larger = realloc(r->line, r->room);
            if (!larger)
                abort();
            r->line = larger;
        }
        *(char *)mempcpy(r->line + r->length, bytes, taken) = '\0';
        r->length = end ? 0 : r->length + taken;
        if (end)
            take_line(r, r->line);
        bytes += taken;
        size -= taken;
    }
}

sp_dump_counts sp_dumps_close(sp_dump_reader *r, const char *output) {
    end_dump(r);
    if (r->watched)
        settle_undumped(r, output);
    free(r->last);
    free(r->line);
    return r->counts;
}
