/* cuda_runtime_api.h - the CUDA runtime's C functions. */
#ifndef HEDDLE_CUDA_RUNTIME_API_H
#define HEDDLE_CUDA_RUNTIME_API_H

#ifdef __HEDDLE__
#pragma GCC system_header
#endif

/* NVIDIA's samples, and the helpers that courses copy from them, test for these. */
#define __DRIVER_TYPES_H__
#define __CUDA_RUNTIME_API_H__

#include "heddle/api/cuda.h"
#include "heddle/qualifiers.h"
#include "vector_types.h"

#ifndef HEDDLE_BARE
#include <limits.h>
#endif

#endif
