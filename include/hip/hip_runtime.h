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

#ifdef __CUDACC__
#ifndef __HIPCC__
#define __HIPCC__
#endif
#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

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
#endif

#endif
