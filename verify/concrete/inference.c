// A pipeline adds attributes to the declarations of C's functions by their names alone, and its
// later passes rely on them. For most we have no facts of our own to hold that against.
#include <string.h>

#include "core/base/words.h"
#include "verify/concrete/machine.h"

// Those that the importer does not mark as the library's.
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

// A call that has been given its attributes has `nofree`. NULL for any op but a direct call that
// has been, or that has not.
static const char *callee_of(const sp_value *op, bool is_inferred) {
    return op->op == SP_OP_CALL && op->args[0]->op == SP_OP_GLOBAL &&
                   !(sp_call_effects(op)->flags & SP_FN_NOFREE) != is_inferred
               ? op->args[0]->global->name
               : NULL;
}

static bool calls(const sp_func *func, const char *name, bool is_inferred) {
    SP_EACH_BLOCK(block, func)
        SP_EACH_VALUE(op, block)
            if (sp_text_equal(callee_of(op, is_inferred), name))
                return true;
    return false;
}

bool sp_may_rest_on_inference(const sp_machine *after) {
    const sp_func *before = after->before->func;
    if (!sp_properties_of(before->module)->callees_are_declared)
        return false;
    SP_EACH_BLOCK(block, before) {
        SP_EACH_VALUE(op, block) {
            const char *name = callee_of(op, false);
            // Where the importer knows the name, a call that is gone is no excuse.
            if (name && (sp_call_effects(op)->flags & SP_FN_LIBRARY
                             ? calls(after->func, name, true)
                             : sp_among_words(names, name, strlen(name)) &&
                                   !calls(after->func, name, false)))
                return true;
        }
    }
    return false;
}
