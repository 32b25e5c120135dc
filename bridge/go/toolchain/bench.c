// Each process compiles in a folder of its own, and all share one list of imports.
#include "bridge/go/toolchain/bench.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/go/passes.h"
#include "bridge/source/running.h"

enum { LIST_SECONDS = 1800, TOOL_SECONDS = 120, RUN_SECONDS = 10 };

typedef struct command {
    const char *folder; // to run in; may be NULL
    const char *const *argv;
    const char *setting, *value; // for its environment; may be NULL
    bool joins_errors;
} command;

typedef struct outcome {
    bool succeeded;
    sp_child_result child;
    char *output;
} outcome;

static int exec_command(void *context) {
    const command *c = context;
    if (c->setting)
        setenv(c->setting, c->value, 1);
    if (c->joins_errors)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    if (!c->folder || !chdir(c->folder))
        execvp(c->argv[0], (char *const *)c->argv);
    perror(c->argv[0]);
    return 127;
}

static outcome run(sp_arena *arena, command c, double seconds) {
    sp_child_result child =
        sp_child_run(&(sp_child){.body = exec_command, .context = &c, .timeout = seconds});
    char *output = sp_strdup(arena, child.output);
    free(child.output);
    child.output = NULL;
    return (outcome){child.end == SP_CHILD_EXITED && !child.code, child, output};
}

static _Noreturn void sweep_when_closed(const char *folder, int line) {
    enum { TRIES = 20, PAUSE_MICROSECONDS = 50000 };
    setpgid(0, 0); // the terminal's Ctrl-C is not for this process
    dup2(line, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    // A compiler that is being killed may still add a file.
    for (int i = 0; i < TRIES && (sp_disk_remove(folder), sp_disk_exists(folder)); i++)
        usleep(PAUSE_MICROSECONDS);
    _exit(EXIT_SUCCESS);
}

// Without a sweeper, only a bench that is closed is removed.
static void start_sweeper(sp_go_bench *bench) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return;
    bench->sweeper = fork();
    if (!bench->sweeper)
        sweep_when_closed(bench->folder, ends[0]);
    close(ends[0]);
    bench->line = ends[1];
    if (bench->sweeper < 0)
        close(bench->line);
}

bool sp_go_bench_open(sp_go_bench *bench, const sp_go_setup *setup, sp_error *error) {
    *bench = (sp_go_bench){0};
    if (!sp_go_open(&bench->go, setup, error))
        return false;
    bench->folder = sp_disk_temporary(&bench->go.arena, "storeproof-go", error);
    if (!bench->folder)
        return false;
    start_sweeper(bench);
    return true;
}

void sp_go_bench_close(sp_go_bench *bench) {
    if (bench->folder)
        sp_disk_remove(bench->folder);
    if (bench->sweeper > 0) {
        kill(bench->sweeper, SIGKILL);
        waitpid(bench->sweeper, NULL, 0);
        close(bench->line);
    }
    sp_go_close(&bench->go);
}

// This process's own folder, with the source in it. NULL on an error.
static const char *lay_out(sp_arena *arena, const sp_go_bench *bench, const char *source,
                           sp_error *error) {
    const char *folder = sp_format(arena, "%s/%d", bench->folder, (int)getpid());
    const char *path = sp_format(arena, "%s/" SP_GO_FILE, folder);
    return sp_disk_make_folder(folder, error) && sp_disk_write(path, source, error) ? folder : NULL;
}

bool sp_go_bench_provide(sp_go_bench *bench, const char *const *packages, sp_error *error) {
    static const char *const lead[] = {
        "list",
        "-export",
        "-deps",
        "-f",
        "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}",
        "--",
        "runtime"};
    sp_arena *arena = &bench->go.arena;
    sp_names argv = {0};
    SP_PUSH(arena, argv, bench->go.program);
    for (size_t i = 0; i < SP_COUNT_OF(lead); i++)
        SP_PUSH(arena, argv, lead[i]);
    for (; *packages; packages++)
        SP_PUSH(arena, bench->imports, *packages);
    for (uint32_t i = 0; i < bench->imports.count; i++)
        SP_PUSH(arena, argv, bench->imports.at[i]);
    SP_PUSH(arena, argv, NULL);
    outcome listed = run(arena, (command){NULL, argv.at, "CGO_ENABLED", "0", false}, LIST_SECONDS);
    if (!listed.succeeded)
        return sp_fail(error, NULL, 0, "cannot build the imports: %.900s", listed.child.errors);
    return sp_disk_write(sp_format(arena, "%s/importcfg", bench->folder), listed.output, error);
}

bool sp_go_bench_provide_for(sp_go_bench *bench, const char *source, sp_error *error) {
    sp_arena *arena = &bench->go.arena;
    const char *folder = lay_out(arena, bench, source, error);
    if (!folder)
        return false;
    const char *const argv[] = {bench->go.program,           "list",     "-e", "-f",
                                "{{join .Imports \"\\n\"}}", SP_GO_FILE, NULL};
    // Where this fails, the compiler will say why.
    outcome listed = run(arena, (command){.folder = folder, .argv = argv}, TOOL_SECONDS);
    sp_names packages = {0};
    for (char *path; (path = strsep(&listed.output, "\n"));)
        if (*path)
            SP_PUSH(arena, packages, path);
    SP_PUSH(arena, packages, NULL);
    return sp_go_bench_provide(bench, packages.at, error);
}

static outcome compile(sp_arena *arena, const sp_go_bench *bench, const char *folder, bool plain) {
    const char *const argv[] = {bench->go.compiler,
                                "-p=main",
                                "-buildid=main",
                                "-dwarf=false",
                                "-importcfg=../importcfg",
                                "-pack",
                                "-o=main.a",
                                plain ? "-N" : "-N=0",
                                plain ? "-l" : "-l=0",
                                SP_GO_FILE,
                                NULL};
    // `go env -w` may have set the machine, which the compiler by itself would not know.
    setenv("GOOS", bench->go.os, 1);
    setenv("GOARCH", bench->go.arch, 1);
    setenv(SP_GO_PASSES_VARIABLE, plain ? "o:" : bench->go.watched, 1);
    return run(arena, (command){folder, argv, "STOREPROOF_PAIRS", ".", true}, TOOL_SECONDS);
}

static sp_target_status status_of(const outcome *ran) {
    if (ran->succeeded)
        return SP_TARGET_RAN;
    if (ran->child.end == SP_CHILD_TIMED_OUT)
        return SP_TARGET_HUNG;
    return ran->child.end == SP_CHILD_SIGNALLED || strstr(ran->output, "internal compiler error") ||
                   strstr(ran->output, "\ngoroutine ")
               ? SP_TARGET_CRASHED
               : SP_TARGET_REJECTED;
}

sp_go_compilation sp_go_compile(sp_arena *arena, sp_go_bench *bench, const char *source) {
    sp_error error;
    const char *folder = lay_out(arena, bench, source, &error);
    if (folder) {
        outcome ran = compile(arena, bench, folder, false);
        // The pairs are read later, when another compilation may have come between.
        sp_go_compilation made = {
            status_of(&ran), ran.output,
            .file = sp_format(arena, "%s/%u.pairs", folder, bench->compilations++)};
        rename(sp_format(arena, "%s/main.pairs", folder), made.file);
        if (!ran.succeeded || sp_go_index_file(arena, made.file, &made.pairs, &error))
            return made;
    }
    return (sp_go_compilation){SP_TARGET_REJECTED,
                               .errors = sp_format(arena, "%s: %s", error.file, error.cause)};
}

typedef struct trial {
    sp_arena *arena;
    const sp_go_bench *bench;
    const char *folder; // NULL if it could not be made
} trial;

static bool build(const void *context, bool plain) {
    const trial *t = context;
    const char *const argv[] = {t->bench->go.program,
                                "tool",
                                "link",
                                "-importcfg=../importcfg",
                                "-s",
                                "-w",
                                "-o=main",
                                "main.a",
                                NULL};
    return t->folder && compile(t->arena, t->bench, t->folder, plain).succeeded &&
           run(t->arena, (command){.folder = t->folder, .argv = argv}, TOOL_SECONDS).succeeded;
}

// Without the addresses in a crash.
static const char *behaviour(const void *context) {
    const trial *t = context;
    const char *const argv[] = {"./main", NULL};
    outcome ran =
        run(t->arena, (command){t->folder, argv, "GOTRACEBACK", "none", true}, RUN_SECONDS);
    static const char *const marks[] = {"[signal ", "unexpected fault address", "\ngoroutine "};
    bool fatal = !ran.succeeded && strstr(ran.output, "fatal error: fault");
    for (size_t i = 0; !ran.succeeded && i < SP_COUNT_OF(marks); i++) {
        char *mark = strstr(ran.output, marks[i]);
        if (mark)
            *mark = '\0';
    }
    return sp_behaviour(t->arena,
                        sp_format(t->arena, "%s%s", ran.output, fatal ? "fatal error: fault " : ""),
                        &ran.child);
}

sp_shown_run sp_go_run_both(sp_arena *arena, const sp_go_bench *bench, const char *source) {
    const sp_go_toolchain *go = &bench->go;
    if (strcmp(go->arch, go->host_arch) != 0 || strcmp(go->os, go->host_os) != 0)
        return (sp_shown_run){.obstacle = "it is compiled for another machine"};
    sp_error error;
    trial t = {arena, bench, lay_out(arena, bench, source, &error)};
    return sp_compare_builds(&(sp_two_builds){build, behaviour, &t, "-gcflags='-N -l'"});
}
