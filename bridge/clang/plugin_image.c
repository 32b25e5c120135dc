// mk/clang.mk defines SP_CLANG_PLUGIN as the path of the file to take in.
#include "bridge/clang/plugin_image.h"

#include <stdint.h>

#ifdef SP_CLANG_PLUGIN
#define CONTENTS ".incbin \"" SP_CLANG_PLUGIN "\"\n"
#else
#define CONTENTS ""
#endif

__asm__(".pushsection .rodata\n.globl sp_plugin_start, sp_plugin_end\n"
        ".hidden sp_plugin_start, sp_plugin_end\n"
        "sp_plugin_start:\n" CONTENTS "sp_plugin_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char sp_plugin_start[], sp_plugin_end[];

const char *sp_clang_plugin_image(size_t *size) {
    *size = (uintptr_t)sp_plugin_end - (uintptr_t)sp_plugin_start;
    return sp_plugin_start;
}
