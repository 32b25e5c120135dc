// Cargo does not compile a crate that is up to date, so one that a plain `cargo build` has left
// would pass unchecked. It therefore gets a build folder of ours, in which every crate has been
// checked. The programs and libraries that it makes still go to the usual `target`.
#include "bridge/rust/cargo.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bridge/system/child.h"
#include "bridge/system/disk.h"
#include "bridge/system/foreground.h"
#include "bridge/system/shell.h"
#include "core/base/format.h"

enum { FIRST_WITH_BUILD_DIR = 91, VERSION_SECONDS = 60 };

static bool is_new_enough(sp_words arguments, sp_error *error) {
    bool names_toolchain = arguments.count && *arguments.at[0] == '+';
    const char *argv[] = {"cargo", names_toolchain ? arguments.at[0] : "-V",
                          names_toolchain ? "-V" : NULL, NULL};
    sp_child_result said = sp_child_run(&(sp_child){argv, .timeout = VERSION_SECONDS});
    const char *version = strstr(said.output, "cargo 1.");
    bool fits = version && strtol(version + strlen("cargo 1."), NULL, 10) >= FIRST_WITH_BUILD_DIR;
    if (!fits)
        sp_fail(error, NULL, 0, "storeproof needs cargo 1.%d or later on PATH: %.*s",
                FIRST_WITH_BUILD_DIR, (int)strcspn(version ? version : said.errors, "\n"),
                version ? version : said.errors);
    free(said.output);
    return fits;
}

// RUSTC_WRAPPER takes no arguments, and cargo's status does not tell why a compiler has failed.
static const char *wrapper_text(sp_arena *arena, const sp_cargo *cargo) {
    const char *text = "#!/bin/sh\n", *theirs = getenv("RUSTC_WRAPPER");
    text = theirs && *theirs ? sp_format(arena, "%src=%s\n", text, sp_shell_word(arena, theirs))
                             : sp_format(arena, "%src=$1\nshift\n", text);
    for (uint32_t i = 0; i < cargo->checker.count; i++)
        text = sp_format(arena, "%s%s ", text, sp_shell_word(arena, cargo->checker.at[i]));
    return sp_format(arena,
                     "%s--rustc \"$rc\" rustc \"$@\"\nstatus=$?\n"
                     "[ $status != 1 ] || : >\"$0.refuted\"\nexit $status\n",
                     text);
}

static bool run_through(sp_arena *arena, const sp_cargo *cargo, const char *wrapper, int *status,
                        sp_error *error) {
    if (!sp_disk_write(wrapper, wrapper_text(arena, cargo), error))
        return false;
    if (chmod(wrapper, S_IRWXU))
        return sp_fail(error, wrapper, 0, "cannot make it a program: %s", strerror(errno));
    sp_words argv = {0};
    SP_PUSH(arena, argv, "env");
    SP_PUSH(arena, argv, sp_format(arena, "RUSTC_WRAPPER=%s", wrapper));
    SP_PUSH(arena, argv,
            sp_format(arena, "CARGO_BUILD_BUILD_DIR=%s/cargo-%016" PRIx64 "/{workspace-path-hash}",
                      cargo->cache, sp_hash_bytes(cargo->settings, strlen(cargo->settings))));
    SP_PUSH(arena, argv, "cargo");
    for (uint32_t i = 0; i < cargo->arguments.count; i++)
        SP_PUSH(arena, argv, cargo->arguments.at[i]);
    SP_PUSH(arena, argv, NULL);
    return sp_foreground_run(&(sp_foreground){argv.at, (const char *const *)environ, {0}}, status,
                             error);
}

bool sp_cargo_run(const sp_cargo *cargo, sp_cargo_end *end, sp_error *error) {
    sp_arena arena = {0};
    const char *wrapper = sp_format(&arena, "%s/rustc-%d", cargo->cache, (int)getpid());
    const char *refuted = sp_format(&arena, "%s.refuted", wrapper);
    int status = 0;
    unlink(refuted);
    bool ran = is_new_enough(cargo->arguments, error) && sp_disk_make_folder(cargo->cache, error) &&
               run_through(&arena, cargo, wrapper, &status, error);
    *end = !unlink(refuted) ? SP_CARGO_REFUTED : status ? SP_CARGO_FAILED : SP_CARGO_SUCCEEDED;
    unlink(wrapper);
    sp_arena_free(&arena);
    return ran;
}
