/* qualifiers.h - __global__, __device__ and their kin, for clang's CUDA mode and for ordinary compilers. */
#ifndef HEDDLE_QUALIFIERS_H
#define HEDDLE_QUALIFIERS_H

#include "inline.h"

#define HEDDLE_PRAGMA(text) _Pragma(#text)
/* The heddle command knows this wording, and exits with 125. */
#define HEDDLE_UNSUPPORTED(what) HEDDLE_PRAGMA(GCC error what)

#if defined(__CUDA__) && defined(__clang__)
#define HEDDLE_COMPILES_KERNELS 1
#ifndef __CUDACC__
#define __CUDACC__
#endif

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __managed__ HEDDLE_MANAGED __device__

/* nvcc lets a __host__ __device__ function call host code as long as no kernel calls it. So does clang, for a function
 * that nothing outside the file can call. heddle tries this only after the ordinary way has failed. */
#ifdef HEDDLE_DROP_UNUSED_HOST_DEVICE
#define __host__ __attribute__((host, internal_linkage))
#else
#define __host__ __attribute__((host))
#endif

#else
#ifdef __HEDDLE__
#define __global__
#else
#define __global__                                                                                                     \
    HEDDLE_PRAGMA(GCC warning                                                                                          \
                  "this compiler cannot build kernels: run `heddle run FILE`, or `heddle cc -o PROGRAM FILE`")
#endif
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#if defined(HEDDLE_COMPILES_KERNELS) && defined(__CUDA_ARCH__)
#define __cluster_dims__(...) __attribute__((annotate("heddle.cluster", ##__VA_ARGS__)))
#else
#define __cluster_dims__(...)
#endif
#define __maxnreg__(registers)
#define __inline_hint__
#define __device_builtin__

#endif
