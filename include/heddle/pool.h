/* pool.h - lets a pool allocator tell heddle where its pieces of device, managed or pinned memory are, so that each is
 * checked like an allocation of its own. It is C, includes nothing of heddle's, and may be copied into a project.
 *
 *   HEDDLE_POOL_TAKE(pointer, bytes)    these bytes are handed out as one piece
 *   HEDDLE_POOL_RETURN(pointer)         the piece that starts here is given back
 *   HEDDLE_POOL_RESET(pointer, bytes)   all pieces in these bytes are given back
 *
 * The marks are there if heddle compiles the file, or if HEDDLE_POOL_MARKS is defined. Otherwise, and in device code,
 * they are nothing, and their arguments are not evaluated. */
#ifndef HEDDLE_POOL_H
#define HEDDLE_POOL_H

#if (defined(__HEDDLE__) || defined(HEDDLE_POOL_MARKS)) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
/* Weak, so that a program with marks also links and runs without heddle. */
__attribute__((weak, visibility("default"))) void heddle_pool_take(const volatile void *pointer, size_t bytes);
__attribute__((weak, visibility("default"))) void heddle_pool_return(const volatile void *pointer);
__attribute__((weak, visibility("default"))) void heddle_pool_reset(const volatile void *pointer, size_t bytes);
#ifdef __cplusplus
}
#endif

#define HEDDLE_POOL_TAKE(pointer, bytes) (heddle_pool_take ? heddle_pool_take(pointer, bytes) : (void)0)
#define HEDDLE_POOL_RETURN(pointer) (heddle_pool_return ? heddle_pool_return(pointer) : (void)0)
#define HEDDLE_POOL_RESET(pointer, bytes) (heddle_pool_reset ? heddle_pool_reset(pointer, bytes) : (void)0)

#else

#define HEDDLE_POOL_TAKE(pointer, bytes) ((void)sizeof(!(pointer)), (void)sizeof(!(bytes)))
#define HEDDLE_POOL_RETURN(pointer) ((void)sizeof(!(pointer)))
#define HEDDLE_POOL_RESET(pointer, bytes) HEDDLE_POOL_TAKE(pointer, bytes)

#endif

#endif
