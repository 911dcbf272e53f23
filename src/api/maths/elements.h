/* elements.h - numbers of any of the libraries' types, for what OpenBLAS has no routine for. */
#ifndef HEDDLE_SRC_API_MATHS_ELEMENTS_H
#define HEDDLE_SRC_API_MATHS_ELEMENTS_H

#include "library_types.h"

#include <stdbool.h>
#include <stdint.h>

typedef double _Complex Number;

/* 0 for a type that is not supported. */
unsigned element_size(cudaDataType type);
static inline bool element_is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }
static inline cudaDataType element_real_type(cudaDataType type) {
    return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}
Number element_load(cudaDataType type, const void *array, int64_t index);
/* Rounds to nearest. An 8-bit integer saturates; a 32-bit one wraps, as its sums do on a GPU. */
void element_store(cudaDataType type, void *array, int64_t index, Number value);

#endif
