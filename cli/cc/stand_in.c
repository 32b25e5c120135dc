// Only a harmful refutation, a name that matches nothing or the compiler's own failure may fail a
// build. Whatever else is not proved gets one line.
#include "cli/cc/stand_in.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cc/caller.h"
#include "cli/cc/outputs.h"
#include "cli/common/output.h"

// Returns whether something fails the build.
static bool check_runs(const sp_driver *driver, sp_stand_in *it) {
    const sp_clang_arguments *arguments = &it->arguments;
    if (driver->before_checks)
        driver->before_checks(it);
    it->seen.program = it->program;
    // A link has no sources, and goes by its output.
    it->seen.files = arguments->sources.count ? arguments->sources : arguments->outputs;
    it->seen.outputs = arguments->outputs;
    return sp_check_compilation(it->options, &it->seen);
}

// A probe must come out as with the compiler alone, or the project would be configured otherwise
// and nobody told. What is found in it is still kept, for `report`.
static void check_probe(const sp_driver *driver, sp_stand_in *it) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0)
        return;
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
    if (sp_has_changes(&it->seen))
        check_runs(driver, it);
}

static sp_exit conclude(const sp_driver *driver, sp_stand_in *it) {
    // As in `cc -E | head`, a broken pipe is no news.
    if (WIFSIGNALED(it->status) && WTERMSIG(it->status) != SIGPIPE)
        return sp_refuse("%s died of signal %d (%s)", it->program, WTERMSIG(it->status),
                         strsignal(WTERMSIG(it->status)));
    if (it->status)
        return SP_EXIT_USAGE;
    if (it->is_probe) {
        check_probe(driver, it);
        return SP_EXIT_OK;
    }
    sp_error error;
    it->seen.asked = sp_asked_by(&it->arena, it->options);
    if (!driver->find_gaps(it, &error))
        return sp_complain(&error);
    return check_runs(driver, it) ? SP_EXIT_FOUND : SP_EXIT_OK;
}

static sp_exit compile_and_check(const sp_driver *driver, sp_stand_in *it) {
    sp_outputs outputs;
    sp_error error;
    if (!driver->prepare(it, &error) ||
        !sp_outputs_guard(&it->arena, it->arguments.outputs, &outputs, &error))
        return sp_complain(&error);
    bool ran = driver->compile(it, &error);
    sp_outputs_outdate(&outputs);
    sp_exit status = ran ? conclude(driver, it) : sp_complain(&error);
    sp_outputs_release(&outputs, status == SP_EXIT_OK);
    return status;
}

sp_exit sp_stand_in_for(const sp_driver *driver, const sp_options *options, void *own) {
    if (options->target.text || sp_option_text(options, "opt"))
        return sp_refuse("%s checks the compiler's own pipeline: choose with --clang or --gcc, and "
                         "--passes",
                         options->command->name);
    sp_outlive_readers();
    sp_stand_in it = {.options = options, .own = own};
    it.arguments = sp_clang_read_arguments(
        &it.arena, (sp_words){options->operands.at, options->operands.count, 0});
    it.is_probe = sp_is_probe(&it.arena, &it.arguments);
    sp_exit status = compile_and_check(driver, &it);
    sp_arena_free(&it.arena);
    return status;
}
