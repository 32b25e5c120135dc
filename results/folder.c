// The lock is a POSIX record lock: it ends with its process, however that ends, and workers do not
// inherit it. The owner makes new files under STAGING, which the next owner clears. Other writers
// need no lock, since each stages under a name of its own and then renames.
#include "results/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "results/harm.h"

// The folder may be one of the user's own, so this is a name that nothing else would have.
#define STAGING ".storeproof-staging"

static bool take_lock(sp_arena *arena, sp_folder *folder, sp_error *error) {
    const char *path = sp_format(arena, "%s/.lock", folder->path);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return sp_fail(error, folder->path, 0, "cannot write here: %s", strerror(errno));
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(folder->lock, F_SETLK, &lock) == 0)
        return true;
    if (errno != EAGAIN && errno != EACCES)
        return sp_fail(error, path, 0, "cannot lock: %s", strerror(errno));
    fcntl(folder->lock, F_GETLK, &lock);
    return sp_fail(error, folder->path, 0,
                   "it is locked: another campaign (process %d) is running in this folder. Wait "
                   "for it, or use another folder and merge the two later",
                   (int)lock.l_pid);
}

static void index_finding(void *findings, const char *folder, const sp_finding *finding) {
    (void)folder;
    json_object_set(findings, sp_json_member(finding->facts, "name"), finding->facts);
}

bool sp_index_findings(json_t *findings, const char *path, sp_error *error) {
    return sp_each_finding(path, index_finding, findings, error);
}

static json_t *ledger_at(sp_arena *arena, const char *folder, sp_error *error) {
    const char *path = sp_format(arena, "%s/campaign.json", folder);
    return sp_disk_exists(path) ? sp_ledger_read(path, error) : sp_ledger_new();
}

static bool load(sp_arena *arena, sp_folder *folder, sp_error *error) {
    const char *findings = sp_format(arena, "%s/findings", folder->path);
    folder->ledger = ledger_at(arena, folder->path, error);
    if (!folder->ledger || !sp_disk_make_folder(findings, error))
        return false;
    sp_disk_remove(sp_format(arena, "%s/" STAGING, folder->path));
    return sp_index_findings(folder->findings, findings, error);
}

bool sp_folder_open(sp_folder *folder, const char *path, sp_error *error) {
    sp_arena arena = {0};
    *folder = (sp_folder){.path = path, .lock = -1, .findings = json_object()};
    bool opened = sp_disk_make_folder(path, error) && take_lock(&arena, folder, error) &&
                  load(&arena, folder, error);
    if (!opened)
        sp_folder_close(folder);
    sp_arena_free(&arena);
    return opened;
}

void sp_folder_close(sp_folder *folder) {
    if (folder->lock >= 0)
        close(folder->lock);
    json_decref(folder->ledger);
    json_decref(folder->findings);
    *folder = (sp_folder){.lock = -1};
}

static void set_replay(sp_arena *arena, const char *path, json_t *facts) {
    char *root = realpath(path, NULL);
    const char *home =
        sp_format(arena, "%s/findings/%s", root ? root : path, sp_json_member(facts, "name"));
    json_object_set_new(facts, "replay", sp_json_text(sp_finding_replay(arena, home, facts)));
    free(root);
}

// A finding that takes the place of another takes over the files that the user has put there.
static void carry_over(sp_arena *arena, const char *old, const char *home, const json_t *facts) {
    const char *own = sp_format(arena, "@(.|..|%s|@(input|before|after).@(ssa|ll|mach|%s))",
                                sp_paper_names[SP_PAPER_SCRIPT], sp_json_member(facts, "language"));
    struct dirent **entries;
    int count = scandir(old, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (fnmatch(own, name, FNM_EXTMATCH))
            renameat2(AT_FDCWD, sp_format(arena, "%s/%s", old, name), AT_FDCWD,
                      sp_format(arena, "%s/%s", home, name), RENAME_NOREPLACE);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
}

bool sp_folder_keep(sp_folder *folder, const sp_finding *finding, sp_error *error) {
    const char *name = sp_json_member(finding->facts, "name");
    const json_t *old = json_object_get(folder->findings, name);
    if (old && !sp_finding_is_smaller(finding->facts, old))
        return true;
    sp_arena arena = {0};
    const char *staging = sp_format(&arena, "%s/" STAGING, folder->path);
    const char *home = sp_format(&arena, "%s/findings/%s", folder->path, name);
    set_replay(&arena, folder->path, finding->facts);
    bool kept = sp_finding_write(staging, finding, error);
    if (kept && sp_disk_publish(staging, home, error)) {
        carry_over(&arena, staging, home, finding->facts);
        json_object_set(folder->findings, name, finding->facts);
    } else {
        kept = kept && old; // where folders cannot be swapped, the larger input will do
    }
    sp_disk_remove(staging);
    sp_arena_free(&arena);
    return kept;
}

bool sp_folder_prepare(const char *path, sp_error *error) {
    sp_arena arena = {0};
    const char *findings = sp_format(&arena, "%s/findings", path);
    bool ready = sp_disk_make_folder(path, error) && sp_disk_make_folder(findings, error) &&
                 (!access(findings, W_OK) ||
                  sp_fail(error, path, 0, "cannot write here: %s", strerror(errno)));
    sp_arena_free(&arena);
    return ready;
}

// A name has room for only a short hash, so among thousands of findings two causes may share one.
static const char *find_home(sp_arena *arena, const char *path, json_t *facts) {
    const char *name = sp_strdup(arena, sp_json_member(facts, "name"));
    for (uint32_t next = 2;; next++) {
        const char *home = sp_format(arena, "%s/findings/%s", path, sp_json_member(facts, "name"));
        sp_error damage;
        json_t *old = sp_disk_read_json(sp_format(arena, "%s/finding.json", home),
                                        SP_FINDING_FORMAT, &damage);
        bool taken =
            old ? !json_equal(json_object_get(old, "cause"), json_object_get(facts, "cause"))
                : sp_disk_exists(home) && !sp_disk_is_folder(home);
        json_decref(old);
        if (!taken)
            return home;
        json_object_set_new(facts, "name", json_sprintf("%s-%u", name, next));
    }
}

bool sp_folder_add(const char *path, const sp_finding *finding, sp_error *error) {
    if (!sp_folder_prepare(path, error))
        return false;
    sp_arena arena = {0};
    const char *home = find_home(&arena, path, finding->facts);
    set_replay(&arena, path, finding->facts);
    const char *own = mkdtemp(sp_format(&arena, "%s/" STAGING "-XXXXXX", path));
    bool kept = own || sp_fail(error, path, 0, "cannot write here: %s", strerror(errno));
    if (own) {
        const char *staging = sp_format(&arena, "%s/finding", own); // `own` is private to the user
        kept = sp_finding_write(staging, finding, error);
        if (kept && sp_disk_move(staging, home, error))
            carry_over(&arena, staging, home, finding->facts);
        else // where another process has just put it there, or folders cannot be swapped, that will
             // do
            kept = kept && sp_disk_exists(sp_format(&arena, "%s/finding.json", home));
        sp_disk_remove(own);
    }
    sp_arena_free(&arena);
    return kept;
}

bool sp_folder_save_ledger(sp_folder *folder, sp_error *error) {
    sp_arena arena = {0};
    const char *staging = sp_format(&arena, "%s/" STAGING, folder->path);
    bool saved =
        sp_disk_write_json(staging, folder->ledger, error) &&
        sp_disk_publish(staging, sp_format(&arena, "%s/campaign.json", folder->path), error);
    sp_disk_remove(staging);
    sp_arena_free(&arena);
    return saved;
}

// A damaged finding must not take the place of a whole one.
static bool is_whole(const char *path, const sp_finding *finding, sp_error *error) {
    bool has_pair = strcmp(sp_json_member(finding->facts, "kind"), "miscompile") == 0 &&
                    !sp_finding_is_source(finding->facts);
    return sp_finding_parses(path, finding, SP_FILE_BEFORE, error) &&
           (!has_pair || sp_finding_parses(path, finding, SP_FILE_AFTER, error));
}

bool sp_folder_merge(sp_folder *folder, const char *path, sp_error *error) {
    sp_arena arena = {0};
    sp_names folders = {0};
    // The ledger is read first and written last, so it never counts work whose findings are
    // missing.
    json_t *ledger = ledger_at(&arena, path, error);
    bool merged = ledger && sp_finding_folders(&arena, path, &folders, error);
    for (uint32_t i = 0; merged && i < folders.count; i++) {
        sp_finding finding;
        merged = sp_finding_read(folders.at[i], &finding, error) &&
                 is_whole(folders.at[i], &finding, error);
        if (merged) {
            sp_finding_learn_harm(&finding);
            sp_finding_adopt_name(finding.facts, folder->findings);
            merged = sp_folder_keep(folder, &finding, error);
        }
        sp_finding_free(&finding);
    }
    if (merged)
        sp_ledger_merge(folder->ledger, ledger);
    json_decref(ledger);
    sp_arena_free(&arena);
    return merged && sp_folder_save_ledger(folder, error);
}
