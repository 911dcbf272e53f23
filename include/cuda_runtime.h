/* cuda_runtime.h - the CUDA runtime and the kernel language. heddle includes it in every CUDA and HIP source. */
#ifndef HEDDLE_CUDA_RUNTIME_H
#define HEDDLE_CUDA_RUNTIME_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

#define __CUDA_RUNTIME_H__

#include "heddle/qualifiers.h"

#ifdef HEDDLE_COMPILES_KERNELS
#include "heddle/device/all.h"
#endif

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "vector_functions.h"

#if defined(__cplusplus) && !defined(HEDDLE_BARE)
/* Programs rely on CUDA's header for these. */
#include <initializer_list>
#include <utility>

#define HEDDLE_NAME(name) cuda##name
#define HEDDLE_PROPERTIES cudaDeviceProp
#include "heddle/api/cuda_overloads.h"
#include "heddle/overloads.h"
#endif

#ifdef HEDDLE_COMPILES_KERNELS
#include "heddle/device/resources.h"
#endif

#endif
