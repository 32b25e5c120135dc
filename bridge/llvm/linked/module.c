// Reads, copies, prints and frees LLVM modules.
#include "bridge/llvm/linked/module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bridge/llvm/upgrade.h"
#include "core/base/format.h"
#include "core/base/words.h"

// Without a handler, LLVM ends the process on an error.
static void keep_first_error(LLVMDiagnosticInfoRef diagnostic, void *data) {
    sp_llvm_source *source = data;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError || source->reported[0])
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    (void)snprintf(source->reported, sizeof source->reported, "%s", text);
    LLVMDisposeMessage(text);
}

static bool is_bitcode(const char *data, size_t size) {
    return size >= 4 && (!memcmp(data, "BC\xC0\xDE", 4) || !memcmp(data, "\xDE\xC0\x17\x0B", 4));
}

static sp_llvm *new_user(sp_llvm_source *source) {
    sp_llvm *llvm = calloc(1, sizeof *llvm);
    if (!llvm)
        abort();
    llvm->source = source;
    source->users++;
    return llvm;
}

static void make_context(sp_llvm_source *source) {
    source->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(source->context, keep_first_error, source);
}

// For a second try at reading, since the first has left its types' names behind.
static void renew_context(sp_llvm *llvm) {
    LLVMContextDispose(llvm->source->context); // with its module
    llvm->module = NULL;
    make_context(llvm->source);
}

static sp_llvm_source *new_source(const char *file, const char *data, size_t size) {
    sp_arena arena = {0};
    sp_llvm_source *source = SP_NEW(&arena, sp_llvm_source);
    source->file = sp_strdup(&arena, file ? file : "-");
    source->text = is_bitcode(data, size) ? NULL : sp_strndup(&arena, data, size);
    source->arena = arena;
    make_context(source);
    return source;
}

// The message reads "input:LINE:COLUMN: error: CAUSE", and then quotes the line.
static bool fail_to_parse(const char *file, const char *message, sp_error *error) {
    const char *place = strchr(message, ':'), *cause = strstr(message, "error: ");
    uint32_t line = place ? (uint32_t)strtoul(place + 1, NULL, 10) : 0;
    cause = cause ? cause + strlen("error: ") : message;
    return sp_fail(error, file, line, "%.*s", (int)strcspn(cause, "\n"), cause);
}

// LLVM would go on to exit with 1, which is the status of a refutation.
static void crash_on_fatal_error(const char *reason) {
    (void)fprintf(stderr, "LLVM ERROR: %s\n", reason);
    abort();
}

static bool parse_as_written(sp_llvm *llvm, const char *data, size_t size, sp_error *error) {
    const sp_llvm_source *source = llvm->source;
    if (source->text && memchr(data, 0, size))
        return sp_fail(error, source->file, 1, "this is neither LLVM's text nor its bitcode");
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(data, size, "input");
    char *message = NULL;
    LLVMInstallFatalErrorHandler(crash_on_fatal_error);
    bool failed = LLVMParseIRInContext2(source->context, buffer, &llvm->module, &message);
    LLVMResetFatalErrorHandler();
    LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        fail_to_parse(source->file, message, error);
    if (failed && !source->text)
        sp_fail(error, source->file, 0,
                "the bitcode is damaged, cut short or newer than LLVM %u: %s", sp_llvm_major(),
                sp_strdup(&llvm->source->arena, error->cause));
    LLVMDisposeMessage(message);
    return !failed;
}

static const char *layout_of_triple(sp_arena *arena, LLVMModuleRef module) {
    LLVMTargetMachineRef machine = sp_llvm_machine_for(module);
    if (!machine)
        return "";
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    char *message = LLVMCopyStringRepOfTargetData(layout);
    const char *text = sp_strdup(arena, message);
    LLVMDisposeMessage(message);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(machine);
    return text;
}

// A valid module names its target and its source file ahead of all else.
static const char *past_heading(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (*at == ';')
            at += strcspn(at, "\r\n");
        else if (sp_starts_with(at, "/*"))
            at = strstr(at + 2, "*/") + 2;
        else if (*at == '"')
            at = strchr(at + 1, '"') + 1;
        else if (*at == '=')
            at++;
        else if (sp_among_words("target triple datalayout source_filename", at,
                                strcspn(at, " \t\r\n;/=")))
            at += strcspn(at, " \t\r\n;/=");
        else
            return at;
    }
}

// As in `opt`, a module without a data layout gets its triple's. Text is then read again, since the
// parser takes from the layout each alignment that is left out.
static bool parse(sp_llvm *llvm, const char *data, size_t size, sp_error *error) {
    sp_llvm_source *source = llvm->source;
    if (!parse_as_written(llvm, data, size, error))
        return false;
    if (*LLVMGetDataLayoutStr(llvm->module))
        return true;
    const char *layout = source->unstated_layout = layout_of_triple(&source->arena, llvm->module);
    if (!*layout || !source->text) {
        LLVMSetDataLayout(llvm->module, layout);
        return true;
    }
    const char *text = sp_strndup(&source->arena, data, size), *rest = past_heading(text);
    text = sp_format(&source->arena, "%.*s%s target datalayout = \"%s\" %s", (int)(rest - text),
                     text, *rest ? "" : "\n", layout, rest);
    renew_context(llvm);
    return parse_as_written(llvm, text, strlen(text), error);
}

// The error stands that comes later in the file, since what the upgrade mends was no fault.
static bool parse_upgraded(sp_llvm *llvm, size_t size, sp_error *error) {
    sp_llvm_source *source = llvm->source;
    bool is_text = source->text && strlen(source->text) == size;
    const char *text = is_text ? sp_llvm_upgrade_text(&source->arena, source->text) : NULL;
    if (!text)
        return false;
    renew_context(llvm);
    sp_error second;
    if (parse(llvm, text, strlen(text), &second))
        return true;
    if (second.line > error->line)
        *error = second;
    return false;
}

static uint32_t line_at(const char *text, const char *place) {
    uint32_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

// The verifier gives no line, but quotes what is at fault: look for the longest start of the quote
// that the text has. The rest may be attributes that the text leaves out.
static uint32_t line_of_quote(const char *text, const char *quote, size_t length) {
    enum { SHORTEST = 5, LONGEST = 200 };
    for (length = length < LONGEST ? length : LONGEST; length >= SHORTEST; length--) {
        const char *found = memmem(text, strlen(text), quote, length);
        if (found)
            return line_at(text, found);
    }
    return 0;
}

bool sp_llvm_verify(const sp_llvm *llvm, sp_error *error) {
    char *message = NULL;
    bool broken = LLVMVerifyModule(llvm->module, LLVMReturnStatusAction, &message);
    if (broken) {
        size_t cause = strcspn(message, "\n");
        const char *quote = message + cause + strspn(message + cause, "\n ");
        size_t length = strcspn(quote, "\n");
        const char *text = llvm->optimized ? NULL : llvm->source->text;
        sp_fail(error, llvm->source->file, text ? line_of_quote(text, quote, length) : 0,
                "%.*s%s%.*s", (int)cause, message, length ? SP_QUOTE_FOLLOWS : "", (int)length,
                quote);
    }
    LLVMDisposeMessage(message);
    return !broken;
}

// Bitcode has no lines to count before it is read.
static bool check_sizes(const sp_llvm *llvm, sp_error *error) {
    for (LLVMValueRef f = LLVMGetFirstFunction(llvm->module); f; f = LLVMGetNextFunction(f)) {
        size_t count = 0, length;
        for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
            for (LLVMValueRef at = LLVMGetFirstInstruction(b); at; at = LLVMGetNextInstruction(at))
                count++;
        if (count > SP_MAX_FUNCTION_SIZE)
            return sp_fail(error, llvm->source->file, 0,
                           "@%.200s is longer than the limit, %d instructions",
                           LLVMGetValueName2(f, &length), SP_MAX_FUNCTION_SIZE);
    }
    return true;
}

// As `opt` does, this forgives faults that lie only in the debug information.
static bool verify_input(sp_llvm *llvm, sp_error *error) {
    return check_sizes(llvm, error) &&
           (sp_llvm_verify(llvm, error) ||
            (LLVMStripModuleDebugInfo(llvm->module) && sp_llvm_verify(llvm, error)));
}

// Damage can make the reader ask for any amount of memory, and then fill it.
static void limit_trial(size_t size) {
    enum { SPARE = 1 << 30, GROWTH = 200, SECONDS = 3, BYTES_A_SECOND = 1 << 18 };
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (file >= 0 && read(file, pages, sizeof pages - 1) > 0) {
        rlim_t bytes = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + SPARE + GROWTH * size;
        setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
    }
    rlim_t seconds = SECONDS + size / BYTES_A_SECOND;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(STDERR_FILENO);
}

// LLVM crashes on some damaged bitcode, so a fork reads it first.
static bool survives_bitcode(sp_llvm *llvm, const char *data, size_t size, sp_error *error) {
    pid_t trial = fork();
    if (!trial) {
        limit_trial(size);
        if (parse(llvm, data, size, error) && verify_input(llvm, error))
            LLVMDisposeMessage(LLVMPrintModuleToString(llvm->module));
        _exit(0);
    }
    int status = 0;
    while (trial > 0 && waitpid(trial, &status, 0) < 0 && errno == EINTR)
        continue;
    return !status ||
           sp_fail(error, llvm->source->file, 0, "the bitcode is damaged, or nests too deeply");
}

sp_llvm *sp_llvm_read(const char *file, const char *data, size_t size, sp_error *error) {
    if (!sp_llvm_available(error))
        return NULL;
    sp_llvm *llvm = new_user(new_source(file, data, size));
    if ((llvm->source->text || survives_bitcode(llvm, data, size, error)) &&
        (parse(llvm, data, size, error) || parse_upgraded(llvm, size, error)) &&
        verify_input(llvm, error))
        return llvm;
    sp_llvm_free(llvm);
    return NULL;
}

const char *sp_llvm_unstated_layout(const sp_llvm *llvm) {
    return llvm->optimized ? NULL : llvm->source->unstated_layout;
}

sp_llvm *sp_llvm_clone(const sp_llvm *llvm) {
    sp_llvm *clone = new_user(llvm->source);
    clone->module = LLVMCloneModule(llvm->module);
    clone->optimized = llvm->optimized;
    return clone;
}

void sp_llvm_free(sp_llvm *llvm) {
    if (!llvm)
        return;
    sp_llvm_source *source = llvm->source;
    if (llvm->module)
        LLVMDisposeModule(llvm->module);
    free(llvm);
    if (--source->users)
        return;
    LLVMContextDispose(source->context);
    sp_arena arena = source->arena;
    sp_arena_free(&arena);
}

char *sp_llvm_print(const sp_llvm *llvm) {
    char *message = LLVMPrintModuleToString(llvm->module);
    char *text = strdup(message);
    if (!text)
        abort();
    LLVMDisposeMessage(message);
    return text;
}
