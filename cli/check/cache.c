#include "cli/check/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "cli/common/output.h"
#include "fuzz/campaign/disk.h"
#include "fuzz/target/version.h"

enum { CACHE_FORMAT = 2 };

static const char *const kept_members[] = {"verdict", "changed", "reason"};

const char *sp_verdict_key(sp_arena *arena, const sp_options *options, const sp_program *before,
                           const sp_program *after, const char *function) {
    uint64_t sides[2][2];
    sp_llvm_fingerprint(before->llvm, function, sides[0]);
    sp_llvm_fingerprint(after->llvm, function, sides[1]);
    struct stat self = {0};
    stat("/proc/self/exe", &self);
    const char *checker = sp_format(arena, SP_VERSION " %jd %jd.%ld %d %d", (intmax_t)self.st_size,
                                    (intmax_t)self.st_mtim.tv_sec, self.st_mtim.tv_nsec,
                                    options->check.equivalent, (int)options->check.encoding);
    XXH128_hash_t key =
        XXH3_128bits_withSeed(sides, sizeof sides, XXH3_64bits(checker, strlen(checker)));
    return sp_format(arena, "%016" PRIx64 "%016" PRIx64, key.high64, key.low64);
}

static bool is_proof(const json_t *entry) {
    return !strcmp(sp_json_member(entry, "verdict"), sp_verdict_name(SP_PROVED));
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

bool sp_recall_verdict(const sp_options *options, const char *key, json_t *record) {
    sp_arena arena = {0};
    sp_error error;
    json_t *entry = sp_disk_read_json(
        sp_format(&arena, "%s/%s", folder_of(&arena, options, key), key), CACHE_FORMAT, &error);
    bool known = is_proof(entry);
    if (known) {
        copy_verdict(record, entry);
        json_object_set_new(record, "cached", json_true());
    }
    json_decref(entry);
    sp_arena_free(&arena);
    return known;
}

// It is not flushed to the disk, which would take longer than most proofs.
void sp_remember_verdict(const sp_options *options, const char *key, const json_t *record) {
    if (!is_proof(record))
        return;
    sp_arena arena = {0};
    sp_error error;
    json_t *entry = json_pack("{si}", "format", CACHE_FORMAT);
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
