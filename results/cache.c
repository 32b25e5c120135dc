#include "results/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "bridge/system/disk.h"
#include "core/base/version.h"

enum { CACHE_FORMAT = 2 };

static const char *const kept_members[] = {"verdict", "changed", "reason", "otherwise", "assumes"};

const char *sp_build_stamp(sp_arena *arena) {
    struct stat self = {0};
    stat("/proc/self/exe", &self);
    return sp_format(arena, SP_VERSION " %jd %jd.%ld", (intmax_t)self.st_size,
                     (intmax_t)self.st_mtim.tv_sec, self.st_mtim.tv_nsec);
}

sp_cache_entry sp_cache_entry_for(sp_arena *arena, const char *folder, const char *function,
                                  const char *pass, const char *text,
                                  const sp_check_options *check) {
    const char *rest = sp_format(arena, "%s %d %d %s\n%s", sp_build_stamp(arena), check->equivalent,
                                 (int)check->encoding, pass ? pass : "", function);
    XXH128_hash_t halves[] = {XXH3_128bits(text, strlen(text)), XXH3_128bits(rest, strlen(rest))};
    XXH128_hash_t hash = XXH3_128bits(halves, sizeof halves);
    const char *key = sp_format(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    // A folder for each first byte keeps the folders small.
    folder = sp_format(arena, "%s/cache/%.2s", folder, key);
    return (sp_cache_entry){folder, .path = sp_format(arena, "%s/%s", folder, key)};
}

static bool is_proof(const sp_cache_entry *entry, const json_t *verdict) {
    return sp_record_verdict(verdict) != SP_REFUTED && sp_record_is_proof(verdict, entry->fail_on);
}

static bool is_undecided(const sp_cache_entry *entry, const json_t *verdict) {
    return entry->limit > 0 && json_object_get(verdict, "verdict") &&
           sp_record_verdict(verdict) < SP_REFUTED;
}

static void copy_verdict(json_t *to, const json_t *from) {
    for (size_t i = 0; i < SP_COUNT_OF(kept_members); i++)
        if (json_object_get(from, kept_members[i]))
            json_object_set(to, kept_members[i], json_object_get(from, kept_members[i]));
}

bool sp_recall_verdict(const sp_cache_entry *entry, json_t *record) {
    json_t *kept = sp_disk_read_json(entry->path, CACHE_FORMAT, &(sp_error){0});
    bool known = is_proof(entry, kept) ||
                 (is_undecided(entry, kept) &&
                  json_number_value(json_object_get(kept, "limit")) >= entry->limit);
    if (known) {
        copy_verdict(record, kept);
        json_object_set_new(record, "cached", json_true());
    }
    json_decref(kept);
    return known;
}

// It is not flushed to the disk, which would take longer than most proofs.
void sp_remember_verdict(const sp_cache_entry *entry, const json_t *record) {
    if (!is_proof(entry, record) && !is_undecided(entry, record))
        return;
    sp_arena arena = {0};
    json_t *kept = json_pack("{si sf}", "format", CACHE_FORMAT, "limit", entry->limit);
    copy_verdict(kept, record);
    const char *aside = sp_format(&arena, "%s/.%d.tmp", entry->folder, (int)getpid());
    sigset_t usual = sp_hold_interrupts();
    if (sp_disk_make_folder(entry->folder, &(sp_error){0}) &&
        (json_dump_file(kept, aside, JSON_COMPACT) || rename(aside, entry->path)))
        unlink(aside);
    sp_release_interrupts(&usual);
    json_decref(kept);
    sp_arena_free(&arena);
}
