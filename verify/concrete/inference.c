// A pipeline adds attributes to the declarations of C's functions by their names alone, and its
// later passes rely on them. For those below we have no facts of our own to hold that against.
#include <string.h>

#include "core/base/words.h"
#include "verify/concrete/machine.h"

static const char names[] =
    " _Exit _IO_getc _IO_putc _ZSt9terminatev __atomic_load __atomic_store __cxa_throw"
    " __isoc99_scanf __isoc99_sscanf __nvvm_reflect __sincospi_stret __sincospif_stret"
    " __small_fprintf __small_printf __small_sprintf __strtok_r abort access atof chmod chown"
    " clearerr closedir ctermid execl execle execlp execv execvP execve execvp execvpe exit fclose"
    " fdopen feof ferror fflush fgetc fgetc_unlocked fgetpos fgets fgets_unlocked fileno flockfile"
    " fopen fopen64 fork fputc_unlocked fputs_unlocked fread fread_unlocked fscanf fseek fseeko"
    " fseeko64 fsetpos fstat fstat64 fstatvfs fstatvfs64 ftell ftello ftello64 ftrylockfile"
    " funlockfile fwrite_unlocked getc getc_unlocked getchar getchar_unlocked getenv getitimer"
    " getlogin_r getpwnam gets gettimeofday lchown lstat lstat64 mkdir mktime nexttoward"
    " nexttowardf nexttowardl open open64 opendir pclose perror popen pread putc putc_unlocked"
    " putchar_unlocked pwrite qsort read readlink realpath remove rename rewind rmdir scanf setbuf"
    " setitimer setvbuf sscanf stat stat64 statvfs statvfs64 strcasecmp strcoll strncasecmp strtok"
    " strtok_r strxfrm system times tmpfile tmpfile64 uname ungetc unlink unsetenv utime utimes"
    " vfprintf vfscanf vprintf vscanf vsscanf write ";

// Each of them gets `nofree`, so a call without it has been given nothing yet.
static bool is_bare(const sp_value *op) {
    const sp_global *callee =
        op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL ? op->args[0]->global : NULL;
    return callee && !(sp_call_effects(op)->flags & SP_FN_NOFREE) &&
           sp_among_words(names, callee->name, strlen(callee->name));
}

static bool has_bare_call(const sp_func *func, const char *name) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (is_bare(op) && !strcmp(op->args[0]->global->name, name))
                return true;
    return false;
}

bool sp_may_rest_on_inference(const sp_machine *after) {
    const sp_machine *before = after->before;
    if (!sp_properties_of(before->func->module)->callees_are_declared)
        return false;
    SP_EACH_BLOCK(block, before->func)
        SP_EACH_VALUE(op, block)
            if (is_bare(op) && !has_bare_call(after->func, op->args[0]->global->name))
                return true;
    return false;
}
