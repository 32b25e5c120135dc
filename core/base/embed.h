// Puts a text file, named from the project's root, into the program as a string. The assembler
// reads it, so mk/rules.mk states the dependency.
#ifndef SP_CORE_RULES_EMBED_H
#define SP_CORE_RULES_EMBED_H

#define SP_EMBED(symbol, path)                                                                     \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol              \
            ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                                      \
    extern const char symbol[] __attribute__((visibility("hidden")))

#endif
