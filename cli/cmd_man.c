// `storeproof man`: prints the man page. All that it says of a command comes from the command's own
// table, as `--help` does.
#include <ctype.h>
#include <string.h>

#include "cli/common/output.h"
#include "core/base/embed.h"
#include "core/base/format.h"
#include "core/base/version.h"

SP_EMBED(sp_man_start, "cli/help/start.man");
SP_EMBED(sp_man_end, "cli/help/end.man");

static void put_roff(const char *text, size_t length) {
    bool in_code = false;
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if (!i && (c == '.' || c == '\''))
            fputs("\\&", stdout);
        in_code ^= c == '`';
        if (c == '`')
            fputs(in_code ? "\\fB" : "\\fR", stdout);
        else if (c == '-' || c == '\\')
            fputs(c == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(c);
    }
    puts(in_code ? "\\fR" : "");
}

static void put_line(const char *text) {
    put_roff(text, strlen(text));
}

// An indented line stays a line of its own.
static void put_paragraphs(const char *text) {
    for (const char *end; *text; text = end + (*end == '\n')) {
        end = strchrnul(text, '\n');
        if (end == text)
            puts(".PP");
        else
            put_roff(text, (size_t)(end - text));
        if (*text == ' ' && *end && isgraph((unsigned char)end[1]))
            puts(".br");
    }
}

static void put_option(const sp_option *option) {
    fputs(".TP\n", stdout);
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    sp_arena arena = {0};
    put_line(sp_format(&arena, "`--%s`%s%s", option->name, option->value ? " " : "",
                       option->value ? option->value : ""));
    sp_arena_free(&arena);
    put_line(option->help);
}

static void put_command(const sp_command *command) {
    sp_arena arena = {0};
    printf(".SS %s\n.nf\n", command->name);
    for (char *forms = sp_strdup(&arena, command->usage); forms;) {
        const char *form = strsep(&forms, "\n");
        put_line(sp_format(&arena, "`storeproof %s`%s%s", command->name, *form ? " " : "", form));
        forms = forms && *forms ? forms : NULL;
    }
    puts(".fi\n.PP");
    put_line(sp_format(&arena, "%c%s.", toupper((unsigned char)*command->summary),
                       command->summary + 1));
    put_paragraphs(command->details ? command->details : "");
    for (const sp_option *own = command->options; own && own->name; own++)
        put_option(own);
    const char *common = NULL;
    for (const sp_option *option = sp_common_options; option->name; option++)
        if ((option->group & command->common) && option->group != SP_USES_ALL)
            common = sp_format(
                &arena, "%s `--%s`",
                common ? sp_format(&arena, "%s,", common) : "Common options:", option->name);
    if (common)
        put_paragraphs(sp_format(&arena, "\n%s.", common));
    sp_arena_free(&arena);
}

static sp_exit run(const sp_options *options) {
    (void)options;
    puts(".TH STOREPROOF 1 \"" SP_RELEASE_DATE "\" \"storeproof " SP_VERSION
         "\" \"User Commands\"");
    fputs(sp_man_start, stdout);
    puts(".SH COMMON OPTIONS");
    for (const sp_option *option = sp_common_options; option->name; option++)
        put_option(option);
    puts(".SH COMMANDS");
    for (const sp_command *const *command = sp_commands; *command; command++)
        put_command(*command);
    fputs(sp_man_end, stdout);
    return SP_EXIT_OK;
}

const sp_command sp_command_man = {
    .name = "man",
    .summary = "print the man page",
    .usage = "",
    .details = "Without installing it, read it with `storeproof man | man -l -`.\n",
    .run = run,
};
