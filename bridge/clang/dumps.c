// Reads the dumps that any Clang can print around a pass. Each is a whole module after a heading
// such as `*** IR Dump Before DSEPass on f ***`. Only the body of the function at issue is kept.
#include <stdlib.h>
#include <string.h>

#include "bridge/clang/runs.h"
#include "bridge/llvm/llvm.h"
#include "bridge/llvm/words.h"
#include "core/base/format.h"
#include "core/base/stream.h"

// A dump names a pass by its class.
static const struct {
    const char *name, *class_name;
} classes[] = {{"dse", "DSEPass"},
               {"memcpyopt", "MemCpyOptPass"},
               {"mldst-motion", "MergedLoadStoreMotionPass"},
               {"sroa", "SROAPass"},
               {"gvn", "GVNPass"},
               {"early-cse", "EarlyCSEPass"},
               {"instcombine", "InstCombinePass"},
               {"simplifycfg", "SimplifyCFGPass"},
               {"jump-threading", "JumpThreadingPass"},
               {"loop-vectorize", "LoopVectorizePass"},
               {"slp-vectorizer", "SLPVectorizerPass"},
               {"licm", "LICMPass"}};

const char *sp_clang_pass_filter(sp_arena *arena, const char *passes) {
    const char *filter = passes, *list = sp_format(arena, ",%s,", passes);
    for (size_t i = 0; i < SP_COUNT_OF(classes); i++)
        if (strstr(list, sp_format(arena, ",%s,", classes[i].name)))
            filter = sp_format(arena, "%s,%s", filter, classes[i].class_name);
    return filter;
}

static const char *name_of_class(const char *class_name) {
    for (size_t i = 0; i < SP_COUNT_OF(classes); i++)
        if (!strcmp(class_name, classes[i].class_name))
            return classes[i].name;
    return class_name;
}

typedef struct heading {
    const char *pass, *function;
    bool after;
} heading;

static bool read_heading(sp_arena *arena, const char *line, heading *read) {
    static const char before[] = "*** IR Dump Before ", after[] = "*** IR Dump After ";
    line += strspn(line, "; ");
    bool is_after = sp_starts_with(line, after);
    if (!is_after && !sp_starts_with(line, before))
        return false;
    const char *pass = line + strlen(is_after ? after : before), *on = strstr(pass, " on ");
    const char *function = on ? on + strlen(" on ") : NULL;
    const char *end = function ? strstr(function, " ***") : NULL;
    if (!end)
        return false;
    *read = (heading){sp_strndup(arena, pass, (size_t)(on - pass)),
                      sp_strndup(arena, function, (size_t)(end - function)), is_after};
    read->pass = name_of_class(read->pass);
    return true;
}

// The pass manager's lines are `Running pass: DSEPass on f (9 instructions)`, with `[module]` or a
// loop in the place of `f`, and `Skipping pass DSEPass on f due to optnone attribute`.
static void take_progress(sp_clang_runs *runs, char *line) {
    static const char running[] = "Running pass: ";
    bool ran = sp_starts_with(line, running);
    bool skipped = sp_starts_with(line, "Skipping pass ") && strstr(line, " due to optnone");
    char *on = ran || skipped ? strstr(line, " on ") : NULL;
    if (!on)
        return;
    char *unit = on + strlen(" on ");
    bool is_loop = sp_starts_with(unit, "Loop at ") || sp_starts_with(unit, "loop %") ||
                   sp_starts_with(unit, "<unnamed loop>");
    *on = unit[strcspn(unit, " \n")] = '\0';
    runs->has_loops |= is_loop;
    if (ran) {
        const char *class_name = line + strlen(running), *colon = strrchr(class_name, ':');
        sp_clang_add_name(&runs->arena, &runs->passes, colon ? colon + 1 : class_name);
        sp_clang_add_name(&runs->arena, &runs->passes, name_of_class(class_name));
    }
    if (!is_loop && !strchr("[(", *unit) &&
        sp_clang_add_name(&runs->arena, &runs->functions, unit) && skipped)
        SP_PUSH(&runs->arena, runs->optnone, sp_strdup(&runs->arena, unit));
}

sp_clang_words sp_clang_survey_dumps(FILE *dumps, sp_clang_runs *runs, uint32_t *changes) {
    sp_clang_words functions = {0};
    sp_map seen = {0};
    char *line = NULL;
    size_t room = 0;
    for (heading read; getline(&line, &room, dumps) > 0;) {
        if (!read_heading(&runs->arena, line, &read)) {
            take_progress(runs, line);
            continue;
        }
        ++*changes;
        if (sp_clang_add_name(&runs->arena, &seen, read.function))
            SP_PUSH(&runs->arena, functions, read.function);
    }
    free(line);
    return functions;
}

typedef struct reader {
    sp_clang_runs *runs;
    heading heading; // of the dump that is being read, if that is open
    sp_text_stream dump;
    enum { OUTSIDE, KEEPING, DROPPING } body;
    bool has_labels; // some global holds the address of a block
    const char *source;
    sp_clang_pair pair; // whose `after` is still to come
} reader;

// Clang may print other things between the lines of a module.
static bool belongs_to_module(const char *line) {
    return strchr("@%$!", *line) ||
           sp_among_words("declare attributes target source_filename", line, strcspn(line, " "));
}

// Whether this is the `define` of the function. A name in quotes has its odd bytes in hexadecimal.
static bool defines(const char *line, const char *function) {
    const char *at = strchrnul(line, '@');
    bool quoted = *at && at[1] == '"';
    for (at += (*at != 0) + quoted; *function && *at; function++) {
        bool escaped = quoted && at[0] == '\\' && at[1] && at[2];
        char digits[3] = {escaped ? at[1] : *at, escaped ? at[2] : *at, 0};
        if (*function != (escaped ? (char)strtoul(digits, NULL, 16) : *at))
            return false;
        at += escaped ? 3 : 1;
    }
    return !*function && *at == (quoted ? '"' : '(');
}

// A pass on one function knows nothing of its callers, so it need not stay internal.
static void begin_body(reader *r, const char *line) {
    static const char internal[] = "define internal ";
    bool own = defines(line, r->heading.function);
    r->body = own || r->has_labels ? KEEPING : DROPPING;
    if (own && sp_starts_with(line, internal))
        fprintf(r->dump.out, "define %s", line + strlen(internal));
    else
        fprintf(r->dump.out, "%s%s", line, r->body == DROPPING ? "  unreachable\n}\n" : "");
}

static void take_line(reader *r, const char *line) {
    static const char source[] = "source_filename = \"";
    if (r->body != OUTSIDE) {
        if (r->body == KEEPING)
            fputs(line, r->dump.out);
        r->body = *line == '}' ? OUTSIDE : r->body;
    } else if (sp_starts_with(line, "define ")) {
        begin_body(r, line);
    } else if (belongs_to_module(line)) {
        fputs(line, r->dump.out);
        r->has_labels |= *line == '@' && strstr(line, "blockaddress(");
        if (sp_starts_with(line, source))
            r->source = sp_strndup(&r->runs->arena, line + strlen(source),
                                   strcspn(line + strlen(source), "\""));
    }
}

static void end_dump(reader *r) {
    if (!r->dump.out)
        return;
    sp_arena *arena = &r->runs->arena;
    fputs("!" SP_LLVM_EXCERPT " = !{}\n", r->dump.out);
    const char *text = sp_strdup(arena, sp_text_close(&r->dump));
    free(r->dump.text);
    r->dump.out = NULL;
    if (!r->heading.after) {
        r->pair = (sp_clang_pair){r->heading.pass, r->heading.function, .source = r->source,
                                  .before = text};
    } else if (r->pair.before && !strcmp(r->pair.function, r->heading.function)) {
        r->pair.after = text;
        SP_PUSH(arena, r->runs->pairs, r->pair);
        r->pair.before = NULL;
    }
}

void sp_clang_read_dumps(FILE *dumps, sp_clang_runs *runs) {
    reader r = {.runs = runs, .source = ""};
    char *line = NULL;
    size_t room = 0;
    for (heading read; getline(&line, &room, dumps) > 0;) {
        if (read_heading(&runs->arena, line, &read)) {
            end_dump(&r);
            r.heading = read;
            r.body = OUTSIDE;
            r.has_labels = false;
            sp_text_open(&r.dump);
        } else if (r.dump.out) {
            take_line(&r, line);
        }
    }
    end_dump(&r);
    free(line);
}
