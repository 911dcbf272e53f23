/* hip_runtime.h - the HIP runtime, and what HIP's kernel language adds to CUDA's. */
#ifndef HEDDLE_HIP_RUNTIME_H
#define HEDDLE_HIP_RUNTIME_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#include "hip_runtime_api.h"
#include "hip_vector_types.h"

/* AMD's header brings these, and programs rely on it. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <memory>
#include <string>
#endif

#ifdef __CUDACC__
#ifndef __HIPCC__
#define __HIPCC__
#endif
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

#ifdef __CUDA_ARCH__
#define HEDDLE_ON_DEVICE 1
#else
#define HEDDLE_ON_DEVICE 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_DOUBLES__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_VOTE__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_BALLOT__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_3DGRID__ HEDDLE_ON_DEVICE
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ HEDDLE_ON_DEVICE

#if HEDDLE_WARP_SIZE == 64
#define __AMDGCN_WAVEFRONT_SIZE 64
#define __AMDGCN_WAVEFRONT_SIZE__ 64
#endif

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

/* clang-format off */
#define HEDDLE_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...)                                              \
    do { kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__); } while (0)
/* clang-format on */
#define hipLaunchKernelGGL(kernel, ...) HEDDLE_HIP_LAUNCH((kernel), __VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#include "../heddle/device/hip_additions.h"
#include "../heddle/device/hip_scoped_atomics.h"

#ifndef __HEDDLE_GPU__
HEDDLE_DEVICE void abort() { __trap(); }
#endif
#endif

#endif
