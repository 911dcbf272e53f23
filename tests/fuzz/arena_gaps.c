/* arena_gaps.c - puts a poisoned gap after each piece of an arena, so that ASan sees one overrun into the next. */
#include "base/memory.h"

#include <sanitizer/asan_interface.h>

enum { GAP_BYTES = 32 };

void *__real_arena_alloc(Arena *arena, size_t count, size_t size);
void *__wrap_arena_alloc(Arena *arena, size_t count, size_t size);
void *__wrap_arena_alloc(Arena *arena, size_t count, size_t size) {
    char *piece = __real_arena_alloc(arena, 1, count * size + GAP_BYTES);
    ASAN_POISON_MEMORY_REGION(piece + count * size, GAP_BYTES);
    return piece;
}
