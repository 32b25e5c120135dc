// The plugin includes GCC's headers, which are under the GPL. So only its source is shipped, and it
// is built on the user's machine, once for each compiler.
#include "bridge/gcc/target/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bridge/system/child.h"
#include "bridge/system/disk.h"
#include "bridge/system/tool_cache.h"
#include "core/base/embed.h"
#include "core/base/map.h"

enum { OLDEST = 12, QUERY_SECONDS = 60, BUILD_SECONDS = 600, NOT_FOUND = 127 };

SP_EMBED(sp_gcc_plugin_text, "bridge/gcc/plugin/plugin.cpp");
SP_EMBED(sp_gcc_snapshot_text, "bridge/gcc/plugin/snapshot.h");
SP_EMBED(sp_gcc_values_text, "bridge/gcc/plugin/values.h");
SP_EMBED(sp_gcc_declarations_text, "bridge/gcc/plugin/declarations.h");
SP_EMBED(sp_gcc_references_text, "bridge/gcc/plugin/references.h");
SP_EMBED(sp_gcc_calls_text, "bridge/gcc/plugin/calls.h");
SP_EMBED(sp_gcc_statements_text, "bridge/gcc/plugin/statements.h");

static const struct {
    const char *name, *text;
} sources[] = {
    {"plugin.cpp", sp_gcc_plugin_text},       {"snapshot.h", sp_gcc_snapshot_text},
    {"values.h", sp_gcc_values_text},         {"declarations.h", sp_gcc_declarations_text},
    {"references.h", sp_gcc_references_text}, {"calls.h", sp_gcc_calls_text},
    {"statements.h", sp_gcc_statements_text}};

static bool has_not_started(const sp_child_result *ran) {
    return ran->end == SP_CHILD_NOT_STARTED ||
           (ran->end == SP_CHILD_EXITED && ran->code == NOT_FOUND);
}

// NULL where it fails, with errno set if it cannot be started.
static char *ask(sp_arena *arena, const char *program, const char *option) {
    sp_child_result ran = sp_child_run(
        &(sp_child){(const char *[]){program, option, NULL}, .timeout = QUERY_SECONDS});
    char *answer = ran.end == SP_CHILD_EXITED && !ran.code ? sp_strdup(arena, ran.output) : NULL;
    free(ran.output);
    errno = has_not_started(&ran) ? ENOEXEC : 0;
    return answer;
}

// Every GNU program has that banner, and Clang too gives a version.
bool sp_is_gcc(const char *program) {
    sp_arena arena = {0};
    const char *banner =
        strstr(basename(program), "clang") ? NULL : ask(&arena, program, "--version");
    const char *version = banner && strstr(banner, "Free Software Foundation")
                              ? ask(&arena, program, "-dumpversion")
                              : NULL;
    bool is_gcc = version && strtol(version, NULL, 10) > 0;
    sp_arena_free(&arena);
    return is_gcc;
}

static bool lacks_headers(sp_arena *arena, const char *program, sp_error *error) {
    const char *version = sp_is_gcc(program) ? ask(arena, program, "-dumpversion") : NULL;
    if (!version)
        return sp_fail(error, NULL, 0, "`%s` is no GCC. Name one with --gcc or STOREPROOF_GCC",
                       program);
    return sp_fail(error, NULL, 0,
                   "`%s` lacks the headers for plugins. Install Debian's gcc-%ld-plugin-dev or "
                   "Fedora's gcc-plugin-devel; conda-forge's gcc_impl_linux-64 comes with them",
                   program, strtol(version, NULL, 10));
}

static bool build(sp_arena *arena, const sp_gcc *gcc, const char *folder, const char *headers,
                  sp_error *error) {
    const char *inner = sp_format(arena, "%s/bridge/gcc/plugin", folder);
    if (!sp_disk_make_folder(inner, error))
        return false;
    for (size_t i = 0; i < SP_COUNT_OF(sources); i++)
        if (!sp_disk_write(sp_format(arena, "%s/%s", inner, sources[i].name), sources[i].text,
                           error))
            return false;
    const char *aside = sp_format(arena, "%s.new", gcc->plugin);
    const char *argv[] = {"g++",
                          "-O1",
                          "-shared",
                          "-fPIC",
                          "-fno-rtti",
                          "-fvisibility-inlines-hidden",
                          "-iquote",
                          folder,
                          "-isystem",
                          headers,
                          "-o",
                          aside,
                          sp_format(arena, "%s/%s", inner, sources[0].name),
                          NULL};
    sp_child_result ran = sp_child_run(&(sp_child){argv, .timeout = BUILD_SECONDS});
    free(ran.output);
    if (has_not_started(&ran))
        return sp_fail(error, NULL, 0,
                       "cannot run g++, which builds the plugin for GCC. Install it");
    if (ran.end != SP_CHILD_EXITED || ran.code)
        return sp_fail(error, NULL, 0,
                       "cannot build the plugin for GCC %s. It needs GMP's headers (Debian's "
                       "libgmp-dev), and is known to fit GCC 12 to 16:\n%.700s",
                       gcc->version, ran.errors);
    return sp_disk_publish(aside, gcc->plugin, error);
}

static bool build_once(sp_arena *arena, sp_gcc *gcc, const char *headers, uint64_t key,
                       FILE *progress, sp_error *error) {
    for (size_t i = 0; i < SP_COUNT_OF(sources); i++)
        key = sp_hash_mix(key, sp_hash_bytes(sources[i].text, strlen(sources[i].text)));
    const char *folder = sp_tool_folder(arena, "gcc", key, error);
    gcc->plugin = folder ? sp_format(arena, "%s/storeproof.so", folder) : NULL;
    if (!folder || sp_disk_exists(gcc->plugin))
        return folder;
    int lock = sp_tool_lock(folder, "the plugin for GCC", progress, error);
    if (lock < 0)
        return false;
    bool built = sp_disk_exists(gcc->plugin);
    if (!built && progress)
        fprintf(progress,
                "storeproof: building the plugin for GCC %s, once; this takes a few seconds\n",
                gcc->version);
    built = built || build(arena, gcc, folder, headers, error);
    close(lock);
    return built;
}

bool sp_gcc_find_plugin(sp_arena *arena, sp_gcc *gcc, FILE *progress, sp_error *error) {
    static const char lead[] = "basever[] = \"";
    char *folder = ask(arena, gcc->program, "-print-file-name=plugin");
    if (!folder && errno)
        return sp_fail(error, NULL, 0,
                       "cannot run `%s`. Install it, or name another with --gcc or STOREPROOF_GCC",
                       gcc->program);
    const char *headers = folder ? sp_format(arena, "%s/include", strsep(&folder, "\n")) : "";
    char *about = *headers == '/'
                      ? sp_disk_read(sp_format(arena, "%s/plugin-version.h", headers), error)
                      : NULL;
    const char *version = about ? strstr(about, lead) : NULL;
    if (version)
        gcc->version =
            sp_strndup(arena, version + strlen(lead), strcspn(version + strlen(lead), "\""));
    uint64_t key = about ? sp_hash_bytes(about, strlen(about)) : 0;
    free(about);
    // Clang would find the headers of the system's GCC.
    if (!version || !sp_is_gcc(gcc->program))
        return lacks_headers(arena, gcc->program, error);
    if (strtol(gcc->version, NULL, 10) < OLDEST)
        return sp_fail(error, NULL, 0, "GCC %s is too old: use GCC %d or later", gcc->version,
                       OLDEST);
    return build_once(arena, gcc, headers,
                      sp_hash_mix(key, sp_hash_bytes(headers, strlen(headers))), progress, error);
}

FILE *sp_gcc_open_log(sp_error *error) {
    FILE *log = tmpfile();
    if (!log || fcntl(fileno(log), F_SETFD, FD_CLOEXEC))
        sp_fail(error, NULL, 0, "cannot make a temporary file: %s", strerror(errno));
    return log;
}

void sp_gcc_add_plugin(sp_arena *arena, const sp_gcc *gcc, FILE *log, const char *const *switches,
                       sp_words *argv) {
#define OWN "-fplugin-arg-storeproof-"
    SP_PUSH(arena, *argv, sp_format(arena, "-fplugin=%s", gcc->plugin));
    SP_PUSH(arena, *argv, sp_format(arena, OWN "log=/proc/%d/fd/%d", (int)getpid(), fileno(log)));
    SP_PUSH(arena, *argv, sp_format(arena, OWN "passes=%s", gcc->passes.names));
    if (gcc->passes.only_memory)
        SP_PUSH(arena, *argv, OWN "memory");
    for (; switches && *switches; switches++)
        SP_PUSH(arena, *argv, sp_format(arena, OWN "%s", *switches));
}
