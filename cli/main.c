// The `storeproof` command: finds the subcommand, and answers --help and --version.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "bridge/llvm/target/newer.h"
#include "cli/common/output.h"
#include "core/base/version.h"
#include "verify/smt/solver.h"

static void print_option(const sp_option *option) {
    char spelling[64], letter[] = {'-', option->letter, ',', ' ', 0};
    snprintf(spelling, sizeof spelling, "%s--%s %s", option->letter ? letter : "", option->name,
             option->value ? option->value : "");
    enum { COLUMN = 23 };
    if (strlen(spelling) > COLUMN)
        printf("  %s\n", spelling);
    printf("  %-*s %s\n", COLUMN, strlen(spelling) > COLUMN ? "" : spelling, option->help);
}

static void print_overview(void) {
    puts("storeproof finds, shrinks and rules out wrong memory optimizations.\n\n"
         "Usage: storeproof [OPTION...] COMMAND [ARGUMENT...]\n\nCommands:");
    for (const sp_command *const *command = sp_commands; *command; command++)
        printf("  %-11s %s\n", (*command)->name, (*command)->summary);
    puts("\nCommon options, before or after the command:");
    for (const sp_option *option = sp_common_options; option->name; option++)
        print_option(option);
    puts("\nExit status: 0 all proved, or nothing found; 1 a refutation or a finding fails;\n"
         "2 bad usage or input; 3 nothing fails, but something is not proved.\n\n"
         "`storeproof COMMAND --help` tells more.");
}

static void print_help(const sp_command *command) {
    for (const char *form = command->usage; form;) {
        const char *end = strchrnul(form, '\n');
        printf("%s storeproof %s%s%.*s\n", form == command->usage ? "Usage:" : "      ",
               command->name, end > form ? " " : "", (int)(end - form), form);
        form = *end && end[1] ? end + 1 : NULL;
    }
    if (command->details)
        printf("\n%s", command->details);
    else
        printf("\n%s\n", command->summary);
    puts("\nOptions:");
    for (uint32_t i = 0; sp_command_option(command, i); i++)
        print_option(sp_command_option(command, i));
}

static void print_version(void) {
    const char *llvm = sp_llvm_version();
    printf("storeproof " SP_VERSION " (Z3 %s, %s%s)\n", sp_solver_version(),
           llvm ? "LLVM " : "no LLVM", llvm ? llvm : "");
}

// Without --opt, the target is the library itself, which a baseline must not replace.
static bool choose_llvm(const sp_options *options, sp_error *error) {
    const char *opt = options->target.opt, *library = sp_option_text(options, "llvm");
    const char *tools[] = {opt, opt ? sp_option_text(options, "baseline") : NULL};
    if (library)
        return sp_llvm_choose(library, error);
    if (!sp_llvm_follow(tools, SP_COUNT_OF(tools), error))
        sp_warn("%s", error->cause);
    return true;
}

static sp_exit run(const sp_options *options) {
    sp_error error;
    if (!choose_llvm(options, &error))
        return sp_complain(&error);
    if (sp_option_text(options, "version"))
        print_version();
    else if (!sp_option_text(options, "help"))
        return options->command->run(options);
    else if (options->command)
        print_help(options->command);
    else
        print_overview();
    return SP_EXIT_OK;
}

// A file that took the number of a closed stream would get what is printed. Each is opened the
// wrong way round, so that using it still fails.
static void hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv) {
    hold_closed_streams();
    // The compilers of a parallel build share it, and must not mix their lines.
    setlinebuf(stderr);
    // If it stayed ignored, as a caller may leave it, children would vanish without a status.
    signal(SIGCHLD, SIG_DFL);
    sp_options options;
    sp_error error;
    sp_exit status = SP_EXIT_USAGE;
    if (sp_parse_options(argc, argv, sp_commands, &options, &error)) {
        status = run(&options);
    } else {
        sp_complain(&error);
        fprintf(stderr, "See `storeproof %s%s--help`.\n",
                options.command ? options.command->name : "", options.command ? " " : "");
    }
    sp_arena_free(&options.arena);
    if ((fflush(stdout) || ferror(stdout)) && !sp_has_lost_reader())
        status = sp_refuse("cannot write the output: %s", strerror(errno));
    return (int)status;
}
