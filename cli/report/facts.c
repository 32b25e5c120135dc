#include "cli/report/facts.h"

#include <string.h>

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

// Only a campaign's findings have a seed.
static bool is_generated(const json_t *facts) {
    return json_object_get(facts, "seed");
}

const char *sp_facts_subject(const json_t *facts) {
    const char *function = sp_facts_function(facts);
    return is_generated(facts) || !*function ? either(facts, "cause", function) : function;
}

const char *sp_facts_headline(sp_arena *arena, const json_t *facts) {
    const char *subject = sp_facts_subject(facts), *summary = either(facts, "summary", subject);
    const char *start =
        sp_format(arena, "%s in %s", sp_json_member(facts, "kind"), sp_facts_pass(facts));
    if (!strcmp(subject, summary))
        return sp_format(arena, "%s: %s", start, summary);
    return sp_format(arena, is_generated(facts) ? "%s (%s): %s" : "%s, of %s: %s", start, subject,
                     summary);
}

// Such as "<stdin>" and "<after dse>", or LLVM's "a.ll (optimized)".
static bool is_made_up(const char *file) {
    return !*file || *file == '<' || strstr(file, " (optimized)");
}

sp_position sp_finding_source(const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    const json_t *at = json_object_get(json_object_get(facts, "counterexample"), "fault");
    if (is_generated(facts))
        return (sp_position){0};
    // Go's counterexample may name a temporary copy of the file.
    if (is_made_up(sp_json_member(at, "file")) || json_object_get(facts, "package"))
        at = facts;
    if (!is_made_up(sp_json_member(at, "file")))
        return (sp_position){sp_json_member(at, "file"), sp_json_line(at)};
    const char *source = sp_json_member(facts, "source");
    return (sp_position){is_made_up(source) ? NULL : source, 0};
}

const json_t *sp_finding_fault(const sp_digest_finding *finding) {
    const json_t *holder = finding->replayed ? finding->replayed : finding->kept.facts;
    return json_object_get(json_object_get(holder, "counterexample"), "fault");
}

uint32_t sp_finding_fault_line(const sp_digest_finding *finding, sp_finding_file file) {
    const json_t *facts = finding->kept.facts;
    if (!strcmp(sp_json_member(facts, "language"), "go"))
        return file == SP_FILE_BEFORE ? sp_json_line(facts) : 0;
    const json_t *fault = sp_finding_fault(finding);
    // With debug information, the position is in some other file.
    const char *stem = file == SP_FILE_BEFORE ? "before." : "after.";
    const char *name = sp_json_member(fault, "file");
    bool is_ours = !strncmp(name, stem, strlen(stem)) &&
                   !strcmp(name + strlen(stem), sp_json_member(facts, "language"));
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

static const char *add_values(sp_arena *arena, const char *text, const char *open,
                              const char *close, json_t *values) {
    enum { MOST_SHOWN = 48 };
    const char *key;
    const json_t *value;
    size_t shown = 0;
    json_object_foreach(values, key, value) {
        if (shown++ == MOST_SHOWN)
            return sp_format(arena, "%s  and %zu more\n", text,
                             json_object_size(values) - MOST_SHOWN);
        text = sp_format(arena, "%s  %s%s%s = %s\n", text, open, key, close,
                         json_is_string(value) ? json_string_value(value) : "?");
    }
    return text;
}

// Machine code is not replayed for the report, so its input is given as it is stored.
static const char *add_machine_input(sp_arena *arena, const char *text, const json_t *input) {
    if (!json_object_get(input, "registers"))
        return text;
    text = sp_format(arena, "%sinput (what is not listed is zero, or drawn from a seed):\n", text);
    text = add_values(arena, text, "", "", json_object_get(input, "registers"));
    return add_values(arena, text, "[", "]", json_object_get(input, "bytes"));
}

const char *sp_finding_details(sp_arena *arena, const sp_digest_finding *finding) {
    const json_t *facts = finding->kept.facts;
    // The first line is the summary, which every format gives already.
    const char *text = strchrnul(sp_json_member(finding->replayed, "text"), '\n');
    text += *text == '\n';
    text = add_machine_input(arena, text,
                             json_object_get(json_object_get(facts, "counterexample"), "input"));
    text = add_lines(arena, text, "", facts, "errors");
    text = add_lines(arena, text, "run as a program: ", facts, "run");
    text = add_lines(arena, text, "it should print: ", facts, "right_output");
    return add_lines(arena, text, "but it prints:   ", facts, "output");
}

const char *sp_finding_command(sp_arena *arena, const sp_digest_finding *finding) {
    return finding->folder ? sp_finding_replay(arena, finding->folder, finding->kept.facts) : NULL;
}
