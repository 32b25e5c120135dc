// `storeproof completion`: prints a completion script, made from the commands' own tables. What an
// option or an operand takes is told by its word in `--help`: DIR, FILE, or choices such as `a|b`.
#include <ctype.h>
#include <string.h>

#include "bridge/system/shell.h"
#include "cli/common/output.h"
#include "core/base/embed.h"
#include "core/base/format.h"

SP_EMBED(sp_bash_completion, "cli/help/completion.bash");
SP_EMBED(sp_zsh_completion, "cli/help/completion.zsh");

static const char targets[] = "core core: llvm: llc: go clang clang: gcc gcc: cmd: cmd-ll:";
static const char llvm_passes[] =
    "memory dse memcpyopt gvn sroa licm early-cse mldst-motion instcombine "
    "simplifycfg jump-threading loop-idiom loop-vectorize slp-vectorizer";

// The first word of its usage, without brackets; "" where it takes no operands.
static const char *operand_of(sp_arena *arena, const sp_command *command) {
    const char *word = command->usage + strspn(command->usage, "[");
    return command->max_operands ? sp_strndup(arena, word, strcspn(word, " .]\n")) : "";
}

// What follows a command that passes its words on is another program's.
static const sp_option *option_after(const sp_command *command, uint32_t index) {
    return command && command->passes_on ? NULL : sp_command_option(command, index);
}

// Ahead of the command: the common options, and those of the commands that pass their words on.
static const sp_option *option_ahead(uint32_t index) {
    const sp_option *option, *listed = NULL;
    for (option = sp_common_options; option->name; option++)
        if (!index--)
            return option;
    for (const sp_command *const *command = sp_commands; *command; command++) {
        if (!(*command)->passes_on || !(*command)->options || (*command)->options == listed)
            continue;
        for (option = listed = (*command)->options; option->name; option++)
            if (!index--)
                return option;
    }
    return NULL;
}

static const sp_option *option_of(const sp_command *command, uint32_t index) {
    return command ? option_after(command, index) : option_ahead(index);
}

static void put_bash_rows(sp_arena *arena, const sp_command *command) {
    const char *name = command ? command->name : "storeproof", *all = "";
    const sp_option *option;
    for (uint32_t i = 0; (option = option_of(command, i)); i++) {
        all = sp_format(arena, "%s --%s", all, option->name);
        if (option->value)
            printf("_storeproof_values['%s --%s']='%s'\n", name, option->name, option->value);
        if (option->value && option->letter)
            printf("_storeproof_values['%s -%c']='%s'\n", name, option->letter, option->value);
    }
    printf("_storeproof_options['%s']='%s'\n", name, all + (*all == ' '));
    if (command)
        printf("_storeproof_operands['%s']='%s'\n", name, operand_of(arena, command));
}

static const char *harm_names(sp_arena *arena) {
    sp_words names = {0};
    for (sp_harm harm = 0; harm < SP_HARMS; harm++)
        SP_PUSH(arena, names, sp_harm_name(harm));
    return sp_join(arena, names);
}

static void put_bash(sp_arena *arena) {
    printf("declare -gA _storeproof_options _storeproof_values _storeproof_operands\n"
           "_storeproof_targets='%s'\n_storeproof_llvm_passes='%s'\n_storeproof_harms='%s'\n"
           "_storeproof_operands[storeproof]='",
           targets, llvm_passes, harm_names(arena));
    for (const sp_command *const *command = sp_commands; *command; command++)
        printf("%s%s", (*command)->name, command[1] ? "|" : "'\n");
    put_bash_rows(arena, NULL);
    for (const sp_command *const *command = sp_commands; *command; command++)
        put_bash_rows(arena, *command);
    printf("\n%s", sp_bash_completion);
}

static const char *zsh_escaped(sp_arena *arena, const char *text) {
    char *escaped = sp_alloc(arena, strlen(text) + 1, 2);
    for (char *end = escaped; *text; *end++ = *text++)
        if (strchr("[]:\\", *text))
            *end++ = '\\';
    return escaped;
}

// As `_arguments` wants it: a name, and the command that offers the values.
static const char *zsh_value(sp_arena *arena, const char *word) {
    return sp_format(arena, ":%s:_storeproof_offer %s", zsh_escaped(arena, word),
                     sp_shell_word(arena, word));
}

static void put_zsh_specs(sp_arena *arena, const sp_command *command) {
    printf("    %s) specs=(\n", command ? sp_shell_word(arena, command->name) : "storeproof");
    const sp_option *option;
    for (uint32_t i = 0; (option = option_of(command, i)); i++) {
        const char *rest = sp_format(arena, "[%s]%s", zsh_escaped(arena, option->help),
                                     option->value ? zsh_value(arena, option->value) : "");
        const char *spec =
            sp_format(arena, "*--%s%s%s", option->name, option->value ? "=" : "", rest);
        printf("      %s\n", sp_shell_word(arena, spec));
        spec = sp_format(arena, "*-%c%s%s", option->letter, option->value ? "+" : "", rest);
        if (option->letter)
            printf("      %s\n", sp_shell_word(arena, spec));
    }
    const char *operand = command ? operand_of(arena, command) : "";
    bool is_choice = islower((unsigned char)*operand);
    if (*operand)
        printf("      %s\n", sp_shell_word(arena, sp_format(arena, "%s%s", is_choice ? "1" : "*",
                                                            zsh_value(arena, operand))));
    if (command && is_choice && command->max_operands > 1)
        puts("      '*:FILE:_files'");
    puts("    ) ;;");
}

static void put_zsh(sp_arena *arena) {
    printf("#compdef storeproof\n\n_storeproof_tables() {\n  targets=(%s)\n  llvm_passes=(%s)\n"
           "  harms=(%s)\n  subcommands=(\n",
           targets, llvm_passes, harm_names(arena));
    for (const sp_command *const *command = sp_commands; *command; command++)
        printf("    %s\n", sp_shell_word(arena, sp_format(arena, "%s:%s", (*command)->name,
                                                          (*command)->summary)));
    puts("  )\n  case $1 in");
    put_zsh_specs(arena, NULL);
    for (const sp_command *const *command = sp_commands; *command; command++)
        put_zsh_specs(arena, *command);
    printf("    *) specs=() ;;\n  esac\n}\n\n%s", sp_zsh_completion);
}

static sp_exit run(const sp_options *options) {
    const char *shell = options->operands.at[0];
    bool is_bash = !strcmp(shell, "bash");
    if (!is_bash && strcmp(shell, "zsh") != 0)
        return sp_refuse("completion needs bash or zsh, not `%s`", shell);
    sp_arena arena = {0};
    (is_bash ? put_bash : put_zsh)(&arena);
    sp_arena_free(&arena);
    return SP_EXIT_OK;
}

const sp_command sp_command_completion = {
    .name = "completion",
    .summary = "print a completion script for the shell",
    .usage = "bash|zsh",
    .details = "`make install` and the .deb put both in place. Without installing, run\n"
               "`source <(storeproof completion bash)`, or the same for zsh.\n",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
