#include "cli/report/facts.h"

#include <stdlib.h>
#include <string.h>

#include "results/harm.h"

uint32_t sp_json_line(const json_t *object) {
    json_int_t line = json_integer_value(json_object_get(object, "line"));
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}

static const char *either(const json_t *facts, const char *key, const char *otherwise) {
    return *sp_json_member(facts, key) ? sp_json_member(facts, key) : otherwise;
}

const char *sp_facts_pass(const json_t *facts) {
    return either(facts, "pass", either(facts, "target", "(unnamed pass)"));
}

const char *sp_facts_function(const json_t *facts) {
    return either(facts, "demangled", sp_json_member(facts, "function"));
}

const char *sp_finding_file_name(sp_arena *arena, const json_t *facts, sp_finding_file file) {
    return basename(sp_finding_path(arena, ".", facts, file));
}

bool sp_facts_are_generated(const json_t *facts) {
    return json_object_get(facts, "seed");
}

const char *sp_facts_subject(const json_t *facts) {
    const char *function = sp_facts_function(facts);
    return sp_facts_are_generated(facts) || !*function ? either(facts, "cause", function)
                                                       : function;
}

bool sp_facts_are_miscompile(const json_t *facts) {
    return !strcmp(sp_json_member(facts, "kind"), "miscompile");
}

bool sp_facts_are_otherwise_proved(const json_t *facts) {
    return !strcmp(sp_json_member(facts, "otherwise"), sp_verdict_name(SP_PROVED));
}

const char *sp_facts_excuse(const json_t *facts) {
    return json_is_true(json_object_get(facts, "inherited")) ? "as in the baseline"
           : json_is_true(json_object_get(facts, "known"))   ? "known"
                                                             : "";
}

const char *sp_facts_harm_words(sp_arena *arena, const json_t *facts) {
    const char *looseness = sp_json_member(facts, "looseness"), *excuse = sp_facts_excuse(facts);
    return sp_format(arena, "%s%s%s%s%s%s", sp_harm_name(sp_finding_harm(facts)),
                     *looseness ? ", " : "", looseness,
                     sp_facts_are_otherwise_proved(facts) ? "; otherwise proved" : "",
                     *excuse ? "; " : "", excuse);
}

json_t *sp_facts_harm_json(const json_t *facts) {
    return json_pack("{ss ss* ss*}", "harm", sp_harm_name(sp_finding_harm(facts)), "looseness",
                     json_string_value(json_object_get(facts, "looseness")), "otherwise",
                     sp_facts_are_otherwise_proved(facts) ? sp_verdict_name(SP_PROVED) : NULL);
}

const char *sp_facts_headline(sp_arena *arena, const json_t *facts) {
    const char *subject = sp_facts_subject(facts), *summary = either(facts, "summary", subject);
    const char *start =
        sp_format(arena, "%s in %s", sp_json_member(facts, "kind"), sp_facts_pass(facts));
    if (strcmp(subject, summary) != 0)
        start = sp_format(arena, sp_facts_are_generated(facts) ? "%s (%s)" : "%s, of %s", start,
                          subject);
    if (!sp_facts_are_miscompile(facts))
        return sp_format(arena, "%s: %s", start, summary);
    return sp_format(arena, "%s: %s (harm: %s)", start, summary, sp_facts_harm_words(arena, facts));
}

// Such as "<stdin>" and "<after dse>", or LLVM's "a.ll (optimized)".
static bool is_made_up(const char *file) {
    return !*file || *file == '<' || strstr(file, " (optimized)");
}

sp_position sp_finding_source(const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    const json_t *at = json_object_get(json_object_get(facts, "counterexample"), "fault");
    if (sp_facts_are_generated(facts))
        return (sp_position){0};
    // The counterexample of a compiler that builds packages may name a temporary copy of the file.
    if (is_made_up(sp_json_member(at, "file")) || json_object_get(facts, "package"))
        at = facts;
    if (!is_made_up(sp_json_member(at, "file")))
        return (sp_position){sp_json_member(at, "file"), sp_json_line(at)};
    const char *source = sp_json_member(facts, "source");
    return (sp_position){is_made_up(source) ? NULL : source, 0};
}

const char *sp_path_from_here(const sp_digest *digest, const char *path) {
    size_t length = strlen(digest->here);
    return strncmp(path, digest->here, length) == 0 ? path + length : path;
}

// Debug information names a file from the folder that it was compiled in, or from one that an
// option such as -ffile-prefix-map chose.
static bool names_source(const char *file, const char *source) {
    while (!strncmp(file, "./", 2) || !strncmp(file, "../", 3))
        file = strchr(file, '/') + 1;
    if (!source || strlen(source) <= strlen(file))
        return false;
    const char *end = source + strlen(source) - strlen(file);
    return end[-1] == '/' && !strcmp(end, file);
}

static const char *resolved(sp_arena *arena, const sp_digest_finding *finding, const char *file) {
    if (*file != '/' && names_source(file, finding->source))
        return finding->source;
    char *real = realpath(
        *file == '/' || !finding->ran_in ? file : sp_format(arena, "%s/%s", finding->ran_in, file),
        NULL);
    file = real ? sp_strdup(arena, real) : file;
    free(real);
    return file;
}

sp_position sp_finding_source_from_here(sp_arena *arena, const sp_digest *digest,
                                        const sp_digest_finding *finding) {
    sp_position source = sp_finding_source(finding);
    if (source.file)
        source.file = sp_path_from_here(digest, resolved(arena, finding, source.file));
    return source;
}

const json_t *sp_finding_fault(const sp_digest_finding *finding) {
    const json_t *holder = finding->replayed ? finding->replayed : finding->kept.facts;
    return json_object_get(json_object_get(holder, "counterexample"), "fault");
}

sp_finding_file sp_finding_fault_side(const sp_digest_finding *finding) {
    bool in_after = !strcmp(sp_json_member(sp_finding_fault(finding), "side"), "after");
    bool reversed = json_is_true(json_object_get(finding->kept.facts, "reversed"));
    return in_after != reversed ? SP_FILE_AFTER : SP_FILE_BEFORE;
}

uint32_t sp_finding_fault_line(const sp_digest_finding *finding, sp_finding_file file) {
    const json_t *facts = finding->kept.facts;
    if (sp_finding_is_source(facts))
        return file == SP_FILE_BEFORE ? sp_json_line(facts) : 0;
    const json_t *fault = sp_finding_fault(finding);
    // With debug information, the position is in some other file.
    sp_arena arena = {0};
    bool is_ours =
        !strcmp(sp_json_member(fault, "file"), sp_finding_file_name(&arena, facts, file));
    sp_arena_free(&arena);
    return is_ours ? sp_json_line(fault) : 0;
}

static const char *add_lines(sp_arena *arena, const char *text, const char *label,
                             const json_t *facts, const char *key) {
    const char *more = sp_json_member(facts, key);
    if (!*more)
        return text;
    return sp_format(arena, "%s%s%s%s", text, label, more,
                     more[strlen(more) - 1] == '\n' ? "" : "\n");
}

const char *sp_finding_details(sp_arena *arena, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    // The first line is the summary, which every format gives already.
    const char *text = strchrnul(sp_json_member(finding->replayed, "text"), '\n');
    text += *text == '\n';
    text = add_lines(arena, text, "", facts, "errors");
    text = add_lines(arena, text, "run as a program: ", facts, "run");
    text = add_lines(arena, text, "it should print: ", facts, "right_output");
    return add_lines(arena, text, "but it prints:   ", facts, "output");
}

const char *sp_finding_command(sp_arena *arena, const sp_digest_finding *finding) {
    return finding->folder ? sp_finding_replay(arena, finding->folder, finding->kept.facts) : NULL;
}
