// Names, reads and writes findings.
#include "fuzz/campaign/finding.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/map.h"
#include "fuzz/campaign/fault.h"
#include "fuzz/target/shell.h"
#include "fuzz/target/source.h"

enum { MAX_SLUG = 56, HASH_MASK = 0xFFFFFF };

static const char *const file_stems[SP_FINDING_FILES] = {"input", "before", "after"};

void sp_finding_free(sp_finding *finding) {
    json_decref(finding->facts);
    for (int file = 0; file < SP_FINDING_FILES; file++)
        free(finding->texts[file]);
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

void sp_finding_christen(json_t *facts) {
    sp_arena arena = {0};
    const char *kind = sp_json_member(facts, "kind");
    const char *identity =
        sp_format(&arena, "%s %s %s", sp_json_member(facts, "pass"),
                  strcmp(kind, "miscompile") == 0 ? "" : kind, sp_json_member(facts, "cause"));
    unsigned hash = (unsigned)sp_hash_bytes(identity, strlen(identity)) & HASH_MASK;
    json_object_set_new(facts, "name", json_sprintf("%s-%06x", slug_of(&arena, identity), hash));
    sp_arena_free(&arena);
}

void sp_finding_adopt_name(json_t *facts, const json_t *stored) {
    json_t *trigger = json_object_get(facts, "trigger");
    if (!trigger || json_object_get(stored, sp_json_member(facts, "name")))
        return;
    json_t *renamed = json_copy(facts);
    json_object_set(renamed, "cause", trigger);
    sp_finding_christen(renamed);
    if (json_object_get(stored, sp_json_member(renamed, "name")))
        json_object_update(facts, renamed);
    json_decref(renamed);
}

char *sp_finding_path(sp_arena *arena, const char *folder, const json_t *facts,
                      sp_finding_file file) {
    bool lowered = file == SP_FILE_AFTER && strcmp(sp_json_member(facts, "pass"), "lower") == 0;
    return sp_format(arena, "%s/%s.%s", folder, file_stems[file],
                     lowered ? "mach" : sp_json_member(facts, "language"));
}

char *sp_finding_replay(sp_arena *arena, const char *folder, const json_t *facts) {
    bool is_ir = strcmp(sp_json_member(facts, "language"), "go") != 0;
    const char *verb =
        is_ir && json_object_get(facts, "counterexample") ? "run --replay" : "recheck";
    return sp_format(arena, "storeproof %s %s", verb, sp_shell_word(arena, folder));
}

bool sp_finding_is_smaller(const json_t *a, const json_t *b) {
    json_int_t size = json_integer_value(json_object_get(a, "instructions"));
    return size > 0 && size < json_integer_value(json_object_get(b, "instructions"));
}

// Names from finding.json become parts of paths.
static bool is_plain_name(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    return length && !name[length] && *name != '.';
}

static bool is_kind(const char *kind) {
    for (sp_fault_kind known = SP_MISCOMPILE; known <= SP_INVALID; known++)
        if (strcmp(kind, sp_fault_name(known)) == 0)
            return true;
    return false;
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
    if (!is_kind(sp_json_member(finding->facts, "kind")))
        return sp_fail(error, path, 0, "\"kind\" is not miscompile, crash, hang or invalid");
    for (sp_finding_file file = 0; file < SP_FINDING_FILES; file++) {
        path = sp_finding_path(arena, folder, finding->facts, file);
        if (file != SP_FILE_BEFORE && !sp_disk_exists(path))
            continue;
        char *text = finding->texts[file] = sp_disk_read(path, error);
        if (!text || (file == SP_FILE_BEFORE && !sp_check_text(path, text, strlen(text), error)))
            return false;
    }
    return true;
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

// Go is left to its compiler, and LLVM's text to a build that has LLVM.
static bool parses(const char *path, const char *text, sp_error *error) {
    bool is_ssa = sp_has_extension(path, "ssa"), is_mach = sp_has_extension(path, "mach");
    if (!is_ssa && !is_mach && !(sp_has_extension(path, "ll") && sp_llvm_available(error)))
        return true;
    if (!text)
        return sp_fail(error, path, 0, "the file is missing");
    if (!sp_check_text(path, text, strlen(text), error))
        return false;
    sp_program *program = is_mach
                              ? sp_program_of_mach(path, text, error)
                              : sp_program_read(path, text, strlen(text),
                                                is_ssa ? SP_LANGUAGE_SSA : SP_LANGUAGE_LL, error);
    bool parsed = program;
    sp_program_free(program);
    return parsed;
}

bool sp_finding_parses(const char *folder, const sp_finding *finding, sp_finding_file file,
                       sp_error *error) {
    sp_arena arena = {0};
    bool parsed =
        parses(sp_finding_path(&arena, folder, finding->facts, file), finding->texts[file], error);
    sp_arena_free(&arena);
    return parsed;
}

bool sp_finding_write(const char *folder, const sp_finding *finding, sp_error *error) {
    sp_arena arena = {0};
    bool written = sp_disk_make_folder(folder, error);
    for (sp_finding_file file = 0; written && file < SP_FINDING_FILES; file++)
        if (finding->texts[file])
            written = sp_disk_write(sp_finding_path(&arena, folder, finding->facts, file),
                                    finding->texts[file], error);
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
