#include "bridge/clang/bitcode.h"

#include <ar.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_at(int file, off_t offset, const char *magic) {
    char bytes[SARMAG];
    size_t size = strlen(magic);
    return pread(file, bytes, size, offset) == (ssize_t)size && !memcmp(bytes, magic, size);
}

static bool has_bitcode_at(int file, off_t offset) {
    return has_at(file, offset, "BC\xC0\xDE") || has_at(file, offset, "\xDE\xC0\x17\x0B");
}

static bool has_bitcode_member(int file) {
    struct ar_hdr member;
    for (off_t at = SARMAG; pread(file, &member, sizeof member, at) == sizeof member;) {
        at += (off_t)sizeof member;
        member.ar_fmag[0] = '\0'; // it follows the size
        off_t size = llabs(strtoll(member.ar_size, NULL, 10));
        if (has_bitcode_at(file, at))
            return true;
        at += size + size % 2;
    }
    return false;
}

bool sp_holds_bitcode(const char *path) {
    struct stat status;
    int file =
        !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool holds = has_at(file, 0, ARMAG) ? has_bitcode_member(file) : has_bitcode_at(file, 0);
    close(file);
    return holds;
}
