// Each base of the scene becomes a name in C, such as `object1` or `callee3`. A user's own name
// appears only in a string, and in an `__asm__` label if it is a plain one. The glue has the rest.
#include "bridge/llvm/stage/caller.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "bridge/llvm/stage/glue.h"
#include "core/base/format.h"
#include "core/base/stream.h"

// A page, since a staged program protects each of its variables.
enum { OBJECT_ALIGN = 256, PAGE = 4096, SLACK = 32, LARGEST_ARRAY = 1 << 20 };

typedef struct writer {
    sp_arena *arena;
    FILE *out;
    const sp_scene *scene;
    const sp_staging *staging;
    const sp_sight *sight; // may be NULL
    uint32_t stop_count;   // of those that are played
    sp_module *glue;
    const char *setup; // statements that give bases their values
    sp_caller made;
} writer;

static const char *const hosted =
    "#include <stdint.h>\n#include <stdio.h>\n#include <string.h>\n#include <sys/mman.h>\n"
    "#include <unistd.h>\n#include <unwind.h>\n\n"
    "#define say(text) dprintf(1, \"%s\\n\", text)\n"
    "#define show(text, value) dprintf(1, \"%s 0x%llx\\n\", text, (unsigned long long)(value))\n"
    "#define stop() _exit(0)\n"
    "#define put(at, size, value) memcpy(at, &(uint64_t){(uint64_t)(value)}, size)\n"
    "#define get(at, size) (*(uint64_t *)memcpy(&(uint64_t){0}, at, size))\n";

static const char *const volatile_kinds[] = SP_VOLATILE_KINDS;

__attribute__((format(printf, 2, 3))) static const char *text(writer *w, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *made = sp_format_list(w->arena, format, args);
    va_end(args);
    return made;
}

static void refuse(writer *w, const char *why) {
    w->made.obstacle = w->made.obstacle ? w->made.obstacle : why;
}

// What is printed must be one line of plain text, whatever the names in it are.
static const char *printable(writer *w, const char *words) {
    char *plain = sp_strdup(w->arena, words);
    for (char *at = plain; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '_';
    return plain;
}

static const char *string(writer *w, const char *words) {
    char *made = sp_alloc(w->arena, 2, strlen(words) + 2), *end = made;
    *end++ = '"';
    for (const char *at = printable(w, words); *at; *end++ = *at++)
        if (strchr("\"\\?", *at))
            *end++ = '\\';
    *end = '"';
    return made;
}

static void expect(writer *w, const char *line) {
    w->made.expected = text(w, "%s%s\n", w->made.expected, printable(w, line));
}

static bool is_plain_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_' && (at == name || *at != '.'))
            return false;
    return *name && !isdigit((unsigned char)*name);
}

static bool is_function(const sp_base *base) {
    return base->call || (base->global && (base->global->flags & SP_GLOBAL_FUNCTION));
}

static const char *base_name(sp_arena *arena, const sp_scene *scene, uint32_t index) {
    const sp_base *base = &scene->bases.at[index];
    return sp_format(arena, "%s%u",
                     base->kind != SP_BASE_OBJECT ? "pointer"
                     : is_function(base)          ? "function"
                     : base->global               ? "global"
                                                  : "object",
                     index);
}

const char *sp_caller_pointer(sp_arena *arena, const sp_scene *scene, sp_datum pointer) {
    if (!pointer.base)
        return sp_format(arena, "0x%" PRIx64, pointer.bits);
    bool is_back = (int64_t)pointer.bits < 0;
    const char *name = base_name(arena, scene, pointer.base);
    return pointer.bits ? sp_format(arena, "%s %c %" PRIu64 "%s", name, is_back ? '-' : '+',
                                    is_back ? -pointer.bits : pointer.bits,
                                    pointer.bits >> 63 && -pointer.bits >> 63 ? "u" : "")
                        : name;
}

static const char *datum(writer *w, sp_datum value) {
    return sp_caller_pointer(w->arena, w->scene, value);
}

// NULL where C has none.
static const char *c_type(writer *w, sp_passed passed) {
    uint32_t bits = passed.type->bits;
    if (passed.type->kind == SP_TYPE_VOID)
        return "void";
    if (passed.type->kind == SP_TYPE_FLOAT && !passed.attrs->abi)
        return bits == 32 ? "float" : bits == 64 ? "double" : NULL;
    if (!sp_is_plain_word(passed) || (bits & (bits - 1)) || bits < 8)
        return NULL;
    return passed.type->kind == SP_TYPE_PTR
               ? "unsigned char *"
               : text(w, "%sint%u_t", sp_is_sign_extended(passed) ? "" : "u", bits);
}

static bool c_can_say(writer *w, const sp_signature *signature) {
    bool can = !signature->convention && c_type(w, signature->result);
    for (uint32_t i = 0; i < signature->params.count; i++)
        can = can && c_type(w, signature->params.at[i]);
    if (signature->obstacle)
        refuse(w, signature->obstacle);
    return can;
}

static const char *declared(writer *w, sp_passed passed, const char *name) {
    const char *type = c_type(w, passed);
    return text(w, "%s%s%s", type, strchr(type, '*') ? "" : " ", name);
}

static const char *prototype(writer *w, const sp_signature *signature, const char *name) {
    const char *params = "";
    for (uint32_t i = 0; i < signature->params.count; i++)
        params = text(w, "%s%s%s", params, i ? ", " : "",
                      declared(w, signature->params.at[i], text(w, "a%u", i + 1)));
    return text(w, "%s(%s)", declared(w, signature->result, name), *params ? params : "void");
}

static const char *to_value(writer *w, sp_passed passed, sp_datum value) {
    const char *type = c_type(w, passed);
    if (passed.type->kind == SP_TYPE_FLOAT)
        return text(w, "(union { uint%u_t bits; %s value; }){(uint64_t)(%s)}.value",
                    passed.type->bits, type, datum(w, value));
    return (passed.type->kind == SP_TYPE_PTR) == (value.base != 0)
               ? datum(w, value)
               : text(w, "(%s)(uint64_t)(%s)", type, datum(w, value));
}

static const char *to_word(writer *w, sp_passed passed, const char *name) {
    if (passed.type->kind == SP_TYPE_FLOAT)
        return text(w, "(union { %s value; uint%u_t bits; }){%s}.bits", c_type(w, passed),
                    passed.type->bits, name);
    return sp_is_sign_extended(passed) ? text(w, "(uint%u_t)%s", passed.type->bits, name) : name;
}

// `signature` is NULL where the glue has left the words in its array.
static const char *word_at(writer *w, uint32_t stop, const sp_signature *signature, uint32_t word) {
    if (!signature)
        return text(w, SP_GLUE_WORDS "[%u]", word);
    return w->scene->stops.at[stop].op
               ? to_word(w, signature->params.at[word], text(w, "a%u", word + 1))
               : to_word(w, signature->result, "result");
}

static void write_sight(writer *w, const char *indent, const sp_signature *signature) {
    const sp_sight *sight = w->sight;
    sp_datum value = sight->bytes.value;
    const char *words = sp_sight_words(w->arena, w->scene, sight);
    const char *found = sight->bytes.size
                            ? text(w, "get(%s, %u)", datum(w, sight->bytes.at), sight->bytes.size)
                            : word_at(w, sight->stop, signature, sight->word);
    if (value.base || sight->is_other) {
        const char *pointer =
            value.base ? sp_datum_words(w->arena, w->scene, value) : datum(w, value);
        const char *same = text(w, "%s is %s", words, pointer);
        const char *other = text(w, "%s is not %s", words, pointer);
        fprintf(w->out, "%ssay((uint64_t)%s == (uint64_t)(%s)\n%s    ? %s\n%s    : %s);\n", indent,
                found, datum(w, value), indent, string(w, same), indent, string(w, other));
        expect(w, sight->is_other ? other : same);
        return;
    }
    // Through the glue, a word has only its own bits.
    bool is_whole = !(value.known & (value.known + 1)) &&
                    __builtin_popcountll(value.known) == (sight->bytes.size ? 8 : 64);
    fprintf(w->out, "%sshow(%s, (uint64_t)%s%s);\n", indent, string(w, text(w, "%s is", words)),
            found, is_whole ? "" : text(w, " & 0x%" PRIx64, value.known));
    expect(w, text(w, "%s is 0x%" PRIx64, words, value.bits & value.known));
}

static void write_bytes(writer *w, const char *indent, const sp_bytes_list *list) {
    for (const sp_bytes *bytes = list->at; bytes != list->at + list->count; bytes++)
        fprintf(w->out, "%sput(%s, %u, %s);\n", indent, datum(w, bytes->at), bytes->size,
                datum(w, bytes->value));
}

// Learns the pointers that it is given, and looks. Returns whether the program goes on.
static bool write_arrival(writer *w, const char *indent, uint32_t stop,
                          const sp_signature *signature) {
    for (uint32_t i = 1; i < w->scene->bases.count; i++) {
        const sp_base *base = &w->scene->bases.at[i];
        if (base->kind != SP_BASE_OBJECT && base->stop == stop)
            fprintf(w->out, "%s%s = (unsigned char *)(uint64_t)%s;\n", indent,
                    base_name(w->arena, w->scene, i),
                    base->kind == SP_BASE_LEFT ? text(w, "get(%s, 8)", datum(w, base->where))
                                               : word_at(w, stop, signature, base->word));
    }
    if (!w->sight || w->sight->stop != stop)
        return true;
    write_sight(w, indent, signature);
    fprintf(w->out, "%sstop();\n", indent);
    return false;
}

static void write_turn(writer *w, uint32_t index, const sp_signature *signature) {
    static const char indent[] = "        ";
    const sp_stop_point *stop = &w->scene->stops.at[index];
    if (!write_arrival(w, indent, index, signature))
        return;
    write_bytes(w, indent, &stop->writes);
    if (stop->ending != SP_RETURNS) {
        w->made.keeps_calls |= stop->op->op == SP_OP_CALL && (sp_call_effects(stop->op)->flags &
                                                              SP_FN_NO_WRITE) == SP_FN_NO_WRITE;
        fprintf(w->out, "%s%s\n", indent,
                stop->ending == SP_NEVER_RETURNS ? "stop(); // It never returns." : "unwind();");
        return;
    }
    for (uint32_t i = 0; !signature && i < stop->result.count; i++)
        fprintf(w->out, "%s" SP_GLUE_WORDS "[%u] = (uint64_t)(%s);\n", indent, i,
                datum(w, stop->result.at[i]));
    bool has_value = signature && stop->result.count;
    fprintf(w->out, "%sreturn%s%s;\n", indent, has_value ? " " : "",
            has_value ? to_value(w, signature->result, stop->result.at[0]) : "");
}

static bool is_access(const sp_stop_point *stop) {
    return stop->op && stop->op->op != SP_OP_CALL;
}

static const char *event_words(writer *w, const sp_stop_point *stop) {
    if (!is_access(stop))
        return text(w, "it calls %s", w->scene->bases.at[stop->at.base].name);
    sp_op op = stop->op->op;
    return text(w, "it makes a volatile %s",
                volatile_kinds[op == SP_OP_LOAD ? 0 : 1 + (op != SP_OP_STORE)]);
}

// The turns of this callee, or with 0 those of the volatile accesses. A call that is no event may
// be made more often than the scene has it.
static void write_turns(writer *w, uint32_t base, const sp_signature *signature, bool are_events) {
    uint32_t count = 0, last = 0;
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < w->stop_count; i++) {
            const sp_stop_point *stop = &w->scene->stops.at[i];
            if (!stop->op || (is_access(stop) ? base != 0 : stop->at.base != base))
                continue;
            if (!pass) {
                last = i;
                continue;
            }
            fputs(count++ ? "" : "    static int turn;\n    switch (++turn) {\n", w->out);
            fputs(i == last && !are_events ? "    default:\n" : text(w, "    case %u:\n", count),
                  w->out);
            write_turn(w, i, signature);
        }
    }
    fprintf(w->out, "%s    say(\"that is one too many\");\n    stop();\n}\n\n",
            count ? "    }\n" : "");
}

static bool is_own_function(const writer *w, const sp_base *base) {
    return base->global && !strcmp(base->global->name, w->scene->func->name);
}

// A name that C cannot have is the glue's, and `function<index>` then gets its address.
static void declare_by_glue(writer *w, uint32_t index, const sp_global *global, uint64_t size) {
    const char *getter = text(w, "storeproof_address%u", index);
    const char *name = index ? base_name(w->arena, w->scene, index) : "function";
    sp_glue_address(w->glue, getter, global, size);
    fprintf(w->out, "unsigned char *%s(void);\nstatic unsigned char *%s;", getter, name);
    w->setup = text(w, "%s    %s = %s();\n", w->setup, name, getter);
}

static const char *label(writer *w, const sp_global *global) {
    return global ? text(w, " __asm__(\"%s\")", global->name) : "";
}

// One that the scene never calls takes nothing, and gives nothing.
static bool is_callee_in_c(writer *w, const sp_base *base, sp_signature *signature) {
    *signature = base->call ? sp_signature_of_call(w->arena, base->call)
                            : (sp_signature){.result = {&sp_void_type, &sp_no_attrs}};
    return c_can_say(w, signature) && (!base->global || is_plain_name(base->global->name));
}

static void declare_function(writer *w, uint32_t index) {
    const sp_base *base = &w->scene->bases.at[index];
    const char *name = base_name(w->arena, w->scene, index), *body = text(w, "callee%u", index);
    sp_signature signature;
    bool is_in_c = is_callee_in_c(w, base, &signature);
    bool is_given = base->is_library || is_own_function(w, base);
    if (base->call && is_own_function(w, base))
        refuse(w, "it calls itself");
    w->made.needs_cxx_library |=
        base->global && base->is_library && !strncmp(base->global->name, "_Z", 2);
    if (is_in_c) {
        fprintf(w->out, "%s%s;\n#define %s ((unsigned char *)%s)", prototype(w, &signature, body),
                label(w, base->global), name, body);
        return;
    }
    const sp_global unnamed = {text(w, "storeproof_callee%u", index), .flags = SP_GLOBAL_FUNCTION};
    const sp_global *global = base->global ? base->global : &unnamed;
    if (!is_given && !signature.obstacle)
        sp_glue_callee(w->glue, global->name, &signature, body, index);
    declare_by_glue(w, index, global, 0);
}

static void declare_global(writer *w, uint32_t index) {
    const sp_base *base = &w->scene->bases.at[index];
    const sp_global *global = base->global;
    bool is_kept =
        (global->flags & (SP_GLOBAL_CONSTANT | SP_GLOBAL_EXTERNAL)) == SP_GLOBAL_CONSTANT;
    uint64_t align = w->staging ? PAGE : OBJECT_ALIGN;
    uint64_t size = is_kept ? 0 : (uint64_t)base->end + (w->staging ? PAGE : SLACK);
    const char *name = base_name(w->arena, w->scene, index);
    if (!is_plain_name(global->name))
        declare_by_glue(w, index, global, size);
    else if (is_kept)
        fprintf(w->out, "extern unsigned char %s[]%s;", name, label(w, global));
    else
        fprintf(w->out, "%s_Alignas(%" PRIu64 ") unsigned char %s[%" PRIu64 "]%s;",
                global->flags & SP_GLOBAL_PER_THREAD ? "_Thread_local " : "",
                global->align > align ? global->align : align, name, size, label(w, global));
}

// It keeps the alignment that the interpreter gave it.
static void declare_object(writer *w, uint32_t index) {
    const sp_base *base = &w->scene->bases.at[index];
    const char *name = base_name(w->arena, w->scene, index);
    uint64_t skew = (base->address + (uint64_t)base->start) % OBJECT_ALIGN;
    uint64_t size = skew + (uint64_t)(base->end - base->start) + SLACK;
    int64_t zero = (int64_t)skew - base->start;
    if (w->staging) {
        fprintf(w->out, "#define %s ((unsigned char *)0x%" PRIx64 ")", name, base->address);
    } else if (size > LARGEST_ARRAY) {
        fprintf(w->out, "static unsigned char *%s;", name);
        w->setup =
            text(w,
                 "%s    %s = (unsigned char *)mmap(0, %" PRIu64 ", PROT_READ | PROT_WRITE,\n"
                 "        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) + %" PRId64 ";\n",
                 w->setup, name, size, zero);
    } else {
        fprintf(w->out, "static _Alignas(%d) unsigned char %s%s[%" PRIu64 "];", OBJECT_ALIGN, name,
                zero ? "_bytes" : "", size);
        if (zero)
            fprintf(w->out, "\n#define %s (%s_bytes + %" PRId64 ")", name, name, zero);
    }
}

static void declare_bases(writer *w) {
    for (uint32_t i = 1; i < w->scene->bases.count; i++) {
        const sp_base *base = &w->scene->bases.at[i];
        if (base->global && !strncmp(base->global->name, "llvm.", strlen("llvm.")))
            continue;
        if (base->kind != SP_BASE_OBJECT)
            fprintf(w->out, "static unsigned char *%s;", base_name(w->arena, w->scene, i));
        else
            (is_function(base) ? declare_function
             : base->global    ? declare_global
                               : declare_object)(w, i);
        sp_datum start = {.base = i};
        fprintf(w->out, " // %s\n", string(w, sp_datum_words(w->arena, w->scene, start)));
    }
    fputc('\n', w->out);
}

static void write_callee(writer *w, uint32_t index) {
    const sp_base *base = &w->scene->bases.at[index];
    const char *body = text(w, "callee%u", index);
    sp_signature signature;
    bool is_in_c = is_callee_in_c(w, base, &signature);
    bool are_events = !base->call;
    for (const sp_stop_point *stop = w->scene->stops.at; stop < w->scene->stops.at + w->stop_count;
         stop++) {
        if (!stop->op || is_access(stop) || stop->at.base != index)
            continue;
        sp_signature own = sp_signature_of_call(w->arena, stop->op);
        if (!sp_signatures_agree(&own, &signature) || stop->at.bits)
            refuse(w, "it calls one function in two ways");
        are_events |= stop->is_event;
    }
    if (w->made.obstacle)
        return;
    fprintf(w->out, "%s {\n",
            is_in_c ? prototype(w, &signature, body) : text(w, "void %s(void)", body));
    if (!w->sight && are_events)
        fprintf(w->out, "    say(%s);\n", string(w, text(w, "it calls %s", base->name)));
    write_turns(w, index, is_in_c ? &signature : NULL, are_events);
}

static void write_volatile_hook(writer *w) {
    fputs("void " SP_VOLATILE_HOOK "(int kind) {\n", w->out);
    for (int kind = 0; !w->sight && kind < (int)SP_COUNT_OF(volatile_kinds); kind++)
        fprintf(w->out, "    if (kind == %d)\n        say(\"it makes a volatile %s\");\n", kind,
                volatile_kinds[kind]);
    write_turns(w, 0, NULL, true);
}

static void write_end(writer *w, sp_ending ending, const sp_signature *signature) {
    const sp_stop_point *end = &w->scene->stops.at[w->stop_count - 1];
    const char *words = ending == SP_RETURNS ? "it returns" : "it unwinds";
    if (w->staging && w->staging->check)
        fputs(w->staging->check, w->out);
    if (end->op || end->ending != ending || write_arrival(w, "    ", w->stop_count - 1, signature))
        fprintf(w->out, "    say(\"%s\");\n    stop();\n", words);
}

// A forced unwinding runs every landing pad, as C's personality does whatever its clauses are.
static void write_unwinding(writer *w) {
    const char *abi = w->scene->func->abi, *name = abi ? strstr(abi, "personality(") : NULL;
    bool unwinds = false;
    for (uint32_t i = 0; i < w->stop_count; i++)
        unwinds |= w->scene->stops.at[i].ending == SP_UNWINDS ||
                   w->scene->stops.at[i].ending == SP_UNWINDS_OUT;
    if (name) {
        name += strlen("personality(");
        sp_global routine = {.name = sp_strndup(w->arena, name, strcspn(name, ")"))};
        if (!is_plain_name(routine.name))
            refuse(w, "its personality has a name that C cannot spell");
        else if (w->staging)
            fprintf(w->out, "unsigned char personality%s;\n\n", label(w, &routine));
        else if (strcmp(routine.name, "__gcc_personality_v0") != 0)
            fprintf(
                w->out,
                "#define PARAMETERS int version, int actions, uint64_t class, void *e, void *c\n"
                "int __gcc_personality_v0(PARAMETERS);\nint personality(PARAMETERS)%s;\n"
                "int personality(PARAMETERS) {\n"
                "    return __gcc_personality_v0(version, actions, class, e, c);\n}\n\n",
                label(w, &routine));
    }
    if (!unwinds)
        return;
    if (w->staging)
        refuse(w, "a callee unwinds");
    fputs("static _Unwind_Reason_Code unwound(int version, _Unwind_Action actions,\n"
          "    _Unwind_Exception_Class class, struct _Unwind_Exception *exception,\n"
          "    struct _Unwind_Context *context, void *unused) {\n"
          "    if (!(actions & _UA_END_OF_STACK))\n        return _URC_NO_REASON;\n",
          w->out);
    write_end(w, SP_UNWINDS, NULL);
    fputs("}\n\nstatic void unwind(void) {\n    static struct _Unwind_Exception exception;\n"
          "    _Unwind_ForcedUnwind(&exception, unwound, 0);\n}\n\n",
          w->out);
}

static bool has_op(const sp_func *func, sp_op op) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(value, block)
            if (value->op == op)
                return true;
    return false;
}

// The statement that calls the function, after declaring what that needs.
static const char *declare_call(writer *w, const sp_signature *signature, bool is_in_c) {
    const sp_scene *scene = w->scene;
    const sp_global own = {scene->func->name, .flags = SP_GLOBAL_FUNCTION};
    const char *call = "";
    if (is_in_c) {
        fprintf(w->out, "%s%s;\n\n", prototype(w, signature, "function"), label(w, &own));
        for (uint32_t i = 0; i < scene->args.count; i++)
            call = text(w, "%s%s%s", call, i ? ", " : "",
                        to_value(w, signature->params.at[i], scene->args.at[i]));
        bool has_result = signature->result.type->lane_count;
        return text(w, "    %sfunction(%s);\n",
                    has_result ? declared(w, signature->result, "result = ") : "", call);
    }
    if (!signature->obstacle)
        sp_glue_entry(w->glue, "storeproof_enter", signature);
    declare_by_glue(w, 0, &own, 0);
    fputs("\nvoid storeproof_enter(void *function);\n\n", w->out);
    for (uint32_t i = 0; i < scene->args.count; i++)
        call = text(w, "%s    " SP_GLUE_WORDS "[%u] = (uint64_t)(%s);\n", call, i,
                    datum(w, scene->args.at[i]));
    return text(w, "%s    storeproof_enter(function);\n", call);
}

static bool uses_name(const sp_scene *scene, const char *name) {
    for (uint32_t i = 1; i < scene->bases.count; i++)
        if (scene->bases.at[i].global && !strcmp(scene->bases.at[i].global->name, name))
            return true;
    return !strcmp(scene->func->name, name);
}

static void write_main(writer *w, const char *call, const sp_signature *signature) {
    bool soils = has_op(w->scene->func, SP_OP_LOCAL) && !w->staging;
    if (soils)
        fputs("// So that bytes which are left uninitialised are not right by chance.\n"
              "static void soil_stack(void) {\n    volatile unsigned char bytes[4096];\n"
              "    for (int i = 0; i < 4096; i++)\n        bytes[i] = 0xa5;\n}\n\n",
              w->out);
    w->made.hooks_lives = w->scene->sees_uninitialised && has_op(w->scene->func, SP_OP_LIFE_START);
    if (w->made.hooks_lives)
        fputs("void " SP_LIFE_HOOK
              "(void *local, uint64_t size) {\n    memset(local, 0xa5, size);\n}\n\n",
              w->out);
    fputs(w->staging                    ? "void storeproof_main(void) {\n"
          : uses_name(w->scene, "main") ? "__attribute__((constructor)) static void play(void) {\n"
                                        : "int main(void) {\n",
          w->out);
    fputs(w->setup, w->out);
    write_bytes(w, "    ", &w->scene->entry);
    fprintf(w->out, "%s%s%s", w->staging && w->staging->setup ? w->staging->setup : "",
            soils ? "    soil_stack();\n" : "", call);
    write_end(w, SP_RETURNS, signature);
    fputs("}\n", w->out);
}

static void expect_events(writer *w) {
    const sp_stop_point *end = &w->scene->stops.at[w->stop_count - 1];
    for (const sp_stop_point *stop = w->scene->stops.at; stop < end; stop++)
        if (stop->is_event && !(w->staging && is_access(stop)))
            expect(w, event_words(w, stop));
    if (end->ending != SP_NEVER_RETURNS)
        expect(w, end->ending == SP_RETURNS ? "it returns" : "it unwinds");
}

static void write_program(writer *w) {
    const sp_scene *scene = w->scene;
    sp_signature signature = sp_signature_of_func(w->arena, scene->func);
    bool is_in_c = c_can_say(w, &signature) && is_plain_name(scene->func->name);
    declare_bases(w);
    const char *call = declare_call(w, &signature, is_in_c);
    write_unwinding(w);
    for (uint32_t i = 1; i < scene->bases.count; i++) {
        const sp_base *base = &scene->bases.at[i];
        if (is_function(base) && !base->is_library && !is_own_function(w, base) &&
            (!base->global || strncmp(base->global->name, "llvm.", strlen("llvm.")) != 0))
            write_callee(w, i);
        else if (base->call && !is_own_function(w, base))
            refuse(w, "it calls an intrinsic that is not modelled");
    }
    w->made.hooks_volatile = !w->sight && !w->staging;
    for (uint32_t i = 0; i < w->stop_count && !w->staging; i++) {
        const sp_stop_point *stop = &scene->stops.at[i];
        w->made.hooks_volatile |= is_access(stop) && (stop->writes.count || stop->ending ||
                                                      (w->sight && w->sight->stop == i));
    }
    if (w->made.hooks_volatile)
        write_volatile_hook(w);
    if (!w->made.obstacle)
        write_main(w, call, is_in_c ? &signature : NULL);
    if (!w->sight)
        expect_events(w);
}

sp_caller sp_write_caller(sp_arena *arena, const sp_scene *scene, const sp_staging *staging) {
    if (scene->obstacle)
        return (sp_caller){.obstacle = scene->obstacle};
    sp_text_stream stream;
    const sp_sight *sight = scene->sights.count ? scene->sights.at : NULL;
    writer w = {arena,
                sp_text_open(&stream),
                scene,
                staging,
                sight,
                sight ? sight->stop + 1 : scene->stops.count,
                sp_module_new(SP_DIALECT_LLVM, scene->func->module->big_endian, 64),
                "",
                {.expected = ""}};
    write_program(&w);
    char *body = sp_text_close(&stream);
    bool is_glued = w.glue->funcs.count;
    sp_error error;
    w.made.glue = is_glued && !w.made.obstacle ? sp_glue_text(arena, w.glue, &error) : NULL;
    if (is_glued && !w.made.glue && !w.made.obstacle)
        refuse(&w, sp_strdup(arena, error.cause));
    w.made.text = text(
        &w, "%s\n%s%s", staging ? "#include \"stage.c\"\n" : hosted,
        is_glued && !staging ? text(&w, "uint64_t " SP_GLUE_WORDS "[%d];\n", SP_MOST_WORDS) : "",
        body);
    free(body);
    sp_module_free(w.glue);
    return w.made;
}
