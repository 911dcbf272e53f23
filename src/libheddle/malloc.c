#include "libheddle/malloc.h"

#include "base/memory.h"
#include "core/host_heap.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* libheddle/CMakeLists.txt has the same list. */
#define FUNCTIONS(X)                                                                                                   \
    X(malloc)                                                                                                          \
    X(calloc)                                                                                                          \
    X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) X(valloc) X(pvalloc) X(malloc_usable_size)

#define AS_MEMBER(name) __typeof__(name) *_Atomic name; /* NOLINT(bugprone-macro-parentheses) */
static struct {
    FUNCTIONS(AS_MEMBER)
} next;

static atomic_bool is_noting;

extern const char library_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char library_code_end[] __asm__("__etext") __attribute__((visibility("hidden")));

static void *find_next(const char *name) {
    void *found = dlsym(RTLD_NEXT, name);
    return found ? found : dlsym(RTLD_DEFAULT, name); /* the C library was loaded first */
}

/* At the first allocation, which comes before any constructor. A later dlsym would wipe the program's dlerror(). */
__attribute__((cold)) static void find_all(void) {
#define AS_SEARCH(name) next.name = (__typeof__(name) *)find_next(#name);
    FUNCTIONS(AS_SEARCH)
}

#define NEXT(name) (next.name ? next.name : (find_all(), next.name))
#define CALLER ((const char *)__builtin_return_address(0))
#define EXPORTED __attribute__((visibility("default"), no_sanitize("address", "thread", "undefined")))

/* heddle's own blocks are left out, so one that takes the place of a freed block does not hide it. */
static inline void *note(void *block, size_t size, const char *caller) {
    if (is_noting && block && (caller < library_start || caller >= library_code_end))
        host_heap_add((uintptr_t)block, size, (uintptr_t)caller, false);
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size) { return note(NEXT(malloc)(size), size, CALLER); }

EXPORTED void *calloc(size_t count, size_t size) {
    static atomic_flag is_sought = ATOMIC_FLAG_INIT;
    if (!next.calloc && atomic_flag_test_and_set(&is_sought)) return NULL; /* before glibc 2.34, dlsym asks for some */
    return note(NEXT(calloc)(count, size), count * size, CALLER);
}

EXPORTED void free(void *block) {
    if (is_noting && block) host_heap_remove((uintptr_t)block, NULL);
    NEXT(free)(block);
}

EXPORTED void *realloc(void *block, size_t size) {
    HeapBlock was = {0};
    if (is_noting && block) host_heap_remove((uintptr_t)block, &was);
    void *moved = NEXT(realloc)(block, size);
    if (!was.base || (moved ? moved != as_pointer(was.base) : !size)) return note(moved, size, CALLER);
    host_heap_add(was.base, moved ? size : was.size, was.caller, was.is_watched);
    return moved;
}

EXPORTED void *memalign(size_t alignment, size_t size) { return note(NEXT(memalign)(alignment, size), size, CALLER); }

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return note(NEXT(aligned_alloc)(alignment, size), size, CALLER);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size) {
    int error = NEXT(posix_memalign)(block, alignment, size);
    if (!error) note(*block, size, CALLER);
    return error;
}

EXPORTED void *valloc(size_t size) { return note(NEXT(valloc)(size), size, CALLER); }

EXPORTED void *pvalloc(size_t size) { return note(NEXT(pvalloc)(size), ROUND_UP(size, (size_t)getpagesize()), CALLER); }

/* Whoever asks may use it all. */
EXPORTED size_t malloc_usable_size(void *block) {
    size_t size = NEXT(malloc_usable_size)(block);
    if (is_noting && block) host_heap_widen((uintptr_t)block, size);
    return size;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static bool leads_through_here(const char *name) {
    const char *first = dlsym(RTLD_DEFAULT, name);
    Dl_info second;
    return first >= library_start && first < library_code_end && dladdr(find_next(name), &second) &&
           strstr(second.dli_fname, "/libc.so");
}

void malloc_start_noting(void) {
#define AS_TERM(name) &&leads_through_here(#name)
    is_noting = true FUNCTIONS(AS_TERM);
}
