#include "cli/check/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "bridge/llvm/watch/printed.h"
#include "bridge/system/disk.h"
#include "cli/check/verdicts.h"
#include "core/base/version.h"
#include "core/base/words.h"

enum { CACHE_FORMAT = 2 };

static const char *const kept_members[] = {"verdict", "changed", "reason", "otherwise", "assumes"};

// Such a line is `!7 = !DILocation(...)` or `!7 = distinct !DISubprogram(...)`.
static bool is_debug_node(const char *line) {
    const char *node = line + strspn(line, "!0123456789");
    return *line == '!' &&
           (sp_starts_with(node, " = !DI") || sp_starts_with(node, " = distinct !DI"));
}

static void hash_side(XXH3_state_t *state, const char *text) {
    const char *unhashed = text;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (!is_debug_node(line))
            continue;
        XXH3_128bits_update(state, unhashed, (size_t)(line - unhashed));
        unhashed = end;
    }
    XXH3_128bits_update(state, unhashed, strlen(unhashed) + 1);
}

const char *sp_build_stamp(sp_arena *arena) {
    struct stat self = {0};
    stat("/proc/self/exe", &self);
    return sp_format(arena, SP_VERSION " %jd %jd.%ld", (intmax_t)self.st_size,
                     (intmax_t)self.st_mtim.tv_sec, self.st_mtim.tv_nsec);
}

static const char *key_of(sp_arena *arena, const sp_options *options, const sp_pass_run *run) {
    const char *checker =
        sp_format(arena, "%s %s %d %d %s", sp_build_stamp(arena), sp_llvm_version(),
                  options->check.equivalent, (int)options->check.encoding, run->function);
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        abort();
    XXH3_128bits_reset(state);
    hash_side(state, checker);
    hash_side(state, run->before);
    hash_side(state, run->after);
    XXH128_hash_t key = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    return sp_format(arena, "%016" PRIx64 "%016" PRIx64, key.high64, key.low64);
}

// Where a tolerated difference fails the build, it is still to be looked for.
static bool is_proof(const sp_options *options, const json_t *entry) {
    const char *verdict = sp_json_member(entry, "verdict"), *proved = sp_verdict_name(SP_PROVED);
    return !strcmp(verdict, proved) || (!strcmp(verdict, sp_verdict_name(SP_UNKNOWN)) &&
                                        !strcmp(sp_json_member(entry, "otherwise"), proved) &&
                                        !sp_harms_have(options->fail_on, SP_HARM_TOLERATED));
}

static bool is_undecided(const json_t *entry) {
    const char *verdict = sp_json_member(entry, "verdict");
    return !strcmp(verdict, sp_verdict_name(SP_UNKNOWN)) ||
           !strcmp(verdict, sp_verdict_name(SP_BOUNDED));
}

static void copy_verdict(json_t *to, const json_t *from) {
    for (size_t i = 0; i < SP_COUNT_OF(kept_members); i++)
        if (json_object_get(from, kept_members[i]))
            json_object_set(to, kept_members[i], json_object_get(from, kept_members[i]));
}

// A folder for each first byte keeps the folders small.
static const char *folder_of(sp_arena *arena, const sp_options *options, const char *key) {
    return sp_format(arena, "%s/cache/%.2s", options->out, key);
}

bool sp_recall_verdict(const sp_options *options, const sp_pass_run *run, double limit,
                       json_t *record) {
    if (!options->out)
        return false;
    sp_arena arena = {0};
    const char *key = key_of(&arena, options, run);
    sp_error error;
    json_t *entry = sp_disk_read_json(
        sp_format(&arena, "%s/%s", folder_of(&arena, options, key), key), CACHE_FORMAT, &error);
    bool known =
        is_proof(options, entry) || (limit > 0 && is_undecided(entry) &&
                                     json_number_value(json_object_get(entry, "limit")) >= limit);
    if (known) {
        copy_verdict(record, entry);
        json_object_set_new(record, "cached", json_true());
        sp_position place = {0};
        if (!json_object_get(record, "line"))
            place.file = sp_printed_position(&arena, run->before, run->function, &place.line);
        sp_record_set_position(record, place);
    }
    json_decref(entry);
    sp_arena_free(&arena);
    return known;
}

// It is not flushed to the disk, which would take longer than most proofs.
void sp_remember_verdict(const sp_options *options, const sp_pass_run *run, double limit,
                         const json_t *record) {
    if (!options->out || !(is_proof(options, record) || (limit > 0 && is_undecided(record))))
        return;
    sp_arena arena = {0};
    const char *key = key_of(&arena, options, run);
    sp_error error;
    json_t *entry = json_pack("{si sf}", "format", CACHE_FORMAT, "limit", limit);
    copy_verdict(entry, record);
    const char *folder = folder_of(&arena, options, key);
    const char *aside = sp_format(&arena, "%s/.%d.tmp", folder, (int)getpid());
    sigset_t usual = sp_hold_interrupts();
    if (sp_disk_make_folder(folder, &error) &&
        (json_dump_file(entry, aside, JSON_COMPACT) ||
         rename(aside, sp_format(&arena, "%s/%s", folder, key))))
        unlink(aside);
    sp_release_interrupts(&usual);
    json_decref(entry);
    sp_arena_free(&arena);
}
