/* Preloaded into a program named `victim`, makes its request number FAIL_AT for memory, a mapping or a thread fail, and
 * with FAIL_REST all later ones. If FAIL_DEPTH is set, a request counts only if that many frames of its stack are new.
 * It creates the file `failed` when it has done so. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEEPEST = 16, BUCKETS = 1 << 16 };

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

static long setting(const char *name) { return getenv(name) ? strtol(getenv(name), NULL, 10) : 0; }

static bool is_new_stack(int depth) {
    static _Atomic uintptr_t seen[BUCKETS];
    void *frames[DEEPEST];
    uintptr_t hash = 1;
    for (int i = backtrace(frames, depth); i-- > 0;) hash = (hash ^ (uintptr_t)frames[i]) * 0x9E3779B97F4A7C15;
    for (size_t at = hash >> 48;; at = (at + 1) % BUCKETS) {
        uintptr_t known = 0;
        if (atomic_compare_exchange_strong(&seen[at], &known, hash)) return true;
        if (known == hash) return false;
    }
}

static bool fails(void) {
    static atomic_long requests;
    static __thread __attribute__((tls_model("initial-exec"))) volatile bool is_busy;
    if (is_busy || !program_invocation_short_name || strcmp(program_invocation_short_name, "victim") != 0) return false;
    is_busy = true;
    long chosen = setting("FAIL_AT"), depth = setting("FAIL_DEPTH");
    bool result =
        requests >= chosen ? setting("FAIL_REST") : (!depth || is_new_stack((int)depth)) && ++requests == chosen;
    is_busy = false;
    if (result) close(creat("failed", 0600));
    if (result) errno = ENOMEM;
    return result;
}

void *malloc(size_t bytes) { return fails() ? NULL : __libc_malloc(bytes); }

void *calloc(size_t count, size_t bytes) { return fails() ? NULL : __libc_calloc(count, bytes); }

void *realloc(void *block, size_t bytes) { return fails() ? NULL : __libc_realloc(block, bytes); }

void *aligned_alloc(size_t alignment, size_t bytes) { return fails() ? NULL : __libc_memalign(alignment, bytes); }

void *mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset) {
    return fails() ? MAP_FAILED : (void *)syscall(SYS_mmap, at, bytes, protection, flags, file, offset);
}

void *mremap(void *from, size_t old_bytes, size_t bytes, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *to = va_arg(rest, void *);
    va_end(rest);
    return fails() ? MAP_FAILED : (void *)syscall(SYS_mremap, from, old_bytes, bytes, flags, to);
}

int mprotect(void *at, size_t bytes, int protection) {
    return fails() ? -1 : (int)syscall(SYS_mprotect, at, bytes, protection);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
    return fails() ? EAGAIN : next(thread, attributes, run, argument);
}
