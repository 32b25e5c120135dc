#include "bridge/gcc/dump.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST = 64 };

static const sp_gcc_node nothing = {.word = ""};

const sp_gcc_node *sp_gcc_parse(sp_arena *arena, char *text) {
    const sp_gcc_node *whole = NULL, **ends[DEEPEST] = {&whole};
    uint32_t depth = 0;
    for (char *at = text, mark = *at; mark; mark = *at) {
        *at++ = '\0';
        if (mark == ')' && depth <= 1)
            return depth ? whole : NULL;
        depth -= mark == ')';
        size_t length = strcspn(at, " ()\n");
        if (mark != '(' && !length)
            continue;
        sp_gcc_node *node = SP_NEW(arena, sp_gcc_node);
        *node = (sp_gcc_node){at, .is_list = mark == '('};
        at += length;
        *ends[depth] = node;
        ends[depth] = &node->next;
        if (node->is_list && ++depth == DEEPEST)
            return NULL;
        if (node->is_list)
            ends[depth] = &node->first;
    }
    return NULL;
}

const sp_gcc_node *sp_gcc_nth(const sp_gcc_node *list, uint32_t index) {
    const sp_gcc_node *node = list->first;
    for (; node && index; index--)
        node = node->next;
    return node ? node : &nothing;
}

bool sp_gcc_is(const sp_gcc_node *node, const char *word) {
    return node && *node->word == *word && !strcmp(node->word, word);
}

const sp_gcc_node *sp_gcc_find(const sp_gcc_node *from, const char *word) {
    while (from && !sp_gcc_is(from, word))
        from = from->next;
    return from;
}

int64_t sp_gcc_number(const sp_gcc_node *node) {
    return strtoll(node->word + (*node->word > '9'), NULL, 10);
}

static unsigned digit(char letter) {
    return (unsigned)(letter > '9' ? letter - 'a' + 10 : letter - '0') % 16;
}

sp_u128 sp_gcc_bits(const sp_gcc_node *node) {
    if (*node->word != '#')
        return (sp_u128)(sp_i128)sp_gcc_number(node);
    sp_u128 bits = 0;
    for (const char *at = node->word + 1; *at; at++)
        bits = bits << 4 | digit(*at);
    return bits;
}

char *sp_gcc_bytes(sp_arena *arena, const sp_gcc_node *node, size_t *size) {
    size_t count = *node->word == '#' ? strlen(node->word + 1) / 2 : 0;
    char *bytes = SP_NEW_ARRAY(arena, char, count + 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (char)(digit(node->word[2 * i + 1]) << 4 | digit(node->word[2 * i + 2]));
    if (size)
        *size = count;
    return bytes;
}

bool sp_gcc_same_nodes(const sp_gcc_node *a, const sp_gcc_node *b) {
    for (; a && b; a = a->next, b = b->next)
        if (!sp_gcc_is(a, b->word) || !sp_gcc_same_nodes(a->first, b->first))
            return false;
    return a == b;
}

static void add_names(sp_arena *arena, sp_map *names, const sp_gcc_node *list) {
    SP_GCC_EACH(it, list->first) {
        const char *name = *it->word == '#' ? sp_gcc_bytes(arena, it, NULL) : it->word;
        *sp_map_slot(arena, names, name, strlen(name)) = names;
    }
}

static void add_record(sp_arena *arena, sp_gcc_log *log, const sp_gcc_node *head, FILE *file) {
    if (sp_gcc_is(head, "unit")) {
        log->units++;
        log->unchanged += (uint64_t)sp_gcc_number(sp_gcc_nth(head, 0));
        log->seconds += (double)sp_gcc_number(sp_gcc_nth(head, 1)) / 1000;
        add_names(arena, &log->passes, sp_gcc_nth(head, 2));
        add_names(arena, &log->functions, sp_gcc_nth(head, 3));
        return;
    }
    const char *demangled = sp_gcc_bytes(arena, sp_gcc_nth(head, 6), NULL);
    sp_gcc_run run = {sp_gcc_bytes(arena, sp_gcc_nth(head, 0), NULL),
                      sp_gcc_nth(head, 1)->word,
                      sp_gcc_nth(head, 2)->word,
                      {sp_gcc_bytes(arena, sp_gcc_nth(head, 3), NULL),
                       (uint32_t)sp_gcc_number(sp_gcc_nth(head, 4))},
                      sp_gcc_number(sp_gcc_nth(head, 5)),
                      fileno(file),
                      ftello(file),
                      (size_t)sp_gcc_number(sp_gcc_nth(head, 7)),
                      .demangled = *demangled ? demangled : NULL};
    if (!fseeko(file, (off_t)run.size, SEEK_CUR))
        SP_PUSH(arena, log->runs, run);
}

sp_gcc_log sp_gcc_read_log(sp_arena *arena, FILE *file) {
    sp_gcc_log log = {0};
    char *line = NULL;
    if (fseeko(file, 0, SEEK_SET))
        return log;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        const sp_gcc_node *head = sp_gcc_parse(arena, sp_strdup(arena, line));
        if (!head)
            break;
        add_record(arena, &log, head, file);
    }
    free(line);
    return log;
}

char *sp_gcc_run_text(sp_arena *arena, const sp_gcc_run *run) {
    char *text = SP_NEW_ARRAY(arena, char, run->size + 1);
    return pread(run->file, text, run->size, run->offset) == (ssize_t)run->size ? text : NULL;
}
