#include "base/memory.h"

#include "base/exit_status.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FIRST_CHUNK_SLOTS = 32, CHUNK_SLOTS = 2048, FIRST_CAPACITY = 8 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size, left;
    max_align_t slots[];
};

static void (*ending)(void);

void out_of_memory_ends_with(void (*end)(void)) { ending = end; }

/* In English, since the catalogue too needs memory. */
void out_of_memory(void) {
    struct rlimit limit;
    bool is_limited = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    fputs(is_limited ? "heddle: out of host memory; raise `ulimit -v`\n" : "heddle: out of host memory\n", stderr);
    if (ending) ending();
    _exit(EXIT_CANNOT_RUN);
}

static size_t total_bytes(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) out_of_memory();
    return bytes ? bytes : 1;
}

void *xcalloc(size_t count, size_t size) {
    void *block = calloc(1, total_bytes(count, size));
    if (!block) out_of_memory();
    return block;
}

void *xrealloc(void *block, size_t count, size_t size) {
    void *moved = realloc(block, total_bytes(count, size));
    if (!moved) out_of_memory();
    return moved;
}

char *xstrdup(const char *text) {
    if (!text) return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(xcalloc(size, 1), text, size);
}

void *vec_grown(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (items && count < *capacity) return items;
    *capacity = MAX(2 * *capacity, FIRST_CAPACITY);
    return xrealloc(items, *capacity, item_size);
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t need = (total_bytes(count, size) + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    if (!arena->top || arena->top->left < need) {
        size_t slots = MAX(need, arena->top ? MIN(2 * arena->top->size, CHUNK_SLOTS) : FIRST_CHUNK_SLOTS);
        struct ArenaChunk *chunk = xcalloc(1, sizeof *chunk + slots * sizeof(max_align_t));
        chunk->previous = arena->top;
        chunk->size = chunk->left = slots;
        arena->top = chunk;
    }
    arena->top->left -= need;
    return &arena->top->slots[arena->top->left];
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    Text text = {0};
    text_vprintf(&text, format, arguments);
    char *kept = arena_strndup(arena, text_string(&text), text.length);
    text_free(&text);
    return kept;
}

void arena_free(Arena *arena) {
    while (arena->top) {
        struct ArenaChunk *previous = arena->top->previous;
        free(arena->top);
        arena->top = previous;
    }
}
