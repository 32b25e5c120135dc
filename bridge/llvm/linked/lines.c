// Finds the line of each instruction in a module's text, which the C API does not give.
#include "bridge/llvm/linked/import.h"

#include <ctype.h>
#include <string.h>

const char *sp_li_next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

size_t sp_li_name_length(const char *text) {
    size_t length = 0;
    if (*text == '"') {
        length = 1 + strcspn(text + 1, "\"\n");
        return length + (text[length] == '"');
    }
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("-$._", text[length])))
        length++;
    return length;
}

// How many more brackets the line opens than it closes.
static int open_brackets(const char *line) {
    int depth = 0;
    for (; *line && *line != '\n' && *line != ';';
         line += *line == '"' ? sp_li_name_length(line) : 1)
        depth += (*line == '[' || *line == '(') - (*line == ']' || *line == ')');
    return depth;
}

static bool starts_instruction(const char *line) {
    static const char *const continuations[] = {"to ", "unwind ", "cleanup", "catch ", "filter "};
    if (*line != '%' && !isalpha((unsigned char)*line))
        return false;
    for (size_t i = 0; i < SP_COUNT_OF(continuations); i++)
        if (sp_starts_with(line, continuations[i]) && !sp_starts_with(line, "cleanupret"))
            return false;
    // Debug intrinsics are read as records, which are no instructions.
    return !memmem(line, strcspn(line, ";\n"), "@llvm.dbg.", strlen("@llvm.dbg."));
}

// This expects an instruction a line. The importer checks that the counts agree.
sp_source_lines sp_li_scan_lines(sp_arena *arena, const char *text) {
    sp_source_lines all = {0};
    bool inside = false;
    int depth = 0;
    for (uint32_t number = 1; *text; text = sp_li_next_line(text), number++) {
        text += strspn(text, " \t");
        if (sp_starts_with(text, "define") && isspace((unsigned char)text[strlen("define")])) {
            SP_PUSH(arena, all, (sp_defined_lines){.line = number, .text = text});
            inside = true;
            depth = open_brackets(text);
        } else if (*text == '}') {
            inside = false;
        } else if (inside) {
            size_t label = sp_li_name_length(text);
            if (text[label] == ':')
                text += label + 1 + strspn(text + label + 1, " \t");
            if (!depth && starts_instruction(text))
                SP_PUSH(arena, all.at[all.count - 1].instructions, number);
            depth += open_brackets(text);
        }
    }
    return all;
}
