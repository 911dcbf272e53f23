/* embed.h - files as one string in the program. The source that does so must name them in its OBJECT_DEPENDS. */
#ifndef HEDDLE_BASE_EMBED_H
#define HEDDLE_BASE_EMBED_H

#define INCLUDE_FILE(path) ".incbin \"" path "\"\n"
#define EMBED(symbol, files)                                                                                           \
    __asm__(".pushsection .rodata\n" #symbol ":\n" files ".byte 0\n.popsection");                                      \
    extern const char symbol[] __attribute__((visibility("hidden")))

#endif
