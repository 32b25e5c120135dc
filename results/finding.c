// Names, reads and writes findings.
#include "results/finding.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bridge/input/source.h"
#include "bridge/system/shell.h"
#include "core/base/map.h"
#include "core/base/words.h"
#include "results/harm.h"
#include "results/trust.h"

enum { MAX_SLUG = 56, HASH_MASK = 0xFFFFFF };

static const char *const file_stems[SP_FINDING_FILES] = {"input", "before", "after"};
const char *const sp_paper_names[SP_PAPERS] = {"report.md", "reproduce.sh"};

const char *sp_fault_name(sp_fault_kind kind) {
    static const char *const names[] = {"none", "miscompile", "crash", "hang", "invalid"};
    return names[kind];
}

void sp_finding_free(sp_finding *finding) {
    json_decref(finding->facts);
    for (int file = 0; file < SP_FINDING_FILES; file++)
        free(finding->texts[file]);
    for (int paper = 0; paper < SP_PAPERS; paper++)
        free(finding->papers[paper]);
    *finding = (sp_finding){0};
}

// Lower-case words with single dashes between them, cut at a word where there are several.
static char *slug_of(sp_arena *arena, const char *text) {
    char *slug = SP_NEW_ARRAY(arena, char, MAX_SLUG + 1);
    size_t length = 0;
    for (; *text && length < MAX_SLUG; text++) {
        if (isalnum((unsigned char)*text))
            slug[length++] = (char)tolower((unsigned char)*text);
        else if (length && slug[length - 1] != '-')
            slug[length++] = '-';
    }
    char *last_dash = strrchr(slug, '-');
    if (last_dash && (*text || !last_dash[1]))
        *last_dash = '\0';
    return slug;
}

// Findings that were stored without a harm have names without one.
static const char *name_of(sp_arena *arena, const json_t *facts, const char *cause,
                           bool with_harm) {
    const char *kind = sp_json_member(facts, "kind");
    bool is_miscompile = strcmp(kind, "miscompile") == 0;
    const char *words = sp_format(arena, "%s %s %s", sp_json_member(facts, "pass"),
                                  is_miscompile ? "" : kind, cause);
    const char *identity =
        is_miscompile && with_harm
            ? sp_format(arena, "%s\n%s %s %s", words, sp_json_member(facts, "harm"),
                        sp_json_member(facts, "looseness"), sp_json_member(facts, "change"))
            : words;
    unsigned hash = (unsigned)sp_hash_bytes(identity, strlen(identity)) & HASH_MASK;
    return sp_format(arena, "%s-%06x", slug_of(arena, words), hash);
}

void sp_finding_christen(json_t *facts) {
    sp_arena arena = {0};
    if (!json_object_get(facts, "harm"))
        json_object_set_new(facts, "harm", json_string(sp_harm_name(SP_HARM_VALUE)));
    json_object_set_new(facts, "name",
                        json_string(name_of(&arena, facts, sp_json_member(facts, "cause"), true)));
    sp_arena_free(&arena);
}

static bool agree_on(const json_t *a, const json_t *b, const char *key) {
    return strcmp(sp_json_member(a, key), sp_json_member(b, key)) == 0;
}

// A campaign names a filter's pass "command", and `check` leaves it out.
static const char *pass_of(const json_t *facts) {
    return *sp_json_member(facts, "pass") ? sp_json_member(facts, "pass") : "command";
}

bool sp_findings_are_alike(const json_t *a, const json_t *b) {
    return agree_on(a, b, "kind") && strcmp(pass_of(a), pass_of(b)) == 0 &&
           sp_finding_harm(a) == sp_finding_harm(b) && agree_on(a, b, "looseness");
}

// A stored finding may have as its cause what this one has as its "trigger".
static const json_t *with_same_cause(const json_t *facts, const json_t *stored) {
    static const char *const causes[] = {"cause", "trigger"};
    sp_arena arena = {0};
    const json_t *same = NULL;
    for (size_t i = 0; !same && i < 2 * SP_COUNT_OF(causes); i++) {
        const char *cause = json_string_value(json_object_get(facts, causes[i / 2]));
        const json_t *other =
            cause ? json_object_get(stored, name_of(&arena, facts, cause, i % 2 == 0)) : NULL;
        if (other && strcmp(cause, sp_json_member(other, "cause")) == 0 &&
            sp_findings_are_alike(facts, other) && agree_on(facts, other, "change"))
            same = other;
    }
    sp_arena_free(&arena);
    // A verifier's complaint may be stored with words of the instruction that it quotes.
    const char *name, *complaint = sp_json_member(facts, "cause");
    const json_t *other;
    if (!same && *complaint && sp_finding_kind(facts) == SP_INVALID)
        json_object_foreach((json_t *)stored, name, other) {
            if (sp_findings_are_alike(facts, other) &&
                sp_starts_with(sp_json_member(other, "cause"), complaint))
                return other;
        }
    return same;
}

const json_t *sp_finding_among(const json_t *facts, const json_t *stored) {
    const json_t *same = with_same_cause(facts, stored), *other;
    if (same || sp_finding_harm(facts) != SP_HARM_TOLERATED)
        return same;
    const char *name;
    json_object_foreach((json_t *)stored, name, other) {
        if (sp_findings_are_alike(facts, other))
            return other;
    }
    return NULL;
}

void sp_finding_adopt_name(json_t *facts, const json_t *stored) {
    const json_t *same = with_same_cause(facts, stored);
    if (same) {
        json_object_set(facts, "name", json_object_get(same, "name"));
        json_object_set(facts, "cause", json_object_get(same, "cause"));
        return;
    }
    const json_t *namesake = json_object_get(stored, sp_json_member(facts, "name"));
    if (namesake &&
        !(sp_findings_are_alike(facts, namesake) && agree_on(facts, namesake, "change")))
        sp_finding_christen(facts);
}

char *sp_finding_path(sp_arena *arena, const char *folder, const json_t *facts,
                      sp_finding_file file) {
    bool lowered = file == SP_FILE_AFTER && strcmp(sp_json_member(facts, "pass"), "lower") == 0;
    return sp_format(arena, "%s/%s.%s", folder, file_stems[file],
                     lowered ? "mach" : sp_json_member(facts, "language"));
}

bool sp_finding_is_source(const json_t *facts) {
    const char *language = sp_json_member(facts, "language");
    // IR that is compiled for a machine has no second side.
    return !sp_among_words(" ssa ll mach ", language, strlen(language)) ||
           (!strcmp(language, "ll") && json_object_get(facts, "arch"));
}

char *sp_finding_replay(sp_arena *arena, const char *folder, const json_t *facts) {
    const char *verb = !sp_finding_is_source(facts) && json_object_get(facts, "counterexample")
                           ? "run --replay"
                           : "recheck";
    return sp_format(arena, "storeproof %s %s", verb, sp_shell_word(arena, folder));
}

bool sp_finding_is_smaller(const json_t *a, const json_t *b) {
    bool shows = json_is_true(json_object_get(a, "shown"));
    if (shows != json_is_true(json_object_get(b, "shown")))
        return shows;
    json_int_t size = json_integer_value(json_object_get(a, "instructions"));
    return size > 0 && size < json_integer_value(json_object_get(b, "instructions"));
}

// Names from finding.json become parts of paths.
static bool is_plain_name(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    return length && !name[length] && *name != '.';
}

sp_fault_kind sp_finding_kind(const json_t *facts) {
    sp_fault_kind kind = SP_INVALID;
    while (kind && strcmp(sp_json_member(facts, "kind"), sp_fault_name(kind)) != 0)
        kind--;
    return kind;
}

static bool read_parts(sp_arena *arena, const char *folder, sp_finding *finding, sp_error *error) {
    const char *path = sp_format(arena, "%s/finding.json", folder);
    finding->facts = sp_disk_read_json(path, SP_FINDING_FORMAT, error);
    if (!finding->facts)
        return false;
    static const char *const names[] = {"name", "kind", "language"};
    for (size_t i = 0; i < SP_COUNT_OF(names); i++)
        if (!is_plain_name(sp_json_member(finding->facts, names[i])))
            return sp_fail(error, path, 0, "\"%s\" is missing, or is not a plain word", names[i]);
    if (!sp_finding_kind(finding->facts))
        return sp_fail(error, path, 0, "\"kind\" is not miscompile, crash, hang or invalid");
    for (sp_finding_file file = 0; file < SP_FINDING_FILES; file++) {
        path = sp_finding_path(arena, folder, finding->facts, file);
        if (file != SP_FILE_BEFORE && !sp_disk_exists(path))
            continue;
        char *text = finding->texts[file] = sp_disk_read(path, error);
        if (!text || (file == SP_FILE_BEFORE && !sp_check_text(path, text, strlen(text), error)))
            return false;
    }
    // Nothing rests on these, so one that cannot be read is as good as none.
    for (sp_paper paper = 0; paper < SP_PAPERS; paper++)
        finding->papers[paper] =
            sp_disk_read(sp_format(arena, "%s/%s", folder, sp_paper_names[paper]), &(sp_error){0});
    return true;
}

void sp_finding_note_llvm(json_t *facts) {
    const char *library = sp_llvm_chosen();
    if (!library || strcmp(sp_json_member(facts, "language"), "ll") != 0)
        return;
    json_object_set_new(facts, "llvm", sp_json_text(library));
    sp_trust(SP_RUNNABLE_LIBRARY, &library, 1);
}

bool sp_finding_choose_llvm(const json_t *facts, sp_error *error) {
    const char *library = json_string_value(json_object_get(facts, "llvm"));
    if (strcmp(sp_json_member(facts, "language"), "ll") != 0)
        return true;
    if (!library || sp_is_trusted(SP_RUNNABLE_LIBRARY, &library, 1))
        return sp_llvm_choose(library, error);
    sp_arena arena = {0};
    sp_fail(error, NULL, 0,
            "%s names a library that no run of yours has recorded, so that was not loaded. If you "
            "trust it, add: --llvm %s",
            sp_json_member(facts, "name"), sp_shell_word(&arena, library));
    sp_arena_free(&arena);
    return false;
}

void sp_finding_prefer_llvm(const json_t *facts) {
    if (json_object_get(facts, "llvm") && !sp_llvm_chosen())
        sp_finding_choose_llvm(facts, &(sp_error){0});
}

bool sp_finding_read(const char *folder, sp_finding *finding, sp_error *error) {
    sp_arena arena = {0};
    *finding = (sp_finding){0};
    bool read = read_parts(&arena, folder, finding, error);
    if (!read)
        sp_finding_free(finding);
    sp_arena_free(&arena);
    return read;
}

// Source is left to its compiler, and LLVM's text to a build that has LLVM.
static bool parses(const char *path, const char *text, sp_error *error) {
    if (!sp_has_extension(path, "ssa") && !sp_has_extension(path, "mach") &&
        !(sp_has_extension(path, "ll") && sp_llvm_available(error)))
        return true;
    if (!text)
        return sp_fail(error, path, 0, "the file is missing");
    sp_program *program = sp_program_parse(path, text, strlen(text), error);
    bool parsed = program;
    sp_program_free(program);
    return parsed;
}

bool sp_finding_parses(const char *folder, const sp_finding *finding, sp_finding_file file,
                       sp_error *error) {
    sp_arena arena = {0};
    sp_finding_prefer_llvm(finding->facts);
    bool parsed =
        parses(sp_finding_path(&arena, folder, finding->facts, file), finding->texts[file], error);
    sp_arena_free(&arena);
    return parsed;
}

static const sp_func *read_side(const sp_finding *finding, sp_finding_file file,
                                sp_program **program) {
    const char *text = finding->texts[file], *language = sp_json_member(finding->facts, "language");
    bool is_ssa = strcmp(language, "ssa") == 0;
    sp_error ignored;
    *program = text && (is_ssa || strcmp(language, "ll") == 0)
                   ? sp_program_read(file_stems[file], text, strlen(text),
                                     is_ssa ? SP_LANGUAGE_SSA : SP_LANGUAGE_LL, &ignored)
                   : NULL;
    if (!*program)
        return NULL;
    const sp_module *module = sp_program_module(*program, false);
    const sp_func *named = sp_module_func(module, sp_json_member(finding->facts, "function"));
    return !named && module->funcs.count == 1 ? module->funcs.at[0] : named;
}

bool sp_finding_pair(const sp_finding *finding, sp_program *programs[2], const sp_func *funcs[2]) {
    sp_finding_prefer_llvm(finding->facts);
    funcs[0] = read_side(finding, SP_FILE_BEFORE, &programs[0]);
    funcs[1] = read_side(finding, SP_FILE_AFTER, &programs[1]);
    return funcs[0] && funcs[1];
}

// Whoever may read the script may run it.
static bool write_paper(const char *path, const char *text, sp_paper paper, sp_error *error) {
    struct stat status;
    if (!sp_disk_write(path, text, error))
        return false;
    if (paper == SP_PAPER_SCRIPT && !stat(path, &status))
        chmod(path, status.st_mode | (status.st_mode & 0444) >> 2);
    return true;
}

bool sp_finding_write(const char *folder, const sp_finding *finding, sp_error *error) {
    sp_arena arena = {0};
    bool written = sp_disk_make_folder(folder, error);
    for (sp_finding_file file = 0; written && file < SP_FINDING_FILES; file++)
        if (finding->texts[file]) {
            const char *path = sp_finding_path(&arena, folder, finding->facts, file);
            written = (finding->original && sp_disk_share(finding->original, path)) ||
                      sp_disk_write(path, finding->texts[file], error);
        }
    for (sp_paper paper = 0; written && paper < SP_PAPERS; paper++)
        if (finding->papers[paper])
            written = write_paper(sp_format(&arena, "%s/%s", folder, sp_paper_names[paper]),
                                  finding->papers[paper], paper, error);
    written = written && sp_disk_write_json(sp_format(&arena, "%s/finding.json", folder),
                                            finding->facts, error);
    sp_arena_free(&arena);
    return written;
}

bool sp_finding_folders(sp_arena *arena, const char *path, sp_names *folders, sp_error *error) {
    if (sp_disk_exists(sp_format(arena, "%s/finding.json", path))) {
        SP_PUSH(arena, *folders, path);
        return true;
    }
    const char *inner = sp_format(arena, "%s/findings", path);
    if (sp_disk_is_folder(inner))
        path = inner;
    else if (sp_disk_exists(sp_format(arena, "%s/campaign.json", path)))
        return true; // archives and git drop an empty findings folder
    sp_names names = {0};
    if (!sp_disk_list(arena, path, &names, error))
        return false;
    for (uint32_t i = 0; i < names.count; i++) {
        const char *folder = sp_format(arena, "%s/%s", path, names.at[i]);
        if (sp_disk_is_folder(folder))
            SP_PUSH(arena, *folders, folder);
    }
    return true;
}
