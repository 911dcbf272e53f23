/* sanitizers.h - for a program that was built with ThreadSanitizer while heddle was not. The sanitizer then sees
 * heddle's calls of memcpy and free, but not the atomics that order them. */
#ifndef HEDDLE_BASE_SANITIZERS_H
#define HEDDLE_BASE_SANITIZERS_H

#include <stdbool.h>

#define SANITIZER_CALL __attribute__((weak, visibility("default")))
SANITIZER_CALL void sanitizer_acquire(const volatile void *address) __asm__("__tsan_acquire");
SANITIZER_CALL void sanitizer_release(const volatile void *address) __asm__("__tsan_release");
SANITIZER_CALL void sanitizer_look_away(const char *file, int line) __asm__("AnnotateIgnoreWritesBegin");
SANITIZER_CALL void sanitizer_look_again(const char *file, int line) __asm__("AnnotateIgnoreWritesEnd");

static inline bool thread_sanitizer_is_loaded(void) { return sanitizer_acquire; }

/* Built with it, heddle must be clean without any of this. */
static inline bool thread_sanitizer_needs_telling(void) {
#if defined(__SANITIZE_THREAD__)
    return false;
#elif defined(__has_feature)
    return !__has_feature(thread_sanitizer) && thread_sanitizer_is_loaded();
#else
    return thread_sanitizer_is_loaded();
#endif
}

/* What a thread did before it publishes an address comes before what another does after learning of it. */
static inline void order_publish(const volatile void *address) {
    if (thread_sanitizer_needs_telling()) sanitizer_release(address);
}

static inline void order_learn(const volatile void *address) {
    if (thread_sanitizer_needs_telling()) sanitizer_acquire(address);
}

/* Brackets heddle's own work on a thread. */
static inline void own_work_begin(void) {
    if (thread_sanitizer_needs_telling()) sanitizer_look_away("heddle", __LINE__);
}

static inline void own_work_end(void) {
    if (thread_sanitizer_needs_telling()) sanitizer_look_again("heddle", __LINE__);
}

#endif
